"""Files that need Blender. The add-on handles them in another process: bpy and OpenVINO cannot always share one."""

import importlib.util
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from ..base.errors import FootfallError
from ..base.files import refusing_temporary_errors
from ..base.worker import Worker
from ..model.take import Take
from .export_options import ExportOptions

CHARACTER_ENDINGS = ".blend", ".fbx", ".glb", ".gltf", ".vrm"


def check_blender(path: Path) -> None:
    if not importlib.util.find_spec("bpy"):
        raise FootfallError(f"{path}: it needs Blender's bpy module; install Footfall with the extra [blender]")


def check_character(path: Path) -> None:
    if path.suffix.lower() not in CHARACTER_ENDINGS:
        raise FootfallError(f"{path}: a character's file must end in one of {', '.join(CHARACTER_ENDINGS)}")
    if not path.is_file():
        raise FootfallError(f"{path}: no such file")
    check_blender(path)


def in_blender(job: str, about: Path, **arguments: object) -> list[str]:
    """Run one of the jobs of `addon.headless`. Returns its remarks. `about` is the file that a refusal names."""
    check_blender(about)
    worker = Worker("addon.headless", [job, json.dumps(arguments, default=str)])
    worker.wait()
    return worker.remarks


def export_in_blender(
    takes: list[Take], paths: list[Path], options: ExportOptions
) -> tuple[list[bytes | FootfallError], list[str]]:
    """The bytes for each path, or why there are none; and remarks. The paths themselves are not written."""
    from .takefile import TAKE_FILE  # every capture imports this module, and most write no take

    with refusing_temporary_errors(paths), tempfile.TemporaryDirectory(prefix="footfall-") as folder:
        take_files = [Path(folder, f"{index}.take") for index in range(len(takes))]
        for take, take_file in zip(takes, take_files):
            take_file.write_bytes(TAKE_FILE.to_private_bytes(take))
        results = [Path(folder, f"{index}.result") for index in range(len(paths))]
        remarks = in_blender(
            "export", paths[0], takes=take_files, outputs=paths, results=results, options=asdict(options)
        )
        return list(map(_read_result, results, paths)), remarks


def refusal_file(result: Path) -> Path:
    """Where the worker leaves the cause of a result that it could not make."""
    return result.with_suffix(".refusal")


def _read_result(result: Path, path: Path) -> bytes | FootfallError:
    if result.exists():
        return result.read_bytes()
    cause = refusal_file(result).read_text("utf-8", "replace") if refusal_file(result).exists() else ""
    return FootfallError(cause or f"{path}: cannot be written (the temporary folder is full)")
