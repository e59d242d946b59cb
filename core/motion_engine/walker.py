"""Following the walker through the picture with a particle filter (section 3.5.1). The box's size is filtered too."""

import numpy as np
from scipy.ndimage import median_filter

from ..base.signals import fill_gaps, smooth
from ..model.evidence import RATE
from ..model.features import Features

_PARTICLES, _FIRST_ROUNDS = 100, 7
# In a step: across and down in the box's heights, and in that height's logarithm.
_WANDER = np.array([0.05, 0.03, 0.04])
_STRAY = 0.01  # how much thinner features lie outside the box than inside
_TEMPER = 0.15
_MARGIN = 0.15  # box heights beyond it in which the top and bottom are sought


def follow_walker(features: Features, aspect: float) -> np.ndarray:
    """(steps, 2, 2): the pixels of the walker's top and bottom. `aspect` is the width of their box over its height."""
    rng = np.random.default_rng(0)
    ends, particles = np.full((len(features.times), 2, 2), np.nan), None
    for step, (pixels, moving) in enumerate(zip(features.pixels[:, :, 0], features.moving)):
        if moving.sum() < 8:
            continue
        points, rounds = pixels[moving], 1
        if particles is None:
            tall = np.ptp(points[:, 1]) + 8
            particles = np.c_[rng.choice(points, _PARTICLES), np.log(tall) + rng.normal(-0.3, 0.4, _PARTICLES)]
            rounds = _FIRST_ROUNDS
        for _ in range(rounds):
            particles = _resampled(particles, points, aspect, rng)
        x, y, size = particles.mean(0)
        offsets = abs(points - [x, y]) / np.exp(size)
        near = (offsets < [aspect / 2 + _MARGIN, 0.5 + _MARGIN]).all(1)
        if near.sum() < 8:
            particles = None
            continue
        rows, across = np.sort(points[near, 1]), np.quantile(points[near, 0], [0.1, 0.9]).mean()
        ends[step] = [across, rows[1]], [across, rows[-2]]
        particles[:, :2] += np.median(features.pixels[step, moving, 1][near] - points[near], axis=0)
    known = np.isfinite(ends[:, 0, 0])
    if not known.any():
        return ends
    ends = fill_gaps(np.arange(len(ends)), ends, known)
    ends[..., 1] = median_filter(ends[..., 1], (RATE // 2, 1), mode="nearest")
    return smooth(ends, 1.5)


def _resampled(particles: np.ndarray, points: np.ndarray, aspect: float, rng: np.random.Generator) -> np.ndarray:
    """One round of sampling, weighing and resampling (eqs. 3.23 to 3.28). A tight box that holds much wins."""
    moves = rng.normal(size=particles.shape) * _WANDER
    moves[:, :2] *= np.exp(particles[:, 2:])
    particles = particles + moves
    half = np.exp(particles[:, 2:]) / 2
    inside = (abs(points[:, 0] - particles[:, :1]) < aspect * half) & (abs(points[:, 1] - particles[:, 1:2]) < half)
    scores = _TEMPER * inside.sum(1) * (-np.log(_STRAY) - 2 * (particles[:, 2] - particles[:, 2].mean()))
    weights = np.cumsum(np.exp(scores - scores.max()))
    return particles[np.searchsorted(weights, (np.arange(_PARTICLES) + 0.5) / _PARTICLES * weights[-1])]
