"""Running a network on OpenVINO."""

import hashlib
import io
import logging
import threading
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import FootfallError
from ..base.files import replacing
from ..base.folders import cache_folder
from ..base.parallel import CORES
from ..base.version import build_of
from .downloads import SHA256
from .openvino_api import core, ov
from .precision import named_precision

logger = logging.getLogger(__name__)

# From a whole OpenVINO model to the outputs to compute, and any of its weights that the caller wants as arrays.
Trim = Callable[[Any], tuple[list[Any], dict[str, np.ndarray]]]

_UNUSABLE_CACHE = (OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile)
_STARTING = threading.Lock()  # two threads that make a process's first inference at once deadlock


class _Compiled(NamedTuple):
    model: Any
    numbers: dict[str, Any]  # the arrays that its `Trim` gave


def fastest_precision() -> str:
    """The one that the user names, else bf16 where OpenVINO would choose it, else f32.

    On ARM OpenVINO would choose f16, in which the networks have not been tested.
    """
    return named_precision() or ("bf16" if _processor("INFERENCE_PRECISION_HINT") == ov.Type.bf16 else "f32")


def runs_8_bits() -> bool:
    """Whether layers may run on bytes. Every processor with bf16 has the VNNI instructions that this needs."""
    return fastest_precision() == "bf16" and _processor("INFERENCE_PRECISION_HINT") == ov.Type.bf16


class Runner:
    """A compiled network. It reads as many images at once as there are cores, each on one, for any calling threads.

    The network is given `(pixel - mean) / scale`. `numbers` holds the arrays that `trim` gave. `extensions` makes
    converters for any operators in the file that OpenVINO lacks.

    The compiled form is cached, under a key that includes `variant`, which must name what `trim` does. OpenVINO's own
    cache would have to read and trim the model on each start, which takes several times as long as loading ours.
    """

    def __init__(
        self,
        path: Path,
        trim: Trim,
        variant: str,
        precision: str,
        mean: float = 0,
        scale: float = 255,
        extensions: Callable[[], list[Any]] = list,
    ) -> None:
        config = {
            "NUM_STREAMS": CORES,
            "INFERENCE_NUM_THREADS": CORES,
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": precision,
        }
        cached = _cache_file(path, [variant, mean, scale, precision])
        logger.debug("%s (%s) runs in %s on %s", path.name, variant, precision, _processor("FULL_DEVICE_NAME"))
        self._per_thread = threading.local()
        with _STARTING:
            compiled = _load(cached, config)
            if not compiled:
                compiled = _compile(read_model(path, extensions()), trim, mean, scale, config)
                _save(compiled, cached)
            self._model = compiled.model
            self.numbers = compiled.numbers
            self.run(np.zeros(tuple(self._model.input().shape)[1:], np.uint8))

    def run(self, image: np.ndarray) -> list[np.ndarray]:
        """`image` is (height, width, 3) bytes. Outputs have no batch axis, and last until this thread's next call."""
        own = self._per_thread
        if not hasattr(own, "request"):
            own.request = self._model.create_infer_request()
            own.input = own.request.get_input_tensor().data
        own.input[0] = image
        own.request.start_async()  # `infer` ties each thread to one stream, for which it may then have to wait
        own.request.wait()
        return [tensor.data[0] for tensor in own.request.output_tensors]


def read_model(path: Path, extensions: list[Any]) -> Any:
    reader = ov.Core()  # the shared one would keep the extensions
    reader.add_extension(extensions)
    return reader.read_model(path)


def _processor(name: str) -> Any:
    """One of OpenVINO's properties of the CPU."""
    return core().get_property("CPU", name)


def _compile(whole: Any, trim: Trim, mean: float, scale: float, config: dict[str, Any]) -> _Compiled:
    outputs, numbers = trim(whole)
    steps = ov.preprocess.PrePostProcessor(ov.Model(outputs, whole.get_parameters()))
    steps.input().tensor().set_element_type(ov.Type.u8)
    steps.input().preprocess().convert_element_type(ov.Type.f32).mean(mean).scale(scale)
    return _Compiled(core().compile_model(steps.build(), "CPU", config), numbers)


def _cache_file(path: Path, choices: list[object]) -> Path:
    """Named after everything that the compiled form of the network at `path` depends on."""
    machine = [_processor("FULL_DEVICE_NAME"), _processor("OPTIMIZATION_CAPABILITIES")]
    key = hashlib.sha256(str([SHA256[path.name], choices, machine, ov.get_version(), build_of("networks")]).encode())
    return cache_folder() / "compiled" / f"{path.stem}-{key.hexdigest()[:16]}.npz"


def _load(cached: Path, config: dict[str, Any]) -> _Compiled | None:
    try:
        with np.load(cached) as stored:
            numbers = dict(stored)
        exported = io.BytesIO(numbers.pop("compiled"))
        return _Compiled(core().import_model(exported, "CPU", config), numbers)
    except _UNUSABLE_CACHE as error:
        logger.debug("compiling, as the cache has nothing usable: %s", error)
        return None


def _save(compiled: _Compiled, cached: Path) -> None:
    exported = np.frombuffer(compiled.model.export_model().getbuffer(), np.uint8)
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as scratch, scratch.open("wb") as file:
            np.savez(file, compiled=exported, **compiled.numbers)
    except (FootfallError, OSError) as error:
        logger.info("the network will be compiled again next time: %s", error)
