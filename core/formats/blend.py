"""Files that need Blender. The add-on handles them in another process: bpy and OpenVINO cannot always share one."""

import importlib.util
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from ..base.errors import FootfallError
from ..base.worker import Worker
from ..model.take import Take
from .export_options import ExportOptions
from .takefile import write_take

CHARACTERS = ".blend", ".fbx", ".glb", ".gltf", ".vrm"


def check_blender(path: Path) -> None:
    if not importlib.util.find_spec("bpy"):
        raise FootfallError(f"{path}: it needs Blender's bpy module; install Footfall with the extra [blender]")


def check_character(path: Path) -> None:
    if path.suffix.lower() not in CHARACTERS:
        raise FootfallError(f"{path}: a character's file must end in one of {', '.join(CHARACTERS)}")
    if not path.is_file():
        raise FootfallError(f"{path}: no such file")
    check_blender(path)


def in_blender(job: str, about: Path, **arguments: object) -> list[str]:
    """Run one of the functions of `addon/headless.py`. Gives what it has to tell the user."""
    check_blender(about)
    worker = Worker("addon.headless", [job, json.dumps(arguments, default=str)])
    worker.wait()
    return worker.remarks


def write_in_blender(takes: list[Take], paths: list[Path], recipe: ExportOptions) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="footfall-") as folder:
        stored = [Path(folder, f"{index}.take") for index in range(len(takes))]
        for take, path in zip(takes, stored):
            write_take(take, path)
        return in_blender("write", paths[0], takes=stored, outputs=paths, recipe=asdict(recipe))
