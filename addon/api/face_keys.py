"""A face as keys on a character: on the shape keys of all its meshes, and on its bones."""

import json
from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.editing.body_axes import body_axes
from ...core.editing.faces.bones import FacePose, face_bones
from ...core.editing.faces.mappings import face_mapping
from ...core.editing.faces.shape_keys import Mixes, ShapedMesh, key_weights, plan_mixes
from ...core.editing.faces.transfer import ShapedSkin, face_pose, tried_keys
from ...core.model.motion import Channels
from ..blender.actions import active_action, curves_of
from ..blender.armatures import read_armature
from ..blender.keys import Keys
from ..blender.resting import rest_channels
from ..blender.rotations import from_matrices, rotation_channel
from ..blender.shape_actions import add_shape_action
from ..blender.shape_keys import is_driven, shape_keys_of, shape_vertices
from ..blender.skins import MeshCopy, at_rest, meshes_of
from ..blender.steps import in_steps, in_thread
from ..blender.vrm import expressions_of
from ..scene.armature import has_face, key_face_properties

# Custom properties of a character's action.
_SUMMARY = "footfall_face"
_BONE_PATHS = "footfall_face_paths"  # JSON: the data paths of the face's curves on bones
_LABEL = "Fitting the face"
_NOTHING_FOUND = "no shape key or bone of a face was recognised; name them in a mapping"


@dataclass(frozen=True)
class FacePlan:
    """What a face does to a character. Nothing is keyed yet."""

    target: bpy.types.Object
    weights: dict[bpy.types.Object, dict[str, np.ndarray]]  # (frames,) for each mesh, by its shape keys' names
    pose: FacePose
    linked: list[str]  # the names of the meshes whose shape keys belong to another file
    properties: Channels | None = None  # for a capture, whose own properties drive its simple body's shape keys

    @property
    def bones(self) -> set[int]:
        return {*self.pose.rotations, *self.pose.locations}

    def describe(self) -> str:
        counts = {"shape key": sum(map(len, self.weights.values())), "bone": len(self.bones)}
        keyed = [f"{count} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items() if count]
        lines = [f"the face is on {' and '.join(keyed)}"] if keyed else []
        if self.linked:
            lines.append(f"to key the face of {', '.join(self.linked)}, make a library override of the mesh's data")
        return "; ".join(lines) or _NOTHING_FOUND

    def check_shows(self) -> None:
        if not (self.weights or self.bones or self.properties):
            raise FootfallError(f"{self.target.name}: {self.describe()}")


async def plan_face(target: bpy.types.Object, face: Channels, mapped: dict, head: np.ndarray | None = None) -> FacePlan:
    """For an armature, or a mesh that has none. `mapped` is a mapping's `face`.

    `head` are rotations (frames, 3, 3) for the head's bone, in a body's axes.
    """
    if has_face(target):
        return FacePlan(target, {}, FacePose(), [], properties=face)
    mapping = face_mapping(mapped, target.name)
    is_rigged = target.type == "ARMATURE"
    meshes = meshes_of(target) if is_rigged else [target]
    shaped = [ShapedMesh(_free_keys(mesh), expressions_of(mesh, target)) for mesh in meshes]
    mixes = dict(zip(meshes, plan_mixes(shaped, mapping, target.name)))
    weights = {mesh: await in_thread(_LABEL, key_weights, face, own) for mesh, own in mixes.items() if own}
    linked = [mesh.name for mesh in meshes if mesh.data.library and shape_keys_of(mesh)]
    if not is_rigged:
        return FacePlan(target, weights, FacePose(), linked)

    armature = read_armature(target)
    bones = face_bones(armature, mapping, target.name)
    may_double = weights and set(bones) - {"Head"}  # reading the skins is slow
    skins = await _shaped_skins(target, mixes) if may_double else []
    pose = await in_thread(_LABEL, face_pose, face, armature, bones, skins)
    if head is not None:
        if "Head" not in bones:
            raise FootfallError(f"{target.name}: it has no bone that is named as a head")
        axes = body_axes(armature)
        pose.turn(armature, bones["Head"], axes @ head @ axes.T)
    return FacePlan(target, weights, pose, linked)


async def key_face(plan: FacePlan, keys: Keys, frames: np.ndarray) -> None:
    """Into a new action of the armature, on these frames (frames,). Its meshes follow after `play_shapes`."""
    if plan.properties:
        await key_face_properties(plan.target, plan.properties, frames, keys)
        return
    action = keys.action
    paths = set()
    async for index, rotations in in_steps("Keying the face", plan.pose.rotations.items()):
        bone = plan.target.pose.bones[index]
        path, _ = rotation_channel(bone)
        keys.add(path, frames, from_matrices(rotations, bone.rotation_mode), bone.name)
        paths.add(path)
    async for index, locations in in_steps("Keying the face", plan.pose.locations.items()):
        bone = plan.target.pose.bones[index]
        path = bone.path_from_id("location")
        keys.add(path, frames, locations, bone.name)
        paths.add(path)
    action[_BONE_PATHS] = json.dumps(sorted(paths))
    for mesh in {mesh.data: mesh for mesh in plan.weights}.values():  # objects may share their data
        await add_shape_action(action, mesh, frames, plan.weights[mesh])

    if all(len(curve.keyframe_points) == 1 for curve in curves_of(action)):  # only the meshes' keys span the frames
        action.use_frame_range = True
        action.frame_end, action.frame_start = frames[-1], frames[0]
    action[_SUMMARY] = plan.describe()


def face_paths(action: bpy.types.Action | None) -> list[str]:
    """The data paths by which a character's action moves the bones of its face."""
    return json.loads(action.get(_BONE_PATHS, "[]")) if action else []


def rest_face_bones(target: bpy.types.Object) -> None:
    """Before its active action makes way. Otherwise a jaw that the next one does not key would stay open."""
    rest_channels(target, face_paths(active_action(target)))


def face_remarks(action: bpy.types.Action) -> list[str]:
    """What became of the capture's face in a character's action, if there was one."""
    return [action[_SUMMARY]] if action.get(_SUMMARY) else []


def _free_keys(mesh: bpy.types.Object) -> list[str]:
    """A driver would override a key, and keys on a linked mesh would not be saved."""
    return [] if mesh.data.library else [key.name for key in shape_keys_of(mesh) if not is_driven(key)]


async def _shaped_skins(armature: bpy.types.Object, mixes: dict[bpy.types.Object, Mixes]) -> list[ShapedSkin]:
    with at_rest(armature):
        copies = {mesh: MeshCopy(mesh, cast(Any, mesh.data), armature) for mesh in mixes}
    skins = []
    for mesh, own in mixes.items():
        to_armature = np.array(armature.matrix_world.inverted_safe() @ mesh.matrix_world)[:3, :3]
        offsets = {key: _offsets(mesh, to_armature, key) async for key in in_steps(_LABEL, tried_keys(own))}
        skins.append(ShapedSkin(await copies[mesh].skin(), own, offsets))
    return skins


def _offsets(mesh: bpy.types.Object, to_armature: np.ndarray, name: str) -> np.ndarray:
    """(vertices, 3): how far a shape key moves each, in the armature's space."""
    key = mesh.data.shape_keys.key_blocks[name]
    return (shape_vertices(key) - shape_vertices(key.relative_key)) @ to_armature.T
