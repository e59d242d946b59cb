"""Hands in a few known shapes, bent into the mesh before it is skinned."""

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import unit
from footfall.core.model.humanoid import BONES, SIDES

from .body import Body
from .makehuman import joint, named_weights

# Degrees at a finger's three joints, from the mesh's own pose.
_OPEN = -10, -8, -5
_CURLED = 65, 85, 50
_TUCKED = 20, 35, 35
GESTURES = {  # from the thumb to the little finger
    "open": [(0, 0, 0), *[_OPEN] * 4],
    "fist": [_TUCKED, *[_CURLED] * 4],
    "point": [_TUCKED, _OPEN, *[_CURLED] * 3],
}


def gesturing(body: Body, gesture: str) -> np.ndarray:
    """The body's vertices (vertices, 3), with both hands in one of `GESTURES`."""
    vertices = body.vertices.copy()
    for side, outward in zip(SIDES, (1, -1)):
        to_mesh = body.to_rest[BONES.index(f"{side}Hand")].T
        for finger, angles in enumerate(GESTURES[gesture], 1):
            joints = [joint(body.vertices, f"{side[0].lower()}-finger-{finger}-{number}") for number in (1, 2, 3)]
            inward = to_mesh @ ([0.3 * outward, 0.8, -0.5] if finger == 1 else [0, 0, -1])
            axis = unit(np.cross(joints[1] - joints[0], inward))
            weights = np.zeros(len(vertices))
            for number in (3, 2, 1):  # from the tip, so that each joint is still where it was
                weights += named_weights("default")[f"finger{finger}-{number}.{side[0]}"]
                bends = Rotation.from_rotvec(np.outer(weights.clip(0, 1) * angles[number - 1], axis), degrees=True)
                vertices = bends.apply(vertices - joints[number - 1]) + joints[number - 1]
    return vertices
