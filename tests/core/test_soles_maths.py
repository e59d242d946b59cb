import numpy as np
from hypothesis import given, strategies
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import unit
from footfall.core.editing.retarget import legs, soles
from support import generators


@given(generators)
def test_the_outline_is_as_low_as_the_whole_foot_however_that_is_turned(rng):
    vertices = unit(rng.normal(size=(5000, 3))) * [0.05, 0.14, 0.04]
    kept = soles._outline(vertices, np.tile([0, 1.0, 0], (len(vertices), 1)))
    heights = vertices @ unit(rng.normal(size=(3, 20)).T).T
    assert len(kept) <= 400 and (heights[kept].min(0) - heights.min(0)).max() < 0.003


@given(strategies.floats(-30, 30))
def test_a_high_heel_is_set_down_on_its_heel_and_ball(degrees):
    shoe = np.array([[0, 0.05, 0], [0, -0.1, 0], [0, -0.02, 0.06], [0, -0.17, 0.02], [0, 0.06, 0.15]])
    tilted = Rotation.from_euler("x", degrees, degrees=True).apply(shoe)
    heel, ball, *others = tilted @ soles._levelling(tilted)[2]
    assert abs(heel - ball) < 0.001 and min(others) > heel + 0.015


def test_a_peg_is_left_as_it_is():
    peg = np.array([[0, 0, 0], [0, 0.05, 0.1], [0, -0.09, 0.1]])
    np.testing.assert_array_equal(soles._levelling(peg), np.eye(3))


@given(strategies.floats(0.05, 0.3))
def test_a_wheel_that_rolls_does_not_slide(radius):
    rim = radius * np.exp(1j * np.linspace(0, 2 * np.pi, 360, endpoint=False))
    wheel = soles.Sole(np.c_[np.zeros(360), rim.real, rim.imag], np.ones((360, 1)), np.eye(3), radius)
    angles = np.linspace(0, 1, 20)
    hub = np.c_[np.zeros(20), -radius * angles, np.full(20, radius)]
    transforms = np.dstack([Rotation.from_rotvec(np.outer(angles, [1, 0, 0])).as_matrix(), hub])
    heights, steps = legs._contact(wheel, transforms, depth=0.002 * radius)
    assert abs(heights).max() < 1e-4 and abs(steps).max() < 0.01 * radius * angles[1]
