"""Somebody's armature as data, and how its bones carry each other: by Blender's rules, in the armature's space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import arc, rotate


@dataclass(frozen=True)
class Armature:
    """Constraints count where they make a bone follow another, share another's rotation, or point at it."""

    names: tuple[str, ...]
    parents: np.ndarray  # (bones,) -1 for none
    heads: np.ndarray  # (bones, 3) at rest
    axes: np.ndarray  # (bones, 3, 3) at rest; a bone lies along its Y
    lengths: np.ndarray
    deforms: np.ndarray
    inherits_rotation: np.ndarray
    local_location: np.ndarray  # its location is along its own axes, and not its parent's
    carriers: np.ndarray  # (bones,) the parent, or the bone that it follows instead
    shares: dict[int, tuple[int, float]]  # whose rotation a bone shares, and how much of it
    aims: dict[int, int]  # at whose head a bone points
    to_world: np.ndarray  # (4, 4)

    @cached_property
    def tails(self) -> np.ndarray:
        return self.heads + self.axes[..., 1] * self.lengths[:, None]

    @cached_property
    def children(self) -> list[list[int]]:
        return [np.flatnonzero(self.parents == bone).tolist() for bone in range(len(self.names))]

    def lineage(self, bone: int) -> list[int]:
        """The bone, its parent, and so on."""
        line = [bone]
        while self.parents[line[-1]] >= 0:
            line.append(int(self.parents[line[-1]]))
        return line

    def family(self, bone: int) -> list[int]:
        """The bone and all under it, parents first."""
        members = [bone]
        for member in members:
            members += self.children[member]
        return members

    def is_carried(self, bone: int, by: int) -> bool:
        for _ in self.names:  # constraints may go in a circle
            if bone in (by, -1):
                break
            bone = self.carriers[bone]
        return bone == by

    def common_ancestor(self, *bones: int) -> int | None:
        shared = set.intersection(*(set(self.lineage(bone)) for bone in bones))
        return next((bone for bone in self.lineage(bones[0]) if bone in shared), None)


class Posing:
    """A rig over some frames. A bone's *turn* (frames, 3, 3) is its rotation away from rest, in the armature's axes.

    A bone is told its turn or its head's place outright, or its own channels. Otherwise it is carried along.
    """

    def __init__(self, rig: Armature, frames: int) -> None:
        self.rig, self._unmoved = rig, (np.tile(np.eye(3), (frames, 1, 1)), np.zeros((frames, 3)))
        self.turns: dict[int, np.ndarray] = {}
        self.places: dict[int, np.ndarray] = {}
        self.channels: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # rotation matrices and locations
        self._known: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def forget(self) -> None:
        """To be called after a change."""
        self._known.clear()

    def pose(self, bone: int) -> tuple[np.ndarray, np.ndarray]:
        """Its turn, and its head's place."""
        if bone < 0:
            return self._unmoved
        if bone not in self._known:
            self._known[bone] = self._unmoved  # should constraints go in a circle
            turn, head, shift_axes = self._carried(bone)
            if bone in self.channels:
                (rotation, location), axes = self.channels[bone], self.rig.axes[bone]
                turn, head = turn @ axes @ rotation @ axes.T, head + rotate(shift_axes, location)
            self._known[bone] = self.turns.get(bone, turn), self.places.get(bone, head)
        return self._known[bone]

    def carry(self, bone: int, point: np.ndarray) -> np.ndarray:
        """Where a bone takes a point of the rest pose."""
        turn, head = self.pose(bone)
        return head + turn @ (point - self.rig.heads[bone] * (bone >= 0))

    def own_channels(self, bone: int) -> tuple[np.ndarray, np.ndarray]:
        """The rotation matrices and locations that give it its pose."""
        (turn, head), (carried_turn, carried_head, shift_axes) = self.pose(bone), self._carried(bone)
        axes = self.rig.axes[bone]
        return axes.T @ carried_turn.swapaxes(1, 2) @ turn @ axes, rotate(
            shift_axes.swapaxes(1, 2), head - carried_head
        )

    def _carried(self, bone: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Its turn and head with its channels at rest, and the axes of its location."""
        rig, carrier = self.rig, int(self.rig.carriers[bone])
        turn = carriers_turn = self.pose(carrier)[0]
        if not rig.inherits_rotation[bone] and carrier == rig.parents[bone]:
            turn = self._unmoved[0]
        if bone in rig.shares:
            other, share = rig.shares[bone]
            turn = between(turn, self.pose(other)[0] @ rig.axes[other] @ rig.axes[bone].T, share)
        shift_axes = rig.axes[bone] if rig.local_location[bone] else rig.axes[carrier] if carrier >= 0 else np.eye(3)
        head = self.carry(carrier, rig.heads[bone])
        if bone in rig.aims:
            turn = arc(turn @ rig.axes[bone, :, 1], self.pose(rig.aims[bone])[1] - head) @ turn
        return turn, head, carriers_turn @ shift_axes


def between(start: np.ndarray, end: np.ndarray, share: float) -> np.ndarray:
    """Rotations (..., 3, 3) a share of the way from some to others."""
    turn = Rotation.from_matrix(end @ start.swapaxes(-1, -2), assume_valid=True).as_rotvec()
    return Rotation.from_rotvec(share * turn).as_matrix() @ start
