"""The one pass over footage with people. Its stretches run at the same time, and each in three stages:

decoding and overviews ─ the tracker ─ a batch later: the backdrop, and the readers of the people who matter
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from operator import call

from ..base.parallel import in_threads, read_ahead
from ..footage.shot_detection import Overview, overviews
from ..footage.stretches import Span, Stretch, over_stretches, stretches_of
from ..model.clip import Clip
from ..networks.protocol import PoseNetwork
from .backdrop import Backdrop, BackdropWatcher, joined_backdrops
from .cast import Cast, Piece, Track
from .detections import Detection
from .handover import Followed, cast_of
from .prominence import prominence_rate
from .readers import Batches, ReaderKinds, Readers, Results, Thinning, read_batch
from .tracker import Tracker
from .tracklet import Tracklet

_DECODED_AHEAD = 6  # pictures
_RIVAL = 0.2  # of the greatest prominence a second; somebody with as much may turn out to be the main performer
_JUDGED = 120  # the latest detections, from which that is told


@dataclass(frozen=True)
class Wishes:
    """What is wanted besides the quick network's keypoints."""

    scenery: bool = False
    readers: ReaderKinds = field(default_factory=dict)
    everybody: bool = False  # is to be read; else only whoever may be the main performer
    least_step: float = 0  # as `Tracker` takes it


@dataclass(frozen=True)
class Watched:
    cast: Cast
    backdrop: Backdrop
    results: dict[Piece, Results]  # of those pieces that were read


def watch(
    clip: Clip, span: Span, network: PoseNetwork, wishes: Wishes, advance: Callable[[float], None] = lambda _: None
) -> Watched:
    """`advance` is told, from any thread, of the seconds of footage that have just been finished."""
    found = over_stretches(partial(_watch_stretch, network, wishes), stretches_of(clip, span), clip, advance)
    parts = [part for part in found if part]
    backdrop = joined_backdrops([part.backdrop for part in parts])
    cast, tracklets = cast_of([part.followed for part in parts], backdrop.cuts, clip, network)
    read = {tracklet: results for part in parts for tracklet, results in part.results.items()}
    return Watched(cast, backdrop, {piece: read[tracklet] for piece, tracklet in tracklets.items() if tracklet in read})


@dataclass(frozen=True)
class _WatchedStretch:
    followed: Followed
    backdrop: Backdrop
    results: dict[Tracklet, Results]


def _watch_stretch(
    network: PoseNetwork, wishes: Wishes, stretch: Stretch, advance: Callable[[float], None]
) -> _WatchedStretch | None:
    """None if it has no picture of its own, as past the end of a damaged file."""
    return _StretchWatcher(stretch, network, wishes).run(advance)


@dataclass(frozen=True)
class _Batch:
    overviews: list[tuple[Overview, bool]]  # each with whether it is a close-up
    people: list[tuple[Readers, list[Detection]]]


class _StretchWatcher:
    def __init__(self, stretch: Stretch, network: PoseNetwork, wishes: Wishes) -> None:
        self._backdrop = BackdropWatcher(stretch, wishes.scenery)
        self._readers: dict[Tracklet, Readers | None] = {}  # None for one that has been passed over
        self._own_times: list[float] = []
        self._stretch = stretch
        self._wishes = wishes
        self._grid = Batches(stretch.clip)
        self._tracker = Tracker(network, stretch.clip.size, wishes.least_step)

    def run(self, advance: Callable[[float], None]) -> _WatchedStretch | None:
        reported = 0.0
        for batch in read_ahead(self._batches(), 1):
            in_threads(call, [partial(self._read_people, batch), partial(self._watch_backdrop, batch)])
            done = self._own_times[-1] - self._own_times[0] if self._own_times else 0
            advance(done - reported)
            reported = done
        advance(self._stretch.seconds - reported)
        if not self._own_times:
            return None
        tracker = self._tracker
        first, last = self._own_times[0], self._own_times[-1]
        return _WatchedStretch(
            Followed(first, last, tracker.tracklets, tracker.read_times, tracker.complete),
            self._backdrop.backdrop(),
            {tracklet: readers.results() for tracklet, readers in self._readers.items() if readers},
        )

    def _read_people(self, batch: _Batch) -> None:
        own = [overview.picture for overview, _ in batch.overviews if self._stretch.owns(overview.picture.time)]
        self._own_times += [picture.time for picture in own]
        read_batch(own, [(readers, Track.of(detections)) for readers, detections in batch.people])

    def _watch_backdrop(self, batch: _Batch) -> None:
        for overview, is_close_up in batch.overviews:
            self._backdrop.notice(overview, is_close_up)

    def _batches(self) -> Iterator[_Batch]:
        """Run the tracker. A batch is given out once no rewinding can change what its readers are told."""
        stretch = self._stretch
        tracker = self._tracker
        held: deque[tuple[Overview, bool]] = deque()
        previous_time = stretch.whole[0]
        for overview in read_ahead(_thinned(overviews(stretch.pictures())), _DECODED_AHEAD):
            time = overview.picture.time
            tracker.see(overview, must_read=any(previous_time < end <= time for end in (stretch.start, stretch.stop)))
            previous_time = time
            held.append((overview, tracker.is_close_up))
            while self._grid.known_span(self._number(held[0]))[1] <= tracker.settled_before:
                yield self._take_batch(held)
        tracker.end_shot()
        while held:
            yield self._take_batch(held)

    def _number(self, held: tuple[Overview, bool]) -> int:
        return self._grid.number(held[0].picture.time)

    def _take_batch(self, held: deque[tuple[Overview, bool]]) -> _Batch:
        number = self._number(held[0])
        taken = list(takewhile(lambda one: self._number(one) == number, held))
        for _ in taken:
            held.popleft()
        if not self._wishes.readers:
            return _Batch(taken, [])
        first, last = (overview.picture.time for overview, _ in (taken[0], taken[-1]))
        tracklets = self._tracker.tracklets
        present = [one for one in tracklets if one.detections[0].time <= last and first <= one.latest.time]
        span = self._grid.known_span(number)
        known = [(readers, _during(one.detections, span)) for one, readers in self._chosen(present).items()]
        return _Batch(taken, [(readers, detections) for readers, detections in known if detections])

    def _chosen(self, present: list[Tracklet]) -> dict[Tracklet, Readers]:
        """This only saves time. Somebody who is passed over, and turns out to be wanted, is read afterwards."""
        if len(present) > 1 and not self._wishes.everybody:
            scores = {one: prominence_rate(one.detections[-_JUDGED:], self._stretch.clip.size) for one in present}
            self._readers |= {one: None for one, score in scores.items() if score < _RIVAL * max(scores.values())}
        for tracklet in present:
            if tracklet not in self._readers:
                self._readers[tracklet] = Readers(self._wishes.readers)
        return {one: readers for one in present if (readers := self._readers[one])}


def _thinned(stream: Iterator[Overview]) -> Iterator[Overview]:
    """A cut before a picture that is left out goes to the next."""
    thinning = Thinning()
    cut = None
    for overview in stream:
        cut = overview.cut or cut
        if thinning.keeps(overview.picture.time):
            yield replace(overview, cut=cut) if cut else overview
            cut = None


def _during(detections: list[Detection], span: Span) -> list[Detection]:
    start, stop = (bisect_left(detections, time, key=lambda detection: detection.time) for time in span)
    return detections[start:stop]
