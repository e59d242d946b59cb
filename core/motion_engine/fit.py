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
from .ground import roughness
from .scene import FeatureView, GaitFit

_OWN = 5
_X, _Y, _HEADING, _PHASE, _SWING = range(_OWN)
_FLOOR = -1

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
        fit = _updated(fit, _newton_step(fit, floor, hessians, gradients))
    return fit


def _joint_jacobians(fit: GaitFit, joints: np.ndarray) -> np.ndarray:
    """(samples, joints, 3, own and shared unknowns), of the joints (samples, joints, 3) in the world."""
    model = fit.model
    swings = fit.swings[:, None, None]
    swung = model.poses_at(fit.phases) - model.still
    by_phase = swings * np.tensordot(model.poses_at(fit.phases, 1), fit.mode_weights, (1, 0))
    by_swing = np.tensordot(swung, fit.mode_weights, (1, 0))
    by_style = model.still[1:] + swings[..., None] * swung[:, 1:]
    on_treadmill = np.concatenate([by_phase[:, None], by_swing[:, None], by_style], 1)
    jacobians = np.zeros((*joints.shape, _OWN + len(fit.style) + 1), "f4")
    jacobians[..., [0, 1, 2], [_X, _Y, _FLOOR]] = 1
    jacobians[..., _HEADING] = np.cross(UP, joints - fit.origins()[:, None])
    jacobians[..., _PHASE:_FLOOR] = facing(fit.headings)[:, None] @ on_treadmill.transpose(0, 2, 3, 1)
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
    steps, blob_count = assignment.counts.shape
    weights = assignment.counts[..., None] * assignment.precisions * _FEATURE_WEIGHTS
    weighted = (jacobians * weights.reshape(steps, -1, 1)).swapaxes(1, 2)
    hessians = (weighted * np.tile(_CURVATURES, blob_count)) @ jacobians
    gradients = -weighted @ assignment.residuals.reshape(steps, -1, 1)
    return hessians, gradients[..., 0]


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


@lru_cache(maxsize=4)
def _smoothness_prior(samples: int, travels: bool) -> sparse.csr_array:
    """The precision matrix of all samples' own unknowns."""
    velocity_sigmas = _VELOCITY_SIGMAS.copy()
    if not travels:
        velocity_sigmas[_HEADING] *= _TREADMILL_TURNING
    by_order = enumerate((_VALUE_SIGMAS, velocity_sigmas, _ACCELERATION_SIGMAS))
    terms = [sparse.kron(roughness(samples, order), np.diag(sigmas**-2), "csr") for order, sigmas in by_order]
    return sum(terms[1:], terms[0])


def _newton_step(fit: GaitFit, floor: FloorPrior, hessians: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    """The update (all unknowns,), from each step's `hessians` and `gradients` and from the priors."""
    samples = len(fit.path)
    styles = len(fit.style)
    own = _OWN * np.arange(samples - 1)[:, None] + np.arange(2 * _OWN)
    shared = np.tile(_OWN * samples + np.arange(styles + 1), (samples - 1, 1))
    indices = np.c_[own, shared]  # (steps, a step's unknowns) among all
    rows = np.broadcast_to(indices[..., None], hessians.shape).ravel()
    columns = np.broadcast_to(indices[:, None], hessians.shape).ravel()

    usual_phases = np.arange(samples) / (RATE * fit.model.period)
    own_deviations = np.c_[fit.path, fit.headings, fit.phases - usual_phases, fit.swings - 1].ravel()
    deviations = np.r_[own_deviations, fit.style, fit.floor - floor.z]
    shared_prior = sparse.diags_array(np.r_[np.full(styles, _STYLE_WEIGHT * samples), floor.sigma**-2])
    prior = sparse.block_diag([_smoothness_prior(samples, fit.travels), shared_prior], "csc")

    gradient = np.bincount(indices.ravel(), gradients.ravel()) + prior @ deviations
    damping = np.full(len(gradient), _DAMPING)
    if fit.model.side_on and not fit.travels:  # nothing tells the heading
        damping[_HEADING : _OWN * samples : _OWN] = _FIXED
    hessian = sparse.csc_array((hessians.ravel(), (rows, columns))) + prior + sparse.diags_array(damping)
    return -sparse.linalg.spsolve(hessian, gradient, "NATURAL")


def _updated(fit: GaitFit, update: np.ndarray) -> GaitFit:
    own, shared = np.split(update, [_OWN * len(fit.path)])
    own = own.reshape(-1, _OWN)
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
