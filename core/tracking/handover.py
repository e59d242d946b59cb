"""Joining the tracklets of stretches. Neighbours both read the later one's first picture, and meet there."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..footage import pictures
from ..model.clip import Clip
from ..model.cuts import TIME_TOLERANCE, Cut
from ..model.keypoints import LONGEST_GAP
from ..networks.protocol import PoseNetwork
from .cast import Cast, Performer, Piece, Track
from .detections import Detection, detect_at
from .identities import GLIMPSE, gather_people
from .tracklet import Tracklet

log = logging.getLogger(__name__)


@dataclass
class Followed:
    """What a tracker found in one stretch, with its margins."""

    first: float  # the times of the first and the last picture that the stretch owns
    last: float
    tracklets: list[Tracklet]
    read_times: list[float]
    complete: bool

    def own(self, tracklet: Tracklet) -> list[Detection]:
        return [one for one in tracklet.detections if self.first <= one.time <= self.last]

    def showing(self, body: Detection) -> Tracklet | None:
        """The tracklet that has this body in its picture."""
        simultaneous = self._by_time.get(body.time, [])
        return next((tracklet for other, tracklet in simultaneous if other.is_same_body(body)), None)

    @cached_property
    def _by_time(self) -> dict[float, list[tuple[Detection, Tracklet]]]:
        found: dict[float, list[tuple[Detection, Tracklet]]] = {}
        for tracklet in self.tracklets:
            for detection in tracklet.detections:
                found.setdefault(detection.time, []).append((detection, tracklet))
        return found


def cast_of(
    stretches: Sequence[Followed], cuts: tuple[Cut, ...], clip: Clip, network: PoseNetwork
) -> tuple[Cast, dict[Piece, Tracklet]]:
    """Everybody, and the tracklet that each of their pieces was made of."""
    successors: dict[Tracklet, Tracklet] = {}
    for earlier, later in pairwise(stretches):
        successors |= _handed_over(earlier, later, cuts, clip, network)
    homes = {tracklet: stretch for stretch in stretches for tracklet in stretch.tracklets}
    origins = {one: tracklet for tracklet, stretch in homes.items() for one in stretch.own(tracklet)}

    whole = []
    continuing = set(successors.values())
    for tracklet in (one for one in homes if one not in continuing):
        chain = [tracklet]
        while chain[-1] in successors:
            chain.append(successors[chain[-1]])
        if detections := _in_sequence([homes[one].own(one) for one in chain]):
            whole.append(Tracklet.of(detections, moving_count=sum(one.moving_count for one in chain)))

    people = []
    made_of: dict[Piece, Tracklet] = {}
    for detections in gather_people(whole, cuts, clip.size):
        counted = set(detections)
        tracklets = dict.fromkeys(origins[detection] for detection in detections)  # each once, in order
        pieces = {_piece(tracklet, homes[tracklet], counted): tracklet for tracklet in tracklets}
        people.append(Performer(tuple(pieces)))
        made_of |= pieces
    read_times = [time for one in stretches for time in one.read_times if one.first <= time <= one.last]
    return Cast(tuple(people), np.array(read_times), cuts, all(one.complete for one in stretches)), made_of


def _handed_over(
    earlier: Followed, later: Followed, cuts: tuple[Cut, ...], clip: Clip, network: PoseNetwork
) -> dict[Tracklet, Tracklet]:
    """The successor of each tracklet that has one. Somebody whom the later stretch did not find is added to it."""
    successors: dict[Tracklet, Tracklet] = {}
    for tracklet in earlier.tracklets:
        own = earlier.own(tracklet)
        meeting = next((one for one in tracklet.detections if one.time == later.first), None)
        if not own or not meeting:
            continue
        successor = later.showing(meeting)
        if not successor and meeting.time - tracklet.detections[0].time > GLIMPSE and not tracklet.is_lifeless:
            log.debug("the stretch from %.2f s missed somebody, who is followed on", later.first)
            bridge, successor = _followed_on(meeting, later, cuts, clip, network)
            later.tracklets.append(bridge)
            successors[tracklet] = bridge
            tracklet = bridge
        if successor and successor not in successors.values():
            successors[tracklet] = successor
    return successors


def _followed_on(
    meeting: Detection, later: Followed, cuts: tuple[Cut, ...], clip: Clip, network: PoseNetwork
) -> tuple[Tracklet, Tracklet | None]:
    """The detector misses many poses that a tracker keeps. This ends at a cut, a loss, or another tracklet."""
    bridge = Tracklet(meeting)
    next_cut = next((cut.time for cut in cuts if cut.time > meeting.time), np.inf)
    due = {time for time in later.read_times if meeting.time < time < next_cut}
    for picture in pictures(clip, (meeting.time, max(due, default=meeting.time) + TIME_TOLERANCE)):
        if picture.time - bridge.latest.time > LONGEST_GAP:
            break
        if picture.time not in due or not (body := detect_at(network, picture, bridge.expected_focus(picture.time))):
            continue
        if other := later.showing(body):
            is_new = not later.own(other) or later.own(other)[0].time > body.time - GLIMPSE
            return bridge, other if is_new else None
        bridge.add(body, crowded=False, moving=True)
    return bridge, None


def _in_sequence(parts: list[list[Detection]]) -> list[Detection]:
    """Where two parts overlap in time, the earlier one's detections count."""
    detections: list[Detection] = []
    for part in parts:
        reached = detections[-1].time if detections else -np.inf
        detections += [one for one in part if one.time > reached]
    return detections


def _piece(tracklet: Tracklet, home: Followed, counted: set[Detection]) -> Piece:
    counts = np.array([one in counted and home.first <= one.time <= home.last for one in tracklet.detections])
    return Piece(Track.of(tracklet.detections), counts, np.array(tracklet.rested), home.first, home.last)
