"""Selecting objects for Blender's own operators."""

import bpy


def select_only(objects: list[bpy.types.Object]) -> None:
    """In Object Mode, with the first one active."""
    layer = bpy.context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for ob in layer.objects:
        if ob:
            ob.select_set(ob in objects)
    layer.objects.active = objects[0] if objects else None
