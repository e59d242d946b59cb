"""Random points tracked on the walker, their cycle, and their trajectories as closed curves (section 2)."""

import numpy as np

from ..base.signals import interpolate
from ..tracking.optical_flow import carried
from .walk import LENGTH

PERIODS = 0.6, 1.7  # seconds: the shortest and longest cycle of a walk
_POINTS = 6000  # that are tracked
_MAX_CURVES = 1200
_MIN_ON_WALKER = 0.9  # the share of a trajectory that must lie on the walker
_WIDEST_SEAM = 0.12  # body heights between its ends
_LAG_PENALTY = 0.2  # off the correlation for each second of lag, as multiples of the period fit too
_MIN_OVERLAP = 0.2  # seconds of a trajectory that are compared with itself
_VOTE_POWER = 4  # of a trajectory's correlation, in the weight of its vote
_VOTE_KERNEL = [1, 2, 3, 2, 1]  # a vote also counts for the neighbouring lags


def track_points(forward: np.ndarray, backward: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Trajectories (pictures, points, 2) from random places on random silhouettes, and where they are on the walker.

    `masks` (pictures, side, side) are the silhouettes. The flows (pictures - 1, side, side, 2) lead from each picture
    to the next, and back.
    """
    rng = np.random.default_rng(0)
    seeds = rng.choice(np.argwhere(masks), _POINTS)  # picture, row and column
    seeded_in = seeds[:, 0]
    paths = np.zeros((len(masks), _POINTS, 2), "f4")
    paths[seeded_in, np.arange(_POINTS)] = seeds[:, [2, 1]] + rng.uniform(-0.5, 0.5, (_POINTS, 2))
    for picture, flow in enumerate(forward):
        if (started := seeded_in <= picture).any():
            paths[picture + 1, started] = carried(flow, paths[picture, started])
    for picture, flow in reversed(list(enumerate(backward))):
        if (started := seeded_in > picture).any():
            paths[picture, started] = carried(flow, paths[picture + 1, started])
    cells = np.rint(paths).astype(int).clip(0, masks.shape[1] - 1)
    return paths, masks[np.arange(len(masks))[:, None], cells[..., 1], cells[..., 0]] > 0


def vote_for_period(times: np.ndarray, paths: np.ndarray) -> float | None:
    """Each trajectory (pictures, points, 2) votes for the lag at which it is most like itself, as much as it swings."""
    step = np.ptp(times) / (len(times) - 1)
    longest = min(PERIODS[1], np.ptp(times) - _MIN_OVERLAP)
    lags = np.arange(int(PERIODS[0] / step), int(longest / step) + 2)
    if len(lags) < 3 or lags[-1] >= len(times):
        return None
    swings = interpolate(times[0] + step * np.arange(len(times)), times, paths - paths.mean(0))
    energies = (swings**2).sum(-1)

    def correlation(lag: int) -> np.ndarray:
        products = np.einsum("tpi,tpi->p", swings[lag:], swings[:-lag])
        return 2 * products / ((energies[lag:] + energies[:-lag]).sum(0) + 1e-9)

    correlations = np.array([correlation(lag) for lag in lags.tolist()])  # (lags, points)
    best = (correlations - _LAG_PENALTY * step * lags[:, None]).argmax(0)
    is_peak = (best > 0) & (best < len(lags) - 1)
    weights = np.where(is_peak, correlations.max(0).clip(0) ** _VOTE_POWER * np.sqrt(energies.mean(0)), 0)
    radius = len(_VOTE_KERNEL) // 2
    votes = np.convolve(np.bincount(best, weights, len(lags)), _VOTE_KERNEL, "full")[radius:-radius]
    winners = np.where(abs(best - votes.argmax()) <= radius, weights, 0)
    return float(step * np.average(lags[best], weights=winners)) if winners.any() else None


def closed_curves(phases: np.ndarray, paths: np.ndarray, on_walker: np.ndarray) -> np.ndarray:
    """(curves, LENGTH, 2): one connected cycle of each trajectory, stitched shut, and starting at phase 0.

    `phases` (pictures,) are in cycles. `paths` and `on_walker` are as `track_points` gives them.
    """
    first = int(np.ceil(phases[0] * LENGTH))
    grid = np.arange(first, max(int(phases[-1] * LENGTH), first + LENGTH) + 1)  # phases, in points of a curve
    paths = interpolate(grid / LENGTH, phases, paths)
    on_walker = interpolate(grid / LENGTH, phases, on_walker.astype("f4"))

    ticks = np.arange(LENGTH + 1)
    points = np.arange(paths.shape[1])[:, None]
    starts = np.random.default_rng(0).integers(0, len(grid) - LENGTH, size=(paths.shape[1], 1))
    cycles = paths[starts + ticks, points]  # (points, LENGTH + 1, 2)
    connected = on_walker[starts + ticks, points].mean(1) > _MIN_ON_WALKER

    seams = cycles[:, -1:] - cycles[:, :1]
    stitched = cycles - seams * (ticks[:, None] / LENGTH - 0.5)
    from_phase_zero = stitched[points, (ticks[:-1] - first - starts) % LENGTH]
    kept = connected & (np.linalg.norm(seams[:, 0], axis=1) < _WIDEST_SEAM)
    return from_phase_zero[kept][:_MAX_CURVES]
