"""Finding the cycles of any motion, by the autocorrelation of its pose and contacts."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...base.geometry import facing, heading
from ...base.signals import smooth
from ...model.motion import Motion

_PERIODS = 0.3, 5.0  # seconds
_LEAST_OVERLAP = 0.35  # of a cycle: so much of the next must be there, and be alike
_WORST_MATCH = 0.22  # the squared difference between cycles, as a share of that between any two of their poses
_LEAST_SWING = 0.018  # skeleton lengths
_CONTACT = 0.06  # a contact that differs counts as one point this far off
_TEMPO, _MOST_CYCLES = 0.15, 12  # by what share the cycles that are averaged may differ in length


def find_cycles(motion: Motion) -> list[tuple[int, int]]:
    """The first frame of each and of the one after it, from 0. The best comes first; its neighbours in time follow."""
    poses, fps, count = _poses(motion), motion.fps, len(motion.root)
    sound = motion.confidence.any(1)
    for start, stop in motion.weak_stretches():
        sound[start:stop] = False
    lags = np.arange(max(round(_PERIODS[0] * fps), 3), min(int(_PERIODS[1] * fps), int(count / (1 + _LEAST_OVERLAP))))
    sums, squares = (np.cumsum(np.insert(values, 0, 0, axis=0), 0) for values in (poses, (poses**2).sum(1)))
    unsound, best = np.cumsum(np.r_[0, ~sound]), []
    for lag in lags:
        overlap = min(lag, count - lag)
        starts, span = np.arange(count - lag - overlap + 1), lag + overlap
        apart = np.cumsum(np.r_[0, ((poses[lag:] - poses[:-lag]) ** 2).sum(1)])
        spread = (squares[starts + span] - squares[starts]) / span - (
            ((sums[starts + span] - sums[starts]) / span) ** 2
        ).sum(1)
        misses = (apart[starts + overlap] - apart[starts]) / overlap / (2 * spread + 1e-12)
        misses += (spread < _LEAST_SWING**2) + (unsound[starts + span] > unsound[starts] + 0.1 * span)
        best.append((misses.min(), int(starts[misses.argmin()]), overlap))
    scores = np.array([score for score, *_ in best])
    dips = [at for at in range(1, len(lags) - 1) if scores[at] <= min(scores[at - 1], scores[at + 1], _WORST_MATCH)]
    if not dips:
        return []
    chosen = next(at for at in dips if scores[at] < 2 * scores[dips].min() + 0.04)  # multiples of the period dip too
    lag, (_, start, overlap) = int(lags[chosen]), best[chosen]
    seams = uniform_filter1d(((poses[lag:] - poses[:-lag]) ** 2).sum(1), 3, mode="nearest")[start : start + overlap]
    return _neighbours(poses, sound, start + int(seams.argmin()), lag)


def _poses(motion: Motion) -> np.ndarray:
    """(frames, numbers), whichever way the body faces, and scaled so that a distance is a point's typical one."""
    points = (motion.points() - motion.root[:, None] * [1, 1, 0]) / motion.skeleton.length
    own = points @ facing(heading(smooth(motion.world_rotations()[:, 0], 0.25 * motion.fps)))
    contacts = smooth(_CONTACT * motion.contacts, 0.04 * motion.fps)
    return np.c_[own.reshape(len(own), -1), contacts] / np.sqrt(own.shape[1])


def _neighbours(poses: np.ndarray, sound: np.ndarray, start: int, lag: int) -> list[tuple[int, int]]:
    model, cycles = poses[start : start + lag], [(start, start + lag)]
    limit = _WORST_MATCH * 2 * model.var(0).sum()

    def miss(cycle: tuple[int, int]) -> float:
        frames = np.rint(np.linspace(*cycle, lag, endpoint=False)).astype(int)
        return float(((poses[frames] - model) ** 2).sum(1).mean()) if sound[frames].all() else np.inf

    for way, edge in ((1, start + lag), (-1, start)):
        for _ in range(_MOST_CYCLES // 2):
            ends = edge + way * np.arange(round(lag * (1 - _TEMPO)), round(lag * (1 + _TEMPO)) + 1)
            ends = ends[(ends >= 0) & (ends < len(poses))]
            seams = ((poses[ends] - poses[start]) ** 2).sum(1)
            if not len(ends) or seams.min() > limit:
                break
            end = int(ends[seams.argmin()])
            if miss(cycle := (min(edge, end), max(edge, end))) > limit:
                break
            cycles.append(cycle)
            edge = end
    return cycles
