"""Joints marked on footage, as JSON."""

from pathlib import Path

import numpy as np

from ..base.errors import FootfallError
from ..base.files import read_json

MAX_BYTES = 50_000_000
MIN_JOINTS = 3
MAX_JOINTS = 50
MIN_FPS = 1
MAX_FPS = 1000


def read_marks(path: Path) -> tuple[dict[str, np.ndarray], float]:
    """Each joint's pixels (frames, 2), with NaN where it is not marked, and the frame rate."""
    data = read_json(path, MAX_BYTES)
    try:
        fps = float(data["fps"])
        joints = {name: _as_pixels(marks) for name, marks in data["joints"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise FootfallError(f'{path}: it needs "fps", and "joints" with a list of [x, y] or null for each') from error
    if not MIN_FPS <= fps <= MAX_FPS:
        raise FootfallError(f"{path}: it needs {MIN_FPS} to {MAX_FPS} fps")
    frame_counts = {len(pixels) for pixels in joints.values()}
    if not MIN_JOINTS <= len(joints) <= MAX_JOINTS or len(frame_counts) > 1:
        raise FootfallError(f"{path}: it needs {MIN_JOINTS} to {MAX_JOINTS} joints with equally many frames")
    return joints, fps


def _as_pixels(marks: list[list[float] | None]) -> np.ndarray:
    """(frames, 2). A mark that lacks either number is none."""
    pixels = np.array([mark or [np.nan, np.nan] for mark in marks], float).reshape(len(marks), 2)
    pixels[~np.isfinite(pixels).all(1)] = np.nan
    return pixels
