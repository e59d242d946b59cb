"""Google's BlazePose detector and landmark network."""

from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..base.signals import sigmoid
from ..model.network_specs import BLAZEPOSE_FULL
from .crops import apply, brightened, cut_square
from .downloads import DETECTOR, LANDMARKER
from .protocol import CROP_MARGIN, Reading
from .runtime import Runner, fastest_precision

_KEPT = [0, 2, 5, 7, 8, *range(11, 21), *range(23, 33)]  # BlazePose's numbers for `LANDMARKS`
_FOCUS = [33, 34]
_DETECTOR_SIDE, _CROP_SIDE, _HEAT_SIDE = 224, 256, 64
_WINDOW = np.mgrid[-3:4, -3:4].reshape(2, -1).T  # of heat around a point
_DETECTION_LOGIT = -0.5  # lenient, as the landmark network checks every detection
_ANCHORS = np.concatenate(
    [
        np.repeat((np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) * _DETECTOR_SIDE / cells, count, axis=0)
        for cells, count in ((28, 2), (14, 2), (7, 6))
    ]
)


class BlazePose:
    spec = BLAZEPOSE_FULL

    def __init__(self, models: Path, outlines: bool = False) -> None:
        """With `outlines`, readings have one. That takes a third longer."""
        precision = fastest_precision()
        trunk = partial(_trunk, outlines=outlines)
        self._landmarker = Runner(models / LANDMARKER, trunk, f"trunk {outlines}", precision)
        self._detector = Runner(models / DETECTOR, lambda whole: (whole.outputs, {}), "whole", precision, 127.5, 127.5)

    def detect(self, picture: np.ndarray, centre: np.ndarray, size: float) -> list[np.ndarray]:
        square, to_picture = cut_square(picture, centre, np.array([0, -size]), _DETECTOR_SIDE, cv2.BORDER_CONSTANT)
        boxes, logits = self._detector.run(square)
        likely = np.flatnonzero(logits[:, 0] > _DETECTION_LOGIT)
        faces = np.c_[_ANCHORS[likely] + boxes[likely, :2] - boxes[likely, 2:4] / 2, boxes[likely, 2:4]]
        kept = likely[list(cv2.dnn.NMSBoxes(faces.tolist(), sigmoid(logits[likely, 0]).tolist(), 0, 0.3))]
        return [apply(to_picture, _ANCHORS[index] + boxes[index, 4:8].reshape(2, 2)) for index in kept]

    def read(self, picture: np.ndarray, focus: np.ndarray) -> Reading:
        upward = 2 * CROP_MARGIN * (focus[1] - focus[0])
        crop, to_picture = cut_square(picture, focus[0], upward, _CROP_SIDE, cv2.BORDER_REPLICATE)
        features, presence, heat, *outline = self._landmarker.run(brightened(crop))
        head = self._landmarker.numbers
        found = np.einsum("pij,j->pi", head["weights"], features.ravel()) + head["bias"]
        points, sharpness = _refine(found[:-2, :2], heat)
        outlined = sigmoid(outline[0][..., 0]) if outline else None
        return Reading(
            presence=float(presence[0]),
            focus=apply(to_picture, found[-2:, :2]),
            pixels=apply(to_picture, points).astype("f4"),
            visibility=sigmoid(found[:-2, 2]).astype("f4"),
            sharpness=sharpness.astype("f4"),
            depth=found[:-2, 3].astype("f4"),
            outline=outlined,
        )


def _trunk(whole: Any, outlines: bool) -> tuple[list[Any], dict[str, np.ndarray]]:
    """The last layer loses centimetres in bf16, so the network stops short of it and numpy does it in f32.

    Of that layer, the rows are kept that give each point's x, y, visibility and depth.
    """
    features, weights, bias = _last_layer(whole.output("Identity"))
    _, world_weights, world_bias = _last_layer(whole.output("Identity_4"))
    points = np.array(_KEPT + _FOCUS)[:, None]
    rows, depths = 5 * points + [0, 1, 3], 3 * points + 2
    head = {
        "weights": np.hstack([weights[rows], world_weights[depths]]),
        "bias": np.hstack([bias[rows], world_bias[depths]]),
    }
    return [features, *(whole.output(f"Identity_{number}") for number in (1, 3, 2)[: 2 + outlines])], head


def _last_layer(output: Any) -> tuple[Any, np.ndarray, np.ndarray]:
    """The input, weights and bias of the convolution that makes this output."""

    def constant(source: Any) -> np.ndarray:
        node = source.get_node()
        return node.get_data().astype("f4") if node.get_type_name() == "Constant" else constant(node.input_value(0))

    add = output.get_node()
    while add.get_type_name() != "Add":
        add = add.input_value(0).get_node()
    convolution, bias = add.input_value(0).get_node(), constant(add.input_value(1)).ravel()
    return convolution.input_value(0), constant(convolution.input_value(1)).reshape(len(bias), -1), bias


def _refine(points: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move each point to the middle of the heat around it, as far as that heat is sure. Also gives that sureness."""
    cell = _CROP_SIDE / _HEAT_SIDE
    cells = np.rint(points / cell).astype(int)[:, None] + _WINDOW
    inside = cells.clip(0, _HEAT_SIDE - 1)
    warmth = sigmoid(heat[inside[..., 1], inside[..., 0], np.array(_KEPT)[:, None]]) * (cells == inside).all(-1)
    middle = cell * np.einsum("pw,pwi->pi", warmth, cells) / (warmth.sum(1, keepdims=True) + 1e-9)
    peak = warmth.max(1)
    return points + np.clip((peak[:, None] - 0.1) / 0.3, 0, 1) * (middle - points), peak
