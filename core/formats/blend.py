"""`.blend`, written by the add-on in a process of its own: bpy and OpenVINO cannot always share one."""

import importlib.util
from pathlib import Path

from ..errors import FootfallError
from ..files import replacing
from ..take import Take
from ..worker import Worker
from .takefile import write_take


def check_blender(path: Path) -> None:
    if not importlib.util.find_spec("bpy"):
        raise FootfallError(f"{path}: writing it needs Blender's bpy module; install Footfall with the extra [blender]")


def write_blend(take: Take, path: Path) -> None:
    with replacing(path) as scratch:
        stored = scratch.with_suffix(".take")
        write_take(take, stored)
        try:
            Worker("addon.blend_writer", [str(stored), str(scratch)]).wait()
        except FootfallError as error:
            raise FootfallError(f"{path}: cannot be written ({error})") from error
