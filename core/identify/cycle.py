"""The exact cadence and phase of a pass, and whether it is a walk at all."""

from dataclasses import dataclass

import numpy as np

from ..model.humanoid import POINTS
from .curves import PERIODS
from .walk import ROWS

_FEET = [POINTS.index(name) for name in ("LeftFoot", "RightFoot")]
_SHINS = slice(ROWS // 12, ROWS // 3)  # bands
_CANDIDATES = np.geomspace(*PERIODS, 300)  # periods, in seconds
_RIDGE = np.diag([1e-3, 1e-3, 0.5, 0.5])  # for each picture: on a step's wave, and on its first overtone
_VOTE_BONUS = 0.1  # added to the fit of the periods that agree with the trajectories' vote
_VOTE_TOLERANCE = 0.15  # the share by which those may differ from it
_MIN_FIT = 0.55  # the share of the opening's variance that the waves explain, with that bonus
_MIN_OPENING = 0.09  # body heights
_OPENING_QUANTILES = 0.1, 0.9  # between which that is measured
_MIN_CYCLES = 0.85


@dataclass(frozen=True)
class Steps:
    """The fields are those of `WalkSample`."""

    side_on: bool
    period: float
    phases: np.ndarray


def fit_steps(times: np.ndarray, edges: np.ndarray, skeleton: np.ndarray, voted: float | None) -> Steps | None:
    """From `edges` and `skeleton` as in `WalkSample`, and the period that was voted for. None if it is no walk.

    The legs open and close twice a cycle. A vote needs well over one cycle, and is only good to a frame.
    So it only settles between the fits of that wave, and backs up a poor one.
    """
    opening = (edges[:, _SHINS, 1] - edges[:, _SHINS, 0]).mean(1)
    side_on = bool(np.ptp(np.quantile(opening, _OPENING_QUANTILES)) > _MIN_OPENING)
    if not side_on:
        left_ahead = np.diff(skeleton[:, _FEET, 1])[:, 0]
        if min(left_ahead.max(), -left_ahead.min()) < _MIN_OPENING:
            return None
        opening = abs(left_ahead)
    opening = opening - opening.mean()

    angles = 4 * np.pi * (times - times.mean()) / _CANDIDATES[:, None]  # (candidates, pictures); a turn for each step
    waves = np.stack([wave(order * angles) for order in (1, 2) for wave in (np.cos, np.sin)], -1)
    waves -= waves.mean(1, keepdims=True)
    grams = waves.swapaxes(1, 2) @ waves + _RIDGE * len(times)
    amplitudes = np.linalg.solve(grams, (opening @ waves)[..., None])
    fits = 1 - (((waves @ amplitudes)[..., 0] - opening) ** 2).sum(1) / (opening @ opening)

    if voted:
        fits[abs(np.log(_CANDIDATES / voted)) < _VOTE_TOLERANCE] += _VOTE_BONUS
    best = int(fits.argmax())
    period = float(_CANDIDATES[best])
    if fits[best] < _MIN_FIT or np.ptp(times) < _MIN_CYCLES * period or best in (0, len(_CANDIDATES) - 1):
        return None
    cosine, sine = amplitudes[best, :2, 0]
    return Steps(side_on, period, phases=(angles[best] - np.arctan2(sine, cosine)) / (4 * np.pi))
