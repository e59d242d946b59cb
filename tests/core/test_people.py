"""Several people, and cuts."""

import cv2
import numpy as np
import pytest

from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture, capture_people
from footfall.core.cli.main import main
from footfall.core.footage.shot_detection import overviews
from footfall.core.formats.bvhreader import read_bvh
from footfall.core.formats.camera_json import read_camera
from support import (
    DATA,
    SAMPLE_CAMERA,
    as_pictures,
    distance,
    pose_error,
    sample_pictures,
    truth,
    video_pictures,
    write_video,
)

CROSSING = DATA / "crossing.mp4"
BOTH = np.array([truth(CROSSING)["joints"], *truth(CROSSING)["others"]])


def test_two_who_cross_keep_who_they_are():
    takes = capture_people(CROSSING, read_camera(DATA / "crossing.camera.json"))
    whose = [set(distance(take.motion.root, BOTH[:, :, 0]).argmin(0)) for take in takes]
    assert sorted(map(tuple, whose)) == [(0,), (1,)]
    for take, (person,) in zip(takes, whose):
        assert pose_error(take.motion.points(), BOTH[person]) < 0.06


def test_without_a_camera_they_share_one_and_its_floor():
    first, second = capture_people(CROSSING)
    np.testing.assert_array_equal(first.camera.rotations, second.camera.rotations)
    assert first.floor == second.floor == 0 and 0 < second.motion.points()[..., 2].min() < 0.06
    apart, true = distance(first.motion.root, second.motion.root), distance(*BOTH[:, :, 0])
    assert abs(apart - true).mean() < 0.35


def test_the_command_numbers_their_files(tmp_path, capsys):
    assert main(["capture", str(CROSSING), "--person", "all", "-o", str(tmp_path / "a.bvh")]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.person1.bvh", "a.person2.bvh"]
    assert "2 people" in capsys.readouterr().out
    with pytest.raises(FootfallError, match="no person 3; 2 found"):
        capture(CROSSING, person=3, frames=(1, 25))


def test_a_larger_poster_is_not_the_performer(tmp_path):
    poster = cv2.resize(video_pictures(DATA / "jump.mp4")[0][:, 230:410], (270, 540))
    video = write_video(tmp_path / "a.mp4", [np.hstack([poster, rgb]) for rgb in sample_pictures()[:60]])
    (take,) = capture_people(video)
    assert take.observations.view.body.pixels[..., 0].mean(1).min() > 270


def test_somebody_who_enters_late_is_found_and_followed_back(tmp_path):
    late = [rgb[:, 160:480] for rgb in video_pictures(DATA / "jump.mp4")]
    rgbs = [cv2.resize(rgb, (640, 360)) for rgb in sample_pictures()[:90]]
    entering = [late[index - 40] if index >= 40 else 0 * late[0] + 150 for index in range(90)]
    people = capture(write_video(tmp_path / "a.mp4", list(map(np.hstack, zip(rgbs, entering))))).observations.people
    assert [one.first for one in people] == [1, pytest.approx(41, abs=3)]


def cuts_in(rgbs):
    return [
        (round(overview.cut.time * 30), overview.cut.new_camera)
        for overview in overviews(as_pictures(rgbs))
        if overview.cut
    ]


def test_cuts_are_told_from_flashes_repeats_and_pans():
    walk, pan = sample_pictures(), [cv2.resize(rgb, (960, 540)) for rgb in video_pictures(DATA / "pan.mp4")]
    assert cuts_in(walk[:30] + walk[70:] + pan) == [(30, False), (74, True)]
    assert cuts_in(walk[:20] + [walk[20] // 2 + 127] + [rgb for rgb in walk[21:60:3] for _ in range(3)]) == []


def test_a_jump_cut_is_a_hard_step_and_shots_can_be_split(tmp_path):
    kept = np.r_[0:40, 74:114]
    video = write_video(tmp_path / "a.mp4", [sample_pictures()[index] for index in kept])
    take = capture(video, read_camera(SAMPLE_CAMERA))
    assert take.cut_frames() == [41] and "cuts before frames 41" in take.remarks()
    assert distance(take.motion.root, truth()["joints"][kept, 0]).max() < 0.25
    assert main(["capture", str(video), "--split-shots", "-o", str(tmp_path / "a.bvh")]) == 0
    assert [len(read_bvh(tmp_path / f"a.shot{number}.bvh").heads) for number in (1, 2)] == [40, 40]


def test_each_camera_that_is_cut_to_is_estimated_apart(tmp_path):
    mirrored = [np.roll(rgb[:, ::-1], 50, 0) for rgb in sample_pictures()[:60]]
    take = capture(write_video(tmp_path / "a.mp4", sample_pictures()[:60] + mirrored))
    assert take.cut_frames() == [61] and np.flatnonzero(np.diff(take.camera.positions[:, 2])).tolist() == [59]
    assert abs(take.motion.points()[..., 2].min(1) - 0.03).max() < 0.04


def test_through_a_long_absence_the_pose_is_held(tmp_path):
    rgbs = sample_pictures()
    take = capture(
        write_video(tmp_path / "a.mp4", rgbs[:30] + [0 * rgbs[0]] * 45 + rgbs[80:]), read_camera(SAMPLE_CAMERA)
    )
    assert np.ptp(take.motion.points()[31:72], axis=0).max() < 1e-9 and take.motion.confidence[80:].all()
    assert take.weak_stretches() == [(pytest.approx(30, abs=3), pytest.approx(75, abs=3))]
