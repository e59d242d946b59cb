"""Footage to motion, against the truth of our own renders."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.lift import lift
from footfall.core.model.humanoid import BONES
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.settings import Settings
from support import ANKLES, DATA, SAMPLE, SAMPLE_CAMERA, distance, pose_error, sample_pictures, truth, write_video

CAMERA, JOINTS = read_camera(SAMPLE_CAMERA), truth()["joints"]


def with_its_camera(name):
    video = DATA / f"{name}.mp4"
    height = float(truth(video)["height"])
    return capture(video, read_camera(video.with_suffix(".camera.json")), Settings(height)), truth(video)


def travel(root):
    return distance(root[0, :2], root[-1, :2])


def test_the_walk_is_captured_where_it_happened(take):
    points = take.motion.points()
    assert pose_error(points, JOINTS) < 0.05
    assert distance(points[:, 0], JOINTS[:, 0]).mean() < 0.09
    assert take.remarks() == []


def test_feet_stay_planted_and_above_the_floor(take):
    motion = take.motion
    flat = motion.contacts[:, :2] & motion.contacts[:, 2:4]
    assert (motion.contacts == truth()["contacts"]).mean() > 0.85
    assert np.linalg.norm(np.diff(motion.points()[:, ANKLES], axis=0), axis=-1)[flat[1:] & flat[:-1]].mean() < 0.002
    assert motion.points()[..., 2].min() > 0.015 and motion.tips()[..., 2].min() > 0.01


def test_every_bone_turns_the_right_way_without_flips(take):
    world = take.motion.world_rotations()
    error = Rotation.from_matrix(world.swapaxes(-1, -2) @ truth()["rotations"].astype(float)).magnitude()
    assert np.degrees(error.mean(0)).max() < 40 and np.degrees(error.mean()) < 15
    turns = Rotation.from_quat(take.motion.rotations)
    assert np.degrees((turns[1:] * turns[:-1].inv()).magnitude().max()) < 25
    assert (turns.magnitude().std(0) > 0.003).all()
    assert abs(turns.as_rotvec()[:, BONES.index("LeftLeg"), 1:]).max() < 1e-6


def test_a_camera_is_estimated(blind_take):
    camera, points = blind_take.camera, blind_take.motion.points()
    assert camera.frame_count == 1
    assert np.degrees(distance(camera.rotations[0, :, 2], CAMERA.rotations[0, :, 2])) < 1.5
    assert camera.positions[0, 2] == pytest.approx(CAMERA.positions[0, 2], abs=0.12)
    assert pose_error(points, JOINTS, align=True) < 0.055
    assert travel(points[:, 0]) == pytest.approx(travel(JOINTS[:, 0]), rel=0.12)


def test_a_pan_ends_up_in_the_camera_and_not_in_the_body():
    take, joints = capture(DATA / "pan.mp4"), truth(DATA / "pan.mp4")["joints"]
    assert len(take.camera.rotations) == take.clip.frame_count
    assert travel(take.motion.root) == pytest.approx(travel(joints[:, 0]), rel=0.12)


def test_a_camera_that_goes_along_leaves_the_walk_to_the_body():
    take, joints = capture(DATA / "follow.mp4"), truth(DATA / "follow.mp4")["joints"]
    assert travel(take.motion.root) == pytest.approx(travel(joints[:, 0]), rel=0.25)
    assert travel(take.camera.positions) == pytest.approx(travel(take.motion.root), rel=0.25)


@pytest.mark.parametrize("scale", [1, 5])
def test_a_tracked_camera_at_any_scale_gets_a_person_to_match(scale):
    camera = read_camera(DATA / "follow.camera.json")
    take = capture(DATA / "follow.mp4", replace(camera, positions=scale * camera.positions))
    assert take.motion.skeleton.length == pytest.approx(scale * 1.58, rel=0.08)
    assert any("not in metres" in note for note in take.notes) == (scale != 1)


@pytest.mark.parametrize("turns", [1, -1])
def test_footage_stored_sideways_is_stood_up(tmp_path, turns):
    take = capture(write_video(tmp_path / "turned.mp4", [np.rot90(rgb, turns) for rgb in sample_pictures()]))
    assert pose_error(take.motion.points(), JOINTS, align=True) < 0.06


def test_a_jump_leaves_the_floor():
    take, true = with_its_camera("jump")
    highest, true_highest = (points[..., 2].min(1).max() for points in (take.motion.points(), true["joints"]))
    assert highest == pytest.approx(true_highest, abs=0.07)
    assert not take.motion.contacts[true["joints"][..., 2].min(1).argmax()].any()


def test_feet_on_stairs_are_not_pulled_to_the_floor():
    take, true = with_its_camera("stairs")
    assert true["joints"][:, ANKLES, 2].min(1).max() > 0.4
    assert abs(take.motion.points() - true["joints"])[:, ANKLES, 2].mean() < 0.04


@pytest.mark.parametrize("kept", [np.arange(0, 114, 3), np.r_[0:40, 40:80:2, 80:114]], ids=["10 fps", "uneven"])
def test_any_frame_rate_gives_the_motion_at_the_right_times(tmp_path, take, kept):
    even = len(set(np.diff(kept))) == 1
    pictures = [sample_pictures()[index] for index in kept]
    video = write_video(tmp_path / "clip.mp4", pictures, 10 if even else 30, None if even else kept / 30)
    motion = capture(video, CAMERA).motion
    assert (motion.fps, len(motion.root)) == ((10, 38) if even else (30, 114))
    assert pose_error(motion.points(), take.motion.points()[:: 3 if even else 1]) < 0.03


def test_slow_motion_is_solved_at_its_true_speed(tmp_path, take):
    motion = capture(write_video(tmp_path / "slow.mp4", sample_pictures(), 10), CAMERA, Settings(slow_motion=3)).motion
    assert motion.fps == 30
    assert pose_error(motion.points(), take.motion.points()) < 0.02


def test_mirrored_footage_gives_the_true_sides(tmp_path):
    video = write_video(tmp_path / "selfie.mp4", [rgb[:, ::-1] for rgb in sample_pictures()])
    assert pose_error(capture(video, CAMERA, Settings(mirrored=True)).motion.points(), JOINTS) < 0.055


def test_a_short_gap_is_filled_and_marked(tmp_path):
    video = write_video(tmp_path / "gap.mp4", [rgb * (not 40 <= i < 50) for i, rgb in enumerate(sample_pictures())])
    take = capture(video, CAMERA)
    assert pose_error(take.motion.points()[40:50], JOINTS[40:50]) < 0.09
    ((start, stop),) = take.weak_stretches()
    assert abs(start - 40) <= 2 and abs(stop - 50) <= 2 and "weak at frames" in take.remarks()[0]


def test_legs_out_of_the_picture_stay_calm_and_are_doubted(tmp_path):
    motion = capture(write_video(tmp_path / "close.mp4", [rgb[:300] for rgb in sample_pictures()])).motion
    points = motion.points()
    assert (points[:, 0, 2] - points[:, ANKLES, 2].min(1)).min() > 0.6
    assert np.linalg.norm(np.diff(points[:, ANKLES], 2, axis=0), axis=-1).max() < 0.08
    assert motion.confidence[:, ANKLES].mean() < motion.confidence[:, BONES.index("LeftArm")].mean() - 0.1


@pytest.mark.parametrize("frames", [(31, 70), (50, 50)])
def test_outside_the_frame_range_the_pose_is_held(take, frames):
    part = capture(SAMPLE, CAMERA, frames=frames)
    points, inside = part.motion.points(), slice(frames[0] - 1, frames[1])
    assert len(points) == len(JOINTS) and np.ptp(points[: frames[0]], axis=0).max() < 1e-6
    assert pose_error(points[inside], take.motion.points()[inside]) < 0.08


def test_height_scales_the_person_and_the_estimated_camera(blind_take):
    short = reconstruct(blind_take.observations, Settings(height=0.86))
    np.testing.assert_allclose(2 * short.motion.root, blind_take.motion.root, atol=0.01)
    np.testing.assert_allclose(2 * short.camera.positions, blind_take.camera.positions)


def test_size_comes_from_a_given_camera(take):
    smaller = take.observations.with_view(camera=replace(CAMERA, positions=0.8 * CAMERA.positions))
    assert reconstruct(smaller, Settings()).motion.skeleton.length == pytest.approx(0.8 * take.motion.skeleton.length)


def test_a_floor_elsewhere_is_fitted_and_reported(take):
    lowered = replace(CAMERA, positions=CAMERA.positions - [0, 0, 1.4])
    fitted = reconstruct(take.observations.with_view(camera=lowered), Settings())
    assert fitted.floor == pytest.approx(-1.4, abs=0.07) and "floor is not at z = 0" in fitted.notes[0]
    np.testing.assert_array_equal(fitted.camera.positions, lowered.positions)


def test_a_performers_skeleton_is_used_as_it_is(take, blind_take):
    performer = take.motion.skeleton.scaled(1.1)
    again = reconstruct(blind_take.observations, Settings(), performer)
    np.testing.assert_allclose(again.motion.skeleton.offsets, performer.offsets)
    assert 0.015 < again.motion.points()[..., 2].min() < 0.04


def test_the_lift_gives_the_same_in_chunks(take, monkeypatch):
    def lifted():
        return lift.lift(take.observations.view.body, CAMERA, 30, level=True, steady=True).pose

    whole = lifted()
    monkeypatch.setattr(lift, "_CHUNK", 20)
    np.testing.assert_allclose(lifted(), whole, atol=1e-5)
