"""Turning the head as the face's mesh shows it, which is far finer than the pose network's five points on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import looking, nearest_rotation
from ..base.signals import interpolate, nearest, smooth, without_sign_jumps
from ..model.cuts import shot_numbers
from ..model.evidence import stretches
from ..model.motion import Motion
from ..model.view import View
from .sight import FaceSight, captured_times, view_shares

_SMOOTHING_SECONDS = 0.03  # at a `smoothing` of 1
_FADING_SECONDS = 0.2, 1.0  # from the nearest sight of the face: its turn counts in full until the first
_CLOSE_UP = 0.08, 0.16  # the face's size over the picture's: from where a shot starts to be one, to where it is
_IGNORED_AIM = 0.6  # the share of the aim's changes that is left out in a close-up
_MOST_TWIST = np.radians(100)  # between the ways that the face and the chest look; beyond it, one of them is misread
_NECK_SHARE = 0.4  # of the change


def with_head_from_face(
    motion: Motion, first: View, sights: Sequence[FaceSight], frames: range, smoothing: float
) -> Motion:
    """The motion is on these `frames` of the `first` view. Each sight's view has its camera."""
    if not sights:
        return motion
    times = captured_times(first, frames)
    measured = [_measured(sight, times) for sight in sights]
    by_view, clear = (np.stack(values, 1) for values in zip(*measured))
    chest, neck, head = motion.skeleton.indices(["Spine2", "Neck", "Head"])
    world = motion.world_rotations()
    facing_alike = np.einsum("fvi,fi->fv", by_view[..., 1], world[:, chest, :, 1])
    clear = clear * (facing_alike > np.cos(_MOST_TWIST))
    turns = np.zeros((len(times), 3))
    shots = shot_numbers(times, first.cuts)
    for shot in np.unique(shots[clear.any(1)]):
        own = shots == shot
        sigma = smoothing * _SMOOTHING_SECONDS * motion.fps
        turns[own] = _turns(world[own, head], by_view[own], clear[own], motion.fps, sigma)

    necks = Rotation.from_rotvec(_NECK_SHARE * turns) * Rotation.from_matrix(world[:, neck])
    heads = Rotation.from_rotvec(turns) * Rotation.from_matrix(world[:, head])
    rotations = motion.rotations.copy()
    rotations[:, neck] = (Rotation.from_matrix(world[:, chest]).inv() * necks).as_quat()
    rotations[:, head] = (necks.inv() * heads).as_quat()
    return replace(motion, rotations=without_sign_jumps(rotations))


def _turns(solved: np.ndarray, by_view: np.ndarray, clear: np.ndarray, fps: float, sigma: float) -> np.ndarray:
    """Rotation vectors (frames, 3) that take the `solved` head (frames, 3, 3) to where the views see it.

    `by_view` (frames, views, 3, 3) and `clear` (frames, views) are `_measured`'s. `sigma`, in frames, smooths them.
    """
    frames = np.arange(len(solved))
    seen = np.flatnonzero(clear.any(1))
    heads = np.einsum("fv,fvij->fij", view_shares(clear, fps)[seen], by_view[seen])
    turns = Rotation.from_matrix(nearest_rotation(heads) @ solved[seen].swapaxes(1, 2)).as_rotvec()
    weight = np.interp(abs(seen[nearest(frames, seen)] - frames) / fps, _FADING_SECONDS, (1, 0))
    turned = Rotation.from_rotvec(weight[:, None] * interpolate(frames, seen, turns)).as_matrix() @ solved
    steady = nearest_rotation(turned + weight[:, None, None] * (smooth(turned, sigma + 1e-6) - turned))
    return Rotation.from_matrix(steady @ solved.swapaxes(1, 2)).as_rotvec()


def _measured(sight: FaceSight, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At the first view's `times`: the head's rotation in the world (times, 3, 3), and how clearly it is seen (times,).

    The network sees its crop as if the camera were aimed at the face. A close-up shows little of the lens or of a
    pan, so there a face that crosses the picture is believed to change that aim only in part.
    """
    view = sight.view
    assert view.face and view.camera
    frames = view.face.times * view.clip.fps
    pixels = view.face.points[..., :2].swapaxes(1, 2).copy()  # (pictures, 2, points), which is quicker to reduce
    middles = pixels.mean(2, dtype=float)[:, None]
    sizes = np.ptp(pixels, axis=2).max(1) / view.clip.size.max()
    for shot in stretches(view.face.times, np.inf, view.cuts):
        ignored = np.interp(np.median(sizes[shot]), _CLOSE_UP, (0, _IGNORED_AIM))
        middles[shot] += ignored * (middles[shot].mean(0) - middles[shot])
    aims = view.camera.rays(middles, frames)[:, 0]
    in_the_world = looking(aims, -view.camera.rotations_at(frames)[:, 1]).swapaxes(1, 2) @ sight.reading.rotations
    rotations, clear = sight.on_times(times, in_the_world)
    return rotations, clear.mean(1)
