import shutil
import subprocess
import sys

import bpy
import cv2
import numpy as np
import pytest

from characters import Build, build
from footfall.addon import api
from in_blender import contents, joints
from support import ROOT, SAMPLE, SAMPLE_CAMERA, distance, grey_pictures, sample_pictures, write_video


def test_capture_through_a_scene_camera_leaves_it_where_it_is(scene, take):
    camera = api.import_camera(SAMPLE_CAMERA)
    place = camera.location.copy()
    assert bpy.ops.footfall.capture(filepath=str(SAMPLE), camera=camera.name) == {"FINISHED"}
    assert distance(joints(bpy.context.object, 40)[0], take.motion.root[39]) < 0.002
    assert camera.location == place and len(bpy.data.cameras) == 1 and camera.data.background_images[0].clip


def test_arguments_default_to_the_panel(scene, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "-walk é.mp4")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    panel = scene.footfall
    panel.filepath, panel.use_height, panel.height, panel.in_place = "//-walk é.mp4", True, 1.5, True
    panel.use_frames, panel.frame_start, panel.frame_end = True, 11, 30
    bpy.ops.footfall.capture()
    first = panel.performer = bpy.context.object
    assert api.stored_take(first).settings == api.Settings(height=1.5, in_place=True)
    assert tuple(first.animation_data.action.frame_range) == (11, 30)
    panel.frame_start, panel.frame_end = 60, 80
    bpy.ops.footfall.capture(height=0)
    second = api.stored_take(bpy.context.object)
    assert second.settings.height is None
    np.testing.assert_allclose(second.motion.skeleton.offsets, api.stored_take(first).motion.skeleton.offsets)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Choose the footage"),
        ({"filepath": "missing.mp4"}, "no such file"),
        ({"filepath": str(SAMPLE), "camera": "nobody"}, "no object of that name"),
        ({"filepath": str(SAMPLE), "height": 180}, "in metres"),
        ({"filepath": "empty.mp4"}, "no person found"),
    ],
)
def test_a_refusal_is_reported_and_changes_nothing(scene, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_video("empty.mp4", grey_pictures(5))
    before = contents()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.footfall.capture(**arguments)
    assert contents() == before and scene.render.fps == 24


def test_cancelling_ends_the_worker_and_changes_nothing():
    before, capture = contents(), api.start_capture(SAMPLE)
    assert capture.job.worker.running
    capture.job.cancel()
    assert not capture.job.worker.running and contents() == before


def test_a_worker_that_dies_gives_a_message():
    before, capture = contents(), api.start_capture(SAMPLE)
    capture.job.worker.process.kill()
    with pytest.raises(api.FootfallError, match="worker process stopped unexpectedly"):
        capture.finish()
    assert contents() == before


def test_enabling_imports_nothing_heavy_and_disabling_leaves_nothing():
    script = """
import bpy, os, sys, footfall
footfall.register()
heavy = {"av", "cv2", "scipy", "openvino"} & set(sys.modules)
footfall.unregister()
print("left:", heavy, [name for name in dir(bpy.types) if "FOOTFALL" in name], hasattr(bpy.types.Scene, "footfall"))
sys.stdout.flush()
os._exit(0)
"""
    assert "left: set() [] False" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_the_example_script_builds_its_scene(tmp_path):
    subprocess.run([sys.executable, ROOT / "sample_scenes/build_scene.py", "--", tmp_path / "a.blend"], check=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert sorted(ob.type for ob in bpy.data.objects) == ["ARMATURE", "CAMERA", "LIGHT", "MESH", "MESH"]


def test_the_example_script_works_through_a_folder(tmp_path):
    build(Build())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    write_video(tmp_path / "a.mp4", grey_pictures(5))
    write_video(tmp_path / "b.MOV", sample_pictures()[:20])
    script = [
        sys.executable,
        ROOT / "sample_scenes/night_shift.py",
        "--",
        tmp_path,
        tmp_path / "hero.blend",
        tmp_path / "out",
    ]
    assert subprocess.run(script).returncode == 1
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out/b.MOV.glb"))
    assert "mixamorig7:Hips" in bpy.context.object.pose.bones and bpy.data.actions


def test_an_image_sequence_takes_the_scenes_rate_and_a_loaded_clips_own_start(scene, tmp_path):
    for number, rgb in enumerate(sample_pictures()[:20], 1):
        cv2.imwrite(str(tmp_path / f"a{number:03}.png"), rgb[..., ::-1])
    movie = bpy.data.movieclips.load(str(tmp_path / "a001.png"))
    movie.frame_start, movie.frame_offset, scene.render.fps = 50, 5, 25
    result = api.capture(tmp_path / "a001.png")
    assert result.take.motion.fps == 25 and tuple(result.armature.animation_data.action.frame_range) == (45, 64)


def test_every_control_has_a_tooltip():
    from footfall.addon.ui.registration import CLASSES

    operators = [
        getattr(bpy.ops.footfall, cls.bl_idname.partition(".")[2]).get_rna_type()
        for cls in CLASSES
        if "_OT_" in cls.__name__
    ]
    groups = [cls.bl_rna for cls in CLASSES if issubclass(cls, bpy.types.PropertyGroup)]
    controls = [
        one
        for owner in operators + groups
        for one in owner.properties
        if one.type not in ("POINTER", "COLLECTION") and not one.is_hidden
    ]
    assert [one.identifier for one in operators + controls if not one.description and one.identifier != "name"] == []
