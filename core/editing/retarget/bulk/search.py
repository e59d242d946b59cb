"""The least change of the arms that clears the obstacles and makes the touches, and is smooth in time.

It takes a fixed number of damped Gauss-Newton steps, and each frame limits the length of its own.
"""

import numpy as np
from scipy import sparse

from ....base.banded import BandedMatrix
from ....base.signals import curve_through, runs
from ...easing import faded
from ...parts import in_parts
from .chains import ARMS, ELBOW, SHOULDER, SIZE, UPPER_ARM, WRIST
from .costs import Equations
from .problem import ArmProblem, LaterTouches
from .retreat import starts

# Weights of squared radians and arm lengths.
_UPPER_ARM_WEIGHT = 1.0
_ELBOW_WEIGHT = 0.6
_WRIST_WEIGHT = 3.0
_COLLARBONE_WEIGHT = 8.0
_SLIDE_WEIGHT = 60.0  # of a shoulder that has no collarbone
_LOCKED = 1e7
_WRIST_PLACE_WEIGHT = 2.0  # so that an elbow moves aside sooner than the hand
_LIMIT_WEIGHT = 500.0
_PUSH_WEIGHT = 3000.0

_MAX_BEND = np.radians(145)  # of an elbow, unless the take's is more
_SPEED_SECONDS = 0.07  # a change costs as much as that which its speed adds in this time
_ACCELERATION_SECONDS = 0.08  # likewise
_LAGS = 3  # frames that an acceleration spans
_COARSE_FPS = 15
_EARLY_SOFTNESS = 0.02  # a factor on the obstacles' weight, on the first step
_EARLY_SMOOTHNESS = 20.0  # and one on smoothness, so that neighbouring frames take the same way around an obstacle
# The most radians of each step; a longer one could jump over an obstacle.
_COARSE_LIMITS = np.geomspace(0.3, 0.1, 16)
_FINE_LIMITS = np.geomspace(0.25, 0.05, 10)
_SAME_WAY = 0.15  # radians between two changes
_DAMPING = 15.0  # with less, an arm slides to and fro along what it lies on, and ends anywhere
_COARSE_POINTS = 32  # of each limb's outline
_FINE_POINTS = 24
_FINE_ROUNDS = 2  # each chooses its points anew
_HELD_SECONDS = 0.25  # so much of the held frames is searched with the others, for the two to join smoothly
_LEAD_SECONDS = 1.0  # before and after the frames that have a second start, which are searched again with them


def least_change(problem: ArmProblem, later_touches: LaterTouches) -> np.ndarray:
    """(frames, SIZE), as `chains` describes it. It is found roughly on few frames and points, and then refined."""
    searched = faded(~problem.held, _HELD_SECONDS * problem.fps) > 0
    step = max(round(problem.fps / _COARSE_FPS), 1)
    coarse = problem.with_spread_points(_COARSE_POINTS).every(step)
    rough = coarse.held_change.copy()
    rough[searched[::step]] = _way_around(coarse[searched[::step]])
    frames = np.arange(problem.frame_count)
    change = problem.holding(curve_through(frames, frames[::step], rough))

    part = problem.with_touches(later_touches, change)[searched]
    for limits in np.array_split(_FINE_LIMITS, _FINE_ROUNDS):
        nearest = part.with_nearest_points(_FINE_POINTS, change[searched])
        change[searched] = _descend(nearest, change[searched], limits, earliness=np.zeros(len(limits)))
    return change


def frame_misfits(problem: ArmProblem, change: np.ndarray) -> np.ndarray:
    """(frames,): how many radians from this change the arms would go on each frame, if it had no neighbours."""
    weights = _change_weights(problem)

    def misfits(frames: slice) -> np.ndarray:
        equations = _equations(problem[frames], change[frames], strength=1)
        equations.add_diagonal(change[frames], weights)
        return np.linalg.norm(np.linalg.solve(equations.hessians, equations.gradients[..., None]), axis=(1, 2))

    return np.concatenate(in_parts(misfits, len(change)))


def _way_around(problem: ArmProblem) -> np.ndarray:
    """A rough change (frames, SIZE), which finds its way around the obstacles as they harden."""
    earliness = np.linspace(1, 0, len(_COARSE_LIMITS))
    start, other_start = starts(problem)
    change = _descend(problem, start, _COARSE_LIMITS, earliness)
    again = faded((start != other_start).any(1), _LEAD_SECONDS * problem.fps) > 0
    if not again.any():
        return change
    other = change.copy()
    other[again] = _descend(problem[again], other_start[again], _COARSE_LIMITS, earliness)
    return _cheaper(problem, change, other)


def _descend(problem: ArmProblem, change: np.ndarray, limits: np.ndarray, earliness: np.ndarray) -> np.ndarray:
    """One step for each of the limits. Their earliness is from 1, where obstacles are softest, to 0."""
    weights = _change_weights(problem)
    roughness = _roughness(problem.frame_count, problem.fps)
    change = problem.holding(change)
    for limit, early in zip(limits, earliness):
        equations = _equations(problem, change, _EARLY_SOFTNESS**early)
        equations.add_diagonal(change, weights)
        equations.add_diagonal(np.zeros_like(change), _LOCKED * problem.held[:, None])
        step = _smooth_step(equations, change, roughness, weights.clip(max=_SLIDE_WEIGHT) * _EARLY_SMOOTHNESS**early)
        step[problem.held] = 0
        change = change + step * (limit / abs(step).max(1, keepdims=True).clip(limit))
    return change


def _cheaper(problem: ArmProblem, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of two changes, the cheaper one in each stretch in which they go different ways."""
    weights = _change_weights(problem)
    roughness = _roughness(problem.frame_count, problem.fps)
    costs = [
        _equations(problem, change, strength=1).costs + (weights * change * (change + roughness @ change)).sum(1)
        for change in (one, other)
    ]
    chosen = one.copy()
    for start, stop in runs(abs(one - other).max(1) > _SAME_WAY):
        if costs[1][start:stop].sum() < costs[0][start:stop].sum():
            chosen[start:stop] = other[start:stop]
    return chosen


def _change_weights(problem: ArmProblem) -> np.ndarray:
    """(SIZE,)"""
    weights = np.zeros(SIZE)
    for arm, columns, yields in zip(problem.arms, ARMS, problem.shoulders_yield):
        own = weights[columns]
        shoulder_weight = _SLIDE_WEIGHT if arm.collarbone is None else _COLLARBONE_WEIGHT
        own[SHOULDER] = shoulder_weight if yields else _LOCKED
        own[UPPER_ARM] = _UPPER_ARM_WEIGHT
        own[ELBOW] = _ELBOW_WEIGHT
        own[WRIST] = _WRIST_WEIGHT
    return weights


def _equations(problem: ArmProblem, change: np.ndarray, strength: float) -> Equations:
    """`strength` is a factor on the obstacles and the touches alike, so that no touch pulls an arm through one."""
    equations = Equations.empty(len(change))
    in_parts(lambda frames: _add_costs(equations[frames], problem[frames], change[frames], strength), len(change))
    return equations


def _add_costs(equations: Equations, problem: ArmProblem, change: np.ndarray, strength: float) -> None:
    moved = problem.moved(change)
    for limb in problem.limbs:
        twists = limb.carrier(moved).twists
        equations.add_pushes(problem.pushes(limb, moved), ARMS[limb.arm], twists, strength * _PUSH_WEIGHT)
    for touch in problem.touches:
        touch.pull([arm.hand for arm in moved], equations, strength)

    excess = np.zeros_like(change)
    wrist_weights = np.full(len(change), _WRIST_PLACE_WEIGHT)
    for arm, columns, (_, forearm, _) in zip(problem.arms, ARMS, moved):
        wrist = forearm.apply(arm.joints[:, 2])
        equations.add(slice(None), columns, wrist - arm.joints[:, 2], forearm.jacobian(wrist), wrist_weights)
        flexion = change[:, columns][:, ELBOW]
        excess[:, columns][:, ELBOW] = flexion - flexion.clip(-arm.bend.clip(0), (_MAX_BEND - arm.bend).clip(0))
    equations.add_diagonal(excess, _LIMIT_WEIGHT * (excess != 0))


def _roughness(frames: int, fps: float) -> sparse.csr_array:
    """(frames, frames): the quadratic form of how fast one number of the change moves, and accelerates."""
    values = sparse.eye_array(frames, format="csr")
    steps = values[1:] - values[:-1]
    speeds = _SPEED_SECONDS * fps * steps
    accelerations = (_ACCELERATION_SECONDS * fps) ** 2 * (steps[1:] - steps[:-1])
    return sparse.csr_array(speeds.T @ speeds + accelerations.T @ accelerations)


def _smooth_step(
    equations: Equations, change: np.ndarray, roughness: sparse.csr_array, weights: np.ndarray
) -> np.ndarray:
    """(frames, SIZE). `weights` (SIZE,) are those of each number's roughness."""
    frames = len(change)
    gradients = equations.gradients + weights * (roughness @ change)
    matrix = BandedMatrix(frames, SIZE, _LAGS, change.dtype, reach=(_LAGS - 1) * SIZE)
    matrix.blocks[0] = equations.hessians
    matrix.diagonal[:] += _DAMPING
    for lag in range(min(_LAGS, frames)):
        np.einsum("fii->fi", matrix.blocks[lag])[: frames - lag] += np.outer(roughness.diagonal(lag), weights)
    return -matrix.solve(gradients)
