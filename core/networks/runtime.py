"""Running a network on OpenVINO."""

import hashlib
import io
import os
import sys
import threading
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..base.errors import FootfallError
from ..base.files import replacing
from ..base.folders import cache_folder
from .downloads import SHA256
from .protocol import STREAMS

# OpenVINO's model converter, which we do not use, is what loads its telemetry. OpenVINO imports without it.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
import openvino as ov  # noqa: E402

_STARTING = threading.Lock()  # two threads that make a process's first inference at once deadlock
Trim = Callable[[Any], tuple[list[Any], dict[str, np.ndarray]]]  # from a model to its outputs, and numbers to keep


@cache
def _core() -> Any:
    return ov.Core()


def fastest_precision() -> str:
    """bf16 where the processor has it, else f32. Left to itself, OpenVINO would take f16 on ARM, which is untested."""
    has_bf16 = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return os.environ.get("FOOTFALL_PRECISION") or ("bf16" if has_bf16 else "f32")


class Runner:
    """A compiled network that takes bytes, with one request for each thread that calls it.

    Compiling takes five times as long as loading the result, so that is kept. `variant` names what `trim` does.
    """

    def __init__(
        self, path: Path, trim: Trim, variant: str, precision: str, mean: float = 0, scale: float = 255
    ) -> None:
        config = {
            "NUM_STREAMS": STREAMS,
            "INFERENCE_NUM_THREADS": os.cpu_count() or STREAMS,
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": precision,
        }
        processor = [_core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
        key = hashlib.sha256(
            str([SHA256[path.name], variant, config, processor, ov.get_version()]).encode()
        ).hexdigest()
        kept = cache_folder() / "compiled" / f"{path.stem}-{key[:16]}.npz"
        with _STARTING:
            loaded = _load(kept, config)
            self._compiled, self.numbers = loaded or _compile(path, trim, mean, scale, config, kept)
            self._thread, side = threading.local(), self._compiled.input().shape[1]
            self.run(np.zeros((side, side, 3), np.uint8))

    def run(self, square: np.ndarray) -> list[np.ndarray]:
        """The outputs, valid until this thread's next call."""
        if not hasattr(self._thread, "request"):
            self._thread.request = self._compiled.create_infer_request()
        outputs = self._thread.request.infer(square[None], share_inputs=True, share_outputs=True)
        return [output[0] for output in outputs.to_tuple()]


def _compile(
    path: Path, trim: Trim, mean: float, scale: float, config: dict, kept: Path | None
) -> tuple[Any, dict[str, np.ndarray]]:
    whole = _core().read_model(path)
    outputs, numbers = trim(whole)
    steps = ov.preprocess.PrePostProcessor(ov.Model(outputs, whole.get_parameters()))
    steps.input().tensor().set_element_type(ov.Type.u8)
    steps.input().preprocess().convert_element_type(ov.Type.f32).mean(mean).scale(scale)
    compiled = _core().compile_model(steps.build(), "CPU", config)
    if kept:
        with suppress(FootfallError, OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            with replacing(kept) as scratch, scratch.open("wb") as file:
                np.savez(file, compiled=np.frombuffer(compiled.export_model().getbuffer(), np.uint8), **numbers)
    return compiled, numbers


def _load(kept: Path, config: dict) -> tuple[Any, dict[str, np.ndarray]] | None:
    with suppress(OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile), np.load(kept) as stored:
        numbers = dict(stored)
        return _core().import_model(io.BytesIO(numbers.pop("compiled")), "CPU", config), numbers
    return None
