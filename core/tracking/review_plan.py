"""Which pictures of one person the heavy network reads. Lengths are in radii of the person's focus."""

from enum import Enum, auto

import numpy as np
import scipy

from ..base.signals import nearest
from ..lift.sides import with_true_sides
from ..model.clip import Clip
from ..model.cuts import TIME_TOLERANCE
from ..model.evidence import stretches
from ..model.keypoints import LONGEST_GAP, Keypoints

_SCORE_WINDOW = 3  # pictures, of the median that keeps one poor reading from calling in the heavy network
_JUMP = 0.1  # radii by which the landmarks, on average, leave the line between their neighbours in time
_SWAP = 0.04  # radii that a swap of sides moves them, on average; less is two limbs that cover each other
_MARGIN = 0.2  # seconds around a vague or jumping picture that are read with it
_PROBE_STEP = 0.4  # seconds between the pictures that are read to see whether the networks agree
_DISPUTE_SECONDS = 0.5  # for which every picture is read after they have not

# A heavy reading takes as long as three quick ones. The budget keeps the worst clip at about twice an easy one's time.
_BUDGET_PER_FRAME = 0.5  # readings
_MOST_BUDGET = 60  # readings that are saved up, and with which a clip starts
_RESERVE = 10  # readings; with fewer left, no picture is read twice


class Effort(Enum):
    PROBE = auto()  # one reading, which only counts if the quick network's disagrees
    ONCE = auto()
    TWICE_IF_DISPUTED = auto()
    TWICE = auto()


class EveryPicture:
    """Also those that the quick network skipped, as long as it found the person on both sides."""

    def __init__(self, body: Keypoints) -> None:
        self._body = body
        unbroken = stretches(body.times, LONGEST_GAP, body.cuts)
        self.spans = [(body.times[span][0], body.times[span][-1] + TIME_TOLERANCE) for span in unbroken]

    def effort(self, time: float) -> Effort | None:
        times = self._body.times
        if not any(start <= time < stop for start, stop in self.spans):
            return None
        after = min(int(np.searchsorted(times, time)), len(times) - 1)
        if times[after] == time:
            return Effort.TWICE
        missed = np.searchsorted(self._body.missed, times[[after - 1, after]])
        return Effort.TWICE if missed[0] == missed[1] else None

    def record(self, time: float, readings: int, disputed: bool) -> None:
        """Nothing that is read changes this plan."""


class WhereUnsure:
    """Every picture in which the quick network is vague or jumps.

    With front and back confused it can be steady for seconds, but it is never quite sharp. Such stretches are probed,
    and read in full while the networks disagree.
    """

    def __init__(self, body: Keypoints, radii: np.ndarray, clip: Clip) -> None:
        """`radii` (pictures,) are those of the person's focus."""
        scores = scipy.ndimage.median_filter(body.scores(clip.size), _SCORE_WINDOW, mode="nearest")
        thresholds = body.spec.thresholds
        self._rows = {time: row for row, time in enumerate(body.times)}
        self._vague = _widened((scores < thresholds.reliable) | _jumps(body, radii), body.times)
        self._unsure = self._vague | (scores < thresholds.certain)
        self._fps = clip.fps
        self._budget = float(_MOST_BUDGET)
        self._budget_time = body.times[0]
        self._read_at = -np.inf
        self._disputed_at = -np.inf
        self.spans = [(time, time + TIME_TOLERANCE) for time in body.times[self._unsure]]

    def effort(self, time: float) -> Effort | None:
        """To be asked in the order of time."""
        row = self._rows.get(time)
        if row is None or not self._unsure[row]:
            return None
        earned = _BUDGET_PER_FRAME * self._fps * (time - self._budget_time)
        self._budget = min(self._budget + earned, _MOST_BUDGET)
        self._budget_time = time
        in_full = self._vague[row] or time - self._disputed_at < _DISPUTE_SECONDS
        if self._budget < 1 or not (in_full or time - self._read_at >= _PROBE_STEP):
            return None
        self._read_at = time
        if not in_full:
            return Effort.PROBE
        return Effort.TWICE_IF_DISPUTED if self._budget > _RESERVE else Effort.ONCE

    def record(self, time: float, readings: int, disputed: bool) -> None:
        self._budget -= readings
        if disputed:
            self._disputed_at = time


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
