"""What the command line runs in a worker that has the bpy module."""

import json
from collections.abc import Callable
from pathlib import Path

import bpy

from ...core.base.errors import FootfallError
from ...core.base.worker import report_refusal, report_remark
from .. import api
from ..api.mappings import check_mapping
from .export import export_takes
from .open_files import open_character, open_file


def main(arguments: list[str]) -> int:
    """`arguments` are a job's name, and its keyword arguments as JSON. Returns the exit status."""
    job, keywords = arguments
    bpy.ops.wm.read_factory_settings(use_empty=True)
    try:
        _JOBS[job](**json.loads(keywords))
    except FootfallError as error:
        return report_refusal(error)
    return 0


def _propose_mapping(rig: str, armature: str, output: str) -> None:
    mapping = api.propose_mapping(open_character(Path(rig), armature))
    backup = api.write_mapping(mapping, Path(output))
    report_remark(f"{output}: {len(mapping.bones)} bones of a {mapping.kind} rig")
    if backup:
        report_remark(f"the mapping that was there is kept as {backup}")
    if mapping.doubts:
        report_remark(f"check these, which are in doubt or missing: {', '.join(mapping.doubts)}")


def _check_character(rig: str, armature: str, mapping: str | None) -> None:
    check_mapping(open_character(Path(rig), armature), mapping)


def _learn_gait_model(blend: str, source: str, output: str) -> None:
    """From the armature or movie clip named `source`, or else the one animated armature, or the one tracked clip."""
    open_file(Path(blend))
    armatures = [ob for ob in bpy.context.scene.objects if ob.type == "ARMATURE" and ob.animation_data]
    candidates = [*armatures, *bpy.data.movieclips]
    if source:
        found = [block for block in candidates if block.name == source]
    else:
        found = [*armatures] or [clip for clip in bpy.data.movieclips if clip.tracking.tracks]
    if len(found) != 1:
        names = ", ".join(block.name for block in candidates) or "it has none"
        raise FootfallError(f"{blend}: name one animated armature or tracked movie clip with --source ({names})")
    api.learn_gait(found[0], output)


_JOBS: dict[str, Callable[..., None]] = {
    "export": export_takes,
    "mapping": _propose_mapping,
    "check": _check_character,
    "learn": _learn_gait_model,
}
