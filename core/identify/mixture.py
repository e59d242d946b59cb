"""The paper's model of a set of curves: principal vectors, and a diagonal Gaussian mixture (sections 3 and 4)."""

from dataclasses import dataclass

import numpy as np

from .curves import LENGTH

AXES, GAUSSIANS = 16, 48  # the paper has 4 and 15, for ten cycles of a walker five times as tall
ROUNDS, STARTS = 30, 10
_PIXEL = 1 / 500  # of the paper's walkers, in their heights
OFFSETS = _PIXEL * np.arange(-32, 33, 4), _PIXEL * np.arange(-16, 17, 4)
_LEAST_SPREADS = 0.02, 0.0035  # of a Gaussian, in place and in shape
_MOST_CURVES, _MOST_TRIED = 2400, 700  # to learn from, and to recognise
_STRAY = 1e10  # the density of badly tracked curves
_LEFT_OUT, _USUAL_REST = 8, 1e-3  # the weight of what the principal vectors leave out of a curve, and its usual square
# Shapes are weighed as velocities are, and upright motion double. Else the wide, slow swings that all share prevail.
_EMPHASIS = (np.arange(LENGTH // 2 + 1).clip(1, 6)[:, None] / 2 * [1, 2] / np.sqrt(LENGTH)).astype("f4")


@dataclass(frozen=True)
class CurveModel:
    mean: np.ndarray  # (2 LENGTH,) of the shapes
    axes: np.ndarray  # (AXES, 2 LENGTH) the principal vectors
    weights: np.ndarray  # (GAUSSIANS,)
    centres: np.ndarray  # (GAUSSIANS, 2 + AXES) of the centroid, and of the shape along the axes
    variances: np.ndarray


def split_curves(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centroids (curves, 2) and shape vectors (curves, 2 LENGTH)."""
    centroids = curves.mean(1, dtype="f4")
    shapes = np.fft.irfft(np.fft.rfft(curves - centroids[:, None], axis=1) * _EMPHASIS, axis=1)
    return centroids, shapes.reshape(len(curves), -1).astype("f4")


def principal_vectors(shapes: np.ndarray) -> np.ndarray:
    """Eq. 1, as rows, from the largest variance down."""
    return np.linalg.eigh(np.cov(shapes.T, bias=True))[1].T[::-1].astype("f4")


def learn_curves(sets: list[np.ndarray]) -> CurveModel:
    """From sets of curves (curves, LENGTH, 2). Each is first brought into phase with those before it."""
    curves, rng = sets[0], np.random.default_rng(0)
    for other in sets[1:]:
        model = _fitted(curves, rng, starts=1)
        curves = np.r_[curves, np.roll(other, Probe(other).against(model)[1], 1)]
    return _fitted(curves, rng, STARTS)


def own_score(curves: np.ndarray) -> float:
    """What a set of curves scores against a model of itself. Plain curves score higher against any."""
    return Probe(curves).against(_fitted(curves, np.random.default_rng(0), starts=1))[0]


def _fitted(curves: np.ndarray, rng: np.random.Generator, starts: int) -> CurveModel:
    centroids, shapes = split_curves(rng.permutation(curves)[:_MOST_CURVES])
    axes = principal_vectors(shapes)
    data = np.c_[centroids, (shapes - shapes.mean(0)) @ axes[:AXES].T]
    least = np.repeat(_LEAST_SPREADS, [2, AXES]) ** 2
    _, *mixture = max((fit_mixture(data, GAUSSIANS, least, rng) for _ in range(starts)), key=lambda fit: fit[0])
    return CurveModel(shapes.mean(0), axes[:AXES], *mixture)


def fit_mixture(
    data: np.ndarray, count: int, least: np.ndarray, rng: np.random.Generator, rounds: int = ROUNDS
) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """Eq. 3, from a random start: the mean log-likelihood before the last round, weights, centres and variances."""
    powers, size = np.c_[data**2, data, np.ones(len(data))].astype("f4"), data.shape[1]
    weights, centres = np.full(count, 1 / count), rng.choice(data, count, replace=False)
    variances = (np.ptp(data, axis=0) * rng.uniform(0.05, 0.3, (count, size))) ** 2 + least
    for _ in range(rounds):
        logs = _log_gaussians(powers, weights, centres, variances)
        peaks = logs.max(0)
        shares = np.exp((logs - peaks).clip(-40))
        totals = shares.sum(0)
        sums = (shares / totals) @ powers + 1e-9
        weights, centres = sums[:, -1] / len(data), sums[:, size:-1] / sums[:, -1:]
        variances = (sums[:, :size] / sums[:, -1:] - centres**2).clip(0) + least
    return float((peaks + np.log(totals)).mean()), weights, centres, variances


def _log_gaussians(powers: np.ndarray, weights: np.ndarray, centres: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Eq. 2's terms (Gaussians, data), from the data's squares, the data, and ones."""
    constants = np.log(weights) - (centres**2 / variances + np.log(2 * np.pi * variances)).sum(1) / 2
    return np.c_[-0.5 / variances, centres / variances, constants].astype("f4") @ powers.T


class Probe:
    """A set of curves, ready to be held against many models."""

    def __init__(self, curves: np.ndarray) -> None:
        centroids, shapes = split_curves(curves)
        first = principal_vectors(shapes)[0]
        self._firsts = np.array([np.roll(first, 2 * shift) for shift in range(LENGTH)])
        self._centroids, self._shapes = centroids[:_MOST_TRIED], shapes[:_MOST_TRIED]

    def against(self, model: CurveModel) -> tuple[float, int]:
        """Eq. 6 for each curve, at the best phase and spatial offset, and that phase's shift.

        The phases are those at which the first principal vectors match, with either sign (section 4.1), and the two
        at which the steps do. The Gaussians are diagonal, so the offsets factor out. Each model has its own axes,
        so the part of a curve that lies off them has to count too.
        """
        matches = self._firsts @ model.axes[0]
        by_x, by_y = (
            _density(
                self._centroids[:, axis, None, None] + offsets.astype("f4")[:, None],
                model.centres[:, axis],
                model.variances[:, axis],
            )
            for axis, offsets in enumerate(OFFSETS)
        )

        def score(shift: int) -> float:
            shapes = np.roll(self._shapes, 2 * shift, 1) - model.mean
            along = shapes @ model.axes.T
            rest = np.log(((shapes - along @ model.axes) ** 2).sum(1) / _USUAL_REST + 1e-6).mean()
            powers = np.c_[along**2, along, np.ones(len(along), "f4")]
            by_shape = _log_gaussians(powers, model.weights / _STRAY, model.centres[:, 2:], model.variances[:, 2:]).T
            densities = (by_x * np.exp(by_shape.clip(-30))[:, None]) @ by_y.swapaxes(1, 2)
            return float(np.log1p(densities).mean(0).max() - _LEFT_OUT * rest)

        return max((score(shift), shift) for shift in {int(matches.argmax()), int(matches.argmin()), 0, LENGTH // 2})


def _density(values: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    means, variances = means.astype("f4"), variances.astype("f4")
    return np.exp((-0.5 * (values - means) ** 2 / variances).clip(-20)) / np.sqrt(np.float32(2 * np.pi) * variances)
