"""Each term of the solve has a case that goes wrong without it."""

from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import UP, unit
from footfall.core.model.evidence import RATE, Placement
from footfall.core.settings import Settings
from footfall.core.solve.collisions import nearest_shares
from footfall.core.solve.problem import Weights
from footfall.core.solve.solve import solve
from support import ANKLES, distance, generators, truth
from synthetic import CAMERA, SKELETON, WALK, evidence_of, posed, solved, standing

CASES = {}
AIR = np.full((12, 6), -1)  # contacts that are all ruled out


def case(function):
    """It gives evidence, and a function that measures what is wrong with the motion."""
    CASES[function.__name__] = function
    return function


def at(name):
    return SKELETON.names.index(name)


def with_rays(evidence, **changes):
    return replace(evidence, views=(replace(evidence.rays, **changes),))


def mistaken(true, lifted, contacts):
    """Evidence whose rays see one pose from far in front, and whose lift believes another."""
    evidence = evidence_of(*lifted, contacts)
    seen = evidence_of(*true, contacts).rays
    return replace(evidence, views=(seen,), pose_sigma=2 * evidence.pose_sigma)


def error_from(root, world, *names):
    points = SKELETON.points(root, world)
    columns = SKELETON.indices(names)
    return lambda motion: distance(motion.points(), points)[:, columns].mean()


@case
def reprojection():
    true = posed(12, 0.3, LeftArm=("y", -40))
    return mistaken(true, posed(12, 0.3), AIR), error_from(*true, "LeftHand")


@case
def distance_():
    true = posed(12, 0.3)
    evidence = evidence_of(*true, AIR)
    shrunk = replace(evidence, skeleton=SKELETON.scaled(0.95), pose=0.95 * evidence.pose)
    return with_rays(shrunk, distance_sigma=np.full(12, 0.005)), error_from(*true, "Hips")


@case
def lifted_pose():
    true = posed(12, 0.3, LeftArm=("z", -30))
    evidence = replace(evidence_of(*true, AIR), rotations=posed(12)[1])
    return with_rays(evidence, sigma=np.full_like(evidence.rays.sigma, 0.1)), error_from(*true, "LeftHand")


@case
def lifted_rotations():
    """The points of a spine that zigzags by a few millimetres would twist its bones far."""
    root, world = posed(12, 0.3)
    evidence = evidence_of(root, world, AIR, noise=0.01)
    return evidence, lambda motion: Rotation.from_quat(motion.rotations).magnitude().mean()


@case
def lifted_velocity():
    root, world = posed(12, 0.3)
    root[:, 1] += np.linspace(0, 0.3, 12)
    evidence = evidence_of(root, world, AIR)
    vague = {"distance": np.full(12, evidence.rays.distance.mean()), "sigma": 10 * evidence.rays.sigma}
    return with_rays(evidence, **vague, distance_sigma=np.full(12, 0.3)), error_from(root, world, "Hips")


@case
def joint_limits():
    evidence = evidence_of(*posed(12, 0.3, LeftLeg=("x", -30)), AIR)
    return evidence, lambda motion: -Rotation.from_quat(motion.rotations[:, at("LeftLeg")]).as_rotvec()[:, 0].min()


@case
def straight_knees():
    bent = {side + part: ("x", angle) for side in ("Left", "Right") for part, angle in (("UpLeg", -9), ("Leg", 18))}
    evidence = evidence_of(*posed(12, LeftFoot=("x", -9), RightFoot=("x", -9), **bent), standing(12)[2])
    evidence = with_rays(evidence, sigma=3 * evidence.rays.sigma)
    return evidence, lambda motion: Rotation.from_quat(motion.rotations[:, at("LeftLeg")]).magnitude().mean() - 0.1


@case
def on_floor():
    return evidence_of(*standing(12, 0.03)), lambda motion: motion.root[:, 2].mean() - SKELETON.offsets[0, 2]


@case
def under_floor():
    return evidence_of(*posed(12, -0.04), AIR), lambda motion: -motion.points()[..., 2].min()


@case
def slip():
    flat = truth()["contacts"][:, :2] & truth()["contacts"][:, 2:4]

    def slide(motion):
        return np.linalg.norm(np.diff(motion.points()[:, ANKLES], axis=0), axis=-1)[flat[1:] & flat[:-1]].mean()

    return evidence_of(*WALK, truth()["contacts"], noise=0.012), slide


@case
def root_shake():
    evidence = evidence_of(*posed(12, 0.3), AIR, noise=0.01)
    return evidence, lambda motion: abs(np.diff(motion.root, 2, axis=0)).mean()


@case
def limb_shake():
    evidence = evidence_of(*posed(12, 0.3), AIR, noise=0.01)
    return evidence, lambda motion: abs(np.diff(motion.points()[:, at("LeftHand")], 2, axis=0)).mean()


@case
def flight():
    seconds, gravity = np.arange(-10, 11) / RATE, 9.81 / 1.72
    root, world, contacts = standing(21, 0.4 - gravity / 2 * seconds**2 + 0.01 * np.sin(20 * seconds))

    def off_the_arc(motion):
        return abs(np.diff(motion.points()[..., 2] @ SKELETON.mass_shares(), 2) * RATE**2 + gravity).mean()

    return evidence_of(root, world, 0 * contacts), off_the_arc


@case
def upright_trunk():
    def lean(motion):
        points = motion.points()
        return abs(points[:, at("LeftArm"), 1] - points[:, at("LeftUpLeg"), 1]).mean()

    evidence = evidence_of(*posed(12, 0.3, Spine=("x", 12)), AIR)
    return replace(evidence, pose_sigma=4 * evidence.pose_sigma), lean


@case
def hanging_arms():
    def lean(motion):
        points = motion.points()
        return abs(points[:, at("LeftArm"), 1] - points[:, at("LeftForeArm"), 1]).mean()

    evidence = evidence_of(*posed(12, 0.3, LeftArm=("yx", (80, -12))), AIR)
    return replace(evidence, pose_sigma=4 * evidence.pose_sigma), lean


@case
def balance():
    """The whole body leans back from its ankles, and would fall."""
    root, world = posed(12, Hips=("x", -12), LeftFoot=("x", 12), RightFoot=("x", 12))
    root += SKELETON.rest_points()[at("LeftFoot")] - SKELETON.points(root, world)[:, at("LeftFoot")]
    evidence = evidence_of(root, world, standing(12)[2])

    def overhang(motion):
        points = motion.points()
        return (points[..., 1] @ SKELETON.mass_shares() - points[:, ANKLES, 1].mean(1)).mean()

    return replace(evidence, pose_sigma=4 * evidence.pose_sigma), overhang


@case
def hands_together():
    """Both wrists are before the chest in the picture, and the lift has one of them much nearer."""
    arms = dict(LeftArm=("z", -110), RightArm=("z", 50), RightForeArm=("z", 115))
    evidence = evidence_of(*posed(30, 0.3, **arms), np.full((30, 6), -1))

    def depth_apart(motion):
        return abs(np.diff(motion.points()[:, [at("LeftHand"), at("RightHand")], 1])).mean()

    return replace(evidence, pose_sigma=4 * evidence.pose_sigma), depth_apart


@case
def collisions():
    """The shins pass through each other."""
    evidence = evidence_of(*posed(12, 0.3, LeftUpLeg=("yx", (10, -1)), RightUpLeg=("y", -10)), AIR)

    def overlap(motion):
        left, right = (motion.points()[:, [at(side + "Leg"), at(side + "Foot")]] for side in ("Left", "Right"))
        shares = np.linspace(0, 1, 30)[:, None, None]
        left, right = (ends[:, 0] + shares * (ends[:, 1] - ends[:, 0]) for ends in (left, right))
        return 0.044 - distance(left[:, None], right).min((0, 1)).mean()

    return evidence, overlap


@pytest.mark.parametrize("name", [field.name for field in fields(Weights)])
def test_a_term_mends_its_case(name):
    evidence, fault = CASES[name + "_" * (name == "distance")]()
    with_it, without_it = (fault(solved(evidence, weights)) for weights in (Weights(), Weights(**{name: np.inf})))
    assert without_it > 0 and with_it < 0.75 * without_it


def test_a_second_view_settles_the_depth_that_the_first_leaves_open():
    true, side = posed(12, 0.3, LeftArm=("z", -12)), np.array([3, 0.3, 2.0])
    evidence = mistaken(true, posed(12, 0.3, LeftArm=("z", 12)), AIR)
    towards = SKELETON.points(*true) - side
    second = replace(evidence.rays, directions=unit(towards), distance=np.linalg.norm(towards[:, 0], axis=1))
    origins = np.tile([CAMERA, side], (12, 1, 1))
    both = replace(evidence, views=(evidence.rays, second))
    error = error_from(*true, "LeftHand")
    assert error(solve(both, origins, Placement(1, 0, 1.72), Settings(), RATE, range(12))) < error(solved(evidence)) / 3


def test_a_body_that_lies_still_rests_on_the_floor():
    root, world = posed(12, Hips=("x", -90))
    root[:, 2] = 0.09
    evidence = evidence_of(root, world, AIR)
    motion = solved(with_rays(evidence, sigma=8 * evidence.rays.sigma))
    assert 0.04 < motion.root[:, 2].mean() < 0.08


def test_a_small_hop_leaves_the_floor_though_the_lift_keeps_the_feet_down():
    seconds = np.arange(-15, 16) / RATE
    root, world, contacts = standing(31, (0.06 - 9.81 / 1.72 / 2 * seconds**2).clip(0))
    motion = solved(evidence_of(root, world, 0.9 * contacts))
    assert (motion.root[15] - motion.root[0]) @ UP > 0.045 and not motion.contacts[15].any()


@given(generators)
def test_the_nearest_points_of_two_segments_are_the_nearest(rng):
    one, other = rng.normal(size=(2, 2, 3))
    other = other[[0, 0]] if rng.random() < 0.2 else other
    shares = np.linspace(0, 1, 60)[:, None]
    nearest = distance(
        *(ends[0] + share * (ends[1] - ends[0]) for ends, share in zip((one, other), nearest_shares(one, other)))
    )
    assert (
        nearest
        <= distance((one[0] + shares * (one[1] - one[0]))[:, None], other[0] + shares * (other[1] - other[0])).min()
        + 1e-9
    )
