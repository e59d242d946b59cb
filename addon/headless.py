"""What the command line runs in a worker that has the bpy module."""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import bpy

from ..core.errors import FootfallError
from . import api


def main(arguments: list[str]) -> int:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    try:
        _JOBS[arguments[0]](**json.loads(arguments[1]))
    except FootfallError as error:
        print("footfall:", *str(error).splitlines(), file=sys.stderr)
        return 1
    return 0


def _write(take: str, output: str) -> None:
    api.import_take(take)
    for screen in bpy.data.screens:
        for area in screen.areas:
            if area.type == "VIEW_3D":
                area.spaces[0].region_3d.view_perspective = "CAMERA"
    bpy.ops.wm.save_as_mainfile(filepath=output, compress=True, relative_remap=False)


def _learn(blend: str, source: str, output: str) -> None:
    _open(blend)
    rigs = [ob for ob in bpy.context.scene.objects if ob.type == "ARMATURE" and ob.animation_data]
    found = [block for block in (*rigs, *bpy.data.movieclips) if block.name == source] if source else rigs
    found = found or [clip for clip in bpy.data.movieclips if clip.tracking.tracks and not source]
    if len(found) != 1:
        names = ", ".join(block.name for block in (*rigs, *bpy.data.movieclips)) or "it has none"
        raise FootfallError(f"{blend}: name one animated armature or tracked movie clip with --source ({names})")
    api.learn_gait(found[0], output)


def _open(blend: str) -> None:
    try:
        bpy.ops.wm.open_mainfile(filepath=str(Path(blend).absolute()), use_scripts=False)
    except RuntimeError as error:
        raise FootfallError(f"{blend}: Blender cannot open it ({str(error).strip()})") from error


_JOBS: dict[str, Callable[..., None]] = {"write": _write, "learn": _learn}
