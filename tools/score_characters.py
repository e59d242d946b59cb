"""Retarget takes onto characters, and measure the skinned meshes as Blender evaluates them. Needs bpy.

    python tools/score_characters.py --characters knight.glb mannequiny.glb --takes tennis.take walk.take

inside_pct  Frames on which a vertex of a forearm or hand is over 2 cm inside the torso or the head
deepest_cm  The deepest that one gets, or 0 under 1 cm
grip_cm     Where the hands are set together: the most that the wrists' distance differs from the grip's
arm_deg     The mean angle between the character's arm segments and the take's
jolt        The 99th percentile of the wrists' and elbows' acceleration, in arm lengths, against the take's

It shares nothing with the retargeter's own model of a body. What hangs from a hand's bone is a prop, and is left out.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

from command_line import parser_for, run
from footfall.addon import api
from footfall.addon.headless.open_files import open_character
from footfall.core.base.geometry import unit

_LIMIT = 0.02  # metres
_SHALLOW = 0.01  # metres; a vertex that cannot be deeper is not looked at
_ARM_JOINTS = [[side + part for part in ("Arm", "ForeArm", "Hand")] for side in ("Left", "Right")]
_REGION_ROOTS = {"ForeArm": "limb", "Hand": "limb", "Arm": "other", "UpLeg": "other", "Head": "head"}


@dataclass(frozen=True)
class Mesh:
    ob: bpy.types.Object
    limb: np.ndarray  # the vertices of forearms and hands
    solids: list[np.ndarray]  # (triangles, 3) each: of the torso and the head, whole and as their separate shells


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--characters", type=Path, nargs="+", required=True)
    parser.add_argument("--takes", type=Path, nargs="+", required=True)
    parser.add_argument("--every", type=int, default=1, help="look for limbs inside on only every so many frames")
    args = parser.parse_args()
    for character in args.characters:
        for take in args.takes:
            figures = "  ".join(f"{name} {value:.1f}" for name, value in score(character, take, args.every).items())
            print(f"{character.stem:12} {take.stem:32} {figures}", flush=True)


def score(character_file: Path, take_file: Path, every: int) -> dict[str, float]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    character = open_character(character_file, "")
    staged = api.import_take(take_file)
    bones = api.propose_mapping(character).bones
    meshes = [_mesh(ob, character, bones) for ob in character.children_recursive if ob.type == "MESH"]
    first, last = map(round, api.retarget(staged.armature, character).frame_range)

    depths, theirs, ours = [], [], []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        theirs.append(_heads(character, [[bones[role] for role in arm] for arm in _ARM_JOINTS]))
        ours.append(_heads(staged.armature, _ARM_JOINTS))
        if (frame - first) % every == 0:
            depths.append(_deepest(meshes))
    figures = {"inside_pct": 100 * np.mean(np.greater(depths, _LIMIT)), "deepest_cm": 100 * max(depths)}

    joints = np.array([theirs, ours])  # (rigs, frames, sides, joints, 3)
    apart = np.linalg.norm(joints[0, :, 0, 2] - joints[0, :, 1, 2], axis=-1)
    start = staged.take.frames[0]
    for grip in staged.take.observations.corrections.hands_together:
        error = 100 * abs(apart[grip.first - start : grip.last - start + 1] - grip.apart).max()
        figures["grip_cm"] = max(figures.get("grip_cm", 0), error)
    segments = np.diff(joints, axis=3)
    figures["arm_deg"] = np.degrees(np.arccos(unit(segments).prod(0).sum(-1).clip(-1, 1))).mean()
    accelerations = np.linalg.norm(np.diff(joints[..., 1:, :] - joints[..., :1, :], 2, axis=1), axis=-1)
    peaks = np.percentile(accelerations, 99, axis=(1, 2, 3)) / np.linalg.norm(segments, axis=-1).mean((1, 2, 3))
    return figures | {"jolt": peaks[0] / peaks[1]}


def _heads(armature: bpy.types.Object, arms: list[list[str]]) -> list[list[np.ndarray]]:
    return [[np.array(armature.matrix_world @ armature.pose.bones[name].head) for name in arm] for arm in arms]


def _mesh(ob: bpy.types.Object, character: bpy.types.Object, bones: dict[str, str]) -> Mesh:
    roots = {name: _REGION_ROOTS.get(role.removeprefix("Left").removeprefix("Right")) for role, name in bones.items()}

    def region(name: str) -> str:
        line = [character.data.bones[name], *character.data.bones[name].parent_recursive]
        return next(filter(None, (roots.get(bone.name) for bone in line)), "torso")

    if ob.parent_bone:
        regions = np.full(len(ob.data.vertices), region(ob.parent_bone).replace("limb", "other"))
    else:
        of_groups = [region(group.name) for group in ob.vertex_groups]
        regions = np.array([of_groups[max(one.groups, key=lambda g: g.weight).group] for one in ob.data.vertices])
    _, kept, welded = np.unique(_vertices(ob).round(5), axis=0, return_index=True, return_inverse=True)
    triangles = kept[welded.ravel()][np.array([triangle.vertices for triangle in ob.data.loop_triangles])]

    solids = []
    for name in ("torso", "head"):
        own = triangles[(regions[triangles] == name).all(1)]
        links = coo_array((np.ones(own.size), (own.ravel(), np.roll(own, 1, 1).ravel())), (len(regions),) * 2)
        shells = connected_components(links, directed=False)[1][own[:, 0]]
        solids += [own[shells == shell] for shell in np.unique(shells)]
        if len(np.unique(shells)) > 1:
            solids.append(own)
    return Mesh(ob, kept[regions[kept] == "limb"], [solid for solid in solids if len(solid) > 3])


def _vertices(ob: bpy.types.Object) -> np.ndarray:
    """(vertices, 3) in the world."""
    evaluated = ob.evaluated_get(bpy.context.evaluated_depsgraph_get())
    local = np.empty((len(evaluated.data.vertices), 3), "f4")
    evaluated.data.vertices.foreach_get("co", local.ravel())
    matrix = np.array(evaluated.matrix_world)
    return local @ matrix[:3, :3].T + matrix[:3, 3]


def _deepest(meshes: list[Mesh]) -> float:
    posed = [(mesh, _vertices(mesh.ob)) for mesh in meshes if len(mesh.limb) or mesh.solids]
    points = np.concatenate([vertices[mesh.limb] for mesh, vertices in posed])
    return max((depth_inside(points, vertices[solid]) for mesh, vertices in posed for solid in mesh.solids), default=0)


def depth_inside(points: np.ndarray, triangles: np.ndarray) -> float:
    """How far the deepest of the points (n, 3) is inside a surface (triangles, 3, 3), which may have holes."""
    corners = triangles.reshape(-1, 3)
    points = points[((points > corners.min(0) + _SHALLOW) & (points < corners.max(0) - _SHALLOW)).all(1)]
    if len(points):
        planes = ConvexHull(corners, qhull_options="QJ").equations
        points = points[(points @ planes[:, :3].T + planes[:, 3]).max(1) < -_SHALLOW]
    if not len(points):
        return 0
    tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
    distances = np.array([tree.find_nearest(point)[3] for point in points])
    for index in np.argsort(-distances)[: (distances > _SHALLOW).sum()]:
        if abs(_winding_number(points[index], triangles)) > 0.5:
            return float(distances[index])
    return 0


def _winding_number(point: np.ndarray, triangles: np.ndarray) -> float:
    """The triangles' solid angle around the point, in whole spheres: about 1 inside, and 0 outside."""
    a, b, c = unit(triangles - point).swapaxes(0, 1)
    return np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1)).sum() / (2 * np.pi)


if __name__ == "__main__":
    run(main)
    sys.stdout.flush()
    os._exit(0)  # bpy 4.5 can hang on a normal exit
