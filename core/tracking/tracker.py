"""Following everybody from picture to picture. A tracklet ends at a cut or a long loss; `identities` joins them up."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..base.parallel import in_order
from ..footage import Picture
from ..footage.shot_detection import Overview, changed_pixels
from ..model.cuts import Cut
from ..model.framing import face_fills
from ..model.keypoints import LONGEST_GAP, Keypoints
from ..networks.protocol import PoseNetwork, focus_radius
from .boxes import box_around, overlap, within
from .close_ups import CloseUps
from .detections import Detection, detect_at, detect_in_tiles
from .identities import Cast, gather_people
from .matching import distinct_bodies, match
from .search import Search, Tile
from .tracklet import Tracklet

STREAMS = 2
MOST_AT_ONCE = 30  # people

# The least seconds between the pictures that the network reads, by how fast anybody's limbs move.
_FACE_ALONE_STEP = 0.19  # the face's own network follows the head
_CALM_STEP = 0.088
_USUAL_STEP = 0.055
_QUICK_STEP = 0.028
_CALM_SPEED = 0.35  # radii a second
_QUICK_SPEED = 1.6

_JUST_LOST = 0.4  # seconds for which somebody who is lost is sought in every picture that is read
_LOST_STEP = 0.12  # seconds between the attempts after that
_LOST_TILE = 3  # radii; the side of the tile in which the detector seeks them
_FOLLOWED_MARGIN = 0.3  # body heights around a person, within which a change in the picture is taken as theirs
_CROWDED = 0.1  # the share of a person's box that somebody else's covers
_MOVING = 0.01  # the share of a person's box that has changed
_ALIVE_COUNT = 3  # moving detections, beyond which a tracklet is surely a person's
_REWIND_PICTURES = 45  # how far back a person is followed from where they were found
_REWIND_PIXELS = 60_000_000  # in all of those pictures, which are held in memory


@dataclass(frozen=True)
class _Request:
    """Where the network is to look in one picture."""

    time: float
    picture: Picture
    changed: np.ndarray  # (rows, columns) 1 where the overview differs from that of a second or two ago
    shot: int
    foci: dict[Tracklet, np.ndarray]
    tiles: list[Tile]


@dataclass(frozen=True)
class _Response:
    request: _Request
    followed: dict[Tracklet, Detection | None]  # at each of the foci
    new: list[Detection]  # in the tiles


def follow_people(overviews: Iterable[Overview], network: PoseNetwork, least_step: float = 0) -> list[Keypoints]:
    """The keypoints of `find_cast`."""
    return find_cast(overviews, network, least_step).keypoints


def find_cast(
    overviews: Iterable[Overview], network: PoseNetwork, least_step: float = 0, close_ups: CloseUps | None = None
) -> Cast:
    """`least_step` is in seconds, for a rougher and quicker result. `close_ups` is told of each reading."""
    tracker = _Tracker(network, least_step)
    for response in in_order(tracker.respond, tracker.requests(overviews), STREAMS):
        tracker.accept(response)
        if close_ups:
            close_ups.record(response.request.time, tracker.is_close_up())
    people = gather_people(tracker.tracklets, tracker.cuts, tracker.size)
    return Cast(people, np.array(tracker.read_times), tuple(tracker.cuts), tracker.complete)


class _Tracker:
    """Requests run `STREAMS` pictures ahead of `accept`. `respond` runs in other threads, and changes nothing."""

    def __init__(self, network: PoseNetwork, least_step: float) -> None:
        self.tracklets: list[Tracklet] = []
        self.read_times: list[float] = []
        self.cuts: list[Cut] = []
        self.size = np.ones(2)  # of the pictures
        self.complete = True
        self._network = network
        self._least_step = least_step
        self._active: list[Tracklet] = []  # those that may still be continued
        self._shot = 0  # of the latest response
        self._recent: deque[tuple[Overview, int]] = deque()  # the pictures to rewind through, each with its shot
        self._lost_sought_at = -np.inf

    def requests(self, overviews: Iterable[Overview]) -> Iterator[_Request]:
        """One for each picture that is worth reading. The first and last of a shot always are."""
        search = None
        skipped = None  # the picture before, if it was not read
        requested_at = -np.inf
        for overview in overviews:
            time = overview.picture.time
            self.size = overview.picture.clip.size
            search = search or Search(self.size)
            if overview.cut:
                if skipped:
                    yield self._request(skipped, tiles=[])
                self.cuts.append(overview.cut)
                requested_at = -np.inf
            search.notice(overview)
            self._remember(overview)
            if time - requested_at < self._step():
                skipped = overview
                continue
            skipped = None
            requested_at = time
            followed = [one for one in self._in_this_shot() if time - one.latest.time < _JUST_LOST]
            boxes = [box_around(one.expected_focus(time), _FOLLOWED_MARGIN) for one in followed]
            yield self._request(overview, search.tiles(time, boxes))
        if skipped:
            yield self._request(skipped, tiles=[])

    def respond(self, request: _Request) -> _Response:
        if not request.foci and not request.tiles:
            return _Response(request, {}, [])
        followed = {one: detect_at(self._network, request.picture, focus) for one, focus in request.foci.items()}
        lost = [request.foci[one] for one, detection in followed.items() if not detection or detection.is_vague]
        tiles = [Tile(focus[0].clip(0, self.size), _LOST_TILE * focus_radius(focus)) for focus in lost]
        known = [detection.focus for detection in followed.values() if detection]
        new = detect_in_tiles(self._network, request.picture, tiles + request.tiles, known)
        return _Response(request, followed, new)

    def accept(self, response: _Response) -> None:
        """Continue and start tracklets."""
        request = response.request
        previous_time = self.read_times[-1] if self.read_times else None
        self.read_times.append(request.time)
        somebody_alive = self._end_tracklets(request)
        unbroken = [tracklet for tracklet in self._active if tracklet.latest.time == previous_time]
        followed = response.followed | {one: self._retried(one, response) for one in unbroken}
        continuing = [detection for one, detection in followed.items() if detection and one in self._active]
        bodies = distinct_bodies(continuing, response.new)
        matches = match(self._active, bodies, followed)

        for index, body in enumerate(bodies):
            changed = within(request.changed, box_around(body.focus, 0), self.size)
            moving = bool(changed.sum() > max(1, _MOVING * changed.size))
            if tracklet := matches.get(index):
                tracklet.add(body, crowded=self._is_crowded(tracklet, body), moving=moving)
                at_own_focus = followed.get(tracklet)
                if tracklet not in unbroken or (at_own_focus and at_own_focus.is_ghost_of(body)):
                    self._rewind(tracklet)
            elif any(body is detection for detection in response.new) and (moving or not somebody_alive):
                self._start_tracklet(body)

    def is_close_up(self) -> bool:
        """Whether somebody is followed, and everybody who is fills the picture with their face."""
        followed = self._in_this_shot()
        return bool(followed) and all(face_fills(one.latest.pixels, self.size) for one in followed)

    def _in_this_shot(self) -> list[Tracklet]:
        """The active tracklets, unless the requests have passed a cut that the responses have not."""
        return self._active if self._shot == len(self.cuts) else []

    def _step(self) -> float:
        if self.is_close_up() and not any(one.latest.shows_a_hand for one in self._in_this_shot()):
            return max(_FACE_ALONE_STEP, self._least_step)
        speed = max((tracklet.limb_speed() for tracklet in self._in_this_shot()), default=_CALM_SPEED)
        if speed < _CALM_SPEED:
            return max(_CALM_STEP, self._least_step)
        return max(_USUAL_STEP if speed < _QUICK_SPEED else _QUICK_STEP, self._least_step)

    def _remember(self, overview: Overview) -> None:
        kept_at = self._recent[-1][0].picture.time if self._recent else -np.inf
        if overview.picture.time - kept_at >= max(_QUICK_STEP, self._least_step):
            self._recent.append((overview, len(self.cuts)))
            if len(self._recent) > min(_REWIND_PICTURES, _REWIND_PIXELS / self.size.prod()):
                self._recent.popleft()

    def _request(self, overview: Overview, tiles: list[Tile]) -> _Request:
        time = overview.picture.time
        sought = self._in_this_shot()
        if time - self._lost_sought_at >= _LOST_STEP:
            self._lost_sought_at = time
        else:
            sought = [one for one in sought if time - one.latest.time < _JUST_LOST + 2 * self._least_step]
        earlier = next((old for old, shot in self._recent if shot == len(self.cuts)), overview)
        return _Request(
            time=time,
            picture=overview.picture,
            changed=changed_pixels(earlier.grey, overview.grey),
            shot=len(self.cuts),
            foci={tracklet: tracklet.expected_focus(time) for tracklet in sought},
            tiles=tiles,
        )

    def _end_tracklets(self, request: _Request) -> bool:
        """At a cut, after a long loss, and the lifeless ones if there is somebody alive. Says whether there is."""
        if request.shot != self._shot:
            self._shot = request.shot
            self._active = []
        self._active = [one for one in self._active if request.time - one.latest.time <= LONGEST_GAP]
        living = [tracklet for tracklet in self._active if not tracklet.is_lifeless]
        somebody_alive = any(tracklet.moving_count > _ALIVE_COUNT for tracklet in living)
        if somebody_alive:
            self._active = living
        return somebody_alive

    def _retried(self, tracklet: Tracklet, response: _Response) -> Detection | None:
        """The request was made before the tracklet's latest detection. If it did poorly, look where that one leads."""
        first = response.followed.get(tracklet)
        if first and not first.is_vaguer_than(tracklet.latest):
            return first
        time = response.request.time
        second = detect_at(self._network, response.request.picture, tracklet.expected_focus(time))
        return max(filter(None, [first, second]), key=lambda detection: detection.score, default=None)

    def _is_crowded(self, tracklet: Tracklet, body: Detection) -> bool:
        box = box_around(body.focus, 0)
        others = (other.expected_focus(body.time) for other in self._active if other is not tracklet)
        return any(overlap(box, box_around(focus, 0)) > _CROWDED for focus in others)

    def _start_tracklet(self, first: Detection) -> None:
        if len(self._active) >= MOST_AT_ONCE:
            self.complete = False
            return
        tracklet = Tracklet(first)
        self.tracklets.append(tracklet)
        self._active.append(tracklet)
        self._rewind(tracklet)

    def _rewind(self, tracklet: Tracklet) -> None:
        """Follow a person backwards through the pictures in which they were missed, up to where they are known."""
        neighbours = {tracklet, *self.tracklets[-2 * MOST_AT_ONCE :]}
        known = [detection for one in neighbours for detection in one.detections[-_REWIND_PICTURES:]]
        sound = (one.time for one in reversed(tracklet.detections[:-1]) if not one.is_vaguer_than(tracklet.latest))
        sound_until = next(sound, -np.inf)
        chain = [tracklet.latest]
        for overview, shot in reversed(self._recent):
            picture = overview.picture
            if shot != self._shot or not sound_until < picture.time < chain[-1].time:
                continue
            earlier = detect_at(self._network, picture, chain[-1].focus)
            if not earlier or _is_among(earlier, known):
                break
            chain.append(earlier)
        if len(chain) > 1:
            tracklet.add_earlier(chain[1:])


def _is_among(detection: Detection, known: list[Detection]) -> bool:
    simultaneous = (other for other in known if abs(other.time - detection.time) < _QUICK_STEP)
    return any(other.is_same_body(detection) and not other.is_ghost_of(detection) for other in simultaneous)
