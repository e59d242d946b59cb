"""A second pass over the footage for small parts of people, hands and faces, only where they are large enough."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from ..base.parallel import in_order
from ..base.signals import runs
from ..footage import Picture, pictures
from ..model.clip import Clip
from ..model.cuts import TIME_TOLERANCE

AHEAD = 3  # pictures that are being read at once, so a reader knows only the results from before those
_SHORTEST_SPAN = 0.3  # seconds for which a part must be readable

Span = tuple[float, float]
Job = Callable[[Picture], Any]  # reads an RGB picture, in another thread


class Reader(Protocol):
    """Knows when and where one part of one person can be read, and gathers the readings."""

    spans: list[Span]

    def job_at(self, time: float) -> Job | None:
        """What is to be done with the picture of this time, if anything. Times ascend."""

    def record(self, time: float, result: Any) -> None:
        """Each job's result, in order."""


def look_closely(clip: Clip, readers: Sequence[Reader]) -> None:
    """Decodes each picture once for all the readers."""

    def work(item: tuple[Picture, dict[Reader, Job]]) -> tuple[float, dict[Reader, Any]]:
        picture, jobs = item
        return picture.time, {reader: job(picture) for reader, job in jobs.items()}

    if readers:
        for time, results in in_order(work, _jobs(clip, readers), AHEAD):
            for reader, result in results.items():
                reader.record(time, result)


def readable_spans(times: np.ndarray, readable: np.ndarray, margin: float = 0) -> list[Span]:
    """The runs of `readable` (times,) that are worth decoding, longer by `margin` seconds at each end."""
    ends = [times[[start, stop - 1]] for start, stop in runs(readable)]
    return [(start - margin, end + margin + TIME_TOLERANCE) for start, end in ends if end - start >= _SHORTEST_SPAN]


def _jobs(clip: Clip, readers: Sequence[Reader]) -> Iterator[tuple[Picture, dict[Reader, Job]]]:
    for picture in pictures(clip, *sorted(span for reader in readers for span in reader.spans)):
        due = [reader for reader in readers if any(start <= picture.time < end for start, end in reader.spans)]
        if jobs := {reader: job for reader in due if (job := reader.job_at(picture.time))}:
            yield picture, jobs
