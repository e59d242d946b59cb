"""Keeping limbs out of the body and out of each other. Each part is a capsule, slimmer than a slim person."""

import numpy as np

from ..base.geometry import dot, length, unit
from ..model.humanoid import SIDES
from ..model.skeleton import Skeleton
from .costs import JacobianCost, Term
from .parameters import Pose

# A capsule's two ends, and its radius in body heights.
_CAPSULES = {"Belly": ("Hips", "Spine1", 0.055), "Chest": ("Spine1", "Spine2", 0.055), "Head": ("Head", "Head", 0.045)}
for _side in SIDES:
    _CAPSULES[f"{_side}ForeArm"] = f"{_side}ForeArm", f"{_side}Hand", 0.015
    _CAPSULES[f"{_side}Thigh"] = f"{_side}UpLeg", f"{_side}Leg", 0.03
    _CAPSULES[f"{_side}Shin"] = f"{_side}Leg", f"{_side}Foot", 0.022
_PAIRS = [
    *((f"{side}ForeArm", part) for side in SIDES for part in ("Belly", "Chest", "Head", "LeftThigh", "RightThigh")),
    *((f"Left{left}", f"Right{right}") for left in ("Thigh", "Shin") for right in ("Thigh", "Shin")),
    ("LeftForeArm", "RightForeArm"),
]


def collisions(skeleton: Skeleton, sigma: float) -> Term:
    ends = np.array([[skeleton.indices(_CAPSULES[name][:2]) for name in pair] for pair in _PAIRS])  # (pairs, 2, 2)
    clearance = np.array([sum(_CAPSULES[name][2] for name in pair) for pair in _PAIRS])
    corners = ends.reshape(-1, 4)  # (pairs, 4) the points at the ends of both capsules

    def cost(pose: Pose) -> JacobianCost:
        segments = pose.points[:, ends]
        first, second = nearest_shares(segments[:, :, 0], segments[:, :, 1])
        shares = np.stack([1 - first, first, second - 1, -second], -1)  # (samples, pairs, 4) of each corner in the gap
        gap = np.einsum("spc,spci->spi", shares, segments.reshape(*shares.shape, 3))
        depth = (length(gap) - clearance).clip(max=0)

        # Few pairs overlap, and only those have slopes.
        jacobian = np.zeros((*depth.shape, pose.parameters.moves.shape[1]))
        sample, pair = np.nonzero(depth)
        if len(sample):
            touching, rows = np.unique(sample, return_inverse=True)
            of_corners = pose[touching].jacobian()[rows[:, None], corners[pair]]  # (overlaps, 4, 3, unknowns)
            by_corners = shares[sample, pair, :, None] * unit(gap[sample, pair, None])
            jacobian[sample, pair] = np.einsum("oci,ociu->ou", by_corners, of_corners)
        return JacobianCost(depth, (depth < 0) / sigma**2, (jacobian,))

    return cost


def nearest_shares(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far along each of two segments (..., 2, 3) their nearest points lie, from 0 to 1."""
    along = one[..., 1, :] - one[..., 0, :]
    other_along = other[..., 1, :] - other[..., 0, :]
    apart = one[..., 0, :] - other[..., 0, :]
    square = dot(along, along) + 1e-12
    other_square = dot(other_along, other_along) + 1e-12
    product = dot(along, other_along)
    lead = dot(along, apart)
    other_lead = dot(other_along, apart)
    share = ((product * other_lead - lead * other_square) / (square * other_square - product**2 + 1e-18)).clip(0, 1)
    other_share = ((product * share + other_lead) / other_square).clip(0, 1)
    return ((product * other_share - lead) / square).clip(0, 1), other_share
