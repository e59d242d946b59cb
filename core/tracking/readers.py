"""Reading more of a person whom the tracker has found: a second opinion on the body, the hands, or the face.

Readers work on a batch of pictures at a time, a little behind the tracker, so that all share one decoding. They are
given the same batches if the footage is decoded again for somebody who was passed over, and then give the same result.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from math import floor, inf
from typing import Any, Protocol

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import in_threads
from ..base.signals import runs
from ..footage import Picture, pictures
from ..model.clip import Clip
from ..model.cuts import TIME_TOLERANCE
from .cast import Piece, Track

_BATCH_SECONDS = 0.25, 0.5  # the least and the most
_BATCH_PIXELS = 60_000_000  # within those limits
_LOOK_BACK = 1.5  # seconds before a batch, from which a reader knows the person's track
_LOOK_AHEAD = 0.3  # and after it
_MOST_RATE = 72  # pictures a second that are looked at
_SHORTEST_SPAN = 0.3  # seconds for which a part must be readable


class Reader(Protocol):
    """Of one part of one tracklet. It raises `FootfallError` if it needs a network whose file is not to be had."""

    def read(self, track: Track, batch: Sequence[Picture]) -> None:
        """`track` covers the pictures, and a little more on each side. Batches come in the order of time."""

    def result(self) -> Any:
        """A dataclass of arrays with a row for each of its `times`, or None."""


ReaderKinds = Mapping[str, Callable[[], Reader]]  # by the name of the part
Results = dict[str, Any]  # likewise: each reader's, or its `FootfallError`


class Readers:
    """One tracklet's."""

    def __init__(self, kinds: ReaderKinds) -> None:
        self._readers = {part: kind() for part, kind in kinds.items()}
        self._failures: dict[str, FootfallError] = {}

    def read(self, track: Track, batch: Sequence[Picture]) -> None:
        first, last = track.body.times[[0, -1]]
        covered = [picture for picture in batch if first <= picture.time <= last]

        def read_part(part: str) -> None:
            try:
                self._readers[part].read(track, covered)
            except FootfallError as error:
                self._failures[part] = error

        if covered:
            in_threads(read_part, [part for part in self._readers if part not in self._failures])

    def results(self) -> Results:
        return {part: reader.result() for part, reader in self._readers.items()} | self._failures


class Batches:
    """Batches lie on a fixed grid of time, so that they do not depend on where decoding began."""

    def __init__(self, clip: Clip) -> None:
        self.seconds = float(np.clip(_BATCH_PIXELS / (clip.size.prod() * min(clip.fps, _MOST_RATE)), *_BATCH_SECONDS))

    def number(self, time: float) -> int:
        return floor((time + TIME_TOLERANCE) / self.seconds)

    def known_span(self, number: int) -> tuple[float, float]:
        """The part of a track that the readers of this batch are given."""
        return number * self.seconds - _LOOK_BACK, (number + 1) * self.seconds + _LOOK_AHEAD


class Thinning:
    """Leaves out pictures of slow-motion footage, which are more than any reader needs or memory should hold."""

    def __init__(self) -> None:
        self._slot = -inf

    def keeps(self, time: float) -> bool:
        """To be asked of every picture in turn."""
        before = self._slot
        self._slot = floor((time + TIME_TOLERANCE) * _MOST_RATE)
        return self._slot > before


def read_again(
    clip: Clip, work: Sequence[tuple[Piece, ReaderKinds]], advance: Callable[[float], None]
) -> list[Results]:
    """Decode what these pieces of one stretch cover, and have each read. `advance` is told of the seconds done."""
    batches = Batches(clip)
    pieces = [piece for piece, _ in work]
    readers = [Readers(kinds) for _, kinds in work]
    for number, group in groupby(_pictures_of(clip, pieces), lambda picture: batches.number(picture.time)):
        tracks = [piece.track.during(*batches.known_span(number)) for piece in pieces]
        read_batch(list(group), [(own, track) for own, track in zip(readers, tracks) if len(track.foci)])
        advance(batches.seconds)
    return [own.results() for own in readers]


def read_batch(batch: Sequence[Picture], people: Sequence[tuple[Readers, Track]]) -> None:
    in_threads(lambda person: person[0].read(person[1], batch), people)


def lasting(times: np.ndarray, readable: np.ndarray) -> np.ndarray:
    """The flags `readable` (times,), without those runs that are too short to be worth reading."""
    kept = np.zeros(len(times), bool)
    for start, stop in runs(readable):
        kept[start:stop] = times[stop - 1] - times[start] >= _SHORTEST_SPAN
    return kept


def _pictures_of(clip: Clip, pieces: Iterable[Piece]) -> Iterator[Picture]:
    spans = [(max(one.first, one.track.body.times[0]), min(one.last, one.track.body.times[-1])) for one in pieces]
    start = min(start for start, _ in spans)
    last = max(last for _, last in spans)
    thinning = Thinning()
    for picture in pictures(clip, (start, last + TIME_TOLERANCE)):
        if thinning.keeps(picture.time) and start <= picture.time <= last:
            yield picture
