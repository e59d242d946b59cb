"""A character as a game engine wants it, built beside the original for the time of an export."""

from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.editing.root_motion import ROOT, RootedSkeleton, own_channels, similarities, transform
from ...core.formats.engine_presets import EnginePreset, clip_name
from ..blender.actions import add_strip, is_cyclic
from ..blender.clips import clip_spans, playing_alone
from ..blender.keys import Keys
from ..blender.modifiers import applied_mesh
from ..blender.rotations import from_matrices
from ..blender.shape_actions import add_shape_action, remove_with_shapes
from ..blender.shape_keys import shape_keys_of
from ..blender.skins import at_rest, is_skinned, parent_bone
from ..blender.steps import pause, run
from ..blender.temporary import named, selected
from ..blender.timing import frame_restored
from ..scene.armature import contact_property
from ..scene.record_summary import is_capture
from .engine_rig import EngineClip, EngineRig, engine_rig, sample_clip

ARMATURE_NAME = "Armature"  # Unreal makes a root bone of a top node with any other name
_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])  # from Z up, facing -Y, to Y up, facing +Z
_BONE_LENGTH = 0.05  # of the skeleton's size; no file holds it
_STUB = np.array([(0, 0, 0), (0.01, 0, 0), (0, 0.01, 0)])  # a triangle, in metres; its shapes tip it over


@asynccontextmanager
async def engine_copy(
    ob: bpy.types.Object,
    meshes: dict[bpy.types.Object, str],
    preset: EnginePreset,
    is_fbx: bool,
    frames: np.ndarray | None,
    animation_only: bool,
) -> AsyncIterator[list[bpy.types.Object]]:
    """Gives the armature, which holds a strip for each clip, and then its meshes, which get these names.

    It has one clip of what plays on `frames` (frames,), or else one for each action.
    """
    to_up = _Y_UP if preset.up == "Y" or not is_fbx else np.eye(3)
    units = preset.units_per_metre if is_fbx else 1
    to_file = transform(units * to_up if is_fbx else np.eye(3))  # the glTF exporter turns it by itself
    rig = engine_rig(ob, list(meshes), preset.root, root_axes=to_up.T)
    clips = await _clips(rig, list(meshes), frames)
    moving = {mesh: _moving_keys(mesh, ob, list(clips.values())) for mesh in meshes}

    await pause("Exporting")  # the rest is one step with the exporter's, so that the copy is never drawn
    with ExitStack() as undo:
        undo.enter_context(frame_restored(bpy.context.scene))
        copy = _add_object(ARMATURE_NAME, bpy.data.armatures.new(ARMATURE_NAME), bpy.data.armatures, undo)
        _add_bones(copy, rig.skeleton, to_file)
        copies = {}
        with at_rest(ob):
            for mesh, name in meshes.items():
                if not animation_only:
                    copies[mesh] = _add_object(name, _mesh_copy(mesh, rig, to_file), bpy.data.meshes, undo)
                    _drop_contact_pads(copies[mesh], ob)
                    _skin(copies[mesh], copy, _carrier(mesh, rig))
                elif moving[mesh]:
                    copies[mesh] = _add_object(name, bpy.data.meshes.new(name), bpy.data.meshes, undo)
                    _make_stub(copies[mesh], moving[mesh], units)
                    _skin(copies[mesh], copy, rig.skeleton.names[ROOT])
        for name, clip in clips.items():
            action = _key_clip(copy, rig.skeleton, clip, units)
            undo.callback(remove_with_shapes, action)
            undo.enter_context(named(action, name, bpy.data.actions))
            for mesh, own in copies.items():
                if moving[mesh]:
                    weights = {key: np.array(clip.weights[mesh][key]) for key in moving[mesh]}
                    run(add_shape_action(action, own, _frames(clip), weights))
            copy.animation_data.action = None
            add_strip(copy, action).strips[0].extrapolation = "NOTHING"
        bpy.context.scene.frame_set(0)  # before the clips, so that the file's own pose is the rest pose
        yield [copy, *copies.values()]


async def _clips(rig: EngineRig, meshes: list[bpy.types.Object], frames: np.ndarray | None) -> dict[str, EngineClip]:
    """By their short names."""
    ob = rig.source
    spans = clip_spans(ob)
    clips: dict[str, EngineClip] = {}
    if frames is not None:
        action = next(iter(spans), None)  # the lowest, as the others are layers
        is_loop = bool(action and is_cyclic(action) and (frames[0], frames[-1]) == spans[action])
        name = clip_name(action.name if action else ob.name, ob.name, is_loop, [])
        return {name: await sample_clip(rig, meshes, frames, is_loop)}
    for action, (first, last) in spans.items():
        name = clip_name(action.name, ob.name, is_cyclic(action), list(clips))
        with playing_alone(ob, meshes, action):
            clips[name] = await sample_clip(rig, meshes, np.arange(round(first), round(last) + 1), is_cyclic(action))
    return clips


def _frames(clip: EngineClip) -> np.ndarray:
    return 1 + np.arange(len(clip.posed))


def _moving_keys(mesh: bpy.types.Object, ob: bpy.types.Object, clips: list[EngineClip]) -> list[str]:
    """The names of the shape keys that change in a clip, or from one to another."""
    names = [key.name for key in shape_keys_of(mesh) if not _is_contact_pad(key, ob)]
    return [name for name in names if np.ptp(np.concatenate([clip.weights[mesh][name] for clip in clips]))]


def _is_contact_pad(key: bpy.types.ShapeKey, ob: bpy.types.Object) -> bool:
    return is_capture(ob) and ob.get(contact_property(key.name)) is not None


def _drop_contact_pads(copy: bpy.types.Object, ob: bpy.types.Object) -> None:
    for key in shape_keys_of(copy):
        if _is_contact_pad(key, ob):
            copy.shape_key_remove(key)


def _add_object(name: str, data: Any, data_blocks: Any, undo: ExitStack) -> bpy.types.Object:
    """It and its data have just this name, until `undo` removes them."""
    ob = bpy.data.objects.new(name, data)
    undo.callback(data_blocks.remove, data)
    undo.callback(bpy.data.objects.remove, ob)
    bpy.context.scene.collection.objects.link(ob)
    undo.enter_context(named(ob, name, bpy.data.objects))
    undo.enter_context(named(data, name, data_blocks))
    return ob


def _add_bones(copy: bpy.types.Object, skeleton: RootedSkeleton, to_file: np.ndarray) -> None:
    length = _BONE_LENGTH * skeleton.size * np.linalg.norm(to_file[:3, 0])
    with selected([copy]):
        bpy.ops.object.mode_set(mode="EDIT")
        bones = [copy.data.edit_bones.new(name) for name in skeleton.names]
        for index, (bone, matrix) in enumerate(zip(bones, similarities(to_file @ skeleton.rest))):
            bone.tail = 0, length, 0
            bone.matrix = Matrix(matrix)
            bone.parent = None if index == ROOT else bones[skeleton.parents[index]]


def _mesh_copy(mesh: bpy.types.Object, rig: EngineRig, to_file: np.ndarray) -> bpy.types.Mesh:
    """In the file's space, while the armature is at rest."""
    data = applied_mesh(mesh)
    for index, slot in enumerate(mesh.material_slots):
        if slot.link == "OBJECT":
            data.materials[index] = slot.material
    matrix = Matrix(to_file @ rig.placement) @ rig.source.matrix_world.inverted() @ mesh.matrix_world
    data.transform(matrix, shape_keys=True)
    if matrix.is_negative:
        data.flip_normals()
    return data


def _make_stub(ob: bpy.types.Object, keys: list[str], units: float) -> None:
    """Both formats animate a shape only on a mesh that has it. So a file without the meshes keeps a triangle."""
    ob.data.from_pydata((units * _STUB).tolist(), [], [(0, 1, 2)])
    ob.shape_key_add(name="Basis")
    for name in keys:
        ob.shape_key_add(name=name, from_mix=False).data.foreach_set("co", (units * _STUB[:, ::-1]).ravel())


def _carrier(mesh: bpy.types.Object, rig: EngineRig) -> str | None:
    """The one bone that moves all of a mesh, unless that has weights."""
    if is_skinned(mesh, rig.source):
        return None
    return parent_bone(mesh, rig.source) or rig.skeleton.names[ROOT]


def _skin(ob: bpy.types.Object, armature: bpy.types.Object, carrier: str | None) -> None:
    if not ob.data.uv_layers:  # without them, Godot reports an error for each shape
        ob.data.uv_layers.new()
    if carrier:
        ob.vertex_groups.clear()
        ob.vertex_groups.new(name=carrier).add(range(len(ob.data.vertices)), 1, "REPLACE")
    ob.parent = armature
    modifier: Any = ob.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature


def _key_clip(copy: bpy.types.Object, skeleton: RootedSkeleton, clip: EngineClip, units: float) -> bpy.types.Action:
    keys = Keys(copy, "clip")
    for name, matrices in zip(skeleton.names, own_channels(skeleton, clip.posed).swapaxes(0, 1)):
        scales = np.linalg.norm(matrices[:, :3, :3], axis=1)
        channels = {
            "location": units * matrices[:, :3, 3],
            "rotation_quaternion": from_matrices(similarities(matrices)[:, :3, :3], "QUATERNION"),
            "scale": scales,
        }
        for channel, values in channels.items():
            keys.add(copy.pose.bones[name].path_from_id(channel), _frames(clip), values, name)
    keys.action.use_frame_range = True  # also if nothing moves
    keys.action.frame_range = 1, len(clip.posed)
    return keys.play()
