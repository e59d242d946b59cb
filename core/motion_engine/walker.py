"""Following the walker through the picture with a particle filter (section 3.5.1). The box's size is filtered too."""

import numpy as np
from scipy.ndimage import binary_closing, median_filter

from ..base.signals import fill_gaps, smooth
from ..model.evidence import RATE
from ..model.features import Features

# A particle is a box: the x and y of its middle in pixels, and the logarithm of its height.
_PARTICLES = 100
_FIRST_ROUNDS = 7  # on the first step, in which the particles have to find the walker
_FIRST_SIZE = -0.3, 0.4  # the mean and sigma of a box's log height, over that of all that moves
_FIRST_PADDING = 8  # pixels
_DIFFUSION = np.array([0.05, 0.03, 0.04])  # sigmas in a step: across and down in box heights, and of the log height
_OUTSIDE_DENSITY = 0.01  # of features, against that inside the box
_FEATURE_WEIGHT = 0.15  # features are far from independent
_MIN_FEATURES = 8
_MARGIN = 0.15  # box heights beyond it in which the top and bottom are sought
_SIDE_QUANTILES = 0.1, 0.9  # of the features' x, between which the walker's middle is
_MEDIAN_STEPS = RATE // 2  # over which the top and bottom are steadied
_SMOOTHING_STEPS = 1.5


def follow_walker(features: Features, aspect: float) -> np.ndarray:
    """(steps, 2, 2): the pixels of the walker's top and bottom, or NaN. `aspect` is their box's width over height."""
    rng = np.random.default_rng(0)
    ends = np.full((len(features.times), 2, 2), np.nan)
    particles = None
    for step, (pixels, moving) in enumerate(zip(features.pixels, features.moving)):
        if moving.sum() < _MIN_FEATURES:
            continue
        points = pixels[moving, 0]
        shifts = pixels[moving, 1] - points
        if particles is None:
            particles = _first_particles(points, aspect, rng)
        else:
            particles = _resampled(particles, points, aspect, rng)
        x, y, log_height = particles.mean(0)
        offsets = abs(points - [x, y]) / np.exp(log_height)
        near = (offsets < [aspect / 2 + _MARGIN, 0.5 + _MARGIN]).all(1)
        if near.sum() < _MIN_FEATURES:
            particles = None
            continue
        middle = np.quantile(points[near, 0], _SIDE_QUANTILES).mean()
        rows = np.sort(points[near, 1])
        ends[step] = [middle, rows[1]], [middle, rows[-2]]  # the outermost feature may be an outlier
        particles[:, :2] += np.median(shifts[near], axis=0)
    known = np.isfinite(ends[:, 0, 0])
    if not known.any():
        return ends
    ends = fill_gaps(np.arange(len(ends)), ends, known)
    ends[..., 1] = median_filter(ends[..., 1], (_MEDIAN_STEPS, 1), mode="nearest")
    return smooth(ends, _SMOOTHING_STEPS)


def without_short_gaps(seen: np.ndarray, steps: int) -> np.ndarray:
    """Flags (n,) for where a walker is seen, in which gaps of fewer `steps` are closed."""
    return binary_closing(np.pad(seen, steps), np.ones(steps, bool))[steps:-steps]


def _first_particles(points: np.ndarray, aspect: float, rng: np.random.Generator) -> np.ndarray:
    """(particles, 3), from the pixels (n, 2) of the features that move."""
    middles = rng.choice(points, _PARTICLES)
    log_heights = np.log(np.ptp(points[:, 1]) + _FIRST_PADDING) + rng.normal(*_FIRST_SIZE, _PARTICLES)
    particles = np.c_[middles, log_heights]
    for _ in range(_FIRST_ROUNDS):
        particles = _resampled(particles, points, aspect, rng)
    return particles


def _resampled(particles: np.ndarray, points: np.ndarray, aspect: float, rng: np.random.Generator) -> np.ndarray:
    """One round of sampling, weighing and resampling (eqs. 3.23 to 3.28). A tight box that holds much wins."""
    moves = rng.normal(size=particles.shape) * _DIFFUSION
    moves[:, :2] *= np.exp(particles[:, 2:])
    particles = particles + moves
    x, y, log_heights = particles.T
    half_heights = np.exp(log_heights)[:, None] / 2
    inside = abs(points[:, 0] - x[:, None]) < aspect * half_heights
    inside &= abs(points[:, 1] - y[:, None]) < half_heights
    log_areas = 2 * (log_heights - log_heights.mean())
    scores = _FEATURE_WEIGHT * inside.sum(1) * (-np.log(_OUTSIDE_DENSITY) - log_areas)
    cumulative_weights = np.cumsum(np.exp(scores - scores.max()))
    evenly_spaced = (np.arange(_PARTICLES) + 0.5) / _PARTICLES * cumulative_weights[-1]
    return particles[np.searchsorted(cumulative_weights, evenly_spaced)]
