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
_LARGEST = 1e9  # of any number
_SHORTEST_FOCAL = 1 / 50  # picture widths; anything less was given in other units than pixels
_LAST_ROW_TOLERANCE = 1e-6  # of K
_ROTATION_TOLERANCE = 0.02  # of R times its transpose; typed matrices have few digits
_DISTORTION_TERMS = 5


def read_camera(path: Path) -> Camera:
    try:
        return _parse(read_json(path, MAX_BYTES))
    except ValueError as error:
        raise FootfallError(f"{path}: not a usable camera file ({error})") from error


def write_camera(camera: Camera, path: Path) -> None:
    write_bytes(path, camera_bytes(camera))


def camera_bytes(camera: Camera) -> bytes:
    frames = np.arange(camera.frame_count)
    rotations = camera.rotations_at(frames)
    fields = {
        "version": VERSION,
        "width": camera.width,
        "height": camera.height,
        "K": (camera.intrinsics[0] if len(camera.intrinsics) == 1 else camera.intrinsics).tolist(),
        "distortion": camera.distortion.tolist(),
        "R": rotations.tolist(),
        "t": rotate(rotations, -camera.positions_at(frames)).tolist(),
    }
    return (json.dumps(fields) + "\n").encode()


def _parse(fields: Any) -> Camera:
    """Raises `ValueError` with the cause."""
    if not isinstance(fields, dict):
        raise ValueError("it holds no JSON object")
    fields = {"version": VERSION, "distortion": [0] * _DISTORTION_TERMS} | fields
    if _numbers(fields, "version", ())[0] > VERSION:
        raise ValueError("it needs a newer Footfall")
    for key in fields:
        if key != "distortion" and key.strip().lower().startswith("dist"):  # else it would silently count as none
            raise ValueError(f'"{key}" should be spelled "distortion"')

    width = _numbers(fields, "width", ())[0]
    height = _numbers(fields, "height", ())[0]
    intrinsics = _numbers(fields, "K", (3, 3))
    rotations = _numbers(fields, "R", (3, 3))
    translations = _numbers(fields, "t", (3,))
    distortion = _numbers(fields, "distortion", (_DISTORTION_TERMS,))[0]
    if min(width, height) < 1 or width % 1 or height % 1:
        raise ValueError('"width" and "height" must be whole numbers of pixels')
    _check_intrinsics(intrinsics, width)
    _check_rotations(rotations)
    if len({len(intrinsics), len(rotations), len(translations)} - {1}) > 1:
        raise ValueError(f'"K", "R" and "t" have {len(intrinsics)}, {len(rotations)} and {len(translations)} entries')
    positions = rotate(np.linalg.inv(rotations), -translations)
    return Camera(int(width), int(height), intrinsics, distortion, rotations, positions)


def _check_intrinsics(intrinsics: np.ndarray, width: float) -> None:
    """Of (entries, 3, 3)."""
    focal_lengths = intrinsics[:, [0, 1], [0, 1]]
    if focal_lengths.min() < _SHORTEST_FOCAL * width or abs(intrinsics[:, 2] - [0, 0, 1]).max() > _LAST_ROW_TOLERANCE:
        raise ValueError('"K" must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels')


def _check_rotations(rotations: np.ndarray) -> None:
    """Of (entries, 3, 3)."""
    skew = rotations @ rotations.swapaxes(1, 2) - np.eye(3)
    if abs(skew).max() > _ROTATION_TOLERANCE or np.linalg.det(rotations).min() < 0:
        raise ValueError('"R" is not a rotation')


def _numbers(fields: dict[str, Any], key: str, shape: tuple[int, ...]) -> np.ndarray:
    """One array of that shape, or a list of them, as (entries, *shape)."""
    if key not in fields:
        raise ValueError(f'it has no "{key}"')
    wanted = f"{'x'.join(map(str, shape))} numbers" if shape else "a number"
    mismatch = ValueError(f'"{key}" must be {wanted}')
    try:
        values = np.array(fields[key], float)
    except (ValueError, TypeError, OverflowError) as error:
        raise mismatch from error
    if len(shape) == 1 and values.shape[-1:] == (1,):  # OpenCV's vectors are columns
        values = values[..., 0]
    if not values.size or shape not in (values.shape, values.shape[1:]) or not (abs(values) < _LARGEST).all():
        raise mismatch
    return values.reshape(-1, *shape)
