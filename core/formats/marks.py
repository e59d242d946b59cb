"""Joints marked on footage, as JSON."""

from pathlib import Path

import numpy as np

from ..base.errors import FootfallError
from ..base.files import read_json

MAX_BYTES, MAX_JOINTS = 50_000_000, 50


def read_marks(path: Path) -> tuple[dict[str, np.ndarray], float]:
    """Each joint's pixels (frames, 2), with NaN where it is not marked, and the frame rate."""
    data = read_json(path, MAX_BYTES)
    try:
        fps = float(data["fps"])
        joints = {
            name: np.array([pixel or [np.nan] * 2 for pixel in pixels], float).reshape(len(pixels), 2)
            for name, pixels in data["joints"].items()
        }
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise FootfallError(f'{path}: it needs "fps", and "joints" with a list of [x, y] or null for each') from error
    if not 1 <= fps <= 1000 or not 3 <= len(joints) <= MAX_JOINTS or len(set(map(len, joints.values()))) > 1:
        raise FootfallError(f"{path}: it needs 3 to {MAX_JOINTS} joints with equally many frames, and 1 to 1000 fps")
    return joints, fps
