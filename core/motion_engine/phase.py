"""The phase that the features agree on, by a hidden Markov model (sections 3.4.1 to 3.4.4)."""

import numpy as np

from ..base.signals import smooth
from ..model.evidence import RATE
from ..model.gait_model import GaitModel, at_phase
from .likelihood import along_tracks, motion_costs, onto_plane_of_travel
from .scene import Course, FeatureView

_TRANSITIONS = np.log([0.15, 0.7, 0.15])  # stay, go on, skip one (eq. 3.21)
_LIMBS, _EVERY = 10, 3  # the most unlike joints stand for all, and every third slot votes
# Body heights along and up, between a feature and the joint that it moves like.
_PLACE_DOUBTS = np.array([0.3, 0.12], "f4")
_NO_GAIT = 9.0  # the cost of a feature that follows no limb
_TEMPER = 0.1  # features' errors are far from independent


def find_phases(sight: FeatureView, course: Course) -> tuple[np.ndarray, float]:
    """The phase of each sample, and the logarithm of its likelihood."""
    model, lifted = course.model, onto_plane_of_travel(sight, course)
    count, limbs = max(round(model.period * RATE), 4), _unlike_joints(model)
    states = np.arange(count) / count
    velocities = model.poses_at(states, 1)[:, 0, limbs, 1:].swapaxes(0, 1).reshape(-1, 2) / model.period
    covariances = at_phase(model.motion_covariances, states)[:, limbs].swapaxes(0, 1).reshape(-1, 2, 2)
    costs = motion_costs(lifted.shifts[:, ::_EVERY], lifted.noise, velocities, covariances)
    costs = along_tracks(costs.reshape(*costs.shape[:2], len(limbs), count), sight.continued[:, ::_EVERY], 1)
    away = lifted.places[:, ::_EVERY, None] - model.poses[:, 0, limbs, 1:].mean(0)
    away = away**2 @ (np.array([model.side_on, 1], "f4") / _PLACE_DOUBTS**2)  # only a side view shows fore and aft
    likelihoods = (np.exp(-away / 2)[:, :, None] @ np.exp(-costs))[:, :, 0]  # eq. 3.16
    votes = _TEMPER * (sight.weights[:, None, ::_EVERY] @ np.log(likelihoods + np.exp(-_NO_GAIT)))[:, 0]
    path = viterbi(votes, _TRANSITIONS)
    score = float(votes[np.arange(len(path)), path % count].sum() + _TRANSITIONS[np.diff(path)].sum())
    phases = (np.r_[path, path[-1] + 1] - 0.5) / count
    drift = np.arange(len(phases)) * (phases[-1] - phases[0]) / len(path)
    return smooth(phases - drift, 3) + drift, score


def viterbi(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """The best path through cyclic states (steps, states), where `transitions[k]` scores going k on (eq. 3.20).

    The path counts on past the last state.
    """
    count = scores.shape[1]
    sources = (np.arange(count) - np.arange(len(transitions))[:, None]) % count
    best, moves = scores[0], []
    for score in scores[1:]:
        options = best[sources] + transitions[:, None]
        moves.append(options.argmax(0))
        best = options.max(0) + score
    path = [int(best.argmax())]
    for move in reversed(moves):
        path.append(path[-1] - move[path[-1] % count])
    return np.array(path[::-1])


def _unlike_joints(model: GaitModel) -> list[int]:
    mean = model.poses[:, 0, :, 1:]
    traits = np.r_[np.concatenate(np.moveaxis(mean - mean.mean(0), -1, 0)), 2 * mean.mean(0).T[1:]].T
    apart, chosen = np.linalg.norm(traits[:, None] - traits, axis=-1), [0]
    while len(chosen) < min(_LIMBS, len(traits)):
        chosen.append(int(apart[chosen].min(0).argmax()))
    return chosen
