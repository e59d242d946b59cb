"""Armatures as FBX, glTF, BVH and a face's CSV for other programs, by way of Blender's own exporters."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.base.files import check_writable, refusing_temporary_errors, write_bytes
from ...core.editing.sampled_poses import as_motion
from ...core.formats.bvh import bvh_bytes
from ...core.formats.engine_presets import ENGINE_ENDINGS, check_for_engine, preset_named
from ...core.formats.live_link import live_link_bytes
from ...core.formats.output_names import FACE
from ..blender.actions import active_action, needed_action
from ..blender.clips import as_exporters_clips
from ..blender.exporters import write_fbx, write_glb
from ..blender.failures import refusing_failed_operators
from ..blender.paths import full_path
from ..blender.sampling import played
from ..blender.skins import meshes_of
from ..blender.steps import Blocking, in_thread, pause, writing
from ..blender.temporary import changed, named, selected, shown
from ..blender.timing import scene_fps
from ..scene.armature import read_face, read_motion
from ..scene.characters import simple_body
from ..scene.record_summary import is_capture
from ..scene.records import stored_take
from .engine_copy import ARMATURE_NAME, engine_copy

FORMATS = ".fbx", ".glb", ".bvh", FACE
_BODY_NAME = "Body"  # of the simple body in a file, so that all captures share one hierarchy


@dataclass(frozen=True)
class Contents:
    """What goes into a file. The fields are the arguments of `export`."""

    armatures: list[bpy.types.Object]
    camera: bpy.types.Object | None = None
    as_clips: bool = False
    frames: tuple[int, int] | None = None
    engine_preset: str | None = None
    animation_only: bool = False


@Blocking
async def export(
    armatures: bpy.types.Object | Sequence[bpy.types.Object],
    filepath: Path | str,
    camera: bpy.types.Object | None = None,
    as_clips: bool = False,
    frames: tuple[int, int] | None = None,
    *,
    engine_preset: str | None = None,
    animation_only: bool = False,
) -> None:
    """With their meshes, as they play over these frames: by default, those of their keys.

    With `as_clips`, the file has the one armature's active action and each of its NLA strips as a clip instead.
    `engine_preset` is "unreal", "unity" or "godot". With one, `animation_only` leaves the meshes out.
    """
    path = full_path(filepath)
    if path.suffix.lower() not in FORMATS:
        raise FootfallError(f"{path}: unknown format; end the name in one of {', '.join(FORMATS)}")
    check_writable(path)
    listed = [armatures] if isinstance(armatures, bpy.types.Object) else list(armatures)
    data = await exported_bytes(Contents(listed, camera, as_clips, frames, engine_preset, animation_only), path)
    await writing([], partial(write_bytes, path, data))


async def exported_bytes(contents: Contents, path: Path) -> bytes:
    """What `export` writes to `path`. The scene is left as it was."""
    _check_contents(contents, path)
    ending = path.suffix.lower()
    first, last = contents.frames or _keyed_range(contents.armatures)
    frames = np.arange(first, last + 1)
    if ending == ".bvh":
        return await _as_bvh(contents.armatures[0], frames)
    if ending == FACE:
        return await _as_csv(contents.armatures[0], frames)

    with ExitStack() as undo:
        for body in filter(None, map(simple_body, filter(is_capture, contents.armatures))):
            undo.enter_context(shown(body))  # a retarget hides it
        undo.enter_context(refusing_temporary_errors([path]))
        undo.enter_context(refusing_failed_operators(path))
        # The exporters need the right ending, which a partial file beside the output must not have.
        scratch = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="footfall-")), f"output{ending}")
        write = _write_for_engine if contents.engine_preset else _write_as_it_is
        await write(contents, frames, scratch)
        return scratch.read_bytes()


def _check_contents(contents: Contents, path: Path) -> None:
    armatures, camera = contents.armatures, contents.camera
    if not armatures:
        raise FootfallError(f"{path}: there is no armature to export")
    for ob in armatures:
        if ob.type != "ARMATURE" or not ob.visible_get():
            raise FootfallError(f"{ob.name}: not a visible armature")
    if contents.frames and contents.frames[0] > contents.frames[1]:
        raise FootfallError(f"{path}: the first frame is after the last")
    if path.suffix.lower() not in ENGINE_ENDINGS and (len(armatures) > 1 or contents.as_clips or camera):
        raise FootfallError(f"{path}: {path.suffix[1:].upper()} holds one armature, one clip and no camera")
    camera_moves = camera and (active_action(camera) or active_action(camera.data))
    if contents.as_clips and (len(armatures) > 1 or camera_moves):
        raise FootfallError(f"{path}: clips are of one armature, and cannot share a camera that moves")
    check_for_engine(contents.engine_preset, contents.animation_only, with_camera=bool(camera))
    if contents.engine_preset and (len(armatures) > 1 or path.suffix.lower() not in ENGINE_ENDINGS):
        raise FootfallError(f"{path}: an engine preset is for one armature, in {' or '.join(ENGINE_ENDINGS)}")


async def _write_as_it_is(contents: Contents, frames: np.ndarray, path: Path) -> None:
    await pause("Exporting")
    armatures = contents.armatures
    action = active_action(armatures[0])
    clip_name = action.name if action else armatures[0].name  # the exporters take it from the scene
    meshes = [mesh for ob in armatures for mesh in _visible_meshes(ob)]
    span = {"frame_end": frames[-1], "frame_start": frames[0], "frame_step": 1}
    with ExitStack() as undo:
        undo.enter_context(selected([*armatures, *meshes, *filter(None, [contents.camera])]))
        undo.enter_context(changed(bpy.context.scene, **span, name=clip_name))
        if contents.as_clips:
            undo.enter_context(as_exporters_clips(armatures[0], meshes))
        if path.suffix == ".glb":
            write_glb(str(path), contents.as_clips)
            return
        if len(armatures) == 1 and is_capture(armatures[0]):
            undo.enter_context(named(armatures[0], ARMATURE_NAME, bpy.data.objects))
            if body := simple_body(armatures[0]):
                undo.enter_context(named(body, _BODY_NAME, bpy.data.objects))
        write_fbx(str(path), contents.as_clips)


async def _write_for_engine(contents: Contents, frames: np.ndarray, path: Path) -> None:
    preset = preset_named(str(contents.engine_preset))
    ob = contents.armatures[0]
    body = simple_body(ob) if is_capture(ob) else None
    names = {mesh: _BODY_NAME if mesh == body else mesh.name for mesh in _visible_meshes(ob)}
    is_fbx = path.suffix == ".fbx"
    clip_frames = None if contents.as_clips else frames
    async with engine_copy(ob, names, preset, is_fbx, clip_frames, contents.animation_only) as copy:
        with selected(copy), as_exporters_clips(copy[0], copy[1:]):
            if is_fbx:
                write_fbx(str(path), as_clips=True, axes_and_unit=(preset.up, preset.units_per_metre))
            else:
                write_glb(str(path), as_clips=True)


def _keyed_range(armatures: list[bpy.types.Object]) -> tuple[int, int]:
    spans = [span for ob in armatures for span in _spans(ob)] or [_frame_range(needed_action(armatures[0]))]
    return round(min(first for first, _ in spans)), round(max(last for _, last in spans))


def _frame_range(action: bpy.types.Action) -> tuple[float, float]:
    return action.frame_range[0], action.frame_range[1]


def _spans(ob: bpy.types.Object) -> list[tuple[float, float]]:
    if action := active_action(ob):
        return [_frame_range(action)]
    tracks = ob.animation_data.nla_tracks if ob.animation_data else ()
    return [(strip.frame_start, strip.frame_end) for track in tracks if not track.mute for strip in track.strips]


def _visible_meshes(armature: bpy.types.Object) -> list[bpy.types.Object]:
    return [mesh for mesh in meshes_of(armature) if mesh.visible_get()]


async def _as_bvh(armature: bpy.types.Object, frames: np.ndarray) -> bytes:
    """On these scene frames (n,)."""
    animation = await played(armature, frames)
    motion = await in_thread("Exporting", as_motion, animation)
    return await in_thread("Exporting", bvh_bytes, motion)


async def _as_csv(capture: bpy.types.Object, frames: np.ndarray) -> bytes:
    """Its active action, on these scene frames (n,)."""
    solved = (await stored_take.steps(capture)).whole_motion()
    action = needed_action(capture)
    face = await read_face(capture, action, frames)
    if face is None:
        raise FootfallError(f"{capture.name}: it plays no face; that needs footage in which the face is large enough")
    motion = await read_motion(capture, solved, action, frames, scene_fps(bpy.context.scene))
    return await in_thread("Exporting", live_link_bytes, face, motion)
