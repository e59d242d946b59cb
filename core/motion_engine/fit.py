"""Fitting path, heading, phase and style to the features, by expectation-maximisation. This is not in the thesis.

Each sample has five unknowns of its own. All samples share the last ones: the styles, and then the floor's z.
A step's costs touch the unknowns of its first sample, those of its second, and the shared ones, in that order.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..base.geometry import UP, facing
from ..model.evidence import RATE
from .blobs import Assignment, Blobs, assign_features
from .bordered import solve_bordered
from .ground import roughness
from .scene import FeatureView, GaitFit, spline_weights

_OWN = 5
_X, _Y, _HEADING, _PHASE, _SWING = range(_OWN)
_FLOOR = -1
_DIAGONALS = 2 * _OWN + 1  # of the band: accelerations tie samples that are two apart

# For a blob's position across and down, and its shift across and down. Features' errors are far from independent.
_FEATURE_WEIGHTS = np.array([0.2, 0.2, 0.12, 0.12], "f4")
# Features pass from blob to blob as those move, most along upright limbs. So the cost curves less than the
# counts say, by these factors, and a step may be longer.
_CURVATURES = np.array([0.6, 0.2, 0.7, 0.7], "f4")
_STYLE_WEIGHT = 0.25  # for each sample, as errors repeat in every cycle

# For each of a sample's unknowns: in its value, in its change over a step, and in the change of that.
_VALUE_SIGMAS = np.array([np.inf, np.inf, np.inf, np.inf, 0.8])
_VELOCITY_SIGMAS = np.array([np.inf, np.inf, 0.06, 0.008, 0.015])
_ACCELERATION_SIGMAS = np.array([0.003, 0.003, 0.016, 0.0015, np.inf])
_TREADMILL_TURNING = 0.01  # the factor on the heading's velocity sigma
_STRIDE_SIGMAS = np.array([0.0025, 0.004])  # body heights a step, across the heading and along it
_TREADMILL_SIGMA = 0.0003  # across it

_DAMPING = 0.1
_FIXED = 1e9  # the damping of an unknown that must not change
_MAX_UPDATES = np.array([0.3, 0.3, 0.3, 0.06, 0.2])  # of a sample's unknowns in one round
_UPDATE_QUANTILE = 0.9  # the whole update is shortened until this share of the samples is within those
_MAX_SWING = 1.6
_MAX_STYLE = 3.5  # standard deviations


class FloorPrior(NamedTuple):
    z: float
    sigma: float


def refit(view: FeatureView, blobs: Blobs, fit: GaitFit, floor: FloorPrior, blurs: tuple[float, ...]) -> GaitFit:
    """For each blur, one assignment of the features and one Gauss-Newton step."""
    for blur in blurs:
        joints = fit.world_joints()
        assignment = assign_features(view, blobs, joints, blur)
        hessians, gradients = _feature_costs(_blob_jacobians(view, blobs, fit, joints), assignment)
        jacobians, residuals = _stride_residuals(fit)
        hessians = hessians + jacobians.swapaxes(1, 2) @ jacobians
        gradients = gradients + (jacobians.swapaxes(1, 2) @ residuals[..., None])[..., 0]
        fit = _updated(fit, *_newton_step(fit, floor, hessians, gradients))
    return fit


def _joint_jacobians(fit: GaitFit, joints: np.ndarray) -> np.ndarray:
    """(samples, joints, 3, own and shared unknowns), of the joints (samples, joints, 3) in the world."""
    model = fit.model
    swings = fit.swings[:, None]
    at_phases = spline_weights(fit.phases)
    swung = model.poses - model.still  # (PHASES, 1 + styles, joints, 3)
    own_swung = np.tensordot(swung, fit.mode_weights, (1, 0))

    on_treadmill = np.zeros((*joints.shape, _OWN + len(fit.style) + 1), "f4")
    on_treadmill[..., _PHASE] = np.tensordot(swings * spline_weights(fit.phases, derivative=1), own_swung, 1)
    on_treadmill[..., _SWING] = np.tensordot(at_phases, own_swung, 1)
    styles_swung = np.tensordot((swings * at_phases).astype("f4"), np.moveaxis(swung[:, 1:], 1, -1), 1)
    on_treadmill[..., _OWN:_FLOOR] = styles_swung + np.moveaxis(model.still[1:], 0, -1)

    jacobians = facing(fit.headings).astype("f4")[:, None] @ on_treadmill
    jacobians[..., [0, 1, 2], [_X, _Y, _FLOOR]] = 1
    jacobians[..., _HEADING] = np.cross(UP, joints - fit.origins()[:, None])
    return jacobians


def _blob_jacobians(view: FeatureView, blobs: Blobs, fit: GaitFit, joints: np.ndarray) -> np.ndarray:
    """(steps, blobs * 4, a step's unknowns), of each blob's position and shift in the view."""
    in_the_world = _joint_jacobians(fit, joints)
    positions, depths = view.project(joints)
    rotations = view.rotations[:, None]
    projection = rotations[..., :2, :] / view.sizes[:, None, None, None] - positions[..., None] * rotations[..., 2:, :]
    projection = (projection / depths[..., None, None]).astype("f4")  # (2, steps, joints, 2, 3), its derivative
    at_start = projection[0] @ in_the_world[:-1]
    at_end = projection[1] @ in_the_world[1:]

    steps, joint_count = at_start.shape[:2]
    unknowns = _OWN + at_start.shape[-1]
    jacobians = np.zeros((steps, joint_count, 4, unknowns), "f4")
    of_position = jacobians[:, :, :2]
    of_position[..., :_OWN] = at_start[..., :_OWN]
    of_position[..., 2 * _OWN :] = at_start[..., _OWN:]
    of_shift = jacobians[:, :, 2:]
    of_shift[..., _OWN:] = at_end
    of_shift -= of_position
    return (blobs.blend @ jacobians.reshape(steps, joint_count, -1)).reshape(steps, -1, unknowns)


def _feature_costs(jacobians: np.ndarray, assignment: Assignment) -> tuple[np.ndarray, np.ndarray]:
    """The Hessians (steps, unknowns, unknowns) and gradients (steps, unknowns) of pulling blobs to their features."""
    steps = len(jacobians)
    weights = assignment.counts[..., None] * assignment.precisions * _FEATURE_WEIGHTS
    pulls = (weights * assignment.residuals).reshape(steps, 1, -1)
    whitened = jacobians * np.sqrt(weights * _CURVATURES).reshape(steps, -1, 1)
    return whitened.swapaxes(1, 2) @ whitened, -(pulls @ jacobians)[:, 0]


def _stride_residuals(fit: GaitFit) -> tuple[np.ndarray, np.ndarray]:
    """The walker goes where they face, as far as their strides take them; or else stays in one plane.

    Jacobians (steps, 2, unknowns) and residuals (steps, 2), across the heading and along it, each over its sigma.
    """
    across, along = 0, 1
    to_treadmill = facing((fit.headings[1:] + fit.headings[:-1]) / 2)[:, :2, :2].swapaxes(1, 2)
    residuals = (to_treadmill @ np.diff(fit.path, axis=0)[..., None])[..., 0]
    jacobians = np.zeros((len(residuals), 2, 2 * _OWN + len(fit.style) + 1))
    jacobians[..., [_X, _Y]] = -to_treadmill
    jacobians[..., [_OWN + _X, _OWN + _Y]] = to_treadmill
    if not fit.travels:
        jacobians[:, along] = 0
        residuals[:, along] = 0
        return jacobians / _TREADMILL_SIGMA, residuals / _TREADMILL_SIGMA

    by_heading = np.c_[residuals[:, along], -residuals[:, across]]
    jacobians[..., _HEADING] = jacobians[..., _OWN + _HEADING] = by_heading / 2
    advances = np.diff(fit.phases)
    swings = fit.swings[:-1]
    residuals[:, along] += swings * fit.stride * advances  # the walker faces -Y
    jacobians[:, along, _PHASE] = -swings * fit.stride
    jacobians[:, along, _OWN + _PHASE] = swings * fit.stride
    jacobians[:, along, _SWING] = fit.stride * advances
    jacobians[:, along, 2 * _OWN : _FLOOR] = np.outer(swings * advances, fit.model.strides[1:])
    return jacobians / _STRIDE_SIGMAS[:, None], residuals / _STRIDE_SIGMAS


@lru_cache(maxsize=16)
def _smoothness_prior(samples: int, travels: bool) -> tuple[sparse.csr_array, np.ndarray]:
    """The precision matrix of all samples' own unknowns, and its lower band (_DIAGONALS, samples * _OWN)."""
    velocity_sigmas = _VELOCITY_SIGMAS.copy()
    if not travels:
        velocity_sigmas[_HEADING] *= _TREADMILL_TURNING
    by_order = enumerate((_VALUE_SIGMAS, velocity_sigmas, _ACCELERATION_SIGMAS))
    terms = [sparse.kron(roughness(samples, order), np.diag(sigmas**-2), "csr") for order, sigmas in by_order]
    precision = sum(terms[1:], terms[0])
    return precision, np.array([np.pad(precision.diagonal(-below), (0, below)) for below in range(_DIAGONALS)])


def _by_sample(values: np.ndarray) -> np.ndarray:
    """(samples * _OWN, ...): the sums of values (steps, 2 * _OWN, ...) for each step's first and second sample."""
    sums = np.zeros((len(values) + 1, _OWN, *values.shape[2:]))
    sums[:-1] += values[:, :_OWN]
    sums[1:] += values[:, _OWN:]
    return sums.reshape(-1, *values.shape[2:])


def _newton_step(
    fit: GaitFit, floor: FloorPrior, hessians: np.ndarray, gradients: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The updates of the own unknowns (samples, _OWN) and of the shared ones, from each step's costs and the priors."""
    samples = len(fit.path)
    own = np.s_[: 2 * _OWN]
    shared = np.s_[2 * _OWN :]
    precision, precision_band = _smoothness_prior(samples, fit.travels)
    shared_precisions = np.r_[np.full(len(fit.style), _STYLE_WEIGHT * samples), floor.sigma**-2]

    usual_phases = np.arange(samples) / (RATE * fit.model.period)
    deviations = np.c_[fit.path, fit.headings, fit.phases - usual_phases, fit.swings - 1].ravel()
    own_gradient = _by_sample(gradients[:, own]) + precision @ deviations
    shared_gradient = gradients[:, shared].sum(0) + shared_precisions * np.r_[fit.style, fit.floor - floor.z]

    diagonals = np.zeros((samples - 1, 2 * _OWN, _DIAGONALS))
    for below in range(2 * _OWN):
        diagonals[:, : 2 * _OWN - below, below] = np.diagonal(hessians[:, own, own], -below, 1, 2)
    band = _by_sample(diagonals).T
    band[0] += _DAMPING
    if fit.model.side_on and not fit.travels:  # nothing tells the heading
        band[0, _HEADING::_OWN] += _FIXED
    border = _by_sample(hessians[:, own, shared])
    corner = hessians[:, shared, shared].sum(0) + np.diag(shared_precisions + _DAMPING)
    own_update, shared_update = solve_bordered(band + precision_band, border, corner, -own_gradient, -shared_gradient)
    return own_update.reshape(samples, _OWN), shared_update


def _updated(fit: GaitFit, own: np.ndarray, shared: np.ndarray) -> GaitFit:
    share = 1 / max(np.quantile(abs(own) / _MAX_UPDATES, _UPDATE_QUANTILE, axis=0).max(), 1)
    own = (share * own).clip(-_MAX_UPDATES, _MAX_UPDATES)
    shared = share * shared
    return replace(
        fit,
        path=fit.path + own[:, [_X, _Y]],
        headings=fit.headings + own[:, _HEADING],
        phases=fit.phases + own[:, _PHASE],
        swings=(fit.swings + own[:, _SWING]).clip(0, _MAX_SWING),
        style=(fit.style + shared[:_FLOOR]).clip(-_MAX_STYLE, _MAX_STYLE),
        floor=fit.floor + float(shared[_FLOOR]),
    )
