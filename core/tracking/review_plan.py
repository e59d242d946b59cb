"""Which pictures of one person the heavy network reads. Lengths are in radii of the person's focus."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

import numpy as np

from ..base.cores import CORES
from ..base.signals import nearest, running_median
from ..footage import Picture
from ..lift.sides import with_true_sides
from ..model.cuts import TIME_TOLERANCE
from ..model.evidence import stretches
from ..model.keypoints import LONGEST_GAP, Keypoints
from .cast import Track

_SCORE_WINDOW = 3  # pictures, of the median that keeps one poor reading from calling in the heavy network
_JUMP = 0.1  # radii by which the landmarks, on average, leave the line between their neighbours in time
_SWAP = 0.04  # radii that a swap of sides moves them, on average; less is two limbs that cover each other
_MARGIN = 0.2  # seconds around a vague or jumping picture that are read with it
_PROBE_STEP = 0.4  # seconds between the pictures that are read to see whether the networks agree
_DISPUTE_SECONDS = 0.5  # for which a dispute between them lasts
_CLOSE_AGREEMENT = 0.07  # radii; after that, the heavy network may leave out a picture
_LONGEST_STEP = 0.25  # seconds between two of the quick network's readings, if it did not lose the person


class Effort(Enum):
    PROBE = auto()  # one reading, which only counts if the quick network's disagrees
    ONCE = auto()
    TWICE = auto()


class Disagreement(NamedTuple):
    """Between the two networks, on the limbs in one picture."""

    distance: float  # radii, in the mean
    is_dispute: bool  # some joints that show are in quite different places


class Plan(Protocol):
    at_once: int  # pictures that are being read, so that the plan learns of each reading this much later

    def efforts(self, track: Track, batch: Sequence[Picture]) -> Iterator[tuple[Picture, Effort]]: ...

    def record(self, time: float, disagreement: Disagreement) -> None: ...


class EveryPicture:
    """Also those that the quick network skipped, as long as it found the person on both sides."""

    at_once = CORES + 1

    def efforts(self, track: Track, batch: Sequence[Picture]) -> Iterator[tuple[Picture, Effort]]:
        times = track.body.times
        for picture in batch:
            after = np.searchsorted(times, picture.time)
            if times[after] == picture.time or times[after] - times[after - 1] < _LONGEST_STEP:
                yield picture, Effort.TWICE

    def record(self, time: float, disagreement: Disagreement) -> None:
        """Nothing that is read changes this plan."""


class WhereUnsure:
    """Every picture in which the quick network is vague or jumps, or every other while the two agree closely.

    With front and back confused it can be steady for seconds, but it is never quite sharp. Such stretches are probed,
    and read in full while the networks disagree.
    """

    at_once = 2

    def __init__(self) -> None:
        self._read_at = -np.inf
        self._disputed_at = -np.inf
        self._agreed_at = -np.inf  # of the latest reading, if it was close to the quick network's

    def efforts(self, track: Track, batch: Sequence[Picture]) -> Iterator[tuple[Picture, Effort]]:
        body = track.body
        scores = running_median(body.scores(batch[0].size), _SCORE_WINDOW)
        thresholds = body.spec.thresholds
        vague = _widened((scores < thresholds.reliable) | _jumps(body, track.radii), body.times)
        rows = {body.times[row]: row for row in np.flatnonzero(vague | (scores < thresholds.certain))}
        for picture in batch:
            row = rows.get(picture.time)
            if row is None:
                continue
            follows_one_read = row > 0 and body.times[row - 1] <= self._read_at
            if effort := self._effort(picture.time, bool(vague[row]), bool(follows_one_read)):
                self._read_at = picture.time
                yield picture, effort

    def record(self, time: float, disagreement: Disagreement) -> None:
        self._agreed_at = time if disagreement.distance < _CLOSE_AGREEMENT else -np.inf
        if disagreement.is_dispute:
            self._disputed_at = time

    def _effort(self, time: float, is_vague: bool, follows_one_read: bool) -> Effort | None:
        if time - self._disputed_at < _DISPUTE_SECONDS:
            return Effort.ONCE
        if is_vague:
            return None if follows_one_read and time - self._agreed_at < _DISPUTE_SECONDS else Effort.ONCE
        return Effort.PROBE if time - self._read_at >= _PROBE_STEP else None


def _jumps(body: Keypoints, radii: np.ndarray) -> np.ndarray:
    """(pictures,) flags: where left and right have swapped, or the body leaps away and back."""
    swapped = np.linalg.norm(with_true_sides(body).pixels - body.pixels, axis=-1).mean(1) / radii > _SWAP
    off_line = np.zeros(len(body.times))
    for span in stretches(body.times, LONGEST_GAP, body.cuts):
        times = body.times[span]
        pixels = body.pixels[span]
        share = ((times[1:-1] - times[:-2]) / (times[2:] - times[:-2]))[:, None, None]
        on_line = (1 - share) * pixels[:-2] + share * pixels[2:]
        off_line[span][1:-1] = (np.linalg.norm(pixels[1:-1] - on_line, axis=-1) * body.visibility[span][1:-1]).mean(1)
    return swapped | (off_line / radii > _JUMP)


def _widened(flags: np.ndarray, times: np.ndarray) -> np.ndarray:
    """`flags` (pictures,), and those within the margin of one."""
    if not flags.any():
        return flags
    flagged = times[flags]
    return abs(times - flagged[nearest(times, flagged)]) <= _MARGIN + TIME_TOLERANCE
