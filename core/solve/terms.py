"""The costs that the solve balances. Each weight is one over the square of the error that the term tolerates."""

import numpy as np

from ..base.geometry import UP
from ..model import anatomy
from ..model.evidence import RATE
from .newton import ACCELERATION, POSITION, VELOCITY, Pull, Twist
from .parameters import Pose
from .problem import Problem

# Body heights, or body heights a sample and a sample squared.
_PLANTED_SLIP = 0.00044
_OFF_THE_FLOOR = 0.005
_UNDER_THE_FLOOR = 0.001
_ROOT_SHAKE, _LIMB_SHAKE = 0.002, 0.006
_OFF_THE_ARC = 0.0002
# Radians.
_OFF_THE_LIFT, _PAST_A_LIMIT = 0.2, 0.02
# Factors on the errors that the engine expects.
_RAY_DOUBT, _DISTANCE_DOUBT, _POSE_DOUBT, _VELOCITY_DOUBT = 0.7, 1.0, 0.9, 1.0


def reprojection(problem: Problem, pose: Pose) -> Pull:
    """Each point lies on the ray through its pixel."""
    evidence = problem.evidence
    across = np.eye(3) - evidence.rays[..., None] * evidence.rays[..., None, :]
    towards = pose.points - problem.cameras[:, None]
    miss = towards - evidence.rays * (towards * evidence.rays).sum(-1, keepdims=True)
    weight = _robust(miss, _RAY_DOUBT * evidence.ray_spread * evidence.distance[:, None])
    return Pull(_each(pose), POSITION, miss, weight[..., None, None] * across)


def distance(problem: Problem, pose: Pose) -> Pull:
    """The body is as far away as its size in the picture says."""
    evidence = problem.evidence
    ray = evidence.rays[:, :1]
    miss = pose.points[:, :1] - problem.cameras[:, None] - ray * evidence.distance[:, None, None]
    weight = _robust(miss, _DISTANCE_DOUBT * evidence.distance_spread[:, None])
    return Pull(_each(pose)[:1], POSITION, miss, weight[..., None, None] * ray[..., None] * ray[..., None, :])


def lifted_pose(problem: Problem, pose: Pose) -> Pull:
    from_root = (_each(pose) - _each(pose)[0])[1:]
    miss = from_root @ pose.points - problem.evidence.pose[:, 1:]
    return Pull(from_root, POSITION, miss, (_POSE_DOUBT * (problem.evidence.pose_spread[:, 1:] + 0.003)) ** -2)


def lifted_rotations(problem: Problem, pose: Pose) -> Twist:
    """Settles what points leave open, such as the twist of a straight arm."""
    miss = problem.rig.along_axes(pose.local @ problem.lifted.swapaxes(-1, -2))
    return Twist(miss, np.full_like(miss, _OFF_THE_LIFT**-2))


def lifted_velocity(problem: Problem, pose: Pose) -> Pull:
    evidence = problem.evidence
    miss = np.diff(pose.points[:, :1], axis=0) - evidence.velocity[1:, None] / RATE
    weight = _robust(miss, _VELOCITY_DOUBT * evidence.velocity_spread[1:, None] / RATE)
    return Pull(_each(pose)[:1], VELOCITY, miss, weight)


def smoothness(problem: Problem, pose: Pose) -> Pull:
    """Small accelerations are tremble, and cost dearly. Large ones are the performance, and cost little more."""
    shake = np.diff(pose.points, 2, axis=0)
    tolerated = np.r_[_ROOT_SHAKE, np.full(shake.shape[1] - 1, _LIMB_SHAKE)]
    return Pull(_each(pose), ACCELERATION, shake, problem.settings.smoothing**2 * _robust(shake, tolerated))


def contact(problem: Problem, pose: Pose) -> Pull:
    """What is planted stays put."""
    touching = _touching(problem, pose)
    weight = (np.minimum(problem.planted[1:], problem.planted[:-1]) * problem.settings.foot_lock / _PLANTED_SLIP) ** 2
    return Pull(touching, VELOCITY, np.diff(touching @ pose.points, axis=0), weight)


def floor(problem: Problem, pose: Pose) -> Pull:
    """What is planted on the floor touches it, and nothing sinks through it."""
    above = pose.points[..., 2] - anatomy.clearances(problem.rig.skeleton)
    weight = (problem.on_floor * problem.planted / _OFF_THE_FLOOR**2) @ _touching(problem, pose)
    # A point that only just clears the floor is held there, or the next step would drop it through again.
    barrier = (above < 3 * _UNDER_THE_FLOOR) / _UNDER_THE_FLOOR**2
    miss = (weight * above + barrier * above.clip(max=0)) / (weight + barrier + 1e-9)
    return Pull(_each(pose), POSITION, miss[..., None] * UP, (weight + barrier)[..., None, None] * np.outer(UP, UP))


def flight(problem: Problem, pose: Pose) -> Pull:
    """In the air, the centre of mass falls freely."""
    centre = anatomy.masses(problem.rig.skeleton)[None]
    miss = np.diff(centre @ pose.points, 2, axis=0) + UP * problem.gravity / RATE**2
    return Pull(centre, ACCELERATION, miss, problem.flying[1:-1, None] / _OFF_THE_ARC**2)


def joint_limits(problem: Problem, pose: Pose) -> Twist:
    rig = problem.rig
    angles = rig.along_axes(pose.local)
    past = angles - angles.clip(*np.concatenate([anatomy.limits(rig.skeleton, bone) for bone in rig.free]).T)
    return Twist(past, (past != 0) * _PAST_A_LIMIT**-2)


TERMS = (
    reprojection,
    distance,
    lifted_pose,
    lifted_rotations,
    lifted_velocity,
    smoothness,
    contact,
    floor,
    flight,
    joint_limits,
)


def _robust(residual: np.ndarray, tolerated: np.ndarray | float) -> np.ndarray:
    """The weight that makes a cost grow only linearly beyond what is tolerated (Charbonnier)."""
    return 1 / (tolerated * np.sqrt(tolerated**2 + (residual**2).sum(-1)))


def _each(pose: Pose) -> np.ndarray:
    return np.eye(pose.points.shape[1])


def _touching(problem: Problem, pose: Pose) -> np.ndarray:
    return _each(pose)[problem.rig.skeleton.indices(problem.evidence.contact_names)]
