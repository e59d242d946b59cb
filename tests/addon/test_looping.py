"""Loops and mirror images in a scene: on characters, after a new solve, and in a saved file."""

import bpy
import numpy as np
import pytest

from characters import Build, build, heads
from footfall.addon import api
from footfall.addon.blender.actions import curves_of
from footfall.addon.scene.records import Record
from support import distance

HANDS = {name: name for name in ("Hips", "LeftHand", "RightHand")}


def played(ob):
    return ob.animation_data.action


def test_a_characters_loop_has_its_own_speed(source):
    loop = api.make_loop(source, in_place=False)
    length = len(loop.motion.root) - 1
    ob, roles = build(Build(legs=0.6, centimetres_y_up=True))
    speed = api.retarget(source, ob)["speed"]
    assert speed == pytest.approx(distance(*heads(ob, roles, (1, 1 + length))["Hips"]) * 30 / length, rel=0.01)
    assert speed < 0.7 * loop.speed
    api.make_loop(source, in_place=True)
    assert api.retarget(source, ob)["speed"] == pytest.approx(speed)


def test_a_second_loop_is_made_from_the_take_and_not_from_the_first(source):
    original = played(source)
    api.make_loop(source)
    assert bpy.ops.footfall.loop(first=60, last=80, idle=True) == {"FINISHED"}
    assert played(source).frame_range[:] == (1, 21)
    with pytest.raises(api.FootfallError, match="its keys are on 1-114"):
        api.make_loop(source, frames=(200, 300))
    assert bpy.ops.footfall.play_as_captured() == {"FINISHED"} and played(source) == original


def test_mirroring_twice_gives_the_take_back(source):
    original = played(source)
    before = heads(source, HANDS, [50])
    bpy.ops.footfall.mirror()
    assert heads(source, HANDS, [50])["LeftHand"][0, 2] == pytest.approx(before["RightHand"][0, 2], abs=1e-4)
    assert api.mirror(source) == original


def test_a_mirrored_loop_and_its_character_follow_a_new_solve_in_a_saved_file(source, tmp_path):
    api.mirror(source)
    api.make_loop(source, frames=(10, 100), symmetric=True)
    ob, _ = build(Build())
    api.retarget(source, ob)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    source, ob = bpy.data.objects["walk"], bpy.data.objects["hero"]
    api.correct(source, api.HandPose("Left", 1, 114, "fist"))
    names = bpy.data.actions.keys()
    speed, keys = played(source)["speed"], played(ob)["footfall_keys"]
    api.correct(source, api.Contact("LeftHeel", 40, 44, planted=False))
    assert played(source).name == "walk mirrored loop" and bpy.data.actions.keys() == names
    api.solve_again(source, api.Settings(smoothing=2))
    assert played(source)["speed"] == pytest.approx(speed, rel=0.1) and played(source)["speed"] != speed
    assert played(ob)["footfall_keys"] != keys and "speed" in played(ob)


def test_changed_keys_go_into_a_mirror_image_and_are_kept_by_a_new_solve(source):
    api.make_loop(source, in_place=False)
    changed = played(source)
    height = next(curve for curve in curves_of(changed) if "location" in curve.data_path and curve.array_index == 1)
    for key in height.keyframe_points:
        key.co.y += 0.5
    before = heads(source, HANDS, [70])
    assert api.mirror(source)["speed"] == changed["speed"]
    np.testing.assert_allclose(heads(source, HANDS, [70])["LeftHand"], before["RightHand"] * [-1, 1, 1], atol=1e-3)
    remarks = api.correct(source, api.Contact("LeftHeel", 1, 3, planted=False)).remarks
    assert any(changed.name in remark for remark in remarks) and changed.use_fake_user


def test_the_selected_character_is_retargeted_and_follows_the_panels_buttons(scene, source):
    ob, _ = build(Build())
    assert bpy.ops.footfall.retarget() == {"FINISHED"} and scene.footfall.character.target == ob
    first = played(ob)
    bpy.ops.footfall.loop()
    assert played(ob) == first  # a script retargets when it chooses
    bpy.ops.footfall.show_body()
    bpy.ops.footfall.mirror(characters=True)
    assert Record(source).body.visible_get()
    assert played(ob).name == "walk mirrored loop on hero" and played(ob)["speed"] > 0.5 and first.use_fake_user
    bpy.ops.footfall.play_as_captured(characters=True)
    assert played(ob)["footfall_keys"] == first["footfall_keys"]


def test_other_settings_leave_the_earlier_loop_in_the_file(source):
    api.make_loop(source)
    keys = played(source)["footfall_keys"]
    api.solve_again(source, api.Settings(smoothing=2))
    assert keys != played(source)["footfall_keys"] and keys in [one.get("footfall_keys") for one in bpy.data.actions]


def test_chosen_frames_count_after_a_loops_keys_were_reduced(source):
    api.make_loop(source)
    api.reduce_action(source)
    assert api.make_loop(source, frames=(60, 80), idle=True).frames == (60, 80)
