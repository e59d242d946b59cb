"""The motion engine is for where the pose network is blind, and an estimated camera stays an estimate."""

import logging
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from footfall.core.capture import capture
from footfall.core.cli.main import main
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import read_take
from footfall.core.model.network_specs import LANDMARKS
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.settings import Settings
from support import CAMOUFLAGE, DATA, SAMPLE_CAMERA, pose_error, sample_pictures, truth, video_pictures, write_video

LEGS = [index for index, name in enumerate(LANDMARKS) if name.endswith(("Leg", "Foot", "Heel", "Toe"))]


def test_a_walker_who_is_cut_at_the_waist_is_left_to_the_landmarks(tmp_path, take):
    body = take.observations.view.body
    waist = int(np.median(body.pixels[:, body.names.index("LeftUpLeg"), 1])) // 2 * 2
    video = write_video(tmp_path / "a.mp4", [rgb[:waist] for rgb in sample_pictures()[:75]])
    auto = capture(video, quality="fast")
    assert auto.observations.view.body.sharpness.mean() < body.spec.thresholds.trusted
    assert auto.observations.view.features is None
    landmarks = capture(video, quality="fast", engine="landmarks")
    np.testing.assert_allclose(auto.motion.root, landmarks.motion.root, atol=1e-9)


def test_hidden_legs_are_no_blindness_but_a_vague_body_is(take):
    body, size = take.observations.view.body, take.clip.size
    sharpness, visibility = body.sharpness.copy(), body.visibility.copy()
    sharpness[:, LEGS] = visibility[:, LEGS] = 0.05
    assert replace(body, sharpness=sharpness, visibility=visibility).blind_stretches(0, 3.8, size) == []
    assert replace(body, sharpness=body.sharpness.clip(max=0.5)).blind_stretches(0, 3.8, size) == [(0, 3.8)]


def test_a_glimpse_of_the_person_is_not_given_up_for_the_motion_engine(tmp_path):
    pattern = video_pictures(CAMOUFLAGE)[0][:, :, 0].repeat(2, 0).repeat(2, 1)[:540, :960, None]
    hidden = [(rgb.max(2, keepdims=True) * 9 + pattern // 8).repeat(3, 2) for rgb in sample_pictures()[22:]]
    video = write_video(tmp_path / "a.mp4", sample_pictures()[:22] + hidden)
    take = capture(video, read_camera(SAMPLE_CAMERA), Settings(height=1.72))
    assert 0 < take.observations.view.body.trusted_seconds(take.clip.size) < 1
    assert take.engines()["landmarks"][0] == (0, pytest.approx(22, abs=3)) and take.engines()["motion"]
    assert pose_error(take.motion.points()[:20], truth()["joints"][:20]) < 0.04


def test_the_log_says_why_a_shot_is_left_out(tmp_path, caplog):
    other_camera = [np.roll(rgb[:, ::-1], 50, 0) for rgb in sample_pictures()[:9]]
    with caplog.at_level(logging.INFO, "footfall"):
        capture(write_video(tmp_path / "a.mp4", sample_pictures()[:30] + other_camera), quality="fast")
    assert "the shot from 1.00 s is left out: it shows the person for less than" in caplog.text


def test_shots_and_second_people_stand_on_the_floor_at_another_height(tmp_path):
    rgbs = video_pictures(DATA / "crossing.mp4")
    video = write_video(tmp_path / "a.mp4", rgbs[:30] + [np.roll(rgb[:, ::-1], 20, 0) for rgb in rgbs[-30:]])
    assert main(["capture", str(video), "--person", "all", "--split-shots", "-o", str(tmp_path / "a.take")]) == 0
    files = list(tmp_path.glob("*.take"))
    assert len(files) == 4
    for take in map(read_take, files):
        smaller = reconstruct(take.observations, Settings(height=1.5))
        first, last = smaller.frames
        heights = smaller.motion.points()[first - 1 : last, :, 2]
        assert smaller.floor == pytest.approx(0, abs=0.01) and 0 < np.median(heights.min(1)) < 0.06
        assert 1.3 < np.median(heights.max(1)) < 1.52


def test_the_solve_imports_other_views_corrections_and_the_motion_engine_only_when_it_needs_them():
    listing = "import sys, footfall.core.pipeline.reconstruct; print(*sys.modules)"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    modules = subprocess.check_output([sys.executable, "-c", listing], text=True, env=environment).split()
    assert "footfall.core.solve.solve" in modules
    seldom = "footfall.core.motion_engine", "footfall.core.multiview", "footfall.core.solve.adjust", "scipy.optimize"
    assert not set(seldom) & set(modules)
