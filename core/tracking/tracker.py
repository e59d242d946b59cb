"""Following everybody from picture to picture. A tracklet ends at a cut or a long loss; `identities` joins them up."""

from collections import deque

import numpy as np

from ..base.parallel import in_threads
from ..footage import Picture
from ..footage.shot_detection import Overview, changed_pixels
from ..model.framing import face_fills
from ..model.keypoints import LONGEST_GAP
from ..networks.protocol import PoseNetwork, focus_radius
from .boxes import box_around, overlap, within
from .detections import Detection, detect_at, detect_in_tiles
from .matching import distinct_bodies, match
from .search import Search, Tile
from .tracklet import Tracklet

MOST_AT_ONCE = 30  # people

# The least seconds between the pictures that the network reads, by how fast anybody's limbs move.
_FACE_ALONE_STEP = 0.19  # the face's own network follows the head
_CALM_STEP = 0.088
_USUAL_STEP = 0.055
_QUICK_STEP = 0.028
_BYSTANDER_STEP = 0.24  # for them alone
_CALM_SPEED = 0.35  # radii a second
_QUICK_SPEED = 1.6
_BYSTANDER_SIZE = 0.65  # of the largest person who has been seen clearly

_JUST_LOST = 0.4  # seconds for which somebody who is lost is sought in every picture that is read
_LOST_STEP = 0.12  # seconds between the attempts after that
_LOST_TILE = 3  # radii; the side of the tile in which the detector seeks them
_FOLLOWED_MARGIN = 0.3  # body heights around a person, within which a change in the picture is taken as theirs
_CROWDED = 0.1  # the share of a person's box that somebody else's covers
_MOVING = 0.01  # the share of a person's box that has changed
_ALIVE_COUNT = 3  # moving detections, beyond which a tracklet is surely a person's
_REWIND_PICTURES = 45  # how far back a person is followed from where they were found
_REWIND_PIXELS = 60_000_000  # in all of those pictures, which are held in memory


class Tracker:
    """It is shown the pictures in turn, and reads those that are worth it. The first and last of a shot always are."""

    def __init__(self, network: PoseNetwork, size: np.ndarray, least_step: float = 0) -> None:
        """`size` (2,) is the pictures'. `least_step` is in seconds, for a rougher and quicker result."""
        self.tracklets: list[Tracklet] = []
        self.read_times: list[float] = []
        self.complete = True  # else there were more people at once than are followed
        self.is_close_up = False  # somebody is followed, and everybody who is fills the picture with their face
        self._network = network
        self._size = size
        self._least_step = least_step
        self._search = Search(size)
        self._active: list[Tracklet] = []  # those that may still be continued
        self._recent: deque[Overview] = deque()  # this shot's pictures to rewind through
        self._skipped: Overview | None = None  # the latest picture, if it was not read
        self._due = -np.inf
        self._lost_sought_at = -np.inf

    @property
    def settled_before(self) -> float:
        """No detection before this time will be added or replaced."""
        return self._recent[0].picture.time

    def see(self, overview: Overview, must_read: bool = False) -> None:
        if overview.cut:
            self.end_shot()
        time = overview.picture.time
        self._search.notice(overview)
        self._remember(overview)
        self._skipped = overview if time < self._due and not must_read else None
        if not self._skipped:
            followed = [one for one in self._active if time - one.latest.time < _JUST_LOST]
            boxes = [box_around(one.expected_focus(time), _FOLLOWED_MARGIN) for one in followed]
            self._read(overview, self._search.tiles(time, boxes), everybody=must_read)
            self._due = time + max(self._step(), self._least_step)

    def end_shot(self) -> None:
        """To be called after the last picture too."""
        if self._skipped:
            self._read(self._skipped, tiles=[], everybody=True)
        self._skipped = None
        self._active = []
        self._recent.clear()
        self._due = -np.inf

    def _step(self) -> float:
        if self.is_close_up and not any(one.latest.shows_a_hand for one in self._active):
            return _FACE_ALONE_STEP
        performers = [tracklet for tracklet in self._active if not self._is_bystander(tracklet)]
        speed = max((tracklet.limb_speed() for tracklet in performers), default=_CALM_SPEED)
        if speed < _CALM_SPEED:
            return _CALM_STEP
        return _USUAL_STEP if speed < _QUICK_SPEED else _QUICK_STEP

    def _is_bystander(self, tracklet: Tracklet) -> bool:
        """Beside somebody who has been seen clearly: one who never has, or one who is smaller and keeps still."""
        largest = max(
            (one.latest.radius for one in self._active if one.has_been_clear and one is not tracklet), default=0
        )
        if not largest or not tracklet.has_been_clear:
            return bool(largest) and len(tracklet.detections) > _ALIVE_COUNT
        return tracklet.latest.radius < _BYSTANDER_SIZE * largest and tracklet.keeps_still()

    def _may_rest(self, tracklet: Tracklet, time: float) -> bool:
        """Whether it need not be sought in this picture."""
        if time - tracklet.latest.time >= _BYSTANDER_STEP or not self._is_bystander(tracklet):
            return False
        return not self._is_crowded(tracklet, tracklet.latest.focus, time)

    def _remember(self, overview: Overview) -> None:
        kept_at = self._recent[-1].picture.time if self._recent else -np.inf
        if overview.picture.time - kept_at >= max(_QUICK_STEP, self._least_step):
            if len(self._recent) + 1 > max(min(_REWIND_PICTURES, _REWIND_PIXELS / self._size.prod()), 1):
                self._recent.popleft()
            self._recent.append(overview)

    def _read(self, overview: Overview, tiles: list[Tile], everybody: bool) -> None:
        """Continue and start tracklets."""
        picture = overview.picture
        previous_time = self.read_times[-1] if self.read_times else None
        self.read_times.append(picture.time)
        somebody_alive = self._end_tracklets(picture.time)
        resting = [] if everybody else [one for one in self._active if self._may_rest(one, picture.time)]
        followed, new = self._detections(picture, tiles, resting)
        bodies = distinct_bodies([detection for detection in followed.values() if detection], new)
        matches = match(self._active, bodies, followed)

        changes = changed_pixels(self._recent[0].grey, overview.grey)  # over the last second or two
        for index, body in enumerate(bodies):
            changed = within(changes, box_around(body.focus, 0), self._size)
            moving = bool(changed.sum() > max(1, _MOVING * changed.size))
            if tracklet := matches.get(index):
                was_missed = previous_time not in (tracklet.latest.time, *tracklet.rested[-1:])
                tracklet.add(body, crowded=self._is_crowded(tracklet, body.focus, body.time), moving=moving)
                at_own_focus = followed.get(tracklet)
                if was_missed or (at_own_focus and at_own_focus.is_ghost_of(body)):
                    self._rewind(tracklet)
            elif body in new and (moving or not somebody_alive):
                self._start_tracklet(body)
        for tracklet in resting:
            tracklet.rested.append(picture.time)
        faces_fill = [face_fills(one.latest.pixels, self._size) for one in self._active]
        self.is_close_up = bool(faces_fill) and all(faces_fill)

    def _detections(
        self, picture: Picture, tiles: list[Tile], resting: list[Tracklet]
    ) -> tuple[dict[Tracklet, Detection | None], list[Detection]]:
        """What is at each sought tracklet's focus, and who else is in these tiles or near somebody who is lost."""
        time = picture.time
        sought = [one for one in self._active if one not in resting]
        if time - self._lost_sought_at >= _LOST_STEP:
            self._lost_sought_at = time
        else:
            sought = [one for one in sought if time - one.latest.time < _JUST_LOST + 2 * self._least_step]
        foci = [tracklet.expected_focus(time) for tracklet in sought]
        found = in_threads(lambda focus: detect_at(self._network, picture, focus), foci)
        lost = [focus for focus, detection in zip(foci, found) if not detection or detection.is_vague]
        around_lost = [Tile(focus[0].clip(0, self._size), _LOST_TILE * focus_radius(focus)) for focus in lost]
        known = [detection.focus for detection in found if detection] + [one.latest.focus for one in resting]
        return dict(zip(sought, found)), detect_in_tiles(self._network, picture, around_lost + tiles, known)

    def _end_tracklets(self, time: float) -> bool:
        """After a long loss, and the lifeless ones if there is somebody alive. Says whether there is."""
        self._active = [one for one in self._active if time - one.latest.time <= LONGEST_GAP]
        living = [tracklet for tracklet in self._active if not tracklet.is_lifeless]
        somebody_alive = any(tracklet.moving_count > _ALIVE_COUNT for tracklet in living)
        if somebody_alive:
            self._active = living
        return somebody_alive

    def _is_crowded(self, tracklet: Tracklet, focus: np.ndarray, time: float) -> bool:
        others = (other.expected_focus(time) for other in self._active if other is not tracklet)
        return any(overlap(box_around(focus, 0), box_around(other, 0)) > _CROWDED for other in others)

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
        for overview in reversed(self._recent):
            if not sound_until < overview.picture.time < chain[-1].time:
                continue
            earlier = detect_at(self._network, overview.picture, chain[-1].focus)
            if not earlier or _is_among(earlier, known):
                break
            chain.append(earlier)
        if len(chain) > 1:
            tracklet.add_earlier(chain[1:])


def _is_among(detection: Detection, known: list[Detection]) -> bool:
    simultaneous = (other for other in known if abs(other.time - detection.time) < _QUICK_STEP)
    return any(other.is_same_body(detection) and not other.is_ghost_of(detection) for other in simultaneous)
