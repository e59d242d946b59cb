"""Everybody's walks in a clip, and whose each is."""

import logging
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from ..footage.way_up import guess_rotation
from ..model.clip import Clip, Turn
from ..model.keypoints import Keypoints
from ..networks.loading import pose_network, prepare_pose_network
from ..networks.protocol import Image, PoseNetwork, Reading
from ..tracking.appearance import appearance_distance
from ..tracking.watching import Wishes, watch
from .extract import LocatedWalk, walks_of
from .traits import likeness, traits_of

_ROUGH_STEP = 0.1  # seconds between the pictures in which people are first found
_GUESSED_RADIUS = 0.42  # of a tile's side
_SAME_CLOTHES = 0.1  # the distance in appearance up to which two walks are one person's, if their gaits say nothing
_LIKENESS_WORTH = 0.008  # what each point of the gaits' likeness adds to that

log = logging.getLogger(__name__)


class _Guessing:
    """A network that expects a walker to fill any tile in which its detector finds nobody.

    The detector looks for faces, and often misses a small one from the side. The tracker checks every guess.
    """

    def __init__(self, network: PoseNetwork) -> None:
        self.spec = network.spec
        self._network = network

    def read(self, picture: Image, focus: np.ndarray) -> Reading:
        return self._network.read(picture, focus)

    def detect(self, picture: Image, centre: np.ndarray, size: float) -> list[np.ndarray]:
        upright = np.array([centre, centre - [0, _GUESSED_RADIUS * size]])
        return self._network.detect(picture, centre, size) or [upright]


def find_walks(clip: Clip, models: Path | None) -> list[LocatedWalk]:
    """Everybody's, each with its walker's number; 1 is the main performer."""
    network = pose_network(models)
    prepare_pose_network(models, outlines=True)  # outlines nearly double its time, so only the passes get them
    people = _people(clip, network)
    upright = clip.rotated(guess_rotation(clip, people))
    if upright.rotate:
        people = _people(upright, network)
    spare_numbers = count(len(people) + 1)
    found = []
    for number, person in enumerate(people, 1):
        first, *others = _by_walker(walks_of(person, upright, pose_network(models, outlines=True)), upright)
        found += [replace(one, person=number) for one in first]
        for walks, spare in zip(others, spare_numbers):
            found += [replace(one, person=spare) for one in walks]
    return [_as_shown(one, upright) for one in found]


def _people(clip: Clip, network: PoseNetwork) -> list[Keypoints]:
    whole = 0, clip.frame_count / clip.fps
    return watch(clip, whole, _Guessing(network), Wishes(least_step=_ROUGH_STEP)).cast.keypoints


def _by_walker(walks: list[LocatedWalk], clip: Clip) -> list[list[LocatedWalk]]:
    """The tracker takes people who look much alike for one. Clothes and gait together part their walks again.

    One pass's gait alone cannot: two of one walker may be as unlike as two strangers'.
    """
    if len(walks) < 2:
        return [walks]
    appearances = np.array([one.appearance for one in walks])
    traits = [traits_of((one.walk,)) for one in walks]
    costs = np.array(
        [
            appearance_distance(appearances[a], appearances[b]) - _LIKENESS_WORTH * likeness(traits[a], traits[b])
            for a, b in combinations(range(len(walks)), 2)
        ]
    )
    labels = fcluster(linkage(costs.clip(0), "average"), _SAME_CLOTHES, "distance").tolist()
    log.debug("%s: walks with the costs %s are of the walkers %s", clip.path, costs.round(3), labels)
    return [[one for one, own in zip(walks, labels) if own == label] for label in dict.fromkeys(labels)]


def _as_shown(located: LocatedWalk, upright: Clip) -> LocatedWalk:
    """In the pixels of the picture as players show it."""
    if not upright.rotate:
        return located
    back = Turn.clockwise(upright.rotate).inverse().matrix
    to_picture = back @ located.to_picture
    to_picture[..., 2] += (upright.rotated(0).size - 1) / 2 - back @ (upright.size - 1) / 2
    return replace(located, to_picture=to_picture)
