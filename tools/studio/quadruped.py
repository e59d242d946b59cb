"""A four-legged animal, animated by script: feet follow set paths, and legs reach for them."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.model.humanoid import SIDES
from footfall.core.model.skeleton import Skeleton
from footfall.core.motion_engine.learning.cycles import Exemplar

_FRAMES = 32
_SPINE = 0.74  # its height: it runs through the middle of the trunk
_CROUCH = 0.035  # by which it is carried lower than at rest
_BOUNCE = 0.012
_NOD = 0.05  # radians
_FOOT_ROLL = 1.1  # radians of the lowest bone, for each height of the back that its foot is behind
_FORE_FOLD = 1.1  # radians of the lowest bone in mid-swing
_HIND_FOLD = -0.25


@dataclass(frozen=True)
class Gait:
    period: float  # seconds
    stride: float  # in heights of the back
    stance: float  # the share of a cycle for which a foot is down
    fore_lag: float  # the share by which a forefoot lands after the hind foot on its side
    clearance: float  # of a swinging foot, in heights of the back


@dataclass(frozen=True)
class Build:
    trunk: float  # from hips to shoulders, in heights of the back
    neck_rise: float  # radians
    tail_rise: float  # radians


GAITS = {
    "four-legged-walk": Gait(period=1.05, stride=1.15, stance=0.64, fore_lag=0.22, clearance=0.07),
    "trot": Gait(period=0.55, stride=1.6, stance=0.45, fore_lag=0.48, clearance=0.12),
}
BUILDS = [Build(*parts) for parts in product((0.75, 0.9, 1.1), (-0.4, 0, 0.4), (-1.3, -0.3))]
# For each bone of a leg: how far forward and how far up its tail is from its head.
_HIND = {"HindUpLeg": (0.1, -0.3), "HindLeg": (-0.17, -0.27), "HindFoot": (0.04, -0.28)}
_FORE = {"ForeUpLeg": (-0.08, -0.27), "ForeLeg": (0.03, -0.31), "ForeFoot": (0.02, -0.24)}


def skeleton(build: Build) -> Skeleton:
    def ahead(length: float, rise: float) -> np.ndarray:
        return length * np.array([0, -np.cos(rise), np.sin(rise)])

    half_trunk = ahead(build.trunk / 2, 0)
    neck = ahead(0.33, build.neck_rise)
    tail = ahead(-0.4, -build.tail_rise)
    bones = {  # parent, offset, tail
        "Hips": ("", [0, 0, _SPINE], half_trunk),
        "Spine": ("Hips", half_trunk, half_trunk),
        "Chest": ("Spine", half_trunk, ahead(0.12, 1)),
        "Neck": ("Chest", ahead(0.12, 1), neck),
        "Head": ("Neck", neck, ahead(0.3, build.neck_rise / 2 - 0.6)),
        "Tail": ("Hips", [0, 0.16, 0.2], tail),
    }
    for (side, outward), (parent, leg) in product(zip(SIDES, (1, -1)), (("Hips", _HIND), ("Chest", _FORE))):
        offset = np.array([0.09 * outward, 0, -sum(drop for _, drop in leg.values()) - _SPINE])
        for name, (forward, drop) in leg.items():
            bone = np.array([0, -forward, drop])
            bones[side + name] = parent, offset, bone
            offset = bone
            parent = side + name
    names = tuple(bones)
    parents = np.array([names.index(parent) if parent else -1 for parent, _, _ in bones.values()])
    offsets, tails = (np.array([bone[part] for bone in bones.values()], float) for part in (1, 2))
    return Skeleton(names, parents, offsets, tails, np.zeros_like(tails))


def animate(gait: Gait, build: Build) -> Exemplar:
    """One cycle, travelling along -Y."""
    body = skeleton(build)
    phase = np.arange(_FRAMES) / _FRAMES
    height = _SPINE - _CROUCH + _BOUNCE * np.cos(4 * np.pi * (phase - gait.stance / 2))
    root = np.c_[np.zeros(_FRAMES), -gait.stride * phase, height]
    angles = np.zeros((_FRAMES, body.bone_count))  # about X, in the world
    angles[:, body.indices(["Neck", "Head"])] = _NOD * np.sin(4 * np.pi * (phase - gait.fore_lag))[:, None]
    for side, side_lag in zip(SIDES, (0, 0.5)):
        for leg, lag, fold in ((_HIND, 0, _HIND_FOLD), (_FORE, gait.fore_lag, _FORE_FOLD)):
            bones = body.indices(side + name for name in leg)
            links = body.tails[bones, 1:] @ [1, 1j]
            top = height + body.offsets[bones[0], 2]
            angles[:, bones] = _leg_angles(gait, links, top, (phase - side_lag - lag) % 1, fold)
    world = Rotation.from_rotvec(angles[..., None] * [1, 0, 0]).as_matrix()
    return Exemplar(body, _FRAMES / gait.period, root, world)


def _leg_angles(gait: Gait, links: np.ndarray, top: np.ndarray, phase: np.ndarray, fold: float) -> np.ndarray:
    """(frames, 3) for a leg whose top is at a height (frames,), and whose foot lands at phase 0.

    `links` (3,) are its bones at rest. Y and Z are held as complex numbers, so that a turn about X is a product.
    """
    swing = ((phase - gait.stance) / (1 - gait.stance)).clip(0)
    eased = 3 * swing**2 - 2 * swing**3
    behind = gait.stride * (phase - gait.stance / 2 - eased)
    foot = links.sum().real + behind + 1j * (gait.clearance * np.sin(np.pi * swing) - top)
    lowest = _FOOT_ROLL * behind + fold * np.sin(np.pi * swing) ** 2
    return np.c_[_reach(links[:2], foot - links[2] * np.exp(1j * lowest)), lowest]


def _reach(links: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """The angles (frames, 2) by which two links turn to reach the goal (frames,), bending the way they do at rest."""
    upper, lower = abs(links)
    distance = abs(goal)
    bend = np.arccos(((upper**2 + distance**2 - lower**2) / (2 * upper * distance)).clip(-1, 1))
    knee = upper * goal / distance * np.exp(1j * bend * np.sign(np.angle(links[0] / links[1])))
    return np.angle(np.c_[knee, goal - knee] / links)
