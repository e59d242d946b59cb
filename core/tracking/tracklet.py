"""One person, for as long as they are followed without a break."""

import numpy as np

from ..model.humanoid import LIMB_JOINTS
from ..model.network_specs import LANDMARKS
from .appearance import unlikeness, usual_look
from .detections import Detection

_LIMBS = [LANDMARKS.index(name) for name in LIMB_JOINTS]
_LOOK_MEMORY = 0.9
_DRIFT_SECONDS, _COURSE_SECONDS = 0.1, 0.5  # over which velocity is measured: to the next picture, and across a gap
_WANDER, _SWERVE = 0.3, 1.5  # how far a person may be from where they are expected: in reaches, and more each second
_LOOK_SPREAD = 0.08
CLEAR = 0.62  # the clarity from which a figure is not vague
FEWEST_STIRS = 0.05  # of somebody alive, as a share of their sightings
_PATIENCE = 0.5, 3.0  # seconds, with a vague figure and with a clear one


class Tracklet:
    def __init__(self, first: Detection) -> None:
        self.seen, self.look = [first], first.look
        self.stirs = 0  # in how many of the sightings the picture changed there, with nobody else near
        self._apart = [first]  # the latest sightings in which nobody else was near

    @property
    def latest(self) -> Detection:
        return self.seen[-1]

    @property
    def is_lifeless(self) -> bool:
        """As a poster or a pile of clothes is, before a camera at rest."""
        watched = self.latest.time - self.seen[0].time > _PATIENCE[self.latest.clarity > CLEAR]
        return watched and self.stirs < FEWEST_STIRS * len(self.seen)

    def add(self, seen: Detection, crowded: bool, stirred: bool) -> None:
        self.seen.append(seen)
        if not crowded:
            self.stirs += stirred
            self._apart = [*self._apart[-15:], seen]
            blend = _LOOK_MEMORY * self.look + (1 - _LOOK_MEMORY) * seen.look
            self.look = np.where(np.isnan(blend), np.fmax(self.look, seen.look), blend)

    def add_earlier(self, earlier: list[Detection]) -> None:
        """They lead back from the latest, and replace what was seen meanwhile."""
        self.seen = [*(seen for seen in self.seen if seen.time < earlier[-1].time), *earlier[::-1], self.latest]
        self._apart, self.look = self.seen[-16:], usual_look(np.array([seen.look for seen in self.seen[-16:]]))

    def expected(self, time: float) -> np.ndarray:
        """The focus at which to look."""
        gap = time - self.latest.time > 2.5 * _DRIFT_SECONDS
        return _carried_on(self.seen, time, _COURSE_SECONDS if gap else _DRIFT_SECONDS, np.inf if gap else 0.7)

    def on_course(self, time: float) -> np.ndarray:
        """The focus, had they gone on as they did before they came near anybody."""
        recent = time - self._apart[-1].time < 1.5
        return _carried_on(self._apart if recent else self.seen, time, _COURSE_SECONDS, np.inf)

    def misfit(self, seen: Detection) -> float:
        """How unlikely it is that this is the same person: about 1 or less if it is."""
        since = min(seen.time - self._apart[-1].time, 1)
        astray = np.linalg.norm(seen.focus - self.on_course(seen.time), axis=1).mean() / self.latest.reach
        return float(astray / (_WANDER + _SWERVE * since)) + unlikeness(self.look, seen.look) / (2 * _LOOK_SPREAD)

    def liveliness(self) -> float:
        """How fast the limbs move, in reaches a second. Infinite until that is known."""
        if len(self.seen) < 3:
            return np.inf
        before, now = self.seen[-3], self.latest
        return (
            float(np.linalg.norm((now.pixels - before.pixels)[_LIMBS], axis=1).mean())
            / now.reach
            / (now.time - before.time)
        )


def _carried_on(seen: list[Detection], time: float, over: float, farthest: float) -> np.ndarray:
    latest = seen[-1]
    earlier = next((one for one in reversed(seen[-30:]) if latest.time - one.time > over - 1e-3), seen[-30:][0])
    drift = (latest.focus[0] - earlier.focus[0]) * (time - latest.time) / max(latest.time - earlier.time, over / 3)
    return latest.focus + drift.clip(-farthest * latest.reach, farthest * latest.reach)
