"""A simple body on the armature: blue on its left, orange on its right, a visor in front, green pads on contact."""

from typing import Any

import bpy
import numpy as np

from ...core.model.motion import Motion
from .armature import contact_path
from .mannequin_shape import CORNERS, FACES, Box, body_boxes, open_pad

_COLOURS = {
    "Middle": (0.75, 0.75, 0.75, 1),
    "Left": (0.1, 0.4, 1, 1),
    "Right": (1, 0.35, 0.05, 1),
    "Front": (0.02, 0.02, 0.03, 1),
    "Contact": (0.1, 1, 0.2, 1),
}


def new_mannequin(armature: bpy.types.Object, motion: Motion) -> bpy.types.Object:
    """For an armature that has its bones: Blender 5.3 can crash while it deforms a mesh that is weighted to none."""
    name = f"{armature.name} body"
    mesh = bpy.data.meshes.new(name)
    for colour in _COLOURS:
        mesh.materials.append(_material(colour))
    ob = bpy.data.objects.new(name, mesh)
    armature.users_collection[0].objects.link(ob)
    ob.parent = armature
    modifier: Any = ob.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature
    shape_mannequin(ob, motion)
    return ob


def shape_mannequin(ob: bpy.types.Object, motion: Motion) -> None:
    """Contact pads are folded to a point, and a shape key that the armature's contacts drive opens each."""
    skeleton = motion.skeleton
    rest = skeleton.rest_points()
    points = skeleton.indices(motion.contact_names)
    pads = [Box(skeleton.parents[point], "Contact", np.tile(rest[point], (len(CORNERS), 1))) for point in points]
    _fill_mesh(ob, [*pads, *body_boxes(skeleton)], skeleton.bones)
    ob.shape_key_add(name="Basis")
    for box, (name, point) in enumerate(zip(motion.contact_names, points)):
        key: Any = ob.shape_key_add(name=name, from_mix=False)
        for vertex, corner in zip(_vertices(box), open_pad(rest[point], skeleton.length)):
            key.data[vertex].co = corner
        driver = key.driver_add("value").driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id = ob.parent
        target.data_path = contact_path(name)


def _fill_mesh(ob: bpy.types.Object, boxes: list[Box], bones: tuple[str, ...]) -> None:
    mesh = ob.data
    ob.shape_key_clear()
    ob.vertex_groups.clear()
    mesh.clear_geometry()
    vertices = np.concatenate([box.corners for box in boxes])
    faces = np.concatenate([FACES + _vertices(index).start for index in range(len(boxes))])
    mesh.from_pydata(vertices.tolist(), [], faces.tolist())
    mesh.polygons.foreach_set("material_index", [list(_COLOURS).index(box.colour) for box in boxes for _ in FACES])
    groups = [ob.vertex_groups.new(name=name) for name in bones]
    for index, box in enumerate(boxes):
        groups[box.bone].add(_vertices(index), 1, "REPLACE")


def _vertices(box: int) -> range:
    return range(len(CORNERS) * box, len(CORNERS) * (box + 1))


def _material(colour: str) -> bpy.types.Material:
    """All mannequins of a file share it."""
    name = f"Footfall {colour}"
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    material = bpy.data.materials.new(name)
    material.diffuse_color = _COLOURS[colour]
    nodes: Any = material.node_tree.nodes if material.node_tree else ()
    for node in nodes:
        if node.type == "BSDF_PRINCIPLED":
            node.inputs[0].default_value = _COLOURS[colour]  # its base colour
    return material
