"""Running a network on OpenVINO."""

import os
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

# OpenVINO's model converter, which we do not use, is what loads its telemetry. OpenVINO imports without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402

_STREAMS = 2


@cache
def _core() -> Any:
    return ov.Core()


def read_network(path: Path) -> Any:
    return _core().read_model(path)


def fastest_precision() -> str:
    """bf16 where the processor has it, else f32. Left to itself, OpenVINO would take f16 on ARM, which is untested."""
    return os.environ.get("FOOTFALL_PRECISION") or (
        "bf16" if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"
    )


class Runner:
    """A compiled network that takes bytes, with one request for each thread that calls it."""

    def __init__(self, model: Any, outputs: list[Any], precision: str, mean: float = 0, scale: float = 255) -> None:
        side = model.input().shape[1]
        steps = ov.preprocess.PrePostProcessor(ov.Model(outputs, model.get_parameters()))
        steps.input().tensor().set_element_type(ov.Type.u8)
        steps.input().preprocess().convert_element_type(ov.Type.f32).mean(mean).scale(scale)
        config = {
            "NUM_STREAMS": _STREAMS,
            "INFERENCE_NUM_THREADS": os.cpu_count() or _STREAMS,
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": precision,
        }
        self._compiled = _core().compile_model(steps.build(), "CPU", config)
        self._thread = threading.local()
        self.run(np.zeros((side, side, 3), np.uint8))  # two threads that make the first inference at once deadlock

    def run(self, square: np.ndarray) -> list[np.ndarray]:
        """The outputs, valid until this thread's next call."""
        if not hasattr(self._thread, "request"):
            self._thread.request = self._compiled.create_infer_request()
        outputs = self._thread.request.infer(square[None], share_inputs=True, share_outputs=True)
        return [output[0] for output in outputs.to_tuple()]
