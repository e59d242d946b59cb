"""The paper's model of a set of curves: principal vectors, and a diagonal Gaussian mixture (sections 3 and 4)."""

from dataclasses import dataclass

import numpy as np

from .walk import LENGTH

AXES = 16  # principal vectors; the paper has 4, for ten cycles of a walker five times as tall
GAUSSIANS = 48  # the paper has 15
ROUNDS = 30  # of expectation and maximisation
STARTS = 10  # random ones, of which the best fit is kept
_START_SIGMAS = 0.05, 0.3  # the range of a Gaussian's first sigma, as a share of the data's range
_PIXEL = 1 / 500  # of the paper's walkers, in their heights
OFFSETS = _PIXEL * np.arange(-32, 33, 4), _PIXEL * np.arange(-16, 17, 4)  # that are tried, in x and in y
_MIN_CENTROID_SIGMA = 0.02  # body heights, of a Gaussian over centroids
_MIN_SHAPE_SIGMA = 0.0035  # and along a principal vector
_MAX_LEARNED = 2400  # curves
_OUTLIER_DENSITY = 1e10  # of badly tracked curves, which fit no Gaussian
_RESIDUAL_WEIGHT = 8  # of what the principal vectors leave out of a curve
_USUAL_RESIDUAL = 1e-3  # its squared length
_MAX_IMPOSTORS = 12  # people on whom a model's bias is measured
_IMPOSTOR_CURVES = 200  # of each
_BIAS_TRUST = 0.6  # the share of it that holds for others
# Shapes are weighed as velocities are, and upright motion triple. Else the wide, slow swings that all share prevail.
# Odd harmonics count less, as they change with the side that the camera sees.
_HARMONICS = np.arange(LENGTH // 2 + 1)[:, None]
_AS_VELOCITY = _HARMONICS.clip(1, 10)
_BY_PARITY = np.where(_HARMONICS % 2, 0.2, 0.5)
_BY_AXIS = np.array([1, 3])
_EMPHASIS = (_AS_VELOCITY * _BY_PARITY * _BY_AXIS / np.sqrt(LENGTH)).astype("f4")
_LEVEL_SIGMA = 0.05  # body heights within which a probe's curves share one vote
_MIN_CROWDING = 0.03  # added to the share of the curves that lie so near
_LEGS_TOP = 0.35  # body heights; the curves under it count double, as coats and bags leave them alone


@dataclass(frozen=True)
class CurveModel:
    mean: np.ndarray  # (2 LENGTH,) of the shapes
    axes: np.ndarray  # (AXES, 2 LENGTH) the principal vectors
    weights: np.ndarray  # (GAUSSIANS,)
    centres: np.ndarray  # (GAUSSIANS, 2 + AXES) of the centroid, and of the shape along the axes
    variances: np.ndarray  # (GAUSSIANS, 2 + AXES)


def split_curves(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Curves (curves, LENGTH, 2) as centroids (curves, 2) and shape vectors (curves, 2 LENGTH)."""
    centroids = curves.mean(1, dtype="f4")
    shapes = np.fft.irfft(np.fft.rfft(curves - centroids[:, None], axis=1) * _EMPHASIS, axis=1)
    return centroids, shapes.reshape(len(curves), -1).astype("f4")


def principal_vectors(shapes: np.ndarray) -> np.ndarray:
    """Eq. 1: (2 LENGTH, 2 LENGTH) as rows, from the largest variance down, of shapes (curves, 2 LENGTH)."""
    return np.linalg.eigh(np.cov(shapes.T, bias=True))[1].T[::-1].astype("f4")


def learn_curves(sets: list[np.ndarray]) -> CurveModel:
    """From sets of curves (curves, LENGTH, 2). Each is first brought into phase with those before it."""
    rng = np.random.default_rng(0)
    curves = sets[0]
    for other in sets[1:]:
        _, shift = Probe(other).against(_fitted(curves, rng, starts=1))
        curves = np.r_[curves, np.roll(other, shift, 1)]
    return _fitted(curves, rng, STARTS)


def own_score(curves: np.ndarray) -> float:
    """What curves (curves, LENGTH, 2) score against a model of themselves. Plain curves score higher against any."""
    score, _ = Probe(curves).against(_fitted(curves, np.random.default_rng(0), starts=1))
    return score


def impostor_biases(models: list[CurveModel], curves: list[np.ndarray]) -> np.ndarray:
    """(models,): by how much each is expected to outscore the others for a stranger, as a broad model does.

    `curves` has a set (curves, LENGTH, 2) of each model's own person. Some of those are impostors to the rest.
    """
    if len(models) < 3:
        return np.zeros(len(models))
    probes = [Probe(own[:_IMPOSTOR_CURVES]) for own in curves[:_MAX_IMPOSTORS]]
    scores = np.array([[probe.against(model)[0] for model in models] for probe in probes])
    np.fill_diagonal(scores, np.nan)
    return _BIAS_TRUST * np.nanmean(scores - np.nanmean(scores, 1, keepdims=True), 0)


def _fitted(curves: np.ndarray, rng: np.random.Generator, starts: int) -> CurveModel:
    centroids, shapes = split_curves(rng.permutation(curves)[:_MAX_LEARNED])
    axes = principal_vectors(shapes)[:AXES]
    data = np.c_[centroids, (shapes - shapes.mean(0)) @ axes.T]
    min_variances = np.repeat([_MIN_CENTROID_SIGMA, _MIN_SHAPE_SIGMA], [2, AXES]) ** 2
    fits = (fit_mixture(data, GAUSSIANS, min_variances, rng) for _ in range(starts))
    _, weights, centres, variances = max(fits, key=lambda fit: fit[0])
    return CurveModel(mean=shapes.mean(0), axes=axes, weights=weights, centres=centres, variances=variances)


def fit_mixture(
    data: np.ndarray, count: int, min_variances: np.ndarray, rng: np.random.Generator, rounds: int = ROUNDS
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Eq. 3, on `data` (samples, size), from a random start. `min_variances` (size,) are added to the fitted ones.

    Returns the mean log-likelihood before the last round, weights (count,), and centres and variances (count, size).
    """
    size = data.shape[1]
    powers = _powers(data)
    weights = np.full(count, 1 / count)
    centres = rng.choice(data, count, replace=False)
    variances = (np.ptp(data, axis=0) * rng.uniform(*_START_SIGMAS, (count, size))) ** 2 + min_variances
    for _ in range(rounds):
        logs = _log_gaussians(powers, weights, centres, variances)
        peaks = logs.max(0)
        densities = np.exp((logs - peaks).clip(-40))  # smaller ones would be denormal, and slow
        totals = densities.sum(0)
        responsibilities = densities / totals
        squares, sums, members = np.split(responsibilities @ powers + 1e-9, [size, 2 * size], 1)
        weights = members[:, 0] / len(data)
        centres = sums / members
        variances = (squares / members - centres**2).clip(0) + min_variances
    return float((peaks + np.log(totals)).mean()), weights, centres, variances


def _powers(data: np.ndarray) -> np.ndarray:
    """(samples, 2 size + 1): the squares, the data, and ones. The logarithm of a Gaussian is linear in these."""
    return np.c_[data**2, data, np.ones(len(data), "f4")].astype("f4", copy=False)


def _log_gaussians(powers: np.ndarray, weights: np.ndarray, centres: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The logarithms (Gaussians, samples) of eq. 2's terms."""
    constants = np.log(weights) - (centres**2 / variances + np.log(2 * np.pi * variances)).sum(1) / 2
    return np.c_[-0.5 / variances, centres / variances, constants].astype("f4") @ powers.T


def _votes(heights: np.ndarray) -> np.ndarray:
    """(curves,) that sum to 1, for curves at these `heights` (curves,). A wide coat has many, and no more say."""
    crowding = np.exp(-0.5 * ((heights[:, None] - heights) / _LEVEL_SIGMA) ** 2).mean(1)
    votes = np.where(heights < _LEGS_TOP, 2, 1) / (crowding + _MIN_CROWDING)
    return (votes / votes.sum()).astype("f4")


class Probe:
    """Curves (curves, LENGTH, 2), ready to be scored against many models."""

    def __init__(self, curves: np.ndarray) -> None:
        centroids, shapes = split_curves(curves)
        first = principal_vectors(shapes)[0]
        self._shifted_firsts = np.array([np.roll(first, 2 * shift) for shift in range(LENGTH)])
        self._centroids = centroids
        self._shapes = shapes
        self._votes = _votes(self._centroids[:, 1])

    def against(self, model: CurveModel) -> tuple[float, int]:
        """Eq. 6 for each curve, at the best phase and spatial offset, and that phase's shift.

        The phases are those at which the first principal vectors match, with either sign (section 4.1), and the two
        at which the steps do. The Gaussians are diagonal, so the offsets factor out. Each model has its own axes,
        so the part of a curve that lies off them has to count too.
        """
        by_x = self._centroid_densities(model, 0)
        by_y = self._centroid_densities(model, 1)

        def score(shift: int) -> float:
            shapes = np.roll(self._shapes, 2 * shift, 1) - model.mean
            along = shapes @ model.axes.T
            residuals = ((shapes - along @ model.axes) ** 2).sum(1)
            penalty = _RESIDUAL_WEIGHT * np.log(residuals / _USUAL_RESIDUAL + 1e-6) @ self._votes
            weights = model.weights / _OUTLIER_DENSITY
            logs = _log_gaussians(_powers(along), weights, model.centres[:, 2:], model.variances[:, 2:]).T
            by_shape = np.exp(logs.clip(-30))
            densities = (by_x * by_shape[:, None]) @ by_y.swapaxes(1, 2)  # (curves, x offsets, y offsets)
            return float(np.tensordot(self._votes, np.log1p(densities), 1).max() - penalty)

        matches = self._shifted_firsts @ model.axes[0]
        return max((score(shift), shift) for shift in {int(matches.argmax()), int(matches.argmin()), 0, LENGTH // 2})

    def _centroid_densities(self, model: CurveModel, axis: int) -> np.ndarray:
        """(curves, offsets, Gaussians), of the centroids' x or y."""
        positions = self._centroids[:, axis, None, None] + OFFSETS[axis].astype("f4")[:, None]
        means = model.centres[:, axis].astype("f4")
        variances = model.variances[:, axis].astype("f4")
        exponents = (-0.5 * (positions - means) ** 2 / variances).clip(-20)
        return np.exp(exponents) / np.sqrt(np.float32(2 * np.pi) * variances)
