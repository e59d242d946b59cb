"""Reading an armature's bones, at rest and as Blender evaluates them."""

import bpy
import numpy as np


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
