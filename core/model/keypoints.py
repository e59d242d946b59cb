"""One person's landmarks through a clip."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..base.signals import runs
from .cuts import Cut
from .humanoid import SIDES

_PAIRED = ("Eye", "Ear", "Arm", "ForeArm", "Hand", "Pinky", "Index", "UpLeg", "Leg", "Foot", "Heel", "Toe")
NAMES = ("Nose", *(side + name for name in _PAIRED for side in SIDES))
LONGEST_GAP = 1.0  # seconds that the lift bridges; anything longer is an absence
_TRUSTED_SHARPNESS, _SHORTEST_DOUBT = 0.58, 0.8  # the second in seconds
_TRUST_RATE = 31  # steps a second; odd, for the median


@dataclass(frozen=True)
class Track:
    """One row for each picture in which the person was seen."""

    names: tuple[str, ...]
    times: np.ndarray  # (pictures,) seconds
    pixels: np.ndarray  # (pictures, names, 2)
    cues: np.ndarray  # (pictures, names, 3) as in `network.Reading`
    missed: np.ndarray  # (other pictures,) the times of those that were looked at in vain
    cuts: tuple[Cut, ...] = ()  # all of the clip's

    def during(self, start: float, stop: float) -> "Track":
        rows, missed = (slice(*np.searchsorted(times, [start, stop])) for times in (self.times, self.missed))
        return Track(self.names, self.times[rows], self.pixels[rows], self.cues[rows], self.missed[missed], self.cuts)

    def without(self, rows: np.ndarray) -> "Track":
        missed = np.sort(np.r_[self.missed, self.times[rows]])
        return replace(self, times=self.times[~rows], pixels=self.pixels[~rows], cues=self.cues[~rows], missed=missed)

    def doubtful_stretches(self, start: float, stop: float) -> list[tuple[float, float]]:
        """The seconds in which the network mostly saw nobody, or a vague body that may be a wrong one."""
        times, trusted = self._trust()
        edges = np.r_[start, times[1:], stop]
        return [(edges[a], edges[b]) for a, b in runs(~trusted) if edges[b] - edges[a] >= _SHORTEST_DOUBT]

    def trusted_seconds(self) -> float:
        if not len(self.times):
            return 0
        times, trusted = self._trust()
        return float(np.diff(times) @ trusted[1:])

    def _trust(self) -> tuple[np.ndarray, np.ndarray]:
        """Even steps of time, and whether the landmarks around each are sharp."""
        times = np.r_[self.times, self.missed]
        sharpness = np.r_[self.cues[..., 1].mean(1), np.zeros(len(self.missed))][times.argsort()]
        steps = np.arange(times.min(), times.max() + 1e-6, 1 / _TRUST_RATE)
        sharpness = np.interp(steps, np.sort(times), sharpness)
        return steps, scipy.ndimage.median_filter(sharpness, _TRUST_RATE, mode="reflect") > _TRUSTED_SHARPNESS


def joined_tracks(parts: list[Track]) -> Track:
    """They follow each other in time."""
    columns = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in ("times", "pixels", "cues", "missed")
    }
    return replace(parts[0], **columns)
