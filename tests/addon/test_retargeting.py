import json

import bpy
import numpy as np
import pytest

from characters import FRAMES, Build, build, check_follows, direction_errors, heads, nameless, slides, unreal, vrm
from footfall.addon import api
from footfall.addon.blender.actions import curves_of
from footfall.core.cli.main import main
from footfall.core.editing.retarget.roles import ARM, NEEDED
from in_blender import add_object
from support import distance

KINDS = {
    "Mixamo": Build(centimetres_y_up=True, fingers=True),
    "Unreal": Build(unreal, arm_drop=50, spine=5, root=True, twists=True, fingers=True, modes=("XYZ", "ZXY")),
    "VRM": Build(vrm, root=True, fingers=True, modes=("AXIS_ANGLE",), spine=2),
    "humanoid": Build(nameless, arm_drop=40, spine=1, fingers=True, modes=("YZX", "QUATERNION")),
}


def description(ob):
    bones = [
        (bone.name, bone.rotation_mode, len(bone.constraints), bone.bone.matrix_local.copy()) for bone in ob.pose.bones
    ]
    return bones, ob.matrix_world.copy()


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_rig_is_recognised_and_follows(source, take, kind):
    ob, roles = build(KINDS[kind])
    bpy.context.view_layer.update()
    before, mapping = description(ob), api.propose_mapping(ob)
    assert (mapping.kind, mapping.doubts) == (kind, ())
    assert all(
        mapping.bones[role] == name for role, name in roles.items() if "Spine" not in role and "Twist" not in role
    )
    assert bpy.ops.footfall.retarget(source=source.name, target=ob.name) == {"FINISHED"}
    found = check_follows(ob, roles, take)
    assert direction_errors(found, take.whole_motion(), ("HandIndex1", "HandIndex2", "HandIndex3")).max() < 1
    assert description(ob) == before


@pytest.mark.parametrize(("legs", "shins"), [(0.7, 1), (1.3, 1), (1, 1.2)])
def test_travel_scales_with_the_legs_and_feet_stay_planted(source, take, legs, shins):
    ob, roles = build(Build(legs=legs, shins=shins))
    api.retarget(source, ob)
    hips, ours = check_follows(ob, roles, take)["Hips"], take.motion
    scale = (
        0.42
        * legs
        * (1 + shins)
        / np.linalg.norm(ours.skeleton.offsets[ours.skeleton.indices(["LeftLeg", "LeftFoot"])], axis=1).sum()
    )
    assert distance(hips[0, :2], hips[-1, :2]) == pytest.approx(
        scale * distance(ours.root[0, :2], ours.root[-1, :2]), rel=0.03
    )
    assert distance(hips[0, :2], ours.root[0, :2]) < 0.05


def test_an_object_that_is_moved_turned_and_unevenly_scaled(source, take):
    ob, roles = build(Build())
    ob.location, ob.rotation_euler, ob.scale = (3, 1, 0), (0, 0, 2), (1.1, 1.1, 1.2)
    api.retarget(source, ob)
    found = heads(ob, roles, FRAMES)
    assert direction_errors(found, take.motion, ARM).max() < 2 and slides(found, take.motion).mean() < 0.003


def test_an_unsure_mapping_names_its_doubts_and_keys_nothing(scene, source, take, tmp_path):
    ob, roles = build(Build(nameless, extra_arms=True))
    with pytest.raises(RuntimeError, match="unsure of these bones.*LeftForeArm"):
        bpy.ops.footfall.retarget(target=ob.name)
    assert not ob.animation_data
    for row in scene.footfall.character.bones:
        row.bone = roles.get(row.name, "")
    bpy.ops.footfall.save_mapping(filepath=str(tmp_path / "a.json"))
    scene.footfall.character.target = None
    bpy.ops.footfall.retarget(target=ob.name, mapping=str(tmp_path / "a.json"))
    check_follows(ob, roles, take)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"LeftArm": "nothing"}, "no bone 'nothing'"),
        ({"LeftArm": None}, "no bone for LeftArm"),
        ({"LeftArn": "x"}, "is it LeftArm"),
    ],
)
def test_a_bad_mapping_is_refused(source, tmp_path, change, message):
    ob, _ = build(Build())
    (tmp_path / "a.json").write_text(json.dumps(api.propose_mapping(ob).bones | change))
    with pytest.raises(api.FootfallError, match=message):
        api.retarget(source, ob, mapping=tmp_path / "a.json")


def test_a_mapping_may_differ_from_the_bones_in_case_and_spaces(source, tmp_path):
    ob, roles = build(Build(nameless))
    typed = {role: f" {name.upper()} ".replace(" ", "\N{NO-BREAK SPACE}") for role, name in roles.items()}
    (tmp_path / "a.json").write_text(json.dumps({role: typed[role] for role in NEEDED}))
    action = api.retarget(source, ob, mapping=tmp_path / "a.json")
    assert {curve.group.name for curve in curves_of(action)} == {roles[role] for role in NEEDED}


def test_where_it_stands_from_another_frame_as_a_strip(source):
    ob, roles = build(Build())
    ob.location, ob.rotation_euler.z = (5, 5, 1), np.pi / 2
    ob.pose.bones[0].keyframe_insert("location")
    old = ob.animation_data.action
    action = api.retarget(source, ob, api.Retargeting(place="character", start=101, as_strip=True))
    hips = heads(ob, roles, (101, 130))["Hips"]
    assert distance(hips[0], np.array([5, 5, 1.95])) < 0.06 and hips[1, 0] - hips[0, 0] > 0.6
    assert old.use_fake_user and ob.animation_data.nla_tracks[-1].strips[0].action == action


@pytest.mark.parametrize("root", [True, False])
def test_travel_goes_on_the_root_or_away(source, root):
    ob, roles = build(Build(root=root, centimetres_y_up=True))
    api.retarget(source, ob)
    expected = heads(ob, roles, (1, 60))["LeftFoot"]
    for _ in range(2):
        api.retarget(source, ob, api.Retargeting(travel="root"))
        found = heads(ob, roles, (1, 60))
    carrier = found["Root"][-1] if root else np.array(ob.location)
    assert distance(found["LeftFoot"], expected).max() < 1e-3
    assert distance(carrier, found["Hips"][-1] * [1, 1, 0]) < 0.15
    api.retarget(source, ob, api.Retargeting(travel="in_place"))
    assert np.ptp(heads(ob, roles, FRAMES)["Hips"][:, :2], axis=0).max() < 0.25


def test_the_command_retargets_a_blend_and_runs_no_script_in_it(take, take_file, tmp_path):
    _, roles = build(KINDS["Unreal"])
    script = bpy.data.texts.new("start.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w')")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    assert (
        main(["retarget", str(take_file), "--rig", str(tmp_path / "hero.blend"), "-o", str(tmp_path / "out.blend")])
        == 0
    )
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"), use_scripts=False)
    check_follows(bpy.data.objects["hero"], roles, take)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("ending", ["fbx", "glb"])
def test_the_command_retargets_other_files(take, take_file, tmp_path, ending):
    ob, roles = build(KINDS["Mixamo"])
    body = add_object("body", bpy.data.meshes.new("body"))
    body.data.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [], [(0, 1, 2)])
    body.vertex_groups.new(name=roles["Hips"]).add([0, 1, 2], 1, "ADD")
    body.parent = body.modifiers.new("skin", "ARMATURE").object = ob
    (bpy.ops.export_scene.fbx if ending == "fbx" else bpy.ops.export_scene.gltf)(
        filepath=str(tmp_path / f"hero.{ending}")
    )
    assert main(["retarget", str(take_file), f"--rig={tmp_path}/hero.{ending}", f"-o{tmp_path}/out.blend"]) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    check_follows(bpy.data.objects["hero"], roles, take)
