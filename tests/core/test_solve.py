"""The solve on its own, from evidence that is made from the truth."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.spatial.transform import Rotation

from footfall.core.base.banded import BandedMatrix
from footfall.core.base.products import product
from footfall.core.model.evidence import RATE, Placement
from footfall.core.model.humanoid import CONTACTS
from footfall.core.settings import Settings
from footfall.core.solve import newton, terms
from footfall.core.solve.collisions import collisions
from footfall.core.solve.costs import ACCELERATION, POSITION, VELOCITY, AngleCost, JacobianCost, PointCost
from footfall.core.solve.newton import minimise, newton_step, shared_step
from footfall.core.solve.rotations import rotation_matrices, rotation_vectors
from footfall.core.solve.solve import in_place, solve
from footfall.core.solve.support import find_support
from support import ANKLES, distance, generators, random_rotations, truth
from synthetic import CAMERA, PARAMETERS, SKELETON, WALK, evidence_of, solved, standing


@given(generators)
def test_the_jacobian_is_the_slope_of_the_points(rng):
    pose = PARAMETERS.pose(rng.normal(size=(2, 3)), PARAMETERS.on_hinges(random_rotations(rng, 2).as_matrix()))
    step = rng.normal(0, 1e-6, (2, 3 + len(PARAMETERS.bones)))
    predicted = np.einsum("spin,sn->spi", pose.jacobian(), step)
    np.testing.assert_allclose(pose.moved(step).points - pose.points, predicted, atol=1e-9)


@given(generators)
def test_rotation_vectors_and_matrices_are_scipys(rng):
    angles = np.r_[0, 1e-9, rng.uniform(0, np.pi, 20), np.pi - np.geomspace(0.1, 1e-9, 9)]
    vectors = angles[:, None] * Rotation.random(len(angles), rng).apply([1, 0, 0])
    matrices = Rotation.from_rotvec(vectors).as_matrix()
    np.testing.assert_allclose(rotation_matrices(vectors), matrices, atol=1e-12)
    np.testing.assert_allclose(rotation_vectors(matrices), vectors, atol=1e-10)


@given(generators)
def test_the_product_of_stacks_is_numpys(rng):
    outer, inner = rng.normal(size=(2, 4, 5, 3, 3))
    np.testing.assert_allclose(product(outer, inner), outer @ inner, atol=1e-12)
    np.testing.assert_allclose(product(outer[0, 0], inner), outer[0, 0] @ inner, atol=1e-12)


def test_overlapping_limbs_have_the_slopes_of_their_depths():
    rng = np.random.default_rng(0)
    pose = PARAMETERS.pose(np.zeros((60, 3)), PARAMETERS.on_hinges(random_rotations(rng, 60).as_matrix()))
    term = collisions(SKELETON, sigma=1)
    cost = term(pose)
    step = rng.normal(0, 1e-7, (60, 3 + len(PARAMETERS.bones)))
    predicted = np.einsum("snu,su->sn", cost.jacobians[0], step)
    assert 5 < cost.weight.any(1).sum() < 60
    np.testing.assert_allclose(term(pose.moved(step)).residual - cost.residual, predicted, atol=1e-11)


@pytest.mark.parametrize("count", [1, 2, 3, 7])
@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-5), ("f8", 1e-13)])
def test_a_banded_matrix_solves_as_the_dense_one(count, dtype, tolerance):
    rng = np.random.default_rng(count)
    halves = rng.normal(size=(count, 4, count, 4))
    dense = halves + halves.transpose(2, 3, 0, 1)
    matrix = BandedMatrix(count, 4, width=3, dtype=np.dtype(dtype))
    for row, column in np.ndindex(count, count):
        if abs(column - row) >= 3:
            dense[row, :, column] = 0
        elif column >= row:
            matrix.blocks[column - row, row] = dense[row, :, column]
    matrix.diagonal += 30
    right_side = rng.normal(size=(count, 4))
    expected = np.linalg.solve(dense.reshape(4 * count, -1) + 30 * np.eye(4 * count), right_side.ravel())
    np.testing.assert_allclose(matrix.solve(right_side).ravel(), expected, atol=tolerance)


def test_a_banded_matrix_whose_outer_blocks_are_diagonal_needs_less_reach():
    def solution(reach):
        matrix = BandedMatrix(6, 4, width=3, dtype=np.dtype("f8"), reach=reach)
        matrix.blocks[:2] = 1
        matrix.blocks[2] = 2 * np.eye(4)
        matrix.diagonal += 30
        return matrix.solve(np.arange(24).reshape(6, 4))

    np.testing.assert_allclose(solution(8), solution(None))
    assert not np.allclose(solution(7), solution(None))


def test_a_banded_matrix_that_is_not_positive_definite_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        BandedMatrix(2, 4, width=3, dtype=np.dtype("f8")).solve(np.ones((2, 4)))


def dense_rows(cost, jacobian):
    """A cost as rows of one dense least-squares problem over all samples, and their residuals."""
    samples, _, _, unknowns = jacobian.shape
    own = np.eye(samples * unknowns).reshape(samples, unknowns, -1)
    rows = len(cost.residual)
    if isinstance(cost, AngleCost):
        slopes = own[:, 3 : 3 + cost.residual.shape[1]]
    elif isinstance(cost, JacobianCost):
        slopes = sum(part @ own[first : first + rows] for first, part in enumerate(cost.jacobians))
    else:
        mixed = np.einsum("mp,spin,snk->smik", cost.mix, jacobian, own, optimize=True)
        slopes = sum(share * mixed[first : first + rows] for first, share in enumerate(cost.stencil))
        weight = cost.weight if cost.weight.ndim == 4 else cost.weight[..., None, None] * np.eye(3)
        root = np.linalg.cholesky(weight).swapaxes(2, 3)
        return (root @ slopes).reshape(-1, own.shape[-1]), (root @ cost.residual[..., None]).ravel()
    root = np.sqrt(cost.weight)
    return (root[..., None] * slopes).reshape(-1, own.shape[-1]), (root * cost.residual).ravel()


def random_costs(rng, pose, stencils):
    """Of every kind. Among the mixes are two views of the same points, and a centre of mass."""
    samples, points, _, unknowns = pose.jacobian().shape
    costs = [AngleCost(rng.normal(size=(samples, unknowns - 3)), rng.random((samples, unknowns - 3)))]
    for stencil in stencils:
        rows = samples + 1 - len(stencil)
        jacobians = tuple(rng.normal(size=(len(stencil), rows, 2, unknowns)))
        costs.append(JacobianCost(rng.normal(size=(rows, 2)), rng.random((rows, 2)), jacobians))
        for mix in (rng.normal(size=(4, points)), np.tile(2 * np.eye(points), (2, 1)), SKELETON.mass_shares()[None]):
            half = rng.normal(size=(rows, len(mix), 3, 3))
            for weight in (rng.random((rows, len(mix))), half.swapaxes(2, 3) @ half + 0.01 * np.eye(3)):
                costs.append(PointCost(mix, stencil, rng.normal(size=(rows, len(mix), 3)), weight))
    return costs


def dense_problem(costs, jacobian):
    rows, residuals = zip(*(dense_rows(cost, jacobian) for cost in costs))
    return np.concatenate(rows), np.concatenate(residuals)


@settings(max_examples=3)
@given(generators)
def test_the_banded_step_is_the_dense_least_squares_step(rng):
    pose = PARAMETERS.pose(rng.normal(size=(4, 3)), random_rotations(rng, 4).as_matrix())
    costs = random_costs(rng, pose, [POSITION, VELOCITY, ACCELERATION])
    matrix, residual = dense_problem(costs, pose.jacobian())
    expected = np.linalg.solve(matrix.T @ matrix + np.eye(matrix.shape[1]), -matrix.T @ residual)
    step = newton_step(pose, costs)
    np.testing.assert_allclose(step.ravel(), expected, atol=1e-7)
    assert sum(cost.value() for cost in costs) == pytest.approx(residual @ residual)


@settings(max_examples=3)
@given(generators)
def test_the_shared_step_is_the_dense_least_squares_step(rng):
    pose = PARAMETERS.pose(rng.normal(size=(3, 3)), random_rotations(rng, 3).as_matrix())
    costs = [cost for cost in random_costs(rng, pose, [POSITION]) if not isinstance(cost, JacobianCost)]
    by_shared, shared, precision = rng.normal(size=(*pose.points.shape, 2)), rng.normal(size=2), np.diag([3.0, 5.0])
    matrix, residual = dense_problem(costs, np.concatenate([pose.jacobian(), by_shared], -1))
    matrix = matrix.reshape(len(matrix), 3, -1)
    matrix = np.c_[matrix[..., :-2].reshape(len(matrix), -1), matrix[..., -2:].sum(1)]
    normal, gradient = matrix.T @ matrix + np.eye(matrix.shape[1]), matrix.T @ residual
    normal[-2:, -2:] += precision + 2 * np.eye(2)  # each of the three samples damps the shared unknowns
    gradient[-2:] += precision @ shared
    step, change = shared_step(pose, costs, by_shared, precision, shared)
    expected = np.linalg.solve(normal, -gradient)
    np.testing.assert_allclose(change, expected[-2:], atol=1e-7)
    np.testing.assert_allclose(step[:, :3], expected[:-2].reshape(3, -1)[:, :3], atol=1e-7)


def test_a_cost_that_the_solver_cannot_take_is_refused():
    pose = PARAMETERS.pose(*standing(6)[:2])
    jerk = PointCost(np.eye(len(SKELETON.names))[:1], (-1, 3, -3, 1), np.ones((3, 1, 3)), np.ones((3, 1)))
    with pytest.raises(ValueError, match="1 to 3 consecutive samples, not 4"):
        newton_step(pose, [jerk])
    with pytest.raises(ValueError, match="needs 5 rows"):
        newton_step(pose, [replace(jerk, stencil=VELOCITY)])
    with pytest.raises(TypeError, match="no cost of the type str"):
        newton_step(pose, ["a cost"])


def test_the_solver_reports_its_cost_and_stops_when_it_has_converged():
    evidence = evidence_of(*WALK, truth()["contacts"], noise=0.01)[:10]
    wanted = [terms.lifted_pose(evidence, 1)]
    far = minimise(PARAMETERS.pose(*standing(10)[:2]), wanted)
    assert far.converged and len(far.costs) > 2 and far.costs[-1] < 0.01 * far.costs[0]
    assert len(minimise(far.pose, wanted).costs) == 2


def test_noisy_evidence_gives_the_true_walk_with_planted_feet():
    evidence = evidence_of(*WALK, truth()["contacts"], noise=0.012)
    flat = truth()["contacts"][:, :2] & truth()["contacts"][:, 2:4]

    def slide(motion):
        return np.linalg.norm(np.diff(motion.points()[:, ANKLES], axis=0), axis=-1)[flat[1:] & flat[:-1]].mean()

    motion = solved(evidence)
    assert distance(motion.points(), SKELETON.points(*WALK)).mean() < 0.015
    assert slide(motion) < 0.001 < slide(solved(evidence, foot_lock=0))


@pytest.mark.parametrize("smoothing", [0, 1, 2, 10])
def test_the_chosen_precision_gives_the_motion_of_double_precision(monkeypatch, smoothing):
    evidence = evidence_of(*WALK, truth()["contacts"], noise=0.012)
    chosen = solved(evidence, smoothing=smoothing)
    monkeypatch.setattr(newton, "newton_step", lambda pose, costs, dtype: newton_step(pose, costs))
    apart = distance(chosen.points(), solved(evidence, smoothing=smoothing).points())
    assert apart.mean() < 3e-4 and apart.any() == (smoothing < 10)


def test_more_smoothing_shakes_less():
    evidence = evidence_of(*WALK, truth()["contacts"], noise=0.02)
    shakes = [abs(np.diff(solved(evidence, smoothing=amount).points(), 2, axis=0)).mean() for amount in (0, 1, 4)]
    assert shakes[0] > 1.1 * shakes[1] > 1.2 * shakes[2]


def test_in_place_keeps_the_pose_and_loses_the_travel():
    evidence = evidence_of(*WALK, truth()["contacts"])
    travelling, staying = solved(evidence), in_place(solved(evidence), evidence, range(len(evidence.times)))
    assert abs(staying.root[:, :2]).max() < 0.1 < np.ptp(travelling.root[:, :2], axis=0).max()
    np.testing.assert_allclose(staying.rotations, travelling.rotations)


@pytest.mark.parametrize(("seen_at", "ends_at"), [(-0.04, 0), (0.025, 0), (0.12, 0.12)])
def test_feet_meet_the_floor_only_when_they_are_on_it(seen_at, ends_at):
    lowest = solved(evidence_of(*standing(20, seen_at))).points()[..., 2].min() - SKELETON.rest_points()[:, 2].min()
    assert lowest == pytest.approx(ends_at, abs=0.005)


@pytest.mark.parametrize(("step", "on_floor"), [(0.02, True), (0.1, False)])
def test_a_floating_body_gets_both_feet_down_unless_one_is_on_a_step(step, on_floor):
    root, world, contacts = standing(20, 0.045)
    points = SKELETON.points(root, world)
    left = [name.startswith("Left") for name in SKELETON.names]
    points[:, left, 2] += step
    support = find_support(evidence_of(root, world, contacts), points, gravity=5.7)
    for column, name in enumerate(CONTACTS[:4]):
        assert support.on_floor[:, column].all() == (on_floor or name.startswith("Right"))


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
