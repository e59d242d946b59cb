"""Joining several readings of one person in the same pictures into one.

Each series of readings is an *opinion*: keypoints in the order of `LANDMARKS`, at the same times as the others.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from ..lift.sides import agreed_sides
from ..model.evidence import stretches
from ..model.keypoints import LONGEST_GAP, PER_LANDMARK, Keypoints

_SWAPPED_WEIGHT = 0.2  # on a landmark that its opinion gave to the other side, and whose depth is likely wrong too
_AGREEMENT_SIGMA = 0.08  # radii of the focus, within which two readings of a landmark support each other
_LEAST_SHARPNESS = 1e-3  # so that a landmark which no opinion sees still has a mean


def consensus(opinions: list[Keypoints], weights: np.ndarray, radii: np.ndarray) -> Keypoints:
    """`weights` (opinions, pictures) are 0 where an opinion has no reading. `radii` (pictures,) are the person's.

    Left and right, and with them front and back, are settled first, over each whole shot. Then each landmark is the
    mean of the readings that agree with the best supported one, so that a stray reading does not drag it off.
    """
    sources = _true_sides(opinions, weights)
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
