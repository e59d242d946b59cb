"""A quick look at every picture: what has changed in it, and whether that is a cut."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from ..model.cuts import Cut
from .picture import Picture

_SIDE = 160  # pixels, of the overview's long side
_COARSE_SIDE = 20  # pixels, of a view in which a moving camera shows less
_CHANGED = 14  # grey levels by which a pixel must differ
_BLANK = 4  # grey levels; a picture with a lower standard deviation shows nothing
_EXPOSURE_ROWS = 12  # that are sampled to compare two pictures' exposure

_NEIGHBOUR_SECONDS = 0.2  # on each side, of the pictures that a cut stands out from
_NEIGHBOUR_LIMITS = 2, 32  # the fewest and most of them
_STANDS_OUT = 3.0  # times the largest change among them
_LEAST_CUT = np.array([0.012, 0.03])  # as `Overview.change`
_NEW_CAMERA = 0.15  # the share of changed pixels from which the view is another
_MOST_DROPPED = 3  # frames between two pictures; the least cut grows with their square, up to this many
_LONGEST_STEP = 4  # times a neighbour's; pictures that are further apart differ no more
_FADE = 0.05  # the share by which a fade changes the contrast from one picture to the next, at least

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Overview:
    """A picture, compared with the latest one before it that was not blank."""

    picture: Picture
    grey: np.ndarray  # (rows, columns) bytes
    changed: np.ndarray  # (rows, columns) 1 where the two differ
    change: np.ndarray  # (2,) the share of those pixels, and the mean difference of a coarser view, from 0 to 1
    step: float  # seconds between the two; 1 if there was no comparison
    cut: Cut | None = None  # just before it


class _Neighbour(NamedTuple):
    """What a cut is judged by. It holds no picture, so that those are freed."""

    change: np.ndarray
    step: float
    contrast: float  # the standard deviation of its greys


def overviews(pictures: Iterable[Picture]) -> Iterator[Overview]:
    """A cut is a change that stands out from those around it, so this runs a few pictures ahead."""
    past: deque[_Neighbour] = deque()
    ahead: deque[tuple[Overview, _Neighbour]] = deque()
    radius = 0  # pictures
    shown = 0  # pictures so far that were not blank

    def judged() -> Overview:
        nonlocal shown
        overview, own = ahead.popleft()
        following = [neighbour for _, neighbour in ahead]
        # The second picture may be a jolt of the camera or the encoder settling, and nothing before it can tell.
        between_changes = shown >= 2 and len(past) + len(following) > radius
        if between_changes and _stands_out(overview, [*past, *following]) and not _fades([*past], own, following):
            overview = replace(overview, cut=Cut(overview.picture.time, bool(overview.change[0] > _NEW_CAMERA)))
            log.debug("%s, with a change of %s", overview.cut, overview.change)
        if own.contrast >= _BLANK:
            shown += 1
        past.append(own)
        if len(past) > radius:
            past.popleft()
        return overview

    for overview, own in _compared(pictures):
        radius = radius or int(np.clip(_NEIGHBOUR_SECONDS * overview.picture.clip.fps, *_NEIGHBOUR_LIMITS))
        ahead.append((overview, own))
        if len(ahead) > radius:
            yield judged()
    while ahead:
        yield judged()


def _stands_out(overview: Overview, neighbours: list[_Neighbour]) -> bool:
    frames_apart = np.clip(overview.step * overview.picture.clip.fps, 1, _MOST_DROPPED)
    least = _LEAST_CUT * frames_apart**2
    if not (overview.change > least).any():
        return False
    usual = np.max([other.change * np.clip(overview.step / other.step, 1, _LONGEST_STEP) for other in neighbours], 0)
    return bool((overview.change > np.maximum(_STANDS_OUT * usual, least)).any())


def _fades(past: list[_Neighbour], own: _Neighbour, following: list[_Neighbour]) -> bool:
    """Whether the contrast steps the same way in this picture as in the one before it, or the one after it."""
    if past[-1].contrast < _BLANK:
        return False  # what comes out of a fade may be another shot
    contrasts = np.array([one.contrast for one in (*past[-2:], own, *following[:1])])
    steps = np.diff(np.log(contrasts + 1))
    return bool((np.minimum(steps[1:], steps[:-1]) > _FADE).any() or (np.maximum(steps[1:], steps[:-1]) < -_FADE).any())


def changed_pixels(before: np.ndarray, now: np.ndarray) -> np.ndarray:
    """(rows, columns): 1 where two overviews' greys differ."""
    return cv2.threshold(_difference(before, now), _CHANGED, 1, cv2.THRESH_BINARY)[1]


def _difference(before: np.ndarray, now: np.ndarray) -> np.ndarray:
    """In grey levels, after the earlier picture has been brought to the later one's exposure."""
    stride = len(before) // _EXPOSURE_ROWS + 1
    gains = np.sort((now[::stride, ::stride] + 1.0) / (before[::stride, ::stride] + 1.0), None)
    return cv2.absdiff(cv2.convertScaleAbs(before, alpha=gains[len(gains) // 2]), now)


def _compared(pictures: Iterable[Picture]) -> Iterator[tuple[Overview, _Neighbour]]:
    latest: Overview | None = None  # that was not blank
    for picture in pictures:
        grey = cv2.blur(picture.grey(picture.clip.shrunk(_SIDE), "neighbor"), (2, 2))
        contrast = cv2.meanStdDev(grey)[1].item()
        if contrast < _BLANK or latest is None:
            overview = Overview(picture, grey, changed=np.zeros_like(grey), change=np.zeros(2), step=1)
        else:
            overview = _comparison(latest, picture, grey)
        if contrast >= _BLANK:
            latest = overview
        yield overview, _Neighbour(overview.change, overview.step, contrast)


def _comparison(earlier: Overview, picture: Picture, grey: np.ndarray) -> Overview:
    changed = changed_pixels(earlier.grey, grey)
    size = picture.clip.shrunk(_COARSE_SIDE)
    before, now = (cv2.resize(view, size, interpolation=cv2.INTER_AREA) for view in (earlier.grey, grey))
    change = np.array([cv2.mean(changed)[0], cv2.mean(_difference(before, now))[0] / 255])
    return Overview(picture, grey, changed, change, step=picture.time - earlier.picture.time)
