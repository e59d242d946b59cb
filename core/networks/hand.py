"""Google's hand landmark network."""

from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from .crops import apply, brightened, cut_square
from .downloads import HAND
from .runtime import Runner

_CROP_SIDE = 224  # pixels
_OUTPUTS = "Identity", "Identity_1", "Identity_2", "Identity_3"  # points in the crop, presence, side, points in metres


class HandReading(NamedTuple):
    points: np.ndarray  # (points, 3) pixels, and the depth behind the wrist in pixels
    presence: float  # the probability that there is a hand
    right: float  # and that it is a right one


class HandNetwork:
    def __init__(self, models: Path) -> None:
        self._runner = Runner(models / HAND, _all_outputs, "whole", "f32")

    def read(self, picture: np.ndarray, centre: np.ndarray, upward: np.ndarray) -> HandReading:
        """The hand in the square that has this `centre` (2,) and this `upward` edge (2,)."""
        crop, to_picture = cut_square(picture, centre, upward, _CROP_SIDE, cv2.BORDER_REPLICATE)
        in_crop, presence, right, in_metres = self._runner.run(brightened(crop))
        pixels = apply(to_picture, in_crop.reshape(-1, 3)[:, :2])
        # The depths that come with the crop's points are too flat, so the metric ones are scaled to pixels.
        metres = in_metres.reshape(-1, 3)
        pixels_per_metre = np.sqrt(pixels.var(0).sum() / (metres[:, :2].var(0).sum() + 1e-12))
        depths = pixels_per_metre * (metres[:, 2] - metres[0, 2])
        return HandReading(np.c_[pixels, depths], float(presence[0]), float(right[0]))


def _all_outputs(model: Any) -> tuple[list[Any], dict[str, np.ndarray]]:
    return [model.output(name) for name in _OUTPUTS], {}
