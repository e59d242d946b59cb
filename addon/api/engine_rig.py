"""An armature and its clips as data, in the form that a game engine wants."""

from collections import defaultdict
from dataclasses import dataclass

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.base.geometry import nearest_rotation
from ...core.editing.body_axes import body_axes
from ...core.editing.retarget.propose import propose_mapping
from ...core.editing.retarget.rigify import is_rigify
from ...core.editing.root_motion import ROOT, RootedSkeleton, rooted_clip, similarities, transform
from ...core.model.armature import Armature
from ..blender.armatures import read_armature, rest_matrices
from ..blender.sampling import deforming_tree, posed_matrices
from ..blender.shape_keys import shape_keys_of
from ..blender.skins import parent_bone
from ..blender.steps import in_thread
from ..blender.timing import on_each_frame, scene_fps
from ..scene.characters import kept_bones

_MOST_OFF_ORIGIN = 0.2  # of the skeleton's size; a rig that stands further from its origin is moved onto it
_UNMOVED = 1e-3  # the most that the entries of a bone's matrix differ from rest, if nothing has moved it


@dataclass(frozen=True)
class EngineRig:
    source: bpy.types.Object
    skeleton: RootedSkeleton
    placement: np.ndarray  # (4, 4) from the source's space to the skeleton's
    hips: int  # among the source's bones
    root: int | None  # likewise, if it has one


@dataclass(frozen=True)
class EngineClip:
    posed: np.ndarray  # (frames, bones, 4, 4)
    weights: dict[bpy.types.Object, dict[str, list[float]]]  # on each frame, for each mesh, by its shape keys' names


def engine_rig(
    ob: bpy.types.Object, meshes: list[bpy.types.Object], root_name: str, root_axes: np.ndarray
) -> EngineRig:
    """Its deform bones under its own root bone, or else under a new one with this name and these axes (3, 3)."""
    armature = read_armature(ob)
    if np.linalg.det(armature.to_world) <= 0:
        raise FootfallError(f"{ob.name}: its scale is negative or zero, which mirrors it; apply the scale first")
    hips, root = _hips_and_root(ob, armature)
    carriers = {parent_bone(mesh, ob) for mesh in meshes}
    bones = [
        bone
        for bone, name in enumerate(armature.names)
        if bone != root and (armature.deforms[bone] or name in carriers)
    ]
    placement = _placement(armature, [hips, *bones])
    rest = similarities(placement @ transform(armature.axes, armature.heads))
    names = [armature.names[bone] for bone in bones]
    if root is not None:
        root_name = armature.names[root]
    elif root_name.casefold() in map(str.casefold, names):
        root_name += "_motion"
    root_rest = transform(root_axes) if root is None else rest[root]
    parents = [ROOT, *_parents(ob, armature, bones)]
    skeleton = RootedSkeleton([root_name, *names], np.array(parents), np.array([root_rest, *rest[bones]]), rest[hips])
    return EngineRig(ob, skeleton, placement, hips, root)


async def sample_clip(rig: EngineRig, meshes: list[bpy.types.Object], frames: np.ndarray, is_loop: bool) -> EngineClip:
    """As the scene plays it on these frames (frames,)."""
    scene = bpy.context.scene
    ob = rig.source
    bones = [rig.hips, *map(ob.pose.bones.find, rig.skeleton.names[1:])]  # the hips stand in the root's place
    rest = rest_matrices(ob)
    unmoved = np.ones(len(bones), bool)
    weights: dict[bpy.types.Object, dict[str, list[float]]] = {mesh: defaultdict(list) for mesh in meshes}

    def read() -> tuple[np.ndarray, np.ndarray]:
        matrices = posed_matrices(ob)
        from_root = np.eye(4) if rig.root is None else rest[rig.root] @ np.linalg.inv(matrices[rig.root])
        unmoved[abs(from_root @ matrices[bones] - rest[bones]).max((1, 2)) >= _UNMOVED] = False
        for mesh in meshes:
            for key in shape_keys_of(mesh):
                weights[mesh][key.name].append(key.value)
        return matrices[bones], np.array(ob.matrix_world)

    readings = await on_each_frame(frames, read)
    metres = scene.unit_settings.scale_length
    posed = await in_thread(
        "Moving the root", rooted_clip, rig.skeleton, readings, metres, unmoved, scene_fps(scene), is_loop
    )
    return EngineClip(posed, weights)


def _hips_and_root(ob: bpy.types.Object, armature: Armature) -> tuple[int, int | None]:
    """Of a humanoid. Of any other rig, the first bone that deforms counts as the hips."""
    proposed = propose_mapping(armature)
    roles = kept_bones(ob) or ({} if proposed.doubts else proposed.bones)
    hips, root = (ob.pose.bones.find(roles.get(role, "")) for role in ("Hips", "Root"))
    if hips < 0:
        return int(armature.deforms.argmax()), None
    return hips, root if root >= 0 and root != hips else None


def _placement(armature: Armature, bones: list[int]) -> np.ndarray:
    """(4, 4): into metres, upright and facing -Y. The first of these bones, the hips, is over the origin."""
    linear = armature.to_world[:3, :3] * bpy.context.scene.unit_settings.scale_length
    linear = nearest_rotation(linear @ body_axes(armature)).T @ linear
    heads = armature.heads[bones] @ linear.T
    ground = np.append(heads[0, :2], heads[:, 2].min())
    is_off = np.linalg.norm(ground) > _MOST_OFF_ORIGIN * np.ptp(heads, axis=0).max()
    return transform(linear, -ground if is_off else 0)


def _parents(ob: bpy.types.Object, armature: Armature, bones: list[int]) -> list[int]:
    """For each of these bones, the nearest ancestor among them, counted from 1, or else the root."""
    numbers = {armature.names[bone]: number for number, bone in enumerate(bones, 1)}
    joined: dict[str, str] = {}
    if is_rigify(armature):  # its deform bones hang from the machinery in many pieces
        order, tree_parents = deforming_tree(ob)
        names = [armature.names[bone] for bone in order]
        joined = {name: names[parent] for name, parent in zip(names[1:], tree_parents[1:])}
    parents = []
    for bone in bones:
        ancestors = [joined.get(armature.names[bone]), *(armature.names[one] for one in armature.lineage(bone)[1:])]
        parents.append(next((numbers[name] for name in ancestors if name in numbers), ROOT))
    return parents
