"""A quick look at every picture: what has changed in it, and whether that is a cut."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..model.cuts import Cut
from .picture import Picture

_SIDE, _COARSE = 160, 8  # of the overview; by this factor it is shrunk again, where a moving camera shows less
_CHANGED, _BLANK = 14, 4  # grey levels: of a difference, and of a whole picture's spread
_NEIGHBOURS, _NEIGHBOUR_SECONDS = (2, 32), 0.2  # the fewest and most pictures on each side that a cut stands out from
_STANDS_OUT, _LEAST_CUT, _NEW_CAMERA = 3.0, np.array([0.012, 0.03]), 0.15
_LONGEST_STEP = 4  # times the usual; beyond it, pictures differ no more


@dataclass(frozen=True)
class Overview:
    picture: Picture
    grey: np.ndarray  # (rows, columns) in grey
    changed: np.ndarray  # likewise: 1 where it differs from the picture before
    change: np.ndarray  # (2,) the share of those pixels, and the mean difference of a coarser view
    step: float  # seconds since the picture that it was compared with
    cut: Cut | None = None  # just before it


def overviews(pictures: Iterable[Picture]) -> Iterator[Overview]:
    """A cut is a change that stands out from those around it, so this runs a few pictures ahead."""
    past: deque[tuple[np.ndarray, float]] = deque()
    ahead: deque[Overview] = deque()
    reach = 0

    def judged() -> Overview:
        overview = ahead.popleft()
        around = [*past, *((other.change, other.step) for other in ahead)]
        past.append((overview.change, overview.step))
        if len(past) > reach:
            past.popleft()
        least = (
            _LEAST_CUT * np.clip(overview.step * overview.picture.clip.fps, 1, 3) ** 2
        )  # dropped pictures are no cut
        if len(around) <= reach or not (overview.change > least).any():
            return overview
        usual = np.max([change * np.clip(overview.step / step, 1, _LONGEST_STEP) for change, step in around], 0)
        if not (overview.change > np.maximum(_STANDS_OUT * usual, least)).any():
            return overview
        return replace(overview, cut=Cut(overview.picture.time, bool(overview.change[0] > _NEW_CAMERA)))

    for overview in _compared(pictures):
        reach = reach or int(np.clip(_NEIGHBOUR_SECONDS * overview.picture.clip.fps, *_NEIGHBOURS))
        ahead.append(overview)
        if len(ahead) > reach:
            yield judged()
    while ahead:
        yield judged()


def changed_pixels(before: np.ndarray, now: np.ndarray) -> np.ndarray:
    """1 where two overviews differ."""
    return cv2.threshold(cv2.absdiff(_exposed_like(before, now), now), _CHANGED, 1, cv2.THRESH_BINARY)[1]


def _exposed_like(picture: np.ndarray, model: np.ndarray) -> np.ndarray:
    step = len(picture) // 12 + 1
    gains = np.sort((model[::step, ::step] + 1.0) / (picture[::step, ::step] + 1.0), None)
    return cv2.convertScaleAbs(picture, alpha=gains[len(gains) // 2])


def _compared(pictures: Iterable[Picture]) -> Iterator[Overview]:
    """Blank pictures are passed over."""
    latest: tuple[float, np.ndarray] | None = None
    for picture in pictures:
        overview = cv2.blur(picture.grey(picture.clip.shrunk(_SIDE), "neighbor"), (2, 2))
        blank = cv2.meanStdDev(overview)[1].item() < _BLANK
        if blank or latest is None:
            yield Overview(picture, overview, 0 * overview, np.zeros(2), 1)
        else:
            changed, size = changed_pixels(latest[1], overview), picture.clip.shrunk(_SIDE / _COARSE)
            before, now = (cv2.resize(view, size, interpolation=cv2.INTER_AREA) for view in (latest[1], overview))
            coarse = cv2.absdiff(_exposed_like(before, now), now)
            change = np.array([cv2.mean(changed)[0], cv2.mean(coarse)[0] / 255])
            yield Overview(picture, overview, changed, change, picture.time - latest[0])
        latest = latest if blank else (picture.time, overview)
