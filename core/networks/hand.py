"""Google's hand landmark network."""

from pathlib import Path

import cv2
import numpy as np

from .crops import apply, brightened, cut_square
from .downloads import HAND
from .runtime import Runner

_SIDE = 224


class HandNetwork:
    def __init__(self, models: Path) -> None:
        names = "Identity", "Identity_1", "Identity_2", "Identity_3"
        self._runner = Runner(models / HAND, lambda whole: (list(map(whole.output, names)), {}), "whole", "f32")

    def read(self, picture: np.ndarray, centre: np.ndarray, upward: np.ndarray) -> tuple[np.ndarray, float, float]:
        """The points of the hand in a square, and the chances that there is one and that it is a right one."""
        crop, to_picture = cut_square(picture, centre, upward, _SIDE, cv2.BORDER_REPLICATE)
        flat, presence, right, metric = self._runner.run(brightened(crop))
        pixels, metric = apply(to_picture, flat.reshape(-1, 3)[:, :2]), metric.reshape(-1, 3)
        scale = np.sqrt(pixels.var(0).sum() / (metric[:, :2].var(0).sum() + 1e-12))  # its depths in pixels are too flat
        return np.c_[pixels, scale * (metric[:, 2] - metric[0, 2])], float(presence[0]), float(right[0])
