"""Few Bezier keys in place of one on every frame, within a tolerance on where the bones end up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..base.parallel import single_threaded_blas
from ..base.signals import change
from ..model.armature import Armature, Posing
from .carrying import carried_points
from .parts import in_parts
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

    def pose(self, values: np.ndarray) -> np.ndarray:
        """The rotations (frames, 3, 3) or the locations (frames, 3) that such values stand for."""
        return self.to_matrices(values) if self.to_matrices else values


@dataclass(frozen=True)
class _Fit:
    spline: Spline
    pose: np.ndarray  # as `Channel.pose` gives it
    errors: np.ndarray  # (frames,)


@single_threaded_blas
def reduce_keys(armature: Armature, channels: list[Channel], tolerance: float, cyclic: bool = False) -> list[Spline]:
    """`tolerance` is in the armature's units. Each round adds keys to the channels that cause the largest errors."""
    count = len(channels[0].values)
    bones = sorted({channel.bone for channel in channels})
    true_poses = [channel.pose(channel.values) for channel in channels]
    true_posing = _posing(armature, channels, true_poses)
    true_probes = _probes(true_posing, bones)
    pivots = np.array([true_posing.head(channel.bone) for channel in channels])
    resting = np.linalg.norm(change(true_probes), axis=-1) < _RESTING_SPEED * tolerance
    allowed = tolerance * np.where(resting & ~resting.all(0), _RESTING_TOLERANCE, 1)
    moves_bone = [[armature.is_carried(bone, channel.bone) for bone in bones] for channel in channels]
    moves_probe = np.repeat(moves_bone, _PROBES, 1)  # (channels, probes)
    is_location = [channel.to_matrices is None for channel in channels]

    def fit(index: int, keys: np.ndarray) -> _Fit:
        spline = fit_spline(channels[index].values, keys, cyclic)
        pose = channels[index].pose(spline_values(spline, count))
        return _Fit(spline, pose, _errors(pose, true_poses[index]))

    def excess_on(frames: slice) -> np.ndarray:
        """(frames, probes): their distances from the true ones, over those that are allowed."""
        offsets = _probes(_posing(armature, channels, [one.pose[frames] for one in fits]), bones) - true_probes[frames]
        return np.sqrt(np.einsum("...i,...i", offsets, offsets)) / allowed[frames]

    fits = [fit(index, np.unique([0, count - 1])) for index in range(len(channels))]
    keys_were_added = True
    while keys_were_added:
        excess = np.concatenate(in_parts(excess_on, count))
        frames, probes = np.nonzero((excess > 1) & (excess >= maximum_filter1d(excess, _PEAK_FRAMES, axis=0)))
        errors = np.array([one.errors[frames] for one in fits])
        offsets = true_probes[frames, probes] - pivots[:, frames]
        levers = np.sqrt(np.einsum("...i,...i", offsets, offsets))
        levers[is_location] = 1
        causes = np.where(moves_probe[:, probes], errors * levers, 0).argmax(0)
        keys_were_added = False
        for index in np.unique(causes):
            keys = _with_more_keys(fits[index].spline.frames, frames[causes == index], fits[index].errors)
            if len(keys) > len(fits[index].spline.frames):
                fits[index] = fit(index, keys)
                keys_were_added = True
    return [_one_key_if_constant(one.spline, channel) for one, channel in zip(fits, channels)]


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


def _errors(pose: np.ndarray, true_pose: np.ndarray) -> np.ndarray:
    """(frames,): in radians between rotations (frames, 3, 3), or in units of length between locations (frames, 3)."""
    distances = np.linalg.norm((pose - true_pose).reshape(len(pose), -1), axis=1)
    return distances / np.sqrt(2) if pose.ndim == 3 else distances


def _posing(armature: Armature, channels: list[Channel], poses: list[np.ndarray]) -> Posing:
    posing = Posing(armature, len(poses[0]))
    for channel, pose in zip(channels, poses):
        rotations, locations = posing.channels.get(channel.bone, (np.eye(3), np.zeros(3)))
        posing.channels[channel.bone] = (pose, locations) if channel.to_matrices else (rotations, pose)
    return posing


def _probes(posing: Posing, bones: list[int]) -> np.ndarray:
    """(frames, probes, 3)"""
    armature = posing.armature
    beside = (armature.heads + armature.tails) / 2 + _SIDE_PROBE * armature.axes[..., 0] * armature.lengths[:, None]
    at_rest = np.stack([armature.heads, armature.tails, beside], 1)
    return np.concatenate([carried_points(posing, bone, at_rest[bone]) for bone in bones], 1)
