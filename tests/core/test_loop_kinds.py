"""Loops of a range or an idle, symmetric ones, and mirror images."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from footfall.core.base.errors import FootfallError
from footfall.core.base.signals import smooth
from footfall.core.editing.loops.closing import close_loop, with_margins
from footfall.core.editing.mirroring import mirror
from footfall.core.editing.options import Looping
from footfall.core.model.humanoid import CONTACTS, MIRROR
from footfall.core.model.motion import Motion
from support import distance, generators, true_skeleton

SKELETON = true_skeleton().scaled(1.72)


def wandering(rng, frames, size=0.25):
    """A body that stands, and whose upper half moves without repeating."""
    turns = smooth(rng.normal(0, size, (frames, SKELETON.bone_count, 3)), 8)
    turns[:, [0, *range(SKELETON.names.index("LeftUpLeg"), SKELETON.bone_count)]] *= 0.1
    contacts = np.tile(["Hand" not in name for name in CONTACTS], (frames, 1))
    root = np.tile(SKELETON.offsets[0], (frames, 1)) + [*rng.normal(size=2), 0]
    return Motion.keyed(SKELETON, 30, root, Rotation.from_rotvec(turns).as_quat(), CONTACTS, contacts)


def check_seamless(loop):
    points = with_margins(loop.motion, 2).points()
    kinks = np.linalg.norm(np.diff(points, 2, axis=0), axis=-1).mean(1)
    stride = loop.motion.root[-1] - loop.motion.root[0]
    assert distance(*loop.motion[np.array([0, -1])].points() - [[0 * stride], [stride]]).max() < 1e-4
    assert kinks[1] < 1.5 * kinks[4:-4].max()


def test_an_idle_that_does_not_repeat_loops_with_its_feet_still():
    loop = close_loop(wandering(np.random.default_rng(0), 240), Looping())
    check_seamless(loop)
    points = loop.motion.points()
    assert len(points) > 90 and loop.speed == 0
    assert np.ptp(points[:, SKELETON.names.index("LeftFoot")], axis=0).max() < 0.004
    assert np.ptp(points[:, SKELETON.names.index("LeftHand")], axis=0).max() > 0.05


def test_an_idle_is_not_taken_from_across_a_step():
    motion = wandering(np.random.default_rng(1), 240)
    moved = replace(motion, root=motion.root + np.outer(np.arange(240) >= 100, [0.3, 0, 0]))
    first, last = close_loop(moved, Looping(idle=True)).frames
    assert last <= 100 or first > 100


def test_a_range_of_one_stride_is_the_loop_and_a_longer_one_is_searched(take):
    period = len(close_loop(take.motion, Looping()).motion.root) - 1
    loop = close_loop(take.motion, Looping(in_place=False, frames=(130, 130 + period)), first_frame=101)
    assert loop.frames == (130, 130 + period) and loop.speed > 0.8
    check_seamless(loop)
    first, last = close_loop(take.motion, Looping(frames=(50, 104))).frames
    assert first >= 50 and last - first == pytest.approx(period, abs=2)
    with pytest.raises(FootfallError, match="must come after"):
        Looping(frames=(9, 3))


def test_a_symmetric_walk_steps_alike_half_a_cycle_apart(take):
    def limp(loop):
        points = loop.motion.points()[:-1]
        return distance(points, np.roll(points[:, MIRROR] * [-1, 1, 1], len(points) // 2, 0)).max()

    plain, symmetric = (close_loop(take.motion, Looping(symmetric=wanted)) for wanted in (False, True))
    assert limp(symmetric) < 0.001 and limp(plain) > 0.02
    assert symmetric.speed == pytest.approx(plain.speed, rel=0.05)
    travelling = close_loop(take.motion, Looping(in_place=False, symmetric=True)).motion
    steps = np.diff(travelling.points()[:, SKELETON.indices(CONTACTS)], axis=0)
    assert np.linalg.norm(steps, axis=-1)[travelling.contacts[1:] & travelling.contacts[:-1]].mean() < 0.002


def test_both_arms_of_a_symmetric_wave_move_together():
    motion = wandering(np.random.default_rng(2), 120, size=0.02)
    rotations = motion.rotations.copy()
    for name, size in (("LeftArm", 0.8), ("RightArm", -0.5)):
        turns = np.outer(size * np.sin(np.arange(120) / 5), [0, 1, 0])
        rotations[:, SKELETON.names.index(name)] = Rotation.from_rotvec(turns).as_quat()
    points = close_loop(replace(motion, rotations=rotations), Looping(symmetric=True)).motion.points()
    assert distance(points, points[:, MIRROR] * [-1, 1, 1]).max() < 0.001 and np.ptp(points, axis=0).max() > 0.4


@given(rng=generators)
def test_a_mirror_image_keeps_all_distances_and_its_start_and_undoes_itself(rng):
    motion = wandering(rng, 20, size=1)
    rotations = motion.rotations.copy()
    rotations[:, 0] = (Rotation.from_euler("z", rng.uniform(-3, 3)) * Rotation.from_quat(rotations[:, 0])).as_quat()
    motion = replace(motion, rotations=rotations, root=rng.normal(size=(20, 3)), contacts=rng.random((20, 6)) > 0.5)
    image = mirror(motion)
    ours, theirs = motion.points().reshape(-1, 3), image.points()[:, MIRROR].reshape(-1, 3)
    np.testing.assert_allclose(distance(ours, ours[::-1]), distance(theirs, theirs[::-1]), atol=1e-9)
    assert distance(image.root[0], motion.root[0]) < 1e-9
    assert (image.world_rotations()[0, 0, :, 0] @ motion.world_rotations()[0, 0, :, 0]) > 0.9
    assert (image.contacts[:, 0] == motion.contacts[:, 1]).all()
    np.testing.assert_allclose(mirror(image).points(), motion.points(), atol=1e-9)
