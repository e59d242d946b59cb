"""The solve on its own, from evidence that is made from the truth."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import UP, nearest_rotation, unit
from footfall.core.base.signals import smooth
from footfall.core.model.evidence import RATE, Evidence, Placement, Rays
from footfall.core.model.humanoid import CONTACTS
from footfall.core.model.motion import Source
from footfall.core.settings import Settings
from footfall.core.solve.costs import ACCELERATION, POSITION, VELOCITY, AngleCost, PointCost
from footfall.core.solve.newton import newton_step
from footfall.core.solve.parameters import Parameters
from footfall.core.solve.problem import Weights
from footfall.core.solve.solve import solve
from support import ANKLES, distance, generators, random_rotations, true_skeleton, truth

SKELETON, CAMERA = true_skeleton(), np.array([0.5, -3, 0.8])
RIG = Parameters(SKELETON)
WALK = truth()["joints"][:, 0] / truth()["height"], nearest_rotation(truth()["rotations"].astype(float))


def evidence_of(root, world, contacts, noise=0.0):
    rng, count = np.random.default_rng(0), len(root)
    points = SKELETON.points(root, world)
    points = points + smooth(rng.normal(0, noise, points.shape), 1)
    same, towards = np.ones(points.shape[:2]), points - CAMERA
    return Evidence(
        SKELETON,
        CONTACTS,
        (Rays(unit(towards), 0.004 * same, np.linalg.norm(towards[:, 0], axis=1), np.full(count, 0.06)),),
        np.arange(count) / RATE,
        sources=np.full(count, Source.LANDMARKS),
        visible=np.ones(count),
        pose=points - points[:, :1],
        pose_sigma=0.02 * same,
        rotations=world,
        velocity=RATE * np.diff(points[:, 0], axis=0, prepend=points[:1, 0]),
        velocity_sigma=np.full(count, 0.08),
        contacts=contacts.astype(float),
        up=np.tile(UP, (count, 1)),
        phase=np.full(len(points), np.nan),
    )


def solved(evidence, weights=None, **settings):
    count = len(evidence.times)
    return solve(
        evidence,
        np.tile(CAMERA, (count, 1, 1)),
        Placement(1, 0, 1.72),
        Settings(**settings),
        RATE,
        range(count),
        weights,
    )


def standing(count, lift=0.0):
    root = np.tile(SKELETON.offsets[0], (count, 1)) + np.multiply.outer(lift, UP)
    return root, np.tile(np.eye(3), (count, SKELETON.bone_count, 1, 1)), np.tile([1, 1, 1, 1, 0, 0], (count, 1))


@given(generators)
def test_the_jacobian_is_the_slope_of_the_points(rng):
    pose = RIG.pose(rng.normal(size=(2, 3)), RIG.on_hinges(random_rotations(rng, 2).as_matrix()))
    step = rng.normal(0, 1e-6, (2, 3 + len(RIG.bones)))
    predicted = np.einsum("spin,sn->spi", pose.jacobian, step)
    np.testing.assert_allclose(pose.moved(step).points - pose.points, predicted, atol=1e-9)


@settings(max_examples=3)
@given(generators)
def test_the_banded_step_is_the_dense_least_squares_step(rng):
    count, points, turns = 4, len(SKELETON.names), len(RIG.bones)
    pose = RIG.pose(rng.normal(size=(count, 3)), random_rotations(rng, count).as_matrix())
    slopes = np.einsum("spin,st->spitn", pose.jacobian, np.eye(count)).reshape(count, points, 3, -1)
    twist = AngleCost(rng.normal(size=(count, turns)), rng.random((count, turns)))
    identity = np.eye(slopes.shape[-1]).reshape(count, 3 + turns, -1)
    rows, misses = [identity, identity[:, 3:] * twist.weight[..., None] ** 0.5], [0 * identity[..., 0]]
    misses.append(twist.residual * twist.weight**0.5)
    costs = [twist]
    for order, stencil in enumerate([POSITION, VELOCITY, ACCELERATION]):
        mix, weight = rng.normal(size=(5, points)), rng.random((count - order, 5))
        costs.append(PointCost(mix, stencil, rng.normal(size=(*weight.shape, 3)), weight))
        rows.append(np.einsum("mp,spik,sm->smik", mix, np.diff(slopes, order, axis=0), weight**0.5))
        misses.append(costs[-1].residual * weight[..., None] ** 0.5)
    half = rng.normal(size=(count, points, 3, 3))
    costs.append(PointCost(np.eye(points), POSITION, rng.normal(size=(count, points, 3)), half.swapaxes(2, 3) @ half))
    rows.append(half @ slopes)
    misses.append(half @ costs[-1].residual[..., None])
    matrix = np.concatenate([row.reshape(-1, slopes.shape[-1]) for row in rows])
    expected = np.linalg.lstsq(matrix, -np.concatenate([miss.ravel() for miss in misses]), rcond=None)[0]
    np.testing.assert_allclose(newton_step(pose, costs)[0].ravel(), expected, atol=1e-7)


def test_noisy_evidence_gives_the_true_walk_with_planted_feet():
    evidence = evidence_of(*WALK, truth()["contacts"], noise=0.012)
    flat = truth()["contacts"][:, :2] & truth()["contacts"][:, 2:4]

    def slide(motion):
        return np.linalg.norm(np.diff(motion.points()[:, ANKLES], axis=0), axis=-1)[flat[1:] & flat[:-1]].mean()

    motion = solved(evidence)
    assert distance(motion.points(), SKELETON.points(*WALK)).mean() < 0.015
    assert slide(motion) < 0.001 < slide(solved(evidence, foot_lock=0))


def test_more_smoothing_shakes_less():
    evidence = evidence_of(*WALK, truth()["contacts"], noise=0.02)
    shakes = [abs(np.diff(solved(evidence, smoothing=amount).points(), 2, axis=0)).mean() for amount in (0, 1, 4)]
    assert shakes[0] > 1.1 * shakes[1] > 1.2 * shakes[2]


def test_in_place_keeps_the_pose_and_loses_the_travel():
    evidence = evidence_of(*WALK, truth()["contacts"])
    travelling, in_place = solved(evidence), solved(evidence, in_place=True)
    assert abs(in_place.root[:, :2]).max() < 0.1 < np.ptp(travelling.root[:, :2], axis=0).max()
    np.testing.assert_allclose(in_place.rotations, travelling.rotations)


@pytest.mark.parametrize(("seen_at", "ends_at"), [(-0.04, 0), (0.025, 0), (0.12, 0.12)])
def test_feet_meet_the_floor_only_when_they_are_on_it(seen_at, ends_at):
    lowest = solved(evidence_of(*standing(20, seen_at))).points()[..., 2].min() - SKELETON.rest_points()[:, 2].min()
    assert lowest == pytest.approx(ends_at, abs=0.005)


def test_a_flight_follows_gravity():
    seconds, gravity = np.arange(-10, 11) / RATE, 9.81 / 1.72
    root, world, contacts = standing(21, 0.4 - gravity / 2 * seconds**2 + 0.01 * np.sin(20 * seconds))

    def off_the_arc(weights):
        centre = solved(evidence_of(root, world, 0 * contacts), weights).points()[..., 2] @ SKELETON.mass_shares()
        return abs(np.diff(centre, 2) * RATE**2 + gravity).mean()

    assert off_the_arc(Weights()) < 0.5 * off_the_arc(Weights(flight=np.inf))


@pytest.mark.parametrize(("lift", "feet", "gripping"), [(0.3, 0, True), (0, 1, False)], ids=["hanging", "standing"])
def test_still_hands_grip_when_nothing_else_holds_the_body(lift, feet, gripping):
    root, world, contacts = standing(30, lift)
    motion = solved(evidence_of(root, world, feet * contacts, noise=0.004))
    hands = motion.points()[:, SKELETON.indices(CONTACTS[4:])]
    assert (motion.contacts[:, 4:] == gripping).all()
    assert (np.ptp(hands, axis=0).max() < 0.002) == gripping


def test_a_knee_does_not_bend_backwards():
    root, local, contacts = standing(8, 0.3)
    knee = SKELETON.names.index("LeftLeg")
    local[:, knee] = Rotation.from_euler("x", -0.5).as_matrix()
    motion = solved(evidence_of(root, SKELETON.to_world(local), 0 * contacts))
    assert Rotation.from_quat(motion.rotations[:, knee]).as_rotvec()[:, 0].min() > -0.05


def test_a_hand_that_flips_in_the_evidence_turns_over_smoothly():
    root, local, contacts = standing(30)
    hand = SKELETON.names.index("LeftHand")
    local[15:, hand] = Rotation.from_euler("x", 2.6).as_matrix()
    turns = Rotation.from_quat(solved(evidence_of(root, SKELETON.to_world(local), contacts)).rotations[:, hand])
    assert np.degrees((turns[1:] * turns[:-1].inv()).magnitude().max()) < 45
    assert turns[-1].magnitude() == pytest.approx(2.6, abs=0.01)


def test_a_long_take_shows_no_seam_between_windows():
    root, world, contacts = standing(700, 0.3)
    root[:, 0] = np.linspace(-5, 5, 700)
    motion = solved(evidence_of(root, world, 0 * contacts, noise=0.005))
    shake = np.linalg.norm(np.diff(motion.points(), 2, axis=0), axis=-1).mean(1)
    assert shake.max() < 2 * np.median(shake)


def test_the_pose_is_held_through_an_absence():
    evidence = evidence_of(*WALK, truth()["contacts"])
    count = len(evidence.times)
    evidence = evidence[np.r_[:30, 80:count]]
    cameras = np.tile(CAMERA, (len(evidence.times), 1, 1))
    motion = solve(evidence, cameras, Placement(1, 0, 1.72), Settings(), RATE, range(count))
    assert np.ptp(motion.points()[29:80], axis=0).max() < 1e-9
    ((start, stop),) = motion.weak_stretches()
    assert abs(start - 30) <= 2 and abs(stop - 80) <= 2
