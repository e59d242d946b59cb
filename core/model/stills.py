"""Where the picture does not change."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Stills:
    times: np.ndarray  # (stretches, 2) of the first and the last picture of each

    def during(self, start: float, stop: float) -> "Stills":
        clipped = self.times.clip(start, stop)
        return Stills(clipped[clipped[:, 1] > clipped[:, 0]])

    def retimed(self, speed: float) -> "Stills":
        return Stills(self.times / speed)

    def mirrored(self, width: int) -> "Stills":
        return self
