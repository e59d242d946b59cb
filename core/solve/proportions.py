"""The performer's own proportions: one factor for each group of bones, solved together with poses from the clip."""

from dataclasses import replace

import numpy as np

from ..base.geometry import rotate, unit
from ..model.evidence import Evidence
from ..model.skeleton import Skeleton, split_side
from . import terms
from .costs import POSITION, PointCost, Term, across
from .newton import shared_step
from .parameters import Parameters, Pose
from .problem import Weights

# The points whose offsets from their parents grow together, and the sigma of that growth's logarithm.
_GROUPS = {
    ("Leg",): 0.06,  # the thighs
    ("Foot",): 0.06,  # the shins
    ("ForeArm",): 0.06,  # the upper arms
    ("Hand",): 0.06,  # the forearms
    ("Spine", "Spine1", "Spine2", "Neck"): 0.06,  # the trunk
    ("Arm",): 0.1,  # the shoulders' width
}
_MOST_SAMPLES = 60
_INDEPENDENT_SAMPLES = 20  # more than these add no certainty, as a clip's mistakes repeat
_STEPS = 3
_LEAST_DIRECTION_SIGMA = 0.003  # body heights


def fitted_skeleton(evidence: Evidence, origins: np.ndarray) -> Skeleton:
    """It may be a little taller or shorter than the lift's. `origins` (samples, views, 3) are the cameras'."""
    chosen = np.unique(np.linspace(0, len(evidence.times) - 1, _MOST_SAMPLES).astype(int))
    evidence = evidence[chosen]
    origins = origins[chosen]
    lifted = evidence.skeleton
    parameters = Parameters(lifted)
    local = parameters.on_hinges(lifted.to_local(evidence.rotations))
    weights = Weights()
    pose_terms = [
        *terms.each_view(evidence.views, origins, 1, weights.distance),
        _lifted_directions(evidence),
        terms.lifted_rotations(local, weights.lifted_rotations),
        terms.joint_limits(parameters, weights.joint_limits),
    ]

    groups = np.array([[split_side(name)[1] in parts for parts in _GROUPS] for name in lifted.names], float)
    moves = np.eye(len(lifted.names))  # (points, points): whether a longer offset of the second moves the first
    moves[:, : lifted.bone_count] += lifted.carried()
    precision = np.diag(np.array(list(_GROUPS.values())) ** -2) * max(len(chosen) / _INDEPENDENT_SAMPLES, 1)
    growth = np.zeros(len(_GROUPS))
    pose = parameters.pose(origins[:, 0] + evidence.from_camera()[:, 0], local)
    for _ in range(_STEPS):
        segments = pose.points - pose.points[:, lifted.parents]
        by_growth = np.einsum("pq,sqi,qg->spig", moves, segments, groups, optimize=True)
        step, change = shared_step(pose, [term(pose) for term in pose_terms], by_growth, precision, growth)
        growth += change
        pose = pose.moved(step)
        pose = Parameters(_grown(lifted, np.exp(groups @ growth))).pose(pose.root, pose.local)
    return pose.parameters.skeleton


def _grown(skeleton: Skeleton, factors: np.ndarray) -> Skeleton:
    """With each point's offset scaled by its factor (points,), and still standing on the floor."""
    offsets = skeleton.offsets * factors[:, None]
    offsets[0, 2] += skeleton.rest_points()[:, 2].min() - replace(skeleton, offsets=offsets).rest_points()[:, 2].min()
    following = np.arange(1, skeleton.bone_count + 1)
    ends_at_following = skeleton.parents[following] == following - 1
    tails = skeleton.tails * np.where(ends_at_following, factors[following], 1)[:, None]
    return replace(skeleton, offsets=offsets, tails=tails)


def _lifted_directions(evidence: Evidence) -> Term:
    """Each bone points where the lift says, whatever its length."""
    parents = evidence.skeleton.parents
    each = np.eye(len(parents))
    mix = (each - each[parents])[1:]
    across_bones = across(unit(mix @ evidence.pose))
    weight = across_bones / (evidence.pose_sigma[:, 1:, None, None] + _LEAST_DIRECTION_SIGMA) ** 2

    def cost(pose: Pose) -> PointCost:
        return PointCost(mix, POSITION, rotate(across_bones, mix @ pose.points), weight)

    return cost
