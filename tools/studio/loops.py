"""Longer runs and walks. Most in the mocap cross the studio in under two seconds, too short to train on."""

from dataclasses import replace

import numpy as np

from .trials import FPS, Trial

_LONGEST_SOURCE = 100  # frames
_LOOPED_LENGTH = 220  # frames
_SHORTEST_CYCLE = 16  # frames
_SLOWEST = 0.8  # leg lengths a second
_WIDEST_SEAM = 0.4  # between the quaternions at a cycle's two ends
_VELOCITY_WEIGHT = 3  # in the search for a seam, against the quaternions themselves
_HEIGHT_WEIGHT = 2


def looped(trials: list[Trial]) -> list[Trial]:
    """A repeated cycle from each short trial that travels and has one."""
    loops = (_loop(trial) for trial in trials if len(trial) <= _LONGEST_SOURCE)
    return [loop for loop in loops if loop is not None]


def _loop(trial: Trial) -> Trial | None:
    poses = trial.rotations.reshape(len(trial), -1)
    states = np.c_[poses, _VELOCITY_WEIGHT * np.gradient(poses, axis=0), _HEIGHT_WEIGHT * trial.root[:, 2]]
    seams = np.linalg.norm(states[:, None] - states, axis=-1)
    seams[np.tril_indices(len(seams), _SHORTEST_CYCLE - 1)] = np.inf
    start, stop = np.unravel_index(seams.argmin(), seams.shape)
    period = stop - start
    stride = (trial.root[stop] - trial.root[start]) * [1, 1, 0]
    if np.linalg.norm(poses[stop] - poses[start]) > _WIDEST_SEAM or np.linalg.norm(stride) * FPS / period < _SLOWEST:
        return None
    lap, within = np.divmod(np.arange(_LOOPED_LENGTH), period)

    def closed(values: np.ndarray) -> np.ndarray:
        """Repeated, with the difference between the cycle's ends spread over it."""
        return values[start + within] - np.multiply.outer(within / period, values[stop] - values[start])

    root = closed(trial.root) + np.outer(lap + within / period, stride)
    return replace(trial, root=root, rotations=closed(trial.rotations), contacts=trial.contacts[start + within])
