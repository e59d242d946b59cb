"""The stretches in which a person is wholly in view and keeps one direction, and a steady path through each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from ..base.signals import change, interpolate, runs, smooth
from ..model.clip import Clip
from ..model.evidence import stretches
from ..model.humanoid import SIDES
from ..model.keypoints import Keypoints

_SHORTEST, _LONGEST, _LONGEST_GAP = 0.9, 4.0, 0.7  # seconds
_MOST_PASSES = 8  # of a clip: the longest
_RATE = 20  # samples a second
_ROOM, _ENOUGH = 0.25, 1.3  # body heights that limbs need beside the trunk; they get them while these seconds remain
_SIDE_ON = 0.25
_EARS_TO_HEELS = 0.89  # of a person's height


@dataclass(frozen=True)
class Pass:
    times: np.ndarray  # (samples,)
    centres: np.ndarray  # (samples, 2) pixels
    heights: np.ndarray  # (samples,) pixels
    leftward: bool

    def at(self, time: float) -> tuple[np.ndarray, float]:
        return interpolate(np.array([time]), self.times, self.centres)[0], float(
            np.interp(time, self.times, self.heights)
        )


def find_passes(track: Keypoints, clip: Clip) -> list[Pass]:
    """In the order of time."""
    passes = [one for span in stretches(track.times, _LONGEST_GAP, track.cuts) for one in _passes(track, span, clip)]
    return sorted(sorted(passes, key=lambda one: -len(one.times))[:_MOST_PASSES], key=lambda one: one.times[0])


def _passes(track: Keypoints, span: slice, clip: Clip) -> list[Pass]:
    times = np.arange(track.times[span][0], track.times[span][-1], 1 / _RATE)
    if len(times) < _SHORTEST * _RATE:
        return []
    pixels = interpolate(times, track.times[span], track.pixels[span])

    def both(part: str) -> np.ndarray:
        return pixels[:, [track.names.index(side + part) for side in SIDES]]

    top, bottom = both("Ear")[..., 1].mean(1), both("Heel")[..., 1].max(1)
    heights = median_filter(bottom - top, _RATE + 1, mode="reflect").clip(1) / _EARS_TO_HEELS
    middles = np.c_[
        (both("UpLeg") + both("Arm"))[..., 0].mean(1) / 2, median_filter(top + bottom, _RATE + 1, mode="reflect") / 2
    ]
    facing = 6 * (both("Toe") - both("Heel"))[..., 0].mean(1) + 2 * _RATE * change(middles[:, 0])
    ways = np.digitize(smooth(facing / heights, 0.3 * _RATE), [-_SIDE_ON, _SIDE_ON]) - 1
    inside = (middles + heights[:, None] * [-0.1, -0.42] > 0) & (middles + heights[:, None] * [0.1, 0.42] < clip.size)
    upright = heights > 1.3 * median_filter(np.ptp(pixels[..., 0], axis=1), _RATE + 1)
    room, passes = np.minimum(middles[:, 0], clip.width - middles[:, 0]) / heights, []
    for way in (-1, 0, 1):
        for start, stop in runs((ways == way) & inside.all(1) & upright):
            while stop - start > _ENOUGH * _RATE and min(room[start], room[stop - 1]) < _ROOM:
                start, stop = (start + 1, stop) if room[start] < room[stop - 1] else (start, stop - 1)
            edges = np.linspace(start, stop, int((stop - start) / (_LONGEST * _RATE)) + 2).astype(int)
            for part in (slice(a, b) for a, b in pairwise(edges) if b - a >= _SHORTEST * _RATE):
                centres = np.c_[trend(times[part], middles[part, 0], 3), trend(times[part], middles[part, 1], 1)]
                passes.append(Pass(times[part], centres, trend(times[part], heights[part], 1).clip(1), way < 0))
    return passes


def trend(times: np.ndarray, values: np.ndarray, degree: int) -> np.ndarray:
    """A polynomial through them that ignores strays."""
    basis, weights = np.vander(times - times.mean(), degree + 1), np.ones(len(times))
    for _ in range(5):
        fitted = basis @ np.linalg.lstsq(basis * weights[:, None], values * weights, rcond=None)[0]
        weights = 1 / np.hypot(1, (values - fitted) / (2 * np.median(abs(values - fitted)) + 1e-9)) ** 2
    return fitted
