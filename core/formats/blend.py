"""Files that need Blender. The add-on handles them in another process: bpy and OpenVINO cannot always share one."""

import importlib.util
import json
from pathlib import Path

from ..errors import FootfallError
from ..files import replacing
from ..take import Take
from ..worker import Worker
from .takefile import write_take


def check_blender(path: Path) -> None:
    if not importlib.util.find_spec("bpy"):
        raise FootfallError(f"{path}: it needs Blender's bpy module; install Footfall with the extra [blender]")


def in_blender(job: str, about: Path, **arguments: object) -> None:
    """Run one of the functions of `addon/headless.py`."""
    check_blender(about)
    Worker("addon.headless", [job, json.dumps(arguments, default=str)]).wait()


def write_blend(take: Take, path: Path) -> None:
    with replacing(path) as scratch:
        stored = scratch.with_suffix(".take")
        write_take(take, stored)
        try:
            in_blender("write", path, take=stored, output=scratch)
        except FootfallError as error:
            raise FootfallError(f"{path}: cannot be written ({error})") from error
