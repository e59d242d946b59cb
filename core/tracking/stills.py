"""Finding the stretches in which the picture does not change. Landmarks wander even then."""

import cv2
import numpy as np

from ..footage.shot_detection import Overview
from ..model.stills import Stills

_CODEC_NOISE = 6  # grey levels by which an overview's pixels may differ from those of the stretch's first
_SHORTEST = 0.5  # seconds


class StillsWatcher:
    """It is shown every picture in turn."""

    def __init__(self) -> None:
        self._first = np.zeros((0, 0), np.uint8)  # the greys at the start of the latest stretch
        self._stretches: list[list[float]] = []

    def notice(self, overview: Overview) -> None:
        time = overview.picture.time
        if self._stretches and cv2.norm(self._first, overview.grey, cv2.NORM_INF) <= _CODEC_NOISE:
            self._stretches[-1][1] = time
        else:
            self._first = overview.grey
            self._stretches.append([time, time])

    def stills(self) -> Stills | None:
        lasting = [(first, last) for first, last in self._stretches if last - first >= _SHORTEST]
        return Stills(np.array(lasting)) if lasting else None


def joined_stills(parts: list[Stills]) -> Stills | None:
    """Of stretches of footage that overlap, and follow each other."""
    joined: list[list[float]] = []
    for first, last in sorted(span for part in parts for span in part.times.tolist()):
        if joined and first <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    return Stills(np.array(joined)) if joined else None
