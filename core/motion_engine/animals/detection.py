"""Whether there is a gait at all: a body can be fitted to anything, so it has to prove itself (after section 3.4.1)."""

import logging

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...base.signals import runs
from .body import TRUNK, capsules_of
from .figure import Figure
from .gait_fit import AnimalFit
from .gaits import is_symmetric

logger = logging.getLogger(__name__)

_LOWER_LEGS = capsules_of("HindFoot", "ForeFoot", "Toe", "ForeLeg")
_MIN_TRUNK_SHARE = 0.85  # of the fitted trunk, which lies on the animal
_MIN_LEG_SHARE = 0.25  # likewise
_MIN_GAIN = 0.04  # by which that is more than in the pose of another picture, over each cycle
_MIN_MEAN_GAIN = 0.1  # likewise, over a whole stretch
_MIN_CYCLES = 0.9


def shows_gait(fit: AnimalFit, beliefs: np.ndarray) -> np.ndarray:
    """(pictures,), from the probability (pictures, rows, columns) that each pixel shows the animal."""
    shares = [_share(fit.figure(), beliefs, TRUNK), *leg_shares(fit, beliefs)]
    cycle = int(np.clip(1 / (abs(np.diff(fit.phases)).mean() + 1e-9), 1, len(beliefs)))
    trunk, right, wrong = (uniform_filter1d(share, cycle) for share in shares)
    logger.debug("on the animal: trunk %.2f, legs %.2f, when late %.2f", trunk.mean(), right.mean(), wrong.mean())
    gains = right - wrong
    is_gait = (trunk > _MIN_TRUNK_SHARE) & (right > _MIN_LEG_SHARE) & (gains > _MIN_GAIN)
    for start, stop in runs(is_gait):
        cycles = np.ptp(fit.phases[start:stop])
        is_gait[start:stop] = cycles > _MIN_CYCLES and gains[start:stop].mean() > _MIN_MEAN_GAIN
    return is_gait


def leg_shares(fit: AnimalFit, beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much of the lower legs lies on the animal (pictures,): in the picture's pose, and in an unlike picture's."""
    delay = 0.25 if is_symmetric(fit.gait) else 0.5  # cycles. Half a cycle on, a symmetric gait looks the same
    others = np.cos(2 * np.pi * (fit.first_phases - fit.first_phases[:, None] - delay)).argmax(1)
    root, angles = fit.pose()
    late = fit.figure((root[others], angles[others]))
    return _share(fit.figure(), beliefs, _LOWER_LEGS), _share(late, beliefs, _LOWER_LEGS)


def _share(figure: Figure, beliefs: np.ndarray, capsules: np.ndarray) -> np.ndarray:
    """(pictures,): the mean belief under these capsules."""
    covered = figure.drawn(beliefs.shape[1:], capsules)
    return np.einsum("prc,prc->p", beliefs, covered) / covered.sum((1, 2)).clip(1)
