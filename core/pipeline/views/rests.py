"""Where a camera rests. A phone is carried about before it is put down, and picked up before it is stopped."""

from dataclasses import replace

import numpy as np

from ...calibration.consensus import background_corners
from ...footage import pictures
from ...footage.shot_detection import overviews
from ...model.clip import Clip
from ...model.scenery import WORKING_SIDE, Scenery
from ...model.view import View
from ...tracking.scenery import SceneryWatcher
from .spans import Span, seconds

_SHORTEST_REST = 2.0  # seconds
_REST_PIXELS = 1.5  # in a picture of `WORKING_SIDE`: how far the background of a resting camera may shift


def longest_rest(view: View, span: Span) -> Span | None:
    """Within the span. None if the camera was given, rests throughout, or never rests for long."""
    if view.camera or not view.scenery:
        return None
    times = view.scenery.times
    shifts = _shifts_so_far(view.scenery, view.clip)
    used = (times >= span[0]) & (times < span[1]) & np.isfinite(shifts)
    rests: list[Span] = []
    shift_at_rest = np.inf
    for time, shift in zip(times[used].tolist(), shifts[used]):
        if abs(shift - shift_at_rest) < _REST_PIXELS:
            rests[-1] = rests[-1][0], time
        else:
            rests.append((time, time))
            shift_at_rest = shift
    if len(rests) < 2:
        return None
    longest = max(rests, key=seconds)
    return longest if seconds(longest) >= _SHORTEST_REST else None


def with_scenery_of(people: list[View], span: Span) -> list[View]:
    """One clip's views, with the scenery watched again in this span alone.

    Straight edges are only sought in a few pictures of what is watched, so a short part of a long clip has none.
    """
    watcher = SceneryWatcher(span)
    for overview in overviews(pictures(people[0].clip, span)):
        watcher.notice(overview)
    scenery = watcher.scenery().without_people(view.body for view in people if view.body)
    return [replace(view, scenery=scenery) for view in people]


def _shifts_so_far(scenery: Scenery, clip: Clip) -> np.ndarray:
    """(pictures,) working pixels: the background's shift from each key, added up. NaN where it does not show."""
    pixel = max(max(clip.size) / WORKING_SIDE, 1)
    corners = background_corners(scenery, scenery.filmed_size(clip)[0], pixel)
    lengths = np.linalg.norm(corners[:, 1] - corners[:, 0], axis=-1) / pixel
    shifts = np.ma.median(np.ma.masked_invalid(lengths), axis=1).filled(np.nan)
    totals = np.nan_to_num(shifts)
    for picture, key in enumerate(scenery.keys):
        if key < picture:
            totals[picture] += totals[key]
    return np.where(np.isfinite(shifts), totals, np.nan)
