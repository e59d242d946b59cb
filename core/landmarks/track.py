"""One person's landmarks through a clip."""

from dataclasses import dataclass

import numpy as np

LONGEST_GAP = 1.0  # seconds that the lift bridges; anything longer is an absence


@dataclass(frozen=True)
class Track:
    """One row for each picture in which the person was seen."""

    names: tuple[str, ...]
    times: np.ndarray  # (pictures,) seconds
    pixels: np.ndarray  # (pictures, names, 2)
    cues: np.ndarray  # (pictures, names, 3) as in `network.Reading`
    missed: np.ndarray  # (other pictures,) the times of those that were looked at in vain
