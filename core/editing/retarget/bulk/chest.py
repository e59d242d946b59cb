"""Between the armature's space and the chest's, in which the arms are fitted."""

from dataclasses import dataclass, replace

import numpy as np

from ....base.geometry import rotate
from ....base.products import product
from ....model.armature import Posing
from .chains import Moved
from .costs import Touch
from .hands import PosedHand


@dataclass(frozen=True)
class Chest:
    """Its origin is between the shoulders, with the chest's left, back and up, in arm lengths."""

    origin: np.ndarray  # (frames, 3) in the armature's space
    axes: np.ndarray  # (frames, 3, 3)
    unit: float

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        """(frames, 3), from the armature's axes."""
        return rotate(self.axes.swapaxes(1, 2), vectors)

    def point(self, points: np.ndarray) -> np.ndarray:
        """(frames, 3), from the armature's space."""
        return self.directions(points - self.origin) / self.unit

    def points(self, points: np.ndarray) -> np.ndarray:
        """(frames, n, 3), from the armature's space."""
        return (points - self.origin[:, None]) @ self.axes / self.unit

    def touches(self, touches: list[Touch]) -> list[Touch]:
        """From the armature's space, without those that never count."""
        return [
            replace(
                touch,
                points={arm: self.point(point) for arm, point in touch.points.items()},
                goal=self.point(touch.goal) if len(touch.points) == 1 else self.directions(touch.goal) / self.unit,
            )
            for touch in touches
            if touch.weights.any()
        ]

    def moved_hand(self, hand: PosedHand, moved: Moved) -> PosedHand:
        """A hand of the armature's space, after a move in this one."""
        wrist = self.origin + self.unit * rotate(self.axes, moved.apply(self.point(hand.wrist)))
        rotation = self._in_armature(moved.rotation)
        outline = wrist[:, None] + (hand.outline - hand.wrist[:, None]) @ rotation.swapaxes(1, 2)
        return PosedHand(hand.shape, wrist, rotate(rotation, hand.reach), outline)

    def turn(self, posing: Posing, bones: list[int], rotations: np.ndarray) -> None:
        """Turn bones further, by rotations (frames, 3, 3) in this space."""
        turn = self._in_armature(rotations)
        for bone in set(bones) & set(posing.rotations):
            posing.rotations[bone] = product(turn, posing.rotations[bone])

    def _in_armature(self, rotations: np.ndarray) -> np.ndarray:
        return product(product(self.axes, rotations), self.axes.swapaxes(1, 2))
