"""Reading the meshes that an armature moves, at rest, with their modifiers and shape keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import bmesh
import bpy
import numpy as np
from scipy import sparse

from ...core.model.armature import Skin
from .steps import in_steps

_VERTICES_A_STEP = 5000


class MeshCopy:
    """Of an object's mesh, with or without its modifiers, while the armature is `at_rest`.

    Weights can only be read one by one. The copy lasts through the steps of that, as an evaluated mesh would not.
    """

    def __init__(self, ob: bpy.types.Object, mesh: bpy.types.Mesh, armature: bpy.types.Object) -> None:
        vertices = np.empty((len(mesh.vertices), 3), "f4")
        mesh.vertices.foreach_get("co", vertices.ravel())
        to_armature = np.linalg.inv(np.array(armature.matrix_world)) @ np.array(ob.matrix_world)
        self._vertices = vertices @ to_armature[:3, :3].T + to_armature[:3, 3]
        self._triangles = np.empty((len(mesh.loop_triangles), 3), "i4")
        mesh.loop_triangles.foreach_get("vertices", self._triangles.ravel())

        bones = armature.pose.bones
        self._bone_count = len(bones)
        self._carrier = None  # the bone from which it hangs, unless it is skinned
        self._mesh = bmesh.new()
        if not is_skinned(ob, armature) and (carrier := parent_bone(ob, armature)):
            self._carrier = bones.find(carrier)
        else:
            self._mesh.from_mesh(mesh, face_normals=False, vertex_normals=False)
        deforming = {bone.name: index for index, bone in enumerate(bones) if bone.bone.use_deform}
        self._bones = {group.index: deforming[group.name] for group in ob.vertex_groups if group.name in deforming}

    async def skin(self) -> Skin:
        if self._carrier is None:
            weights = await self._weights()
        else:
            weights = sparse.eye_array(self._bone_count, format="csr")[np.full(len(self._vertices), self._carrier)]
        return Skin(self._vertices, weights, self._triangles)

    async def _weights(self) -> sparse.csr_array:
        """(vertices, bones), normalised as the Armature modifier does."""
        layer = self._mesh.verts.layers.deform.verify()
        vertices = enumerate(self._mesh.verts)
        parts = [np.zeros((0, 3))]
        async for _ in in_steps("Reading the meshes", range(0, len(self._vertices), _VERTICES_A_STEP)):
            entries = [
                (index, self._bones[group], weight)
                for index, vertex in islice(vertices, _VERTICES_A_STEP)
                for group, weight in vertex[layer].items()
                if group in self._bones
            ]
            parts.append(np.reshape(entries, (-1, 3)))
        rows, columns, values = np.concatenate(parts).T
        shape = len(self._vertices), self._bone_count
        weights = sparse.csr_array((values, (rows.astype(int), columns.astype(int))), shape)
        return sparse.diags_array(1 / weights.sum(1).clip(1e-9)) @ weights


def meshes_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Those that it deforms or carries, also if they are hidden or their collection is switched off."""
    children = armature.children_recursive
    meshes = (ob for ob in bpy.context.scene.objects if ob.type == "MESH")
    return [ob for ob in meshes if ob in children or ob.find_armature() == armature]


async def read_skins(armature: bpy.types.Object) -> list[Skin]:
    """Those that are skinned to it or hang from one of its bones. Hidden ones count only if none is visible."""
    meshes = [ob for ob in bpy.context.view_layer.objects if ob.type == "MESH"]
    meshes = [ob for ob in meshes if is_skinned(ob, armature) or parent_bone(ob, armature)]
    meshes = [ob for ob in meshes if ob.visible_get()] or meshes
    if not meshes:
        return []
    with at_rest(armature) as depsgraph:
        copies = [_with_modifiers(ob, armature, depsgraph) for ob in meshes]
    return [await copy.skin() for copy in copies]


@contextmanager
def at_rest(armature: bpy.types.Object) -> Iterator[bpy.types.Depsgraph]:
    pose_position = armature.data.pose_position
    armature.data.pose_position = "REST"
    try:
        yield bpy.context.evaluated_depsgraph_get()
    finally:
        armature.data.pose_position = pose_position


def is_skinned(ob: bpy.types.Object, armature: bpy.types.Object) -> bool:
    by_modifier = any(isinstance(one, bpy.types.ArmatureModifier) and one.object == armature for one in ob.modifiers)
    return by_modifier or (ob.parent == armature and ob.parent_type == "ARMATURE")


def parent_bone(ob: bpy.types.Object, armature: bpy.types.Object) -> str:
    """The bone from which it hangs, perhaps by way of other objects. Empty if there is none."""
    while ob.parent and ob.parent != armature:
        ob = ob.parent
    hangs = ob.parent and ob.parent_type == "BONE" and ob.parent_bone in armature.pose.bones
    return ob.parent_bone if hangs else ""


def _with_modifiers(ob: bpy.types.Object, armature: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> MeshCopy:
    evaluated = ob.evaluated_get(depsgraph)
    try:
        return MeshCopy(ob, evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph), armature)
    finally:
        evaluated.to_mesh_clear()
