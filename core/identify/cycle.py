"""The exact cadence and phase of a pass, and whether it is a walk at all."""

import numpy as np

from ..model.humanoid import POINTS
from .curves import PERIODS
from .walk import ROWS

_FEET = [POINTS.index(name) for name in ("LeftFoot", "RightFoot")]
_CANDIDATES = np.geomspace(*PERIODS, 300)
_VOTE_TRUST = 0.1  # the share of the fit that agreeing with the trajectories' vote is worth
_LEAST_FIT, _LEAST_OPENING, _FEWEST_CYCLES = 0.55, 0.09, 0.85  # the second in body heights


def fit_steps(
    times: np.ndarray, edges: np.ndarray, skeleton: np.ndarray, voted: float | None
) -> tuple[bool, float, np.ndarray] | None:
    """Whether it is seen from the side, the period, and the phase of each view.

    The legs open and close twice a cycle. A vote needs well over one cycle, and is only good to a frame.
    So it only settles between the fits of that wave.
    """
    ahead, legs = np.diff(skeleton[:, _FEET, 1])[:, 0], edges[:, ROWS // 12 : ROWS // 3]
    opening = (legs[..., 1] - legs[..., 0]).mean(1)
    if not (side_on := bool(np.ptp(np.quantile(opening, [0.1, 0.9])) > _LEAST_OPENING)):
        if min(ahead.max(), -ahead.min()) < _LEAST_OPENING:
            return None
        opening = abs(ahead)
    opening = opening - opening.mean()
    angles = 4 * np.pi * (times - times.mean()) / _CANDIDATES[:, None]
    waves = np.stack([wave(order * angles) for order in (1, 2) for wave in (np.cos, np.sin)], -1)
    waves -= waves.mean(1, keepdims=True)
    grams = waves.swapaxes(1, 2) @ waves + np.diag([1e-3, 1e-3, 0.5, 0.5]) * len(times)
    amounts = np.linalg.solve(grams, (opening @ waves)[..., None])
    fits = 1 - (((waves @ amounts)[..., 0] - opening) ** 2).sum(1) / (opening @ opening)
    best = int((fits + (_VOTE_TRUST * (abs(np.log(_CANDIDATES / voted)) < 0.15) if voted else 0)).argmax())
    period, (cosine, sine) = float(_CANDIDATES[best]), amounts[best, :2, 0]
    if fits[best] < _LEAST_FIT or np.ptp(times) < _FEWEST_CYCLES * period or best in (0, len(_CANDIDATES) - 1):
        return None
    return side_on, period, (angles[best] - np.arctan2(sine, cosine)) / (4 * np.pi)
