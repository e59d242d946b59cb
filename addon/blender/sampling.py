"""Sampling an armature frame by frame, as Blender evaluates it."""

from functools import partial

import bpy
import numpy as np

from ...core.editing.sampled_poses import as_animation, as_posing
from ...core.model.armature import NO_BONE, Armature, Posing
from ...core.model.skeleton import BoneAnimation, Skeleton
from .armatures import rest_matrices
from .steps import in_thread
from .timing import on_each_frame, scene_fps

_LABEL = "Reading the poses"


async def played(ob: bpy.types.Object, frames: np.ndarray) -> BoneAnimation:
    """An armature's deform bones in the world, on these frames (frames,), as one tree."""
    order, parents = deforming_tree(ob)
    posed = await on_each_frame(frames, lambda: np.array(ob.matrix_world) @ posed_matrices(ob)[order])
    bones = [ob.pose.bones[index] for index in order]
    rest = np.array(ob.matrix_world) @ rest_matrices(ob)[order]
    heads = rest[:, :3, 3]
    skeleton = Skeleton(
        names=tuple(bone.name for bone in bones),
        parents=parents,
        offsets=heads - heads[parents],
        tails=rest[:, :3, 1] * np.array([[bone.bone.length] for bone in bones]),
        hinges=np.zeros((len(order), 3)),
    )
    return await in_thread(_LABEL, as_animation, skeleton, scene_fps(bpy.context.scene), rest, posed)


async def sampled_posing(ob: bpy.types.Object, armature: Armature, frames: np.ndarray) -> Posing:
    """All its bones, as it plays on these frames (frames,)."""
    posed = await on_each_frame(frames, partial(posed_matrices, ob))
    return await in_thread(_LABEL, as_posing, armature, posed)


def posed_matrices(ob: bpy.types.Object) -> np.ndarray:
    """(bones, 4, 4) in the armature's space."""
    flat = np.empty(16 * len(ob.pose.bones), "f4")
    ob.pose.bones.foreach_get("matrix", flat)
    return flat.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)


def deforming_tree(ob: bpy.types.Object) -> tuple[list[int], np.ndarray]:
    """The deform bones' indices, parents first, and each one's parent among them.

    A bone without a deforming ancestor, as Rigify has many, is joined to the nearest.
    """
    bones = list(ob.pose.bones)
    rest = np.array(ob.matrix_world) @ rest_matrices(ob)
    heads = rest[:, :3, 3]
    tails = heads + rest[:, :3, 1] * np.array([[bone.bone.length] for bone in bones])
    waiting = [index for index, bone in enumerate(bones) if bone.bone.use_deform] or list(range(len(bones)))
    by_name = {bones[index].name: index for index in waiting}
    ancestors = {}  # the nearest one that deforms
    for index in waiting:
        deforming = [by_name[parent.name] for parent in bones[index].parent_recursive if parent.name in by_name]
        ancestors[index] = deforming[0] if deforming else NO_BONE
    # From each head to each bone's nearer end.
    gaps = np.minimum(np.linalg.norm(heads[:, None] - heads, axis=-1), np.linalg.norm(heads[:, None] - tails, axis=-1))

    def orphans() -> list[int]:
        return [index for index in waiting if ancestors[index] == NO_BONE]

    order = [min(orphans(), key=lambda index: len(bones[index].parent_recursive))]
    parents = [NO_BONE]
    waiting.remove(order[0])
    while waiting:
        child = next((index for index in waiting if ancestors[index] in order), None)
        if child is None:
            child = min(orphans(), key=lambda index: gaps[index, order].min())
            parents.append(int(gaps[child, order].argmin()))
        else:
            parents.append(order.index(ancestors[child]))
        order.append(child)
        waiting.remove(child)
    return order, np.array(parents)
