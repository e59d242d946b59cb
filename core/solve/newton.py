"""Gauss-Newton. Costs tie only samples up to two apart, so the system is banded, and its time linear in the samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import solveh_banded

from .costs import AngleCost, Cost, JacobianCost, PointCost, Term
from .parameters import ROOT_UNKNOWNS, Pose

WIDEST = 3  # consecutive samples that one cost may tie
_DAMPING = 1.0
_LONGEST_TURN = 0.5  # radians in one step, past which its linear model means little
_MOST_STEPS = 10
_STEP_SHARES = 1, 0.5, 0.2
_CONVERGED = 0.03  # the share by which a step changes the cost


@dataclass(frozen=True)
class Solution:
    pose: Pose
    costs: list[float]  # at first, and after each step
    converged: bool


def minimise(pose: Pose, terms: Sequence[Term]) -> Solution:
    """From a first guess. Robust weights and active limits are found anew at each step."""
    costs = [term(pose) for term in terms]
    values = [_total(costs)]
    for _ in range(_MOST_STEPS):
        step = _limited(newton_step(pose, costs))
        # A step knows nothing of the floor and the limits that it will cross. Shorten it until it does some good.
        for share in _STEP_SHARES:
            moved = pose.moved(share * step)
            costs = [term(moved) for term in terms]
            if _total(costs) < values[-1]:
                break
        pose = moved
        values.append(_total(costs))
        if abs(values[-2] - values[-1]) <= _CONVERGED * values[-1] + 1e-9:
            return Solution(pose, values, converged=True)
    return Solution(pose, values, converged=False)


def newton_step(pose: Pose, costs: Iterable[Cost]) -> np.ndarray:
    """The change of the unknowns (samples, unknowns) that minimises the linearised costs."""
    equations = _NormalEquations(pose.jacobian)
    for cost in costs:
        equations.add(cost)
    return equations.solve()


def shared_step(
    pose: Pose, costs: Iterable[Cost], by_shared: np.ndarray, precision: np.ndarray, shared: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The change of each sample's unknowns, and of some (shared,) that all samples have in common.

    `by_shared` (samples, points, 3, shared) is how the points move with those. They now have the values `shared`, and
    are held to zero by `precision` (shared, shared). No cost may tie samples, so each is eliminated by itself (Schur).
    """
    costs = list(costs)
    if any(len(cost.residual) < len(pose.root) for cost in costs):
        raise ValueError("with shared unknowns, no cost may tie samples")
    equations = _NormalEquations(np.concatenate([pose.jacobian, by_shared], -1))
    for cost in costs:
        equations.add(cost)
    matrices, gradients = equations.of_each_sample()
    own = pose.jacobian.shape[-1]
    solved = np.linalg.solve(matrices[:, :own, :own], np.dstack([matrices[:, :own, own:], gradients[:, :own]]))
    reduced = (np.dstack([matrices[:, own:, own:], gradients[:, own:]]) - matrices[:, own:, :own] @ solved).sum(0)
    change = -np.linalg.solve(reduced[:, :-1] + precision, reduced[:, -1] + precision @ shared)
    return _limited(-solved @ np.append(change, 1)), change


def _total(costs: Iterable[Cost]) -> float:
    return sum(cost.value() for cost in costs)


def _limited(step: np.ndarray) -> np.ndarray:
    return np.c_[step[:, :ROOT_UNKNOWNS], step[:, ROOT_UNKNOWNS:].clip(-_LONGEST_TURN, _LONGEST_TURN)]


class _NormalEquations:
    """Costs on points are summed in the points' own space, and go through the Jacobian once, which is quicker."""

    def __init__(self, jacobian: np.ndarray) -> None:
        samples, points, _, unknowns = jacobian.shape
        self._jacobian = jacobian
        self._gradient = np.zeros((samples, unknowns))
        self._diagonal = np.full((samples, unknowns), _DAMPING)
        # A sample's rows of the matrix, from its own first column on. The last block is padding for `_band`.
        self._blocks = np.zeros((samples, unknowns, WIDEST + 1, unknowns))
        self._force = np.zeros((samples, points, 3))
        self._ties = np.zeros((WIDEST, samples, points, points))  # between a sample's points and a later one's
        self._stiffness = np.zeros((samples, points, 3, 3))  # of single points, where it depends on the direction

    def add(self, cost: Cost) -> None:
        if isinstance(cost, AngleCost):
            self._require_rows(cost, 1)
            angles = slice(ROOT_UNKNOWNS, ROOT_UNKNOWNS + cost.residual.shape[1])
            self._gradient[:, angles] += cost.weight * cost.residual
            self._diagonal[:, angles] += cost.weight
        elif isinstance(cost, JacobianCost):
            self._require_rows(cost, len(cost.jacobians))
            weighted = [cost.weight[..., None] * jacobian for jacobian in cost.jacobians]
            self._add_products(cost.residual, cost.jacobians, weighted)
        elif isinstance(cost, PointCost):
            self._require_rows(cost, len(cost.stencil))
            self._add_point_cost(cost)
        else:
            raise TypeError(f"the solver takes no cost of the type {type(cost).__name__}")

    def solve(self) -> np.ndarray:
        self._carry_to_unknowns()
        gradient = self._gradient.ravel()
        step = solveh_banded(self._band(), -gradient, overwrite_ab=True, lower=True, check_finite=False)
        return step.reshape(self._gradient.shape)

    def of_each_sample(self) -> tuple[np.ndarray, np.ndarray]:
        """The matrix's blocks on the diagonal (samples, unknowns, unknowns), and the gradient (samples, unknowns)."""
        self._carry_to_unknowns()
        return self._blocks[:, :, 0] + self._diagonal[..., None] * np.eye(self._diagonal.shape[1]), self._gradient

    def _require_rows(self, cost: Cost, width: int) -> None:
        if not 1 <= width <= WIDEST:
            raise ValueError(f"a cost may tie 1 to {WIDEST} consecutive samples, not {width}")
        rows = len(self._gradient) + 1 - width
        if not len(cost.residual) == len(cost.weight) == rows:
            raise ValueError(f"a cost that ties {width} of {len(self._gradient)} samples needs {rows} rows")

    def _add_point_cost(self, cost: PointCost) -> None:
        rows = len(cost.residual)
        if cost.weight.ndim == 2:
            pushed = cost.mix.T @ cost.weighted_residual()
            tied = np.tensordot(cost.weight, cost.mix[:, :, None] * cost.mix[:, None], 1)
            for first, share in enumerate(cost.stencil):
                self._force[first : first + rows] += share * pushed
                for apart, other in enumerate(cost.stencil[first:]):
                    self._ties[apart, first : first + rows] += share * other * tied
        elif len(cost.stencil) == 1 and np.count_nonzero(cost.mix, axis=1).max() <= 1:
            mix = cost.stencil[0] * cost.mix
            self._force += mix.T @ cost.weighted_residual()
            self._stiffness += (mix.T**2 @ cost.weight.reshape(rows, -1, 9)).reshape(self._stiffness.shape)
        else:
            samples, points, _, unknowns = self._jacobian.shape
            mixed = (cost.mix @ self._jacobian.reshape(samples, points, -1)).reshape(samples, -1, 3, unknowns)
            jacobians = [share * mixed[first : first + rows] for first, share in enumerate(cost.stencil)]
            self._add_products(
                cost.residual.reshape(rows, -1),
                [jacobian.reshape(rows, -1, unknowns) for jacobian in jacobians],
                [(cost.weight @ jacobian).reshape(rows, -1, unknowns) for jacobian in jacobians],
            )

    def _add_products(
        self, residual: np.ndarray, jacobians: Sequence[np.ndarray], weighted: Sequence[np.ndarray]
    ) -> None:
        """`residual` is (rows, numbers). The Jacobians, plain and times the weight, are (rows, numbers, unknowns)."""
        for first, own in enumerate(weighted):
            samples = slice(first, first + len(residual))
            self._gradient[samples] += (residual[:, None] @ own)[:, 0]
            for apart, other in enumerate(jacobians[first:]):
                self._blocks[samples, :, apart] += own.swapaxes(1, 2) @ other

    def _carry_to_unknowns(self) -> None:
        samples, points, _, unknowns = self._jacobian.shape
        flat = self._jacobian.reshape(samples, -1, unknowns)
        self._gradient += (self._force.reshape(samples, 1, -1) @ flat)[:, 0]
        for apart in range(min(WIDEST, samples)):
            count = samples - apart
            later = self._jacobian[apart:]
            pulled = (self._ties[apart, :count] @ later.reshape(count, points, -1)).reshape(later.shape)
            if apart == 0:
                pulled += self._stiffness @ self._jacobian
            self._blocks[:count, :, apart] += flat[:count].swapaxes(1, 2) @ pulled.reshape(count, -1, unknowns)

    def _band(self) -> np.ndarray:
        """The matrix in LAPACK's banded form: each of its rows, from the diagonal on, becomes a column."""
        samples, unknowns = self._gradient.shape
        by_sample, by_row, _, by_column = self._blocks.strides
        shape = samples, unknowns, WIDEST * unknowns
        band = as_strided(self._blocks, shape, (by_sample, by_row + by_column, by_column)).copy()
        band[..., 0] += self._diagonal
        return band.reshape(samples * unknowns, -1).T
