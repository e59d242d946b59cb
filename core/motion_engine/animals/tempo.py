"""The phase in each picture, by a hidden Markov model as in Daubney's section 3.4.

Footage may be slowed by any factor, so every tempo is tried.
"""

import numpy as np
from scipy.ndimage import uniform_filter1d

from ...base.parallel import in_threads
from ...base.signals import interpolate, smooth

_PERIODS = np.geomspace(7, 330, 18)  # pictures
_MIN_CYCLES = 0.75
_CHANCE_CYCLES = 0.7  # a match that lasts so long counts by half
_BINS_PER_STEP = 3  # by which the phase should advance between the pictures that are looked at
_TEMPO_SIGMA = 0.35  # of that advance
_TEMPO_RANGE = 0.4, 1.7
_TEMPO_SMOOTHING = 2  # steps
_SCORE_SMOOTHING = 1 / 3
_BACKWARD_COST = 0.15  # for each step, in sigmas of the scores
_REVERSAL_COST = 6  # likewise, for each change of direction


def phases_by_tempo(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The total scores (tempos, candidates) of the best phases, and those (tempos, candidates, pictures).

    `scores` (pictures, candidates, bins) say how well each picture matches each part of several candidate cycles.
    """
    periods = _PERIODS[len(scores) > _PERIODS * _MIN_CYCLES].tolist()
    totals, phases = zip(*in_threads(lambda period: _phases_at(period, scores), periods))
    return np.array(totals), np.array(phases)


def _phases_at(period: float, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's score (candidates,) and phases (candidates, pictures), if a cycle takes so many pictures."""
    count, candidates, bin_count = scores.shape
    pictures = np.arange(count)
    varying = scores - uniform_filter1d(scores, min(round(period), count), axis=0)  # what stays tells no phase
    sigmas = varying.std(2, keepdims=True)
    usual = np.median(sigmas, 0) + 1e-9
    varying = varying / np.maximum(sigmas, usual)  # a spoilt picture counts for no more than others

    step = max(round(_BINS_PER_STEP * period / bin_count), 1)
    rows = np.arange(step // 2, count, step)
    bins, penalties = _viterbi(smooth(varying, _SCORE_SMOOTHING * step)[rows], step * bin_count / period)
    moves = np.diff(bins, axis=0)
    moves = np.sign(moves) * smooth(abs(moves), _TEMPO_SMOOTHING)
    speeds = interpolate(pictures, rows[:-1] + step / 2, moves) / step
    path = np.cumsum(speeds, 0)
    path += (bins - path[rows]).mean(0)
    matches = varying[pictures[:, None], np.arange(candidates), np.rint(path).astype(int) % bin_count]
    cycles = abs(speeds).sum(0) / bin_count
    return (matches.mean(0) - penalties) * usual[:, 0] * cycles / (cycles + _CHANCE_CYCLES), path.T / bin_count


def _viterbi(scores: np.ndarray, advance: float) -> tuple[np.ndarray, np.ndarray]:
    """The best bins (steps, candidates), counted on over the cycles, and the mean cost of their changes of tempo.

    A state is a bin and a direction, as clips are often edited to play forward and then backward.
    """
    steps, count, bin_count = scores.shape
    forward = np.arange(int(_TEMPO_RANGE[0] * advance), int(_TEMPO_RANGE[1] * advance) + 2)
    moves = np.stack([forward, -forward])  # (directions, moves)
    costs = ((abs(moves) / advance - 1) / _TEMPO_SIGMA) ** 2 / 2 + [[0], [_BACKWARD_COST]]
    sources = (np.arange(bin_count) - moves[..., None]) % bin_count  # (directions, moves, bins)
    by_bin = scores.swapaxes(1, 2)
    totals = np.stack([by_bin[0], by_bin[0] - _REVERSAL_COST])  # (directions, bins, candidates)
    history = []
    for row in by_bin[1:]:
        if_reversed = totals[::-1] - _REVERSAL_COST
        before = np.maximum(totals, if_reversed)
        history.append((before, if_reversed > totals))
        totals = (before[np.arange(2)[:, None, None], sources] - costs[..., None, None]).max(1) + row

    each = np.arange(count)
    directions, last = np.divmod(totals.reshape(-1, count).argmax(0), bin_count)
    bins = [last]
    for before, reverses in reversed(history):
        options = bins[-1][:, None] - moves[directions]  # (candidates, moves)
        arriving = before[directions[:, None], options % bin_count, each[:, None]] - costs[directions]
        bins.append(options[each, arriving.argmax(1)])
        directions = directions ^ reverses[directions, bins[-1] % bin_count, each]
    path = np.array(bins[::-1])
    matched = scores[np.arange(steps)[:, None], each, path % bin_count].sum(0)
    return path.astype(float), (matched - totals.max((0, 1))) / steps
