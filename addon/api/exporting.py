"""Armatures as FBX, glTF and BVH for other programs, by way of Blender's own exporters."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...core.base.errors import FootfallError
from ...core.base.files import check_writable, replacing
from ...core.base.signals import without_sign_jumps
from ...core.formats.bvh import write_bvh
from ...core.model.motion import Motion
from ..blender.actions import active_action, add_strip, assign, needed_action
from ..blender.paths import full_path
from ..blender.sampling import played
from ..blender.selection import select_only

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
    path, armatures = full_path(filepath), [armatures] if isinstance(armatures, bpy.types.Object) else list(armatures)
    if (ending := path.suffix.lower()) not in FORMATS:
        raise FootfallError(f"{path}: unknown format; end the name in one of {', '.join(FORMATS)}")
    if wrong := [ob.name for ob in armatures if ob.type != "ARMATURE" or not ob.visible_get()]:
        raise FootfallError(f"{wrong[0]}: not a visible armature")
    if ending == ".bvh" and (len(armatures) > 1 or as_clips or camera):
        raise FootfallError(f"{path}: BVH holds one armature, one clip and no camera")
    if as_clips and (len(armatures) > 1 or (camera and (active_action(camera) or active_action(camera.data)))):
        raise FootfallError(f"{path}: clips are of one armature, and cannot share a camera that moves")
    check_writable(path)
    first, last = frames or _keyed_range(armatures)
    if ending == ".bvh":
        return _write_bvh(armatures[0], np.arange(first, last + 1), path)
    with ExitStack() as undo:
        undo.enter_context(_selected([*armatures, *_meshes(armatures), *filter(None, [camera])]))
        name = action.name if (action := active_action(armatures[0])) else armatures[0].name
        undo.enter_context(_changed(bpy.context.scene, frame_end=last, frame_start=first, frame_step=1, name=name))
        if as_clips:
            undo.enter_context(_as_strips(armatures[0]))
        write_through(lambda scratch: (_write_fbx if ending == ".fbx" else _write_glb)(scratch, as_clips), path)


def write_through(write: Callable[[str], object], path: Path) -> None:
    """Blender's writers need the right ending, which a partial file beside the output must not have."""
    with replacing(path) as scratch, tempfile.TemporaryDirectory(prefix="footfall-") as folder:
        written = Path(folder, f"output{path.suffix.lower()}")
        try:
            write(str(written))
        except RuntimeError as error:
            raise FootfallError(f"{path}: cannot be written ({str(error).strip().splitlines()[-1]})") from error
        shutil.copyfile(written, scratch)


def _keyed_range(armatures: list[bpy.types.Object]) -> tuple[int, int]:
    spans = [strip_range for ob in armatures for strip_range in _spans(ob)] or [needed_action(armatures[0]).frame_range]
    return round(min(first for first, _ in spans)), round(max(last for _, last in spans))


def _spans(ob: bpy.types.Object) -> list[tuple[float, float]]:
    if action := active_action(ob):
        return [tuple(action.frame_range)]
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
    bpy.ops.export_scene.gltf(
        filepath=path,
        export_format="GLB",
        use_selection=True,
        export_cameras=True,
        export_def_bones=True,
        export_animation_mode="NLA_TRACKS" if as_clips else "SCENE",
        export_anim_scene_split_object=False,
        export_frame_range=not as_clips,
        export_anim_slide_to_zero=True,
    )


def _write_bvh(armature: bpy.types.Object, frames: np.ndarray, path: Path) -> None:
    rig = played(armature, frames)
    turns = without_sign_jumps(Rotation.from_matrix(rig.skeleton.to_local(rig.world)).as_quat())
    write_bvh(Motion.keyed(rig.skeleton, rig.fps, rig.heads[:, 0], turns), path)


@contextmanager
def _changed(owner: Any, **values: object) -> Iterator[None]:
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
    selected, active = list(layer.objects.selected), layer.objects.active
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
    animation, active = armature.animation_data_create(), active_action(armature)
    with ExitStack() as undo:
        undo.callback(assign, animation, active)
        animation.action = None
        if active and all(strip.action != active for track in animation.nla_tracks for strip in track.strips):
            undo.callback(animation.nla_tracks.remove, add_strip(armature, active))
        yield
