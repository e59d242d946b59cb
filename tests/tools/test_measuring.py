import json
import shlex
import shutil
import sys

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

import score
import score_identification
from footfall.core.base.errors import FootfallError
from footfall.core.base.geometry import facing
from footfall.core.formats.bvh import write_bvh
from footfall.core.formats.camera_json import read_camera
from measuring import body, face, lineup
from measuring.commands import FOOTFALL, timed
from measuring.scoring import SCORERS, score_folder, summary
from support import DATA, LIMBS, SAMPLE, SAMPLE_CAMERA, generators, truth

WALK = truth()["joints"][:, LIMBS].astype(float)
JUMP = truth(DATA / "jump.mp4")["joints"][:, LIMBS].astype(float)


def copying(source, ending):
    """A capture command that hands in a file."""
    return [sys.executable, "-c", "import shutil, sys; shutil.copy(*sys.argv[1:])", str(source), "{out}" + ending]


@given(generators)
def test_heading_size_and_place_do_not_count_without_a_camera(rng):
    size = rng.uniform(0.5, 2)
    moved = size * WALK @ facing(rng.uniform(0, 7, ())).T + [*rng.normal(size=2), 0]
    scores = body.measure(moved, WALK, 30, camera_given=False)
    assert max(scores[name] for name in ("pose_mm", "pa_mm", "path_mm", "float_mm", "arm_deg", "accel")) < 1e-4
    assert scores["size_pct"] == pytest.approx(100 * abs(size - 1))


def test_with_a_camera_a_shift_is_an_error_of_the_path_alone():
    scores = body.measure(WALK + [0.04, 0, 0.03], WALK, 30, camera_given=True)
    assert [scores[name] for name in ("pose_mm", "path_mm", "float_mm")] == pytest.approx([0, 50, 30], abs=1e-6)


def test_a_tipped_take_has_a_wrong_trunk_but_the_right_shape():
    tipped = WALK @ Rotation.from_euler("x", 10, degrees=True).as_matrix().T
    scores = body.measure(tipped, WALK, 30, camera_given=True)
    assert scores["trunk_deg"] == pytest.approx(10, abs=0.1)
    assert scores["pa_mm"] < 1e-6 < 50 < scores["pose_mm"]


def test_a_mirror_image_has_not_the_right_shape():
    assert body.measure(WALK * [-1, 1, 1], WALK, 30, camera_given=True)["pa_mm"] > 30


def test_a_jump_that_stays_on_the_floor_is_caught():
    height = JUMP[:, body.ANKLES, 2].min(1)
    glued = JUMP - np.outer(height - height.min(), [0, 0, 1])[:, None]
    assert body.measure(glued, JUMP, 30, camera_given=True)["air_mm"] > 80


def test_sliding_feet_are_caught():
    still = np.tile(WALK[0], (30, 1, 1))
    drifting = still + np.outer(np.arange(30), [0.004, 0, 0])[:, None]
    assert body.measure(drifting, still, 60, camera_given=True)["slide_mm"] == pytest.approx(8)


def test_frames_without_truth_are_left_out_and_missing_frames_are_refused():
    holed = WALK.copy()
    holed[10:20, 3] = np.nan
    wrong = WALK.copy()
    wrong[10:20, body.WRISTS] += 1
    assert body.measure(wrong, holed, 30, camera_given=False)["pose_mm"] < 1e-6
    with pytest.raises(FootfallError, match="frames"):
        body.measure(WALK[1:], WALK, 30, camera_given=False)


def test_a_bvh_is_read_back_in_metres_with_z_up_and_at_its_own_rate_only(take, tmp_path):
    write_bvh(take.motion, tmp_path / "a.bvh")
    written = body.limb_joints(take.motion.skeleton.names, take.motion.points())
    assert np.allclose(body.read_joints(tmp_path / "a", 30), written, atol=0.001)
    with pytest.raises(FootfallError, match="30.00 fps"):
        body.read_joints(tmp_path / "a", 25)


def test_lineup_is_in_millimetres_of_an_ordinary_body_and_skips_what_the_reference_doubts():
    reference = np.zeros((20, 12, 2))
    for joints, y in ((body.KNEES, 40), (body.HIPS, 80), (body.SHOULDERS, 135)):
        reference[:, joints, 1] = y
    pixels = reference.copy()
    pixels[:, body.WRISTS, 0] += 12
    confidence = np.ones((20, 12))
    assert lineup.measure(pixels, reference, confidence) == pytest.approx({"lineup_mm": 30, "off_pct": 25})
    confidence[:, body.WRISTS] = 0.5
    assert lineup.measure(pixels, reference, confidence)["lineup_mm"] == 0


def test_lineup_looks_through_the_commands_own_camera(tmp_path):
    pixels = read_camera(SAMPLE_CAMERA).project(WALK, np.arange(len(WALK)))
    np.savez(tmp_path / "walk.pixels.npz", pixels=pixels, confidence=np.ones(pixels.shape[:2]))
    script = "import shutil, sys; [shutil.copy(*sys.argv[i : i + 2]) for i in (1, 3)]"
    files = SAMPLE.with_suffix(".truth.npz"), "{out}.npz", SAMPLE_CAMERA, "{out}.camera.json"
    ((_, scores),) = score_folder(SCORERS["lineup"], tmp_path, [sys.executable, "-c", script, *map(str, files)])
    assert scores["lineup_mm"] < 0.01


def test_faces_are_scored_apart_for_the_shapes_that_move():
    shapes = np.c_[np.tile([0, 1], 10), np.zeros(20)]
    scores = face.measure(0.5 * shapes + [0, 0.1], shapes)
    assert scores == pytest.approx({"follow_pct": 100, "error_pct": 25, "still_pct": 10})


@given(generators)
def test_a_heads_axes_do_not_count_but_the_size_of_its_turns_does(rng):
    turns = rng.normal(0, 0.2, (40, 3))
    true = Rotation.from_rotvec(turns)
    world, rest = Rotation.from_quat(rng.normal(size=(2, 4)))
    assert face.head_error((world * true * rest).as_matrix(), true.as_matrix()) < 1e-4
    assert face.head_error(Rotation.from_rotvec(turns / 2).as_matrix(), true.as_matrix()) > 6


def test_a_failed_clip_is_counted_and_sets_the_status(tmp_path, monkeypatch, capsys):
    for source in (SAMPLE.with_suffix(".truth.npz"), DATA / "jump.truth.npz"):
        shutil.copy(source, tmp_path)
    command = shlex.join(copying(tmp_path / "walk.truth.npz", ".npz"))
    monkeypatch.setattr("sys.argv", ["score", "body", str(tmp_path), "--run", command])
    with pytest.raises(SystemExit, match="1"):
        score.main()
    jump, _, means = capsys.readouterr().out.splitlines()
    assert "FAILED the take has" in jump
    assert [json.loads(means)[name] for name in ("pose_mm", "clips", "failed")] == [0, 1, 1]


def test_a_command_gets_the_clips_height_and_other_views(tmp_path):
    shutil.copy(SAMPLE.with_suffix(".truth.npz"), tmp_path)
    (tmp_path / "walk.b.mp4").touch()
    echo = [sys.executable, "-c", "import sys; sys.exit(' '.join(sys.argv[1:]))", "{height}", "{views}"]
    ((_, failure),) = score_folder(SCORERS["body"], tmp_path, echo)
    assert failure.endswith(f"1.72 --view {tmp_path / 'walk.b.mp4'}")


def test_means_skip_what_a_clip_cannot_show():
    means = summary([{"pose_mm": 10, "air_mm": np.nan}, {"pose_mm": 30, "air_mm": 4}, "it failed"])
    assert means == {"pose_mm": 20, "air_mm": 4, "worst_mm": 30, "clips": 2, "failed": 1}


def test_footfalls_own_refusal_is_passed_on(tmp_path):
    with pytest.raises(FootfallError, match="absent.mp4"):
        timed(*FOOTFALL, "capture", tmp_path / "absent.mp4", "-o", tmp_path / "a.bvh")


def test_identification_counts_ranks_and_names():
    ranking = [{"name": "person01"}, {"name": "person02"}]
    answers = [(name, {"ranking": ranking, "match": "person01"}) for name in ("person01", "person02", "person05")]
    assert [score_identification.ranked_within(places, answers) for places in (1, 5)] == [33.3, 66.7]
    assert score_identification.named(answers) == {"strangers_named": 100, "known_named": 50}
