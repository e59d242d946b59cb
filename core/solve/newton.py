"""Gauss-Newton steps. Costs tie only samples up to two apart, so the system is banded and its cost linear."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import solveh_banded

from ..base.geometry import rotate
from .parameters import Pose, Rig

POSITION, VELOCITY, ACCELERATION = (1.0,), (-1.0, 1.0), (1.0, -2.0, 1.0)
_REACH = len(ACCELERATION)
_DAMPING = 1.0


@dataclass(frozen=True)
class Pull:
    """The cost `weight * |residual|^2` on weighted sums of points, combined over time by a stencil."""

    mix: np.ndarray  # (n, points) the share of each point in each sum
    stencil: tuple[float, ...]
    residual: np.ndarray  # (samples + 1 - len(stencil), n, 3)
    weight: np.ndarray  # (samples + 1 - len(stencil), n), or for positions matrices (samples, n, 3, 3)


@dataclass(frozen=True)
class Twist:
    """The cost `weight * residual^2` on the rig's turns, both (samples, turns)."""

    residual: np.ndarray
    weight: np.ndarray


def newton_step(rig: Rig, pose: Pose, costs: Iterable[Pull | Twist]) -> np.ndarray:
    """The change of the unknowns (samples, unknowns) that minimises the costs, to first order."""
    jacobian = rig.jacobian(pose)
    samples, points, _, unknowns = jacobian.shape
    force = np.zeros((samples, points, 3))
    ties = np.zeros((_REACH, samples, points, points))  # between a sample's points and those of a later one
    stiffness = np.zeros((samples, points, 3, 3))  # of single points, where it depends on the direction
    gradient, diagonal = np.zeros((samples, unknowns)), np.full((samples, unknowns), _DAMPING)
    for cost in costs:
        if isinstance(cost, Twist):
            gradient[:, 3:] += cost.weight * cost.residual
            diagonal[:, 3:] += cost.weight
        elif cost.weight.ndim == 4:
            force += cost.mix.T @ rotate(cost.weight, cost.residual)
            stiffness[:, cost.mix.argmax(1)] += cost.weight
        else:
            pushed = cost.mix.T @ (cost.weight[..., None] * cost.residual)
            tied = np.tensordot(cost.weight, cost.mix[:, :, None] * cost.mix[:, None], 1)
            for first, share in enumerate(cost.stencil):
                force[first : first + len(tied)] += share * pushed
                for apart, other in enumerate(cost.stencil[first:]):
                    ties[apart, first : first + len(tied)] += share * other * tied

    flat = jacobian.reshape(samples, -1, unknowns)
    gradient += (force.reshape(samples, 1, -1) @ flat)[:, 0]
    # Row r of `blocks[s]` is the matrix's row for unknown r of sample s, from that sample's first column on.
    blocks = np.zeros((samples, unknowns, (_REACH + 1) * unknowns))
    for apart in range(_REACH):
        pulled = ties[apart, : samples - apart] @ jacobian[apart:].reshape(samples - apart, points, -1)
        pulled = pulled.reshape(jacobian[apart:].shape)
        if apart == 0:
            pulled += stiffness @ jacobian
        block = flat[: samples - apart].swapaxes(1, 2) @ pulled.reshape(flat[apart:].shape)
        blocks[: samples - apart, :, apart * unknowns : (apart + 1) * unknowns] = block
    by_sample, by_row, by_column = blocks.strides
    band = as_strided(blocks, (samples, unknowns, _REACH * unknowns), (by_sample, by_row + by_column, by_column)).copy()
    band[..., 0] += diagonal
    lower = band.reshape(samples * unknowns, -1).T
    step = solveh_banded(lower, -gradient.ravel(), overwrite_ab=True, lower=True, check_finite=False)
    return step.reshape(samples, unknowns)
