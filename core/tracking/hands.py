"""Reading a person's hands, where the body's arms say that they are, and that they are large enough."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scipy

from ..base.geometry import unit
from ..base.signals import interpolate, nearest
from ..footage import Picture
from ..lift.sides import with_true_sides
from ..model.clip import Clip
from ..model.hand_keypoints import POINTS, HandKeypoints
from ..model.humanoid import SIDES
from ..model.keypoints import Keypoints, inside_picture
from ..networks.loading import hand_network
from .close_look import Job, readable_spans

if TYPE_CHECKING:
    from ..networks.hand import HandNetwork

# A hand's length runs from the wrist to the middle finger's tip.
_SHORTEST_HAND = 70  # pixels
_HAND_PER_SHOULDERS = 0.5  # its length, over the distance between the shoulders
_HAND_PER_TRUNK = 0.36
_HAND_PER_FOREARM = 0.7
_LENGTH_WINDOW = 15  # pictures, of the median that steadies it

_STEP = 0.045  # the least seconds between the pictures that are read
_PATIENCE = 0.7  # seconds of looking for a hand in vain; the pose network also imagines hands on shoulders
_RETRY_STEPS = (0.3, 0.6), (1.0, 0.3)  # from its wrist's visibility to the seconds between looks for such a hand
_FOUND_SCORE = 0.3
_FOREARM_WEIGHT = 0.25  # of the forearm's direction, in the first guess at the hand's
_ROUGH_CROPS = (1.6, 0.2), (2.3, 0.3), (1.2, 0.1)  # tried in turn: the side and a shift along the hand, in hand lengths
_FINE_CROP = 1.8  # in sizes of the box around the points that a rough crop gave
_FINE_CROP_LIMITS = 1, 3  # hand lengths
_KNUCKLES = [5, 9, 13]  # of the index, middle and ring fingers
_LEAST_PRESENCE = 0.05  # in a rough crop, for a fine one to be read
_GOOD_SCORE = 0.8  # no further crop is tried
_OTHER_SIDE_WEIGHT = 0.2  # on the score of a hand that looks like the other side's
_FARTHEST_WRIST = 0.6  # hand lengths from the pose network's; beyond it, this is another hand


class HandReader:
    """A `Reader` of one person's hands."""

    def __init__(self, body: Keypoints, clip: Clip, models: Path | None) -> None:
        """Raises `FootfallError` if there are hands to read, and the network's file is not to be had."""
        self._lengths = _hand_lengths(body)
        knuckles = body.pixels[:, body.indices(f"{side}Index" for side in SIDES)]
        self._readable = (self._lengths >= _SHORTEST_HAND)[:, None] & inside_picture(knuckles, clip.size)
        self.spans = readable_spans(body.times, self._readable.any(1))
        self._body = with_true_sides(body) if self.spans else body
        self._network = hand_network(models) if self.spans else None
        self._rows: list[tuple[float, np.ndarray, np.ndarray]] = []  # of `HandKeypoints`
        self._asked_at = np.full(2, -np.inf)  # for each side
        self._missed_since = np.full(2, np.inf)

    def job_at(self, time: float) -> Job | None:
        row = int(nearest(np.array(time), self._body.times))
        if time - self._asked_at.max() < _STEP or abs(self._body.times[row] - time) >= _STEP:
            return None
        visibility = self._body.visibility[row, self._body.indices(f"{side}Hand" for side in SIDES)]
        retry = time - self._asked_at >= np.interp(visibility, *_RETRY_STEPS)
        given_up = (time - self._missed_since > _PATIENCE) & ~retry
        sides = np.flatnonzero(self._readable[row] & ~given_up)
        self._asked_at[sides] = time
        return partial(self._read, time, row, sides) if len(sides) else None

    def record(self, time: float, result: tuple[np.ndarray, np.ndarray, np.ndarray]) -> None:
        sides, points, scores = result
        self._rows.append((time, points, scores))
        missed_since = np.where(scores > _FOUND_SCORE, np.inf, self._missed_since.clip(max=time))
        self._missed_since[sides] = missed_since[sides]

    def keypoints(self) -> HandKeypoints | None:
        return HandKeypoints(*map(np.array, zip(*self._rows))) if self._rows else None

    def _read(self, time: float, row: int, sides: np.ndarray, picture: Picture) -> tuple[np.ndarray, ...]:
        """Gives the `sides` back, with both hands' points (2, POINTS, 3) and scores (2,). `row` is the body's."""
        assert self._network
        body = self._body
        (pixels,) = interpolate(np.array([time]), body.times, body.pixels)
        points = np.zeros((2, POINTS, 3), "f4")
        scores = np.zeros(2, "f4")
        for side in sides:
            arm = pixels[body.indices(SIDES[side] + name for name in ("ForeArm", "Hand", "Index", "Pinky"))]
            points[side], scores[side] = _read_hand(self._network, picture, arm, self._lengths[row], right=bool(side))
        return sides, points, scores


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
    network: "HandNetwork", picture: Picture, arm: np.ndarray, length: float, right: bool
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
        rough = network.read(picture, (knuckles + wrist) / 2 + shift * along, side * along)
        if rough.presence <= _LEAST_PRESENCE:
            continue
        fine = network.read(picture, *_fine_crop(rough.points[:, :2], length))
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
