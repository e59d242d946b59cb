"""What needs MakeHuman's mesh and OpenGL. Modules that import moderngl are imported in the tests."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.humanoid import POINTS
from studio.body import SHIN_OVER_THIGH, varied_body
from studio.excerpts import read_excerpts
from studio.makehuman import joint
from support import pose_error

pytestmark = pytest.mark.render


@pytest.fixture
def walk():
    return read_excerpts()["16_32"]


def test_varied_bodies_have_peoples_proportions_and_some_are_children():
    rng = np.random.default_rng(0)
    bodies = [varied_body(rng) for _ in range(40)]
    offsets = np.array([body.skeleton.offsets for body in bodies])
    ratios = offsets[:, POINTS.index("LeftFoot"), 2] / offsets[:, POINTS.index("LeftLeg"), 2]
    assert (ratios.min(), ratios.max()) == pytest.approx(SHIN_OVER_THIGH, abs=0.025)
    assert np.ptp(offsets[:, 0, 2]) > 0.04
    arms = offsets[:, POINTS.index("LeftForeArm"), 0] / offsets[:, POINTS.index("LeftHand"), 0]
    assert 1.05 < np.median(arms) < 1.25
    for body in bodies:  # the mesh's knees have moved with the skeleton's
        assert np.allclose(joint(body.vertices, "l-knee"), body.heads[POINTS.index("LeftLeg")], atol=0.003)


def test_the_pose_networks_mistakes_are_recorded_for_training(walk, tmp_path, monkeypatch):
    import record_mistakes
    from training.recordings import load_recordings

    monkeypatch.setattr(record_mistakes, "load_trials", lambda _: [walk, replace(walk, name="17_17")])
    record_mistakes.record_clips(tmp_path, tmp_path, range(4))
    clips = load_recordings(tmp_path, "train")
    assert (len(clips), len(load_recordings(tmp_path, "validation"))) == (3, 1)
    assert [clip.network for clip in clips] == ["blazepose_full", "blazepose_full", "blazepose_heavy"]
    errors = [clip.error() for clip in clips]  # in body heights; rooms and views differ much in how hard they are
    assert min(errors) < 0.03 and max(errors) < 0.1


def test_a_new_render_is_captured_as_its_truth_says(walk, tmp_path):
    from studio.filming import Shot, film

    film(walk, slice(2), Shot(size=(64, 48)), tmp_path / "clip")  # an earlier one is replaced
    film(walk, slice(20, 50), Shot(seed=36, size=(480, 360), heading=140, oversampling=1), tmp_path / "clip")
    take = capture(tmp_path / "clip.mp4", read_camera(tmp_path / "clip.camera.json"))
    assert pose_error(take.motion.points(), np.load(tmp_path / "clip.truth.npz")["joints"]) < 0.08


def test_the_comparison_needs_no_mocap_and_shows_a_failing_peer(tmp_path, monkeypatch):
    from compare import accuracy_table
    from studio.clip_sets import VALIDATION, render_validation

    plan = VALIDATION["walk_follow"]
    monkeypatch.setitem(VALIDATION, "walk_follow", replace(plan, shot=replace(plan.shot, size=(480, 270))))
    render_validation(tmp_path, "walk_follow")
    table = accuracy_table(tmp_path, "*", peer=[sys.executable, "-c", "exit(1)"])
    head, _, given, peer, blind, _ = (line.strip("|").replace(" ", "").split("|") for line in table.splitlines())
    for row in (given, blind):
        assert float(row[head.index("pose_mm")]) < 80
    assert (peer[head.index("pose_mm")], peer[head.index("failed")]) == ("-", "1")
