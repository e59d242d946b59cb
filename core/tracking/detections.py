"""Asking the network about one picture, and judging its answers."""

from dataclasses import dataclass, replace

import numpy as np

from ..networks.protocol import PoseNetwork, Reading
from .appearance import look_of
from .search import Tile

_PRESENT, _SURE = 0.5, 0.9  # the presence that keeps a track, and that starts one
LEAST_CLARITY = 0.27  # below it the network has stayed on what the person left behind
_FIRST_CLARITY = 0.45  # it also sees people in trees and furniture, but vaguely
_OFF_CENTRE = 0.12  # of the focus's reach; beyond it the network looks again
_COARSE, _COARSE_BONUS = (120, 300), 1.25  # short sides of pictures: in coarse ones, landmarks are less sharp by this
_SAME_BODY = 0.22  # the median distance of landmarks, in reaches
_VAGUER, _GHOST_CLARITY = 0.08, 0.64  # a ghost is a vague body that is fitted to parts of a clear one


@dataclass(frozen=True, slots=True)
class Detection:
    """One person in one picture."""

    time: float
    reading: Reading
    clarity: float  # the mean sharpness of the landmarks inside the picture, allowing for coarse footage
    look: np.ndarray

    @property
    def focus(self) -> np.ndarray:
        return self.reading.focus

    @property
    def pixels(self) -> np.ndarray:
        return self.reading.pixels

    @property
    def reach(self) -> float:
        return reach(self.focus)

    @property
    def is_vague(self) -> bool:
        """Too much so to start a trail. The network may have the body upside down, and would keep it so."""
        return self.clarity < _FIRST_CLARITY

    def is_body_of(self, other: "Detection") -> bool:
        """Also where the two disagree on left and right."""
        own, others = ((seen.pixels[1::2] + seen.pixels[2::2]) / 2 for seen in (self, other))
        if np.median(np.linalg.norm(own - others, axis=1)) < _SAME_BODY * min(self.reach, other.reach) / 2:
            return True
        return self.is_ghost_of(other) or other.is_ghost_of(self)

    def is_vaguer_than(self, other: "Detection") -> bool:
        return self.clarity < min(other.clarity - _VAGUER, _GHOST_CLARITY)

    def is_ghost_of(self, other: "Detection") -> bool:
        if not self.is_vaguer_than(other):
            return False
        own, others = (np.array([seen.pixels.min(0), seen.pixels.max(0)]) for seen in (self, other))
        return overlap(own, others + 0.2 * other.reach * np.array([[-1], [1]])) > 0.5


def reach(focus: np.ndarray) -> float:
    return float(np.hypot(*(focus[1] - focus[0])))


def box_around(focus: np.ndarray, margin: float = 0.1) -> np.ndarray:
    """Two corners around a person, from head to foot."""
    return focus[0] + np.outer([-1, 1], abs(focus[1] - focus[0]) * (0.7 + margin) + (0.25 + 2 * margin) * reach(focus))


def overlap(box: np.ndarray, other: np.ndarray) -> float:
    """The share of the first that the second covers."""
    shared = (np.minimum(box[1], other[1]) - np.maximum(box[0], other[0])).clip(0)
    return float(shared.prod() / ((box[1] - box[0]).prod() + 1e-9))


def sight(network: PoseNetwork, rgb: np.ndarray, time: float, focus: np.ndarray) -> Detection | None:
    """The person who is expected at this focus."""
    reading = network.read(rgb, focus)
    if reading.presence > _PRESENT and np.linalg.norm(reading.focus - focus, axis=1).max() > _OFF_CENTRE * reach(focus):
        reading = network.read(rgb, reading.focus)
    return _judged(reading, rgb, time, _PRESENT, 0.15, LEAST_CLARITY)


def discover(
    network: PoseNetwork, rgb: np.ndarray, time: float, tiles: list[Tile], known: list[np.ndarray]
) -> list[Detection]:
    """The people in these tiles, apart from those at the `known` foci."""
    tried, found = list(known), []
    for focus in (focus for tile in tiles for focus in network.detect(rgb, *tile)):
        if all(np.linalg.norm(focus - other, axis=1).max() > 0.25 * reach(other) for other in tried):
            tried.append(focus)
            if (first := network.read(rgb, focus)).presence > _PRESENT:
                found.append(_judged(network.read(rgb, first.focus), rgb, time, _SURE, 0.3, _FIRST_CLARITY))
    return sorted(filter(None, found), key=lambda seen: -seen.clarity)


def _judged(
    reading: Reading, rgb: np.ndarray, time: float, presence: float, share: float, clarity: float
) -> Detection | None:
    """None unless it has more than this presence, share of its points inside the picture, and clarity."""
    inside = ((reading.pixels >= 0) & (reading.pixels < rgb.shape[1::-1])).all(1)
    if reading.presence <= presence or inside.mean() <= share:
        return None
    own = float(reading.sharpness[inside].mean() * np.interp(min(rgb.shape[:2]), _COARSE, (_COARSE_BONUS, 1)))
    if own <= clarity:
        return None
    return Detection(time, replace(reading, outline=None), own, look_of(rgb, reading.pixels))
