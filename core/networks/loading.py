"""The pose networks, ready to run. OpenVINO is slow to import, and cannot always share a process with bpy."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from .downloads import HEAVY, find_models

if TYPE_CHECKING:
    from .protocol import Landmarker, PoseNetwork


def pose_network(models: Path | None, outlines: bool = False) -> "PoseNetwork":
    return _compiling(find_models(models), outlines).result()


def prepare_pose_network(models: Path | None, outlines: bool = False) -> None:
    """Have another thread compile it, while this one imports the rest."""
    _compiling(find_models(models), outlines)


def heavy_network(models: Path | None) -> "Landmarker":
    """Raises `FootfallError` if its file is not to be had."""
    return _heavy_network(find_models(models, (HEAVY,)))


@lru_cache(maxsize=1)
def _heavy_network(folder: Path) -> "Landmarker":
    from .blazepose import HeavyBlazePose

    return HeavyBlazePose(folder)


@lru_cache(maxsize=2)
def _compiling(folder: Path, outlines: bool) -> "Future[PoseNetwork]":
    from .blazepose import BlazePose

    return ThreadPoolExecutor(1).submit(BlazePose, folder, outlines)
