"""A second look at the footage, only where a person's hands are large enough to read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scipy

from ..base.geometry import unit
from ..base.parallel import in_order
from ..base.signals import interpolate, runs
from ..footage import Picture, pictures
from ..lift.sides import with_true_sides
from ..model.clip import Clip
from ..model.hand_keypoints import POINTS, HandKeypoints
from ..model.humanoid import SIDES
from ..model.keypoints import Keypoints
from ..networks.downloads import HAND, find_models

if TYPE_CHECKING:
    from ..networks.hand import HandNetwork

SMALLEST = 70  # pixels from the wrist to the middle finger's tip
_SHORTEST_LOOK, _STEP = 0.3, 0.045  # seconds
_FIRST_CROPS = (1.6, 0.4), (2.3, 0.6), (1.2, 0.2)  # tried in turn: the side, and a shift along the hand, in its lengths
_SECOND_CROP = 1.8  # in sizes of the box around the points that were found
_GLIMPSED, _SURE = 0.05, 0.8

_Reading = tuple[float, np.ndarray, np.ndarray]  # a row of `Hands`


def watch_hands(clip: Clip, tracks: Sequence[Keypoints | None], models: Path | None) -> list[HandKeypoints | None]:
    """Each person's, in one pass over the footage."""
    people = [_Person(track, clip) if track else None for track in tracks]
    watched = [person for person in people if person and person.spans]
    if not watched:
        return [None] * len(people)
    from ..networks.hand import HandNetwork  # OpenVINO is slow to import

    network = HandNetwork(find_models(models, (HAND,)))

    def due() -> Iterator[tuple[Picture, list[_Person]]]:
        latest = dict.fromkeys(watched, -np.inf)
        for picture in pictures(clip, *sorted(span for person in watched for span in person.spans)):
            time = picture.time
            if chosen := [person for person in watched if time - latest[person] >= _STEP and person.shows(time)]:
                latest |= dict.fromkeys(chosen, time)
                yield picture, chosen

    def read(job: tuple[Picture, list[_Person]]) -> dict[_Person, _Reading]:
        picture, chosen = job
        rgb = picture.rgb()
        return {person: person.read(network, rgb, picture.time) for person in chosen}

    found = list(in_order(read, due(), 4))
    readings = ([each[person] for each in found if person in each] for person in people)
    return [HandKeypoints(*map(np.array, zip(*own))) if own else None for own in readings]


class _Person:
    def __init__(self, track: Keypoints, clip: Clip) -> None:
        self._sizes = _hand_lengths(track)
        self._readable = (self._sizes >= SMALLEST)[:, None] & _hands_show(track, clip)
        ends = [track.times[[start, stop - 1]] for start, stop in runs(self._readable.any(1))]
        self.spans = [(start, end + 1e-3) for start, end in ends if end - start >= _SHORTEST_LOOK]
        self._track = with_true_sides(track) if self.spans else track

    def shows(self, time: float) -> bool:
        within = any(start <= time < end for start, end in self.spans)
        return within and abs(self._track.times[self._row(time)] - time) < _STEP

    def read(self, network: "HandNetwork", rgb: np.ndarray, time: float) -> _Reading:
        track, row, points, sureness = self._track, self._row(time), np.zeros((2, POINTS, 3), "f4"), np.zeros(2, "f4")
        (pixels,) = interpolate(np.array([time]), track.times, track.pixels)
        for side in np.flatnonzero(self._readable[row]):
            arm = pixels[[track.names.index(SIDES[side] + name) for name in ("ForeArm", "Hand", "Index", "Pinky")]]
            points[side], sureness[side] = _read_hand(network, rgb, arm, self._sizes[row], right=bool(side))
        return time, points, sureness

    def _row(self, time: float) -> int:
        return int(np.rint(np.interp(time, self._track.times, np.arange(len(self._track.times)))))


def _hand_lengths(track: Keypoints) -> np.ndarray:
    """In pixels, from whichever part of the body is least foreshortened."""

    def length(*ends: str) -> np.ndarray:
        one, other = (track.pixels[:, track.names.index(name)] for name in ends)
        return np.linalg.norm(one - other, axis=1)

    guesses = [0.5 * length("LeftArm", "RightArm")]
    for side in SIDES:
        guesses += [0.36 * length(f"{side}Arm", f"{side}UpLeg"), 0.7 * length(f"{side}ForeArm", f"{side}Hand")]
    return scipy.ndimage.median_filter(np.max(guesses, 0), 15, mode="nearest")


def _hands_show(track: Keypoints, clip: Clip) -> np.ndarray:
    knuckles = track.pixels[:, [track.names.index(f"{side}Index") for side in SIDES]]
    return ((knuckles >= 0) & (knuckles < clip.size)).all(-1)


def _read_hand(
    network: "HandNetwork", rgb: np.ndarray, arm: np.ndarray, size: float, right: bool
) -> tuple[np.ndarray, float]:
    """The pose network's points give a rough crop, and what the hand network finds in it a good one."""
    elbow, wrist, knuckles = arm[0], arm[1], arm[2:].mean(0)
    along, best = unit(knuckles - wrist + 0.25 * (wrist - elbow)), (np.zeros((POINTS, 3)), 0.0)
    for scale, ahead in _FIRST_CROPS:
        points, presence, _ = network.read(rgb, (knuckles + wrist + ahead * size * along) / 2, scale * size * along)
        if presence > _GLIMPSED:
            points, presence, is_right = network.read(rgb, *_crop_around(points, size))
            own_side = np.interp(is_right if right else 1 - is_right, (0, 1), (0.2, 1))
            sureness = presence * own_side * (np.linalg.norm(points[0, :2] - wrist) < 0.6 * size)
            best = max(best, (points, float(sureness)), key=lambda found: found[1])
        if best[1] > _SURE:
            break
    return best


def _crop_around(points: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
    along = unit(points[[5, 9, 13], :2].mean(0) - points[0, :2])
    axes = np.array([along, along[::-1] * [1, -1]])
    flat = points[:, :2] @ axes.T
    return (flat.min(0) + flat.max(0)) / 2 @ axes, along * np.clip(
        _SECOND_CROP * np.ptp(flat, axis=0).max(), size, 3 * size
    )
