"""The unknowns of the solve, and how the body's points follow them."""

from dataclasses import dataclass

import numpy as np

from ..base.geometry import rotate
from ..base.products import product
from ..model.skeleton import Skeleton
from .rotations import CROSS, rotation_matrices, rotation_vectors

ROOT_UNKNOWNS = 3


class Parameters:
    """A sample's unknowns are the root's shift, then the *angles*: three for a ball joint, and one for a hinge.

    Bones that carry no point, such as hands, keep the rotation that they start with.
    """

    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        carried = skeleton.carried()
        self.hinged = np.flatnonzero(skeleton.hinges.any(1))
        self.free = np.flatnonzero(carried.any(0))
        axes = [skeleton.hinges[bone, None] if bone in self.hinged else np.eye(3) for bone in self.free]
        self.bones = np.repeat(self.free, [len(own) for own in axes])  # (angles,) the bone that each turns
        self.axes = np.concatenate(axes)  # (angles, 3) in the axes of that bone's parent
        self.moves = np.c_[np.ones((len(carried), ROOT_UNKNOWNS), bool), carried[:, self.bones]]  # (points, unknowns)
        self.to_vectors = np.einsum("nb,ni->nbi", self.bones[:, None] == self.free, self.axes)  # (angles, free, 3)

    def pose(self, root: np.ndarray, local: np.ndarray) -> "Pose":
        """From the root's place (samples, 3) and local rotations (samples, bones, 3, 3)."""
        world = self.skeleton.to_world(local)
        return Pose(self, root, local, world, self.skeleton.points(root, world), self.angles(local))

    def on_hinges(self, local: np.ndarray) -> np.ndarray:
        """The nearest rotations (samples, bones, 3, 3) in which hinges only flex."""
        axes = self.skeleton.hinges[self.hinged]
        angles = (rotation_vectors(local[:, self.hinged]) * axes).sum(-1, keepdims=True)
        flexed = local.copy()
        flexed[:, self.hinged] = rotation_matrices(angles * axes)
        return flexed

    def angles(self, rotations: np.ndarray) -> np.ndarray:
        """Rotations (samples, bones, 3, 3) as angles (samples, angles) about the unknowns' axes."""
        return np.tensordot(rotation_vectors(rotations[:, self.free]), self.to_vectors, ([1, 2], [1, 2]))

    def limits(self) -> np.ndarray:
        """(angles, 2): the least and the most of each, in radians."""
        limits = np.tile([-np.inf, np.inf], (len(self.bones), 1))
        for name, pairs in self.skeleton.limits.items():
            if (bone := self.skeleton.names.index(name)) in self.free:
                limits[self.bones == bone] = pairs
        return limits


@dataclass(frozen=True)
class Pose:
    parameters: Parameters
    root: np.ndarray  # (samples, 3)
    local: np.ndarray  # (samples, bones, 3, 3)
    world: np.ndarray  # (samples, bones, 3, 3)
    points: np.ndarray  # (samples, points, 3)
    angles: np.ndarray  # (samples, angles) of `local`

    def __getitem__(self, samples: np.ndarray) -> "Pose":
        arrays = self.root, self.local, self.world, self.points, self.angles
        return Pose(self.parameters, *(values[samples] for values in arrays))

    def moved(self, step: np.ndarray) -> "Pose":
        """By a change of the unknowns (samples, unknowns)."""
        parameters = self.parameters
        turns = rotation_matrices(np.tensordot(step[:, ROOT_UNKNOWNS:], parameters.to_vectors, 1))
        local = self.local.copy()
        local[:, parameters.free] = product(turns, local[:, parameters.free])
        return parameters.pose(self.root + step[:, :ROOT_UNKNOWNS], local)

    def jacobian(self, dtype: type = np.float64) -> np.ndarray:
        """(samples, points, 3, unknowns): how each point moves with each unknown.

        An unknown moves all the points that it carries as one rigid body, so their motion is affine in their places.
        """
        parameters = self.parameters
        bones = parameters.bones
        samples, points, _ = self.points.shape
        from_root = (self.points - self.root[:, None]).astype(dtype)
        axes = rotate(self.world[:, parameters.skeleton.parents[bones]], parameters.axes)
        axes = axes.astype(dtype)
        axes[:, bones == 0] = parameters.axes[bones == 0]  # the root has no parent

        # The motion for each of a place's three coordinates, and that of the root's own place.
        affine: np.ndarray = np.zeros((samples, 4, 3, ROOT_UNKNOWNS + len(bones)), dtype)
        turning = CROSS.T.reshape(9, 3).astype(dtype) @ axes.swapaxes(1, 2)
        affine[:, :3, :, ROOT_UNKNOWNS:] = turning.reshape(samples, 3, 3, len(bones))
        affine[:, 3, :, ROOT_UNKNOWNS:] = np.cross(from_root[:, bones], axes).swapaxes(1, 2)
        affine[:, 3, :, :ROOT_UNKNOWNS] = np.eye(3)

        places = np.dstack([from_root, np.ones((samples, points), dtype)])
        jacobian = places @ affine.reshape(samples, 4, -1)
        jacobian *= np.tile(parameters.moves, 3).astype(dtype)
        return jacobian.reshape(samples, points, 3, -1)
