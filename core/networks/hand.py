"""Google's hand landmark network."""

from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.signals import sigmoid
from ..model.hand_keypoints import POINTS
from .crops import apply, brightened, cut_square
from .downloads import HAND
from .layers import last_layer
from .protocol import Image
from .runtime import Runner, fastest_precision
from .slimming import slim

_CROP_SIDE = 224  # pixels
_OUTPUTS = "Identity", "Identity_3", "Identity_1", "Identity_2"  # points in the crop and in metres, presence, side


class HandReading(NamedTuple):
    points: np.ndarray  # (points, 3) pixels, and the depth behind the wrist in pixels
    presence: float  # the probability that there is a hand
    right: float  # and that it is a right one


class HandNetwork:
    def __init__(self, models: Path) -> None:
        self._runner = Runner(models / HAND, partial(_trunk, file=models / HAND), "trunk", fastest_precision())

    def read(self, picture: Image, centre: np.ndarray, upward: np.ndarray) -> HandReading:
        """The hand in the square that has this `centre` (2,) and this `upward` edge (2,)."""
        crop, to_picture = cut_square(picture, centre, upward, _CROP_SIDE)
        (features,) = self._runner.run(brightened(crop))
        outputs = np.einsum("ij,j->i", self._runner.numbers["weights"], features) + self._runner.numbers["bias"]
        in_crop, metres = outputs[:-2].reshape(2, POINTS, 3)
        presence, right = sigmoid(outputs[-2:]).tolist()
        pixels = apply(to_picture, in_crop[:, :2])
        # The depths that come with the crop's points are too flat, so the metric ones are scaled to pixels.
        pixels_per_metre = np.sqrt(pixels.var(0).sum() / (metres[:, :2].var(0).sum() + 1e-12))
        depths = pixels_per_metre * (metres[:, 2] - metres[0, 2])
        return HandReading(np.column_stack([pixels, depths]), presence, right)


def _trunk(whole: Any, file: Path) -> tuple[list[Any], dict[str, np.ndarray]]:
    """The four outputs' last layers take the same features, and become one."""
    slim(whole, file, in_8_bits=False)
    features, weights, biases = zip(*(last_layer(whole.output(name)) for name in _OUTPUTS))
    return [features[0]], {"weights": np.concatenate(weights), "bias": np.concatenate(biases)}
