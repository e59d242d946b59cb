"""Gait models from what a Blender file holds: an armature's action, or tracks on a movie clip."""

import bpy
import numpy as np

from ..core.errors import FootfallError
from ..core.geometry import nearest_rotation
from ..core.skeleton import Played, Skeleton
from ..core.sparse.marks import marked_cycles
from ..core.sparse.model import GaitModel
from ..core.sparse.sources import body_bones, learned, rig_cycles
from .sampling import posed_matrices, rest_matrices
from .timing import scene_fps


def learn_from_action(name: str, ob: bpy.types.Object) -> GaitModel:
    """From its deform bones. One that hangs from none of them is joined to the nearest."""
    if ob.type != "ARMATURE" or not (ob.animation_data and ob.animation_data.action):
        raise FootfallError(f"{ob.name}: not an armature with an action")
    first, last = ob.animation_data.action.frame_range
    posed = posed_matrices(ob, np.arange(round(first), round(last) + 1))
    rest, bones = np.array(ob.matrix_world) @ rest_matrices(ob), list(ob.pose.bones)
    heads, tails = rest[:, :3, 3], rest[:, :3, 1] * np.array([[bone.bone.length] for bone in bones])
    order, parents = _deforming_tree(bones, heads, heads + tails)
    names, offsets = tuple(bones[index].name for index in order), heads[order] - heads[order][parents]
    skeleton = Skeleton(names, parents, offsets, tails[order], np.zeros_like(offsets))
    world = nearest_rotation(posed[:, order, :3, :3] @ np.linalg.inv(rest[order, :3, :3]))
    rig = Played(skeleton, scene_fps(bpy.context.scene), posed[:, order][..., :3, 3], world)
    return learned(name, {ob.name: rig_cycles(rig, body_bones(skeleton))})


def learn_from_tracks(name: str, clip: bpy.types.MovieClip) -> GaitModel:
    """Each track follows a joint on the near side, and gives it its name."""
    marks = {}
    for track in clip.tracking.tracks:
        marks[track.name] = pixels = np.full((clip.frame_duration, 2), np.nan)
        for marker in track.markers:
            if not marker.mute and 1 <= marker.frame <= len(pixels):
                pixels[marker.frame - 1] = np.multiply(marker.co, clip.size) * [clip.tracking.camera.pixel_aspect, -1]
    if len(marks) < 3:
        raise FootfallError(f"{clip.name}: mark at least three joints with tracks")
    return learned(name, {clip.name: marked_cycles(marks, clip.fps)}, side_on=True)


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
