"""The unknowns of the solve, and how the body's points follow them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import rotate
from ..model.skeleton import Skeleton


@dataclass(frozen=True)
class Pose:
    root: np.ndarray  # (samples, 3)
    local: np.ndarray  # (samples, bones, 3, 3)
    world: np.ndarray  # (samples, bones, 3, 3)
    points: np.ndarray  # (samples, points, 3)


class Rig:
    """A sample's unknowns are the root's shift, then a turn about each axis: three for a ball joint, one for a hinge.

    Bones that carry no point, such as hands, keep the rotation that they start with.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton, carried = skeleton, skeleton.carried()
        self.hinged = np.flatnonzero(skeleton.hinges.any(1))
        self.free = np.flatnonzero(carried.any(0))
        turns = [
            (bone, axis)
            for bone in self.free
            for axis in ([skeleton.hinges[bone]] if bone in self.hinged else np.eye(3))
        ]
        self.bones = np.array([bone for bone, _ in turns])  # (turns,)
        self.axes = np.array([axis for _, axis in turns])  # (turns, 3) in the axes of the bone's parent
        self._moves = carried[:, self.bones]
        self._to_vectors = np.einsum("nb,ni->nbi", self.bones[:, None] == self.free, self.axes)

    def pose(self, root: np.ndarray, local: np.ndarray) -> Pose:
        world = self.skeleton.to_world(local)
        return Pose(root, local, world, self.skeleton.points(root, world))

    def on_hinges(self, local: np.ndarray) -> np.ndarray:
        """The nearest rotations in which hinges only flex."""
        axes, local = self.skeleton.hinges[self.hinged], local.copy()
        angles = (rotation_vectors(local[:, self.hinged]) * axes).sum(-1, keepdims=True)
        local[:, self.hinged] = Rotation.from_rotvec(angles * axes).as_matrix()
        return local

    def along_axes(self, turns: np.ndarray) -> np.ndarray:
        """Rotations (samples, bones, 3, 3) as angles (samples, turns) about the unknowns' axes."""
        return np.tensordot(rotation_vectors(turns[:, self.free]), self._to_vectors, ([1, 2], [1, 2]))

    def moved(self, pose: Pose, step: np.ndarray) -> Pose:
        local = pose.local.copy()
        turns = Rotation.from_rotvec(np.tensordot(step[:, 3:], self._to_vectors, 1)).as_matrix()
        local[:, self.free] = turns @ local[:, self.free]
        return self.pose(pose.root + step[:, :3], local)

    def jacobian(self, pose: Pose) -> np.ndarray:
        """(samples, points, 3, unknowns): how each point moves with each unknown."""
        axes = rotate(pose.world[:, self.skeleton.parents[self.bones]], self.axes)
        axes[:, self.bones == 0] = self.axes[self.bones == 0]
        point, turn = np.nonzero(self._moves)
        jacobian = np.zeros((*pose.points.shape, 3 + len(self.bones)))
        jacobian[..., :3] = np.eye(3)
        levers = pose.points[:, point] - pose.points[:, self.bones[turn]]
        jacobian[:, point, :, 3 + turn] = np.cross(axes[:, turn], levers).swapaxes(0, 1)
        return jacobian


def rotation_vectors(turns: np.ndarray) -> np.ndarray:
    return Rotation.from_matrix(turns, assume_valid=True).as_rotvec()
