"""A simple body on the armature: blue on its left, orange on its right, a visor in front, green pads on contact."""

from collections.abc import Iterator
from itertools import product

import bpy
import numpy as np

from ...core.base.geometry import unit
from ...core.model.fingers import FINGER_BONES
from ...core.model.motion import Motion
from ...core.model.skeleton import Skeleton, split_side
from .armature import contact_path

_COLOURS = {
    "Middle": (0.75, 0.75, 0.75, 1),
    "Left": (0.1, 0.4, 1, 1),
    "Right": (1, 0.35, 0.05, 1),
    "Front": (0.02, 0.02, 0.03, 1),
    "Contact": (0.1, 1, 0.2, 1),
}
# Half the width and half the depth at a bone's head, and the factor on them at its tail; in skeleton lengths.
_GIRTHS = dict(Hips=(0.07, 0.045, 0.85), Spine=(0.058, 0.038, 1), Spine1=(0.06, 0.04, 1.25), Spine2=(0.078, 0.052, 0.8))
_GIRTHS |= dict(Neck=(0.02, 0.02, 1), Head=(0.04, 0.05, 1.05), Arm=(0.024, 0.024, 0.8), ForeArm=(0.019, 0.019, 0.7))
_GIRTHS |= dict(
    Hand=(0.009, 0.022, 0.8), UpLeg=(0.038, 0.038, 0.72), Leg=(0.027, 0.027, 0.65), ToeBase=(0.026, 0.012, 0.8)
)
_THIN, _FINGER = (0.014, 0.014, 1), (0.005, 0.005, 0.9)
_CORNERS = np.array(list(product((0, 1), (-1, 1), (-1, 1))))  # along, wide, deep
_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])

Block = tuple[int, str, np.ndarray]  # its bone, its colour, and its eight corners


def new_mannequin(armature: bpy.types.Object, motion: Motion) -> bpy.types.Object:
    """For an armature that has its bones: Blender 5.3 can crash while it deforms a mesh that is weighted to none."""
    ob = bpy.data.objects.new(f"{armature.name} body", bpy.data.meshes.new(f"{armature.name} body"))
    armature.users_collection[0].objects.link(ob)
    ob.parent = armature
    ob.modifiers.new("Armature", "ARMATURE").object = armature
    for name, colour in _COLOURS.items():
        material = bpy.data.materials.get(f"Footfall {name}")
        if not material:
            material = bpy.data.materials.new(f"Footfall {name}")
            material.diffuse_color = colour
            for node in material.node_tree.nodes if material.node_tree else ():
                if node.type == "BSDF_PRINCIPLED":
                    node.inputs[0].default_value = colour
        ob.data.materials.append(material)
    shape_mannequin(ob, motion)
    return ob


def shape_mannequin(ob: bpy.types.Object, motion: Motion) -> None:
    """Contact pads are folded to nothing, and a shape key that the armature's contacts drive opens each."""
    skeleton, mesh = motion.skeleton, ob.data
    touching, rest = skeleton.indices(motion.contact_names), skeleton.rest_points()
    pads = [(skeleton.parents[point], "Contact", np.tile(rest[point], (8, 1))) for point in touching]
    blocks = [*pads, *_blocks(skeleton)]
    ob.shape_key_clear()
    ob.vertex_groups.clear()
    mesh.clear_geometry()
    faces = np.concatenate([_FACES + 8 * index for index in range(len(blocks))])
    mesh.from_pydata(np.concatenate([corners for *_, corners in blocks]).tolist(), [], faces.tolist())
    mesh.polygons.foreach_set(
        "material_index", [list(_COLOURS).index(colour) for _, colour, _ in blocks for _ in _FACES]
    )
    groups = [ob.vertex_groups.new(name=name) for name in skeleton.bones]
    for index, (bone, *_) in enumerate(blocks):
        groups[bone].add(range(8 * index, 8 * index + 8), 1, "REPLACE")

    ob.shape_key_add(name="Basis")
    for index, name in enumerate(motion.contact_names):
        key = ob.shape_key_add(name=name, from_mix=False)
        opened = rest[touching[index]] + (_CORNERS * [2, 1, 1] - [1, 0, 0]) * [0.036, 0.03, 0.016] * skeleton.length
        for vertex, place in enumerate(opened, 8 * index):
            key.data[vertex].co = place
        driver = key.driver_add("value").driver
        driver.type = "SUM"
        target = driver.variables.new().targets[0]
        target.id, target.data_path = ob.parent, contact_path(name)


def _blocks(skeleton: Skeleton) -> Iterator[Block]:
    rest, size = skeleton.rest_points(), skeleton.length
    for bone, (name, head, tail) in enumerate(zip(skeleton.bones, rest, skeleton.tails)):
        side, part = split_side(name)
        side = side or "Middle"
        if part == "Foot":  # a shoe, flat on the floor from heel to ball
            head, tail = (
                rest[bone] * [1, 1, 0] + np.array([0, 0.035, 0.026]) * size,
                tail * [1, 1, 0] - np.array([0, 0.035, 0.006]) * size,
            )
            yield bone, side, _block(head, tail, 0.028 * size, 0.024 * size, 0.8)
            continue
        wide, deep, taper = _GIRTHS.get(part, _FINGER if name in FINGER_BONES else _THIN)
        if part == "Head":
            head, tail = head - 0.35 * tail, 1.25 * tail
            visor = head + 0.55 * tail - [0, deep * size, 0]
            yield bone, "Front", _block(visor, 0.2 * tail, 0.9 * wide * size, 0.018 * size, 1)
        if part == "Spine2":
            yield bone, "Front", _block(head - [0, deep * size, 0], 0.5 * tail, 0.008 * size, 0.005 * size, 4)
        yield bone, side, _block(head, tail, wide * size, deep * size, taper)


def _block(head: np.ndarray, tail: np.ndarray, wide: float, deep: float, taper: float) -> np.ndarray:
    along = unit(tail)
    across = unit(np.cross(along, [0, 0, 1] if abs(along[1]) > 0.7 else [0, 1, 0]))
    girth = _CORNERS[:, 1:] * [wide, deep] * np.where(_CORNERS[:, :1], taper, 1)
    return head + _CORNERS[:, :1] * tail + girth @ [across, np.cross(along, across)]
