"""Few Bezier keys in place of one on every frame, within a tolerance on where the bones end up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import maximum_filter1d

from ..base.signals import change
from ..model.armature import Armature, Posing

_GIRTH = 0.3  # of a bone's length: points this far beside it show its twist
_RESTING, _RESTING_SHARE = 0.5, 0.6  # a point that moves less than this in a frame gets that much; in tolerances


@dataclass(frozen=True)
class Channel:
    """A bone's rotation or location. Its components share their keys."""

    bone: int
    values: np.ndarray  # (frames, components)
    to_matrices: Callable[[np.ndarray], np.ndarray] | None  # None for a location


@dataclass(frozen=True)
class Spline:
    frames: np.ndarray  # (keys,) from 0
    values: np.ndarray  # (keys, components)
    slopes: np.ndarray  # a frame


def reduce_keys(rig: Armature, channels: list[Channel], tolerance: float, cyclic: bool = False) -> list[Spline]:
    """`tolerance` is in the armature's units. Each round gives a key to whichever channel is most to blame."""
    count, bones = len(channels[0].values), sorted({channel.bone for channel in channels})
    true, pivots = _points(rig, channels, [channel.values for channel in channels], bones)
    resting = np.linalg.norm(change(true), axis=-1) < _RESTING * tolerance
    allowed = tolerance * np.where(resting & ~resting.all(0), _RESTING_SHARE, 1)
    moves = np.repeat(
        [[rig.is_carried(bone, channel.bone) for bone in bones] for channel in channels],
        true.shape[1] // len(bones),
        1,
    )
    keys = [np.unique([0, count - 1]) for _ in channels]
    splines = [fit_spline(channel.values, own, cyclic) for channel, own in zip(channels, keys)]
    while True:
        fitted = [spline_values(spline, count) for spline in splines]
        excess = np.linalg.norm(_points(rig, channels, fitted, bones)[0] - true, axis=-1) / allowed
        if excess.max() <= 1:
            break
        frames, points = np.nonzero((excess > 1) & (excess >= maximum_filter1d(excess, 5, axis=0)))
        misses = np.array([_miss(channel, values) for channel, values in zip(channels, fitted)])
        levers = np.linalg.norm(true[frames, points] - pivots[:, frames], axis=-1)
        levers[[channel.to_matrices is None for channel in channels]] = 1
        blamed = (misses[:, frames] * levers * moves[:, points]).argmax(0)
        before = sum(map(len, keys))
        for index in np.unique(blamed):
            keys[index] = _with_more_keys(keys[index], frames[blamed == index], misses[index])
            splines[index] = fit_spline(channels[index].values, keys[index], cyclic)
        if sum(map(len, keys)) == before:
            break
    return [
        Spline(s.frames[:1], s.values[:1], 0 * s.slopes[:1]) if not np.ptp(c.values, axis=0).any() else s
        for s, c in zip(splines, channels)
    ]


def fit_spline(values: np.ndarray, keys: np.ndarray, cyclic: bool = False) -> Spline:
    """Least squares over each key's value and slope. The ends keep their values, and those of a cycle one slope."""
    slopes = change(values)
    if len(keys) < 2:
        return Spline(keys, values[keys], slopes[keys])
    if cyclic:
        slopes[[0, -1]] = slopes[[0, -1]].mean(0)
    spans, basis = _basis(keys, len(values))
    holds = np.full((len(keys), 2), 1e-3)
    holds[[0, -1]] = 1e6, 1e6 if cyclic else 1e-3
    bands, sums = (
        np.zeros((4, holds.size)),
        (holds[..., None] * np.stack([values[keys], slopes[keys]], 1)).reshape(holds.size, -1),
    )
    bands[0] = holds.ravel()
    for row in range(4):
        np.add.at(sums, 2 * spans + row, basis[:, row, None] * values)
        for other in range(row, 4):
            bands[other - row] += np.bincount(2 * spans + row, basis[:, row] * basis[:, other], holds.size)
    solved = solveh_banded(bands, sums, lower=True)
    return Spline(keys, solved[::2], solved[1::2])


def spline_values(spline: Spline, count: int) -> np.ndarray:
    if len(spline.frames) < 2:
        return np.repeat(spline.values, count, 0)
    spans, basis = _basis(spline.frames, count)
    parts = spline.values[spans], spline.slopes[spans], spline.values[spans + 1], spline.slopes[spans + 1]
    return np.einsum("fk,kfc->fc", basis, np.array(parts))


def _basis(keys: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each frame, the key before it, and Hermite's weights on the value and slope of that key and the next."""
    spans = (np.searchsorted(keys, np.arange(count), "right") - 1).clip(max=len(keys) - 2)
    width = np.diff(keys)[spans]
    t = (np.arange(count) - keys[spans]) / width
    return spans, np.c_[
        (1 + 2 * t) * (1 - t) ** 2, width * t * (1 - t) ** 2, t * t * (3 - 2 * t), width * t * t * (t - 1)
    ]


def _with_more_keys(keys: np.ndarray, frames: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """One in each span that holds any of these frames, where it halves the span's error."""
    widths, new = np.diff(keys), []
    for side in ("right", "left"):
        spans = np.unique((np.searchsorted(keys, frames, side) - 1).clip(0, len(widths) - 1))
        for span in spans[widths[spans] > 1]:
            shares = np.cumsum(misses[keys[span] : keys[span + 1] + 1] + 1e-12)
            new.append(keys[span] + np.clip(np.searchsorted(shares, shares[-1] / 2), 1, widths[span] - 1))
        if new:
            break
    return np.union1d(keys, new).astype(int)


def _miss(channel: Channel, values: np.ndarray) -> np.ndarray:
    """(frames,) in radians, or in units of length."""
    if channel.to_matrices is None:
        return np.linalg.norm(values - channel.values, axis=1)
    return np.linalg.norm(channel.to_matrices(values) - channel.to_matrices(channel.values), axis=(1, 2)) / np.sqrt(2)


def _points(
    rig: Armature, channels: list[Channel], values: list[np.ndarray], bones: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """(frames, points, 3): each bone's head and tail and a point beside it. Also (channels, frames, 3): their heads."""
    posing = Posing(rig, len(values[0]))
    rotations = {one.bone: one.to_matrices(own) for one, own in zip(channels, values) if one.to_matrices}
    locations = {one.bone: own for one, own in zip(channels, values) if not one.to_matrices}
    posing.channels = {bone: (rotations.get(bone, np.eye(3)), locations.get(bone, np.zeros(3))) for bone in bones}
    beside = (rig.heads + rig.tails) / 2 + _GIRTH * rig.axes[..., 0] * rig.lengths[:, None]
    points = [posing.carry(bone, rest[bone]) for bone in bones for rest in (rig.heads, rig.tails, beside)]
    return np.stack(points, 1), np.array([posing.pose(channel.bone)[1] for channel in channels])
