"""Choosing among gaits, directions and leading feet, and fitting the best."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.geometry import facing, unit
from ..base.signals import change, runs, smooth
from ..model.evidence import RATE
from ..model.gait_model import GaitModel
from .fit import refit
from .flesh import Flesh, flesh_of, match
from .ground import floor_under, ground_path
from .phase import find_phases
from .scene import Course, FeatureView

_TRAVELLING = 0.2  # body heights a second
_KNOWN_FLOOR, _FOUND_FLOOR = 0.001, 0.3  # the spread of the floor's z
_FLOOR_FITS = 0.25  # as a share of the camera's height
_JUDGING = 1.3
_ABOUT_TURN, _HALF_TURN = 2.3, 2 * RATE // 3  # radians, within these samples before and after
_ROUGH, _FINE = (2.5, 2, 1.6), (1.6, 1.4, 1.2, 1, 1, 1)


def find_course(sight: FeatureView, models: tuple[GaitModel, ...], floor_known: bool, steady: bool) -> Course:
    """`floor_known`: it should be at z = 0. `steady`: the camera's motion is known."""
    starts = []
    for model in models:
        floor = floor_under(sight, model), _FOUND_FLOOR
        if floor_known and abs(floor[0]) < _FLOOR_FITS * np.median(sight.cameras[:, 2]):
            floor = 0, _KNOWN_FLOOR
        flesh = flesh_of(model)
        for course in _ways(sight, model, floor[0], steady):
            tempos = [replace(course, model=tempo) for tempo in model.at_tempos()]
            phases, _, course = max(((*find_phases(sight, way), way) for way in tempos), key=lambda found: found[1])
            for late in (0, 0.5):
                rough = refit(sight, flesh, replace(course, phases=phases + late), floor, _ROUGH)
                starts.append((_score(sight, flesh, rough), flesh, rough, floor))
    _, flesh, course, floor = max(starts, key=lambda start: start[0])
    for middle in _about_turns(course.headings):
        both = (refit(sight, flesh, way, floor, _ROUGH) for way in (course, _other_way_round(course, middle)))
        course = max(both, key=lambda way: _score(sight, flesh, way))
    return refit(sight, flesh, course, floor, _FINE)


def _about_turns(headings: np.ndarray) -> list[int]:
    """The middle sample of each. The path is too unsure in depth to tell which way round so tight a turn goes."""
    padded = np.pad(headings, _HALF_TURN, "edge")
    turned = abs(padded[2 * _HALF_TURN :] - padded[: -2 * _HALF_TURN])
    return [start + int(turned[start:stop].argmax()) for start, stop in runs(turned > _ABOUT_TURN)]


def _other_way_round(course: Course, middle: int) -> Course:
    during = np.arange(len(course.headings)).clip(middle - _HALF_TURN, middle + _HALF_TURN)
    turned = course.headings[during] - course.headings[during[0]]
    return replace(course, headings=course.headings - 2 * np.pi * turned / abs(turned[-1]))


def _score(sight: FeatureView, flesh: Flesh, course: Course) -> float:
    return float(match(sight, flesh, course.in_the_world(course.own_joints()), _JUDGING).scores.sum())


def _ways(sight: FeatureView, model: GaitModel, floor: float, steady: bool) -> Iterator[Course]:
    """Facing along the path if there is one. Facing to either side if it may be a treadmill's, or the camera's."""
    path, ones = ground_path(sight, model, floor), np.ones(len(sight.cameras))
    view = unit(sight.turns[:, 2, :2].mean(0))
    far = min(_TRAVELLING * len(path) / RATE, 0.8)
    crosses, recedes = (steady and bool(np.ptp(path @ axis) > far) for axis in (view[::-1] * [1, -1], view))
    ahead = np.array([0, np.quantile(model.poses[:, 0, :, 1], [0.05, 0.95]).mean(), 0])

    def course(path: np.ndarray, headings: np.ndarray, travels: bool) -> Course:
        places = path - (facing(headings) @ ahead)[:, :2]
        return Course(model, places, headings, 0 * ones, ones, np.zeros(len(model.strides) - 1), floor, travels)

    if crosses or recedes:
        steps = smooth(change(path), 3)
        yield course(path, np.unwrap(np.arctan2(steps[:, 0], -steps[:, 1])), True)
    if not crosses:
        for turn in (0, np.pi):
            flat = path - np.outer((path - path.mean(0)) @ view, view)
            yield course(flat, ones * (np.arctan2(view[1], view[0]) + turn), False)
