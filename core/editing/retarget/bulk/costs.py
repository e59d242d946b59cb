"""What a change of the arms costs, as normal equations for each frame. See `chains` for the units.

A limb's points are homogeneous rows (x, y, z, 1), so that one product takes them anywhere.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....base.geometry import rotate
from ....base.products import product
from .chains import ARMS, SIZE, Moved
from .solids import Solid

_CLEARANCE = 0.008  # arm lengths that a limb keeps from a solid, for what lies between the points of its outline
_NEAR = 0.03  # arm lengths from a solid, within which a point already slows the steps towards it
_DEEP = 0.05  # arm lengths, beyond which a deeper point pushes no harder
_SHARES = 0.15, 0.4  # a bone's share in moving a solid's surface, from which it starts to count, and counts in full


@dataclass(frozen=True)
class Equations:
    """Of a sum of squares on each frame, at one change."""

    hessians: np.ndarray  # (frames, SIZE, SIZE)
    gradients: np.ndarray  # (frames, SIZE)
    costs: np.ndarray  # (frames,)

    @classmethod
    def empty(cls, frames: int) -> "Equations":
        return cls(np.zeros((frames, SIZE, SIZE)), np.zeros((frames, SIZE)), np.zeros(frames))

    def __getitem__(self, frames: slice) -> "Equations":
        """A view: what is added to it is added to these."""
        return Equations(self.hessians[frames], self.gradients[frames], self.costs[frames])

    def add(
        self,
        frames: slice | np.ndarray,
        columns: slice,
        residuals: np.ndarray,
        jacobians: np.ndarray,
        weights: np.ndarray,
    ) -> None:
        """On some frames. `residuals` are (frames, n), `jacobians` (frames, n, columns), and `weights` (frames,)."""
        weighted = weights[:, None, None] * jacobians.swapaxes(1, 2)
        self.hessians[frames, columns, columns] += product(weighted, jacobians)
        self.gradients[frames, columns] += rotate(weighted, residuals)
        self.costs[frames] += weights * (residuals**2).sum(1)

    def add_diagonal(self, residuals: np.ndarray, weights: np.ndarray) -> None:
        """For residuals (frames, SIZE) that each follow one number of the change."""
        np.einsum("fii->fi", self.hessians)[:] += weights
        self.gradients[:] += weights * residuals
        self.costs[:] += (weights * residuals**2).sum(1)

    def add_pushes(self, pushes: "Pushes", columns: slice, twists: np.ndarray, weight: float) -> None:
        """`twists` (frames, 6, ARM_SIZE) are those of the limb that is pushed, and `columns` are its arm's."""
        frames = pushes.frames
        twists = twists[frames]
        weighted = weight * twists.swapaxes(1, 2)
        self.hessians[frames, columns, columns] += product(weighted, product(pushes.stiffness, twists))
        self.gradients[frames, columns] -= rotate(weighted, pushes.wrenches)
        self.costs[:] += weight * pushes.depths**2


class Contacts(NamedTuple):
    """The points of a limb that an obstacle is near to, a row for each."""

    frames: np.ndarray  # (n,)
    points: np.ndarray  # (n, 3)
    normals: np.ndarray  # (n, 3)
    gaps: np.ndarray  # (n,)
    shares: np.ndarray  # (n,) by which each counts


class Pushes:
    """What obstacles do to one rigid limb: a force and a torque, and how these change as it moves."""

    frames: np.ndarray  # (n,) on which any is near
    wrenches: np.ndarray  # (n, 6)
    stiffness: np.ndarray  # (n, 6, 6)
    depths: np.ndarray  # (all frames,) of its deepest point

    def __init__(self, frame_count: int, contacts: list[Contacts]) -> None:
        joined = Contacts(*map(np.concatenate, zip(_NO_CONTACTS, *contacts)))
        order = joined.frames.argsort(kind="stable")
        frames, points, normals, gaps, shares = (values.take(order, 0) for values in joined)
        depths = (_CLEARANCE - gaps).clip(0)
        nearness = (1 - (gaps - _CLEARANCE) / _NEAR).clip(0, 1) ** 2
        weights = shares * nearness * _DEEP / depths.clip(_DEEP)
        directions = np.concatenate([normals.T, np.cross(points.T, normals.T, axis=0)])  # (6, rows)
        weighted = weights * directions

        starts = np.flatnonzero(np.diff(frames, prepend=-1))
        self.frames = frames[starts]
        self.wrenches = np.add.reduceat(depths * weighted, starts, 1).T
        self.stiffness = np.add.reduceat(weighted[:, None] * directions, starts, 2).transpose(2, 0, 1)
        self.depths = np.zeros(frame_count)
        self.depths[self.frames] = np.maximum.reduceat(depths * shares, starts)


_NO_CONTACTS = Contacts(
    np.zeros(0, int), np.zeros((0, 3), "f4"), np.zeros((0, 3), "f4"), np.zeros(0, "f4"), np.zeros(0)
)


@dataclass(frozen=True)
class Obstacle:
    """The part of a solid that one bone moves."""

    solid: Solid
    shares: np.ndarray  # (cells,) the bone's
    near_cells: np.ndarray  # (cells,) whether it may push a point that lies in each
    to_grid: np.ndarray  # (frames, 4, 3) from homogeneous rows into the solid's cells
    unit: float  # an arm's length, in the solid's units

    @classmethod
    def of(cls, solid: Solid, shares: np.ndarray, to_grid: np.ndarray, unit: float) -> "Obstacle":
        is_near = solid.field[..., 0].ravel() < (_CLEARANCE + _NEAR) * unit + solid.cell
        return cls(solid, shares, is_near & (shares > _SHARES[0]), to_grid, unit)

    def gaps(self, points: np.ndarray) -> np.ndarray:
        """(frames, n): how far points (frames, n, 4) are from it. Infinite where another bone moves the surface."""
        distances, _, cells = self.solid.look_up(product(points, self.to_grid))
        return np.where(self.shares.take(cells) > _SHARES[0], distances / self.unit, np.inf)

    def contacts(self, points: np.ndarray, radius: float) -> Contacts:
        """With a limb's points (frames, n, 4), which are within `radius` of their first."""
        distances, _, _ = self.solid.look_up(product(points[:, :1], self.to_grid))
        frames = np.flatnonzero(distances[:, 0] / self.unit < radius + _NEAR)
        if not len(frames):
            return _NO_CONTACTS
        points = points.take(frames, 0)
        places = product(points, self.to_grid.take(frames, 0))
        _, cells = self.solid.cells_at(places)
        candidates = np.flatnonzero(self.near_cells.take(cells))

        distances, gradients, cells = self.solid.look_up(places.reshape(-1, 3).take(candidates, 0))
        near = distances < (_CLEARANCE + _NEAR) * self.unit
        pushed = candidates[near]
        their_frames = frames[pushed // points.shape[1]]
        normals = rotate(self.to_grid.take(their_frames, 0)[:, :3], gradients[near]) * (self.solid.cell / self.unit)
        counted = np.interp(self.shares[cells[near]], _SHARES, [0, 1])
        their_points = points.reshape(-1, 4).take(pushed, 0)[:, :3]
        return Contacts(their_frames, their_points, normals, distances[near] / self.unit, counted)


@dataclass(frozen=True)
class Floor:
    planes: np.ndarray  # (frames, 4): its normal, and minus how far along that it is

    def gaps(self, points: np.ndarray) -> np.ndarray:
        """(frames, n): how far points (frames, n, 4) are over it."""
        return (points @ self.planes[..., None])[..., 0]

    def contacts(self, points: np.ndarray, radius: float) -> Contacts:
        """With a limb's points (frames, n, 4), which are within `radius` of their first."""
        frames = np.flatnonzero(self.gaps(points[:, :1]) < radius + _NEAR)
        gaps = Floor(self.planes[frames]).gaps(points[frames]) + _CLEARANCE  # they may lie on it, and keep none
        rows, columns = np.nonzero(gaps < _CLEARANCE + _NEAR)
        their_frames = frames[rows]
        normals = self.planes[their_frames, :3]
        return Contacts(
            their_frames, points[their_frames, columns, :3], normals, gaps[rows, columns], np.ones(len(rows))
        )


@dataclass(frozen=True)
class Touch:
    """A point of one hand belongs at a goal, or that far from a point of the other hand."""

    points: dict[int, np.ndarray]  # (frames, 3) by arm, before any change. Of two, the second is subtracted
    goal: np.ndarray  # (frames, 3)
    weights: np.ndarray  # (frames,)
    give: float  # arm lengths from the goal, beyond which it pulls no harder, as the goal may be out of reach

    def __getitem__(self, frames: slice | np.ndarray) -> "Touch":
        points = {arm: own[frames] for arm, own in self.points.items()}
        return Touch(points, self.goal[frames], self.weights[frames], self.give)

    def pull(self, hands: list[Moved], equations: Equations, strength: float) -> None:
        frames = np.flatnonzero(self.weights)
        if not len(frames):
            return
        residuals = -self.goal[frames]
        jacobians = {}
        for sign, (arm, points) in zip((1, -1), self.points.items()):
            hand = hands[arm][frames]
            moved = hand.apply(points[frames])
            residuals = residuals + sign * moved
            jacobians[arm] = sign * hand.jacobian(moved)
        arms = sorted(jacobians)
        columns = slice(ARMS[arms[0]].start, ARMS[arms[-1]].stop)
        yielding = self.give / np.linalg.norm(residuals, axis=1).clip(self.give)
        weights = strength * yielding * self.weights[frames]
        equations.add(frames, columns, residuals, np.dstack([jacobians[arm] for arm in arms]), weights)
