"""From trails to people: who is the same across absences and cuts, who is only a picture, and who matters most."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..base.signals import smooth
from ..model.cuts import Cut
from ..model.keypoints import LONGEST_GAP, Keypoints
from ..model.network_specs import NetworkSpec
from ..networks.protocol import keypoints_of
from .appearance import unlikeness, usual_look
from .detections import LEAST_CLARITY, Detection
from .tracklet import CLEAR, FEWEST_STIRS, Tracklet

_HUMAN_CLARITY = 0.5  # a person reaches it in a tenth of the pictures; a cow does not
_SAME_LOOK, _SAME_LOOK_ALONE = 0.13, 0.2  # the second where no two people are ever seen together
_GLIMPSE = 0.6  # seconds
_LIFELESS, _LIVELY = 0.011, 0.08  # how far a pose strays from its mean, in reaches


class _Person:
    def __init__(self, trail: Tracklet) -> None:
        self.parts, self.stirs = [trail.seen], trail.stirs
        self.look = usual_look(np.array([one.look for one in trail.seen]))

    @property
    def seen(self) -> list[Detection]:
        return sorted((one for part in self.parts for one in part), key=lambda one: one.time)

    @property
    def seconds(self) -> float:
        return sum(part[-1].time - part[0].time for part in self.parts)

    @property
    def clarity(self) -> float:
        return float(np.quantile([one.clarity for part in self.parts for one in part], 0.9))

    @cached_property
    def life(self) -> float:
        """Of the clearer points, in the longest trail. A poster has none, however the camera moves."""
        seen = self.parts[0]
        clear = np.mean([one.reading.sharpness for one in seen], 0)
        poses = np.array([one.pixels[clear >= np.quantile(clear, 0.25)] @ [1, 1j] for one in seen])
        poses -= poses.mean(1, keepdims=True)
        poses = smooth(poses / np.sqrt((abs(poses) ** 2).mean(1, keepdims=True)), 1.5)
        strays = abs(poses - np.median(poses.real, 0) - 1j * np.median(poses.imag, 0)).mean(1)
        return float(np.quantile(strays, 0.8)) / 2 * (self.stirs > FEWEST_STIRS * len(seen))

    def prominence(self, size: np.ndarray) -> float:
        """The main performer stays long, is large, clear and near the middle, and moves."""
        seen = self.seen
        middle = 1 - np.mean([min(abs(one.focus[0, 0] / size[0] - 0.5), 0.5) for one in seen])
        life = np.interp(self.life, (_LIFELESS, 1.5 * _LIFELESS, _LIVELY), (0.001, 0.3, 1))
        reach, clarity = np.median([(one.reach, one.clarity) for one in seen], 0)
        return float((self.seconds + 0.01) ** 1.5 * reach * middle * life * (clarity - LEAST_CLARITY) ** 2.5)

    def cost_of_being(self, other: "_Person") -> float:
        """A little less if the other's one trail takes up where one of ours left off; infinite if both are there."""
        seen, bonus, gap = other.parts[0], 0.0, np.inf
        for part in self.parts:
            end, start = (part[-1], seen[0]) if part[0].time < seen[0].time else (seen[-1], part[0])
            apart = float(np.linalg.norm(start.focus[0] - end.focus[0])) / end.reach
            if end.time - start.time >= min(_GLIMPSE, other.seconds) or (end.time >= start.time and apart > 1.5):
                return np.inf
            gap = min(gap, start.time - end.time)
            if start.time - end.time < 3 * LONGEST_GAP:
                bonus = max(bonus, 0.04 * (1 - apart))
        lone_and_vague = gap > LONGEST_GAP and other.clarity < min(self.clarity - 0.1, CLEAR)  # a shadow, say
        return np.inf if lone_and_vague else unlikeness(self.look, other.look) - bonus

    def take_in(self, other: "_Person") -> None:
        own = [
            one for one in other.parts[0] if not any(part[0].time <= one.time <= part[-1].time for part in self.parts)
        ]
        self.parts += [own] * bool(own)
        self.stirs += other.stirs


def gather_people(
    trails: list[Tracklet], spec: NetworkSpec, looked: np.ndarray, cuts: list[Cut], size: np.ndarray
) -> list[Keypoints]:
    """The main performer first."""
    people = [person for person in _joined(trails) if person.clarity > _HUMAN_CLARITY]
    people.sort(key=lambda person: -person.prominence(size))
    return [
        _track(person.seen, spec, looked, cuts)
        for rank, person in enumerate(people)
        if not rank or _is_somebody(person)
    ]


def _is_somebody(person: _Person) -> bool:
    return person.seconds > _GLIMPSE and person.clarity > CLEAR and person.life > _LIFELESS


def _joined(trails: list[Tracklet]) -> list[_Person]:
    """Each trail, from the longest on, goes to the person who looks most like it and is nowhere else meanwhile."""
    singles = sorted(map(_Person, trails), key=lambda single: -single.seconds)
    spans = [(single.parts[0][0].time, single.parts[0][-1].time) for single in singles if _is_somebody(single)]
    starts, ends = np.sort(np.reshape(spans, (-1, 2)), 0).T
    limit = _SAME_LOOK if (ends[:-1] - starts[1:] > _GLIMPSE).any() else _SAME_LOOK_ALONE
    people: list[_Person] = []
    for single in singles:
        costs = [person.cost_of_being(single) for person in people]
        if costs and min(costs) < limit:
            people[int(np.argmin(costs))].take_in(single)
        else:
            people.append(single)
    return people


def _track(seen: list[Detection], spec: NetworkSpec, looked: np.ndarray, cuts: list[Cut]) -> Keypoints:
    keypoints = keypoints_of(spec, [one.time for one in seen], [one.reading for one in seen])
    return replace(keypoints, missed=np.setdiff1d(looked, keypoints.times), cuts=tuple(cuts))
