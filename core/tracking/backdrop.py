"""What footage shows apart from its people: its cuts, where it stands still, and its scenery."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from ..footage.shot_detection import Overview
from ..footage.stretches import Stretch
from ..model.cuts import Cut
from ..model.scenery import Scenery
from ..model.stills import Stills
from .scenery import SceneryWatcher, joined_scenery
from .stills import StillsWatcher, joined_stills


@dataclass(frozen=True)
class Backdrop:
    cuts: tuple[Cut, ...]
    stills: Stills | None
    scenery: Scenery | None  # with whatever lies on people
    last_time: float  # of the last picture that could be decoded


class BackdropWatcher:
    """It is shown every picture of one stretch in turn, with the margins."""

    def __init__(self, stretch: Stretch, with_scenery: bool) -> None:
        self._stretch = stretch
        self._cuts: list[Cut] = []
        self._stills = StillsWatcher()
        self._scenery = SceneryWatcher(stretch.whole, stretch.start) if with_scenery else None
        self._last_time = -inf

    def notice(self, overview: Overview, is_close_up: bool = False) -> None:
        stretch = self._stretch
        time = overview.picture.time
        self._stills.notice(overview)
        if overview.cut and stretch.owns(time):
            self._cuts.append(overview.cut)
        # The scenery goes on to the next stretch's first picture, at which the two are joined.
        if self._scenery and time >= stretch.start and self._last_time < stretch.stop:
            self._scenery.notice(overview, is_close_up, is_last=time >= stretch.stop)
        self._last_time = time

    def backdrop(self) -> Backdrop:
        scenery = self._scenery.scenery() if self._scenery else None
        return Backdrop(tuple(self._cuts), self._stills.stills(), scenery, self._last_time)


def joined_backdrops(parts: Sequence[Backdrop]) -> Backdrop:
    """Of stretches that follow each other."""
    sceneries = [part.scenery for part in parts if part.scenery]
    return Backdrop(
        cuts=tuple(cut for part in parts for cut in part.cuts),
        stills=joined_stills([part.stills for part in parts if part.stills]),
        scenery=joined_scenery(sceneries) if sceneries else None,
        last_time=float(np.max([part.last_time for part in parts], initial=0)),
    )
