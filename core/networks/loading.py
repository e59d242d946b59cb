"""The pose network, ready to run. OpenVINO is slow to import, and cannot always share a process with bpy."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from .downloads import find_models

if TYPE_CHECKING:
    from .protocol import PoseNetwork


def pose_network(models: Path | None, outlines: bool = False) -> "PoseNetwork":
    return _compiling(find_models(models), outlines).result()


def prepare_pose_network(models: Path | None, outlines: bool = False) -> None:
    """Have another thread compile it, while this one imports the rest."""
    _compiling(find_models(models), outlines)


@lru_cache(maxsize=2)
def _compiling(folder: Path, outlines: bool) -> "Future[PoseNetwork]":
    from .blazepose import BlazePose

    return ThreadPoolExecutor(1).submit(BlazePose, folder, outlines)
