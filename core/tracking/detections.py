"""Asking the network about one picture, and judging its answers.

Whatever the network's own order, landmarks are in that of `LANDMARKS` from here on. Lengths are in radii of a focus.
"""

from dataclasses import dataclass

import numpy as np

from ..base.parallel import in_threads
from ..footage import Picture
from ..model.keypoints import inside_picture
from ..model.network_specs import LANDMARKS, NetworkSpec
from ..model.skeleton import mirror_order
from ..networks.protocol import PoseNetwork, Reading, focus_radius
from .appearance import appearance_of
from .boxes import bounds, overlap
from .search import Tile

_KEEP_PRESENCE = 0.5  # continues a tracklet
_START_PRESENCE = 0.9  # starts one
_KEEP_INSIDE = 0.15  # the share of the landmarks that must be inside the picture, to continue a tracklet
_START_INSIDE = 0.3  # and to start one
_OFF_CENTRE = 0.12  # radii between the focus that the network was given and its own, from which it reads again
_SAME_FOCUS = 0.25  # radii within which the detector has only found a known person again
_SAME_BODY = 0.11  # radii, the median distance between two detections' landmarks
_VAGUER = 0.08  # a difference of scores that is more than noise
_CLOSE_UP_RADIUS = 0.75  # of the picture's short side, from which a face alone is a person
_CLOSE_UP_INSIDE = 0.6  # with a smaller share of the landmarks in the picture, it ends above the hips
_FACE_RADIUS = 0.15  # radii
_GHOST_MARGIN = 0.2  # radii around a body, within which most of its ghost lies

_FACE = [LANDMARKS.index(name) for name in ("Nose", "LeftEye", "RightEye")]
_HANDS = [LANDMARKS.index(side + part) for side in ("Left", "Right") for part in ("Hand", "Index")]
_LEFT = [index for index, name in enumerate(LANDMARKS) if name.startswith("Left")]
_RIGHT = np.array(mirror_order(LANDMARKS))[_LEFT]


@dataclass(frozen=True, slots=True, eq=False)
class Detection:
    """One person in one picture."""

    time: float
    reading: Reading
    score: float  # the mean sharpness of the landmarks inside the picture, allowing for coarse footage
    appearance: np.ndarray  # (parts, 3)
    spec: NetworkSpec
    inside: np.ndarray  # (landmarks,) in the picture; the others are guesses that differ from reading to reading

    @property
    def focus(self) -> np.ndarray:
        return self.reading.focus

    @property
    def pixels(self) -> np.ndarray:
        return self.reading.pixels

    @property
    def radius(self) -> float:
        return focus_radius(self.focus)

    @property
    def is_vague(self) -> bool:
        """Too vague to start a tracklet. The network may have the body upside down, and would keep it so."""
        return self.score < self.spec.thresholds.start

    @property
    def is_clear(self) -> bool:
        return self.score > self.spec.thresholds.clear

    @property
    def shows_a_hand(self) -> bool:
        return bool(self.inside[_HANDS].any())

    def is_same_body(self, other: "Detection") -> bool:
        """Also where the two disagree on left and right."""
        shown = (self.inside | other.inside)[[_LEFT, _RIGHT]].any(0)
        distances = np.linalg.norm(self._midline() - other._midline(), axis=1)
        if np.median(distances[shown]) < _SAME_BODY * min(self.radius, other.radius):
            return True
        return self.is_ghost_of(other) or other.is_ghost_of(self)

    def is_vaguer_than(self, other: "Detection") -> bool:
        return self.score < min(other.score - _VAGUER, self.spec.thresholds.ghost)

    def is_ghost_of(self, other: "Detection") -> bool:
        """A ghost is a vague body that the network has fitted to parts of a clear one."""
        if self.score < other.score - _VAGUER and self._is_on_the_face_of(other):
            return True
        if not self.is_vaguer_than(other):
            return False
        return overlap(bounds(self.pixels[self.inside]), bounds(other.pixels, _GHOST_MARGIN * other.radius)) > 0.5

    def _is_on_the_face_of(self, other: "Detection") -> bool:
        """In a close-up the network fits whole bodies, fairly sharp and any way up, to one large face."""
        apart = np.linalg.norm(self.pixels[_FACE].mean(0) - other.pixels[_FACE].mean(0))
        return bool(other.inside.mean() < _CLOSE_UP_INSIDE and apart < _FACE_RADIUS * other.radius)

    def _midline(self) -> np.ndarray:
        """(pairs, 2): the middle of each left landmark and its right one."""
        return (self.pixels[_LEFT] + self.pixels[_RIGHT]) / 2


def detect_at(network: PoseNetwork, picture: Picture, focus: np.ndarray) -> Detection | None:
    """The person who is expected at this `focus` (2, 2)."""
    reading = network.read(picture, focus)
    if reading.presence > _KEEP_PRESENCE and _radii_from(focus, reading.focus) > _OFF_CENTRE:
        reading = network.read(picture, reading.focus)
    if reading.presence <= _KEEP_PRESENCE:
        return None
    return _detection(reading, network.spec, picture, _KEEP_INSIDE, network.spec.thresholds.keep)


def detect_in_tiles(
    network: PoseNetwork, picture: Picture, tiles: list[Tile], known: list[np.ndarray]
) -> list[Detection]:
    """The people in these tiles, apart from those at the `known` foci. The best score is first."""
    tried = list(known)
    detections = []
    for foci in in_threads(lambda tile: network.detect(picture, tile.centre, tile.side), tiles):
        for focus in foci:
            if any(_radii_from(other, focus) <= _SAME_FOCUS for other in tried):
                continue
            tried.append(focus)
            if detection := _confirmed(network, picture, focus):
                detections.append(detection)
    return sorted(detections, key=lambda detection: -detection.score)


def _confirmed(network: PoseNetwork, picture: Picture, focus: np.ndarray) -> Detection | None:
    """The detector's focus is rough, so the reading that counts is a second one, at the first one's focus."""
    rough = network.read(picture, focus)
    if rough.presence <= _KEEP_PRESENCE:
        return None
    reading = network.read(picture, rough.focus)
    if reading.presence <= _START_PRESENCE:
        return None
    return _detection(reading, network.spec, picture, _START_INSIDE, network.spec.thresholds.start)


def _detection(
    reading: Reading, spec: NetworkSpec, picture: Picture, least_inside: float, least_score: float
) -> Detection | None:
    """None unless a large face or over that share of the landmarks is in the picture, and scores more than that."""
    reading = reading.select(spec.columns)
    size = picture.size
    inside = inside_picture(reading.pixels, size)
    is_close_up = inside[_FACE].all() and focus_radius(reading.focus) > _CLOSE_UP_RADIUS * size.min()
    if inside.mean() <= least_inside and not is_close_up:
        return None
    score = float(reading.sharpness[inside].mean() * spec.coarse_gain(size))
    if score <= least_score:
        return None
    return Detection(picture.time, reading.without_images(), score, appearance_of(reading, size), spec, inside)


def _radii_from(focus: np.ndarray, other: np.ndarray) -> float:
    """How far apart two foci are, in radii of the first."""
    return float(np.linalg.norm(other - focus, axis=1).max()) / (focus_radius(focus) + 1e-9)
