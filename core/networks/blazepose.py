"""Google's BlazePose detector and landmark networks."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..base.signals import sigmoid
from ..model.network_specs import BLAZEPOSE_FULL, BLAZEPOSE_HEAVY
from .crops import apply, brightened, cut_square
from .downloads import DETECTOR, HEAVY, LANDMARKER
from .layers import last_layer
from .protocol import CROP_MARGIN, Image, Reading
from .runtime import Runner, fastest_precision, runs_8_bits
from .slimming import slim

_DETECTOR_SIDE = 224  # pixels
_DETECTOR_GRIDS = (28, 2), (14, 2), (7, 6)  # the cells along a side, and the anchors in each
_DETECTOR_MIDDLE_LEVEL = 127.5  # it takes levels from -1 to 1
_DETECTION_LOGIT = -0.5  # lenient, as the landmark network checks every detection
_SAME_FACE = 0.3  # the intersection over union of two boxes

_CROP_SIDE = 256  # pixels
_HEAT_SIDE = 64  # cells of a heat map
_KEPT = [0, 2, 5, 7, 8, *range(11, 21), *range(23, 33)]  # BlazePose's numbers for the landmarks of its spec
_FOCUS = [33, 34]  # and for the two points of the focus
_HEAT_WINDOW = np.mgrid[-3:4, -3:4].reshape(2, -1).T  # (cells, 2) offsets around a point
_HEAT_IGNORED = 0.1  # a peak up to this leaves a point where the network regressed it
_HEAT_BELIEVED = 0.4  # from this on, the heat map alone places it

# These powers bring the heavy network's cues onto the quick one's scales. They were fitted on the tests' renders.
_HEAVY_SHARPNESS_POWER = 1.15  # for the same error at the same sharpness
_HEAVY_VISIBILITY_POWER = 0.55  # for the same quantiles

# The names of the landmark network's outputs.
_POINTS = "Identity"  # x, y, z, visibility and presence of each
_PRESENCE = "Identity_1"
_OUTLINE = "Identity_2"
_HEAT = "Identity_3"
_WORLD_POINTS = "Identity_4"  # x, y and z of each, in metres


def _anchors(cells: int, count: int) -> np.ndarray:
    """(cells * cells * count, 2): the middle of each cell of one of the detector's grids, row by row."""
    columns_and_rows = np.mgrid[:cells, :cells][::-1].reshape(2, -1).T
    return np.repeat((columns_and_rows + 0.5) * _DETECTOR_SIDE / cells, count, axis=0)


_ANCHORS = np.concatenate([_anchors(*grid) for grid in _DETECTOR_GRIDS])


class _Landmarker:
    """Both sizes of the landmark network have the same inputs and outputs."""

    def __init__(self, file: Path, outlines: bool, in_8_bits: bool) -> None:
        trim = partial(_trunk, file=file, outlines=outlines, in_8_bits=in_8_bits)
        self._landmarker = Runner(file, trim, f"trunk {outlines} {in_8_bits}", fastest_precision())

    def read(self, picture: Image, focus: np.ndarray) -> Reading:
        upward = 2 * CROP_MARGIN * (focus[1] - focus[0])
        crop, to_picture = cut_square(picture, focus[0], upward, _CROP_SIDE)
        features, presence, heat, *outline = self._landmarker.run(brightened(crop))
        numbers = self._landmarker.numbers
        regressed = np.einsum("pij,j->pi", numbers["weights"], features.ravel()) + numbers["bias"]
        landmarks = regressed[: len(_KEPT)]  # the columns are x, y, visibility and depth
        own_focus = regressed[len(_KEPT) :]
        points, sharpness = _refined(landmarks[:, :2], heat)
        return Reading(
            presence=float(presence[0]),
            focus=apply(to_picture, own_focus[:, :2]),
            pixels=apply(to_picture, points).astype("f4"),
            visibility=sigmoid(landmarks[:, 2]).astype("f4"),
            sharpness=sharpness.astype("f4"),
            depth=landmarks[:, 3].astype("f4"),
            square=crop,
            to_picture=to_picture,
            outline=sigmoid(outline[0][..., 0]) if outline else None,
        )


class BlazePose(_Landmarker):
    """The quick network, a `PoseNetwork`."""

    spec = BLAZEPOSE_FULL

    def __init__(self, models: Path, outlines: bool = False) -> None:
        """With `outlines`, readings have one. That takes a third longer."""
        super().__init__(models / LANDMARKER, outlines, in_8_bits=False)
        self._arguments = models, outlines
        level = _DETECTOR_MIDDLE_LEVEL
        self._detector = Runner(
            models / DETECTOR, lambda whole: (whole.outputs, {}), "whole", fastest_precision(), level, level
        )

    def __reduce__(self) -> tuple[type, tuple[Path, bool]]:
        """Another process loads it for itself."""
        return BlazePose, self._arguments

    def detect(self, picture: Image, centre: np.ndarray, size: float) -> list[np.ndarray]:
        square, to_picture = cut_square(picture, centre, np.array([0, -size]), _DETECTOR_SIDE, black_outside=True)
        regressed, logits = self._detector.run(square)  # from each anchor: a face's middle and size, then the focus
        likely = np.flatnonzero(logits[:, 0] > _DETECTION_LOGIT)
        face_sizes = regressed[likely, 2:4]
        faces = np.c_[_ANCHORS[likely] + regressed[likely, :2] - face_sizes / 2, face_sizes]
        distinct = cv2.dnn.NMSBoxes(faces.tolist(), sigmoid(logits[likely, 0]).tolist(), 0, _SAME_FACE)
        foci = (_ANCHORS[index] + regressed[index, 4:8].reshape(2, 2) for index in likely[list(distinct)])
        return [apply(to_picture, focus) for focus in foci]


class HeavyBlazePose(_Landmarker):
    """A `Landmarker` that takes three times as long, and makes fewer gross mistakes."""

    spec = BLAZEPOSE_HEAVY

    def __init__(self, models: Path) -> None:
        super().__init__(models / HEAVY, outlines=False, in_8_bits=runs_8_bits())

    def read(self, picture: Image, focus: np.ndarray) -> Reading:
        reading = super().read(picture, focus)
        return replace(
            reading,
            sharpness=reading.sharpness**_HEAVY_SHARPNESS_POWER,
            visibility=reading.visibility**_HEAVY_VISIBILITY_POWER,
        )


def _trunk(whole: Any, file: Path, outlines: bool, in_8_bits: bool) -> tuple[list[Any], dict[str, np.ndarray]]:
    """Of the last layer, the rows are kept that give each point's x, y, visibility and depth."""
    slim(whole, file, in_8_bits)
    features, weights, bias = last_layer(whole.output(_POINTS))
    _, world_weights, world_bias = last_layer(whole.output(_WORLD_POINTS))
    points = np.array(_KEPT + _FOCUS)[:, None]
    rows = 5 * points + [0, 1, 3]
    depth_rows = 3 * points + 2
    numbers = {
        "weights": np.hstack([weights[rows], world_weights[depth_rows]]),
        "bias": np.hstack([bias[rows], world_bias[depth_rows]]),
    }
    names = [_PRESENCE, _HEAT, _OUTLINE] if outlines else [_PRESENCE, _HEAT]
    return [features, *map(whole.output, names)], numbers


def _refined(points: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`points` (landmarks, 2) moved towards the centroid of the heat around each, and that heat's peak (landmarks,).

    `heat` (rows, columns, BlazePose's points) holds logits.
    """
    cell_side = _CROP_SIDE / _HEAT_SIDE
    cells = np.rint(points / cell_side).astype(int)[:, None] + _HEAT_WINDOW
    clipped = cells.clip(0, _HEAT_SIDE - 1)
    logits = heat[clipped[..., 1], clipped[..., 0], np.array(_KEPT)[:, None]]
    weights = np.where((cells == clipped).all(-1), sigmoid(logits), 0)
    centroids = cell_side * np.einsum("pw,pwi->pi", weights, cells) / (weights.sum(1, keepdims=True) + 1e-9)
    peaks = weights.max(1)
    belief = np.interp(peaks, (_HEAT_IGNORED, _HEAT_BELIEVED), (0, 1))
    return points + belief[:, None] * (centroids - points), peaks
