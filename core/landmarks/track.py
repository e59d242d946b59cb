"""One person's landmarks through a clip."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from ..signals import runs

LONGEST_GAP = 1.0  # seconds that the lift bridges; anything longer is an absence
_TRUSTED_SHARPNESS, _SHORTEST_DOUBT = 0.58, 0.8  # the second in seconds


@dataclass(frozen=True)
class Track:
    """One row for each picture in which the person was seen."""

    names: tuple[str, ...]
    times: np.ndarray  # (pictures,) seconds
    pixels: np.ndarray  # (pictures, names, 2)
    cues: np.ndarray  # (pictures, names, 3) as in `network.Reading`
    missed: np.ndarray  # (other pictures,) the times of those that were looked at in vain

    def without(self, rows: np.ndarray) -> "Track":
        missed = np.sort(np.r_[self.missed, self.times[rows]])
        return replace(self, times=self.times[~rows], pixels=self.pixels[~rows], cues=self.cues[~rows], missed=missed)

    def doubtful_stretches(self, start: float, stop: float) -> list[tuple[float, float]]:
        """The seconds in which the network mostly saw nobody, or a vague body that may be a wrong one."""
        times, trusted = self._trust()
        edges = np.r_[start, times[1:], stop]
        return [(edges[a], edges[b]) for a, b in runs(~trusted) if edges[b] - edges[a] >= _SHORTEST_DOUBT]

    def trusted_seconds(self) -> float:
        times, trusted = self._trust()
        return float(np.diff(times) @ trusted[1:])

    def _trust(self) -> tuple[np.ndarray, np.ndarray]:
        times = np.r_[self.times, self.missed]
        sharpness = np.r_[self.cues[..., 1].mean(1), np.zeros(len(self.missed))][times.argsort()]
        in_a_second = round(len(times) / (np.ptp(times) + 0.1))
        return np.sort(times), median_filter(sharpness, in_a_second | 1, mode="reflect") > _TRUSTED_SHARPNESS
