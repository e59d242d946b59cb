"""The networks, ready to run. OpenVINO is slow to import, and cannot always share a process with bpy."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..base.errors import FootfallError
from .downloads import FACE, HAND, HEAVY, find_models

if TYPE_CHECKING:
    from .face import FaceNetwork
    from .hand import HandNetwork
    from .protocol import Landmarker, PoseNetwork

Network = TypeVar("Network")
_LOADING = threading.RLock()  # stretches that need a network at the same time fetch and load it once


class OnDemand(Generic[Network]):
    """A network that is loaded when it is first called for. If its file is not to be had, that is tried only once."""

    def __init__(self, load: Callable[[Path | None], Network], models: Path | None) -> None:
        self._load = load
        self._models = models
        self._outcome: Network | FootfallError | None = None

    def __call__(self) -> Network:
        if self._outcome is None:
            with _LOADING:
                try:
                    self._outcome = self._outcome or self._load(self._models)
                except FootfallError as error:
                    self._outcome = error
        if isinstance(self._outcome, FootfallError):
            raise FootfallError(*self._outcome.args)
        return self._outcome

    def __reduce__(self) -> tuple[type, tuple]:
        """Another process loads it for itself."""
        return OnDemand, (self._load, self._models)


def pose_network(models: Path | None, outlines: bool = False) -> "PoseNetwork":
    with _LOADING:
        return _compiling(find_models(models), outlines).result()


def prepare_pose_network(models: Path | None, outlines: bool = False) -> None:
    """Have another thread compile it, while this one imports the rest."""
    _compiling(find_models(models), outlines)


def heavy_network(models: Path | None) -> "Landmarker":
    """Raises `FootfallError` if its file is not to be had."""
    from .blazepose import HeavyBlazePose

    return _network(HeavyBlazePose, models, HEAVY)


def hand_network(models: Path | None) -> "HandNetwork":
    """Raises `FootfallError` if its file is not to be had."""
    from .hand import HandNetwork

    return _network(HandNetwork, models, HAND)


def face_network(models: Path | None) -> "FaceNetwork":
    """Raises `FootfallError` if its file is not to be had."""
    from .face import FaceNetwork

    return _network(FaceNetwork, models, FACE)


def _network(kind: type, models: Path | None, file: str) -> Any:
    with _LOADING:
        return _loaded(kind, find_models(models, (file,)))


@lru_cache(maxsize=3)
def _loaded(network: type, folder: Path) -> Any:
    return network(folder)


@lru_cache(maxsize=2)
def _compiling(folder: Path, outlines: bool) -> "Future[PoseNetwork]":
    from .blazepose import BlazePose

    return ThreadPoolExecutor(1).submit(BlazePose, folder, outlines)
