"""The least change of a finished motion that takes joints to their goals. Lengths are in body heights.

Each term is on the *shift* of the points from where they were, so the performance keeps its own detail, and a motion
without goals stays as it is.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import UP
from ..model.humanoid import SIDES
from ..model.skeleton import Skeleton, split_side
from .collisions import collisions
from .costs import ACCELERATION, POSITION, VELOCITY, AngleCost, Cost, PointCost, Term, across, along
from .damped_newton import minimise_damped
from .parameters import Pose

# Weights are on the squared errors of each frame, against a wrist's shift from the hips, which has 1.
_STIFFNESS = {"Hips": 60, "ForeArm": 0.3, "Hand": 1, "Leg": 0.3, "Foot": 1}
_TRUNK_STIFFNESS = 20
_SOLE_STIFFNESS = 3  # of heel and toe, from the ankle
_LEAST_INERTIA = 1  # in place of a lower stiffness, on the changes of a shift, so that no joint pops
_LED_INERTIA = 20  # likewise, for a joint that has a goal
_DEPTH_SHARE = 0.15  # of the stiffness, along a camera's ray, where the footage says little
_TURN_WEIGHTS = {"Neck": 3, "Shoulder": 0.3, "Spine": 0.3, "Spine1": 0.3, "Spine2": 0.3}  # on radians
_LIMB_TURN_WEIGHT = 0.01
_PLANTED_WEIGHT = 600
_FLOOR_WEIGHT = 2000
_COLLISION_WEIGHT = 150
_LIMIT_WEIGHT = 20  # on radians
_PINNED_WEIGHT = 2e4
_GOAL_WEIGHT = 4e6
_SETTLED_WEIGHT = 4e6
_EASING_SECONDS = 0.2  # over which a shift fades by itself


@dataclass(frozen=True)
class Goals:
    """Where weighted sums of the body's points shall be, such as one joint, or the way from one to another."""

    mix: np.ndarray  # (sums, points)
    places: np.ndarray  # (frames, sums, 3); NaN for none

    def __getitem__(self, frames: slice) -> "Goals":
        return Goals(self.mix, self.places[frames])


@dataclass(frozen=True)
class Adjustment:
    """One unbroken stretch of frames. The floor is at z = 0."""

    solved: Pose  # without any goal
    goals: Goals
    fps: float
    looseness: np.ndarray  # (frames,) from 1 at a goal to 0 where its effect must have ended
    rays: np.ndarray  # (frames, views, 3) from each camera to the body
    planted: np.ndarray  # (frames, points) stays where it is
    gripping: np.ndarray  # (frames, points) may be moved as a whole, but does not slide
    pinned: np.ndarray  # (frames, points, 3, 3) projects onto the directions in which a point stays


def adjusted(adjustment: Adjustment, start: Pose, settled: np.ndarray) -> Pose:
    """The frames that are `settled` (frames,) stay as they are in `start`, and the others join them smoothly."""
    terms = [
        _reach_goals(adjustment.goals),
        _stay(start, settled),
        _keep_rotations(adjustment),
        *_keep_pose(adjustment),
        *_keep_contacts_and_pins(adjustment),
        _above_floor(adjustment.solved),
        _within_limits(adjustment.solved),
        _clear_of_body(adjustment.solved),
    ]
    return _with_gaze_of(adjustment.solved, minimise_damped(start, terms))


def _with_gaze_of(solved: Pose, pose: Pose) -> Pose:
    """The head keeps looking where it did, however the neck has bent."""
    skeleton = pose.parameters.skeleton
    head = skeleton.names.index("Head")
    local = pose.local.copy()
    local[:, head] = pose.world[:, skeleton.parents[head]].swapaxes(1, 2) @ solved.world[:, head]
    return pose.parameters.pose(pose.root, local)


def _reach_goals(goals: Goals) -> Term:
    weight = _GOAL_WEIGHT * np.isfinite(goals.places[..., 0])

    def cost(pose: Pose) -> PointCost:
        return PointCost(goals.mix, POSITION, np.nan_to_num(goals.mix @ pose.points - goals.places), weight)

    return cost


def _stay(start: Pose, settled: np.ndarray) -> Term:
    weight = _SETTLED_WEIGHT * np.outer(settled, np.ones(start.points.shape[1]))
    return _shift_term(start, np.eye(start.points.shape[1]), POSITION, weight)


def _keep_rotations(adjustment: Adjustment) -> Term:
    """That settles what points leave open, such as twist, and spreads a bend along the back."""
    parameters = adjustment.solved.parameters
    parts = (split_side(parameters.skeleton.names[bone])[1] for bone in parameters.bones)
    weight = np.array([_TURN_WEIGHTS.get(part, _LIMB_TURN_WEIGHT) for part in parts])
    undone = adjustment.solved.local.swapaxes(-1, -2)

    def cost(pose: Pose) -> AngleCost:
        turned = parameters.angles(pose.local @ undone)
        return AngleCost(turned, np.broadcast_to(weight, turned.shape))

    return cost


def _keep_pose(adjustment: Adjustment) -> list[Term]:
    """Shifts are small and smooth. They are cheaper and last longer in depth, where the footage says little."""
    solved, rays = adjustment.solved, adjustment.rays
    mix, stiffness = _body_parts(solved.parameters.skeleton)
    by_direction = _DEPTH_SHARE * np.eye(3) + (1 - _DEPTH_SHARE) * across(rays).mean(1)
    firmness = np.outer(adjustment.looseness**-2, stiffness)
    easing = _EASING_SECONDS * adjustment.fps
    goals = adjustment.goals
    is_led = goals.mix[np.isfinite(goals.places).any((0, 2))].any(0)
    each_frame = np.tile(np.maximum(stiffness, np.where(is_led, _LED_INERTIA, _LEAST_INERTIA)), (len(rays), 1))
    return [
        _shift_term(solved, mix, POSITION, firmness[..., None, None] * by_direction[:, None]),
        _shift_term(solved, mix, VELOCITY, easing**2 * each_frame[1:]),
        _shift_term(solved, mix, ACCELERATION, easing**4 * each_frame[2:]),
    ]


def _body_parts(skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    """A mix (points, points) that gives each point from what it goes with, and the stiffness (points,) of each.

    The upper body goes with the hips, and heels and toes with their ankle. Hips, knees and ankles go with nothing.
    """
    parts = [split_side(name)[1] for name in skeleton.names]
    mix = np.eye(len(parts))
    mix[~np.isin(parts, ("Hips", "Leg", "Foot", "Heel", "ToeBase")), 0] = -1
    stiffness = np.array([_STIFFNESS.get(part, _TRUNK_STIFFNESS) for part in parts], float)
    for side in SIDES:
        ankle, *sole = skeleton.indices(side + part for part in ("Foot", "Heel", "ToeBase"))
        mix[sole, ankle] = -1
        stiffness[sole] = _SOLE_STIFFNESS
    return mix, stiffness


def _keep_contacts_and_pins(adjustment: Adjustment) -> list[Term]:
    solved, gripping = adjustment.solved, adjustment.gripping
    each = np.eye(solved.points.shape[1])
    slip_weight = _PLANTED_WEIGHT * (_EASING_SECONDS * adjustment.fps) ** 2
    return [
        _shift_term(solved, each, POSITION, _PLANTED_WEIGHT * adjustment.planted),
        _shift_term(solved, each, POSITION, _PINNED_WEIGHT * adjustment.pinned),
        _shift_term(solved, each, VELOCITY, slip_weight * (gripping[1:] & gripping[:-1])),
    ]


def _shift_term(before: Pose, mix: np.ndarray, stencil: tuple[float, ...], weight: np.ndarray) -> Term:
    def cost(pose: Pose) -> PointCost:
        shift = mix @ (pose.points - before.points)
        return PointCost(mix, stencil, np.diff(shift, len(stencil) - 1, axis=0), weight)

    return cost


def _above_floor(solved: Pose) -> Term:
    """No point sinks into the floor further than it had."""
    lowest = np.minimum(solved.parameters.skeleton.clearances(), solved.points[..., 2])
    each = np.eye(lowest.shape[1])

    def cost(pose: Pose) -> PointCost:
        sunk = (pose.points[..., 2] - lowest).clip(max=0)
        weight = _FLOOR_WEIGHT * (sunk < -1e-6)
        return PointCost(each, POSITION, sunk[..., None] * UP, weight[..., None, None] * along(UP))

    return cost


def _within_limits(solved: Pose) -> Term:
    """No joint goes further past its limits than it had."""
    limits = solved.parameters.limits()
    least = np.minimum(limits[:, 0], solved.angles)
    most = np.maximum(limits[:, 1], solved.angles)

    def cost(pose: Pose) -> AngleCost:
        excess = pose.angles - pose.angles.clip(least, most)
        return AngleCost(excess, _LIMIT_WEIGHT * (excess != 0))

    return cost


def _clear_of_body(solved: Pose) -> Term:
    """No limb goes deeper into another part than it had."""
    term = collisions(solved.parameters.skeleton, sigma=1)
    allowed = term(solved).residual

    def cost(pose: Pose) -> Cost:
        depths = term(pose)
        deeper = (depths.residual - allowed).clip(max=0)
        return replace(depths, residual=deeper, weight=_COLLISION_WEIGHT * (deeper < 0))

    return cost
