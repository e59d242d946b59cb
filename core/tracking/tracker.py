"""Following everybody from picture to picture. A trail ends at a cut or a long loss; `people.py` joins them up."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..base.parallel import in_order
from ..footage.shot_detection import Overview, changed_pixels
from ..model.cuts import Cut
from ..model.keypoints import LONGEST_GAP, Keypoints
from ..networks.protocol import STREAMS, PoseNetwork
from .detections import Detection, box_around, discover, overlap, reach, sight
from .identities import gather_people
from .search import Search, Tile, within
from .tracklet import Tracklet

MOST_AT_ONCE = 10  # people
_QUICK_STEP, _USUAL_STEP, _CALM_STEP = 0.028, 0.055, 0.088  # the least seconds between pictures that the network reads
_CALM, _QUICK = 0.35, 1.6  # reaches a second
_KEEN_SECONDS, _IDLE_STEP = 0.4, 0.12  # somebody who is lost is sought in every picture at first, then once a step
_REWIND_PIXELS, _REWIND_PICTURES = 60_000_000, 45  # how far back a person is followed from where they were found
_STRANGER = 3.0  # the misfit of somebody else
_CLEARER = 0.12  # by this a new sighting of the same body replaces a muddled one


@dataclass(frozen=True)
class _Question:
    time: float
    rgb: Callable[[], np.ndarray]  # converts the picture, once
    changed: np.ndarray  # pixels of the overview, since a second or two ago
    shot: int
    foci: dict[Tracklet, np.ndarray]
    tiles: list[Tile]


_Answer = tuple[_Question, dict[Tracklet, Detection | None], list[Detection]]


def follow_people(overviews: Iterable[Overview], network: PoseNetwork, least_step: float = 0) -> list[Keypoints]:
    """The main performer first. `least_step` is in seconds, for a rougher and quicker result."""
    tracker = _Tracker(network, least_step)
    for answer in in_order(tracker.answer, tracker.questions(overviews), STREAMS):
        tracker.accept(*answer)
    return gather_people(tracker.trails, network.spec, np.array(tracker.looked), tracker.cuts, tracker.size)


class _Tracker:
    """`answer` runs in other threads, and touches nothing but the network."""

    def __init__(self, network: PoseNetwork, least_step: float) -> None:
        self._network, self._least_step = network, least_step
        self.trails: list[Tracklet] = []
        self.looked: list[float] = []
        self.cuts: list[Cut] = []
        self.size = np.ones(2)
        self._open: list[Tracklet] = []
        self._shot = 0  # of the latest answer
        self._recent: deque[tuple[Overview, int]] = deque()
        self._sought_at = -np.inf

    def questions(self, overviews: Iterable[Overview]) -> Iterator[_Question]:
        search, skipped, asked_at, kept_at = None, None, -np.inf, -np.inf
        for overview in overviews:
            picture, time = overview.picture, overview.picture.time
            self.size = picture.clip.size
            search = search or Search(self.size)
            if overview.cut:
                if skipped:  # the last picture of a shot is always read
                    yield self._question(skipped, [])
                self.cuts.append(overview.cut)
                asked_at = -np.inf
            search.notice(overview)
            if time - kept_at >= max(_QUICK_STEP, self._least_step):
                kept_at = time
                self._recent.append((overview, len(self.cuts)))
                if len(self._recent) > min(_REWIND_PICTURES, _REWIND_PIXELS / self.size.prod()):
                    self._recent.popleft()
            skipped = overview
            if time - asked_at >= self._step():
                asked_at, skipped = time, None
                followed = [trail for trail in self._current() if time - trail.latest.time < _KEEN_SECONDS]
                yield self._question(
                    overview, search.tiles(time, [box_around(t.expected(time), 0.3) for t in followed])
                )
        if skipped:
            yield self._question(skipped, [])

    def answer(self, question: _Question) -> _Answer:
        if not question.foci and not question.tiles:
            return question, {}, []
        rgb, time = question.rgb(), question.time
        seen = {trail: sight(self._network, rgb, time, focus) for trail, focus in question.foci.items()}
        lost = [focus for trail, focus in question.foci.items() if not (one := seen[trail]) or one.is_vague]
        tiles = [*((focus[0].clip(0, self.size), 3 * reach(focus)) for focus in lost), *question.tiles]
        return question, seen, discover(self._network, rgb, time, tiles, [one.focus for one in seen.values() if one])

    def accept(self, question: _Question, seen: dict[Tracklet, Detection | None], found: list[Detection]) -> None:
        time = question.time
        self.looked.append(time)
        if question.shot != self._shot:
            self._shot, self._open = question.shot, []
        self._open = [trail for trail in self._open if time - trail.latest.time <= LONGEST_GAP]
        if lively := [trail for trail in self._open if not trail.is_lifeless and trail.stirs > 3]:
            self._open = [trail for trail in self._open if not trail.is_lifeless]
        just_seen = [trail for trail in self._open if self.looked[-2:][0] == trail.latest.time]
        for trail in just_seen:  # the question was put before the latest was known of them
            if not (own := seen.get(trail)) or own.is_vaguer_than(trail.latest):
                again = sight(self._network, question.rgb(), time, trail.expected(time))
                seen[trail] = max(filter(None, [own, again]), key=lambda one: one.clarity, default=None)
        bodies = _distinct([one for trail, one in seen.items() if one and trail in self._open], found)
        owners = self._owners(bodies, seen)
        for index, body in enumerate(bodies):
            box = box_around(body.focus, 0)
            others = (box_around(trail.expected(time), 0) for trail in self._open if trail is not owners.get(index))
            changed = within(question.changed, box, self.size)
            stirred = bool(changed.sum() > max(1, 0.01 * changed.size))
            if owner := owners.get(index):
                own = seen.get(owner)
                recovered = owner not in just_seen or (own is not None and own.is_ghost_of(body))
                owner.add(body, any(overlap(box, other) > 0.1 for other in others), stirred)
                if recovered:
                    self._rewind(owner)
            elif (stirred or not lively) and any(body is one for one in found) and len(self._open) < MOST_AT_ONCE:
                self.trails.append(Tracklet(body))
                self._open.append(self.trails[-1])
                self._rewind(self.trails[-1])

    def _current(self) -> list[Tracklet]:
        return self._open if self._shot == len(self.cuts) else []

    def _step(self) -> float:
        liveliness = max((trail.liveliness() for trail in self._current()), default=_CALM)
        step = _CALM_STEP if liveliness < _CALM else _USUAL_STEP if liveliness < _QUICK else _QUICK_STEP
        return max(step, self._least_step)

    def _question(self, overview: Overview, tiles: list[Tile]) -> _Question:
        time, foci = overview.picture.time, {}
        seek = time - self._sought_at >= _IDLE_STEP
        self._sought_at = time if seek else self._sought_at
        for trail in self._current():
            if seek or time - trail.latest.time < _KEEN_SECONDS + 2 * self._least_step:
                foci[trail] = trail.expected(time)
        earlier = next((old for old, shot in self._recent if shot == len(self.cuts)), overview)
        changed = changed_pixels(earlier.grey, overview.grey)
        return _Question(time, cache(overview.picture.rgb), changed, len(self.cuts), foci, tiles)

    def _owners(self, bodies: list[Detection], seen: dict[Tracklet, Detection | None]) -> dict[int, Tracklet]:
        """Best fit first. Somebody alone keeps whatever was found where they were, however they leap or turn."""
        options = []
        for order, trail in enumerate(self._open):
            for index, body in enumerate(bodies):
                own = (one := seen.get(trail)) is not None and (body is one or body.is_body_of(one))
                box = box_around(body.focus)
                rivals = any(overlap(box_around(t.expected(body.time), 0), box) for t in self._open if t is not trail)
                misfit = 0 if own and not rivals else trail.misfit(body) - 0.2 * own
                options += [(misfit, order, index)] * (misfit < _STRANGER)
        owners: dict[int, Tracklet] = {}
        for _, order, index in sorted(options):
            if index not in owners and self._open[order] not in owners.values():
                owners[index] = self._open[order]
        return owners

    def _rewind(self, trail: Tracklet) -> None:
        """Follow a person backwards through the pictures in which they were missed, up to where they are known."""
        seen, earlier = trail.latest, []
        known = [one for other in {trail, *self.trails[-2 * MOST_AT_ONCE :]} for one in other.seen[-_REWIND_PICTURES:]]
        sound = next((one.time for one in reversed(trail.seen[:-1]) if not one.is_vaguer_than(seen)), -np.inf)
        for picture, shot in ((overview.picture, shot) for overview, shot in reversed(self._recent)):
            if shot == self._shot and sound < picture.time < seen.time:
                if not (before := sight(self._network, picture.rgb(), picture.time, seen.focus)):
                    break
                then = (one for one in known if abs(one.time - before.time) < _QUICK_STEP)
                if any(one.is_body_of(before) and not one.is_ghost_of(before) for one in then):
                    break
                earlier.append(seen := before)
        if earlier:
            trail.add_earlier(earlier)


def _distinct(followed: list[Detection], found: list[Detection]) -> list[Detection]:
    """One sighting for each body."""
    ranked = sorted(
        [(one.clarity + _CLEARER, one) for one in followed] + [(one.clarity, one) for one in found],
        key=lambda pair: -pair[0],
    )
    bodies: list[Detection] = []
    for _, one in ranked:
        if not any(one.is_body_of(other) for other in bodies):
            bodies.append(one)
    return bodies
