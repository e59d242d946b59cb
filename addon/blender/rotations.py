"""A bone's rotation in whichever mode it has. Our own quaternions are x y z w."""

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...core.base.geometry import unit
from ...core.base.signals import continuous_angles, without_sign_jumps

_CHANNELS = {
    "QUATERNION": ("rotation_quaternion", (1.0, 0, 0, 0)),
    "AXIS_ANGLE": ("rotation_axis_angle", (0.0, 0, 1, 0)),
}


def rotation_channel(bone: bpy.types.PoseBone) -> tuple[str, tuple[float, ...]]:
    """Its data path, and its values at rest."""
    name, rest = _CHANNELS.get(bone.rotation_mode, ("rotation_euler", (0.0, 0, 0)))
    return bone.path_from_id(name), rest


def to_quaternions(values: np.ndarray, mode: str) -> np.ndarray:
    if mode == "QUATERNION":
        return unit(np.roll(values, -1, 1) + [0, 0, 0, 1e-12])
    if mode == "AXIS_ANGLE":
        return Rotation.from_rotvec(values[:, :1] * unit(values[:, 1:])).as_quat()
    return Rotation.from_euler(mode.lower(), values[:, _axes(mode)]).as_quat()


def from_matrices(matrices: np.ndarray, mode: str) -> np.ndarray:
    """Values that never jump."""
    turns = Rotation.from_matrix(matrices, assume_valid=True)
    if mode not in _CHANNELS:
        angles = continuous_angles(turns.as_euler(mode.lower(), degrees=True, suppress_warnings=True))
        return np.radians(angles)[:, np.argsort(_axes(mode))]
    quaternions = without_sign_jumps(turns.as_quat(canonical=True, scalar_first=True))
    if mode == "QUATERNION":
        return quaternions
    sines = np.linalg.norm(quaternions[:, 1:], axis=1)
    axes = without_sign_jumps(unit(quaternions[:, 1:] + [0, 1e-12, 0]))
    return np.c_[
        np.unwrap(2 * np.arctan2(np.copysign(sines, (axes * quaternions[:, 1:]).sum(1)), quaternions[:, 0])), axes
    ]


def _axes(mode: str) -> list[int]:
    return ["XYZ".index(axis) for axis in mode]
