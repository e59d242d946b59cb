"""Gauss-Newton, in a time that is linear in the samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .costs import Cost, Term
from .normal_equations import normal_equations
from .parameters import ROOT_UNKNOWNS, Pose

_LONGEST_TURN = 0.5  # radians in one step, past which its linear model means little
_MOST_STEPS = 10
_STEP_SHARES = 1, 0.5, 0.2
_CONVERGED = 0.03  # the share by which a step changes the cost


@dataclass(frozen=True)
class Solution:
    pose: Pose
    costs: list[float]  # at first, and after each step
    converged: bool


def minimise(pose: Pose, terms: Sequence[Term], dtype: type = np.float64) -> Solution:
    """From a first guess. Robust weights and active limits are found anew at each step. `dtype` is the steps'."""
    costs = [term(pose) for term in terms]
    values = [_total(costs)]
    for _ in range(_MOST_STEPS):
        step = _limited(newton_step(pose, costs, dtype))
        # A step knows nothing of the floor and the limits that it will cross. Shorten it until it does some good.
        for share in _STEP_SHARES:
            moved = pose.moved(share * step)
            costs = [term(moved) for term in terms]
            value = _total(costs)
            if value < values[-1]:
                break
        pose = moved
        values.append(value)
        if abs(values[-2] - values[-1]) <= _CONVERGED * values[-1] + 1e-9:
            return Solution(pose, values, converged=True)
    return Solution(pose, values, converged=False)


def newton_step(pose: Pose, costs: Iterable[Cost], dtype: type = np.float64) -> np.ndarray:
    """The change of the unknowns (samples, unknowns) that minimises the linearised costs.

    Single precision takes half the time, but loses weights that are under a millionth of the largest.
    """
    matrix, gradient = normal_equations(pose.jacobian(dtype), costs)
    return matrix.solve(-gradient).astype(float)


def shared_step(
    pose: Pose, costs: Iterable[Cost], by_shared: np.ndarray, precision: np.ndarray, shared: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The change of each sample's unknowns, and of some (shared,) that all samples have in common.

    `by_shared` (samples, points, 3, shared) is how the points move with those. They now have the values `shared`, and
    are held to zero by `precision` (shared, shared). No cost may tie samples, so each is eliminated by itself (Schur).
    """
    costs = list(costs)
    if any(cost.width > 1 for cost in costs):
        raise ValueError("with shared unknowns, no cost may tie samples")
    jacobian = pose.jacobian()
    own = jacobian.shape[-1]
    matrix, gradient = normal_equations(np.concatenate([jacobian, by_shared], -1), costs)
    rows = np.dstack([matrix.blocks[0], gradient])  # of each sample's equations, with the gradient as the last column
    eliminated = np.linalg.solve(rows[:, :own, :own], rows[:, :own, own:])
    reduced = (rows[:, own:, own:] - rows[:, own:, :own] @ eliminated).sum(0)
    change = -np.linalg.solve(reduced[:, :-1] + precision, reduced[:, -1] + precision @ shared)
    return _limited(-eliminated @ np.append(change, 1)), change


def _total(costs: Iterable[Cost]) -> float:
    return sum(cost.value() for cost in costs)


def _limited(step: np.ndarray) -> np.ndarray:
    return np.c_[step[:, :ROOT_UNKNOWNS], step[:, ROOT_UNKNOWNS:].clip(-_LONGEST_TURN, _LONGEST_TURN)]
