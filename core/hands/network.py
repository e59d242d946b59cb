"""Google's hand landmark network."""

from pathlib import Path

import cv2
import numpy as np

from ..landmarks.crops import apply, brightened, cut_square
from ..landmarks.models import HAND
from ..landmarks.runtime import Runner, read_network

_SIDE = 224


class HandNetwork:
    def __init__(self, models: Path) -> None:
        whole = read_network(models / HAND)
        self._runner = Runner(whole, [whole.output(name) for name in ("Identity", "Identity_1", "Identity_2")], "f32")

    def read(self, picture: np.ndarray, centre: np.ndarray, upward: np.ndarray) -> tuple[np.ndarray, float, float]:
        """The points of the hand in a square, and the chances that there is one and that it is a right one."""
        crop, to_picture = cut_square(picture, centre, upward, _SIDE, cv2.BORDER_REPLICATE)
        points, presence, right = self._runner.run(brightened(crop))
        points = points.reshape(-1, 3)
        depths = (points[:, 2] - points[0, 2]) * np.hypot(*upward) / _SIDE
        return np.c_[apply(to_picture, points[:, :2]), depths], float(presence[0]), float(right[0])
