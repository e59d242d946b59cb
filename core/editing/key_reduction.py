"""Few Bezier keys in place of one on every frame, within a tolerance on where the bones end up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..base.signals import change
from ..model.armature import Armature, Posing
from .splines import Spline, fit_spline, spline_values

_PROBES = 3  # points that are watched on each bone: its head, its tail and one beside it
_SIDE_PROBE = 0.3  # bone lengths from the bone to the last, which shows its twist
_RESTING_SPEED = 0.5  # tolerances a frame, under which a point rests
_RESTING_TOLERANCE = 0.6  # the share of the tolerance that it gets then, as sliding is easy to see
_PEAK_FRAMES = 5  # only the worst of this many frames asks for a key


@dataclass(frozen=True)
class Channel:
    """A bone's rotation or location. Its components share their keys."""

    bone: int
    values: np.ndarray  # (frames, components)
    to_matrices: Callable[[np.ndarray], np.ndarray] | None  # None for a location


def reduce_keys(armature: Armature, channels: list[Channel], tolerance: float, cyclic: bool = False) -> list[Spline]:
    """`tolerance` is in the armature's units. Each round adds keys to the channels that cause the largest errors."""
    count = len(channels[0].values)
    bones = sorted({channel.bone for channel in channels})
    true_probes, pivots = _probes(armature, channels, [channel.values for channel in channels], bones)
    resting = np.linalg.norm(change(true_probes), axis=-1) < _RESTING_SPEED * tolerance
    allowed = tolerance * np.where(resting & ~resting.all(0), _RESTING_TOLERANCE, 1)
    moves_bone = [[armature.is_carried(bone, channel.bone) for bone in bones] for channel in channels]
    moves_probe = np.repeat(moves_bone, _PROBES, 1)  # (channels, probes)
    is_location = [channel.to_matrices is None for channel in channels]

    splines = [fit_spline(channel.values, np.unique([0, count - 1]), cyclic) for channel in channels]
    keys_were_added = True
    while keys_were_added:
        fitted = [spline_values(spline, count) for spline in splines]
        fitted_probes, _ = _probes(armature, channels, fitted, bones)
        excess = np.linalg.norm(fitted_probes - true_probes, axis=-1) / allowed
        frames, probes = np.nonzero((excess > 1) & (excess >= maximum_filter1d(excess, _PEAK_FRAMES, axis=0)))

        errors = np.array([_errors(channel, values) for channel, values in zip(channels, fitted)])
        levers = np.linalg.norm(true_probes[frames, probes] - pivots[:, frames], axis=-1)
        levers[is_location] = 1
        causes = np.where(moves_probe[:, probes], errors[:, frames] * levers, 0).argmax(0)
        keys_were_added = False
        for index in np.unique(causes):
            keys = _with_more_keys(splines[index].frames, frames[causes == index], errors[index])
            keys_were_added |= len(keys) > len(splines[index].frames)
            splines[index] = fit_spline(channels[index].values, keys, cyclic)
    return [_one_key_if_constant(spline, channel) for spline, channel in zip(splines, channels)]


def _one_key_if_constant(spline: Spline, channel: Channel) -> Spline:
    if np.ptp(channel.values, axis=0).any():
        return spline
    return Spline(spline.frames[:1], spline.values[:1], np.zeros_like(spline.slopes[:1]))


def _with_more_keys(keys: np.ndarray, frames: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """With one more in each span that holds any of these frames, where it halves the span's `errors` (all frames,)."""
    widths = np.diff(keys)
    added = []
    for side in ("right", "left"):  # a frame that has a key counts for the span after it, or else the one before
        spans = np.unique((np.searchsorted(keys, frames, side) - 1).clip(0, len(widths) - 1))
        for span in spans[widths[spans] > 1]:
            sums = np.cumsum(errors[keys[span] : keys[span + 1] + 1] + 1e-12)
            halfway = np.searchsorted(sums, sums[-1] / 2)
            added.append(keys[span] + np.clip(halfway, 1, widths[span] - 1))
        if added:
            break
    return np.union1d(keys, added).astype(int)


def _errors(channel: Channel, values: np.ndarray) -> np.ndarray:
    """(frames,) between `values` (frames, components) and the channel's own: in radians, or in units of length."""
    if channel.to_matrices is None:
        return np.linalg.norm(values - channel.values, axis=1)
    return np.linalg.norm(channel.to_matrices(values) - channel.to_matrices(channel.values), axis=(1, 2)) / np.sqrt(2)


def _probes(
    armature: Armature, channels: list[Channel], values: list[np.ndarray], bones: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """With these values in the channels: the bones' probes (frames, probes, 3), and heads (channels, frames, 3)."""
    rotations = dict.fromkeys(bones, np.eye(3))
    locations = dict.fromkeys(bones, np.zeros(3))
    for channel, own in zip(channels, values):
        if channel.to_matrices:
            rotations[channel.bone] = channel.to_matrices(own)
        else:
            locations[channel.bone] = own
    posing = Posing(armature, len(values[0]))
    posing.channels = {bone: (rotations[bone], locations[bone]) for bone in bones}
    beside = (armature.heads + armature.tails) / 2 + _SIDE_PROBE * armature.axes[..., 0] * armature.lengths[:, None]
    probes = [posing.carry(bone, rest[bone]) for bone in bones for rest in (armature.heads, armature.tails, beside)]
    return np.stack(probes, 1), np.array([posing.head(channel.bone) for channel in channels])
