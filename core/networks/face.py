"""Google's face mesh network, with attention to the lips and the eyes."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.signals import sigmoid
from ..model.face_keypoints import MESH_NUMBERS
from . import attention
from .crops import apply, brightened, cut_square
from .downloads import FACE
from .protocol import Image
from .runtime import Runner

_CROP_SIDE = 192  # pixels
_MESH_POINTS = 468
_IRIS_POINTS = 5  # of each eye; they follow the mesh's, the right eye's first
_KEPT = np.array(MESH_NUMBERS)
# The network's names for its outputs. Its left is the picture's, and so the performer's right.
_WHOLE = "conv_faceflag", "output_mesh_identity", "output_left_iris", "output_right_iris"
_REFINED = {
    "output_lips": attention.LIPS,
    "output_left_eye": attention.RIGHT_EYE,
    "output_right_eye": attention.LEFT_EYE,
}
_REFINED_NUMBERS = np.concatenate(list(_REFINED.values()))
_LID_POINTS = np.array([attention.RIGHT_EYE[:16], attention.LEFT_EYE[:16]])


class FaceReading(NamedTuple):
    points: np.ndarray  # (POINTS, 3) as in `FaceKeypoints`
    presence: float  # the probability that there is a face


class FaceNetwork:
    def __init__(self, models: Path) -> None:
        self._runner = Runner(models / FACE, _all_outputs, "whole", "f32", extensions=attention.extensions)

    def read(self, picture: Image, centre: np.ndarray, upward: np.ndarray) -> FaceReading:
        """The face in the square that has this `centre` (2,) and this `upward` edge (2,)."""
        crop, to_picture = cut_square(picture, centre, upward, _CROP_SIDE)
        presence, rough, right_iris, left_iris, *refined = (one.ravel() for one in self._runner.run(brightened(crop)))
        mesh = np.zeros((_MESH_POINTS + 2 * _IRIS_POINTS, 3), "f4")
        mesh[:_MESH_POINTS] = rough.reshape(-1, 3)
        mesh[_REFINED_NUMBERS, :2] = np.concatenate(refined).reshape(-1, 2)
        irises = mesh[_MESH_POINTS::_IRIS_POINTS]  # their centres
        irises[:, :2] = right_iris[:2], left_iris[:2]
        irises[:, 2] = mesh[_LID_POINTS, 2].mean(1)

        kept = mesh[_KEPT]
        depths = kept[:, 2] * np.hypot(*upward) / _CROP_SIDE
        return FaceReading(np.c_[apply(to_picture, kept[:, :2]), depths].astype("f4"), float(sigmoid(presence[0])))


def _all_outputs(model: Any) -> tuple[list[Any], dict[str, np.ndarray]]:
    return [model.output(name) for name in (*_WHOLE, *_REFINED)], {}
