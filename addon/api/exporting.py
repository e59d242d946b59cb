"""Armatures as FBX, glTF and BVH for other programs, by way of Blender's own exporters."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Literal

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...core.base.errors import FootfallError
from ...core.base.files import check_writable, refusing_temporary_errors, write_bytes
from ...core.base.signals import without_sign_jumps
from ...core.formats.bvh import bvh_bytes
from ...core.model.motion import Motion
from ..blender.actions import active_action, add_strip, assign, needed_action
from ..blender.paths import full_path
from ..blender.sampling import played
from ..blender.selection import select_only
from ..scene.record_summary import is_capture
from ..scene.records import Record

FORMATS = ".fbx", ".glb", ".bvh"


def export(
    armatures: bpy.types.Object | Sequence[bpy.types.Object],
    filepath: Path | str,
    camera: bpy.types.Object | None = None,
    as_clips: bool = False,
    frames: tuple[int, int] | None = None,
) -> None:
    """With their meshes, as they play over these frames: by default, those of their keys.

    With `as_clips`, the file has the one armature's active action and each of its NLA strips as a clip instead.
    """
    path = full_path(filepath)
    if path.suffix.lower() not in FORMATS:
        raise FootfallError(f"{path}: unknown format; end the name in one of {', '.join(FORMATS)}")
    check_writable(path)
    listed = [armatures] if isinstance(armatures, bpy.types.Object) else list(armatures)
    write_bytes(path, exported_bytes(listed, path, camera, as_clips, frames))


def exported_bytes(
    armatures: list[bpy.types.Object],
    path: Path,
    camera: bpy.types.Object | None,
    as_clips: bool,
    frames: tuple[int, int] | None,
) -> bytes:
    """What `export` writes to `path`. The scene is left as it was."""
    _check_contents(armatures, path, camera, as_clips)
    ending = path.suffix.lower()
    first, last = frames or _keyed_range(armatures)
    if ending == ".bvh":
        return _as_bvh(armatures[0], np.arange(first, last + 1))

    action = active_action(armatures[0])
    clip_name = action.name if action else armatures[0].name  # the exporters take it from the scene
    objects = [*armatures, *_meshes(armatures)]
    if camera:
        objects.append(camera)
    with ExitStack() as undo:
        undo.enter_context(_selected(objects))
        undo.enter_context(_changed(bpy.context.scene, frame_end=last, frame_start=first, frame_step=1, name=clip_name))
        if as_clips:
            undo.enter_context(_as_strips(armatures[0]))
        if ending == ".fbx" and len(armatures) == 1 and is_capture(armatures[0]):
            undo.enter_context(_with_common_names(armatures[0]))
        undo.enter_context(refusing_temporary_errors([path]))
        undo.enter_context(refusing_failed_operators(path))
        # The exporters need the right ending, which a partial file beside the output must not have.
        scratch = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="footfall-")), f"output{ending}")
        write = _write_fbx if ending == ".fbx" else _write_glb
        write(str(scratch), as_clips)
        return scratch.read_bytes()


@contextmanager
def refusing_failed_operators(path: Path) -> Iterator[None]:
    """An operator's report ends in its cause, and then, if that was an exception, in where bpy was called."""
    try:
        yield
    except RuntimeError as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
        cause = lines[-1].removeprefix("Error: ") if lines else "Blender gave no cause"
        raise FootfallError(f"{path}: cannot be written ({cause})") from error


def _check_contents(
    armatures: list[bpy.types.Object], path: Path, camera: bpy.types.Object | None, as_clips: bool
) -> None:
    if not armatures:
        raise FootfallError(f"{path}: there is no armature to export")
    for ob in armatures:
        if ob.type != "ARMATURE" or not ob.visible_get():
            raise FootfallError(f"{ob.name}: not a visible armature")
    if path.suffix.lower() == ".bvh" and (len(armatures) > 1 or as_clips or camera):
        raise FootfallError(f"{path}: BVH holds one armature, one clip and no camera")
    camera_moves = camera and (active_action(camera) or active_action(camera.data))
    if as_clips and (len(armatures) > 1 or camera_moves):
        raise FootfallError(f"{path}: clips are of one armature, and cannot share a camera that moves")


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


def _meshes(armatures: list[bpy.types.Object]) -> list[bpy.types.Object]:
    meshes = (ob for ob in bpy.context.view_layer.objects if ob.type == "MESH" and ob.visible_get())
    return [ob for ob in meshes if ob.find_armature() in armatures or ob.parent in armatures]


def _write_fbx(path: str, as_clips: bool) -> None:
    """In metres, Y up, without a scale on any node."""
    bpy.ops.export_scene.fbx(
        filepath=path,
        use_selection=True,
        apply_scale_options="FBX_SCALE_ALL",
        add_leaf_bones=False,
        use_armature_deform_only=True,
        bake_anim_use_nla_strips=as_clips,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


def _write_glb(path: str, as_clips: bool) -> None:
    # Blender 4.4 gives each track the next one's motion, so there the clips are the strips' actions.
    clips_from: Literal["ACTIONS", "NLA_TRACKS"] = "ACTIONS" if bpy.app.version[:2] == (4, 4) else "NLA_TRACKS"
    bpy.ops.export_scene.gltf(
        filepath=path,
        export_format="GLB",
        use_selection=True,
        export_cameras=True,
        export_def_bones=True,
        export_animation_mode=clips_from if as_clips else "SCENE",
        export_anim_single_armature=False,
        export_anim_scene_split_object=False,
        export_frame_range=not as_clips,
        export_anim_slide_to_zero=True,
    )


def _as_bvh(armature: bpy.types.Object, frames: np.ndarray) -> bytes:
    """On these scene frames (n,)."""
    animation = played(armature, frames)
    local = Rotation.from_matrix(animation.skeleton.to_local(animation.world))
    rotations = without_sign_jumps(local.as_quat())
    return bvh_bytes(Motion.keyed(animation.skeleton, animation.fps, animation.heads[:, 0], rotations))


@contextmanager
def _with_common_names(capture: bpy.types.Object) -> Iterator[None]:
    """So that all captures share one hierarchy. Unreal makes a root bone of a top node with any other name."""
    with ExitStack() as undo:
        for ob, name in ((capture, "Armature"), (Record(capture).body, "Body")):
            if ob is None or ob.name == name or ob.library or ob.override_library:
                continue
            if namesake := bpy.data.objects.get((name, None)):
                undo.enter_context(_changed(namesake, name=f"{name} set aside"))
            undo.enter_context(_changed(ob, name=name))
        yield


@contextmanager
def _changed(owner: Any, **values: object) -> Iterator[None]:
    """With these attributes, until the block ends."""
    old = {name: getattr(owner, name) for name in values}
    try:
        for name, value in values.items():
            setattr(owner, name, value)
        yield
    finally:
        for name, value in old.items():
            setattr(owner, name, value)


@contextmanager
def _selected(objects: list[bpy.types.Object]) -> Iterator[None]:
    layer = bpy.context.view_layer
    selected = list(layer.objects.selected)
    active = layer.objects.active
    mode = active.mode if active else "OBJECT"
    try:
        select_only(objects)
        yield
    finally:
        select_only(selected)
        layer.objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


@contextmanager
def _as_strips(armature: bpy.types.Object) -> Iterator[None]:
    """With the active action on a track of its own, as the exporters take clips from tracks."""
    animation = armature.animation_data_create()
    active = active_action(armature)
    with ExitStack() as undo:
        undo.callback(assign, animation, active)
        animation.action = None
        if active and all(strip.action != active for track in animation.nla_tracks for strip in track.strips):
            undo.callback(animation.nla_tracks.remove, add_strip(armature, active))
        yield
