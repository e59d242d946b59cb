"""Fitting the person into the world of a camera that the user gave. The camera itself is never moved."""

from collections.abc import Callable

import numpy as np

from ..base.signals import smooth
from ..model.camera import Camera
from ..model.evidence import RATE, Evidence, Placement
from ..model.humanoid import DEFAULT_HEIGHT
from ..model.skeleton import HUMAN
from ..solve.support import floor_level, footprints, own_steps

_PEOPLE, _ANIMALS = (1.0, 2.2), (0.2, 4.0)  # likely heights in metres
_PROPORTIONS = 0.025  # by this share joints lie higher or lower in people of the same height
_FLOOR_MISMATCH = 0.06  # body heights, beyond the error that the engine expects
_SCALE_MISMATCH = 1.3
_TELLING_TRAVEL = 0.25  # body heights that a camera must cover to show its world's scale

See = Callable[[bool, float], Evidence]  # an engine, told if the camera's travel counts, and the person's size


def place_person(see: See, camera: Camera, fps: float, height: float | None) -> tuple[Placement, Evidence]:
    """On the floor at z = 0 if that fits. Otherwise the world's scale and its floor are fitted, with a note."""
    size = metres = height or DEFAULT_HEIGHT
    notes: tuple[str, ...] = ()
    if np.ptp(camera.positions, axis=0).any() and (scaled := _size_in_another_scale(see, camera, fps, height)):
        size, notes = scaled, (f"the camera's path is not in metres: the person was made {scaled:.2f} units tall",)
    evidence = see(True, size)
    places = camera.positions_at(evidence.times * fps)
    standing = _size_on_the_floor(evidence, places, size)
    if standing and height is None and not notes and _is_likely(standing, evidence):
        return Placement(standing, 0, standing), evidence
    if _floor_fits(evidence, places, size):
        size = float(np.clip(standing or size, size * (1 - _PROPORTIONS), size * (1 + _PROPORTIONS)))
        return Placement(size, 0, metres, notes), evidence
    floor = _floor(evidence, places, size)
    note = f"the camera's floor is not at z = 0 for a person of this size: they stand at z = {floor:.2f}"
    return Placement(size, floor, metres, (*notes, note)), evidence


def _size_in_another_scale(see: See, camera: Camera, fps: float, height: float | None) -> float | None:
    """The person's size in a travelling camera's world, if that is clearly not in metres."""
    metres = height or DEFAULT_HEIGHT
    evidence = see(False, metres)
    places = camera.positions_at(evidence.times * fps)
    standing = _size_on_the_floor(evidence, places, metres)
    if standing and (_floor_fits(evidence, places, metres) or (height is None and _is_likely(standing, evidence))):
        return None
    size = _size_from_travel(evidence, places)
    if not size or 1 / _SCALE_MISMATCH < size / metres < _SCALE_MISMATCH:
        return None
    # If the floor agrees, it tells the size more exactly than steps do.
    return standing if standing and 1 / _SCALE_MISMATCH < standing / size < _SCALE_MISMATCH else size


def _is_likely(height: float, evidence: Evidence) -> bool:
    least, most = _PEOPLE if evidence.skeleton.kind == HUMAN else _ANIMALS
    return least < height < most


def _floor(evidence: Evidence, places: np.ndarray, size: float) -> float:
    return size * floor_level(evidence, places[:, None] / size + evidence.from_camera())


def _floor_fits(evidence: Evidence, places: np.ndarray, size: float) -> bool:
    """Someone who never plants a foot may be at any height above it."""
    floor = _floor(evidence, places, size) / size
    leeway = _FLOOR_MISMATCH + np.median(evidence.pose_sigma.max(1))
    return floor > -leeway and (floor < leeway or not len(footprints(evidence)[0]))


def _size_on_the_floor(evidence: Evidence, places: np.ndarray, size: float) -> float | None:
    """A larger person is farther along the same rays, so their feet are lower: at one size they are at z = 0."""
    floor = _floor(evidence, places, size)
    fall = (floor - _floor(evidence, places, 1.1 * size)) / (0.1 * size)
    return size + floor / fall if fall > 0.15 and len(footprints(evidence)[0]) else None


def _size_from_travel(evidence: Evidence, places: np.ndarray) -> float | None:
    """The size at which the person's own steps agree with the camera's travel, if they clearly do at any."""
    within = ~np.isin(np.arange(1, len(places)), [span.start for span in evidence.stretches()])
    implied = own_steps(evidence) - np.diff(evidence.from_camera()[:, 0], axis=0)
    implied, given = (smooth(steps * within[:, None], RATE / 3) for steps in (implied, np.diff(places, axis=0)))
    agreement = (implied * given).sum()
    travelled = np.ptp(np.cumsum(implied, 0), axis=0).max()
    clear = travelled > _TELLING_TRAVEL and agreement > 0.85 * np.linalg.norm(implied) * np.linalg.norm(given)
    return float((given**2).sum() / agreement) if clear else None
