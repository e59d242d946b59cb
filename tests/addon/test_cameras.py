from dataclasses import replace

import bpy
import numpy as np
import pytest

from footfall.addon import api
from footfall.addon.blender.movie_tracking import read_distortion, write_distortion
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import write_take
from in_blender import add_object, go_to, pixels
from support import DATA, SAMPLE, distance, write_video

POINTS = np.random.default_rng(0).normal(0, 0.5, (6, 3))


def scene_camera():
    ob = add_object("camera", bpy.data.cameras.new("camera"))
    ob.location, ob.rotation_euler, ob.scale = (1, -5, 1), (1.4, 0.1, 0.2), (2, 2, 2)
    ob.data.lens, ob.data.shift_x, ob.data.shift_y, ob.data.sensor_height = 30, 0.1, -0.05, 20
    return ob


@pytest.mark.parametrize("size", [(1280, 720), (720, 1280)])
@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
def test_lens_fit_and_shift_survive_export_and_import(scene, tmp_path, fit, size):
    scene.render.resolution_x, scene.render.resolution_y = size
    ob = scene_camera()
    ob.data.sensor_fit = fit
    api.export_camera(ob, tmp_path / "a.json")
    copy = api.import_camera(tmp_path / "a.json")
    go_to(1)
    expected = pixels(ob, POINTS)
    assert distance(read_camera(tmp_path / "a.json").project(POINTS[None], np.zeros(1))[0], expected).max() < 0.01
    assert distance(pixels(copy, POINTS), expected).max() < 0.01


def test_a_zoom_on_a_moving_parent_is_sampled_frame_by_frame(scene, tmp_path):
    ob, scene.frame_end = scene_camera(), 10
    ob.parent = add_object("dolly")
    for frame in (1, 10):
        ob.parent.location.x, ob.data.lens = frame / 10, 30 + frame
        ob.parent.keyframe_insert("location", frame=frame)
        ob.data.keyframe_insert("lens", frame=frame)
    go_to(4)
    assert bpy.ops.footfall.export_camera(filepath=str(tmp_path / "a.json"), camera="camera") == {"FINISHED"}
    assert scene.frame_current == 4
    bpy.ops.footfall.import_camera(filepath=str(tmp_path / "a.json"))
    for frame in (1, 6, 10):
        go_to(frame)
        stored = read_camera(tmp_path / "a.json").project(POINTS[None], np.array([frame - 1]))[0]
        assert distance(stored, pixels(ob, POINTS)).max() < 0.01
        assert distance(stored, pixels(scene.footfall.camera, POINTS)).max() < 0.01


@pytest.mark.parametrize("busy", [False, True])
def test_an_imported_camera_meets_its_footage_at_any_scene_rate(tmp_path, busy):
    if busy:
        add_object("prop").keyframe_insert("location")
    ob = api.import_camera(DATA / "pan.camera.json", DATA / "pan.mp4")
    api.export_camera(ob, tmp_path / "a.json", DATA / "pan.mp4")
    again, original = read_camera(tmp_path / "a.json"), read_camera(DATA / "pan.camera.json")
    np.testing.assert_allclose(again.rotations, original.rotations, atol=1e-4)
    np.testing.assert_allclose(again.intrinsics, original.intrinsics, atol=1e-2)


def test_a_camera_from_the_tracker_brings_its_distortion(scene, tmp_path):
    ob, scene.active_clip = scene_camera(), bpy.data.movieclips.load(str(SAMPLE))
    ob.constraints.new("CAMERA_SOLVER")
    scene.active_clip.tracking.camera.k1 = -0.1
    api.export_camera(ob, tmp_path / "a.json", SAMPLE)
    camera = read_camera(tmp_path / "a.json")
    np.testing.assert_allclose(camera.distortion, [-0.1, 0, 0, 0, 0], atol=1e-6)
    terms = np.array([0.1, -0.2, 0.003, 0.004, 0.05])
    write_distortion(scene.active_clip, camera.intrinsics[0], terms)
    np.testing.assert_allclose(read_distortion(scene.active_clip), terms, atol=1e-6)


def test_an_orthographic_camera_is_refused(tmp_path):
    ob = scene_camera()
    ob.data.type = "ORTHO"
    with pytest.raises(api.FootfallError, match="camera: not a perspective camera"):
        api.export_camera(ob, tmp_path / "a.json")


def test_a_turned_captures_camera_is_exported_for_the_footage_as_it_is_shown(take, tmp_path):
    footage = write_video(tmp_path / "sideways.mp4", [np.zeros((960, 540, 3), "u1")] * 2)
    clip = replace(take.clip, path=footage, rotate=90)
    write_take(replace(take, observations=take.observations.with_view(clip=clip)), tmp_path / "a.take")
    result = api.import_take(tmp_path / "a.take")
    api.export_camera(result.camera, tmp_path / "scene.json", footage)
    api.export_take(result.armature, tmp_path / "take.camera.json")
    x, y = take.camera.project(POINTS[None], np.zeros(1))[0].T
    for name in ("scene.json", "take.camera.json"):
        assert (
            distance(read_camera(tmp_path / name).project(POINTS[None], np.zeros(1))[0], np.c_[y, 959 - x]).max() < 0.1
        )
