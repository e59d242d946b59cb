"""Mocap folders in the published layouts. The files are made here, from a formula: somebody with CMU's bent knees."""

import tarfile

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from footfall.core.base.errors import FootfallError
from footfall.core.base.folders import CACHE_VARIABLE
from footfall.core.model.humanoid import BONES, POINTS
from studio.excerpts import read_excerpts
from studio.grounding import CONTACT_POINTS, SOLES
from studio.mocap import load_trials
from studio.posture import knee_bends, stand_upright, straighten_knees
from studio.reference import reference_skeleton
from studio.trials import HELD_OUT_SUBJECTS, leg_length
from support import generators

SPREAD = np.radians(20)
INDEX_TEXT = (
    "A heading with \x93Western\x94 quotes\r\n\r\nSubject #7 (walk)\r\n\r\n07_01\tstand, raise arm\r\n07_02\twalk\r\n"
)


def cmu_joints():
    """Name, parent and offset, as in cgspeed's files: Y up, facing +Z, and with the legs spread."""
    joints = [("Hips", "", (0, 0, 0))]
    for side, out in (("Left", 1), ("Right", -1)):
        leg = 7 * np.array([out * np.sin(SPREAD), -np.cos(SPREAD), 0])
        chain = {f"{side[0]}HipJoint": (0, 0, 0), f"{side}UpLeg": (1.6 * out, -1.8, 0.6), f"{side}Leg": leg}
        chain |= {f"{side}Foot": leg, f"{side}ToeBase": (0.2 * out, -0.5, 2)}
        joints += zip(chain, ["Hips", *chain], chain.values())
    chain = {"LowerBack": (0, 0, 0), "Spine": (0, 2, 0), "Spine1": (0, 2, 0), "Neck": (0, 0, 0)}
    chain |= {"Neck1": (0, 1.6, 0), "Head": (0, 1.6, 0)}
    joints += zip(chain, ["Hips", *chain], chain.values())
    for side, out in (("Left", 1), ("Right", -1)):
        chain = {f"{side}Shoulder": (0, 0, 0), f"{side}Arm": (3.5 * out, 1, 0)}
        chain |= {f"{side}ForeArm": (5 * out, 0, 0), f"{side}Hand": (3.4 * out, 0, 0)}
        joints += zip(chain, ["Spine1", *chain], chain.values())
    return joints


def bvh_text(joints, rotations, fps):
    """`rotations` are by joint, with one for each frame."""
    frames = len(next(iter(rotations.values())))
    columns = [np.tile([0, 16.0, 0], (frames, 1))]

    def block(name, offset):
        columns.append(rotations.get(name, Rotation.identity(frames)).as_euler("ZYX", degrees=True))
        channels = "6 Xposition Yposition Zposition" if name == "Hips" else "3"
        children = [block(child, own) for child, parent, own in joints if parent == name]
        inner = "".join(children) or "End Site\n{\nOFFSET 0 0 1\n}\n"
        head = f"{'ROOT' if name == 'Hips' else 'JOINT'} {name}\n{{\nOFFSET {' '.join(map(str, offset))}\n"
        return f"{head}CHANNELS {channels} Zrotation Yrotation Xrotation\n{inner}}}\n"

    hierarchy = block("Hips", (0, 0, 0))
    rows = "\n".join(" ".join(f"{value:.4f}" for value in row) for row in np.hstack(columns))
    return f"HIERARCHY\n{hierarchy}MOTION\nFrames: {frames}\nFrame Time: {1 / fps:.7f}\n{rows}\n"


def about(axis, degrees):
    return Rotation.from_euler(axis, np.reshape(degrees, (-1, 1)), degrees=True)


def cmu_trial(fps=120, t_pose=True):
    """Two seconds of standing on knees bent by 20 degrees, while the left arm rises from hanging to level."""
    moving = np.r_[[0] if t_pose else [], np.ones(2 * fps)]
    rising = np.r_[[0] if t_pose else [], np.linspace(-80, 0, 2 * fps)]
    rotations = {"LeftArm": about("z", rising), "RightArm": about("z", 80 * moving)}
    for side, out in (("Left", 1), ("Right", -1)):
        together = about("z", -out * np.degrees(SPREAD))
        rotations[f"{side}UpLeg"] = about("x", -10 * moving) * together
        rotations[f"{side}Leg"] = together.inv() * about("x", 20 * moving) * together
    return bvh_text(cmu_joints(), rotations, fps)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))


def release(folder, *names):
    for name in names:
        path = folder / "cmuconvert-mb2-01-09" / name.partition("_")[0] / f"{name}.bvh"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(cmu_trial())
    (folder / "cmuconvert-mb2-01-09/cmu-mocap-index-text.txt").write_bytes(INDEX_TEXT.encode("latin-1"))
    return folder


def points_of(trial):
    skeleton = reference_skeleton()
    return skeleton.points(trial.root * leg_length(skeleton), trial.world_rotations(skeleton))


def wrist_over_shoulder(trial, side):
    points = points_of(trial)
    return points[:, POINTS.index(f"{side}Hand"), 2] - points[:, POINTS.index(f"{side}Arm"), 2]


def test_the_published_release_is_indexed_and_loses_its_t_pose(tmp_path):
    (trial,) = load_trials(release(tmp_path / "cmu", "07_01"))
    assert (trial.name, trial.description, len(trial), trial.well_timed) == ("07_01", "stand, raise arm", 60, True)
    assert wrist_over_shoulder(trial, "Right").max() < -0.25
    assert wrist_over_shoulder(trial, "Left")[0] < -0.25
    assert abs(wrist_over_shoulder(trial, "Left")[-1]) < 0.02


def test_a_trial_stands_on_the_floor_with_straight_knees(tmp_path):
    (trial,) = load_trials(release(tmp_path / "cmu", "07_01"))
    assert np.degrees(knee_bends(trial.world_rotations(reference_skeleton()))).max() < 8
    assert abs(points_of(trial)[:, CONTACT_POINTS[SOLES], 2] - 0.0157).max() < 0.004
    assert trial.contacts[:, SOLES].min() > 0.9


def test_a_subject_who_was_captured_at_half_the_stated_rate_is_slowed(tmp_path):
    (trial,) = load_trials(release(tmp_path / "cmu", "79_01"))
    assert (len(trial), trial.well_timed) == (120, False)


def test_reserved_subjects_are_not_even_read(tmp_path):
    folder = release(tmp_path / "cmu", "07_01", "05_01", "135_02")
    next(folder.rglob("05_01.bvh")).write_text("not a BVH file")
    assert [trial.name for trial in load_trials(folder)] == ["07_01"]


def test_the_cache_follows_the_folder_and_its_files(tmp_path):
    first = release(tmp_path / "first", "07_01")
    second = release(tmp_path / "second", "09_01")
    assert [load_trials(folder)[0].name for folder in (first, second, first)] == ["07_01", "09_01", "07_01"]
    assert len(load_trials(release(first, "07_02"))) == 2


def test_the_packed_archive_gives_the_same_trial(tmp_path):
    (tmp_path / "trial.bvh").write_text(cmu_trial(fps=30, t_pose=False))
    (packed := tmp_path / "packed").mkdir()
    rows = ["file\tsplit\tdescription\tsource_fps\trate_doubt"]
    with tarfile.open(packed / "cmu-train.tar.xz", "w:xz") as archive:
        for name in ("07_01", "05_01"):
            archive.add(tmp_path / "trial.bvh", f"cmu/{name}.bvh")
            rows.append(f"cmu/{name}.bvh\ttrain\tstand\t12\t0")
    (packed / "index.tsv").write_text("\n".join(rows))
    (trial,) = load_trials(packed)
    assert (trial.name, trial.description, trial.well_timed) == ("07_01", "stand", False)
    assert abs(points_of(trial) - points_of(load_trials(release(tmp_path / "cmu", "07_01"))[0])).max() < 0.01


def test_accads_elbows_become_hinges_and_its_wrists_stay_where_they_were(tmp_path):
    names = {"LowerBack": "ToSpine"}
    joints = [(names.get(name, name), names.get(parent, parent), offset) for name, parent, offset in cmu_joints()]
    skewed = Rotation.from_rotvec(np.tile([0, -60, 30], (40, 1)), degrees=True)  # forward, and up as no hinge can
    (tmp_path / "Female1_A01_Stand.bvh").write_text(bvh_text(joints, {"LeftForeArm": skewed}, 30))
    (trial,) = load_trials(tmp_path)
    elbow = Rotation.from_quat(trial.rotations[:, BONES.index("LeftForeArm")]).as_rotvec(degrees=True)
    assert np.allclose(elbow, [0, 0, -np.hypot(60, 30)], atol=0.5)
    forearm = trial.world_rotations(reference_skeleton())[0, BONES.index("LeftForeArm"), :, 0]
    assert np.allclose(forearm, skewed[0].apply([1, 0, 0])[[0, 2, 1]] * [1, -1, 1], atol=0.02)


def test_a_folder_without_trials_is_refused(tmp_path):
    with pytest.raises(FootfallError, match="no trials"):
        load_trials(tmp_path)


@given(generators)
def test_knees_get_straighter_and_never_bend_backwards(rng):
    bends = np.radians(rng.uniform(12, 22) + np.r_[np.zeros(10), rng.uniform(0, 120, 30)])
    world = np.tile(np.eye(3), (len(bends), len(BONES), 1, 1))
    world[:, BONES.index("LeftLeg")] = Rotation.from_rotvec(np.outer(bends, [1, 0, 0])).as_matrix()
    straighten_knees(world, rng)
    after = Rotation.from_matrix(reference_skeleton().to_local(world)[:, BONES.index("LeftLeg")]).as_rotvec()[:, 0]
    assert (after > 0).all() and (after < bends + 1e-9).all()
    assert np.degrees(after[0]) < 7.01


@pytest.mark.parametrize(("lean", "left"), [(-8, -2.4), (30, 30)])
def test_a_standing_trunk_is_set_upright_unless_it_bows(lean, left):
    skeleton = reference_skeleton().scaled(1.72)
    local = np.tile(np.eye(3), (30, len(BONES), 1, 1))
    local[:, 0] = about("x", lean).as_matrix()
    local[:, [BONES.index("LeftUpLeg"), BONES.index("RightUpLeg")]] = about("x", -lean).as_matrix()
    world = skeleton.to_world(local)
    stand_upright(np.zeros((30, 3)), world, skeleton, np.random.default_rng(0))
    chest = Rotation.from_matrix(world[0, BONES.index("Spine2")]).as_rotvec(degrees=True)[0]
    assert chest == pytest.approx(left, abs=2.5)


def test_the_excerpts_are_of_held_out_subjects():
    assert {trial.subject for trial in read_excerpts().values()} <= HELD_OUT_SUBJECTS
