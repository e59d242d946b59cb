"""Fitting the person into the world of a camera that the user gave. The camera itself is never moved."""

import numpy as np

from ..clip import Clip
from ..evidence import RATE, Evidence
from ..humanoid import DEFAULT_HEIGHT
from ..landmarks.track import Track
from ..lift.lift import lift
from ..signals import smooth
from ..solve.solve import Placement
from ..solve.support import floor_level, footprints
from .model import Camera

_LIKELY_HEIGHTS = 1.0, 2.2  # metres
_PROPORTIONS = 0.025  # by this share joints lie higher or lower in people of the same height
_FLOOR_MISMATCH = 0.1  # body heights
_SCALE_MISMATCH = 1.3
_TELLING_TRAVEL = 0.25  # body heights that a camera must cover to show its world's scale


def place_person(clip: Clip, track: Track, camera: Camera, height: float | None) -> tuple[Placement, Evidence]:
    metres = height or DEFAULT_HEIGHT
    size, notes = metres, []
    if np.ptp(camera.places, axis=0).any():
        scaled = _size_from_travel(lift(track, camera, clip.fps, level=True, steady=False), camera, clip)
        if scaled and not 1 / _SCALE_MISMATCH < scaled / metres < _SCALE_MISMATCH:
            size = scaled
    evidence = lift(track, camera, clip.fps, level=True, steady=True, height=size)
    places, points = camera.places_at(evidence.times * clip.fps), evidence.from_camera()

    def floor(size: float) -> float:
        return size * floor_level(evidence, places[:, None] / size + points)

    # The floor under the feet falls in a straight line as the person is made larger and so farther away.
    fall = (floor(size) - floor(1.1 * size)) / (0.1 * size)
    standing = size + floor(size) / fall if fall > 0.15 and len(footprints(evidence)[0]) else None
    free = height is None and size == metres
    if standing and free and _LIKELY_HEIGHTS[0] < standing < _LIKELY_HEIGHTS[1]:
        return Placement(standing, 0, standing), evidence
    if size != metres:
        notes.append(f"the camera's path is not in metres: the person was made {size:.2f} units tall to match it")
    if abs(floor(size)) > _FLOOR_MISMATCH * size and (floor(size) < 0 or len(footprints(evidence)[0])):
        notes.append(f"the camera's floor is not at z = 0: the person stands at z = {floor(size):.2f}")
        return Placement(size, floor(size), metres, tuple(notes)), evidence
    size = float(np.clip(standing or size, size * (1 - _PROPORTIONS), size * (1 + _PROPORTIONS)))
    return Placement(size, 0, metres, tuple(notes)), evidence


def _size_from_travel(evidence: Evidence, camera: Camera, clip: Clip) -> float | None:
    """The height at which the person's own steps agree with the camera's travel, if they clearly do at any."""
    within = np.diff(evidence.times) < 1.5 / RATE
    implied = evidence.velocity[1:] / RATE - np.diff(evidence.from_camera()[:, 0], axis=0)
    given = np.diff(camera.places_at(evidence.times * clip.fps), axis=0)
    implied, given = (smooth(steps * within[:, None], RATE / 3) for steps in (implied, given))
    agreement = (implied * given).sum()
    travelled = np.ptp(np.cumsum(implied, 0), axis=0).max()
    clear = travelled > _TELLING_TRAVEL and agreement > 0.85 * np.linalg.norm(implied) * np.linalg.norm(given)
    return float((given**2).sum() / agreement) if clear else None
