"""Reading a scene as Blender evaluates it."""

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

from footfall.core.model.humanoid import BONES


def go_to(frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def joints(armature, frame):
    go_to(frame)
    return np.array([armature.matrix_world @ armature.pose.bones[name].head for name in BONES])


def pixels(camera, points):
    """Where Blender's own projection puts them in the render, as OpenCV counts pixels."""
    scene = bpy.context.scene
    x, y, _ = np.array([world_to_camera_view(scene, camera, Vector(point)) for point in points]).T
    return np.c_[x * scene.render.resolution_x, (1 - y) * scene.render.resolution_y] - 0.5


def curves(action):
    return action.fcurves if bpy.app.version < (4, 4) else action.layers[0].strips[0].channelbags[0].fcurves


def add_object(name, data=None):
    ob = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(ob)
    return ob


def contents():
    return {
        kind: sorted(getattr(bpy.data, kind).keys()) for kind in ("objects", "actions", "collections", "movieclips")
    }
