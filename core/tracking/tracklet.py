"""One person, for as long as they are followed without a break. Lengths are in radii of their focus."""

import numpy as np

from ..model.cuts import TIME_TOLERANCE
from ..model.humanoid import LIMB_JOINTS, SIDES
from ..model.network_specs import LANDMARKS
from .appearance import appearance_distance, median_appearance
from .detections import Detection

LEAST_MOVING = 0.05  # the share of a living person's detections in which the picture changes around them

_LIMBS = [LANDMARKS.index(name) for name in LIMB_JOINTS]
_KNEES = [LANDMARKS.index(f"{side}Leg") for side in SIDES]
_WRISTS = [LANDMARKS.index(f"{side}Hand") for side in SIDES]
_VISIBLE = 0.5
_APPEARANCE_MEMORY = 0.9  # the weight of the running mean, against a new detection
_APPEARANCE_SIGMA = 0.16
_POSITION_SIGMA = 0.3  # radii, around where a person is expected
_POSITION_SIGMA_GROWTH = 1.5  # radii more for each second since they were alone, up to one second
_STEP_SECONDS = 0.1  # over which velocity is measured, to predict the next picture
_COURSE_SECONDS = 0.5  # likewise, to predict across a gap
_GAP_SECONDS = 0.25  # without a detection, from which it is a gap
_LONGEST_STEP = 0.7  # radii that a person is expected to move to the next picture, at most
_LONGEST_CROWDING = 1.5  # seconds for which the course from before somebody came near is still believed
_HISTORY = 30  # detections from which velocity is measured, at most
_ALONE_HISTORY = 16
_STILL_SECONDS = 1.0  # long enough for a step
_STILL_SWAY = 0.025  # radii: the limbs' standard deviation meanwhile, which is mostly the network's tremble
_VAGUE_PATIENCE = 0.5  # seconds for which a vague figure is watched, before it may count as lifeless
_CLEAR_PATIENCE = 3.0  # and a clear one


class Tracklet:
    def __init__(self, first: Detection) -> None:
        self.detections = [first]
        self.appearance = first.appearance
        self.moving_count = 0  # of detections around which the picture had changed, with nobody else near
        self.has_been_clear = first.is_clear
        self.rested: list[float] = []  # the times of pictures that were read for others, and not for this one
        self._alone = [first]  # the latest detections in which nobody else was near

    @classmethod
    def of(cls, detections: list[Detection], moving_count: int) -> "Tracklet":
        """One that has ended."""
        tracklet = cls(detections[0])
        tracklet.detections = detections
        tracklet.moving_count = moving_count
        return tracklet

    @property
    def latest(self) -> Detection:
        return self.detections[-1]

    @property
    def is_lifeless(self) -> bool:
        """As a poster or a pile of clothes is, before a camera at rest."""
        patience = _CLEAR_PATIENCE if self.latest.is_clear else _VAGUE_PATIENCE
        watched = self.latest.time - self.detections[0].time
        return watched > patience and self.moving_count < LEAST_MOVING * len(self.detections)

    def add(self, detection: Detection, *, crowded: bool, moving: bool) -> None:
        """`crowded`: somebody else is near, whose colours and motion may be taken for this person's."""
        self.detections.append(detection)
        self.has_been_clear |= detection.is_clear
        if crowded:
            return
        if moving:
            self.moving_count += 1
        self._alone = [*self._alone, detection][-_ALONE_HISTORY:]
        mean = _APPEARANCE_MEMORY * self.appearance + (1 - _APPEARANCE_MEMORY) * detection.appearance
        whichever_is_known = np.fmax(self.appearance, detection.appearance)
        self.appearance = np.where(np.isnan(mean), whichever_is_known, mean)

    def add_earlier(self, earlier: list[Detection]) -> None:
        """They lead back in time from the latest, and replace what was detected meanwhile."""
        before = [detection for detection in self.detections if detection.time < earlier[-1].time]
        self.detections = [*before, *reversed(earlier), self.latest]
        self._alone = self.detections[-_ALONE_HISTORY:]
        self.appearance = median_appearance(np.array([detection.appearance for detection in self._alone]))

    def expected_focus(self, time: float) -> np.ndarray:
        """(2, 2): where to look."""
        if time - self.latest.time > _GAP_SECONDS:
            return _extrapolated(self.detections, time, _COURSE_SECONDS)
        return _extrapolated(self.detections, time, _STEP_SECONDS, farthest=_LONGEST_STEP)

    def match_cost(self, detection: Detection) -> float:
        """The distances in position and appearance, each divided by its sigma: about 1 or less for the same person.

        The position is expected from their course before anybody came near, who may have drawn the focus away.
        """
        crowded_for = detection.time - self._alone[-1].time
        history = self._alone if crowded_for < _LONGEST_CROWDING else self.detections
        expected = _extrapolated(history, detection.time, _COURSE_SECONDS)
        off_course = np.linalg.norm(detection.focus - expected, axis=1).mean() / self.latest.radius
        position_sigma = _POSITION_SIGMA + _POSITION_SIGMA_GROWTH * min(crowded_for, 1)
        unlike = appearance_distance(self.appearance, detection.appearance)
        return float(off_course / position_sigma) + unlike / _APPEARANCE_SIGMA

    def keeps_still(self) -> bool:
        """Whether the limbs have stayed in place on the body. Those of a walker seen head-on are slow, but do not."""
        since = self.latest.time - _STILL_SECONDS
        if self.detections[0].time > since:
            return False
        limbs = np.array([one.pixels[_LIMBS] for one in self.detections[-_HISTORY:] if one.time >= since])
        sway = (limbs - limbs.mean(1, keepdims=True)).std(0)
        return len(limbs) > 2 and bool(np.linalg.norm(sway, axis=1).mean() < _STILL_SWAY * self.latest.radius)

    def limb_speed(self) -> float:
        """In radii a second, and infinite until it is known. In a close shot the hands are all that counts."""
        if len(self.detections) < 3:
            return np.inf
        before = self.detections[-3]
        steps = np.linalg.norm(self.latest.pixels - before.pixels, axis=1)
        shown = self.latest.inside & (self.latest.reading.visibility > _VISIBLE)
        moved = float(steps[_LIMBS].mean() if self.latest.inside[_KNEES].any() else (steps * shown)[_WRISTS].max())
        return moved / self.latest.radius / (self.latest.time - before.time)


def _extrapolated(detections: list[Detection], time: float, seconds: float, farthest: float = np.inf) -> np.ndarray:
    """The focus (2, 2) at `time`, at the velocity of the last `seconds`, and at most `farthest` radii away."""
    latest = detections[-1]
    history = detections[-_HISTORY:]
    old_enough = (one for one in reversed(history) if latest.time - one.time > seconds - TIME_TOLERANCE)
    earlier = next(old_enough, history[0])
    elapsed = max(latest.time - earlier.time, seconds / 3)  # a short history would give a noisy velocity
    shift = (latest.focus[0] - earlier.focus[0]) * (time - latest.time) / elapsed
    return latest.focus + shift.clip(-farthest * latest.radius, farthest * latest.radius)
