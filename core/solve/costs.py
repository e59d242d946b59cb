"""The kinds of cost that the solver takes. Each is a sum of weighted squares, linearised at one pose.

A cost may tie a sample to its neighbours through a *stencil*, which weighs consecutive samples. Its arrays then have
one row for each place of the stencil: `samples + 1 - len(stencil)`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import dot, rotate
from .parameters import Pose

POSITION = (1.0,)
VELOCITY = (-1.0, 1.0)
ACCELERATION = (1.0, -2.0, 1.0)


@dataclass(frozen=True)
class PointCost:
    """On vectors that are weighted sums of the body's points."""

    mix: np.ndarray  # (sums, points) the share of each point in each sum
    stencil: tuple[float, ...]
    residual: np.ndarray  # (rows, sums, 3)
    weight: np.ndarray  # (rows, sums), or matrices (rows, sums, 3, 3) where it depends on the direction

    @property
    def width(self) -> int:
        """How many consecutive samples it ties."""
        return len(self.stencil)

    def weighted_residual(self) -> np.ndarray:
        """(rows, sums, 3)"""
        if self.weight.ndim == 4:
            return rotate(self.weight, self.residual)
        return self.weight[..., None] * self.residual

    def value(self) -> float:
        return float(np.vdot(self.residual, self.weighted_residual()))


@dataclass(frozen=True)
class AngleCost:
    """On the joints' angles, each by itself."""

    residual: np.ndarray  # (samples, angles)
    weight: np.ndarray  # (samples, angles)
    width = 1

    def value(self) -> float:
        return float((self.weight * self.residual**2).sum())


@dataclass(frozen=True)
class JacobianCost:
    """On any numbers, with their own derivatives by the unknowns of up to three consecutive samples."""

    residual: np.ndarray  # (rows, numbers)
    weight: np.ndarray  # (rows, numbers)
    jacobians: tuple[np.ndarray, ...]  # each (rows, numbers, unknowns); row r of the k-th is by sample r + k

    @property
    def width(self) -> int:
        return len(self.jacobians)

    def value(self) -> float:
        return float((self.weight * self.residual**2).sum())


Cost = PointCost | AngleCost | JacobianCost
Term = Callable[[Pose], Cost]


def weighted(term: Term, shares: np.ndarray) -> Term:
    """A term on single samples, which counts by these `shares` (samples,)."""

    def cost(pose: Pose) -> Cost:
        whole = term(pose)
        return replace(whole, weight=whole.weight * shares.reshape(-1, *[1] * (whole.weight.ndim - 1)))

    return cost


def robust_weight(residual: np.ndarray, sigma: np.ndarray | float) -> np.ndarray:
    """The weight (...) on vectors (..., 3) at which their cost grows only linearly beyond `sigma` (Charbonnier)."""
    return 1 / (sigma * np.sqrt(sigma**2 + dot(residual, residual)))


def along(directions: np.ndarray) -> np.ndarray:
    """The matrices (..., 3, 3) that keep a vector's part along unit `directions` (..., 3), to weigh only that."""
    return np.einsum("...i,...j->...ij", directions, directions)


def across(directions: np.ndarray) -> np.ndarray:
    """Likewise for its part at right angles to them."""
    return np.eye(3) - along(directions)
