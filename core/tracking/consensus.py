"""Joining several readings of one person in the same pictures into one.

Each series of readings is an *opinion*: keypoints in the order of `LANDMARKS`, at the same times as the others.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..base.signals import curve_through, interpolate
from ..lift.sides import agreed_sides
from ..model.evidence import stretches
from ..model.keypoints import LONGEST_GAP, PER_LANDMARK, Keypoints
from ..model.network_specs import BLAZEPOSE_HEAVY
from .second_opinion import Opinions

_QUICK_WEIGHT = 0.5  # of the quick network's reading, against 1 for each of the heavy one's
_BRIDGE_WEIGHT = 0.6  # likewise, of the curve between two pictures that the heavy one has read
_LONGEST_BRIDGE = 0.21  # seconds
_MOST_VOTES = 2  # pictures for which one heavy reading may vote on left and right
_SWAPPED_WEIGHT = 0.2  # on a landmark that its opinion gave to the other side, and whose depth is likely wrong too
_AGREEMENT_SIGMA = 0.08  # radii of the focus, within which two readings of a landmark support each other
_LEAST_SHARPNESS = 1e-3  # so that a landmark which no opinion sees still has a mean


def agreed_body(body: Keypoints, radii: np.ndarray, heavy: Opinions) -> Keypoints:
    """The consensus of both networks. `body` and its `radii` (pictures,) are the quick one's."""
    times = np.union1d(body.times, heavy.times[heavy.counts > 0])
    radii = np.interp(times, body.times, radii)
    quick = replace(body.mapped(lambda values: interpolate(times, body.times, values)), times=times)
    mirrored, plain = (_heavy_opinion(heavy, index, quick) for index in range(2))
    was_read, read_twice = (np.isin(times, heavy.times[heavy.counts > index]) for index in range(2))
    weights = np.array([_QUICK_WEIGHT * np.isin(times, body.times), was_read, read_twice])
    votes = weights.copy()
    votes[1, was_read] = _pictures_stood_for(np.flatnonzero(was_read))
    agreed = _bridged(consensus([quick, mirrored, plain], weights, radii, votes), was_read, radii)
    return replace(agreed, missed=np.setdiff1d(body.missed, times), other_networks=(BLAZEPOSE_HEAVY.name,))


def _heavy_opinion(heavy: Opinions, index: int, quick: Keypoints) -> Keypoints:
    """Each picture's first or second reading, and the quick network's where there is none."""
    counted = heavy.counts > index
    opinion = quick.mapped(np.copy)
    rows = np.searchsorted(quick.times, heavy.times[counted])
    for name in PER_LANDMARK:
        getattr(opinion, name)[rows] = getattr(heavy, name)[counted, index]
    return opinion


def _pictures_stood_for(rows: np.ndarray) -> np.ndarray:
    """For each of these `rows` (readings,), the step to its nearest neighbour. So reading fewer loses no votes."""
    steps = np.diff(rows, prepend=-np.inf, append=np.inf)
    return np.minimum(steps[:-1], steps[1:]).clip(max=_MOST_VOTES)


def _bridged(body: Keypoints, was_read: np.ndarray, radii: np.ndarray) -> Keypoints:
    """Between pictures that the heavy network has read, the curve through those is one more opinion."""
    times = body.times
    ends = np.r_[-np.inf, times[was_read], np.inf]
    between = ~was_read & (np.diff(ends)[np.searchsorted(ends, times) - 1] < _LONGEST_BRIDGE)
    if not between.any():
        return body
    bridge = body.mapped(lambda values: interpolate(times, times[was_read], values[was_read]))
    bridge = replace(bridge, pixels=curve_through(times, times[was_read], body.pixels[was_read]))
    return consensus([body, bridge], np.array([np.where(between, _QUICK_WEIGHT, 1), _BRIDGE_WEIGHT * between]), radii)


def consensus(
    opinions: list[Keypoints], weights: np.ndarray, radii: np.ndarray, votes: np.ndarray | None = None
) -> Keypoints:
    """`weights` (opinions, pictures) are 0 where an opinion has no reading. `radii` (pictures,) are the person's.

    Left and right, and with them front and back, are settled first, over each whole shot, by `votes` in place of
    the weights if they are given. Then each landmark is the mean of the readings that agree with the best supported
    one, so that a stray reading does not drag it off.
    """
    sources = _true_sides(opinions, weights if votes is None else votes)
    opinions = [opinion.relabelled(own) for opinion, own in zip(opinions, sources)]
    stacked = {name: np.array([getattr(opinion, name) for opinion in opinions]) for name in PER_LANDMARK}

    swapped = sources != np.arange(sources.shape[-1])
    shares = weights[..., None] * np.where(swapped, _SWAPPED_WEIGHT, 1) * stacked["sharpness"].clip(_LEAST_SHARPNESS)
    shares *= _agreement_with_best(stacked["pixels"] / radii[:, None, None], shares)
    shares /= shares.sum(0)
    means: dict[str, Any] = {
        name: np.einsum("opl,opl...->pl...", shares, values).astype("f4") for name, values in stacked.items()
    }
    return replace(opinions[0], **means)


def _true_sides(opinions: list[Keypoints], weights: np.ndarray) -> np.ndarray:
    """(opinions, pictures, landmarks): which of each opinion's points is really each landmark."""
    times = opinions[0].times
    pixels = np.array([opinion.pixels for opinion in opinions])
    votes = weights * np.array([opinion.sharpness.mean(1) for opinion in opinions]).clip(_LEAST_SHARPNESS)
    spans = stretches(times, LONGEST_GAP, opinions[0].cuts)
    return np.concatenate([agreed_sides(times[span], pixels[:, span], votes[:, span]) for span in spans], axis=1)


def _agreement_with_best(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From 0 to 1: how near each of `points` (opinions, pictures, landmarks, 2) is to the best supported one."""
    squared_distances = ((points[:, None] - points) ** 2).sum(-1)
    nearness = np.exp(-squared_distances / (2 * _AGREEMENT_SIGMA**2))  # (opinions, opinions, pictures, landmarks)
    support = np.where(weights > 0, (nearness * weights).sum(1), 0)
    return np.take_along_axis(nearness, support.argmax(0)[None, None], axis=0)[0]
