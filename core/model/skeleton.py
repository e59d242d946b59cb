"""A skeleton as data, and the kinematics of any skeleton."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.products import product
from .anatomy import FLESH

HUMAN, GENERIC = "human", "generic"  # a human skeleton has at least the points of `humanoid.POINTS`
_FLESH = 0.015  # body heights between a joint and a floor that it lies on
_SOLE_HEIGHT = 0.05  # body heights over the floor at rest
_OTHER_SIDE = {"Left": "Right", "Right": "Left"}


@dataclass(frozen=True)
class Skeleton:
    """Bones, parents first, and markers that ride on them. At rest every bone's axes are the world's.

    A *point* is a bone's head or a marker. Bones come first, so a bone and its head share an index.
    """

    names: tuple[str, ...]  # of the points
    parents: np.ndarray  # (points,) the bone that carries each; -1 for the root
    offsets: np.ndarray  # (points, 3) from the parent's head at rest; the root's is from the floor under it
    tails: np.ndarray  # (bones, 3) from the bone's own head at rest
    hinges: np.ndarray  # (bones, 3) the axis about which a hinge flexes; zero for a ball joint
    kind: str = GENERIC
    # By bone: the least and most radians about each of X, Y and Z, or about a hinge's axis. Other bones are free.
    limits: dict[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)
    masses: dict[str, float] = field(default_factory=dict)  # by point, in any unit; if empty, all weigh the same

    @property
    def bone_count(self) -> int:
        return len(self.tails)

    @property
    def bones(self) -> tuple[str, ...]:
        return self.names[: self.bone_count]

    @property
    def length(self) -> float:
        """From the floor to the highest point, at rest."""
        return float(self.rest_points()[:, 2].max())

    def indices(self, names: Iterable[str]) -> list[int]:
        return [self.names.index(name) for name in names]

    def mass_shares(self) -> np.ndarray:
        """(points,), adding up to 1."""
        masses = np.array([self.masses.get(name, 0) if self.masses else 1 for name in self.names])
        return masses / masses.sum()

    def clearances(self) -> np.ndarray:
        """(points,): how high each is when it touches the floor, in a skeleton of height 1."""
        flesh = FLESH if self.kind == HUMAN else {}
        return np.minimum(self.rest_points()[:, 2], [flesh.get(split_side(name)[1], _FLESH) for name in self.names])

    def are_soles(self, names: Iterable[str]) -> np.ndarray:
        """Which of these points touch the floor at rest, in a skeleton of height 1."""
        return self.rest_points()[self.indices(names), 2] < _SOLE_HEIGHT

    def scaled(self, factor: float) -> "Skeleton":
        return replace(self, offsets=self.offsets * factor, tails=self.tails * factor)

    def with_tips(self) -> "Skeleton":
        """With a marker at the tail of each bone that carries no point."""
        ends = np.setdiff1d(np.arange(self.bone_count), self.parents)
        return replace(
            self,
            names=(*self.names, *(f"{self.names[bone]}Tip" for bone in ends)),
            parents=np.r_[self.parents, ends],
            offsets=np.r_[self.offsets, self.tails[ends]],
        )

    def standing(self) -> "Skeleton":
        """At rest over the origin, with its lowest tip on the floor."""
        rest = self.with_tips().rest_points()
        return replace(self, offsets=np.r_[[[0, 0, rest[0, 2] - rest[:, 2].min()]], self.offsets[1:]])

    def rest_points(self) -> np.ndarray:
        return self.points(self.offsets[0], np.tile(np.eye(3), (self.bone_count, 1, 1)))

    def to_world(self, local: np.ndarray) -> np.ndarray:
        """Rotations (..., bones, 3, 3) relative to each parent, as rotations in the world."""
        world = local.copy()
        for bone in range(1, self.bone_count):
            world[..., bone, :, :] = product(world[..., self.parents[bone], :, :], local[..., bone, :, :])
        return world

    def to_local(self, world: np.ndarray) -> np.ndarray:
        local = world.copy()
        carriers = world[..., self.parents[1 : self.bone_count], :, :]
        local[..., 1:, :, :] = product(carriers.swapaxes(-1, -2), world[..., 1:, :, :])
        return local

    def points(self, root: np.ndarray, world: np.ndarray) -> np.ndarray:
        """All points (..., points, 3), from the root's place (..., 3) and world rotations (..., bones, 3, 3)."""
        points = np.einsum("...pij,pj->...pi", world[..., self.parents, :, :], self.offsets)
        points[..., 0, :] = root
        for point in range(1, len(self.names)):
            points[..., point, :] += points[..., self.parents[point], :]
        return points

    def carried(self) -> np.ndarray:
        """(points, bones): whether turning the bone moves the point."""
        carried = np.zeros((len(self.names), self.bone_count), bool)
        for point, parent in enumerate(self.parents[1:], 1):
            carried[point] = carried[parent]
            carried[point, parent] = True
        return carried


@dataclass(frozen=True)
class BoneAnimation:
    """Somebody else's rig in motion. Its bones may shift as well as turn."""

    skeleton: Skeleton
    fps: float
    heads: np.ndarray  # (frames, bones, 3)
    world: np.ndarray  # (frames, bones, 3, 3)


def split_side(name: str) -> tuple[str, str]:
    """A name's side, which is "Left", "Right" or empty, and the rest of it."""
    side = next((side for side in _OTHER_SIDE if name.startswith(side)), "")
    return side, name.removeprefix(side)


def other_side(name: str) -> str:
    """The name of its twin, or itself."""
    side, part = split_side(name)
    return _OTHER_SIDE.get(side, "") + part


def mirror_order(names: Iterable[str]) -> list[int]:
    """For each name, the index of its twin on the other side."""
    names = list(names)
    return [names.index(other_side(name)) for name in names]
