"""The networks, ready to run. OpenVINO is slow to import, and cannot always share a process with bpy."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .downloads import FACE, HAND, HEAVY, find_models

if TYPE_CHECKING:
    from .face import FaceNetwork
    from .hand import HandNetwork
    from .protocol import Landmarker, PoseNetwork

_LOADING = threading.Lock()  # stretches that need a network at the same time fetch and load it once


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
