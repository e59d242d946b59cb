"""Cutting footage into overlapping stretches that can be watched at the same time.

They follow from its length and its keyframes alone, so the result is the same on every machine.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, inf

import numpy as np

from ..base.cores import CORES
from ..base.parallel import in_threads
from ..base.processes import Advance, Item, Result, in_processes
from ..model.clip import Clip
from .picture import Picture
from .stream import pictures
from .video import can_start_at, keyframe_times

Span = tuple[float, float]  # seconds

_SECONDS = 15  # of a stretch, at most, where the keyframes allow
_FRAMES = 900  # likewise
_MARGIN = 0.35  # seconds that are seen on each side of a stretch's own part
_MARGIN_FRAMES = 4  # the least
_RUN_UP = 5  # frames from a keyframe to the first that is seen, so that the decoder need not go back to the one before

_FEWEST_FOR_PROCESSES = 4  # stretches; with fewer, starting another process takes longer than it saves
_PIXELS_FOR_EACH_CORE = 4_000_000  # in one picture of each stretch that is under way; it holds about 50 of them
_MOST_AT_ONCE = 16


@dataclass(frozen=True)
class Stretch:
    clip: Clip
    whole: Span  # of all stretches together
    start: float = -inf  # it owns the pictures from this time to `stop`
    stop: float = inf

    @property
    def seconds(self) -> float:
        return min(self.stop, self.whole[1]) - max(self.start, self.whole[0])

    def owns(self, time: float) -> bool:
        return self.start <= time < self.stop

    def pictures(self) -> Iterator[Picture]:
        """With its margins. They always include the next stretch's first picture."""
        margin = _margin(self.clip)
        for picture in pictures(self.clip, (max(self.start - margin, self.whole[0]), self.whole[1])):
            yield picture
            if picture.time >= self.stop + margin:
                return


def stretches_of(clip: Clip, span: Span) -> list[Stretch]:
    """Each starts just after a keyframe, so that no picture is decoded only to reach another."""
    length = min(_SECONDS, _FRAMES / clip.fps)
    even = np.linspace(*span, ceil((span[1] - span[0]) / length) + 1)[1:-1]
    if not len(even):
        return [Stretch(clip, span)]
    keyframes = clip.times if clip.sequence else np.array(keyframe_times(clip, *span))
    possible = keyframes[keyframes > span[0]] + (_RUN_UP + 0.5) / clip.fps + _margin(clip)
    possible = possible[(possible > span[0] + length / 4) & (possible < span[1] - length / 4)]
    starts = sorted({float(possible[abs(possible - time).argmin()]) for time in even}) if len(possible) else []
    if starts and not clip.sequence and not can_start_at(clip, starts[0] - _margin(clip)):
        starts = []  # each stretch would have to decode all that lies before it
    return [Stretch(clip, span, start, stop) for start, stop in pairwise([-inf, *starts, inf])]


def stretches_at_once(clip: Clip) -> int:
    """Each can keep two cores busy, and holds much memory: the more, the larger its pictures."""
    by_cores = max(CORES // 2, min(CORES, 2))
    by_memory = max(CORES * _PIXELS_FOR_EACH_CORE // int(clip.size.prod()), 1)
    return min(by_cores, by_memory, _MOST_AT_ONCE)


def over_stretches(
    work: Callable[[Item, Advance], Result], items: Sequence[Item], clip: Clip, advance: Advance
) -> list[Result]:
    """Share work that has one item for each of some stretches of this clip. It must be fit to be pickled."""
    at_once = min(stretches_at_once(clip), len(items))
    if len(items) >= _FEWEST_FOR_PROCESSES:
        return in_processes(work, items, at_once, advance)
    return in_threads(lambda item: work(item, advance), items, at_once)


def _margin(clip: Clip) -> float:
    return max(_MARGIN, _MARGIN_FRAMES / clip.fps)
