"""The terms that the solve balances. Each function builds one from its data and its weight, given as a sigma."""

import numpy as np

from ..base.geometry import UP, dot
from ..base.products import product
from ..model.evidence import RATE, Evidence, Rays
from ..model.skeleton import Skeleton
from .costs import ACCELERATION, POSITION, VELOCITY, AngleCost, PointCost, Term, across, along, robust_weight
from .parameters import Parameters, Pose
from .support import Support

_LEAST_POSE_SIGMA = 0.003  # body heights, added to what the engine expects
_RESTING_FACTOR = 4  # on the sigma of planted soles, for parts whose flesh is less well known
_FLOOR_SKIN = 0.003  # body heights over the floor within which a point is kept from sinking


def each_view(views: tuple[Rays, ...], origins: np.ndarray, ray_factor: float, distance_factor: float) -> list[Term]:
    """What the cameras say. `origins` (samples, views, 3) are their positions, and the factors go on their sigmas."""
    terms = []
    for rays, own in zip(views, origins.swapaxes(0, 1)):
        terms.append(reprojection(rays.directions, own, ray_factor * rays.sigma_at_body()))
        terms.append(distance(rays, own, distance_factor))
    return terms


def reprojection(directions: np.ndarray, origins: np.ndarray, sigma: np.ndarray) -> Term:
    """Each point lies on its ray. `directions` are (samples, points, 3), and `sigma` (samples, points) lengths."""
    across_rays = across(directions)

    def cost(pose: Pose) -> PointCost:
        towards = pose.points - origins[:, None]
        miss = towards - directions * dot(towards, directions)[..., None]
        return PointCost(_each_point(pose), POSITION, miss, robust_weight(miss, sigma)[..., None, None] * across_rays)

    return cost


def distance(rays: Rays, origins: np.ndarray, factor: float) -> Term:
    """The body is as far from the camera as its size in the picture says."""
    ray = rays.directions[:, :1]
    goal = origins[:, None] + ray * rays.distance[:, None, None]
    along_ray = along(ray)

    def cost(pose: Pose) -> PointCost:
        miss = pose.points[:, :1] - goal
        weight = robust_weight(miss, factor * rays.distance_sigma[:, None])
        return PointCost(_each_point(pose)[:1], POSITION, miss, weight[..., None, None] * along_ray)

    return cost


def lifted_pose(evidence: Evidence, factor: float) -> Term:
    """Each point is where the engine puts it, seen from the root."""
    each = np.eye(evidence.pose.shape[1])
    from_root = each[1:] - each[0]
    weight = (factor * (evidence.pose_sigma[:, 1:] + _LEAST_POSE_SIGMA)) ** -2

    def cost(pose: Pose) -> PointCost:
        return PointCost(from_root, POSITION, from_root @ pose.points - evidence.pose[:, 1:], weight)

    return cost


def lifted_rotations(local: np.ndarray, sigma: float) -> Term:
    """Bones turn as in `local` (samples, bones, 3, 3). That settles what points leave open, such as twist."""
    undone = local.swapaxes(-1, -2)

    def cost(pose: Pose) -> AngleCost:
        miss = pose.parameters.angles(product(pose.local, undone))
        return AngleCost(miss, np.full_like(miss, sigma**-2))

    return cost


def lifted_velocity(evidence: Evidence, factor: float) -> Term:
    """The root travels as the body's own motion says."""
    steps = evidence.velocity[1:, None] / RATE
    sigma = factor * evidence.velocity_sigma[1:, None] / RATE

    def cost(pose: Pose) -> PointCost:
        miss = np.diff(pose.points[:, :1], axis=0) - steps
        return PointCost(_each_point(pose)[:1], VELOCITY, miss, robust_weight(miss, sigma))

    return cost


def smoothness(strength: np.ndarray | float, root_sigma: float, limb_sigma: float) -> Term:
    """Small accelerations are tremble, and cost dearly. Large ones are the performance, and cost little more.

    `strength` is one number, or (samples - 2, points).
    """

    def cost(pose: Pose) -> PointCost:
        shake = np.diff(pose.points, 2, axis=0)
        sigma = np.r_[root_sigma, np.full(shake.shape[1] - 1, limb_sigma)]
        return PointCost(_each_point(pose), ACCELERATION, shake, strength**2 * robust_weight(shake, sigma))

    return cost


def contact(points: list[int], planted: np.ndarray, sigma: float) -> Term:
    """These points stay put, as far as they are `planted` (samples, points)."""
    weight = (np.minimum(planted[1:], planted[:-1]) / sigma) ** 2

    def cost(pose: Pose) -> PointCost:
        return PointCost(_each_point(pose)[points], VELOCITY, np.diff(pose.points[:, points], axis=0), weight)

    return cost


def floor(skeleton: Skeleton, contacts: list[int], support: Support, on_sigma: float, under_sigma: float) -> Term:
    """The `contacts` that are planted on the floor touch it, as do resting parts, and no point sinks through it."""
    clearances = skeleton.clearances()
    resting = support.resting / (_RESTING_FACTOR * on_sigma) ** 2
    resting[:, contacts] = support.on_floor * support.planted / on_sigma**2

    def cost(pose: Pose) -> PointCost:
        above = pose.points[..., 2] - clearances
        # A point that only just clears the floor is held there, or the next step would drop it through again.
        barrier = (above < _FLOOR_SKIN) / under_sigma**2
        weight = resting + barrier
        miss = (resting * above + barrier * above.clip(max=0)) / (weight + 1e-9)
        return PointCost(_each_point(pose), POSITION, miss[..., None] * UP, weight[..., None, None] * along(UP))

    return cost


def flight(skeleton: Skeleton, flying: np.ndarray, gravity: float, sigma: float) -> Term:
    """Where the body is `flying` (samples,), its centre of mass falls freely."""
    centre = skeleton.mass_shares()[None]

    def cost(pose: Pose) -> PointCost:
        miss = np.diff(centre @ pose.points, 2, axis=0) + UP * gravity / RATE**2
        return PointCost(centre, ACCELERATION, miss, flying[1:-1, None] / sigma**2)

    return cost


def joint_limits(parameters: Parameters, sigma: float) -> Term:
    """No joint turns further than the skeleton allows."""
    least, most = parameters.limits().T

    def cost(pose: Pose) -> AngleCost:
        excess = pose.angles - pose.angles.clip(least, most)
        return AngleCost(excess, (excess != 0) / sigma**2)

    return cost


def _each_point(pose: Pose) -> np.ndarray:
    return np.eye(pose.points.shape[1])
