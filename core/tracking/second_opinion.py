"""A second pass over the footage, in which the heavy network reads people whom the quick one has found."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import flipped_pixels
from ..base.parallel import in_order
from ..base.signals import interpolate
from ..footage import Picture, pictures
from ..model.clip import Clip
from ..model.humanoid import LIMB_JOINTS
from ..model.keypoints import PER_LANDMARK, Keypoints
from ..model.network_specs import LANDMARKS
from ..model.skeleton import mirror_order
from ..networks.protocol import Landmarker, Reading, focus_radius
from .consensus import consensus
from .review_plan import Effort, EveryPicture, WhereUnsure

log = logging.getLogger(__name__)

_AHEAD = 3  # pictures; fixed, as the plans learn of each reading this much later
_QUICK_WEIGHT = 0.5  # of the quick network's reading, against 1 for each of the heavy one's
_LEAST_PRESENCE = 0.5
_OTHER_PERSON = 0.5  # radii between the hips in two readings
_DISPUTE = 0.15  # radii between two readings of a joint that shows
_DISPUTED_JOINTS = 1.5  # the summed visibility of such joints, from which the readings disagree
_LIMBS = [LANDMARKS.index(name) for name in LIMB_JOINTS]


@dataclass(frozen=True)
class _Opinion:
    """The heavy network's, on one person in one picture."""

    time: float
    readings: list[Reading]  # those that count: of the mirror image, then of the picture itself
    cost: int  # readings that were made
    disputed: bool  # it disagrees with the quick network


class Review:
    """One person's."""

    def __init__(self, body: Keypoints, foci: np.ndarray, clip: Clip, *, every_picture: bool) -> None:
        """`body` is in the order of `LANDMARKS`. `foci` (pictures, 2, 2) are the quick network's, row for row."""
        self._body = body
        self._foci = foci
        self._radii = np.linalg.norm(foci[:, 1] - foci[:, 0], axis=1)
        self._opinions: list[_Opinion] = []
        self.plan = EveryPicture(body) if every_picture else WhereUnsure(body, self._radii, clip)

    def read(self, network: Landmarker, picture: Picture, time: float, effort: Effort) -> _Opinion:
        """It runs in other threads, and changes nothing."""
        body = self._body
        at = np.array([time])
        (focus,) = interpolate(at, body.times, self._foci)
        first = _read_mirrored(network, picture, focus)
        if not _is_of(first, focus):
            return _Opinion(time, [], cost=1, disputed=False)

        (quick,) = interpolate(at, body.times, body.pixels)
        distances = np.linalg.norm(first.pixels - quick, axis=1)[_LIMBS] / focus_radius(focus)
        disputed = bool(first.visibility[_LIMBS][distances > _DISPUTE].sum() > _DISPUTED_JOINTS)
        if effort is Effort.PROBE and not disputed:
            return _Opinion(time, [], cost=1, disputed=False)
        if effort is Effort.TWICE or (effort is Effort.TWICE_IF_DISPUTED and disputed):
            second = _read(network, picture, first.focus)
            return _Opinion(time, [first, second] if _is_of(second, focus) else [first], cost=2, disputed=disputed)
        return _Opinion(time, [first], cost=1, disputed=disputed)

    def record(self, opinion: _Opinion) -> None:
        self._opinions.append(opinion)
        self.plan.record(opinion.time, opinion.cost, opinion.disputed)

    def result(self, network: Landmarker) -> Keypoints:
        """The consensus of both networks."""
        body = self._body
        if not self._opinions:
            return body
        log.info(
            "%s made %d readings beside the quick network's %d, and disagrees in %d pictures",
            network.spec.name,
            sum(opinion.cost for opinion in self._opinions),
            len(body.times),
            sum(opinion.disputed for opinion in self._opinions),
        )
        times = np.union1d(body.times, [opinion.time for opinion in self._opinions if opinion.readings])
        quick = replace(body.mapped(lambda values: interpolate(times, body.times, values)), times=times)
        opinions = [quick, quick.mapped(np.copy), quick.mapped(np.copy)]  # the last two are the heavy network's
        weights = np.zeros((len(opinions), len(times)))
        weights[0, np.isin(times, body.times)] = _QUICK_WEIGHT
        for opinion in self._opinions:
            row = np.searchsorted(times, opinion.time)
            for index, reading in enumerate(opinion.readings, 1):
                weights[index, row] = 1
                for name in PER_LANDMARK:
                    getattr(opinions[index], name)[row] = getattr(reading, name)
        agreed = consensus(opinions, weights, np.interp(times, body.times, self._radii))
        return replace(agreed, other_networks=(network.spec.name,))


def review_footage(clip: Clip, reviews: list[Review], network: Landmarker, reached: Callable[[float], None]) -> None:
    """Carry out every review's plan, in one pass. `reached` is told the time of each picture."""
    spans = sorted(span for review in reviews for span in review.plan.spans)

    def due() -> Iterator[tuple[Picture, dict[Review, Effort]]]:
        """Pictures with nothing to read count too, so that a probe's result is not held back until later probes."""
        for picture in pictures(clip, *spans):
            reached(picture.time)
            yield picture, {review: effort for review in reviews if (effort := review.plan.effort(picture.time))}

    def read(job: tuple[Picture, dict[Review, Effort]]) -> dict[Review, _Opinion]:
        picture, efforts = job
        if not efforts:
            return {}
        return {review: review.read(network, picture, picture.time, effort) for review, effort in efforts.items()}

    for opinions in in_order(read, due(), _AHEAD):
        for review, opinion in opinions.items():
            review.record(opinion)


def _read(network: Landmarker, picture: Picture, focus: np.ndarray) -> Reading:
    return network.read(picture, focus).select(network.spec.columns)


def _read_mirrored(network: Landmarker, picture: Picture, focus: np.ndarray) -> Reading:
    """A reading of the mirror image, mirrored back.

    Both networks lean to the same side in doubt, so this one shares fewer of the quick network's mistakes.
    """
    width = picture.clip.width
    reading = _read(network, picture.mirrored(), flipped_pixels(focus, width)).select(list(mirror_order(LANDMARKS)))
    return replace(reading, focus=flipped_pixels(reading.focus, width), pixels=flipped_pixels(reading.pixels, width))


def _is_of(reading: Reading, focus: np.ndarray) -> bool:
    """Whether it shows the person at this `focus` (2, 2)."""
    apart = np.linalg.norm(reading.focus[0] - focus[0]) / focus_radius(focus)
    return reading.presence > _LEAST_PRESENCE and bool(apart < _OTHER_PERSON)
