"""The heavy network's readings of people whom the quick one has found."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.geometry import flipped_pixels
from ..base.parallel import in_order
from ..base.signals import interpolate
from ..footage import Picture
from ..model.humanoid import LIMB_JOINTS
from ..model.keypoints import PER_LANDMARK
from ..model.network_specs import LANDMARKS
from ..model.skeleton import mirror_order
from ..networks.protocol import Landmarker, Reading, focus_radius
from .cast import Track
from .review_plan import Disagreement, Effort, Plan

log = logging.getLogger(__name__)

_LEAST_PRESENCE = 0.5
_OTHER_PERSON = 0.5  # radii between the hips in two readings
_DISPUTE = 0.15  # radii between two readings of a joint that shows
_DISPUTED_JOINTS = 1.5  # the summed visibility of such joints, from which the readings disagree
_LIMBS = [LANDMARKS.index(name) for name in LIMB_JOINTS]
_MIRROR_ORDER = list(mirror_order(LANDMARKS))


@dataclass(frozen=True)
class Opinions:
    """As `Keypoints`, with a second axis: the reading of the mirror image, then that of the picture itself."""

    times: np.ndarray  # (pictures,)
    counts: np.ndarray  # (pictures,) of the readings that count: 0, 1 or 2
    pixels: np.ndarray  # (pictures, 2, LANDMARKS, 2)
    visibility: np.ndarray
    sharpness: np.ndarray
    depth: np.ndarray


class _Opinion(NamedTuple):
    """On one person in one picture."""

    time: float
    readings: list[Reading]  # those that count
    disagreement: Disagreement


class Review:
    """A `Reader` of one person's body."""

    def __init__(self, network: Callable[[], Landmarker], plan: Callable[[], Plan]) -> None:
        """`network` is called only if there is something to read."""
        self._network = network
        self._plan = plan()
        self._opinions: list[_Opinion] = []

    def read(self, track: Track, batch: Sequence[Picture]) -> None:
        def read_one(job: tuple[Picture, Effort]) -> _Opinion:
            return _opinion(self._network(), track, *job)

        for opinion in in_order(read_one, self._plan.efforts(track, batch), self._plan.at_once):
            self._opinions.append(opinion)
            self._plan.record(opinion.time, opinion.disagreement)

    def result(self) -> Opinions | None:
        opinions = self._opinions
        if not opinions:
            return None
        log.debug(
            "from %.1f s, the heavy network read %d pictures, and disagrees in %d",
            opinions[0].time,
            len(opinions),
            sum(opinion.disagreement.is_dispute for opinion in opinions),
        )
        shape = len(opinions), 2, len(LANDMARKS)
        columns = {name: np.zeros((*shape, 2) if name == "pixels" else shape, "f4") for name in PER_LANDMARK}
        for row, opinion in enumerate(opinions):
            for index, reading in enumerate(opinion.readings):
                for name, values in columns.items():
                    values[row, index] = getattr(reading, name)
        counts = np.array([len(opinion.readings) for opinion in opinions])
        return Opinions(np.array([opinion.time for opinion in opinions]), counts, **columns)


def _opinion(network: Landmarker, track: Track, picture: Picture, effort: Effort) -> _Opinion:
    time = picture.time
    (focus,) = interpolate(np.array([time]), track.body.times, track.foci)
    first = _read_mirrored(network, picture, focus)
    if not _is_of(first, focus):
        return _Opinion(time, [], Disagreement(np.inf, is_dispute=False))

    (quick,) = interpolate(np.array([time]), track.body.times, track.body.pixels)
    distances = np.linalg.norm(first.pixels - quick, axis=1)[_LIMBS] / focus_radius(focus)
    is_dispute = bool(first.visibility[_LIMBS][distances > _DISPUTE].sum() > _DISPUTED_JOINTS)
    readings = [] if effort is Effort.PROBE and not is_dispute else [first]
    if effort is Effort.TWICE and _is_of(second := _read(network, picture, first.focus), focus):
        readings.append(second)
    return _Opinion(time, readings, Disagreement(float(distances.mean()), is_dispute))


def _read(network: Landmarker, picture: Picture, focus: np.ndarray) -> Reading:
    return network.read(picture, focus).select(network.spec.columns).without_images()


def _read_mirrored(network: Landmarker, picture: Picture, focus: np.ndarray) -> Reading:
    """A reading of the mirror image, mirrored back.

    Both networks lean to the same side in doubt, so this one shares fewer of the quick network's mistakes.
    """
    width = picture.clip.width
    reading = _read(network, picture.mirrored(), flipped_pixels(focus, width)).select(_MIRROR_ORDER)
    return replace(reading, focus=flipped_pixels(reading.focus, width), pixels=flipped_pixels(reading.pixels, width))


def _is_of(reading: Reading, focus: np.ndarray) -> bool:
    """Whether it shows the person at this `focus` (2, 2)."""
    apart = np.linalg.norm(reading.focus[0] - focus[0]) / focus_radius(focus)
    return reading.presence > _LEAST_PRESENCE and bool(apart < _OTHER_PERSON)
