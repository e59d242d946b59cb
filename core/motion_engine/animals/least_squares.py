"""A Gauss-Newton step for unknowns that all pictures share, and others that drift from picture to picture."""

from dataclasses import dataclass

import numpy as np

from ..bordered import solve_bordered


@dataclass(frozen=True)
class DriftPrior:
    """A prior on unknowns (pictures, n) that should stay near zero, and change slowly."""

    sigmas: np.ndarray  # (n,) about zero
    drifts: np.ndarray  # (n,) the sigma of the change over one cycle
    steps: np.ndarray  # (pictures - 1,) cycles from each picture to the next
    weights: np.ndarray  # (pictures,) what each counts for

    @property
    def value_precisions(self) -> np.ndarray:
        """(pictures, n)"""
        return self.weights[:, None] / self.sigmas**2

    @property
    def change_precisions(self) -> np.ndarray:
        """(pictures - 1, n)"""
        return 1 / (self.steps[:, None] * self.drifts**2)

    def cost(self, values: np.ndarray) -> float:
        changes = np.diff(values, axis=0)
        return float((self.value_precisions * values**2).sum() + (self.change_precisions * changes**2).sum())


def newton_step(
    hessians: np.ndarray,
    gradients: np.ndarray,
    drift_prior: DriftPrior,
    own: np.ndarray,
    prior_residuals: np.ndarray,
    prior_jacobian: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The changes to each picture's `own` unknowns (pictures, n), and to the shared ones (m,).

    The pictures' Hessians (pictures, n + m, n + m) and gradients (pictures, n + m) have the own ones first. The prior
    on the shared ones has residuals (k,) and a Jacobian (k, m).
    """
    pictures, count = own.shape
    hessians = hessians * drift_prior.weights[:, None, None]
    gradients = gradients * drift_prior.weights[:, None]
    change_precisions = np.pad(drift_prior.change_precisions, [(1, 1), (0, 0)])
    pulls = change_precisions * np.pad(np.diff(own, axis=0), [(1, 1), (0, 0)])
    own_gradient = (gradients[:, :count] + drift_prior.value_precisions * own + pulls[:-1] - pulls[1:]).ravel()

    band = np.zeros((count + 1, pictures, count))  # the diagonal, and then each one below it
    for below in range(count):
        band[below, :, : count - below] = np.diagonal(hessians[:, :count, :count], -below, 1, 2)
    band[0] += drift_prior.value_precisions + change_precisions[:-1] + change_precisions[1:]
    band[count] = -change_precisions[1:]
    border = hessians[:, :count, count:].reshape(pictures * count, prior_jacobian.shape[1])
    corner = hessians[:, count:, count:].sum(0) + prior_jacobian.T @ prior_jacobian
    shared_gradient = gradients[:, count:].sum(0) + prior_residuals @ prior_jacobian
    own_step, shared_step = solve_bordered(band.reshape(count + 1, -1), border, corner, -own_gradient, -shared_gradient)
    return own_step.reshape(own.shape), shared_step
