import numpy as np
from hypothesis import given, strategies
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import from_axes, looking, nearest_rotation, unit
from footfall.core.base.signals import interpolate, runs, without_sign_jumps
from footfall.core.lift.sides import true_sides
from footfall.core.model.humanoid import MIRROR
from footfall.core.model.network_specs import LANDMARKS
from footfall.core.model.skeleton import mirror_order
from support import generators, random_rotations, true_skeleton


@given(generators)
def test_bones_keep_their_lengths_and_local_undoes_world(rng):
    skeleton, local = true_skeleton(), random_rotations(rng, 3).as_matrix()
    world = skeleton.to_world(local)
    points = skeleton.points(rng.normal(size=(3, 3)), world)
    lengths = np.linalg.norm(points - points[:, skeleton.parents], axis=-1)
    np.testing.assert_allclose(lengths[:, 1:], np.tile(np.linalg.norm(skeleton.offsets[1:], axis=1), (3, 1)))
    np.testing.assert_allclose(skeleton.to_local(world), local, atol=1e-12)


def test_the_rest_pose_is_a_symmetric_t():
    skeleton = true_skeleton()
    rest = skeleton.rest_points()
    shoulder, wrist = rest[skeleton.indices(["LeftArm", "LeftHand"])]
    np.testing.assert_allclose(rest[MIRROR] * [-1, 1, 1], rest)
    np.testing.assert_allclose(unit(wrist - shoulder), [1, 0, 0], atol=0.01)


@given(generators)
def test_rotations_are_recovered(rng):
    turns = Rotation.random(4, rng).as_matrix()
    np.testing.assert_allclose(from_axes(2 * turns[..., 0], 0.5 * turns[..., 2]), turns, atol=1e-9)
    np.testing.assert_allclose(nearest_rotation(turns * rng.uniform(0.2, 3, 3)), turns, atol=1e-9)
    view = looking(turns[:, 0])
    np.testing.assert_allclose(np.linalg.det(view), 1)
    np.testing.assert_allclose(view[:, 0, 2], 0, atol=1e-6)
    assert (view[:, 1, 2] < 0).all()


@given(generators)
def test_signs_do_not_jump_and_rotations_stay(rng):
    turns = random_rotations(rng, 9, 2)
    steady = without_sign_jumps(turns.as_quat())
    assert ((steady[1:] * steady[:-1]).sum(-1) >= 0).all()
    assert Rotation.from_quat(steady).approx_equal(turns).all()


@given(generators)
def test_interpolation_is_numpys(rng):
    times, values, at = np.sort(rng.random(6)), rng.normal(size=(6, 2)), rng.uniform(-0.2, 1.2, 9)
    np.testing.assert_allclose(interpolate(at, times, values)[:, 1], np.interp(at, times, values[:, 1]), atol=1e-9)


@given(strategies.lists(strategies.booleans()))
def test_runs_cover_exactly_what_is_true(flags):
    found = runs(np.array(flags, bool))
    assert [i for start, stop in found for i in range(start, stop)] == [i for i, flag in enumerate(flags) if flag]
    assert all(stop < start for (_, stop), (start, _) in zip(found, found[1:]))


@given(generators)
def test_brief_swaps_of_the_legs_are_undone(rng):
    times, legs = np.arange(60) / 30, np.arange(len(LANDMARKS)) >= LANDMARKS.index("LeftLeg")
    swing = np.sin(rng.uniform(4, 7) * times + rng.uniform(0, 7))
    sides = np.array([0] + [1, -1] * (len(LANDMARKS) // 2))
    true = np.stack([np.outer(swing, sides), np.tile(0.3 * sides, (60, 1))], -1)
    seen, start = true.copy(), rng.integers(3, 54)
    seen[start : start + 2, legs] = true[start : start + 2, mirror_order(LANDMARKS)][:, legs]
    np.testing.assert_array_equal(np.take_along_axis(seen, true_sides(times, seen)[..., None], 1), true)
