"""Characters stand on the floor by their own soles, measured on the meshes as Blender evaluates them."""

from dataclasses import replace

import numpy as np
import pytest

from characters import FRAMES, SIDES, Build, add_mesh, box, build, check_stands, heads, vertices
from footfall.addon import api
from footfall.core.formats.bvhreader import read_bvh
from footfall.core.formats.takefile import write_take
from support import distance

# Boxes along Y and Z, and their weights.
SHOE = [((-0.11, 0.07), (0, 0.08), {"Foot": 1}), ((-0.2, -0.12), (0, 0.04), {"ToeBase": 1})]
BIG_BOOT = [
    ((-0.11, 0.15), (0, 0.12), {"Foot": 0.75, "Leg": 0.25}),
    ((-0.32, -0.12), (0, 0.12), {"ToeBase": 1}),
    ((-0.08, 0.12), (0.15, 0.3), {"Leg": 1}),
]
PLATFORM = [((-0.11, 0.07), (-0.1, 0.08), {"Foot": 1}), ((-0.2, -0.12), (-0.1, 0.04), {"ToeBase": 1})]
HIGH_HEEL = [((0.04, 0.05), (0, 0.15), {"Foot": 1}), ((-0.19, -0.11), (0, 0.03), {"ToeBase": 1})]
CLOG = [((-0.25, 0.08), (0, 0.1), {"Foot": 1})]
CASES = {
    "big boots on short legs": (Build(legs=0.45, ankle=0.16), BIG_BOOT),
    "platforms": (Build(), PLATFORM),
    "high heels": (Build(legs=1.2, ankle=0.18), HIGH_HEEL),
    "no toes": (Build(toes=False), CLOG),
    "above the origin": (Build(raised=0.12, root=True), SHOE),
    "below the origin, in centimetres": (Build(raised=-0.95, centimetres_y_up=True), SHOE),
    "tilted": (Build(tilt=35, raised=0.2), SHOE),
}


def shod(kind, boxes, on_bones=False):
    """The armature, its bones' names by role, and a mesh for each foot."""
    ob, roles = build(kind)
    shoes = []
    for side, out in zip(SIDES, (1, -1)):
        parts = [
            (
                kind.to_own(box((0.1 * out, 0.2 * out), y, z)),
                {roles[side + part]: weight for part, weight in weights.items()},
            )
            for y, z, weights in boxes
        ]
        shoes.append(add_mesh(ob, parts, roles[f"{side}Foot"] if on_bones else None))
    return ob, roles, shoes


@pytest.mark.parametrize("case", CASES)
def test_soles_are_on_the_floor(source, take, case):
    ob, _, shoes = shod(*CASES[case])
    api.retarget(source, ob)
    check_stands(shoes, take.motion)


def test_meshes_that_hang_from_bones_of_a_scaled_object(source, take):
    ob, _, shoes = shod(Build(ankle=0.2), CLOG, on_bones=True)
    ob.location, ob.rotation_euler.z, ob.scale = (2, 1, 0.4), 1, (1.3, 1.3, 1.5)
    api.retarget(source, ob)
    check_stands(shoes, take.motion)


def test_modifiers_count_and_a_scaled_bone_does_not_stay_so(source, take):
    ob, roles, shoes = shod(Build(), SHOE)
    for shoe in shoes:
        thicker = shoe.modifiers.new("thicker", "DISPLACE")
        thicker.direction, thicker.strength = "Z", -0.1
        shoe.modifiers.move(1, 0)
    ob.pose.bones[roles["LeftLeg"]].scale.y = 1.1
    api.retarget(source, ob)
    check_stands(shoes, take.motion)
    assert ob.data.pose_position == "POSE"


def test_a_sword_a_cape_and_hidden_boots_are_not_stood_on(source, take):
    ob, roles, shoes = shod(Build(), SHOE)
    add_mesh(ob, [(box((0.6, 0.65), (0, 0.02), (-0.4, 1.4)), {})], parent_bone=roles["LeftHand"])
    hem = box((-0.3, 0.3), (0.15, 0.3), (-0.2, -0.1)), {roles["LeftFoot"]: 1, roles["RightFoot"]: 1}
    add_mesh(ob, [hem, (box((-0.2, 0.2), (0.1, 0.12), (1.3, 1.4)), {roles["Spine3"]: 1})])
    add_mesh(ob, [(box((0.1, 0.2), (-0.2, 0.1), (-0.3, 0)), {roles["LeftFoot"]: 1})]).hide_set(True)
    api.retarget(source, ob)
    check_stands(shoes, take.motion)


@pytest.mark.parametrize(("case", "floor"), [("platforms", 0.9), ("tilted", 1)])
def test_where_it_stands_the_floor_is_under_its_soles_and_level(source, take, case, floor):
    ob, _, shoes = shod(*CASES[case])
    ob.location.z = 1
    api.retarget(source, ob, api.Retargeting(place="character"))
    check_stands(shoes, take.motion, floor)


def test_a_foot_that_points_down_at_rest_stands_flat(source, take):
    ob, roles = build(Build(toes=False))
    pointed = Build(tilt=-20).to_own(box((0.1, 0.2), (-0.25, 0.08), (0, 0.1)))
    shoe = add_mesh(ob, [(pointed, {roles["LeftFoot"]: 1})])
    api.retarget(source, ob)
    contacts = dict(zip(take.motion.contact_names, take.motion.contacts.T))
    corners = vertices(shoe, np.flatnonzero(contacts["LeftHeel"] & contacts["LeftToeBase"]) + 1)[:, ::2, 2]
    assert np.median(corners.max(1)) < 0.02


@pytest.mark.parametrize("kind", [Build(legs=0.45, ankle=0.16), Build(raised=0.15), Build(raised=-0.95)])
def test_without_a_mesh_the_toes_are_just_over_the_floor(source, kind):
    ob, roles = build(kind)
    api.retarget(source, ob)
    assert heads(ob, roles, FRAMES)["LeftToeBase"][:, 2].min() == pytest.approx(0.02, abs=0.005)


@pytest.mark.parametrize("jumps", [False, True])
def test_stairs_and_jumps_keep_their_heights(take, tmp_path, jumps):
    motion, frames = take.motion, np.arange(len(take.motion.root))
    rise = 0.3 * np.sin(np.pi * (frames - 50).clip(0, 20) / 20) if jumps else np.interp(frames, [50, 70], [0, 0.36])
    contacts = motion.contacts & ((frames < 50) | (frames > 70))[:, None]
    motion = replace(motion, root=motion.root + np.outer(rise, [0, 0, 1]), contacts=contacts)
    write_take(replace(take, motion=motion), tmp_path / "up.take")
    leg = np.linalg.norm(motion.skeleton.offsets[motion.skeleton.indices(["LeftLeg", "LeftFoot"])], axis=1).sum()
    ob, _, shoes = shod(Build(legs=leg / 0.84), PLATFORM)
    api.retarget(api.import_take(tmp_path / "up.take").armature, ob)
    lowest = np.min([vertices(shoe, FRAMES)[..., 2].min(1) for shoe in shoes], 0)
    assert lowest[60] == pytest.approx(rise[60], abs=0.03)
    assert abs(lowest - rise)[contacts.any(1)].max() < 0.02


def test_a_bvh_file_has_the_travel_of_hips_under_a_root_bone(source, tmp_path):
    ob, roles, _ = shod(Build(root=True), PLATFORM)
    api.retarget(source, ob)
    api.export(ob, tmp_path / "hero.bvh")
    bvh = read_bvh(tmp_path / "hero.bvh")
    foot = bvh.heads[:, bvh.skeleton.names.index(roles["LeftFoot"]), [0, 2, 1]] * [0.01, -0.01, 0.01]
    assert distance(foot, heads(ob, roles, FRAMES)["LeftFoot"]).max() < 1e-3
