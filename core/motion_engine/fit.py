"""Fitting path, heading, phase and style to the features, by expectation-maximisation. This is not in the thesis."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from ..base.geometry import UP, facing
from ..model.evidence import RATE
from .flesh import Flesh, Match, match
from .ground import roughness
from .scene import Course, FeatureView

_OWN = 5  # unknowns of a sample: x, y, heading, phase and swing. All share the style and the floor.
_PLACE_TRUST, _SHIFT_TRUST = 0.2, 0.12  # features' errors are far from independent
# Features change hands as blobs move, most along upright limbs, so blobs hold less firmly than their counts say.
_GRIP = np.array([0.6, 0.2, 0.7, 0.7], "f4")
_STYLE_PULL = 0.25  # for each sample, as errors repeat in every cycle
# What is tolerated in a sample's unknowns, in their change over a step, and in the change of that.
_LEVELS = np.array([np.inf, np.inf, np.inf, np.inf, 0.8])
_CHANGES = np.array([np.inf, np.inf, 0.06, 0.008, 0.015])
_BENDS = np.array([0.003, 0.003, 0.016, 0.0015, np.inf])
_LONGEST_MOVE = np.array([0.3, 0.3, 0.3, 0.06, 0.2])
_SLIP, _SKID, _HELD = 0.004, 0.0025, 0.0003  # body heights a step: along the heading, across it, and on a treadmill


def refit(
    sight: FeatureView, flesh: Flesh, course: Course, floor: tuple[float, float], blurs: tuple[float, ...]
) -> Course:
    """One round for each blur. `floor` is the mean and spread of the floor's z, as known beforehand."""
    for blur in blurs:
        joints = course.in_the_world(course.own_joints())
        found = match(sight, flesh, joints, blur)
        course = _moved(course, _newton_step(course, floor, *_step_costs(sight, flesh, course, joints, found)))
    return course


def _joint_jacobians(course: Course, joints: np.ndarray) -> np.ndarray:
    """(samples, joints, 3, unknowns)"""
    model, swings, mix = course.model, course.swings[:, None, None], np.r_[1, course.style]
    swung = model.poses_at(course.phases) - model.still
    by_phase = swings * np.tensordot(model.poses_at(course.phases, 1), mix, (1, 0))
    by_style = model.still[1:] + swings[..., None] * swung[:, 1:]
    own = np.concatenate([by_phase[:, None], np.tensordot(swung, mix, (1, 0))[:, None], by_style], 1)
    jacobians = np.zeros((*joints.shape, _OWN + len(mix)), "f4")
    jacobians[..., [0, 1, 2], [0, 1, -1]] = 1
    jacobians[..., 2] = np.cross(UP, joints - course.origins()[:, None])
    jacobians[..., 3:-1] = facing(course.headings)[:, None] @ own.transpose(0, 2, 3, 1)
    return jacobians


def _step_costs(
    sight: FeatureView, flesh: Flesh, course: Course, joints: np.ndarray, found: Match
) -> tuple[np.ndarray, np.ndarray]:
    """Each step's matrix and gradient, over the unknowns of its first sample, of its second, and the shared ones."""
    in_space, (places, depths) = _joint_jacobians(course, joints), sight.project(joints)
    turns, sizes = sight.turns[:, None], sight.sizes[:, None, None, None]
    lenses = ((turns[..., :2, :] / sizes - places[..., None] * turns[..., 2:, :]) / depths[..., None, None]).astype(
        "f4"
    )
    steps, count, _, unknowns = in_space[1:].shape
    rows = np.zeros((steps, count, 4, _OWN + unknowns), "f4")
    before, after = lenses[0] @ in_space[:-1], lenses[1] @ in_space[1:]
    rows[:, :, :2, :_OWN], rows[:, :, :2, 2 * _OWN :] = before[..., :_OWN], before[..., _OWN:]
    rows[:, :, 2:, _OWN:] = after
    rows[:, :, 2:] -= rows[:, :, :2]
    rows = (flesh.mix @ rows.reshape(steps, count, -1)).reshape(steps, -1, _OWN + unknowns)
    weights = found.counts[..., None] * found.precisions * np.repeat([_PLACE_TRUST, _SHIFT_TRUST], 2).astype("f4")
    weighted = (rows * weights.reshape(steps, -1, 1)).swapaxes(1, 2)
    matrices = weighted * np.tile(_GRIP, len(flesh.mix)) @ rows
    gradients = -weighted @ found.misses.reshape(steps, -1, 1)
    rows, misses = _striding(course)
    return matrices + rows.swapaxes(1, 2) @ rows, (gradients + rows.swapaxes(1, 2) @ misses[..., None])[..., 0]


def _striding(course: Course) -> tuple[np.ndarray, np.ndarray]:
    """The walker goes where they face, as far as their strides take them; or else stays in one plane."""
    axes = facing((course.headings[1:] + course.headings[:-1]) / 2)[:, :2, :2].swapaxes(1, 2)
    misses = (axes @ np.diff(course.places, axis=0)[..., None])[..., 0]
    rows = np.zeros((len(misses), 2, 2 * _OWN + len(course.style) + 1))
    rows[..., :2], rows[..., _OWN : _OWN + 2] = -axes, axes
    if not course.travels:
        rows[:, 1], misses[:, 1] = 0, 0
        return rows / _HELD, misses / _HELD
    rows[..., 2] = rows[..., _OWN + 2] = misses[:, ::-1] * [0.5, -0.5]
    advance, swing = np.diff(course.phases), course.swings[:-1]
    misses[:, 1] += swing * course.stride * advance
    rows[:, 1, 3], rows[:, 1, _OWN + 3] = -swing * course.stride, swing * course.stride
    rows[:, 1, 4], rows[:, 1, 2 * _OWN : -1] = (
        course.stride * advance,
        np.outer(swing * advance, course.model.strides[1:]),
    )
    doubts = np.array([_SKID, _SLIP])
    return rows / doubts[:, None], misses / doubts


@lru_cache(maxsize=4)
def _stiffness(samples: int, travels: bool) -> sparse.csr_array:
    changes = _CHANGES if travels else _CHANGES * [1, 1, 0.01, 1, 1]
    tolerances = enumerate((_LEVELS, changes, _BENDS))
    return sum(sparse.kron(roughness(samples, order), np.diag(doubts**-2), "csr") for order, doubts in tolerances)


def _newton_step(course: Course, floor: tuple[float, float], matrices: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    samples, shared = len(course.places), len(course.style) + 1
    own = _OWN * np.arange(samples - 1)[:, None] + np.arange(2 * _OWN)
    index = np.c_[own, np.tile(_OWN * samples + np.arange(shared), (samples - 1, 1))]
    rows, columns = (np.broadcast_to(values, matrices.shape).ravel() for values in (index[..., None], index[:, None]))
    usual_phases = np.arange(samples) / (RATE * course.model.period)
    unusual = np.c_[course.places, course.headings, course.phases - usual_phases, course.swings - 1].ravel()
    shared_priors = sparse.diags_array(np.r_[np.full(shared - 1, _STYLE_PULL * samples), floor[1] ** -2])
    priors = sparse.block_diag([_stiffness(samples, course.travels), shared_priors], "csc")
    gradient = (
        np.bincount(index.ravel(), gradients.ravel()) + priors @ np.r_[unusual, course.style, course.floor - floor[0]]
    )
    damping = np.full(len(gradient), 0.1)
    if course.model.side_on and not course.travels:
        damping[2 : _OWN * samples : _OWN] = 1e9  # nothing tells the heading
    matrix = sparse.csc_array((matrices.ravel(), (rows, columns))) + priors + sparse.diags_array(damping)
    return -sparse.linalg.spsolve(matrix, gradient, "NATURAL")


def _moved(course: Course, step: np.ndarray) -> Course:
    own, shared = np.split(step, [_OWN * len(course.places)])
    own = own.reshape(-1, _OWN)
    share = 1 / max(np.quantile(abs(own) / _LONGEST_MOVE, 0.9, axis=0).max(), 1)
    own, shared = (share * own).clip(-_LONGEST_MOVE, _LONGEST_MOVE), share * shared
    return replace(
        course,
        places=course.places + own[:, :2],
        headings=course.headings + own[:, 2],
        phases=course.phases + own[:, 3],
        swings=(course.swings + own[:, 4]).clip(0, 1.6),
        style=(course.style + shared[:-1]).clip(-3.5, 3.5),
        floor=course.floor + float(shared[-1]),
    )
