"""Following an animal through the footage, a window at a time, so that memory stays constant."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from ...base.parallel import in_order
from ...footage import pictures
from ...footage.shot_detection import Overview
from ...model.clip import Clip
from ...model.cuts import TIME_TOLERANCE
from ...model.quadruped import AnimalTrack, joined_tracks
from .fitting import fit_animal
from .passages import Passage, as_ycrcb, find_passages

_OVERVIEW_SIDE = 192  # pixels
_MIN_STEP_SECONDS = 1 / 75
_WINDOW = 300  # pictures, with one gait and one build. The last of a shot may have half as many again
_LONGEST_SEAM_SECONDS = 0.11


def track_animal(clip: Clip, overviews: Iterable[Overview]) -> AnimalTrack | None:
    """None if no outline shows a gait."""
    tracks: list[AnimalTrack] = []
    for times, small in _windows(clip, overviews):
        for passage in find_passages(times, small, clip.size):
            if track := fit_animal(passage, _closeups(clip, passage)):
                tracks.append(_continuing(track, tracks[-1]) if tracks else track)
    return joined_tracks(tracks) if tracks else None


def _windows(clip: Clip, overviews: Iterable[Overview]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The times (pictures,) and small pictures (pictures, rows, columns, 3) of each window. None spans a cut."""
    times: list[float] = []
    small: list[np.ndarray] = []
    for overview in overviews:
        if times and (overview.cut or len(times) >= _WINDOW + _WINDOW / 2):
            count = len(times) if overview.cut else _WINDOW
            yield np.array(times[:count]), np.array(small[:count])
            del times[:count], small[:count]
        if not times or overview.picture.time - times[-1] > _MIN_STEP_SECONDS:
            times.append(overview.picture.time)
            small.append(as_ycrcb(overview.picture, clip.shrunk(_OVERVIEW_SIDE)))
    if times:
        yield np.array(times), np.array(small)


def _closeups(clip: Clip, passage: Passage) -> np.ndarray:
    """(pictures, rows, columns, 3), decoded again."""
    closeups = np.zeros((*passage.masks.shape, 3), np.uint8)
    wanted = (
        (int(index), picture)
        for picture in pictures(clip, (passage.times[0], passage.times[-1] + 1 / clip.fps))
        for index in np.flatnonzero(abs(passage.times - picture.time) < TIME_TOLERANCE)
    )
    for index, closeup in in_order(lambda job: (job[0], passage.close_up(*job)), wanted):
        closeups[index] = closeup
    return closeups


def _continuing(track: AnimalTrack, before: AnimalTrack) -> AnimalTrack:
    """If it follows on the track before, each leg stays the one that it was."""
    if track.times[0] - before.times[-1] > _LONGEST_SEAM_SECONDS:
        return track
    options = [track.with_swapped_legs(*swaps) for swaps in product((False, True), repeat=2)]
    return min(options, key=lambda option: float(abs(option.pixels[0] - before.pixels[-1]).sum()))
