"""A camera as JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..base.errors import FootfallError
from ..base.files import read_json, write_bytes
from ..base.geometry import rotate
from ..model.camera import Camera

VERSION = 1
MAX_BYTES = 200_000_000


def read_camera(path: Path) -> Camera:
    try:
        return _parse(read_json(path, MAX_BYTES))
    except ValueError as error:
        raise FootfallError(f"{path}: not a usable camera file ({error})") from error


def write_camera(camera: Camera, path: Path) -> None:
    write_bytes(path, camera_bytes(camera))


def camera_bytes(camera: Camera) -> bytes:
    frames = np.arange(camera.frame_count)
    turns = camera.rotations_at(frames)
    fields = {
        "version": VERSION,
        "width": camera.width,
        "height": camera.height,
        "K": (camera.intrinsics[0] if len(camera.intrinsics) == 1 else camera.intrinsics).tolist(),
        "distortion": camera.distortion.tolist(),
        "R": turns.tolist(),
        "t": rotate(turns, -camera.positions_at(frames)).tolist(),
    }
    return (json.dumps(fields) + "\n").encode()


def _parse(fields: Any) -> Camera:
    if not isinstance(fields, dict):
        raise ValueError("it holds no JSON object")
    if _numbers({"version": VERSION} | fields, "version", ())[0] > VERSION:
        raise ValueError("it needs a newer Footfall")
    if unknown := [key for key in fields if key != "distortion" and key.strip().lower().startswith("dist")]:
        raise ValueError(f'"{unknown[0]}" should be spelled "distortion"')
    width, height = (_numbers(fields, key, ())[0] for key in ("width", "height"))
    lenses, turns, shifts = _numbers(fields, "K", (3, 3)), _numbers(fields, "R", (3, 3)), _numbers(fields, "t", (3,))
    distortion = _numbers({"distortion": [0] * 5} | fields, "distortion", (5,))[0]
    if min(width, height) < 1 or width % 1 or height % 1:
        raise ValueError('"width" and "height" must be whole numbers of pixels')
    if lenses[:, [0, 1], [0, 1]].min() < width / 50 or abs(lenses[:, 2] - [0, 0, 1]).max() > 1e-6:
        raise ValueError('"K" must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels')
    if abs(turns @ turns.swapaxes(1, 2) - np.eye(3)).max() > 0.02 or np.linalg.det(turns).min() < 0:
        raise ValueError('"R" is not a rotation')
    if len({len(lenses), len(turns), len(shifts)} - {1}) > 1:
        raise ValueError(f'"K", "R" and "t" have {len(lenses)}, {len(turns)} and {len(shifts)} entries')
    return Camera(int(width), int(height), lenses, distortion, turns, rotate(np.linalg.inv(turns), -shifts))


def _numbers(fields: dict[str, Any], key: str, shape: tuple[int, ...]) -> np.ndarray:
    """One array of that shape, or a list of them, as (entries, *shape)."""
    if key not in fields:
        raise ValueError(f'it has no "{key}"')
    try:
        values = np.array(fields[key], float)
    except (ValueError, TypeError, OverflowError):
        values = np.array([])
    if len(shape) == 1 and values.shape[-1:] == (1,):  # OpenCV's vectors are columns
        values = values[..., 0]
    if not values.size or shape not in (values.shape, values.shape[1:]) or not (abs(values) < 1e9).all():
        raise ValueError(f'"{key}" must be {"x".join(map(str, shape)) + " numbers" if shape else "a number"}')
    return values.reshape(-1, *shape)
