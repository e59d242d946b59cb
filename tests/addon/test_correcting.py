"""Corrections, several people and walkers, through the operators."""

import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest

from characters import Build, build, heads
from footfall.addon import api
from footfall.addon.blender.actions import curves_of
from footfall.addon.scene import RECORD
from footfall.core.formats.takefile import write_take
from footfall.core.model.humanoid import BONES
from in_blender import add_object, joints
from support import DATA, SAMPLE, distance

WRIST = BONES.index("LeftHand")


def drag(armature, frame):
    api.marker_clip(armature).tracking.tracks["LeftHand"].markers.find_frame(frame).co.y += 0.08


def test_a_dragged_marker_survives_saving_without_the_footage_and_a_character_follows(take, tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    write_take(
        replace(take, observations=take.observations.with_view(clip=replace(take.clip, path=tmp_path / "walk.mp4"))),
        tmp_path / "a.take",
    )
    armature = api.import_take(tmp_path / "a.take").armature
    hero, roles = build(Build())
    api.retarget(armature, hero)
    before, hero_before = joints(armature, 60), heads(hero, roles, [60])["LeftHand"]
    assert bpy.ops.footfall.show_joints() == {"FINISHED"}
    drag(armature, 60)
    (tmp_path / "walk.mp4").unlink()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    actions, armature = sorted(bpy.data.actions.keys()), bpy.data.objects["walk"]
    assert bpy.ops.footfall.correct() == {"FINISHED"}
    assert [pin.frame for pin in api.stored_take(armature).observations.corrections.pins] == [60]
    assert joints(armature, 60)[WRIST, 2] > before[WRIST, 2] + 0.12
    assert heads(bpy.data.objects["hero"], roles, [60])["LeftHand"][0, 2] > hero_before[0, 2] + 0.1
    assert sorted(bpy.data.actions.keys()) == actions and api.correct(armature).remarks == ["no correction has changed"]
    bpy.ops.footfall.remove_corrections(first=55, last=65)
    assert distance(joints(armature, 60), before).max() < 0.002


def test_keys_edited_by_hand_are_kept_and_named(take_file):
    armature, (hero, _) = api.import_take(take_file).armature, build(Build())
    edited = armature.animation_data.action, api.retarget(armature, hero)
    for action in edited:
        curves_of(action)[0].keyframe_points[5].co.y = 7
    remarks = [line for line in api.correct(armature, api.Swap(40, 45)).remarks if not line.startswith("weak")]
    assert all(
        action.name in remark and curves_of(action)[0].keyframe_points[5].co.y == 7
        for action, remark in zip(edited, remarks, strict=True)
    )
    assert edited[0].use_fake_user and hero.animation_data.action == edited[1]


def test_frames_are_the_scenes_when_the_take_is_retimed(scene, take_file):
    add_object("prop").keyframe_insert("location")
    scene.frame_start = 101
    armature = api.import_take(take_file).armature
    drag(armature, 25)
    bpy.ops.footfall.set_contact(point="RightHand", first=149, last=153)
    found = api.stored_take(armature).observations.corrections
    assert (found.pins[0].frame, found.contacts) == (31, (api.Contact("RightHand", 61, 66),))
    with pytest.raises(RuntimeError, match="cannot be corrected"):
        bpy.ops.footfall.swap_sides(first=1, last=5)


def test_buttons_jump_between_weak_stretches(scene, take, tmp_path):
    confidence = take.motion.confidence * ~np.isin(np.arange(114) // 10, (2, 7))[:, None]
    write_take(replace(take, motion=replace(take.motion, confidence=confidence)), tmp_path / "a.take")
    api.import_take(tmp_path / "a.take")
    visited = [bpy.ops.footfall.jump_to_weak(backwards=back) and scene.frame_current for back in (False, False, True)]
    assert visited == pytest.approx([21, 71, 21], abs=1)


def test_the_people_are_listed_and_another_can_be_added(scene):
    bpy.ops.footfall.capture(filepath=str(DATA / "crossing.mp4"))
    first = bpy.context.object
    rows = first["footfall"]["people"]
    assert [(row["first"], row.get("armature")) for row in rows] == [(1, "crossing"), (1, "")]
    bpy.ops.footfall.add_person(person=2)
    assert distance(joints(first, 1)[0], joints(bpy.data.objects["crossing person 2"], 1)[0]) > 1.5
    assert len(bpy.data.cameras) == 1 and first["footfall"]["people"][1]["armature"] == "crossing person 2"


def test_walkers_are_enrolled_identified_named_and_removed(scene, take_file, tmp_path):
    panel, gallery = scene.footfall.gait, str(tmp_path / "people.gallery")
    assert bpy.ops.footfall.gait_enrol(gallery=gallery, name="Ada", filepath=str(DATA / "ada.mp4")) == {"FINISHED"}
    bpy.ops.footfall.gait_rename(new_name="Адa")
    bpy.ops.footfall.gait_identify(filepath=str(DATA / "ada_elsewhere.mp4"))
    assert (panel.match, [row.name for row in panel.ranking]) == ("Адa", ["Адa"])
    armature = api.import_take(take_file).armature
    bpy.ops.footfall.gait_name_capture()
    assert armature.name == api.stored_take(armature).title == "Адa"
    bpy.ops.footfall.gait_show_curves()
    assert len(bpy.data.curves[0].splines) == 300
    bpy.ops.footfall.gait_remove()
    assert not panel.people and not api.enrolled(gallery)


def test_a_first_release_capture_is_corrected_at_the_scenes_rate(scene, take_file):
    armature = api.import_take(take_file).armature
    del armature[RECORD]["step"], armature[RECORD]["version"]
    scene.render.fps = 60
    assert bpy.ops.footfall.swap_sides(first=81, last=101) == {"FINISHED"}
    assert api.stored_take(armature).observations.corrections.swaps == (api.Swap(41, 51),)
