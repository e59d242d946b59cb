"""All that the search for the arms' change is given. See `chains` for the units."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ....base.products import product
from ...parts import in_parts
from .chains import ARMS, Arm, Moved, MovedArm, on_rows
from .costs import Floor, Obstacle, Pushes, Touch

LaterTouches = Callable[[list[Moved]], list[Touch]]  # their goals depend on where the two hands have found room


@dataclass(frozen=True)
class Limb:
    """A forearm or a hand, before any change."""

    arm: int
    is_hand: bool
    points: np.ndarray  # (frames, n, 4) its middle, and then its outline, whose first few are already spread all over
    radius: float  # within which they all are of its middle

    def carrier(self, arms: list[MovedArm]) -> Moved:
        return arms[self.arm].hand if self.is_hand else arms[self.arm].forearm

    def moved_points(self, arms: list[MovedArm]) -> np.ndarray:
        """(frames, n, 4)"""
        moved = self.carrier(arms)
        matrices = np.zeros((len(self.points), 4, 4), "f4")
        matrices[..., :3] = on_rows(moved.rotation, moved.offset)
        matrices[:, 3, 3] = 1
        return product(self.points, matrices)


@dataclass(frozen=True)
class ArmProblem:
    arms: list[Arm]  # left and right
    limbs: list[Limb]
    obstacles: list[Obstacle]
    floor: Floor | None
    touches: list[Touch]
    shoulders_yield: list[bool]
    fps: float
    held: np.ndarray  # (frames,) whether the change is settled already
    held_change: np.ndarray  # (frames, SIZE) what it is there

    @property
    def frame_count(self) -> int:
        return len(self.held)

    def moved(self, change: np.ndarray) -> list[MovedArm]:
        return [arm.moved(change[:, columns]) for arm, columns in zip(self.arms, ARMS)]

    def pushes(self, limb: Limb, arms: list[MovedArm]) -> Pushes:
        points = limb.moved_points(arms)
        obstacles: list[Obstacle | Floor] = [*self.obstacles, *filter(None, [self.floor])]
        return Pushes(len(points), [obstacle.contacts(points, limb.radius) for obstacle in obstacles])

    def holding(self, change: np.ndarray) -> np.ndarray:
        """The change (frames, SIZE), but for the held frames."""
        return np.where(self.held[:, None], self.held_change, change)

    def with_touches(self, later_touches: LaterTouches, change: np.ndarray) -> "ArmProblem":
        return replace(self, touches=self.touches + later_touches([arm.hand for arm in self.moved(change)]))

    def with_spread_points(self, count: int) -> "ArmProblem":
        """Each limb keeps only so many points, from all over it."""
        return replace(self, limbs=[replace(limb, points=limb.points[:, :count]) for limb in self.limbs])

    def with_nearest_points(self, count: int, change: np.ndarray) -> "ArmProblem":
        """On each frame, each limb keeps its middle and so many points: those that the change leaves the least room."""
        parts = in_parts(lambda frames: self[frames]._nearest_points(count, change[frames]), self.frame_count)
        limbs = [replace(limb, points=np.concatenate(points)) for limb, points in zip(self.limbs, zip(*parts))]
        return replace(self, limbs=limbs)

    def _nearest_points(self, count: int, change: np.ndarray) -> list[np.ndarray]:
        """(frames, 1 + count, 4) for each limb."""
        arms = self.moved(change)
        nearest = []
        for limb in self.limbs:
            points = limb.moved_points(arms)
            gaps = self.floor.gaps(points) if self.floor else np.full(points.shape[:2], np.inf)
            for obstacle in self.obstacles:
                gaps = np.minimum(gaps, obstacle.gaps(points))
            gaps[:, 0] = -np.inf
            kept = gaps.argsort(1, kind="stable")[:, : 1 + count]
            nearest.append(limb.points[np.arange(len(kept))[:, None], kept])
        return nearest

    def every(self, step: int) -> "ArmProblem":
        return replace(self[::step], fps=self.fps / step)

    def __getitem__(self, frames: slice | np.ndarray) -> "ArmProblem":
        return replace(
            self,
            arms=[arm[frames] for arm in self.arms],
            limbs=[replace(limb, points=limb.points[frames]) for limb in self.limbs],
            obstacles=[replace(obstacle, to_grid=obstacle.to_grid[frames]) for obstacle in self.obstacles],
            floor=self.floor and Floor(self.floor.planes[frames]),
            touches=[touch[frames] for touch in self.touches],
            held=self.held[frames],
            held_change=self.held_change[frames],
        )
