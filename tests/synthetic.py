"""Evidence that is made from known motion, for testing the solve on its own."""

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import UP, nearest_rotation, unit
from footfall.core.base.parallel import single_threaded_blas
from footfall.core.base.signals import smooth
from footfall.core.model.evidence import RATE, Evidence, Placement, Rays
from footfall.core.model.humanoid import CONTACTS
from footfall.core.model.motion import Source
from footfall.core.settings import Settings
from footfall.core.solve.parameters import Parameters
from footfall.core.solve.solve import solve
from support import true_skeleton, truth

SKELETON, CAMERA = true_skeleton(), np.array([0.5, -3, 0.8])
PARAMETERS = Parameters(SKELETON)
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


@single_threaded_blas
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


def posed(count, lift=0.0, **bones):
    """The root and world rotations of a body that holds still. Each bone is given Euler axes and degrees."""
    root, local, _ = standing(count, lift)
    for name, (axes, degrees) in bones.items():
        local[:, SKELETON.names.index(name)] = Rotation.from_euler(axes, degrees, degrees=True).as_matrix()
    return root, SKELETON.to_world(local)
