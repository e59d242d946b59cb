"""Offsets, layers, and which capture a character gets."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from characters import FRAMES, Build, build, direction_errors, heads, nameless, slides
from footfall.addon import api
from footfall.addon.blender.actions import curves_of
from footfall.addon.scene.records import Record
from footfall.core.base.geometry import unit
from footfall.core.editing.retarget.roles import ARM, LEG
from support import distance


def test_each_offset_changes_its_own_part_and_feet_stay_planted(source, take):
    ob, roles = build(Build(centimetres_y_up=True))
    api.retarget(source, ob)

    def measured():
        found = heads(ob, roles, FRAMES)
        left = unit(found["LeftUpLeg"] - found["RightUpLeg"])
        assert slides(found, take.motion).mean() < 0.003
        head = ob.pose.bones[roles["Head"]]
        ahead = ob.matrix_world.to_3x3() @ head.matrix.to_3x3() @ head.bone.matrix_local.to_3x3().inverted()
        stance = ((found["LeftFoot"] - found["RightFoot"]) * left).sum(1).mean()
        tilt = np.degrees(np.arcsin(ahead.col[2].normalized().z))
        return np.array(
            [direction_errors(found, take.motion, ARM)[0].mean(), 100 * stance, 100 * found["Hips"][:, 2].mean(), tilt]
        )

    plain = measured()
    assert api.set_offsets(ob, api.Offsets(arm_spacing=15, stance=12, hip_height=-8, head_tilt=10)) == []
    np.testing.assert_allclose(measured() - plain, [15, 12, -8, 10], atol=2)
    assert len([action for action in bpy.data.actions if ob.name in action.name]) == 1
    api.correct(source, api.Contact("LeftHeel", 1, 3, planted=False))
    np.testing.assert_allclose(measured() - plain, [15, 12, -8, 10], atol=2)


def test_a_character_keeps_its_offsets_and_bones_and_a_preset_has_both(scene, source, tmp_path):
    (one, roles), (other, _) = build(Build(nameless, extra_arms=True)), build(Build(), "other")
    panel = scene.footfall.character
    panel.target = one
    bpy.ops.footfall.propose_mapping()
    for row in panel.bones:
        row.bone = roles.get(row.name, "")
    panel.stance = 7
    bpy.ops.footfall.retarget()
    panel.target = other
    assert panel.stance == 0
    assert bpy.ops.footfall.set_offsets(target=one.name, head_tilt=-5) == {"FINISHED"}
    panel.target = one
    assert (panel.stance, panel.head_tilt) == (7, -5)
    bpy.ops.footfall.save_mapping(filepath=str(tmp_path / "a.json"))
    saved = api.read_mapping(tmp_path / "a.json")
    assert saved.offsets == api.Offsets(stance=7, head_tilt=-5) and saved.bones["LeftHand"] == roles["LeftHand"]


@pytest.mark.parametrize(
    ("offsets", "expected"),
    [
        (None, api.Offsets()),  # as 0.2.0 wrote it
        ({"Arm Spacing": "2,5", "stance": None}, api.Offsets(arm_spacing=2.5)),
        ({"stance": "wide"}, "a.json: the offset stance must be a number"),
        ({"stanse": 1}, "a.json: 'stanse' is none of the offsets"),
        ({"head_tilt": "nan"}, "a.json: head tilt must be from -60 to 60"),
        ([1], "a.json: its offsets are a JSON object"),
    ],
)
def test_offsets_are_read_as_people_type_them(tmp_path, offsets, expected):
    path = tmp_path / "a.json"
    path.write_text(json.dumps({"version": 1, "bones": {"Hips": "pelvis"}} | ({"Offsets": offsets} if offsets else {})))
    if isinstance(expected, str):
        with pytest.raises(api.FootfallError, match=expected):
            api.read_mapping(path)
    else:
        assert api.read_mapping(path) == api.Mapping({"Hips": "pelvis"}, offsets=expected)


@pytest.mark.parametrize(("parts", "top"), [("upper_body", "Spine1"), ("arms", "Shoulder"), ("hands", "Hand")])
def test_a_layer_moves_only_its_parts_over_a_loop_that_goes_on(source, take, parts, top):
    ob, roles = build(Build(fingers=True))
    api.make_loop(source, in_place=False)
    api.retarget(source, ob)
    frames = (20, 100)
    under = heads(ob, roles, frames)
    api.play_as_captured(source)
    assert bpy.ops.footfall.retarget(target=ob.name, parts=parts) == {"FINISHED"}
    api.correct(source, api.Contact("LeftHeel", 1, 3, planted=False))

    tops = [ob.pose.bones[name] for role, name in roles.items() if role.endswith(top)]
    expected = {bone.name for one in tops for bone in (one, *one.children_recursive)}
    layer = ob.animation_data.nla_tracks[-1].strips[0].action
    assert {curve.group.name for curve in curves_of(layer)} == expected
    found = heads(ob, roles, frames)
    assert max(distance(found[f"Left{part}"], under[f"Left{part}"]).max() for part in LEG) < 0.01
    ours = heads(source, {role: role for role in roles if role in source.pose.bones}, frames)
    for chain in (("LeftHandIndex1", "LeftHandIndex2", "LeftHandIndex3"), ("LeftArm", "LeftForeArm", "LeftHand"))[
        : 1 + (parts != "hands")
    ]:
        assert bend(found, chain) == pytest.approx(bend(ours, chain), abs=0.02)


def test_an_upper_body_does_not_swing_with_the_hips_of_a_run_under_it(source):
    ob, roles = build(Build())
    hips = ob.pose.bones[roles["Hips"]]
    hips.rotation_mode = "QUATERNION"
    up = hips.bone.matrix_local.to_3x3().inverted() @ Vector((0, 0, 1))
    strides = np.sin(2 * np.pi * np.arange(115) / 18)
    for frame, stride in enumerate(strides):
        hips.rotation_quaternion = Quaternion(up, np.radians(30) * stride)
        hips.keyframe_insert("rotation_quaternion", frame=frame)
    api.retarget(source, ob, api.Retargeting(parts="upper_body"))
    found = heads(ob, roles, range(18, 91))

    def degrees_of_swing(joint):
        x, y, _ = (found[f"Left{joint}"] - found[f"Right{joint}"]).T
        return np.degrees(np.polyfit(strides[18:91], np.unwrap(np.arctan2(y, x)), 1)[0])

    assert degrees_of_swing("UpLeg") == pytest.approx(30, abs=1) and abs(degrees_of_swing("Arm")) < 5


def bend(points, chain):
    upper, lower = np.diff([points[role] for role in chain], axis=0)
    return np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(1))


def test_with_two_captures_and_the_character_selected_the_field_or_the_latest_is_used(scene, take_file):
    captures = []
    for _ in range(2):
        bpy.ops.footfall.import_take(filepath=str(take_file))
        captures.append(bpy.context.object)
    ob, _ = build(Build())
    bpy.ops.object.select_all(action="DESELECT")
    panel = scene.footfall.character
    panel.target = ob
    assert bpy.ops.footfall.loop.poll()
    bpy.ops.footfall.retarget()
    assert [Record(one).body.visible_get() for one in captures] == [True, False]
    panel.source = captures[0]
    bpy.ops.footfall.retarget()
    assert ob.animation_data.action.name == f"{captures[0].name} on hero" and Record(captures[0]).body.hide_render
    bpy.ops.footfall.show_body()
    assert [Record(one).body.visible_get() for one in captures] == [True, False]


def test_a_deleted_character_gives_way_to_the_selected_one(scene, source):
    deleted, _ = build(Build(), "deleted")
    scene.footfall.character.target = deleted
    deleted.users_collection[0].objects.unlink(deleted)
    ob, _ = build(Build())
    bpy.ops.footfall.retarget()
    assert scene.footfall.character.target == ob and ob.animation_data.action and not deleted.animation_data
