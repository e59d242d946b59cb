"""Lowering a joint's confidence where the take lies far from its landmark, or the landmark is hidden."""

from dataclasses import replace

import numpy as np

from ..base.signals import interpolate, smooth
from ..model.humanoid import LIMB_JOINTS
from ..model.motion import HALF_CONFIDENT, Motion, Source
from ..model.view import View

_HIDDEN_FACTOR = 1.2  # on the error to expect of a joint that is wholly hidden
_SMOOTHING_SECONDS = 0.05


def checked_against_landmarks(motion: Motion, view: View, height: float, frames: range) -> Motion:
    """The motion is on these `frames` of the view, which has its camera. `height` is the person's, in that world."""
    assert view.body and view.camera
    body = view.body.select(LIMB_JOINTS)
    joints = motion.skeleton.indices(LIMB_JOINTS)
    numbers = np.array(frames)
    times = numbers / view.clip.fps
    pixels = interpolate(times, body.times, body.pixels)
    towards = motion.points()[:, joints] - view.camera.positions_at(numbers)[:, None]
    apart = np.linalg.norm(np.cross(towards, view.camera.rays(pixels, numbers)), axis=-1) / height
    apart *= ((pixels >= 0) & (pixels < view.clip.size)).all(-1)
    apart = smooth(apart, _SMOOTHING_SECONDS * view.clip.fps)
    hidden = np.interp(interpolate(times, body.times, body.visibility), (0, 1), (_HIDDEN_FACTOR, 1))

    # Confidence is 1 / (1 + (error / HALF_CONFIDENT)^2), and the squares of the two errors add up.
    rows = np.flatnonzero(motion.sources == Source.LANDMARKS)
    expected = 1 / motion.confidence[rows][:, joints].clip(1e-9) - 1
    squares = (expected + (apart[rows] / HALF_CONFIDENT) ** 2) * hidden[rows] ** 2
    confidence = motion.confidence.copy()
    confidence[rows[:, None], joints] = 1 / (1 + squares)
    return replace(motion, confidence=confidence)
