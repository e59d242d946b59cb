"""Arms stay out of a character's body, and hands touch what they touched. All is measured on the skinned meshes."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from scipy.spatial.transform import Rotation

from characters import SIDES, Build, add_flesh, add_mesh, box, build, deepest, direction_errors, heads, vertices
from footfall.addon import api
from footfall.addon.blender.keys import Keys
from footfall.addon.blender.steps import run
from footfall.addon.scene.armature import key_motion
from footfall.core.base.geometry import arc
from footfall.core.editing.foot_planting import two_bone_ik
from footfall.core.editing.retarget.roles import ARM
from footfall.core.model.motion import Motion
from support import distance

SOME_FRAMES = range(1, 115, 8)


def fleshed(girth, **kind):
    ob, roles = build(Build(**kind))
    return ob, roles, add_flesh(ob, roles | {"Chest": roles["Spine3"]}, girth)


def gap(one, other, frame):
    surface = BVHTree.FromPolygons(
        vertices(other, [frame])[0].tolist(), [face.vertices[:] for face in other.data.polygons]
    )
    return min(surface.find_nearest(point)[3] for point in vertices(one, [frame])[0])


def hold_still(source, take, wrists, planted=("Heel", "ToeBase"), root=None, **bones):
    """The capture gets an action of one pose. `wrists` gives the left one's place, from the points of that pose."""
    skeleton = take.motion.skeleton
    local = np.tile(np.eye(3), (30, skeleton.bone_count, 1, 1))
    for name, degrees in bones.items():
        for index in skeleton.indices([name] if name == "Hips" else [side + name for side in SIDES]):
            local[:, index] = Rotation.from_euler("x", degrees, degrees=True).as_matrix()
    world = skeleton.to_world(local)
    root = np.tile(skeleton.offsets[0] if root is None else root, (30, 1))
    points = skeleton.points(root, world)
    for side, outwards in zip(SIDES, (1, -1)):
        arm = skeleton.indices(side + part for part in ARM)
        goal = wrists(dict(zip(skeleton.names, points.swapaxes(0, 1)))) * [outwards, 1, 1]
        upper, lower = two_bone_ik(points[:, arm], goal, world[:, arm[0]] @ skeleton.hinges[arm[1]])
        world[:, arm] = np.stack([upper, lower, lower], 1) @ world[:, arm]
        if "Hand" in planted:
            world[:, arm[2]] = arc(np.array([outwards, 0, 0.0]), np.array([0, -1.0, 0]))
    root[-1, 2] += 1e-4  # or else it would have only one key
    names = take.motion.contact_names
    contacts = np.tile([name.endswith(planted) for name in names], (30, 1))
    motion = Motion.keyed(skeleton, 30, root, Rotation.from_matrix(skeleton.to_local(world)).as_quat(), names, contacts)
    keys = Keys(source, "still")
    run(key_motion(source, motion, np.arange(1, 31), keys))
    keys.play()


@pytest.mark.parametrize("kind", [{}, {"centimetres_y_up": True, "arm_drop": 40, "twists": True}])
def test_arms_leave_a_stout_body(source, kind):
    ob, _, meshes = fleshed(2.2, **kind)
    meshes["Chest"].hide_set(True)  # so that it is not measured
    api.retarget(source, ob)
    meshes["Chest"].hide_set(False)
    assert deepest(meshes, SOME_FRAMES) > 0.05
    api.retarget(source, ob)
    assert deepest(meshes, SOME_FRAMES) < 0.01


def test_a_slim_body_a_cape_and_a_sword_leave_the_arms_alone(source, take):
    ob, roles, _ = fleshed(0.6)
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    add_mesh(ob, [(box((-0.5, 0.5), (0.03, 0.035), (0.5, 1.4)), {})], roles["Spine3"], sides)
    add_mesh(ob, [(box((0.7, 0.8), (-0.1, 0.1), (0.6, 1.4)), {})], roles["LeftHand"], sides)
    api.retarget(source, ob)
    assert direction_errors(heads(ob, roles, range(1, 115)), take.motion, ARM).max() < 2


@pytest.mark.parametrize("arms", [0.8, 1.4])
def test_hands_that_meet_do_so_whatever_the_arms(source, take, arms):
    hold_still(source, take, lambda points: points["LeftArm"] * [0, 1, 1] + [0.07, -0.3, -0.15])
    ob, roles, meshes = fleshed(1, arms=arms)
    api.retarget(source, ob)
    wrists = heads(ob, roles, [15])
    assert gap(meshes["LeftHand"], meshes["RightHand"], 15) < 0.025
    assert wrists["LeftHand"][0, 0] - wrists["RightHand"][0, 0] == pytest.approx(0.14 * arms * 0.8, abs=0.04)


@pytest.mark.parametrize(("girth", "arms"), [(0.6, 1), (1.6, 1.3)])
def test_a_hand_on_the_belly_lies_on_the_characters(source, take, girth, arms):
    hold_still(source, take, lambda points: points["Spine1"] + [0.17, -0.1, 0])
    ob, _, meshes = fleshed(girth, arms=arms)
    api.retarget(source, ob)
    assert gap(meshes["LeftHand"], meshes["Chest"], 15) < 0.02 and deepest(meshes, [15]) < 0.01


@pytest.mark.parametrize("arms", [0.7, 1.3])
def test_hands_that_bear_on_the_floor_reach_it(source, take, arms):
    def under_the_shoulder(points):
        return points["LeftArm"] * [1, 1, 0] + [0, 0, 0.025]

    hold_still(source, take, under_the_shoulder, ("Hand",), root=[0, 0, 0.45], Hips=90, UpLeg=-90, Leg=90)
    ob, _, meshes = fleshed(1, arms=arms)
    api.retarget(source, ob)
    assert abs(vertices(meshes["LeftHand"], [1, 15])[..., 2].min(1)).max() < 0.01


def test_wrists_that_are_set_together_keep_their_distance_and_nothing_changes_far_off(source):
    ob, roles, meshes = fleshed(1.5, arms=1.2)
    api.retarget(source, ob)
    before = heads(ob, roles, range(95, 115))["LeftHand"]
    api.correct(source, api.HandsTogether(10, 40, apart=0.3))
    found = heads(ob, roles, range(10, 41))
    assert abs(distance(found["LeftHand"], found["RightHand"]) - 0.3).max() < 0.01
    assert deepest(meshes, range(5, 50, 5)) < 0.02
    assert distance(heads(ob, roles, range(95, 115))["LeftHand"], before).max() < 0.001


@pytest.mark.parametrize("connected", [False, True])
def test_a_shoulder_without_a_collarbone_slides_only_if_its_bone_can(source, connected):
    ob, roles, meshes = fleshed(2.6, arms=0.8)
    bpy.ops.object.mode_set(mode="EDIT")
    for side in SIDES:
        ob.data.edit_bones[roles[f"{side}Arm"]].use_connect = connected
    bpy.ops.object.mode_set(mode="OBJECT")
    mapping = api.propose_mapping(ob)
    bones = {role: name for role, name in mapping.bones.items() if "Shoulder" not in role}
    api.retarget(source, ob, api.Retargeting(travel="in_place"), replace(mapping, bones=bones))
    assert deepest(meshes, SOME_FRAMES) < 0.02
    assert (ob.pose.bones[roles["LeftArm"]].location.length > 0.002) != connected


def test_a_loop_stays_closed_on_a_stout_body(source):
    length = len(api.make_loop(source).motion.root) - 1
    ob, roles, _ = fleshed(2.2)
    api.retarget(source, ob)
    found = heads(ob, roles, [1, 1 + 50 * length])
    assert max(distance(*points) for points in found.values()) < 0.001


def test_a_loop_keeps_its_grip(source):
    api.correct(source, api.HandsTogether(1, 114, apart=0.35))
    api.make_loop(source)
    ob, roles = build(Build(arms=1.3))
    api.retarget(source, ob)
    found = heads(ob, roles, range(1, 30, 3))
    assert abs(distance(found["LeftHand"], found["RightHand"]) - 0.35).max() < 0.02
