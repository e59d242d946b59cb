"""A capture's face on the simple body and on characters."""

import json
import struct
from pathlib import Path
from types import SimpleNamespace as Data

import bpy
import numpy as np
import pytest

from acting_heads import (
    BROWS,
    LOOK_LEFT,
    LOOK_UP,
    OPEN,
    PUCKER,
    SMILE,
    WINK,
    acting,
    add_shaped,
    hero,
    moved_keys,
    turned,
)
from characters import Build, vertices, vrm
from footfall.addon import api
from footfall.addon.api.staging import rekey_take
from footfall.addon.blender.actions import curves_of
from footfall.addon.blender.steps import run
from footfall.addon.blender.vrm import expressions_of
from footfall.core.cli.main import main
from footfall.core.formats.live_link import read_live_link
from footfall.core.model.face_shapes import FULL_LOOK, SHAPES
from in_blender import go_to

FULL = np.degrees(FULL_LOOK)
BONES = "LeftEye", "RightEye", "Jaw"


pytestmark = pytest.mark.usefixtures("acting_folder")


def test_the_simple_body_winks_with_its_left_eye_and_drops_its_chin(actor):
    body = actor.children[0]
    assert set(SHAPES) <= set(body.data.shape_keys.key_blocks.keys())
    actor.data.pose_position = "REST"
    head = body.vertex_groups["Head"].index
    on_head = [vertex.groups[0].group == head for vertex in body.data.vertices]
    rest, wink, opened = vertices(body, [1, WINK, OPEN])[:, on_head]
    lids = np.linalg.norm(wink - rest, axis=1) > 0.005
    assert lids.any() and (rest[lids, 0] > 0.01).all()
    assert 0.01 < rest[:, 2].min() - opened[:, 2].min() < 0.03


@pytest.mark.parametrize("kind", [Build(), Build(centimetres_y_up=True, modes=("ZXY", "AXIS_ANGLE", "QUATERNION"))])
def test_every_mesh_and_the_eyes_and_jaw_play_it(actor, kind):
    bones = "CC_Base_L_Eye", "CC_Base_R_Eye", "CC_Base_JawRoot"
    target, roles = hero(bones, kind)
    skin = add_shaped(target, roles["Head"], ["Jaw_Open", "Eye_Blink_L", "Eye_Blink_R", "Fat"])
    lashes = add_shaped(target, roles["Head"], ["bs.EyeBlink_L", "bs.EyeBlink_R"], "lashes", parent_bone=roles["Head"])
    lashes.hide_set(True)
    skin.data.shape_keys.key_blocks["Fat"].value = 0.3
    api.retarget(actor, target, api.Retargeting(start=101))
    assert moved_keys(skin, 100 + OPEN) == {"Jaw_Open": 0.6, "Fat": 0.3}
    assert moved_keys(lashes, 100 + WINK) == {"bs.EyeBlink_L": 1}
    for eye in bones[:2]:
        assert turned(target, eye, roles["Head"], 100 + LOOK_LEFT) == pytest.approx([0.8 * FULL, 0], abs=0.1)
        assert turned(target, eye, roles["Head"], 100 + LOOK_UP) == pytest.approx([0, 0.5 * FULL], abs=0.1)
    assert turned(target, bones[2], roles["Head"], 100 + OPEN) == pytest.approx([0, -12], abs=0.1)


@pytest.mark.parametrize(("shift", "degrees"), [((0, 0.015, -0.025), 0), ((0, 0, 0), -12)])
def test_a_jaw_that_a_shape_key_opens_is_not_opened_twice(actor, shift, degrees):
    target, roles = hero(BONES)
    add_shaped(target, "Jaw", ["jawOpen"], shift=shift)
    api.retarget(actor, target)
    assert turned(target, "Jaw", roles["Head"], OPEN)[1] == pytest.approx(degrees, abs=0.1)


def test_it_follows_edits_mirroring_and_a_new_solve_and_rests_for_a_take_without_one(actor, take, take_file, scene):
    target, roles = hero(BONES)
    skin = add_shaped(target, roles["Head"], SHAPES)
    api.retarget(actor, target)
    run(rekey_take(scene, actor, acting(take, {WINK: {"cheekPuff": 1}, OPEN: {"eyeBlinkLeft": 1}})))
    assert moved_keys(skin, WINK) == {"cheekPuff": 1} and len(bpy.data.actions) == 3

    curve = next(one for one in curves_of(actor.animation_data.action) if "cheekPuff" in one.data_path)
    curve.keyframe_points[WINK - 1].co.y = 0.5
    api.mirror(actor)
    api.retarget(actor, target)
    assert moved_keys(skin, OPEN) == {"eyeBlinkRight": 1} and moved_keys(skin, WINK) == {"cheekPuff": 0.5}
    api.retarget(api.import_take(take_file).armature, target)
    assert moved_keys(skin, WINK) == {}


def test_edited_shape_keys_are_not_replaced_by_a_new_solve(actor, take, scene):
    target, roles = hero()
    skin = add_shaped(target, roles["Head"], ["jawOpen"])
    api.retarget(actor, target)
    curves_of(skin.data.shape_keys.animation_data.action)[0].keyframe_points[OPEN - 1].co.y = 0.9
    assert "does not follow" in run(rekey_take(scene, actor, acting(take, {}))).remarks[-1]
    assert moved_keys(skin, OPEN) == {"jawOpen": 0.9}


def test_the_face_alone_lies_over_the_users_own_keys(actor, take_file):
    target, roles = hero()
    skin = add_shaped(target, roles["Head"], ["jawOpen", "Fat"])
    for key in skin.data.shape_keys.key_blocks[1:]:
        key.value = 0.2
        key.keyframe_insert("value")
    api.retarget(actor, target, api.Retargeting(parts="face", start=51))
    assert moved_keys(skin, 50 + OPEN) == {"jawOpen": 0.6, "Fat": 0.2}
    assert moved_keys(skin, 10) == {"jawOpen": 0.2, "Fat": 0.2}
    with pytest.raises(api.FootfallError, match="it has no face"):
        api.retarget(api.import_take(take_file).armature, target, api.Retargeting(parts="face"))


def test_a_mapping_names_the_rest_and_stays_with_the_character(actor):
    target, roles = hero(["a", "b", "Jaw"])
    skin = add_shaped(target, roles["Head"], ["Gape", "Chin", "Lids", "jawOpen", "mouthPucker"])
    face = {"JawOpen": {"gape ": 1, "Chin": 0.5}, "eyeBlink": "Lids", "left eye": "A", "Jaw": None}
    Path("hero.json").write_text(json.dumps({"face": face}))
    api.retarget(actor, target, mapping="hero.json")
    api.retarget(actor, target)
    found = [moved_keys(skin, frame) for frame in (OPEN, WINK, PUCKER)]
    assert found == [{"Gape": 0.6, "Chin": 0.3}, {"Lids": 0.5}, {"mouthPucker": 0.9}]
    assert turned(target, "a", roles["Head"], LOOK_LEFT)[0] == pytest.approx(0.8 * FULL, abs=0.1)
    assert turned(target, "Jaw", roles["Head"], OPEN) == pytest.approx([0, 0], abs=0.1)

    action = target.animation_data.action
    Path("hero.json").write_text(json.dumps({"face": {"jawOpen": "Gap"}}))
    with pytest.raises(api.FootfallError, match="no shape key 'Gap'.*is it Gape"):
        api.retarget(actor, target, mapping="hero.json")
    assert target.animation_data.action == action


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrm_files_expressions_are_played_whatever_its_keys_are_called(version):
    target, roles = hero(["J_Adj_L_FaceEye", "J_Adj_R_FaceEye"], Build(naming=vrm))
    add_shaped(target, roles["Head"], ["m0", "m1", "m2", "m3"])
    bpy.ops.export_scene.gltf(filepath="hero.glb")
    data = Path("hero.glb").read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    gltf = json.loads(data[20 : 20 + size])
    node = next(index for index, one in enumerate(gltf["nodes"]) if "mesh" in one)
    if version:
        names = enumerate(["aa", "blinkLeft", "ou", "happy"])
        preset = {name: {"morphTargetBinds": [{"node": node, "index": at, "weight": 0.5}]} for at, name in names}
        gltf["extensions"] = {"VRMC_vrm": {"expressions": {"preset": preset}}}
    else:
        names = enumerate(["a", "blink_l", "u", "joy"])
        groups = [{"presetName": name, "binds": [{"mesh": 0, "index": at, "weight": 50}]} for at, name in names]
        gltf["extensions"] = {"VRM": {"blendShapeMaster": {"blendShapeGroups": groups}}}
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[20 + size :]
    Path("hero.vrm").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)

    assert main(["retarget", "acts.take", "--rig", "hero.vrm", "-o", "out.blend"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(Path("out.blend").absolute()))
    found = [moved_keys(bpy.data.objects["face"], frame) for frame in (OPEN, WINK, PUCKER, SMILE)]
    assert found == [{"m0": 0.5}, {"m1": 0.5}, {"m2": 0.5}, {"m3": 0.35}]
    assert turned(bpy.data.objects["hero"], "J_Adj_R_FaceEye", roles["Head"], LOOK_LEFT)[0] == pytest.approx(8, abs=0.1)


def test_the_vrm_add_ons_expressions_are_read():
    target, roles = hero()
    skin = add_shaped(target, roles["Head"], ["m0", "m1"])
    here, elsewhere = Data(mesh_object_name="face"), Data(mesh_object_name="hair")
    binds = [Data(mesh=here, index="m0", weight=0.5), Data(mesh=elsewhere, index="m1", weight=1)]
    old = Data(blend_shape_master=Data(blend_shape_groups=[Data(name="Ah", preset_name="a", binds=binds)]))
    blink = Data(morph_target_binds=[Data(node=here, index="m1", weight=1)])
    new = Data(expressions=Data(all_name_to_expression_dict=lambda: {"blink": blink}))
    character = Data(data=Data(vrm_addon_extension=Data(vrm0=old, vrm1=new)))
    assert expressions_of(skin, character) == {"a": {"m0": 0.5}, "blink": {"m1": 1}}


@pytest.mark.parametrize("upgraded", [False, True])
def test_a_rigify_face_acts_by_its_controls(upgraded):
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    if upgraded:
        bpy.ops.pose.rigify_upgrade_face()
    bpy.ops.pose.rigify_generate()
    rig = bpy.data.objects["rig"]
    actor = api.import_take("acts.take").armature
    api.retarget(actor, rig)
    go_to(LOOK_LEFT)  # so that the second retarget finds the controls posed
    action = api.retarget(actor, rig)
    assert not [one for one in curves_of(action) if one.data_path.split('"')[1].startswith(("DEF", "ORG", "MCH"))]

    def place(name, frame):
        """Against the head, in the axes of the rest pose."""
        go_to(frame)
        head = rig.pose.bones["ORG-face"]
        return np.array(head.bone.matrix_local @ head.matrix.inverted() @ rig.pose.bones[name].head)

    def gap(upper, lower, frame):
        return (place(upper, frame) - place(lower, frame))[2]

    left, right = (("DEF-lid.T.L.002", "DEF-lid.B.L.002"), ("DEF-lid.T.R.002", "DEF-lid.B.R.002"))
    assert abs(gap(*left, WINK)) < 0.002 and gap(*right, WINK) == pytest.approx(gap(*right, 1), abs=1e-4)
    assert gap("DEF-lip.T.L", "DEF-lip.B.L", OPEN) > gap("DEF-lip.T.L", "DEF-lip.B.L", 1) + 0.015
    for name, frame, axis, sign in [
        ("DEF-cheek.B.L", SMILE, 2, 1),
        ("DEF-cheek.B.R", PUCKER, 0, 1),
        ("DEF-brow.T.L.003", BROWS, 2, 1),
    ]:
        assert sign * (place(name, frame) - place(name, 1))[axis] > 0.008
    assert turned(rig, "MCH-eye.R", "ORG-face", LOOK_LEFT) == pytest.approx([0.8 * FULL, 0], abs=1)
    assert turned(rig, "MCH-eye.L", "ORG-face", LOOK_UP) == pytest.approx([0, 0.5 * FULL], abs=1)


def test_a_csv_goes_out_and_onto_a_character_that_keeps_its_walk(take_file, scene, capfd):
    assert main(["export", "acts.take", "-o", "acts.csv"]) == 0
    assert main(["export", str(take_file), "-o", "none.csv"]) == 1 and "has no face" in capfd.readouterr().err
    assert len(read_live_link(Path("acts.csv")).times) == 114

    actor = api.import_take(take_file).armature
    target, roles = hero(BONES)
    skin = add_shaped(target, roles["Head"], SHAPES)
    api.retarget(actor, target)
    walked = vertices(skin, [50])
    assert bpy.ops.footfall.import_face(filepath="acts.csv", target=target.name, start=3) == {"FINISHED"}
    assert moved_keys(skin, OPEN + 2) == {"jawOpen": 0.6} and vertices(skin, [50]) == pytest.approx(walked, abs=1e-5)
    assert turned(target, "LeftEye", roles["Head"], LOOK_LEFT + 2)[0] == pytest.approx(0.8 * FULL, abs=0.1)


def test_a_csv_plays_at_the_scenes_rate_on_a_mesh_alone_and_may_turn_a_head(scene):
    rows = "".join(f"10:00:00:{frame:02}.000,2,{frame / 50},{frame / 100}\n" for frame in range(51))
    Path("a.csv").write_text(f"Timecode,BlendShapeCount,JawOpen,HeadYaw\n{rows}")
    target, roles = hero()
    with pytest.raises(api.FootfallError, match="hero: no shape key or bone of a face"):
        api.import_face("a.csv", target)
    api.import_face("a.csv", target, with_head=True)
    assert turned(target, roles["Head"], roles["Neck"], 13) == pytest.approx([-np.degrees(0.3), 0], abs=0.1)

    bust = add_shaped(target, roles["Head"], ["jawOpen"])
    bust.modifiers.clear()
    bust.parent = None
    api.import_face("a.csv", bust)
    assert moved_keys(bust, 13) == {"jawOpen": 0.6}


def test_a_jaw_does_not_stay_open_when_the_next_action_has_no_face(actor, take_file):
    target, roles = hero(BONES)
    api.retarget(actor, target)
    faceless = api.import_take(take_file).armature
    go_to(OPEN)
    api.retarget(faceless, target)
    assert turned(target, "Jaw", roles["Head"], OPEN) == pytest.approx([0, 0], abs=0.1)


def test_fewer_keys_keep_a_glance(actor):
    target, roles = hero(BONES)
    api.retarget(actor, target)
    api.reduce_action(target, 10)
    assert turned(target, "LeftEye", roles["Head"], LOOK_LEFT)[0] == pytest.approx(0.8 * FULL, abs=0.1)


def test_meshes_that_were_copied_or_are_switched_off_get_their_own_keys(actor, scene):
    target, roles = hero()
    skin = add_shaped(target, roles["Head"], ["jawOpen", "eyeBlinkLeft"])
    api.retarget(actor, target)
    lashes, twin = skin.copy(), skin.copy()
    lashes.data = skin.data.copy()
    lashes.shape_key_remove(lashes.data.shape_keys.key_blocks["jawOpen"])
    lashes.data.shape_keys.animation_data_clear()
    outfit = bpy.data.collections.new("outfit")
    scene.collection.children.link(outfit)
    for ob in (lashes, twin):
        outfit.objects.link(ob)
    layer = bpy.context.view_layer.layer_collection.children["outfit"]
    layer.exclude = True
    api.retarget(actor, target)
    layer.exclude = False
    assert moved_keys(skin, OPEN) == {"jawOpen": 0.6} and moved_keys(lashes, WINK) == {"eyeBlinkLeft": 1}
