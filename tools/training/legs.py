"""Invented hops, and a trial's legs on a body of other proportions. Lengths are in body heights."""

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import arc
from footfall.core.base.signals import smooth
from footfall.core.model import anatomy
from footfall.core.model.humanoid import BONES, CONTACTS, DEFAULT_HEIGHT, POINTS, SIDES
from footfall.core.model.skeleton import Skeleton
from studio.grounding import with_bent_toes
from studio.reference import reference_skeleton
from studio.trials import FPS, leg_length

from .performance import Performance

GRAVITY = anatomy.GRAVITY / DEFAULT_HEIGHT  # body heights a second squared
_FLIGHT_SECONDS = 0.14, 0.42
_STANCE_SECONDS = 0.22, 0.55
_TOE_POINT = 0.3, 0.65  # radians by which the feet point down in the air
_ANKLE_TRAVEL = 0.025  # the part of the dip that the ankles give
_KNEE_SLACK = 0.001, 0.008  # by which the legs stay short of straight

_THIGHS, _SHINS, _FEET = ([BONES.index(side + bone) for side in SIDES] for bone in ("UpLeg", "Leg", "Foot"))
_BALLS = [f"{side}ToeBase" for side in SIDES]


def fit_legs(world: np.ndarray, skeleton: Skeleton) -> None:
    """Swing each leg in `world` (frames, bones, 3, 3) so that its foot lands where the trial's does."""
    own, reference = (_hips_to_ankles(world, body) for body in (skeleton, reference_skeleton()))
    swing = arc(own, reference)
    for bones in (_THIGHS, _SHINS):
        world[:, bones] = swing @ world[:, bones]


def _hips_to_ankles(world: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """(frames, sides, 3)"""
    return world[:, _THIGHS] @ skeleton.offsets[_SHINS[0]] + world[:, _SHINS] @ skeleton.offsets[_FEET[0]]


def hopping(standing: Performance, skeleton: Skeleton, tempo: float, rng: np.random.Generator) -> Performance:
    """Somebody who stood now bounces on the spot, in free fall between the contacts."""
    flight = rng.uniform(*_FLIGHT_SECONDS)
    stance = rng.uniform(*_STANCE_SECONDS)
    seconds = (rng.random() + tempo * np.arange(len(standing.points)) / FPS) % (flight + stance)
    in_stance = seconds >= flight
    height = np.where(in_stance, 0, GRAVITY / 2 * seconds * (flight - seconds))

    # In stance the body follows half a sine, which starts and ends at the speed of the fall.
    compression = np.where(in_stance, np.sin(np.pi * (seconds - flight) / stance), 0)
    dip = GRAVITY * flight / 2 * stance / np.pi
    shortening = rng.uniform(*_KNEE_SLACK) + max(dip - _ANKLE_TRAVEL, 0) * compression
    half_bend = smooth(np.arccos(1 - shortening / leg_length(skeleton)), 0.5 / tempo)
    toe_point = rng.uniform(*_TOE_POINT) * (1 - 0.8 * compression)

    world = standing.world.copy()
    for bones, angle in ((_THIGHS, -half_bend), (_SHINS, half_bend), (_FEET, toe_point)):
        world[:, bones] = world[:, bones] @ Rotation.from_rotvec(np.outer(angle, [1, 0, 0])).as_matrix()[:, None]
    points = skeleton.points(standing.points[:, 0], world)
    balls = [POINTS.index(name) for name in _BALLS]
    shift = (standing.points - points)[:, balls].mean(1) + np.outer(height, [0, 0, 1])
    points += shift[:, None]
    contacts = np.outer(in_stance, np.isin(CONTACTS, _BALLS)).astype(float)
    return Performance(standing.offsets, points, with_bent_toes(DEFAULT_HEIGHT * points, world), contacts, True)
