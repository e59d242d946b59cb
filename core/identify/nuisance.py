"""How a cue changes while the walker stays the same: with the view, the room, shadows, clothes and pace.

It changes mostly along a few axes. Shrinking it along those leaves what tells people apart, as in within-class
covariance normalisation. `tools/learn_nuisance.py` learns them from renders.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ..base.files import replacing
from .cues import CUES, Values, in_step, mean_of

SHIPPED = Path(__file__).with_name("nuisance.npz")
_AXES = 16  # of each cue, at most

# For each cue, orthogonal axes (axes, 2 * values). An axis's squared length is the share that is taken away along it.
Nuisance = list[np.ndarray]


def learn_nuisance(people: list[list[Values]]) -> Nuisance:
    """From two or more walks of each person."""
    return widest_axes([change for walks in people for change in deviations(walks)], _AXES)


def deviations(walks: list[Values]) -> list[Values]:
    """Each walk's values less the mean of all."""
    mean = mean_of(walks)
    return [[own - usual for own, usual in zip(in_step(values, mean), mean)] for values in walks]


def widest_axes(changes: list[Values], count: int) -> Nuisance:
    """Damped by these, the changes are no wider along any of a cue's first `count` principal axes than the last."""
    return [_axes(np.array(rows).view("f4"), count) for rows in zip(*changes)]


def _axes(changes: np.ndarray, count: int) -> np.ndarray:
    """For `changes` (walks, size). Each walk counts the same, so that those with a bad outline do not prevail."""
    directions = changes / np.linalg.norm(changes, axis=1, keepdims=True).clip(1e-9)
    _, singular_values, axes = np.linalg.svd(directions, full_matrices=False)
    count = min(count, changes.shape[1] // 2)
    return axes[:count] * np.sqrt(1 - singular_values[count - 1] / singular_values[:count, None].clip(1e-9))


def damped(values: Values, nuisance: Nuisance) -> Values:
    return [own - (axes.T @ (axes @ own.view("f4"))).view("c8") for own, axes in zip(values, nuisance)]


def write_nuisance(nuisance: Nuisance, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, *(axes.astype("f2") for axes in nuisance))


@cache
def shipped_nuisance() -> Nuisance:
    with np.load(SHIPPED) as stored:
        return [stored[f"arr_{index}"].astype("f4") for index in range(len(CUES))]
