"""Reading an armature's bones, at rest and as Blender evaluates them."""

import bpy
import numpy as np

from ...core.base.geometry import nearest_rotation
from ...core.model.armature import Armature
from ...core.model.skeleton import BoneAnimation, Skeleton
from .timing import scene_fps


def matrices(collection: bpy.types.bpy_prop_collection, name: str) -> np.ndarray:
    """(items, 4, 4)"""
    flat = np.empty(16 * len(collection), "f4")
    collection.foreach_get(name, flat)
    return flat.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)


def rest_matrices(ob: bpy.types.Object) -> np.ndarray:
    """(bones, 4, 4) in the armature's space, in the order of its pose bones."""
    return np.array([bone.bone.matrix_local for bone in ob.pose.bones])


def posed_matrices(ob: bpy.types.Object, frames: np.ndarray) -> np.ndarray:
    """(frames, bones, 4, 4) in the world. The scene's frame is put back."""
    scene, posed = bpy.context.scene, []
    current = scene.frame_current, scene.frame_subframe
    for frame in frames:
        scene.frame_set(int(frame // 1), subframe=float(frame % 1))
        posed.append(np.array(ob.matrix_world) @ matrices(ob.pose.bones, "matrix"))
    scene.frame_set(current[0], subframe=current[1])
    return np.array(posed)


def played(ob: bpy.types.Object, frames: np.ndarray) -> BoneAnimation:
    """Its deform bones, in the world. One that hangs from none of them is joined to the nearest."""
    posed, rest, bones = posed_matrices(ob, frames), np.array(ob.matrix_world) @ rest_matrices(ob), list(ob.pose.bones)
    heads, tails = rest[:, :3, 3], rest[:, :3, 1] * np.array([[bone.bone.length] for bone in bones])
    order, parents = _deforming_tree(bones, heads, heads + tails)
    names, offsets = tuple(bones[index].name for index in order), heads[order] - heads[order][parents]
    skeleton = Skeleton(names, parents, offsets, tails[order], np.zeros_like(offsets))
    world = nearest_rotation(posed[:, order, :3, :3] @ np.linalg.inv(rest[order, :3, :3]))
    return BoneAnimation(skeleton, scene_fps(bpy.context.scene), posed[:, order][..., :3, 3], world)


def read_rig(ob: bpy.types.Object) -> Armature:
    bpy.context.view_layer.update()  # drivers set the constraints' influences
    bones, rest = list(ob.pose.bones), rest_matrices(ob)
    index = {bone.name: number for number, bone in enumerate(bones)}
    parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones])
    carriers, shares, aims = parents.copy(), {}, {}
    for number, bone in enumerate(bones):
        for constraint in (one for one in bone.constraints if one.enabled and one.influence > 0):
            pull = (
                max(constraint.targets, key=lambda one: one.weight, default=None)
                if constraint.type == "ARMATURE"
                else constraint
            )
            if pull is None or getattr(pull, "target", None) != ob or (other := index.get(pull.subtarget)) is None:
                continue
            whole = constraint.influence > 0.5 and constraint.owner_space in ("WORLD", "POSE")
            copies = constraint.type == "COPY_TRANSFORMS" and np.allclose(rest[number], rest[other], atol=1e-3)
            if whole and (copies or (constraint.type == "ARMATURE" and pull.weight > 0.5)):
                carriers[number] = other
            elif constraint.type == "COPY_ROTATION" and constraint.owner_space in ("WORLD", "POSE"):
                shares[number] = other, constraint.influence
            elif (
                whole
                and constraint.type == "DAMPED_TRACK"
                and constraint.track_axis == "TRACK_Y"
                and not constraint.head_tail
            ):
                aims[number] = other
    facts = (
        np.array([getattr(bone.bone, name) for bone in bones])
        for name in ("length", "use_deform", "use_inherit_rotation", "use_local_location")
    )
    lengths, deforms, inherits, local = facts
    return Armature(
        tuple(index),
        parents,
        rest[:, :3, 3],
        rest[:, :3, :3],
        lengths,
        deforms,
        inherits,
        local,
        carriers,
        shares,
        aims,
        np.array(ob.matrix_world),
    )


def _deforming_tree(
    bones: list[bpy.types.PoseBone], heads: np.ndarray, ends: np.ndarray
) -> tuple[list[int], np.ndarray]:
    """The deform bones' indices, parents first, and each one's parent among them."""
    waiting = [index for index, bone in enumerate(bones) if bone.bone.use_deform] or list(range(len(bones)))
    named = {bones[index].name: index for index in waiting}
    own = {i: next((named[p.name] for p in bones[i].parent_recursive if p.name in named), None) for i in waiting}
    order = [min((i for i in waiting if own[i] is None), key=lambda i: len(bones[i].parent_recursive))]
    parents, gaps = [-1], np.minimum(*(np.linalg.norm(heads[:, None] - at, axis=-1) for at in (heads, ends)))
    while waiting := [index for index in waiting if index != order[-1]]:
        child = next((index for index in waiting if own[index] in order), None)
        if child is None:
            child = min((i for i in waiting if own[i] is None), key=lambda i: gaps[i, order].min())
        parent = own[child]
        parents.append(int(gaps[child, order].argmin()) if parent is None else order.index(parent))
        order.append(child)
    return order, np.array(parents)
