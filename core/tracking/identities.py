"""From tracklets to people: who is the same across absences and cuts, who is only a picture, and who matters most."""

import logging
from functools import cached_property

import numpy as np

from ..base.signals import smooth
from ..model.cuts import Cut, shot_numbers
from ..model.keypoints import LONGEST_GAP
from .appearance import appearance_distance, distance_between_cameras, median_appearance
from .detections import Detection
from .prominence import prominence
from .tracklet import LEAST_MOVING, Tracklet

log = logging.getLogger(__name__)

_SAME_APPEARANCE = 0.13  # the distance up to which two tracklets are one person's
_SAME_APPEARANCE_ALONE = 0.2  # likewise, where no two people are ever seen together
GLIMPSE = 0.6  # seconds
_HANDOVER_RADII = 1.5  # how far apart two tracklets of one person may be, while they overlap in time
_CONTINUATION_SECONDS = 3 * LONGEST_GAP  # within which a tracklet may take up where another left off
_CONTINUATION_BONUS = 0.04  # off the distance in appearance, if it does so at the very place
_SHADOW_SCORE = 0.1  # by this a shadow or reflection scores less than its person
_LIFELESS = 0.0085  # the `pose_variation` of a poster, at most
_SURELY_LIFELESS = 0.005
_POSTER_WEIGHT = 0.001  # on the prominence of somebody who is surely lifeless
_SIGN_OF_LIFE = 1.0  # seconds for which a pose must stray; in a short tracklet, a fifth of it is enough


class Person:
    """One or more tracklets that do not overlap in time, the longest first."""

    def __init__(self, tracklet: Tracklet, cuts: tuple[Cut, ...]) -> None:
        camera_cuts = [cut for cut in cuts if cut.new_camera]
        self.cameras = {int(shot_numbers(np.array(tracklet.latest.time), camera_cuts))}  # that filmed them, from 0
        self.spec = tracklet.latest.spec
        self.parts = [tracklet.detections]
        self.moving_count = tracklet.moving_count
        self.appearance = median_appearance(np.array([one.appearance for one in tracklet.detections]))

    @property
    def detections(self) -> list[Detection]:
        return sorted((one for part in self.parts for one in part), key=lambda one: one.time)

    @property
    def seconds(self) -> float:
        return sum(part[-1].time - part[0].time for part in self.parts)

    @property
    def best_score(self) -> float:
        """The one that a tenth of the detections reach."""
        return float(np.quantile([one.score for part in self.parts for one in part], 0.9))

    @property
    def is_somebody(self) -> bool:
        """Not a glimpse, a shadow or a poster."""
        is_clear = self.best_score > self.spec.thresholds.clear
        return self.seconds > GLIMPSE and is_clear and self.pose_variation > _LIFELESS

    @cached_property
    def pose_variation(self) -> float:
        """How far the sharper landmarks stray from their usual pose, in radii, during the longest tracklet.

        A poster's do not, however the camera moves. Those of somebody who walks in and then stands do.
        """
        detections = self.parts[0]
        if self.moving_count <= LEAST_MOVING * len(detections):
            return 0
        sharpness = np.mean([one.reading.sharpness for one in detections], 0)
        sharper = sharpness >= np.quantile(sharpness, 0.25)
        poses = np.array([one.pixels[sharper] for one in detections], float)
        poses -= poses.mean(1, keepdims=True)
        radii = 2 * np.sqrt((poses**2).sum(-1).mean(1))
        poses = smooth(poses / radii[:, None, None], 1.5)
        strays = np.linalg.norm(poses - np.median(poses, 0), axis=-1).mean(1)
        seconds = detections[-1].time - detections[0].time
        return float(np.quantile(strays, 1 - _SIGN_OF_LIFE / max(seconds, 5 * _SIGN_OF_LIFE)))

    def prominence(self, size: np.ndarray) -> float:
        """A poster is the main performer only if nobody else is there."""
        life = np.interp(self.pose_variation, (_SURELY_LIFELESS, _LIFELESS), (_POSTER_WEIGHT, 1))
        return float(life) * prominence(self.parts, size)

    def match_cost(self, other: "Person") -> float:
        """The distance in appearance to somebody of one tracklet; infinite if the two are in the picture together."""
        theirs = other.parts[0]
        bonus = 0.0
        shortest_gap = np.inf
        for ours in self.parts:
            earlier, later = (ours, theirs) if ours[0].time < theirs[0].time else (theirs, ours)
            gap = later[0].time - earlier[-1].time
            radii = float(np.linalg.norm(later[0].focus[0] - earlier[-1].focus[0])) / earlier[-1].radius
            if -gap >= min(GLIMPSE, other.seconds) or (gap <= 0 and radii > _HANDOVER_RADII):
                return np.inf
            shortest_gap = min(shortest_gap, gap)
            if gap < _CONTINUATION_SECONDS:
                bonus = max(bonus, _CONTINUATION_BONUS * (1 - radii))
        may_be_shadow = other.best_score < min(self.best_score - _SHADOW_SCORE, self.spec.thresholds.clear)
        if may_be_shadow and shortest_gap > LONGEST_GAP:
            return np.inf
        if not self.cameras & other.cameras:
            may_be_ghost = may_be_shadow and other.seconds < GLIMPSE
            return np.inf if may_be_ghost else distance_between_cameras(self.appearance, other.appearance)
        return appearance_distance(self.appearance, other.appearance) - bonus

    def absorb(self, other: "Person") -> None:
        """Add the other's one tracklet, less its overlap with ours."""
        spans = [(part[0].time, part[-1].time) for part in self.parts]
        added = [one for one in other.parts[0] if not any(start <= one.time <= end for start, end in spans)]
        if added:
            self.parts.append(added)
        self.cameras |= other.cameras
        self.moving_count += other.moving_count


def gather_people(tracklets: list[Tracklet], cuts: tuple[Cut, ...], size: np.ndarray) -> list[list[Detection]]:
    """Each person's detections, the main performer's first. `size` (2,) is the picture's width and height."""
    people = [person for person in _joined(tracklets, cuts) if person.best_score > person.spec.thresholds.human]
    people.sort(key=lambda person: -person.prominence(size))
    for person in people:
        log.debug(
            "from %.1f s for %.1f s: prominence %.3g, score %.2f, pose variation %.3f, somebody: %s",
            person.detections[0].time,
            person.seconds,
            person.prominence(size),
            person.best_score,
            person.pose_variation,
            person.is_somebody,
        )
    others = [person for person in people[1:] if person.is_somebody]
    return [person.detections for person in people[:1] + others]


def _joined(tracklets: list[Tracklet], cuts: tuple[Cut, ...]) -> list[Person]:
    """Each tracklet, from the longest on, goes to the person who looks most like it and is nowhere else meanwhile."""
    singles = sorted((Person(tracklet, cuts) for tracklet in tracklets), key=lambda single: -single.seconds)
    limit = _SAME_APPEARANCE if _ever_together(singles) else _SAME_APPEARANCE_ALONE
    people: list[Person] = []
    for single in singles:
        costs = [person.match_cost(single) for person in people]
        if costs and min(costs) < limit:
            people[int(np.argmin(costs))].absorb(single)
        else:
            people.append(single)
    return people


def _ever_together(singles: list[Person]) -> bool:
    """Whether two of these people, who have one tracklet each, share the picture for more than a glimpse."""
    tracklets = [single.parts[0] for single in singles if single.is_somebody]
    starts = np.sort([detections[0].time for detections in tracklets])
    ends = np.sort([detections[-1].time for detections in tracklets])
    return bool((ends[:-1] - starts[1:] > GLIMPSE).any())
