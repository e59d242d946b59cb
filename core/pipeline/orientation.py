"""Bringing sideways and upside-down footage upright."""

import numpy as np

from ..model.camera import Camera
from ..model.clip import Turn


def turned_camera(camera: Camera, turn: Turn) -> Camera:
    """The camera that films the turned picture. With a flip, only its intrinsics and distortion are of use."""
    matrix = turn.matrix
    axes = np.eye(3)  # from the camera's axes into the turned one's
    axes[:2, :2] = matrix
    old_size = np.array([camera.width, camera.height])
    size = abs(matrix) @ old_size
    to_pixels = axes.copy()
    to_pixels[:2, 2] = (size - 1) / 2 - matrix @ (old_size - 1) / 2
    k1, k2, p1, p2, k3 = camera.distortion
    p2, p1 = matrix @ [p2, p1]  # in this order, the tangential terms turn as a vector does
    return Camera(
        width=int(size[0]),
        height=int(size[1]),
        intrinsics=to_pixels @ camera.intrinsics @ axes.T,
        distortion=np.array([k1, k2, p1, p2, k3]),
        rotations=axes @ camera.rotations,
        positions=camera.positions,
    )
