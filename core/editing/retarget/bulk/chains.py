"""The arms as they turn away from the take's pose. All is in the chest's axes, and in arm lengths.

A *change* (frames, SIZE) holds, for each arm, the shift of its shoulder, the turn of its upper arm, the further bend
of its elbow and the turn of its wrist. Turns are rotation vectors.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ....base.geometry import rotate
from ....base.products import product

SHOULDER, UPPER_ARM, ELBOW, WRIST = slice(0, 3), slice(3, 6), 6, slice(7, 10)  # within an arm's
ARMS = slice(0, 10), slice(10, 20)
ARM_SIZE = 10
SIZE = 20
_CROSS_BASIS = np.cross(np.eye(3), np.eye(3)[:, None]).reshape(3, 9)  # the matrices of X, Y and Z, flattened


@dataclass(frozen=True)
class Moved:
    """How a change moves something rigid."""

    rotation: np.ndarray  # (frames, 3, 3)
    offset: np.ndarray  # (frames, 3) added after the rotation
    twists: np.ndarray  # (frames, 6, ARM_SIZE): by each of its arm's numbers, the velocity at the origin, and the spin

    def __getitem__(self, frames: np.ndarray) -> "Moved":
        return Moved(self.rotation[frames], self.offset[frames], self.twists[frames])

    def apply(self, points: np.ndarray) -> np.ndarray:
        """To points (frames, 3)."""
        return rotate(self.rotation, points) + self.offset

    def jacobian(self, moved_points: np.ndarray) -> np.ndarray:
        """(frames, 3, ARM_SIZE) of points (frames, 3) that it has moved."""
        return self.twists[:, :3] - product(_cross_matrices(moved_points), self.twists[:, 3:])


class MovedArm(NamedTuple):
    upper_arm: Moved
    forearm: Moved
    hand: Moved


@dataclass(frozen=True)
class Arm:
    joints: np.ndarray  # (frames, 3, 3): shoulder, elbow and wrist
    hinge: np.ndarray  # (frames, 3) about which the elbow flexes
    collarbone: np.ndarray | None  # (frames, 3) its head. The shoulder turns about that; without one, it slides

    def __getitem__(self, frames: slice | np.ndarray) -> "Arm":
        return Arm(
            self.joints[frames], self.hinge[frames], None if self.collarbone is None else self.collarbone[frames]
        )

    @cached_property
    def bend(self) -> np.ndarray:
        """(frames,) radians of its elbow, before any change."""
        upper, lower = np.diff(self.joints, axis=1).swapaxes(0, 1)
        return np.arctan2((np.cross(upper, lower) * self.hinge).sum(1), (upper * lower).sum(1))

    def moved(self, own: np.ndarray) -> MovedArm:
        """By its own part (frames, ARM_SIZE) of a change."""
        shoulder, elbow, wrist = self.joints.swapaxes(0, 1)
        twists = np.zeros((len(own), 6, ARM_SIZE))
        if self.collarbone is None:
            shift = own[:, SHOULDER]
            twists[:, :3, SHOULDER] = np.eye(3)
        else:
            lever = rotate(rotations_of(own[:, SHOULDER]), shoulder - self.collarbone)
            shift = self.collarbone + lever - shoulder
            twists[:, :3, SHOULDER] = -product(_cross_matrices(lever), _spins(own[:, SHOULDER]))

        rotation = rotations_of(own[:, UPPER_ARM])
        twists[..., UPPER_ARM] = _twists(shoulder + shift, _spins(own[:, UPPER_ARM]))
        upper_arm = Moved(rotation, shoulder + shift - rotate(rotation, shoulder), twists.copy())

        moved_elbow = upper_arm.apply(elbow)
        twists[..., ELBOW] = _twists(moved_elbow, rotate(rotation, self.hinge)[..., None])[..., 0]
        rotation = product(rotation, rotations_of(own[:, ELBOW, None] * self.hinge))
        forearm = Moved(rotation, moved_elbow - rotate(rotation, elbow), twists.copy())

        moved_wrist = forearm.apply(wrist)
        twists[..., WRIST] = _twists(moved_wrist, product(rotation, _spins(own[:, WRIST])))
        rotation = product(rotation, rotations_of(own[:, WRIST]))
        hand = Moved(rotation, moved_wrist - rotate(rotation, wrist), twists)
        return MovedArm(upper_arm, forearm, hand)


def on_rows(linear: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """(frames, 4, 3): the maps (frames, 3, 3) and then the shifts (frames, 3), for points as homogeneous rows."""
    return np.concatenate([linear.swapaxes(1, 2), offset[:, None]], 1, dtype="f4")


def rotations_of(turns: np.ndarray) -> np.ndarray:
    """(frames, 3, 3), from rotation vectors (frames, 3)."""
    return Rotation.from_rotvec(turns).as_matrix()


def _twists(pivot: np.ndarray, spins: np.ndarray) -> np.ndarray:
    """(frames, 6, n), of spins (frames, 3, n) about a pivot (frames, 3)."""
    return np.concatenate([product(_cross_matrices(pivot), spins), spins], 1)


def _spins(turns: np.ndarray) -> np.ndarray:
    """(frames, 3, 3): the spin by each number of rotation vectors (frames, 3), which is SO(3)'s left Jacobian."""
    angles = np.linalg.norm(turns, axis=1)[:, None, None].clip(1e-4)
    cross = _cross_matrices(turns)
    squared = product(cross, cross)
    return np.eye(3) + (1 - np.cos(angles)) / angles**2 * cross + (angles - np.sin(angles)) / angles**3 * squared


def _cross_matrices(vectors: np.ndarray) -> np.ndarray:
    """(frames, 3, 3) that multiply as the vectors (frames, 3) do in a cross product."""
    return (vectors @ _CROSS_BASIS).reshape(-1, 3, 3)
