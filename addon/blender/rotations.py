"""A bone's rotation in whichever mode it has. Our own quaternions are x y z w."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...core.base.geometry import unit
from ...core.base.signals import continuous_angles, without_sign_jumps

if TYPE_CHECKING:  # threads run these functions
    from bpy.types import PoseBone

_CHANNELS = {
    "QUATERNION": ("rotation_quaternion", (1.0, 0, 0, 0)),
    "AXIS_ANGLE": ("rotation_axis_angle", (0.0, 0, 1, 0)),
}
_EULER_CHANNEL = "rotation_euler", (0.0, 0, 0)


def rotation_channel(bone: "PoseBone") -> tuple[str, tuple[float, ...]]:
    """Its data path, and its values at rest."""
    name, rest = _CHANNELS.get(bone.rotation_mode, _EULER_CHANNEL)
    return bone.path_from_id(name), rest


def to_quaternions(values: np.ndarray, mode: str) -> np.ndarray:
    """(frames, 4), from a channel's values (frames, components). As in Blender, four zeros are no rotation."""
    if mode == "QUATERNION":
        return unit(np.roll(values, -1, 1) + [0, 0, 0, 1e-12])
    if mode == "AXIS_ANGLE":
        return Rotation.from_rotvec(values[:, :1] * unit(values[:, 1:])).as_quat()
    return Rotation.from_euler(mode.lower(), values[:, _euler_order(mode)]).as_quat()


def to_matrices(values: np.ndarray, mode: str) -> np.ndarray:
    """(frames, 3, 3), from a channel's values (frames, components)."""
    return Rotation.from_quat(to_quaternions(values, mode)).as_matrix()


def from_matrices(matrices: np.ndarray, mode: str) -> np.ndarray:
    """A channel's values (frames, components) for rotations (frames, 3, 3), without jumps between frames."""
    rotations = Rotation.from_matrix(matrices, assume_valid=True)
    if mode not in _CHANNELS:
        order: Any = mode.lower()  # SciPy's stubs list the orders
        angles = continuous_angles(rotations.as_euler(order, degrees=True, suppress_warnings=True))
        return np.radians(angles)[:, np.argsort(_euler_order(mode))]
    quaternions = without_sign_jumps(rotations.as_quat(canonical=True, scalar_first=True))
    if mode == "QUATERNION":
        return quaternions
    cosines = quaternions[:, 0]
    vectors = quaternions[:, 1:]
    axes = without_sign_jumps(unit(vectors + [0, 1e-12, 0]))  # without any rotation, Blender's axis is Y
    sines = np.copysign(np.linalg.norm(vectors, axis=1), (axes * vectors).sum(1))
    return np.c_[np.unwrap(2 * np.arctan2(sines, cosines)), axes]


def _euler_order(mode: str) -> list[int]:
    return ["XYZ".index(axis) for axis in mode]
