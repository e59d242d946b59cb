"""Somebody's armature as data, and how its bones carry each other: by Blender's rules, in the armature's space."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial.transform import Rotation

from ..base.geometry import arc, rotate
from ..base.products import product

NO_BONE = -1


@dataclass(frozen=True)
class Armature:
    """Constraints count where they make a bone follow another, copy another's rotation, or point at it."""

    names: tuple[str, ...]
    parents: np.ndarray  # (bones,) or `NO_BONE`
    heads: np.ndarray  # (bones, 3) at rest
    axes: np.ndarray  # (bones, 3, 3) at rest; a bone lies along its Y
    lengths: np.ndarray  # (bones,)
    deforms: np.ndarray  # (bones,) whether it may deform a mesh
    inherits_rotation: np.ndarray  # (bones,)
    local_location: np.ndarray  # (bones,) whether its location is along its own axes, and not its parent's
    carriers: np.ndarray  # (bones,) the parent, or the bone that a constraint makes it follow instead
    copied_rotations: dict[int, tuple[int, float]]  # whose rotation a bone copies, and with what influence
    aim_targets: dict[int, int]  # at whose head a bone points
    to_world: np.ndarray  # (4, 4)

    @cached_property
    def tails(self) -> np.ndarray:
        """(bones, 3) at rest."""
        return self.heads + self.axes[..., 1] * self.lengths[:, None]

    @cached_property
    def children(self) -> list[list[int]]:
        return [np.flatnonzero(self.parents == bone).tolist() for bone in range(len(self.names))]

    def lineage(self, bone: int) -> list[int]:
        """The bone, its parent, and so on."""
        line = [bone]
        while self.parents[line[-1]] != NO_BONE:
            line.append(int(self.parents[line[-1]]))
        return line

    def chain(self, first: int, last: int) -> list[int]:
        """The bones from `first` down to its descendant `last`, with both."""
        line = self.lineage(last)
        return line[: line.index(first) + 1][::-1]

    def subtree(self, bone: int) -> list[int]:
        """The bone and all its descendants, parents first."""
        members = [bone]
        for member in members:
            members += self.children[member]
        return members

    def is_carried(self, bone: int, by: int) -> bool:
        """Whether `bone` is `by`, or moves with it."""
        for _ in self.names:  # constraints may go in a circle
            if bone in (by, NO_BONE):
                break
            bone = self.carriers[bone]
        return bone == by

    def common_ancestor(self, *bones: int) -> int | None:
        shared = set.intersection(*(set(self.lineage(bone)) for bone in bones))
        return next((bone for bone in self.lineage(bones[0]) if bone in shared), None)


@dataclass(frozen=True)
class Skin:
    """A mesh that an armature moves, at rest and in the armature's space."""

    vertices: np.ndarray  # (vertices, 3)
    weights: sparse.csr_array  # (vertices, bones) adding up to 1, or to 0 for a vertex that no bone moves
    triangles: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), int))  # (triangles, 3) of vertices


class Posing:
    """An armature over some frames. A bone's rotation here is the one away from rest, in the armature's axes.

    A bone is given its rotation or its head's position outright, or its own channels. Otherwise it is carried along.
    """

    def __init__(self, armature: Armature, frames: int) -> None:
        self.armature = armature
        self.rotations: dict[int, np.ndarray] = {}  # (frames, 3, 3) by bone
        self.positions: dict[int, np.ndarray] = {}  # (frames, 3) by bone
        self.channels: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # local rotation matrices and locations
        self._identity = np.tile(np.eye(3), (frames, 1, 1)), np.zeros((frames, 3))
        self._cache: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def invalidate(self) -> None:
        """To be called after a change to `rotations`, `positions` or `channels`."""
        self._cache.clear()

    def rotation(self, bone: int) -> np.ndarray:
        """(frames, 3, 3)"""
        return self._pose(bone)[0]

    def head(self, bone: int) -> np.ndarray:
        """(frames, 3)"""
        return self._pose(bone)[1]

    def carry(self, bone: int, point: np.ndarray) -> np.ndarray:
        """(frames, 3): where a bone takes a point (3,) of the rest pose."""
        rotation, head = self._pose(bone)
        offset = point if bone == NO_BONE else point - self.armature.heads[bone]
        return head + rotation @ offset

    def own_channels(self, bone: int) -> tuple[np.ndarray, np.ndarray]:
        """The local rotations (frames, 3, 3) and locations (frames, 3) that give it its pose."""
        rotation, head = self._pose(bone)
        carried_rotation, carried_head, location_axes = self._carried(bone)
        axes = self.armature.axes[bone]
        local_rotation = product(product(carried_rotation, axes).swapaxes(1, 2), product(rotation, axes))
        location = rotate(location_axes.swapaxes(1, 2), head - carried_head)
        return local_rotation, location

    def _pose(self, bone: int) -> tuple[np.ndarray, np.ndarray]:
        if bone == NO_BONE:
            return self._identity
        if bone not in self._cache:
            self._cache[bone] = self._identity  # ends the recursion, should constraints go in a circle
            rotation, head, location_axes = self._carried(bone)
            if bone in self.channels:
                local_rotation, location = self.channels[bone]
                axes = self.armature.axes[bone]
                rotation = product(product(rotation, axes), product(local_rotation, axes.T))
                head = head + rotate(location_axes, location)
            self._cache[bone] = self.rotations.get(bone, rotation), self.positions.get(bone, head)
        return self._cache[bone]

    def _carried(self, bone: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Its rotation and head while its own channels are at rest, and the axes (frames, 3, 3) of its location."""
        armature = self.armature
        carrier = int(armature.carriers[bone])
        head = self.carry(carrier, armature.heads[bone])
        rotation = self.rotation(carrier)
        if not armature.inherits_rotation[bone] and carrier == armature.parents[bone]:
            rotation = self.rotation(NO_BONE)
        if bone in armature.copied_rotations:
            other, influence = armature.copied_rotations[bone]
            copied = product(self.rotation(other), armature.axes[other] @ armature.axes[bone].T)
            rotation = slerp(rotation, copied, influence)
        if bone in armature.aim_targets:
            direction = rotation @ armature.axes[bone, :, 1]
            rotation = arc(direction, self.head(armature.aim_targets[bone]) - head) @ rotation

        if armature.local_location[bone]:
            location_axes = armature.axes[bone]
        else:
            location_axes = np.eye(3) if carrier == NO_BONE else armature.axes[carrier]
        return rotation, head, product(self.rotation(carrier), location_axes)


def slerp(start: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    """Rotations (..., 3, 3) a share of the way from some to others."""
    difference = Rotation.from_matrix(end @ start.swapaxes(-1, -2), assume_valid=True).as_rotvec()
    return Rotation.from_rotvec(share * difference).as_matrix() @ start
