"""Keeping limbs out of the body and out of each other. Each part is a capsule, slimmer than a slim person."""

import numpy as np

from ..base.geometry import unit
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
    corners = np.eye(len(skeleton.names))[ends.reshape(-1, 4)]  # (pairs, 4, points)

    def cost(pose: Pose) -> JacobianCost:
        first, second = nearest_shares(pose.points[:, ends[:, 0]], pose.points[:, ends[:, 1]])
        mix = np.einsum("spc,pcn->spn", np.stack([1 - first, first, second - 1, -second], -1), corners)
        gap = mix @ pose.points
        depth = (np.linalg.norm(gap, axis=-1) - clearance).clip(max=0)
        by_points = (mix[..., None] * unit(gap)[:, :, None]).reshape(*depth.shape, -1)
        jacobian = by_points @ pose.jacobian.reshape(len(depth), -1, pose.jacobian.shape[-1])
        return JacobianCost(depth, (depth < 0) / sigma**2, (jacobian,))

    return cost


def nearest_shares(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far along each of two segments (..., 2, 3) their nearest points lie, from 0 to 1."""
    along, other_along = one[..., 1, :] - one[..., 0, :], other[..., 1, :] - other[..., 0, :]
    apart = one[..., 0, :] - other[..., 0, :]
    square, other_square = (along**2).sum(-1) + 1e-12, (other_along**2).sum(-1) + 1e-12
    product = (along * other_along).sum(-1)
    lead, other_lead = (along * apart).sum(-1), (other_along * apart).sum(-1)
    share = ((product * other_lead - lead * other_square) / (square * other_square - product**2 + 1e-18)).clip(0, 1)
    other_share = ((product * share + other_lead) / other_square).clip(0, 1)
    return ((product * other_share - lead) / square).clip(0, 1), other_share
