"""Finding a person who is not being followed."""

from collections.abc import Iterator
from itertools import cycle, islice, product

import numpy as np

from .network import PoseNetwork, Reading

_SURE = 0.9  # the presence that starts a track
_LEAST_SHARPNESS = 0.45  # the network also sees people in trees and furniture, but vaguely
_TILES_A_PICTURE = 2

Tile = tuple[np.ndarray, float]


def reach(focus: np.ndarray) -> float:
    return float(np.linalg.norm(focus[1] - focus[0]))


class Search:
    """The detector only sees people who fill a good part of its input, so it is shown tiles as well as the whole.

    The first look tries all tiles. Later ones try the place where the person was lost and a few tiles in turn,
    which keeps empty stretches quick.
    """

    def __init__(self, network: PoseNetwork, size: np.ndarray) -> None:
        self._network, self._size = network, size
        self._tiles = list(_tiles(size))
        self._in_turn = cycle(self._tiles)
        self._first_look = True

    def find(self, picture: np.ndarray, lost: np.ndarray | None, leeway: float) -> Reading | None:
        """The person nearest to the focus `lost`, within `leeway` of its reaches; else the largest and clearest."""
        tiles = list(islice(self._in_turn, len(self._tiles) if self._first_look else _TILES_A_PICTURE))
        self._first_look = False
        if lost is not None:
            tiles.insert(0, (lost[0].clip(0, self._size), 3 * reach(lost)))
        guesses = [] if lost is None else [lost]
        for focus in (focus for tile in tiles for focus in self._network.detect(picture, *tile)):
            if all(np.linalg.norm(focus - other, axis=1).max() > 0.25 * reach(other) for other in guesses):
                guesses.append(focus)
        people = [reading for focus in guesses if (reading := self._confirm(picture, focus))]
        if lost is None:
            return max(people, key=lambda person: reach(person.focus) * person.cues[:, 1].mean() ** 2, default=None)
        near = [person for person in people if np.linalg.norm(person.focus[0] - lost[0]) < leeway * reach(lost)]
        return min(near, key=lambda person: np.linalg.norm(person.focus - lost), default=None)

    def _confirm(self, picture: np.ndarray, focus: np.ndarray) -> Reading | None:
        first = self._network.read(picture, focus)
        if first.presence < 0.5:
            return None
        second = self._network.read(picture, first.focus)
        return second if second.sharpness(picture, 0.3) > _LEAST_SHARPNESS and second.presence > _SURE else None


def _tiles(size: np.ndarray) -> Iterator[Tile]:
    yield size / 2, size.max()
    for side in (size.min(), 0.55 * size.min()):
        counts = np.ceil((size - side) / (0.7 * side)).astype(int) + 1
        for centre in product(*(np.linspace(side / 2, length - side / 2, n) for length, n in zip(size, counts))):
            yield np.array(centre), side
