"""A joint's confidence falls where it is far from its landmark or hidden, but not where the picture leaves it out."""

from dataclasses import replace

import numpy as np

from ..base.signals import interpolate, smooth
from ..model.clip import Clip
from ..model.evidence import Evidence
from ..model.framing import Framing
from ..model.humanoid import LIMB_JOINTS
from ..model.keypoints import inside_picture
from ..model.motion import HALF_CONFIDENT, Motion, Source
from ..model.view import View

_HIDDEN_FACTOR = 1.2  # on the error to expect of a joint that is wholly hidden
_SMOOTHING_SECONDS = 0.05
_UNSEEN_CONFIDENCE = 0.6  # just clear of a weak mark: such a joint is not sure, but there is nothing to correct it by
_WHOLLY_EXCUSED = 0.25  # the share of the time around a frame for which a joint must be unseen
_EDGE_SECONDS = 0.15  # the sigma of the Gaussian over that time; landmarks are vague at the picture's edge


def checked_in_each_view(motion: Motion, views: list[View], height: float, frames: range) -> Motion:
    """A joint is as sure as the view that agrees with it best says."""
    views = [views[0], *(_on_the_clock_of(views[0].clip, view) for view in views[1:] if view.shows_somebody)]
    checked = [_checked_against_landmarks(motion, view, height, frames).confidence for view in views]
    return replace(motion, confidence=np.max(checked, axis=0))


def _on_the_clock_of(first: Clip, view: View) -> View:
    """With its body and its camera as if it had been filmed on the frames of the `first` view's clip."""
    assert view.body and view.camera
    return View(
        replace(view.clip, fps=first.fps, frame_count=first.frame_count),
        view.frames,
        camera=view.camera.at(view.frames_at(first.times)) if view.camera.frame_count > 1 else view.camera,
        body=view.body.delayed(view.time_offset),
    )


def _checked_against_landmarks(motion: Motion, view: View, height: float, frames: range) -> Motion:
    """The motion is on these `frames` of the view, which has its camera. `height` is the person's, in that world."""
    assert view.body and view.camera
    body = view.body.select(LIMB_JOINTS)
    joints = motion.skeleton.indices(LIMB_JOINTS)
    numbers = np.array(frames)
    times = numbers / view.clip.fps
    pixels = interpolate(times, body.times, body.pixels)
    towards = motion.points()[:, joints] - view.camera.positions_at(numbers)[:, None]
    apart = np.linalg.norm(np.cross(towards, view.camera.rays(pixels, numbers)), axis=-1) / height
    apart *= inside_picture(pixels, view.clip.size)
    apart = smooth(apart, _SMOOTHING_SECONDS * view.clip.fps)
    hidden = np.interp(interpolate(times, body.times, body.visibility), (0, 1), (_HIDDEN_FACTOR, 1))

    # Confidence is 1 / (1 + (error / HALF_CONFIDENT)^2), and the squares of the two errors add up.
    rows = np.flatnonzero(motion.sources == Source.LANDMARKS)
    expected = 1 / motion.confidence[rows][:, joints].clip(1e-9) - 1
    squares = (expected + (apart[rows] / HALF_CONFIDENT) ** 2) * hidden[rows] ** 2
    confidence = motion.confidence.copy()
    confidence[rows[:, None], joints] = 1 / (1 + squares)
    return replace(motion, confidence=confidence)


def excusing_the_unseen(
    motion: Motion, views: tuple[View, ...], evidence: Evidence, framing: Framing, frames: range
) -> Motion:
    """No joint is weak for being invented, or outside every picture. Where the whole person is lost, all still are."""
    times = np.array(frames) / views[0].clip.fps
    joints = motion.skeleton.indices(LIMB_JOINTS)
    outside = np.min([_outside(view, times - view.time_offset) for view in views if view.body], axis=0)
    invented = interpolate(times, evidence.times, framing.by_point(evidence.skeleton)[:, joints])
    unseen = smooth(np.maximum(outside, invented > 0), _EDGE_SECONDS * views[0].clip.fps)
    present = (interpolate(times, evidence.times, evidence.visible) > 0) & (motion.sources == Source.LANDMARKS)

    confidence = motion.confidence.copy()
    least = _UNSEEN_CONFIDENCE * np.minimum(unseen / _WHOLLY_EXCUSED, 1) * present[:, None]
    confidence[:, joints] = np.maximum(confidence[:, joints], least)
    return replace(motion, confidence=confidence)


def _outside(view: View, times: np.ndarray) -> np.ndarray:
    """(times, LIMB_JOINTS): 1 for a landmark outside the picture, and else 0."""
    assert view.body
    pixels = interpolate(times, view.body.times, view.body.select(LIMB_JOINTS).pixels)
    return 1.0 - inside_picture(pixels, view.clip.size)
