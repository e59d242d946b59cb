"""A second pass over the footage, only where a person's hands are large enough to read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy

from ..base.geometry import unit
from ..base.parallel import in_order
from ..base.signals import interpolate, nearest, runs
from ..footage import Picture, pictures
from ..lift.sides import with_true_sides
from ..model.clip import Clip
from ..model.cuts import TIME_TOLERANCE
from ..model.hand_keypoints import POINTS, HandKeypoints
from ..model.humanoid import SIDES
from ..model.keypoints import Keypoints, inside_picture
from ..networks.downloads import HAND, find_models

if TYPE_CHECKING:
    from ..networks.hand import HandNetwork

# A hand's length runs from the wrist to the middle finger's tip.
_SHORTEST_HAND = 70  # pixels
_HAND_PER_SHOULDERS = 0.5  # its length, over the distance between the shoulders
_HAND_PER_TRUNK = 0.36
_HAND_PER_FOREARM = 0.7
_LENGTH_WINDOW = 15  # pictures, of the median that steadies it

_SHORTEST_SPAN = 0.3  # seconds for which hands must be readable
_STEP = 0.045  # the least seconds between the pictures that are read
_AHEAD = 4  # pictures
_FOREARM_WEIGHT = 0.25  # of the forearm's direction, in the first guess at the hand's
_ROUGH_CROPS = (1.6, 0.2), (2.3, 0.3), (1.2, 0.1)  # tried in turn: the side and a shift along the hand, in hand lengths
_FINE_CROP = 1.8  # in sizes of the box around the points that a rough crop gave
_FINE_CROP_LIMITS = 1, 3  # hand lengths
_KNUCKLES = [5, 9, 13]  # of the index, middle and ring fingers
_LEAST_PRESENCE = 0.05  # in a rough crop, for a fine one to be read
_GOOD_SCORE = 0.8  # no further crop is tried
_OTHER_SIDE_WEIGHT = 0.2  # on the score of a hand that looks like the other side's
_FARTHEST_WRIST = 0.6  # hand lengths from the pose network's; beyond it, this is another hand


class _Row(NamedTuple):
    """Of `HandKeypoints`."""

    time: float
    points: np.ndarray  # (2, POINTS, 3)
    scores: np.ndarray  # (2,)


def watch_hands(clip: Clip, bodies: Sequence[Keypoints | None], models: Path | None) -> list[HandKeypoints | None]:
    """Each person's, in one pass over the footage."""
    readers = [_HandReader(body, clip) if body else None for body in bodies]
    watched = [reader for reader in readers if reader and reader.spans]
    if not watched:
        return [None] * len(readers)
    from ..networks.hand import HandNetwork  # OpenVINO is slow to import

    network = HandNetwork(find_models(models, (HAND,)))

    def read(job: tuple[Picture, list[_HandReader]]) -> dict[_HandReader, _Row]:
        picture, due = job
        rgb = picture.rgb()
        return {reader: reader.read(network, rgb, picture.time) for reader in due}

    by_picture = list(in_order(read, _due(clip, watched), _AHEAD))
    by_person = ([rows[reader] for rows in by_picture if reader in rows] for reader in readers)
    return [HandKeypoints(*map(np.array, zip(*rows))) if rows else None for rows in by_person]


class _HandReader:
    """Knows when and where one person's hands can be read."""

    def __init__(self, body: Keypoints, clip: Clip) -> None:
        self._lengths = _hand_lengths(body)
        knuckles = body.pixels[:, body.indices(f"{side}Index" for side in SIDES)]
        self._readable = (self._lengths >= _SHORTEST_HAND)[:, None] & inside_picture(knuckles, clip.size)
        ends = [body.times[[start, stop - 1]] for start, stop in runs(self._readable.any(1))]
        self.spans = [(start, end + TIME_TOLERANCE) for start, end in ends if end - start >= _SHORTEST_SPAN]
        self._body = with_true_sides(body) if self.spans else body

    def can_read(self, time: float) -> bool:
        in_a_span = any(start <= time < end for start, end in self.spans)
        return in_a_span and abs(self._body.times[self._row(time)] - time) < _STEP

    def read(self, network: "HandNetwork", rgb: np.ndarray, time: float) -> _Row:
        body = self._body
        row = self._row(time)
        (pixels,) = interpolate(np.array([time]), body.times, body.pixels)
        points = np.zeros((2, POINTS, 3), "f4")
        scores = np.zeros(2, "f4")
        for side in np.flatnonzero(self._readable[row]):
            arm = pixels[body.indices(SIDES[side] + name for name in ("ForeArm", "Hand", "Index", "Pinky"))]
            points[side], scores[side] = _read_hand(network, rgb, arm, self._lengths[row], right=bool(side))
        return _Row(time, points, scores)

    def _row(self, time: float) -> int:
        return int(nearest(np.array(time), self._body.times))


def _due(clip: Clip, readers: list[_HandReader]) -> Iterator[tuple[Picture, list[_HandReader]]]:
    """Each picture in which hands are to be read, and whose."""
    read_at = dict.fromkeys(readers, -np.inf)
    for picture in pictures(clip, *sorted(span for reader in readers for span in reader.spans)):
        time = picture.time
        due = [reader for reader in readers if time - read_at[reader] >= _STEP and reader.can_read(time)]
        if due:
            read_at |= dict.fromkeys(due, time)
            yield picture, due


def _hand_lengths(body: Keypoints) -> np.ndarray:
    """(pictures,) in pixels, from whichever part of the body is least foreshortened."""

    def distance(*names: str) -> np.ndarray:
        one, other = body.indices(names)
        return np.linalg.norm(body.pixels[:, one] - body.pixels[:, other], axis=1)

    guesses = [_HAND_PER_SHOULDERS * distance("LeftArm", "RightArm")]
    for side in SIDES:
        guesses.append(_HAND_PER_TRUNK * distance(f"{side}Arm", f"{side}UpLeg"))
        guesses.append(_HAND_PER_FOREARM * distance(f"{side}ForeArm", f"{side}Hand"))
    return scipy.ndimage.median_filter(np.max(guesses, 0), _LENGTH_WINDOW, mode="nearest")


def _read_hand(
    network: "HandNetwork", rgb: np.ndarray, arm: np.ndarray, length: float, right: bool
) -> tuple[np.ndarray, float]:
    """Its points (POINTS, 3) and their score. `arm` (4, 2) is the pose network's elbow, wrist and two knuckles.

    Those give a rough crop, and what the hand network finds in it a fine one.
    """
    elbow, wrist = arm[:2]
    knuckles = arm[2:].mean(0)
    along = length * unit(knuckles - wrist + _FOREARM_WEIGHT * (wrist - elbow))
    best_points = np.zeros((POINTS, 3))
    best_score = 0.0
    for side, shift in _ROUGH_CROPS:
        rough = network.read(rgb, (knuckles + wrist) / 2 + shift * along, side * along)
        if rough.presence <= _LEAST_PRESENCE:
            continue
        fine = network.read(rgb, *_fine_crop(rough.points[:, :2], length))
        if np.linalg.norm(fine.points[0, :2] - wrist) >= _FARTHEST_WRIST * length:
            continue
        this_side = fine.right if right else 1 - fine.right
        score = fine.presence * float(np.interp(this_side, (0, 1), (_OTHER_SIDE_WEIGHT, 1)))
        if score > best_score:
            best_points = fine.points
            best_score = score
        if best_score > _GOOD_SCORE:
            break
    return best_points, best_score


def _fine_crop(pixels: np.ndarray, length: float) -> tuple[np.ndarray, np.ndarray]:
    """The centre (2,) and upward edge (2,) of a square around a hand's `pixels` (POINTS, 2), with the fingers up."""
    along = unit(pixels[_KNUCKLES].mean(0) - pixels[0])
    axes = np.array([along, along[::-1] * [1, -1]])
    local = pixels @ axes.T
    centre = (local.min(0) + local.max(0)) / 2 @ axes
    side = np.clip(_FINE_CROP * np.ptp(local, axis=0).max(), *np.multiply(_FINE_CROP_LIMITS, length))
    return centre, side * along
