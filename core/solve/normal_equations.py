"""The normal equations of linearised costs. Costs tie only samples up to two apart, so their matrix is banded."""

from collections.abc import Iterable

import numpy as np

from ..base.banded import BandedMatrix
from .costs import AngleCost, Cost, JacobianCost, PointCost
from .parameters import ROOT_UNKNOWNS

WIDEST = 3  # consecutive samples that one cost may tie
_DAMPING = 1.0
_ROUNDING = 4  # times the precision's epsilon: the share by which the diagonal grows, to outweigh rounding errors


def normal_equations(jacobian: np.ndarray, costs: Iterable[Cost]) -> tuple[BandedMatrix, np.ndarray]:
    """The damped matrix, in the precision of `jacobian` (samples, points, 3, unknowns), and the gradient.

    Costs on points are summed in the points' own space, and go through the Jacobian once, which is quicker.
    """
    samples, _, _, unknowns = jacobian.shape
    costs = [cost for cost in costs if _checked(cost, samples).weight.any()]
    matrix = BandedMatrix(samples, unknowns, WIDEST, jacobian.dtype)
    gradient = _set_point_costs(matrix, jacobian, [cost for cost in costs if isinstance(cost, PointCost)])
    diagonal = np.full((samples, unknowns), _DAMPING)
    for cost in costs:
        if isinstance(cost, AngleCost):
            angles = slice(ROOT_UNKNOWNS, ROOT_UNKNOWNS + cost.residual.shape[1])
            gradient[:, angles] += cost.weight * cost.residual
            diagonal[:, angles] += cost.weight
        elif isinstance(cost, JacobianCost):
            _add_jacobian_cost(matrix, gradient, cost)
    matrix.diagonal[:] = (matrix.diagonal + diagonal) * (1 + _ROUNDING * np.finfo(jacobian.dtype).eps)
    return matrix, gradient


def _checked(cost: Cost, samples: int) -> Cost:
    if not isinstance(cost, Cost):
        raise TypeError(f"the solver takes no cost of the type {type(cost).__name__}")
    if not 1 <= cost.width <= WIDEST:
        raise ValueError(f"a cost may tie 1 to {WIDEST} consecutive samples, not {cost.width}")
    rows = samples + 1 - cost.width
    if not len(cost.residual) == len(cost.weight) == rows:
        raise ValueError(f"a cost that ties {cost.width} of {samples} samples needs {rows} rows")
    return cost


def _set_point_costs(matrix: BandedMatrix, jacobian: np.ndarray, costs: list[PointCost]) -> np.ndarray:
    """Fills the matrix, and gives their gradient (samples, unknowns)."""
    samples, points, _, unknowns = jacobian.shape
    force = np.zeros((samples, points, 3))
    stiffnesses = [_Stiffness(samples - apart, points, jacobian.dtype) for apart in range(min(WIDEST, samples))]
    for cost in costs:
        pushed = cost.mix.T @ cost.weighted_residual()
        for first, share in enumerate(cost.stencil):
            force[first : first + len(pushed)] += share * pushed
        for apart in range(cost.width):
            stiffnesses[apart].add(cost.mix, _weight_between(cost, apart))

    flat = jacobian.reshape(samples, -1, unknowns)
    for apart, stiffness in enumerate(stiffnesses):
        count = samples - apart
        pulled = stiffness.times(jacobian[apart:]).reshape(count, -1, unknowns)
        np.matmul(flat[:count].swapaxes(1, 2), pulled, out=matrix.blocks[apart, :count])
    return (force.reshape(samples, 1, -1).astype(jacobian.dtype) @ flat)[:, 0].astype(float)


def _weight_between(cost: PointCost, apart: int) -> np.ndarray:
    """(samples - apart, sums, ...): by which it ties each sample to a later one, over all places of its stencil."""
    if cost.stencil == (1,):
        return cost.weight
    rows = len(cost.weight)
    total = np.zeros((rows + cost.width - 1 - apart, *cost.weight.shape[1:]))
    for first, (share, later_share) in enumerate(zip(cost.stencil, cost.stencil[apart:])):
        total[first : first + rows] += share * later_share * cost.weight
    return total


def _add_jacobian_cost(matrix: BandedMatrix, gradient: np.ndarray, cost: JacobianCost) -> None:
    rows = np.flatnonzero(cost.weight.any(1))
    jacobians = [jacobian[rows].astype(matrix.blocks.dtype) for jacobian in cost.jacobians]
    weight = cost.weight[rows, :, None].astype(matrix.blocks.dtype)
    for first, jacobian in enumerate(jacobians):
        weighted = weight * jacobian
        gradient[rows + first] += np.einsum("rn,rnu->ru", cost.residual[rows], weighted)
        for apart, later in enumerate(jacobians[first:]):
            matrix.blocks[apart, rows + first] += weighted.swapaxes(1, 2) @ later


class _Stiffness:
    """How the points of each sample are tied to those of one other. Each kind of tie is kept in its cheapest form."""

    def __init__(self, samples: int, points: int, dtype: np.dtype) -> None:
        self._dtype = dtype
        self._of_points = np.zeros((samples, points), dtype)  # each with itself, alike in all directions
        self._between_points: list[np.ndarray] = []  # (samples, points, points), alike in all directions
        self._directed_points: list[np.ndarray] = []  # (samples, points, 3, 3)
        self._directed_sums: list[tuple[np.ndarray, np.ndarray]] = []  # a mix, and weights (samples, sums, 3, 3)

    def add(self, mix: np.ndarray, weight: np.ndarray) -> None:
        """As in `PointCost`, with a weight for each sample."""
        mix = mix.astype(self._dtype)
        weight = weight.astype(self._dtype)
        picks_points = np.count_nonzero(mix, axis=1).max() <= 1
        is_directed = weight.ndim == 4
        if picks_points and is_directed:
            of_points = mix.T**2 @ weight.reshape(len(weight), -1, 9)
            self._directed_points.append(of_points.reshape(len(weight), -1, 3, 3))
        elif is_directed:
            self._directed_sums.append((mix, weight))
        elif picks_points:
            self._of_points += weight @ mix**2
        else:
            self._between_points.append(np.tensordot(weight, mix[:, :, None] * mix[:, None], 1))

    def times(self, jacobian: np.ndarray) -> np.ndarray:
        """(samples, points, 3 * unknowns), from the other samples' `jacobian` (samples, points, 3, unknowns)."""
        samples, points, _, unknowns = jacobian.shape
        by_point = jacobian.reshape(samples, points, -1)
        if self._between_points:
            ties = sum(self._between_points, self._of_points[..., None] * np.eye(points, dtype=self._dtype))
            pulled = ties @ by_point
        else:
            pulled = np.einsum("sp,spn->spn", self._of_points, by_point)
        if self._directed_points:
            pulled += (sum(self._directed_points) @ jacobian).reshape(pulled.shape)
        if self._directed_sums:
            mixes, weights = zip(*self._directed_sums)
            mix = np.concatenate(mixes)
            mixed = (mix @ by_point).reshape(samples, len(mix), 3, unknowns)
            pulled += mix.T @ (np.concatenate(weights, 1) @ mixed).reshape(samples, len(mix), -1)
        return pulled
