"""A gait model from cycles: a Gaussian for each joint and phase (3.1.2, 4.3, 5.5.2), and the ways walkers differ."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.geometry import nearest_rotation, unit
from ...model.gait_model import PHASES, GaitModel, find_twins, other_foot_first
from ...model.skeleton import Skeleton, split_side
from .cycles import Cycle

# Lengths are in body heights.
_STYLES = 14
_MAX_PLANTED_HEIGHT = 0.035
_MAX_PLANTED_SPEED = 0.25  # as a share of the walker's
_MIN_CONTACT_SHARE = 0.1  # of the cycle, for which a joint is planted if it is a contact

# Invented walkers, at a `variety` of 1.
_WALKERS = 600
_LENGTH_SIGMA = 0.1  # of the logarithm of a bone's length
_SWING_SIGMA = 0.2  # of the logarithm of its swing
_ANGLE_SIGMA = 0.12  # radians, of its mean angle
_SPEED_SIGMA = 0.1  # of the logarithm of the joints' speeds
_PERIOD_SIGMA = 0.32  # of the period's logarithm: large animals are slow
_PARENT_CORRELATION = 0.8  # neighbours along a limb change alike
_OWN_FACTOR = 0.6  # with which the variance stays 1

_RADII = dict(Head=0.055, UpLeg=0.045, Leg=0.032, Foot=0.022, ToeBase=0.02, Hand=0.02, Shoulder=0.04)
_MIN_LIMB_RADIUS = 0.028  # of any other bone
_LIMB_RADIUS = 0.25  # as a share of the trunk's
_MIN_TRUNK_RADIUS = 0.07
_TRUNK_RADIUS = 0.24  # as a share of its length
_MIN_BRANCH_LENGTH = 0.2  # of a limb, a neck or a tail
_MIN_TRUNK_HEIGHT = 0.45
_MAX_TRUNK_OFFSET = 0.02  # from the plane of symmetry


def learn_gait(
    name: str, cycles: list[Cycle], side_on: bool = False, contact_names: tuple[str, ...] = (), variety: float = 1
) -> GaitModel:
    """The cycles share one hierarchy. Walkers of other proportions and swing are invented, by `variety`.

    Without `contact_names`, the skeleton gets a marker at each tip, and whatever rests on the floor is a contact.
    """
    skeleton = replace(
        cycles[0].skeleton,
        offsets=np.mean([cycle.skeleton.offsets for cycle in cycles], 0),
        tails=np.mean([cycle.skeleton.tails for cycle in cycles], 0),
    )
    figure = skeleton.with_tips()
    joints = np.array([cycle.joints for cycle in cycles])
    strides = np.array([cycle.stride for cycle in cycles])
    periods = np.array([cycle.period for cycle in cycles])
    planted = _planted(joints, strides, figure)
    if not contact_names:
        skeleton = figure
        contact_names = tuple(name for name, share in zip(figure.names, planted.mean(0)) if share > _MIN_CONTACT_SHARE)

    rng = np.random.default_rng(0)
    twins, symmetric = find_twins(joints.mean(0))
    drawn = np.arange(max(_WALKERS, len(cycles))) % len(cycles)
    walkers = _varied(joints[drawn], figure.parents, twins, variety, rng)
    walkers, walker_strides = _fitted_to_the_floor(walkers, joints[drawn], strides[drawn])
    walker_periods = periods[drawn] * np.exp(_SPEED_SIGMA * variety * rng.normal(size=len(drawn)))
    velocities = _per_cycle(walkers)[..., 1:] / walker_periods[:, None, None, None]
    velocities -= velocities.mean(0)
    links = walkers.copy()  # the root's is from the origin
    links[:, :, 1:] -= walkers[:, :, figure.parents[1:]]
    if symmetric:
        walkers = (walkers + other_foot_first(walkers)[:, :, twins]) / 2
    poses, mode_strides = _mean_and_styles(walkers, walker_strides)
    return GaitModel(
        name=name,
        skeleton=skeleton,
        side_on=side_on,
        contact_names=contact_names,
        period=float(np.median(periods)),
        period_sigma=float(np.hypot(np.log(periods).std(), _PERIOD_SIGMA * variety**2)),
        strides=mode_strides,
        poses=poses.swapaxes(0, 1).astype("f4"),
        motion_covariances=(np.einsum("cpji,cpjk->pjik", velocities, velocities) / len(walkers)).astype("f4"),
        link_sigmas=links.std(0).astype("f4"),
        rotations=nearest_rotation(np.mean([cycle.world for cycle in cycles], 0)).astype("f4"),
        contacts=planted[:, figure.indices(contact_names)].astype("f4"),
        girths=_girths(figure),
    )


def _per_cycle(joints: np.ndarray) -> np.ndarray:
    """The derivative of joints (cycles, PHASES, joints, 3) by the phase."""
    return (np.roll(joints, -1, 1) - np.roll(joints, 1, 1)) * PHASES / 2


def _planted(joints: np.ndarray, strides: np.ndarray, figure: Skeleton) -> np.ndarray:
    """(PHASES, joints): in what share of the cycles (cycles, PHASES, joints, 3) each joint rests on the floor."""
    velocities = _per_cycle(joints) / strides[:, None, None, None]  # the belt's is 1 along Y
    with_the_belt = np.linalg.norm(velocities - [0, 1, 0], axis=-1) < _MAX_PLANTED_SPEED
    low = joints[..., 2] < _MAX_PLANTED_HEIGHT + figure.rest_points()[:, 2].min()
    return (with_the_belt & low).mean(0)


def _mean_and_styles(walkers: np.ndarray, strides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and principal components of walkers (n, PHASES, joints, 3), and the strides (n,) that go with each."""
    deviations = (walkers - walkers.mean(0)).reshape(len(walkers), -1)
    _, eigenvectors = np.linalg.eigh(deviations @ deviations.T)  # ascending
    loadings = eigenvectors[:, : -_STYLES - 1 : -1].T / np.sqrt(len(walkers))
    styles = (loadings @ deviations).reshape(-1, *walkers.shape[1:])
    return np.concatenate([walkers.mean(0)[None], styles]), np.r_[strides.mean(), loadings @ (strides - strides.mean())]


def _varied(
    joints: np.ndarray, parents: np.ndarray, twins: np.ndarray, variety: float, rng: np.random.Generator
) -> np.ndarray:
    """Cycles (n, PHASES, joints, 3) with bones that are longer or shorter, swing more or less, and are held askew."""
    draws = rng.normal(size=(3, len(joints), len(parents)))
    draws = draws[..., np.minimum(twins, np.arange(len(twins)))]  # the same on both sides
    for joint, parent in enumerate(parents[1:], 1):
        draws[..., joint] *= _OWN_FACTOR
        if parent > 0:
            draws[..., joint] += _PARENT_CORRELATION * draws[..., parent]
    length_draws, swing_draws, angle_draws = variety * draws[:, :, None, :, None]

    links = joints - joints[:, :, parents]
    mean_links = links.mean(1, keepdims=True)
    directions = unit(mean_links + np.exp(_SWING_SIGMA * swing_draws) * (links - mean_links))
    links = directions * np.linalg.norm(links, axis=-1, keepdims=True)
    rotations = Rotation.from_rotvec(_ANGLE_SIGMA * angle_draws * [1, 0, 0]).as_matrix()
    varied = np.exp(_LENGTH_SIGMA * length_draws) * (rotations @ links[..., None])[..., 0]
    varied[:, :, 0] = joints[:, :, 0]
    for joint, parent in enumerate(parents[1:], 1):
        varied[:, :, joint] += varied[:, :, parent]
    return varied


def _fitted_to_the_floor(varied: np.ndarray, real: np.ndarray, strides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Varied cycles (n, PHASES, joints, 3) as low and as tall as the real ones, and strides (n,) to suit their feet."""

    def bottom(cycles: np.ndarray) -> np.ndarray:
        return cycles[..., 2].min(-1).mean(1)

    def top(cycles: np.ndarray) -> np.ndarray:
        return cycles[..., 2].max(-1).mean(1)

    def swing_of_the_feet(cycles: np.ndarray) -> np.ndarray:
        return np.ptp(cycles[:, :, are_feet, 1], axis=1).mean(1)

    are_feet = real[..., 2].min(1).mean(0) < bottom(real).mean() + _MAX_PLANTED_HEIGHT
    varied = varied + np.multiply.outer(bottom(real) - bottom(varied), [0, 0, 1])[:, None, None]
    varied *= (top(real) / top(varied))[:, None, None, None]
    return varied, strides * swing_of_the_feet(varied) / swing_of_the_feet(real)


def _girths(figure: Skeleton) -> np.ndarray:
    """(joints,) radii. The trunk is the chain of bones between the places where limbs branch off."""
    rest = figure.rest_points()
    are_tips = np.bincount(figure.parents[1:], minlength=len(rest)) == 0
    distances = np.linalg.norm(rest[:, None] - rest[: figure.bone_count], axis=-1)
    long_branches = (figure.carried() & (distances > _MIN_BRANCH_LENGTH))[are_tips].sum(0)  # for each bone
    in_trunk = np.zeros(len(rest), bool)
    in_trunk[1 : figure.bone_count] = long_branches[1:] > 1
    in_trunk &= (rest[:, 2] > _MIN_TRUNK_HEIGHT) & (abs(rest[:, 0]) < _MAX_TRUNK_OFFSET)
    trunk_radius = max(_TRUNK_RADIUS * np.linalg.norm(figure.offsets[in_trunk], axis=1).sum(), _MIN_TRUNK_RADIUS)
    limb_radius = max(_LIMB_RADIUS * trunk_radius, _MIN_LIMB_RADIUS)
    parts = [split_side(figure.names[parent])[1] for parent in figure.parents]
    return np.where(in_trunk, trunk_radius, [_RADII.get(part, limb_radius) for part in parts])
