"""Google's BlazePose detector and landmark network, on OpenVINO."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.special import expit

from .models import DETECTOR, LANDMARKER
from .network import Reading

# OpenVINO's model converter, which we do not use, is what loads its telemetry. OpenVINO imports without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402

_KEPT = [0, 2, 5, 7, 8, *range(11, 21), *range(23, 33)]  # BlazePose's numbers for `network.NAMES`
_FOCUS = [33, 34]
_DETECTOR_SIDE, _CROP_SIDE, _HEAT_SIDE = 224, 256, 64
_CROP_MARGIN = 1.25
_DETECTION_LOGIT = -0.5  # lenient, as the landmark network checks every detection
_ANCHORS = np.concatenate(
    [
        np.repeat((np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) * _DETECTOR_SIDE / cells, count, axis=0)
        for cells, count in ((28, 2), (14, 2), (7, 6))
    ]
)


class BlazePose:
    def __init__(self, models: Path, streams: int = 2, threads: int | None = None) -> None:
        core = ov.Core()
        config: dict[str, Any] = {
            "NUM_STREAMS": streams,
            "INFERENCE_NUM_THREADS": threads or os.cpu_count() or streams,
            "ENABLE_CPU_PINNING": False,
        }
        # bf16 where the processor has it. ARM's own default, f16, is untested with these weights.
        fast = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        config["INFERENCE_PRECISION_HINT"] = os.environ.get("FOOTFALL_PRECISION", "bf16" if fast else "f32")

        whole = core.read_model(models / LANDMARKER)
        # The last layer loses centimetres in bf16, so the network stops short of it and numpy does it in f32.
        features, *self._image_head = _last_layer(whole.output("Identity"))
        _, *self._world_head = _last_layer(whole.output("Identity_4"))
        trunk = ov.Model([features, whole.output("Identity_1"), whole.output("Identity_3")], whole.get_parameters())
        with ThreadPoolExecutor(1) as pool:
            detector = pool.submit(lambda: _Runner(core, core.read_model(models / DETECTOR), config, 127.5, 127.5))
            self._landmarker, self._detector = _Runner(core, trunk, config, 0, 255), detector.result()
        # Two threads that make their first inference at once deadlock in OpenVINO's binding.
        self._landmarker.run(np.zeros((_CROP_SIDE, _CROP_SIDE, 3), np.uint8))

    def detect(self, picture: np.ndarray, centre: np.ndarray, size: float) -> list[np.ndarray]:
        square, to_picture = _cut(picture, centre, np.array([0, -size]), _DETECTOR_SIDE, cv2.BORDER_CONSTANT)
        boxes, logits = self._detector.run(square)
        likely = np.flatnonzero(logits[:, 0] > _DETECTION_LOGIT)
        faces = np.c_[_ANCHORS[likely] + boxes[likely, :2] - boxes[likely, 2:4] / 2, boxes[likely, 2:4]]
        kept = likely[list(cv2.dnn.NMSBoxes(faces.tolist(), expit(logits[likely, 0]).tolist(), 0, 0.3))]
        return [_apply(to_picture, _ANCHORS[index] + boxes[index, 4:8].reshape(2, 2)) for index in kept]

    def read(self, picture: np.ndarray, focus: np.ndarray) -> Reading:
        upward = 2 * _CROP_MARGIN * (focus[1] - focus[0])
        crop, to_picture = _cut(picture, focus[0], upward, _CROP_SIDE, cv2.BORDER_REPLICATE)
        features, presence, heat = self._landmarker.run(_brightened(crop))
        image, world = (
            (np.einsum("ij,j", weights, features.ravel()) + bias).reshape(39, -1)
            for weights, bias in (self._image_head, self._world_head)
        )
        points, sharpness = _refine(image[_KEPT, :2], heat)
        cues = np.c_[expit(image[_KEPT, 3]), sharpness, world[_KEPT, 2]]
        return Reading(float(presence[0]), _apply(to_picture, image[_FOCUS, :2]), _apply(to_picture, points), cues)


class _Runner:
    """A compiled network that takes bytes, with one request for each thread that calls it."""

    def __init__(self, core: Any, model: Any, config: dict[str, Any], mean: float, scale: float) -> None:
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8)
        steps.input().preprocess().convert_element_type(ov.Type.f32).mean(mean).scale(scale)
        self._compiled = core.compile_model(steps.build(), "CPU", config)
        self._thread = threading.local()

    def run(self, square: np.ndarray) -> list[np.ndarray]:
        """The outputs, valid until this thread's next call."""
        if not hasattr(self._thread, "request"):
            self._thread.request = self._compiled.create_infer_request()
        outputs = self._thread.request.infer(square[None], share_inputs=True, share_outputs=True)
        return [output[0] for output in outputs.to_tuple()]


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


def _cut(
    picture: np.ndarray, centre: np.ndarray, upward: np.ndarray, side: int, border: int
) -> tuple[np.ndarray, np.ndarray]:
    """The square whose height is the vector `upward`, and the affine map from its edge-based coordinates to pixels."""
    axes = np.array([[-upward[1], -upward[0]], [upward[0], -upward[1]]]) / side
    to_picture = np.c_[axes, centre - axes @ [side / 2, side / 2]]
    fine = 2 if np.hypot(*upward) > 4 * side else 1  # large squares would alias
    sampling = np.c_[axes / fine, to_picture[:, 2] + axes @ [0.5, 0.5] / fine]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(picture, sampling, (side * fine, side * fine), flags=flags, borderMode=border)
    return cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA), to_picture


def _brightened(crop: np.ndarray) -> np.ndarray:
    """The network sees less in the dark."""
    highlights = np.percentile(crop[40:-40:8, 64:-64:8], 95)
    return cv2.convertScaleAbs(crop, alpha=float(np.clip(200 / (highlights + 1), 1, 3)))


def _apply(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ affine[:, :2].T + affine[:, 2]


def _refine(points: np.ndarray, heat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move each point to the middle of the heat around it, as far as that heat is sure. Also gives that sureness."""
    cell = _CROP_SIDE / _HEAT_SIDE
    window = np.mgrid[-3:4, -3:4].reshape(2, -1).T
    cells = np.rint(points / cell).astype(int)[:, None] + window
    inside = cells.clip(0, _HEAT_SIDE - 1)
    warmth = expit(heat[inside[..., 1], inside[..., 0], np.array(_KEPT)[:, None]]) * (cells == inside).all(-1)
    middle = cell * np.einsum("pw,pwi->pi", warmth, cells) / (warmth.sum(1, keepdims=True) + 1e-9)
    peak = warmth.max(1)
    return points + np.clip((peak[:, None] - 0.1) / 0.3, 0, 1) * (middle - points), peak
