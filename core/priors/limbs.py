"""Changing the evidence's joints or skeleton, with its pose and its rotations kept in step."""

from dataclasses import replace

import numpy as np

from ..base.geometry import arc, rotate, unit
from ..model.evidence import Evidence
from ..model.humanoid import SIDES
from ..model.skeleton import Skeleton

_ARM = "Arm", "ForeArm", "Hand"
_LEG = "UpLeg", "Leg", "Foot"
_TELLING_BEND = np.radians(35)  # from which a limb's own plane says more of its hinge than the lift does


def with_pose(evidence: Evidence, pose: np.ndarray) -> Evidence:
    """With another pose (samples, points, 3), and arms and legs that turn to follow it."""
    skeleton = evidence.skeleton
    rotations = evidence.rotations.copy()
    for side in SIDES:
        for limb in (_ARM, _LEG):
            upper, lower, end = skeleton.indices(side + part for part in limb)
            old = np.diff(evidence.pose[:, [upper, lower, end]], axis=1)
            new = np.diff(pose[:, [upper, lower, end]], axis=1)
            swings = arc(old, new)
            swung = swings @ rotations[:, [upper, lower]]
            rotations[:, [upper, lower]] = _twisted_into_plane(swung, new, skeleton.hinges[lower])
            if limb is _ARM:  # a hand goes with its forearm, while a foot stays as it is on the floor
                rotations[:, end] = swings[:, 1] @ rotations[:, end]
    return replace(evidence, pose=pose, rotations=rotations)


def with_skeleton(evidence: Evidence, skeleton: Skeleton) -> Evidence:
    """With the pose's bones stretched to the lengths of another skeleton of the same points."""
    old_lengths = np.linalg.norm(evidence.skeleton.offsets, axis=1)
    factors = (np.linalg.norm(skeleton.offsets, axis=1) + 1e-12) / (old_lengths + 1e-12)
    pose = np.zeros_like(evidence.pose)
    for point, parent in enumerate(skeleton.parents[1:], 1):
        pose[:, point] = pose[:, parent] + factors[point] * (evidence.pose[:, point] - evidence.pose[:, parent])
    return replace(evidence, skeleton=skeleton, pose=pose)


def _twisted_into_plane(rotations: np.ndarray, segments: np.ndarray, hinge: np.ndarray) -> np.ndarray:
    """A limb's two bones (samples, 2, 3, 3), turned so that their hinge fits the bend of `segments` (samples, 2, 3)."""
    hinges = rotate(rotations, hinge)
    normal = np.cross(unit(segments[:, :1]), unit(segments[:, 1:]))
    bend = np.linalg.norm(normal, axis=-1, keepdims=True) / np.sin(_TELLING_BEND)
    forwards = (unit(normal) * hinges).sum(-1, keepdims=True).clip(0)  # a limb that bends backwards tells nothing
    return arc(hinges, hinges + bend**2 * forwards * unit(normal)) @ rotations
