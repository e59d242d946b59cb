"""A face's shapes on every frame of a take, from whichever views show each region best."""

from collections.abc import Sequence

import numpy as np

from ..base.signals import interpolate, nearest
from ..model.face_shapes import SHAPES
from ..model.motion import Channels
from ..model.view import View
from ..settings import Settings
from .polish import polished, with_strengths
from .reading import usual_step
from .sight import REGION_OF_SHAPES, FaceSight, captured_times, view_shares

_NEUTRAL_SECONDS = 0.07  # on each side of the neutral frame
_SHORTEST_SIGHT = 0.2  # seconds; a face that is found for less in the whole clip is a mistake
_RELAXING_SECONDS = 0.15, 0.6  # from the nearest sight of a region: it is held until the first, and rests by the second


def solve_face(first: View, sights: Sequence[FaceSight], settings: Settings) -> tuple[Channels | None, tuple[str, ...]]:
    """A row for each frame of the `first` view's clip, if any view saw the face, and notes for the user."""
    sights = [sight for sight in sights if np.ptp(sight.times) >= _SHORTEST_SIGHT]
    if not sights:
        return None, ()
    clip = first.clip
    times = captured_times(first, range(clip.frame_count))
    neutral_time = (settings.neutral_frame - 1) / clip.fps if settings.neutral_frame else np.inf
    weights, clear, has_neutral = zip(*(_on_frames(sight, times, neutral_time) for sight in sights))
    joined = _joined(np.array(weights), np.array(clear), clip.fps)
    face = Channels(SHAPES, with_strengths(joined, settings).astype("f4"))
    if settings.neutral_frame and not any(has_neutral):
        return face, (f"frame {settings.neutral_frame} shows no face, so the neutral face was found from all frames",)
    return face, ()


def _on_frames(sight: FaceSight, times: np.ndarray, neutral_time: float) -> tuple[np.ndarray, np.ndarray, bool]:
    """At the first view's `times`: weights (times, SHAPES) and clearness (times, regions). And: is the neutral seen?"""
    step = usual_step(sight.times)
    neutral = abs(sight.times - neutral_time) < max(_NEUTRAL_SECONDS, step)
    weights, clear = sight.on_times(times, polished(sight.reading, neutral, step))
    return weights, clear, bool(neutral.any())


def _joined(weights: np.ndarray, clear: np.ndarray, fps: float) -> np.ndarray:
    """(frames, SHAPES) from each view's `weights` (views, frames, SHAPES) and clearness (views, frames, regions)."""
    frames = np.arange(weights.shape[1])
    joined = np.zeros(weights.shape[1:])
    for region in range(clear.shape[-1]):
        own = clear[..., region].T
        seen = np.flatnonzero(own.any(1))
        if not len(seen):
            continue
        shapes = region == REGION_OF_SHAPES
        mean = np.einsum("fv,vfs->fs", view_shares(own, fps)[seen], weights[:, seen][..., shapes])
        unseen_for = abs(seen[nearest(frames, seen)] - frames) / fps
        relaxed = np.interp(unseen_for, _RELAXING_SECONDS, (0, 1))
        joined[:, shapes] = np.cos(np.pi / 2 * relaxed[:, None]) ** 2 * interpolate(frames, seen, mean)
    return joined
