"""Running a network on OpenVINO."""

import hashlib
import logging
import threading
import zipfile
from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base.caches import trim_folder
from ..base.errors import FootfallError
from ..base.files import replacing
from ..base.folders import cache_folder
from ..base.version import build_of
from .downloads import SHA256
from .openvino_api import core, ov
from .precision import named_precision

logger = logging.getLogger(__name__)

# From a whole OpenVINO model to the outputs to compute, and any of its weights that the caller wants as arrays.
Trim = Callable[[Any], tuple[list[Any], dict[str, np.ndarray]]]

_ONE_CORE = {"NUM_STREAMS": 1, "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
_MOST_CACHED_BYTES = 300e6  # of compiled networks; an upgrade leaves the earlier ones behind
_UNUSABLE_CACHE = (OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile)
_STARTING = threading.Lock()  # two threads that make a process's first inference at once deadlock


class _Compiled(NamedTuple):
    exported: np.ndarray  # bytes, in OpenVINO's own format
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
    """A compiled network, for any threads. Each runs it on its own core, in a copy that no other is using.

    OpenVINO's own streams would hand each image to another thread and back, which costs a tenth more.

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
        self._config = _ONE_CORE | {"INFERENCE_PRECISION_HINT": precision}
        cached = _cache_file(path, [variant, mean, scale, precision])
        logger.debug("%s (%s) runs in %s on %s", path.name, variant, precision, _processor("FULL_DEVICE_NAME"))
        with _STARTING:
            try:
                self._compiled = _load(cached)
                request = self._new_request()
            except _UNUSABLE_CACHE as error:
                logger.debug("compiling, as the cache has nothing usable: %s", error)
                self._compiled = _compile(read_model(path, extensions()), trim, mean, scale, self._config)
                request = self._new_request()
                _save(self._compiled, cached)
                trim_folder(cached.parent, _MOST_CACHED_BYTES, most_days=inf)
            request.infer(np.zeros(tuple(request.get_input_tensor().shape), np.uint8))
        self.numbers = self._compiled.numbers
        self._idle = [request]

    def run(self, image: np.ndarray) -> list[np.ndarray]:
        """`image` is (height, width, 3) bytes. Outputs have no batch axis."""
        try:
            request = self._idle.pop()
        except IndexError:
            request = self._new_request()
        outputs = request.infer(image[None], share_inputs=True)
        self._idle.append(request)
        return [output[0] for output in outputs.to_tuple()]

    def _new_request(self) -> Any:
        exported = ov.Tensor(self._compiled.exported, shared_memory=True)
        return core().import_model(exported, "CPU", self._config).create_infer_request()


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
    exported = core().compile_model(steps.build(), "CPU", config).export_model()
    return _Compiled(np.frombuffer(exported.getbuffer(), np.uint8), numbers)


def _cache_file(path: Path, choices: list[object]) -> Path:
    """Named after everything that the compiled form of the network at `path` depends on."""
    machine = [_processor("FULL_DEVICE_NAME"), _processor("OPTIMIZATION_CAPABILITIES")]
    key = hashlib.sha256(str([SHA256[path.name], choices, machine, ov.get_version(), build_of("networks")]).encode())
    return cache_folder() / "compiled" / f"{path.stem}-{key.hexdigest()[:16]}.npz"


def _load(cached: Path) -> _Compiled:
    with np.load(cached) as stored:
        numbers = dict(stored)
    return _Compiled(numbers.pop("compiled"), numbers)


def _save(compiled: _Compiled, cached: Path) -> None:
    try:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as scratch, scratch.open("wb") as file:
            np.savez(file, compiled=compiled.exported, **compiled.numbers)
    except (FootfallError, OSError) as error:
        logger.info("the network will be compiled again next time: %s", error)
