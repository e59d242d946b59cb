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


@dataclass(frozen=True)
class Gait:
    period: float
    stride: float  # in heights of the back
    stance: float  # the share of a cycle for which a foot is down
    fore_lag: float  # the share by which a forefoot lands after the hind foot on its side
    clearance: float


@dataclass(frozen=True)
class Build:
    trunk: float  # from hips to shoulders, in heights of the back
    neck_rise: float  # radians
    tail_rise: float


GAITS = {"four-legged-walk": Gait(1.05, 1.15, 0.64, 0.22, 0.07), "trot": Gait(0.55, 1.6, 0.45, 0.48, 0.12)}
BUILDS = [Build(*parts) for parts in product((0.75, 0.9, 1.1), (-0.4, 0, 0.4), (-1.3, -0.3))]
# For each leg: the drop and the way back from its top to each joint.
_HIND = {"HindUpLeg": (0.1, -0.3), "HindLeg": (-0.17, -0.27), "HindFoot": (0.04, -0.28)}
_FORE = {"ForeUpLeg": (-0.08, -0.27), "ForeLeg": (0.03, -0.31), "ForeFoot": (0.02, -0.24)}


def skeleton(build: Build) -> Skeleton:
    def ahead(length: float, rise: float) -> np.ndarray:
        return length * np.array([0, -np.cos(rise), np.sin(rise)])

    third, neck = ahead(build.trunk / 2, 0), ahead(0.33, build.neck_rise)
    tail = ahead(-0.4, -build.tail_rise)
    bones = {  # parent, offset, tail
        "Hips": ("", [0, 0, _SPINE], third),
        "Spine": ("Hips", third, third),
        "Chest": ("Spine", third, ahead(0.12, 1)),
        "Neck": ("Chest", ahead(0.12, 1), neck),
        "Head": ("Neck", neck, ahead(0.3, build.neck_rise / 2 - 0.6)),
        "Tail": ("Hips", [0, 0.16, 0.2], tail),
    }
    for (side, out), (parent, leg) in product(zip(SIDES, (1, -1)), (("Hips", _HIND), ("Chest", _FORE))):
        offset = np.array([0.09 * out, 0, -sum(drop for _, drop in leg.values()) - _SPINE])
        for name, (forward, drop) in leg.items():
            bones[side + name] = parent, offset, (offset := np.array([0, -forward, drop]))
            parent = side + name
    names = tuple(bones)
    parents = np.array([names.index(parent) if parent else -1 for parent, _, _ in bones.values()])
    offsets, tails = (np.array([bone[part] for bone in bones.values()], float) for part in (1, 2))
    return Skeleton(names, parents, offsets, tails, np.zeros_like(tails))


def animate(gait: Gait, build: Build) -> Exemplar:
    """One cycle, travelling along -Y."""
    body, phase = skeleton(build), np.arange(_FRAMES) / _FRAMES
    root = np.c_[
        0 * phase, -gait.stride * phase, _SPINE - 0.035 + 0.012 * np.cos(4 * np.pi * (phase - gait.stance / 2))
    ]
    angles = np.zeros((_FRAMES, body.bone_count))
    angles[:, body.indices(["Neck", "Head"])] = 0.05 * np.sin(4 * np.pi * (phase - gait.fore_lag))[:, None]
    for (side, late), (leg, lag) in product(zip(SIDES, (0, 0.5)), ((_HIND, 0), (_FORE, gait.fore_lag))):
        bones = body.indices(side + name for name in leg)
        links = body.tails[bones, 1:] @ [1, 1j]  # Y and Z as complex numbers, so that a turn about X is a product
        own = (phase - late - lag) % 1
        swing = ((own - gait.stance) / (1 - gait.stance)).clip(0)
        back = gait.stride * (own - gait.stance / 2 - (3 * swing**2 - 2 * swing**3))
        top = root[:, 2] + body.offsets[bones[0], 2]
        foot = links.sum().real + back + 1j * (gait.clearance * np.sin(np.pi * swing) - top)
        fold = (1.1 if leg is _FORE else -0.25) * np.sin(np.pi * swing) ** 2
        angles[:, bones[2]] = 1.1 * back + fold
        angles[:, bones[:2]] = _reach(links[:2], foot - links[2] * np.exp(1j * angles[:, bones[2]]))
    world = Rotation.from_rotvec(angles[..., None] * [1, 0, 0]).as_matrix()
    return Exemplar(body, _FRAMES / gait.period, root, world)


def _reach(links: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """The angles (frames, 2) by which two links turn to reach the goal, bending the way they do at rest."""
    (upper, lower), distance = abs(links), abs(goal)
    bend = np.arccos(((upper**2 + distance**2 - lower**2) / (2 * upper * distance)).clip(-1, 1))
    knee = upper * goal / distance * np.exp(1j * bend * np.sign(np.angle(links[0] / links[1])))
    return np.angle(np.c_[knee, goal - knee] / links)
