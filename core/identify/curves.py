"""Random points tracked on the walker, their cycle, and their trajectories as closed curves (section 2)."""

import numpy as np

from ..base.signals import interpolate
from ..tracking.optical_flow import carried

LENGTH = 32  # points of a curve
PERIODS = 0.6, 1.7  # seconds
_POINTS, _MOST_CURVES = 6000, 1200
_CONNECTED = 0.9  # the share of a trajectory that must lie on the walker
_WIDEST_SEAM = 0.12  # body heights between its ends
_EARLIEST = 0.2  # the handicap of each second of lag, as multiples of the period fit too
_LEAST_OVERLAP = 0.2  # seconds of a trajectory that are compared with itself


def track_points(forward: np.ndarray, backward: np.ndarray, masks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Trajectories (views, points, 2) from random places on random silhouettes, and where they are on the walker.

    The flows lead from each view to the next, and back.
    """
    rng = np.random.default_rng(0)
    seeds = rng.choice(np.argwhere(masks), _POINTS)
    paths = np.zeros((len(masks), _POINTS, 2), "f4")
    paths[seeds[:, 0], np.arange(_POINTS)] = seeds[:, :0:-1] + rng.uniform(-0.5, 0.5, (_POINTS, 2))
    for order, flows in ((range(len(masks)), forward), (range(len(masks))[::-1], backward[::-1])):
        for view, following, flow in zip(order, order[1:], flows):
            if (born := seeds[:, 0] * order.step <= view * order.step).any():
                paths[following, born] = carried(flow, paths[view, born])
    columns, rows = np.moveaxis(np.rint(paths).astype(int).clip(0, masks.shape[1] - 1), -1, 0)
    return paths, masks[np.arange(len(masks))[:, None], rows, columns] > 0


def vote_for_period(times: np.ndarray, paths: np.ndarray) -> float | None:
    """Each trajectory (views, points, 2) votes for the lag at which it is most like itself, as firmly as it swings."""
    step = np.ptp(times) / (len(times) - 1)
    lags = np.arange(int(PERIODS[0] / step), int(min(PERIODS[1], np.ptp(times) - _LEAST_OVERLAP) / step) + 2)
    if len(lags) < 3 or lags[-1] >= len(times):
        return None
    swings = interpolate(times[0] + step * np.arange(len(times)), times, paths - paths.mean(0))
    energies = (swings**2).sum(-1)
    likeness = np.array(
        [
            2
            * np.einsum("tpi,tpi->p", swings[lag:], swings[:-lag])
            / ((energies[lag:] + energies[:-lag]).sum(0) + 1e-9)
            for lag in lags
        ]
    )
    best = (likeness - _EARLIEST * step * lags[:, None]).argmax(0)
    weights = likeness.max(0).clip(0) ** 4 * np.sqrt(energies.mean(0)) * (best > 0) * (best < len(lags) - 1)
    votes = np.convolve(np.bincount(best, weights, len(lags)), [1, 2, 3, 2, 1], "full")[2:-2]
    near = weights * (abs(best - votes.argmax()) <= 2)
    return float(step * np.average(lags[best], weights=near)) if near.any() else None


def closed_curves(phases: np.ndarray, paths: np.ndarray, on_walker: np.ndarray) -> np.ndarray:
    """(curves, LENGTH, 2): one connected cycle of each trajectory, stitched shut, and starting at phase 0."""
    rng, ticks = np.random.default_rng(0), np.arange(LENGTH + 1)
    first = int(np.ceil(phases[0] * LENGTH))
    grid = np.arange(first, max(int(phases[-1] * LENGTH), first + LENGTH) + 1)
    paths, on_walker = (interpolate(grid / LENGTH, phases, values) for values in (paths, on_walker.astype("f4")))
    starts, points = rng.integers(0, len(grid) - LENGTH, paths.shape[1]), np.arange(paths.shape[1])[:, None]
    cycles, connected = (values[starts[:, None] + ticks, points] for values in (paths, on_walker))
    seams = cycles[:, -1:] - cycles[:, :1]
    stitched = (cycles - seams * (ticks[:, None] / LENGTH - 0.5))[
        points, (ticks[:-1] - first - starts[:, None]) % LENGTH
    ]
    kept = (connected.mean(1) > _CONNECTED) & (np.linalg.norm(seams[:, 0], axis=1) < _WIDEST_SEAM)
    return stitched[kept][:_MOST_CURVES]
