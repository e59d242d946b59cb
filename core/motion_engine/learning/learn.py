"""A gait model from cycles: a Gaussian for each joint and phase (3.1.2, 4.3, 5.5.2), and the ways walkers differ."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.geometry import nearest_rotation, unit
from ...model.gait_model import PHASES, GaitModel, find_twins, other_foot_first
from ...model.skeleton import Skeleton, split_side
from .cycles import Cycle

_STYLES, _WALKERS = 14, 600
_PLANTED_HEIGHT, _PLANTED_SPEED = 0.035, 0.25  # body heights, and as a share of the walker's speed
_LENGTHS, _SWINGS, _ANGLES = 0.1, 0.2, 0.12  # how much invented walkers differ: two shares, and radians
_PERIODS = 0.32  # likewise, as a logarithm: large animals are slow
_LIMB, _GIRTHS = 0.028, dict(Head=0.055, UpLeg=0.045, Leg=0.032, Foot=0.022, ToeBase=0.02, Hand=0.02, Shoulder=0.04)
_TRUNK = 0.24  # its radius, as a share of its length


def learn_gait(
    name: str, cycles: list[Cycle], side_on: bool = False, contact_names: tuple[str, ...] = (), variety: float = 1
) -> GaitModel:
    """The cycles share one hierarchy. Walkers of other proportions and swing are invented, by `variety`.

    Without `contact_names`, the skeleton gets a marker at each tip, and whatever rests on the floor is a contact.
    """
    offsets, tails = (np.mean([getattr(cycle.skeleton, key) for cycle in cycles], 0) for key in ("offsets", "tails"))
    skeleton = replace(cycles[0].skeleton, offsets=offsets, tails=tails)
    figure, rng = skeleton.with_tips(), np.random.default_rng(0)
    joints, strides, periods = (np.array([getattr(c, key) for c in cycles]) for key in ("joints", "stride", "period"))
    planted = _planted(joints, strides, figure)
    if not contact_names:
        skeleton, contact_names = figure, tuple(np.array(figure.names)[planted.mean(0) > 0.1].tolist())

    twins, symmetric = find_twins(joints.mean(0))
    drawn = np.arange(max(_WALKERS, len(cycles))) % len(cycles)
    joints, strides = _varied(joints[drawn], strides[drawn], figure, twins, variety, rng)
    velocities = (np.roll(joints, -1, 1) - np.roll(joints, 1, 1))[..., 1:] * PHASES / 2
    velocities /= (periods[drawn] * np.exp(0.1 * variety * rng.normal(size=len(drawn))))[:, None, None, None]
    velocities -= velocities.mean(0)
    links = joints - joints[:, :, figure.parents] * (figure.parents >= 0)[:, None]
    if symmetric:
        joints = (joints + other_foot_first(joints)[:, :, twins]) / 2
    flat = (joints - joints.mean(0)).reshape(len(joints), -1)
    walkers = np.linalg.eigh(flat @ flat.T)[1][:, : -_STYLES - 1 : -1].T / np.sqrt(len(joints))
    poses = np.concatenate([joints.mean(0)[None], (walkers @ flat).reshape(-1, *joints.shape[1:])])
    return GaitModel(
        name,
        skeleton,
        side_on,
        contact_names,
        float(np.median(periods)),
        float(np.hypot(np.log(periods).std(), _PERIODS * variety**2)),
        np.r_[strides.mean(), walkers @ (strides - strides.mean())],
        poses.swapaxes(0, 1).astype("f4"),
        (np.einsum("cpji,cpjk->pjik", velocities, velocities) / len(joints)).astype("f4"),
        links.std(0).astype("f4"),
        nearest_rotation(np.mean([cycle.world for cycle in cycles], 0)).astype("f4"),
        planted[:, figure.indices(contact_names)].astype("f4"),
        _girths(figure),
    )


def _planted(joints: np.ndarray, strides: np.ndarray, figure: Skeleton) -> np.ndarray:
    """(PHASES, joints): in what share of the cycles each rests on the floor."""
    steps = (np.roll(joints, -1, 1) - np.roll(joints, 1, 1)) * PHASES / 2 / strides[:, None, None, None]
    still = np.linalg.norm(steps - [0, 1, 0], axis=-1) < _PLANTED_SPEED
    return (still & (joints[..., 2] < _PLANTED_HEIGHT + figure.rest_points()[:, 2].min())).mean(0)


def _varied(
    joints: np.ndarray,
    strides: np.ndarray,
    figure: Skeleton,
    twins: np.ndarray,
    variety: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Each cycle with its bones longer or shorter, swinging more or less, and held at another angle."""
    own = rng.normal(size=(3, len(joints), len(figure.names)))
    own = own[..., np.minimum(twins, np.arange(len(twins)))]
    for joint, parent in enumerate(figure.parents[1:], 1):  # neighbours along a limb change alike
        own[..., joint] = 0.6 * own[..., joint] + 0.8 * own[..., parent] * (parent > 0)
    length, swing, angle = (
        variety * own[:, :, None, :, None] * np.reshape([_LENGTHS, _SWINGS, _ANGLES], (3, 1, 1, 1, 1))
    )
    links = joints - joints[:, :, figure.parents]
    usual = links.mean(1, keepdims=True)
    varied = unit(usual + np.exp(swing) * (links - usual)) * np.linalg.norm(links, axis=-1, keepdims=True)
    turns = Rotation.from_rotvec(angle * [1, 0, 0]).as_matrix()
    varied = np.exp(length) * (turns @ varied[..., None])[..., 0]
    varied[:, :, 0] = joints[:, :, 0]
    for joint, parent in enumerate(figure.parents[1:], 1):
        varied[:, :, joint] += varied[:, :, parent]

    def over_the_cycle(values: np.ndarray) -> np.ndarray:
        return values.mean(1)[:, None, None]

    low, high = (over_the_cycle(pick(joints[..., 2], -1)) for pick in (np.min, np.max))
    varied[..., 2] += low - over_the_cycle(varied[..., 2].min(-1))
    varied *= (high / over_the_cycle(varied[..., 2].max(-1)))[..., None]
    feet = joints[..., 2].min(1).mean(0) < low.mean() + _PLANTED_HEIGHT
    reach, old_reach = (np.ptp(values[:, :, feet, 1], axis=1).mean(1) for values in (varied, joints))
    return varied, strides * reach / old_reach


def _girths(figure: Skeleton) -> np.ndarray:
    """The trunk is the chain of bones between the places where limbs branch off."""
    children = np.bincount(figure.parents[1:], minlength=len(figure.names))
    tips = children == 0
    reach = np.linalg.norm(figure.rest_points()[:, None] - figure.rest_points(), axis=-1)[:, : figure.bone_count]
    long_branches = (figure.carried() & (reach > 0.2))[tips].sum(0)
    trunk = np.zeros(len(figure.names), bool)
    trunk[1 : figure.bone_count] = (long_branches[1:] > 1) & (figure.rest_points()[1 : figure.bone_count, 2] > 0.45)
    trunk &= abs(figure.rest_points()[:, 0]) < 0.02
    widest = max(_TRUNK * np.linalg.norm(figure.offsets[trunk], axis=1).sum(), 0.07)
    limbs = [_GIRTHS.get(split_side(figure.names[parent])[1], max(_LIMB, widest / 4)) for parent in figure.parents]
    return np.where(trunk, widest, limbs)
