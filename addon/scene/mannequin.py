"""A simple body on the armature: blue on its left, orange on its right, green pads on contact, a visor or a face."""

from typing import Any

import bpy
import numpy as np

from ...core.model.face_shapes import SHAPES
from ...core.model.humanoid import DEFAULT_HEIGHT
from ...core.model.motion import Motion
from ...core.model.skeleton import Skeleton
from ..blender.shape_keys import drive_shape_key
from ..blender.steps import in_steps
from .armature import contact_path, face_path, has_face
from .mannequin_face import head_patches, head_vertices
from .mannequin_shape import CORNERS, Patch, body_boxes, open_pad

_COLOURS = {
    "Middle": (0.75, 0.75, 0.75, 1),
    "Left": (0.1, 0.4, 1, 1),
    "Right": (1, 0.35, 0.05, 1),
    "Front": (0.02, 0.02, 0.03, 1),
    "Contact": (0.1, 1, 0.2, 1),
    "White": (1, 1, 1, 1),
    "Iris": (0.05, 0.2, 0.4, 1),
    "Lips": (0.6, 0.14, 0.14, 1),
}


async def new_mannequin(armature: bpy.types.Object, motion: Motion) -> bpy.types.Object:
    """For an armature that has its bones: Blender 5.3 can crash while it deforms a mesh that is weighted to none."""
    name = f"{armature.name} body"
    ob = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    armature.users_collection[0].objects.link(ob)
    ob.parent = armature
    modifier: Any = ob.modifiers.new("Armature", "ARMATURE")
    modifier.object = armature
    await shape_mannequin(ob, motion)
    return ob


async def shape_mannequin(ob: bpy.types.Object, motion: Motion) -> None:
    """The armature's properties drive its shape keys: ARKit's for the face, and one that opens each contact's pad."""
    skeleton = motion.skeleton
    with_face = has_face(ob.parent)
    rest = skeleton.rest_points()
    points = skeleton.indices(motion.contact_names)
    pads = [(skeleton.parents[point], Patch("Contact", np.tile(rest[point], (len(CORNERS), 1)))) for point in points]
    pieces = [*pads, *body_boxes(skeleton)]
    if with_face:
        head = skeleton.bones.index("Head")
        pieces = [(bone, patch) for bone, patch in pieces if bone != head]
        pieces += [(head, patch._replace(vertices=_on_head(patch.vertices, skeleton))) for patch in head_patches()]
    basis = _fill_mesh(ob, pieces, skeleton.bones)

    def add_shape_key(name: str, path: str, first: int, moved: np.ndarray) -> None:
        """It takes the vertices from `first` on to these places (vertices, 3)."""
        vertices = basis.astype("f4")
        vertices[first : first + len(moved)] = moved
        key = ob.shape_key_add(name=name, from_mix=False)
        key.data.foreach_set("co", vertices.ravel())
        drive_shape_key(key, ob.parent, path)

    ob.shape_key_add(name="Basis")
    for pad, (name, point) in enumerate(zip(motion.contact_names, points)):
        add_shape_key(name, contact_path(name), pad * len(CORNERS), open_pad(rest[point], skeleton.length))
    async for shape in in_steps("Making the body", SHAPES if with_face else ()):
        moved = _on_head(head_vertices(shape), skeleton)
        add_shape_key(shape, face_path(shape), len(basis) - len(moved), moved)


def _on_head(millimetres: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Vertices (vertices, 3) of the head's patches, in the armature's space."""
    joint = skeleton.rest_points()[skeleton.bones.index("Head")]
    return joint + millimetres / 1000 * skeleton.length / DEFAULT_HEIGHT


def _fill_mesh(ob: bpy.types.Object, pieces: list[tuple[int, Patch]], bones: tuple[str, ...]) -> np.ndarray:
    """Each patch follows its bone. Gives the vertices (vertices, 3)."""
    mesh = ob.data
    ob.shape_key_clear()
    ob.vertex_groups.clear()
    mesh.clear_geometry()
    patches = [patch for _, patch in pieces]
    colours = list(_COLOURS)
    for colour in colours[len(mesh.materials) : 1 + max(colours.index(patch.colour) for patch in patches)]:
        mesh.materials.append(_material(colour))

    vertices = np.concatenate([patch.vertices for patch in patches])
    starts = np.cumsum([0, *(len(patch.vertices) for patch in patches)]).tolist()
    faces = [[start + corner for corner in face] for start, patch in zip(starts, patches) for face in patch.faces]
    mesh.from_pydata(vertices.tolist(), [], faces)
    mesh.polygons.foreach_set("material_index", [colours.index(patch.colour) for patch in patches for _ in patch.faces])
    groups = [ob.vertex_groups.new(name=name) for name in bones]
    for start, (bone, patch) in zip(starts, pieces):
        groups[bone].add(range(start, start + len(patch.vertices)), 1, "REPLACE")
    return vertices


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
