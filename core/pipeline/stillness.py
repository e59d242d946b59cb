"""Holding the pose while the picture does not change."""

from dataclasses import replace

import numpy as np

from ..base.geometry import unit
from ..model.cuts import TIME_TOLERANCE
from ..model.motion import Motion, Source
from ..model.stills import Stills

_EASING = 0.2  # seconds on each side, over which the motion joins the held pose


def held_still(
    motion: Motion, fingers: np.ndarray | None, stills: Stills, frames: range
) -> tuple[Motion, np.ndarray | None]:
    """The motion is on these `frames` of the clip. `fingers` are as `Take` holds them."""
    times = np.array(frames) / motion.fps
    root = motion.root.copy()
    rotations = motion.rotations.copy()
    fingers = None if fingers is None else fingers.copy()
    quaternions = [rotations] if fingers is None or len(fingers) == 1 else [rotations, fingers]
    for first, last in stills.times:
        outside = np.maximum(first - times, times - last)
        held = np.flatnonzero((outside < TIME_TOLERANCE) & (motion.sources != Source.NONE))
        if not len(held):
            continue
        middle = held[len(held) // 2]
        near = np.flatnonzero(outside < _EASING)
        # Around the hold, the motion keeps its own course, and takes on the shift that the hold's end got.
        anchors = near.clip(held[0], held[-1])
        shares = np.cos(np.pi / 2 * outside[near].clip(0) / _EASING) ** 2
        root[near] += shares[:, None] * (root[middle] - root[anchors])
        for values in quaternions:
            values[near] = unit(values[near] + shares[:, None, None] * (values[middle] - values[anchors]))
    return replace(motion, root=root, rotations=rotations), fingers
