import numpy as np
from hypothesis import given, settings
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import unit
from footfall.core.editing.retarget.bulk.chains import ARM_SIZE, Arm
from footfall.core.editing.retarget.bulk.solids import Surface, make_solid
from score_characters import depth_inside
from support import generators


def ball_with_a_hole(rng, centre, radius):
    """(triangles, 3, 3), all facing outwards."""
    points = unit(rng.normal(size=(600, 3)))
    triangles = points[ConvexHull(points).simplices]
    triangles = np.where(np.linalg.det(triangles)[:, None, None] > 0, triangles, triangles[:, ::-1])
    return centre + radius * triangles[triangles[..., 2].mean(1) < 0.95]


@settings(max_examples=5)
@given(rng=generators)
def test_a_ball_with_a_hole_gives_its_signed_distances(rng):
    centre, radius = rng.normal(size=3), rng.uniform(0.1, 50)
    triangles = ball_with_a_hole(rng, centre, radius)
    axes = Rotation.from_euler("z", rng.uniform(0, 6)).as_matrix()
    solid = make_solid([Surface(triangles, np.ones((len(triangles), 3, 1)))], [0], axes)
    directions = unit(rng.normal(size=(50, 3)) * [1, 1, 0.2])
    offsets = radius * rng.uniform(-0.3, 0.1, 50)
    distances, gradients, _ = solid.look_up(solid.to_grid(centre + (radius + offsets)[:, None] * directions))
    assert abs(distances - offsets).max() < solid.cell and distances.mean() < offsets.mean()
    assert ((gradients @ axes.T) * directions).sum(1).min() > 0.9
    reached = solid.surface_along(np.tile(centre, (50, 1)), directions)
    assert abs(np.linalg.norm(reached - centre, axis=1) - radius).max() < 1.5 * solid.cell


def test_a_sheet_encloses_nothing():
    sheet = np.array([[[0, 0, 0], [1, 0, 0.5], [0, 1, 1.0]]])
    assert make_solid([Surface(sheet, np.ones((1, 3, 1)))], [0], np.eye(3)) is None


def test_the_scorer_finds_how_deep_a_point_is():
    triangles = ball_with_a_hole(np.random.default_rng(0), 0, 1)
    assert abs(depth_inside(np.array([[0.9, 0, 0], [0, 0.7, 0], [2, 0, 0]]), triangles) - 0.3) < 0.02
    assert depth_inside(np.array([[0.8, 0.8, 0]]), triangles) == 0


@given(rng=generators)
def test_the_derivatives_of_a_change_are_right(rng):
    change, nudge = rng.normal(0, 0.7, (4, ARM_SIZE)), rng.normal(0, 1e-6, (4, ARM_SIZE))
    joints, points = rng.normal(size=(4, 3, 3)), rng.normal(size=(4, 3))
    for collarbone in (None, rng.normal(size=(4, 3))):
        arm = Arm(joints, unit(rng.normal(size=(4, 3))), collarbone)
        before, after = (arm.moved(one) for one in (change, change + nudge))
        for here, there in zip(before, after):
            expected = (here.jacobian(here.apply(points)) @ nudge[..., None])[..., 0]
            np.testing.assert_allclose(there.apply(points) - here.apply(points), expected, atol=1e-9)
