"""The phase that the features agree on, by a hidden Markov model (sections 3.4.1 to 3.4.4)."""

import numpy as np

from ..base.signals import smooth
from ..model.evidence import RATE
from ..model.gait_model import GaitModel, at_phase
from .likelihood import along_tracks, motion_costs, onto_plane_of_travel
from .scene import FeatureView, GaitFit

_TRANSITIONS = np.log([0.15, 0.7, 0.15])  # stay, go on, skip one (eq. 3.21)
_MIN_STATES = 4
_LIMBS = 10  # so many joints, the most unlike each other, stand for all
_LIMB_HEIGHT_WEIGHT = 2  # how much a joint's mean height counts in that, against its motion at one phase
_SLOT_STRIDE = 3  # every third slot votes
_POSITION_SIGMAS = np.array([0.3, 0.12], "f4")  # body heights along and up, from a feature to the joint it moves like
_OUTLIER_COST = 9.0  # of a feature that follows no limb
_VOTE_WEIGHT = 0.1  # features' errors are far from independent
_SMOOTHING_STEPS = 3


def find_phases(view: FeatureView, fit: GaitFit) -> tuple[np.ndarray, float]:
    """The phases (samples,) in cycles, and their log likelihood. The model has a state for each step of a cycle."""
    state_count = max(round(fit.model.period * RATE), _MIN_STATES)
    votes = _votes(view, fit, state_count)
    path = viterbi(votes, _TRANSITIONS)
    score = float(votes[np.arange(len(path)), path % state_count].sum() + _TRANSITIONS[np.diff(path)].sum())
    phases = (np.r_[path, path[-1] + 1] - 0.5) / state_count  # a state is of the middle of its step
    trend = np.arange(len(phases)) * (phases[-1] - phases[0]) / len(path)
    return smooth(phases - trend, _SMOOTHING_STEPS) + trend, score


def _votes(view: FeatureView, fit: GaitFit, state_count: int) -> np.ndarray:
    """(steps, states): the features' log likelihood at each phase."""
    model = fit.model
    limbs = _unlike_joints(model)
    planar = onto_plane_of_travel(view, fit)
    voters = np.s_[:, ::_SLOT_STRIDE]
    phases = np.arange(state_count) / state_count
    velocities = model.poses_at(phases, 1)[:, 0, limbs, 1:].swapaxes(0, 1).reshape(-1, 2) / model.period
    covariances = at_phase(model.motion_covariances, phases)[:, limbs].swapaxes(0, 1).reshape(-1, 2, 2)
    costs = motion_costs(planar.shifts[voters], planar.shift_covariances, velocities, covariances)
    costs = costs.reshape(*costs.shape[:2], len(limbs), state_count)
    costs = along_tracks(costs, view.continued[voters], advance=1)

    precisions = 1 / _POSITION_SIGMAS**2
    if not model.side_on:  # only a side view shows fore and aft
        precisions[0] = 0
    offsets = planar.positions[voters][:, :, None] - model.poses[:, 0, limbs, 1:].mean(0)
    limb_priors = np.exp(-(offsets**2 @ precisions) / 2)  # (steps, voters, limbs)
    likelihoods = (limb_priors[:, :, None] @ np.exp(-costs))[:, :, 0]  # eq. 3.16
    return _VOTE_WEIGHT * (view.weights[voters][:, None] @ np.log(likelihoods + np.exp(-_OUTLIER_COST)))[:, 0]


def viterbi(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The best path through cyclic states (steps, states), where `transitions[k]` scores going k on (eq. 3.20).

    The path (steps,) counts on past the last state.
    """
    count = scores.shape[1]
    sources = (np.arange(count) - np.arange(len(transitions))[:, None]) % count
    best = scores[0]
    moves = []
    for score in scores[1:]:
        options = best[sources] + transitions[:, None]
        moves.append(options.argmax(0))
        best = options.max(0) + score
    path = [int(best.argmax())]
    for move in reversed(moves):
        path.append(path[-1] - move[path[-1] % count])
    return np.array(path[::-1])


def _unlike_joints(model: GaitModel) -> list[int]:
    """By farthest-point sampling from the root, over how each joint moves and how high it is."""
    poses = model.poses[:, 0, :, 1:]  # (PHASES, joints, 2)
    along, up = np.moveaxis(poses - poses.mean(0), -1, 0)
    descriptors = np.vstack([along, up, _LIMB_HEIGHT_WEIGHT * poses.mean(0)[:, 1]]).T
    distances = np.linalg.norm(descriptors[:, None] - descriptors, axis=-1)
    chosen = [0]
    while len(chosen) < min(_LIMBS, len(descriptors)):
        chosen.append(int(distances[chosen].min(0).argmax()))
    return chosen
