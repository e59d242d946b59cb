"""The motion that the lift learns from."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from footfall.core.model.humanoid import BONES, CONTACTS, POINTS, humanoid
from studio.excerpts import read_excerpts
from studio.grounding import CONTACT_POINTS, SOLES
from studio.reference import reference_skeleton
from studio.trials import FPS, Trial, leg_length
from support import generators
from training import arms
from training.kinds import kinds_of
from training.legs import GRAVITY, fit_legs, hopping
from training.performance import Performance
from training.repertoire import KIND_CHANCES, Repertoire

SKELETON = reference_skeleton()
TRIALS = read_excerpts()
WRISTS = [POINTS.index("LeftHand"), POINTS.index("RightHand")]
FRAMES = 72
SOLES_DOWN = np.isin(CONTACTS, CONTACTS[SOLES]).astype(float)


def at_rest(frames=FRAMES):
    return np.tile(np.eye(3), (frames, len(BONES), 1, 1))


def acted(act, rng):
    local = at_rest()
    arms.act(local, SKELETON, act, tempo=1, rng=rng)
    return local, SKELETON.points(SKELETON.offsets[0], SKELETON.to_world(local))


@pytest.fixture(scope="module")
def repertoire():
    quaternions = np.tile([0.0, 0, 0, 1], (200, len(BONES), 1))
    standing = Trial("16_00", np.tile([0.0, 0, 1], (200, 1)), quaternions, np.tile(SOLES_DOWN, (200, 1)), True)
    return Repertoire([standing, *TRIALS.values()], validation=True)


def test_held_out_subjects_are_never_performed_for_training():
    trials = [replace(trial, well_timed=False) for trial in TRIALS.values()]
    repertoire = Repertoire([*trials, replace(TRIALS["16_32"], name="17_01", well_timed=True)])
    rng = np.random.default_rng(0)
    assert all(repertoire.perform(SKELETON, FRAMES, rng, "any").well_timed for _ in range(30))


@pytest.mark.parametrize(("kind", "trial"), [("sitting", "143_19"), ("airborne", "16_03"), ("running", "143_04")])
def test_a_kind_is_found_in_its_trial_and_not_in_a_walk(kind, trial):
    assert kinds_of(TRIALS[trial])[kind].any()
    assert not kinds_of(TRIALS["16_32"])[kind].any()


@pytest.mark.parametrize("kind", KIND_CHANCES)
def test_planted_feet_stay_put_in_every_kind_and_at_every_tempo(repertoire, kind):
    rng = np.random.default_rng(1)
    speeds = []
    for _ in range(20):
        performance = repertoire.perform(SKELETON, FRAMES, rng, kind)
        assert np.isfinite(performance.points).all()
        planted = (performance.contacts[1:] * performance.contacts[:-1])[:, SOLES] > 0.9
        steps = np.diff(performance.points[:, CONTACT_POINTS[SOLES]], axis=0)
        speeds += list(FPS * np.linalg.norm(steps, axis=-1)[planted])
    assert np.median(speeds) < 0.1  # body heights a second


def test_heads_turn_far_and_necks_do_not_break(repertoire):
    rng = np.random.default_rng(0)
    world = np.concatenate([repertoire.perform(SKELETON, FRAMES, rng, "standing").world for _ in range(40)])
    chest, head = (Rotation.from_matrix(world[:, BONES.index(bone)]) for bone in ("Spine2", "Head"))
    assert 60 < np.degrees((chest.inv() * head).magnitude().max()) < 95


@given(generators)
def test_invented_elbows_are_hinges_that_bend_the_right_way(rng):
    local, _ = acted(rng.choice(arms.ACTS), rng)
    for bone, hinge in (("LeftForeArm", -1), ("RightForeArm", 1)):
        bend = hinge * Rotation.from_matrix(local[:, BONES.index(bone)]).as_rotvec(degrees=True)
        assert abs(bend[:, :2]).max() < 1e-6
        assert -1e-6 <= bend[:, 2].min() <= bend[:, 2].max() < 150


def test_invented_arms_do_what_their_names_say():
    rng = np.random.default_rng(0)
    overhead, together = (np.concatenate([acted(act, rng)[1] for _ in range(30)]) for act in ("overhead", "two-handed"))
    assert np.median(overhead[:, WRISTS, 2].max(1)) > 1
    assert np.median(np.linalg.norm(np.diff(together[:, WRISTS], axis=1), axis=-1)) < 0.1
    assert np.median(together[:, WRISTS, 1]) < -0.1  # in front


@given(generators)
def test_a_hop_leaves_the_floor_in_free_fall(rng):
    points = SKELETON.points(SKELETON.offsets[0], at_rest())
    standing = Performance(SKELETON.offsets, points, at_rest(), np.tile(SOLES_DOWN, (FRAMES, 1)), True)
    hops = hopping(standing, SKELETON, tempo=1, rng=rng)
    ball = POINTS.index("LeftToeBase")
    rise = hops.points[:, ball, 2] - points[:, ball, 2]
    airborne = ~hops.contacts.any(1)
    assert (rise[airborne] > 0).all() and abs(rise[~airborne]).max() < 1e-9
    falling = airborne[:-2] & airborne[1:-1] & airborne[2:]
    assert np.diff(rise, 2)[falling] * FPS**2 == pytest.approx(-GRAVITY)
    assert np.ptp(hops.points[:, 0, 2]) > rise.max()


def test_feet_land_in_the_same_places_on_short_shins():
    offsets = SKELETON.offsets.copy()
    offsets[SKELETON.indices(["LeftLeg", "RightLeg"]), 2] -= 0.03
    offsets[SKELETON.indices(["LeftFoot", "RightFoot"]), 2] += 0.03
    other = humanoid(offsets)
    sitting = TRIALS["143_19"]
    root = sitting.root * leg_length(SKELETON)
    world = sitting.world_rotations(SKELETON)
    ankle = POINTS.index("LeftFoot")
    due = SKELETON.points(root, world)[:, ankle]
    assert abs(other.points(root, world)[:, ankle] - due).max() > 0.02
    fit_legs(world, other)
    assert abs(other.points(root, world)[:, ankle] - due).max() < 0.008
