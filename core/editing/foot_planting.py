"""Keeping planted feet planted on motion that has been changed: put onto other legs, or bent into a loop."""

import numpy as np

from ..base.geometry import arc, unit
from ..base.signals import fill_gaps, runs, smooth

SOLE = "Heel", "ToeBase"
_STIFFEST, _HIP_DOUBT = 0.25, 0.02  # radians of bend under which all knees count as straight; a weight


def sole_shifts(soles: np.ndarray, wanted: np.ndarray, planted: np.ndarray) -> np.ndarray:
    """(frames, 3): how to shift a foot so that its planted points (frames, SOLE, 3) go as the wanted ones do.

    Heights are taken as they are. Along the floor only the motion counts, so the foot lands where the leg puts it.
    """
    down, errors = planted.any(1), wanted - soles
    if not down.any():
        return np.zeros((len(soles), 3))
    steps = (planted[1:] & planted[:-1]) + 1e-3 * (planted[1:] | planted[:-1]) + 1e-9
    shifts = np.cumsum(
        np.r_[np.zeros((1, 3)), (steps[..., None] * np.diff(errors, axis=0)).sum(1) / steps.sum(1, keepdims=True)], 0
    )
    lowest = np.take_along_axis(errors[..., 2], (wanted[..., 2] + ~planted).argmin(1)[:, None], 1)[:, 0]
    for start, stop in runs(down):
        shifts[start:stop] -= shifts[start:stop].mean(0) - [0, 0, lowest[start:stop].mean()]
    return fill_gaps(np.arange(len(soles)), shifts, down)


def hip_shifts(joints: np.ndarray, goals: np.ndarray, fps: float) -> np.ndarray:
    """(frames, 3): how to move the hips so that legs (legs, frames, 3, 3) reach their goals with little change of bend.

    A nearly straight knee turns far for a small change of length, and may not reach at all.
    """
    thighs, shins = np.moveaxis(unit(np.diff(joints, axis=2)), 2, 0)
    along = unit(joints[:, :, 2] - joints[:, :, 0])
    weights = _STIFFEST**2 / (_STIFFEST**2 + ((thighs - shins) ** 2).sum(-1))
    stiffness = weights[..., None, None] * along[..., None] * along[..., None, :]
    pulls = (stiffness @ (goals - joints[:, :, 2])[..., None]).sum(0)
    return smooth(np.linalg.solve(stiffness.sum(0) + _HIP_DOUBT * np.eye(3), pulls)[..., 0], 0.025 * fps)


def reach(joints: np.ndarray, goal: np.ndarray, hinge: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The turns of thigh and shin (frames, 3, 3) that take the ankle to the goal. The knee bends about `hinge`."""
    thigh, shin = np.moveaxis(np.diff(joints, axis=1), 1, 0)
    a, b = np.linalg.norm(thigh, axis=1), np.linalg.norm(shin, axis=1)
    span = np.linalg.norm(goal - joints[:, 0], axis=1).clip(abs(a - b) + 1e-9, a + b)
    bend = np.arccos(((span**2 - a**2 - b**2) / (2 * a * b)).clip(-1, 1))[:, None]
    bent = b[:, None] * (np.cos(bend) * unit(thigh) + np.sin(bend) * unit(np.cross(hinge, thigh)))
    swing = arc(thigh + bent, goal - joints[:, 0])
    return swing, swing @ arc(shin, bent)
