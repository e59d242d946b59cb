"""Longer runs and walks. Most in the mocap cross the studio in under two seconds, too short to train on."""

from dataclasses import replace

import numpy as np

from studio.mocap import FPS, Trial

_LONGEST_SOURCE, _FRAMES = 100, 200
_SHORTEST_CYCLE = 16
_SLOWEST = 0.8  # leg lengths a second
_RUNNING, _RUN_COPIES = 2.2, 5  # under 1% of the mocap is running
_WIDEST_SEAM = 0.4  # between the quaternions at a cycle's two ends


def looped(trials: list[Trial]) -> list[Trial]:
    """A repeated cycle from each short trial that travels and has one. Runs come several times over."""
    loops = [loop for trial in trials if len(trial.root) <= _LONGEST_SOURCE and (loop := _loop(trial))]
    runs = [loop for loop in loops if np.linalg.norm(loop.root[-1] - loop.root[0]) * FPS / _FRAMES > _RUNNING]
    return loops + runs * (_RUN_COPIES - 1)


def _loop(trial: Trial) -> Trial | None:
    poses = trial.rotations.reshape(len(trial.root), -1)
    states = np.c_[poses, 3 * np.gradient(poses, axis=0), 2 * trial.root[:, 2]]
    seams = np.linalg.norm(states[:, None] - states, axis=-1)
    seams[np.tril_indices(len(seams), _SHORTEST_CYCLE - 1)] = np.inf
    start, stop = np.unravel_index(seams.argmin(), seams.shape)
    stride = (trial.root[stop] - trial.root[start]) * [1, 1, 0]
    if np.linalg.norm(poses[stop] - poses[start]) > _WIDEST_SEAM or np.linalg.norm(stride) * FPS < _SLOWEST * (
        stop - start
    ):
        return None
    lap, within = np.divmod(np.arange(_FRAMES), stop - start)

    def closed(values: np.ndarray) -> np.ndarray:
        return values[start + within] - np.multiply.outer(within / (stop - start), values[stop] - values[start])

    root = closed(trial.root) + np.outer(lap + within / (stop - start), stride)
    return replace(trial, root=root, rotations=closed(trial.rotations), contacts=trial.contacts[start + within])
