"""Fitting the person into the world of a camera that the user gave. The camera itself is never moved.

A `size` is the person's height in that world's units. `origins` (samples, 3) are the camera's positions.
"""

import logging
from collections.abc import Callable

import numpy as np

from ..base.signals import smooth
from ..model.camera import Camera
from ..model.evidence import RATE, Evidence, Placement
from ..model.humanoid import DEFAULT_HEIGHT, LIKELY_HEIGHTS
from ..model.skeleton import HUMAN
from ..solve.floor import floor_level, footprints, own_steps
from .path import follows_on

_log = logging.getLogger(__name__)

_ANIMAL_HEIGHTS = 0.2, 4.0  # metres, the least and most that are likely
_PROPORTIONS = 0.025  # by this share joints lie higher or lower in people of the same height
_FLOOR_MISMATCH = 0.06  # body heights, beyond the error that the engine expects
_SCALE_MISMATCH = 1.3  # the factor by which two sizes clearly differ
_GROWTH = 0.1  # the share by which a person is made larger, to see how far their feet sink
_LEAST_SINKING = 0.15  # of that growth; less, and the camera is too near the floor to tell a size by it
_TELLING_TRAVEL = 0.25  # body heights that a camera must cover to show its world's scale
_LEAST_CORRELATION = 0.85  # between its travel and what the person's steps imply

FLOOR_NOTE = "the camera's floor is not at z = 0 for a person of this size"
See = Callable[[bool, float], Evidence]  # an engine, told if the camera's travel counts, and the person's size


def place_person(see: See, camera: Camera, fps: float, height: float | None) -> tuple[Placement, Evidence]:
    """On the floor at z = 0 if that fits. Otherwise the world's scale and its floor are fitted, with a note."""
    metres = height or DEFAULT_HEIGHT
    size = metres
    notes: tuple[str, ...] = ()
    if camera.travels and (other_size := _size_in_another_scale(see, camera, fps, height)):
        size = other_size
        notes = (f"the camera's path is not in metres: the person was made {size:.2f} units tall",)
    evidence = see(True, size)
    origins = camera.positions_at(evidence.times * fps)
    size_by_floor = _size_on_the_floor(evidence, origins, size)
    if size_by_floor and height is None and not notes and _is_likely(size_by_floor, evidence):
        _log.info("the camera's floor makes the person %.2f m tall", size_by_floor)
        return Placement(height=size_by_floor, floor=0, metres=size_by_floor), evidence
    if _floor_fits(evidence, origins, size):
        size = float(np.clip(size_by_floor or size, size * (1 - _PROPORTIONS), size * (1 + _PROPORTIONS)))
        return Placement(height=size, floor=0, metres=metres, notes=notes), evidence
    floor, floor_notes = standing_level(evidence, origins, size)
    return Placement(height=size, floor=floor, metres=metres, notes=(*notes, *floor_notes)), evidence


def standing_level(evidence: Evidence, origins: np.ndarray, size: float) -> tuple[float, tuple[str, ...]]:
    """The floor's z: 0 if that fits a person of this size, and otherwise where they stand, with a note."""
    if _floor_fits(evidence, origins, size):
        return 0, ()
    floor = _floor(evidence, origins, size)
    return floor, (f"{FLOOR_NOTE}: they stand at z = {floor:.2f}",)


def _size_in_another_scale(see: See, camera: Camera, fps: float, height: float | None) -> float | None:
    """The person's size in a travelling camera's world, if that is clearly not in metres."""
    metres = height or DEFAULT_HEIGHT
    evidence = see(False, metres)
    origins = camera.positions_at(evidence.times * fps)
    size_by_floor = _size_on_the_floor(evidence, origins, metres)
    if size_by_floor and _floor_fits(evidence, origins, metres):
        return None
    if size_by_floor and height is None and _is_likely(size_by_floor, evidence):
        return None
    size_by_steps = _size_from_travel(evidence, origins)
    if not size_by_steps or _are_alike(size_by_steps, metres):
        return None
    # If the floor agrees, it tells the size more exactly than steps do.
    return size_by_floor if size_by_floor and _are_alike(size_by_floor, size_by_steps) else size_by_steps


def _are_alike(size: float, other: float) -> bool:
    return 1 / _SCALE_MISMATCH < size / other < _SCALE_MISMATCH


def _is_likely(height: float, evidence: Evidence) -> bool:
    least, most = LIKELY_HEIGHTS if evidence.skeleton.kind == HUMAN else _ANIMAL_HEIGHTS
    return least < height < most


def _plants_a_foot(evidence: Evidence) -> bool:
    samples, _ = footprints(evidence)
    return len(samples) > 0


def _floor(evidence: Evidence, origins: np.ndarray, size: float) -> float:
    """The z at which a person of this size stands."""
    return size * floor_level(evidence, origins[:, None] / size + evidence.from_camera())


def _floor_fits(evidence: Evidence, origins: np.ndarray, size: float) -> bool:
    """Someone who never plants a foot may be at any height above it."""
    floor = _floor(evidence, origins, size) / size
    tolerance = _FLOOR_MISMATCH + np.median(evidence.pose_sigma.max(1))
    return floor > -tolerance and (floor < tolerance or not _plants_a_foot(evidence))


def _size_on_the_floor(evidence: Evidence, origins: np.ndarray, size: float) -> float | None:
    """A larger person is farther along the same rays, so their feet are lower: at one size they are at z = 0."""
    floor = _floor(evidence, origins, size)
    sinking = (floor - _floor(evidence, origins, (1 + _GROWTH) * size)) / (_GROWTH * size)
    return size + floor / sinking if sinking > _LEAST_SINKING and _plants_a_foot(evidence) else None


def _size_from_travel(evidence: Evidence, origins: np.ndarray) -> float | None:
    """The size at which the person's own steps agree with the camera's travel, if they clearly do at any."""
    unbroken = follows_on(evidence)[1:, None]
    implied_steps = own_steps(evidence) - np.diff(evidence.from_camera()[:, 0], axis=0)
    implied = smooth(np.where(unbroken, implied_steps, 0), RATE / 3)
    given = smooth(np.where(unbroken, np.diff(origins, axis=0), 0), RATE / 3)
    product = (implied * given).sum()
    far_enough = np.ptp(np.cumsum(implied, 0), axis=0).max() > _TELLING_TRAVEL
    correlated = product > _LEAST_CORRELATION * np.linalg.norm(implied) * np.linalg.norm(given)
    return float((given**2).sum() / product) if far_enough and correlated else None
