"""The stretches in which a person is wholly in view and keeps one direction, and a steady path through each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from ..base.signals import change, interpolate, runs, smooth
from ..model.clip import Clip
from ..model.evidence import stretches
from ..model.humanoid import SIDES
from ..model.keypoints import Keypoints

_MIN_SECONDS = 0.9  # of a pass
_MAX_SECONDS = 4.0  # a longer one is divided
_LONGEST_GAP = 0.7  # seconds in which the person is not found
_MAX_PASSES = 8  # of a clip: the longest
_RATE = 20  # samples a second
_EARS_TO_HEELS = 0.89  # of a person's height
_CORE = np.array([0.1, 0.42])  # body heights beside, over and under the middle that must be in the picture
_MIN_SLENDERNESS = 1.3  # height over width, of somebody upright
_ROOM = 0.25  # body heights that the limbs need beside the trunk
_ENOUGH_SECONDS = 1.3  # down to this length, a pass loses the ends that lack that room
# Which way somebody faces is a weighted sum of where their toes point and how they move, in body heights.
_TOES_WEIGHT = 6
_VELOCITY_WEIGHT = 2  # seconds
_FACING_SIGMA = 0.3  # seconds
_SIDE_ON = 0.25  # from here on they face left or right
_TREND_ROUNDS = 5


@dataclass(frozen=True)
class Pass:
    times: np.ndarray  # (samples,)
    centres: np.ndarray  # (samples, 2) pixels
    heights: np.ndarray  # (samples,) pixels
    leftward: bool

    def at(self, time: float) -> tuple[np.ndarray, float]:
        """The centre (2,) and the height."""
        centre = interpolate(np.array([time]), self.times, self.centres)[0]
        return centre, float(np.interp(time, self.times, self.heights))


def find_passes(person: Keypoints, clip: Clip) -> list[Pass]:
    """In the order of time."""
    spans = stretches(person.times, _LONGEST_GAP, person.cuts)
    passes = [one for span in spans for one in _passes(person, span, clip)]
    longest = sorted(passes, key=lambda one: -len(one.times))[:_MAX_PASSES]
    return sorted(longest, key=lambda one: one.times[0])


def _passes(person: Keypoints, span: slice, clip: Clip) -> Iterator[Pass]:
    times = np.arange(person.times[span][0], person.times[span][-1], 1 / _RATE)
    if len(times) < _MIN_SECONDS * _RATE:
        return
    pixels = interpolate(times, person.times[span], person.pixels[span])

    def both(part: str) -> np.ndarray:
        """(samples, 2 sides, 2)."""
        return pixels[:, person.indices(side + part for side in SIDES)]

    top = both("Ear")[..., 1].mean(1)
    bottom = both("Heel")[..., 1].max(1)
    heights = _median_of_a_second(bottom - top).clip(1) / _EARS_TO_HEELS
    trunk_x = (both("UpLeg") + both("Arm"))[..., 0].mean(1) / 2
    middles = np.c_[trunk_x, _median_of_a_second(top + bottom) / 2]

    toes = (both("Toe") - both("Heel"))[..., 0].mean(1)
    facing = _TOES_WEIGHT * toes + _VELOCITY_WEIGHT * _RATE * change(trunk_x)
    directions = np.digitize(smooth(facing / heights, _FACING_SIGMA * _RATE), [-_SIDE_ON, _SIDE_ON]) - 1

    core = heights[:, None] * _CORE
    inside = ((middles - core > 0) & (middles + core < clip.size)).all(1)
    upright = heights > _MIN_SLENDERNESS * _median_of_a_second(np.ptp(pixels[..., 0], axis=1))
    room = np.minimum(trunk_x, clip.width - trunk_x) / heights
    for direction in (-1, 0, 1):  # left, along the line of sight, right
        for start, stop in runs((directions == direction) & inside & upright):
            for part in _parts(start, stop, room):
                own_times = times[part]
                x = trend(own_times, middles[part, 0], degree=3)
                y = trend(own_times, middles[part, 1], degree=1)
                own_heights = trend(own_times, heights[part], degree=1).clip(1)
                yield Pass(own_times, np.c_[x, y], own_heights, leftward=direction < 0)


def _median_of_a_second(values: np.ndarray) -> np.ndarray:
    return median_filter(values, _RATE + 1, mode="reflect")


def _parts(start: int, stop: int, room: np.ndarray) -> list[slice]:
    """A run of samples, without the ends that lack `room` (samples,), in equal parts of a pass's length."""
    while stop - start > _ENOUGH_SECONDS * _RATE and min(room[start], room[stop - 1]) < _ROOM:
        if room[start] < room[stop - 1]:
            start += 1
        else:
            stop -= 1
    count = int((stop - start) / (_MAX_SECONDS * _RATE)) + 1
    edges = np.linspace(start, stop, count + 1).astype(int)
    return [slice(first, end) for first, end in pairwise(edges) if end - first >= _MIN_SECONDS * _RATE]


def trend(times: np.ndarray, values: np.ndarray, degree: int) -> np.ndarray:
    """(samples,): a polynomial through `values` (samples,) that ignores outliers, by reweighted least squares."""
    basis = np.vander(times - times.mean(), degree + 1)
    weights = np.ones(len(times))
    for _ in range(_TREND_ROUNDS):
        fitted = basis @ np.linalg.lstsq(basis * weights[:, None], values * weights, rcond=None)[0]
        residuals = values - fitted
        weights = 1 / np.hypot(1, residuals / (2 * np.median(abs(residuals)) + 1e-9)) ** 2
    return fitted
