from dataclasses import replace

import bpy
import numpy as np

from footfall.addon import api
from footfall.core.base.places import stand_in_for
from footfall.core.cli.main import main
from footfall.core.formats.bvh import write_bvh
from footfall.core.formats.takefile import write_take
from footfall.core.model.humanoid import BONES
from in_blender import add_object, curves, go_to, joints, pixels
from support import SAMPLE, distance

FRAMES = 1, 30, 77, 114


def test_the_armature_agrees_with_the_bvh_as_blender_reads_it(take, take_file, tmp_path):
    armature = api.import_take(take_file).armature
    write_bvh(take.motion, tmp_path / "a.bvh")
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "a.bvh"), global_scale=0.01)
    for frame in FRAMES:
        assert distance(joints(armature, frame), joints(bpy.context.object, frame)).max() < 1e-4
        assert distance(joints(armature, frame), take.motion.points()[frame - 1, : len(BONES)]).max() < 1e-4


def test_an_empty_scene_takes_on_the_clip_and_lines_up_with_it(scene, take, take_file):
    result = api.import_take(take_file)
    render, background = scene.render, result.camera.data.background_images[0]
    assert (render.fps / render.fps_base, scene.frame_start, scene.frame_end) == (30, 1, 114)
    assert (render.resolution_x, render.resolution_y, scene.camera) == (960, 540, result.camera)
    assert (background.clip.filepath, background.clip.frame_start, background.clip.frame_duration) == (
        str(SAMPLE),
        1,
        114,
    )
    for frame in FRAMES:
        points = joints(result.armature, frame)
        assert distance(pixels(result.camera, points), take.camera.project(points[None], np.zeros(1))[0]).max() < 0.05


def test_an_animated_scene_keeps_its_format_and_the_take_plays_at_true_speed(scene, take, take_file):
    add_object("prop").keyframe_insert("location")
    scene.frame_start, scene.frame_end, scene.render.resolution_x = 101, 300, 1000
    result = api.import_take(take_file)
    assert (scene.render.fps, scene.frame_start, scene.frame_end, scene.render.resolution_x) == (24, 101, 300, 1000)
    movie = result.camera.data.background_images[0].clip
    for seconds in (0, 1, 3.5):
        frame = 101 + 24 * seconds
        assert distance(joints(result.armature, frame)[0], take.motion.root[int(30 * seconds)]) < 1e-4
        assert frame - movie.frame_start + movie.frame_offset == 30 * seconds


def test_quaternions_never_change_sign(take_file):
    found = curves(api.import_take(take_file).armature.animation_data.action)
    for bone in BONES:
        path = f'pose.bones["{bone}"].rotation_quaternion'
        keys = np.array([[key.co[1] for key in found.find(path, index=axis).keyframe_points] for axis in range(4)])
        assert keys.shape == (4, 114) and (keys[:, 1:] * keys[:, :-1]).sum(0).min() > 0.9


def test_a_second_take_overwrites_nothing(take_file):
    first = api.import_take(take_file)
    action, before = first.armature.animation_data.action, joints(first.armature, 30)
    bpy.ops.object.mode_set(mode="POSE")
    second = api.import_take(take_file)
    assert second.armature != first.armature and second.camera != first.camera
    assert first.armature.animation_data.action == action != second.armature.animation_data.action
    np.testing.assert_array_equal(joints(first.armature, 30), before)


def test_the_body_follows_and_shows_contacts(take, take_file):
    (body,) = api.import_take(take_file).armature.children
    for frame in FRAMES:
        go_to(frame)
        vertices = np.array([v.co for v in body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices])
        assert distance(vertices.mean(0), take.motion.root[frame - 1]) < 0.45
        opened = np.ptp(vertices[:48].reshape(6, 8, 3), axis=1).max(1) > 0.01
        assert opened.tolist() == take.motion.contacts[frame - 1].tolist()


def test_no_body_is_evaluated_without_a_bone_to_wait_for(take_file):
    """Blender 5.3 would deform it while it poses the armature, and crash now and then."""
    waits = []

    def watch(scene, _):
        for body in (ob for ob in scene.objects if ob.modifiers):
            waits.append(any(group.name in body.parent.pose.bones for group in body.vertex_groups))

    bpy.app.handlers.depsgraph_update_post.append(watch)
    try:
        api.solve_again(api.import_take(take_file).armature, api.Settings(fingers=False))
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(watch)
    assert waits and all(waits)


def test_weak_stretches_get_markers_and_missing_footage_a_remark(scene, take, tmp_path):
    confidence = take.motion.confidence.copy()
    confidence[40:60] = 0
    gone = take.observations.with_view(clip=replace(take.clip, path=tmp_path / "gone.mp4"))
    write_take(
        replace(take, observations=gone, motion=replace(take.motion, confidence=confidence)), tmp_path / "a.take"
    )
    result = api.import_take(tmp_path / "a.take")
    (marker,) = scene.timeline_markers
    assert abs(marker.frame - 41) <= 1 and "no background" in result.remarks[-1]
    api.solve_again(result.armature, api.Settings())
    assert not scene.timeline_markers


def test_a_saved_file_solves_again_and_keeps_the_old_action(take_file, tmp_path):
    api.import_take(take_file).armature.animation_data.action.name = "edited"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.context.scene.frame_end = 50
    assert bpy.ops.footfall.solve(in_place=True) == {"FINISHED"}
    assert bpy.ops.footfall.solve(smoothing=2) == {"FINISHED"}
    assert api.stored_take(bpy.context.object).settings == api.Settings(smoothing=2, in_place=True)
    assert abs(joints(bpy.data.objects["walk"], 1)[0, :2]).max() < 0.1
    assert bpy.data.actions["edited"].use_fake_user and len(bpy.data.objects) == 3
    assert bpy.context.scene.frame_end == 50 and len(bpy.context.scene.camera.data.background_images) == 1


def test_the_command_line_writes_the_same_scene(take_file, tmp_path):
    assert main(["solve", str(take_file), "-o", str(tmp_path / "a.blend")]) == 0
    expected = joints(api.import_take(take_file).armature, 30)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert distance(joints(bpy.data.objects["walk"], 30), expected).max() < 1e-4
    assert bpy.context.scene.camera.data.background_images[0].clip.frame_duration == 114
    links = stand_in_for(SAMPLE.parent)  # there only if the checkout is distant
    assert {path.name for path in tmp_path.iterdir()} - {links} == {"a.blend"}
