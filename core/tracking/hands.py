"""Following a person's hands: the body's arms say where they start, and whether they are large enough."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..base.geometry import unit
from ..base.parallel import in_threads
from ..base.signals import interpolate, nearest, running_median
from ..footage import Picture
from ..lift.sides import with_true_sides
from ..model.hand_keypoints import POINTS, HandKeypoints
from ..model.humanoid import SIDES
from ..model.keypoints import Keypoints, inside_picture
from ..networks.crops import Crop
from .cast import Track
from .readers import lasting

if TYPE_CHECKING:
    from ..networks.hand import HandNetwork, HandReading

# A hand's length runs from the wrist to the middle finger's tip.
_SHORTEST_HAND = 70  # pixels
_HAND_PER_SHOULDERS = 0.5  # its length, over the distance between the shoulders
_HAND_PER_TRUNK = 0.36
_HAND_PER_FOREARM = 0.7
_LENGTH_WINDOW = 15  # pictures, of the median that steadies it

_STEP = 0.045  # the least seconds between the pictures that are read
_BODY_REACH = 0.06  # seconds for which a reading of the body says where the arms are
_PATIENCE = 0.7  # seconds of looking for a hand in vain; the pose network also imagines hands on shoulders
_RETRY_STEPS = (0.3, 0.6), (1.0, 0.3)  # from its wrist's visibility to the seconds between looks for such a hand
_FOUND_SCORE = 0.3
_FOLLOWED_SECONDS = 0.15  # for which a hand that was found says where to look next
_FOREARM_WEIGHT = 0.25  # of the forearm's direction, in the first guess at the hand's
_ROUGH_CROPS = (1.6, 0.2), (2.3, 0.3), (1.2, 0.1)  # tried in turn: the side and a shift along the hand, in hand lengths
_FINE_CROP = 1.6  # in sizes of the box around the points that the crop before gave
_FINE_CROP_LIMITS = 1, 3  # hand lengths
_FITTING_CROP = 0.25  # of its side; a crop that is further than this from the one that the hand asks for is cut again
_KNUCKLES = [5, 9, 13]  # of the index, middle and ring fingers
_LEAST_PRESENCE = 0.05  # in a rough crop, for a fine one to be read
_GOOD_SCORE = 0.8  # no further crop is tried
_OTHER_SIDE_WEIGHT = 0.2  # on the score of a hand that looks like the other side's
_FARTHEST_WRIST = 0.6  # hand lengths from the pose network's; beyond it, this is another hand
_ARM = "ForeArm", "Hand", "Index", "Pinky"


@dataclass(frozen=True)
class HandReadings:
    """The second axis is the arm, left first as the quick network saw it. The heavy one may know better."""

    times: np.ndarray  # (pictures,)
    wrists: np.ndarray  # (pictures, 2, 2) the quick network's pixels
    points: np.ndarray  # (pictures, 2, POINTS, 3) as in `HandKeypoints`
    presence: np.ndarray  # (pictures, 2) 0 where a hand was not read
    right: np.ndarray  # (pictures, 2) the probability that it is a right one

    def on(self, body: Keypoints) -> HandKeypoints:
        """With the sides of this body."""
        body = with_true_sides(body)
        wrists = interpolate(self.times, body.times, body.pixels[:, body.indices(f"{side}Hand" for side in SIDES)])
        kept, swapped = (np.linalg.norm(own - wrists, axis=-1).sum(1) for own in (self.wrists, self.wrists[:, ::-1]))
        chosen = np.arange(len(self.times))[:, None], np.where((swapped < kept)[:, None], [1, 0], [0, 1])
        scores = _score(self.presence[chosen], self.right[chosen], np.arange(2))
        return HandKeypoints(self.times, self.points[chosen], scores.astype("f4"))


class HandReader:
    """A `Reader` of one person's hands."""

    def __init__(self, network: Callable[[], "HandNetwork"]) -> None:
        """`network` is called only if there is something to read."""
        self._hands = [_Hand(network, side) for side in range(2)]
        self._wrists: dict[float, np.ndarray] = {}  # by the times that were due
        self._due = -np.inf

    def read(self, track: Track, batch: Sequence[Picture]) -> None:
        body = track.body
        lengths = _hand_lengths(body)
        large = lasting(body.times, lengths >= _SHORTEST_HAND)
        if not large.any():
            return
        body = with_true_sides(body)
        arms = np.reshape(body.indices(side + name for side in SIDES for name in _ARM), (2, len(_ARM)))
        readable = large[:, None] & inside_picture(body.pixels[:, arms[:, 2]], batch[0].size)  # (pictures, 2)
        times = np.array([picture.time for picture in batch])
        due = []
        for picture, row, pixels in zip(batch, nearest(times, body.times), interpolate(times, body.times, body.pixels)):
            if picture.time >= self._due and abs(body.times[row] - picture.time) < _BODY_REACH and readable[row].any():
                self._due = picture.time + _STEP
                self._wrists[picture.time] = pixels[arms[:, 1]]
                due.append((picture, row, pixels))

        def follow(side: int) -> None:
            for picture, row, pixels in due:
                if readable[row, side]:
                    wrist_visibility = body.visibility[row, arms[side, 1]]
                    self._hands[side].seek(picture, pixels[arms[side]], lengths[row], wrist_visibility)

        in_threads(follow, range(2))

    def result(self) -> HandReadings | None:
        times = sorted({time for hand in self._hands for time in hand.readings})
        if not times:
            return None
        points = np.zeros((len(times), 2, POINTS, 3), "f4")
        presence, right = np.zeros((2, len(times), 2), "f4")
        for row, time in enumerate(times):
            for side, hand in enumerate(self._hands):
                if reading := hand.readings.get(time):
                    points[row, side], presence[row, side], right[row, side] = reading
        return HandReadings(np.array(times), np.array([self._wrists[time] for time in times]), points, presence, right)


class _Hand:
    def __init__(self, network: Callable[[], "HandNetwork"], side: int) -> None:
        self.readings: dict[float, HandReading | None] = {}  # by the time of each look
        self._network = network
        self._side = side
        self._looked_at = -np.inf
        self._missed_since = np.inf
        self._from_wrist: Crop | None = None  # that the hand asked for at the last look, from the pose network's wrist

    def seek(self, picture: Picture, arm: np.ndarray, length: float, visibility: float) -> None:
        """`arm` (_ARM, 2) and its wrist's `visibility` are the pose network's."""
        time = picture.time
        waited = time - self._looked_at
        if time - self._missed_since > _PATIENCE and waited < np.interp(visibility, *_RETRY_STEPS):
            return
        wrist = arm[1]
        best = None
        best_score = 0.0
        for reading in self._attempts(picture, arm, length, self._from_wrist if waited < _FOLLOWED_SECONDS else None):
            score = float(_score(reading.presence, reading.right, self._side))
            if score > best_score and np.linalg.norm(reading.points[0, :2] - wrist) < _FARTHEST_WRIST * length:
                best = reading
                best_score = score
            if best_score > _GOOD_SCORE:
                break
        self.readings[time] = best
        self._looked_at = time
        self._from_wrist = None
        if best and best_score > _FOUND_SCORE:
            crop = _fine_crop(best.points[:, :2], length)
            self._from_wrist = Crop(crop.centre - wrist, crop.upward)
        self._missed_since = np.inf if self._from_wrist else min(self._missed_since, time)

    def _attempts(
        self, picture: Picture, arm: np.ndarray, length: float, followed: Crop | None
    ) -> Iterator["HandReading"]:
        """First where the hand was, then where the arm points. Each is read in a crop that fits it."""
        network = self._network()
        elbow, wrist = arm[:2]
        knuckles = arm[2:].mean(0)
        along = length * unit(knuckles - wrist + _FOREARM_WEIGHT * (wrist - elbow))
        crops = [Crop(wrist + followed.centre, followed.upward)] if followed else []
        crops += [Crop((knuckles + wrist) / 2 + shift * along, side * along) for side, shift in _ROUGH_CROPS]
        for crop in crops:
            reading = network.read(picture, *crop)
            if reading.presence > _LEAST_PRESENCE:
                fine = _fine_crop(reading.points[:, :2], length)
                yield reading if crop.misfit(fine) < _FITTING_CROP else network.read(picture, *fine)


def _score(presence: np.ndarray | float, right: np.ndarray | float, side: np.ndarray | int) -> np.ndarray:
    """From 0 to 1: that a reading is of the hand of this side, 0 for the left."""
    this_side = np.where(side, right, 1 - right)
    return np.asarray(presence * (_OTHER_SIDE_WEIGHT + (1 - _OTHER_SIDE_WEIGHT) * this_side))


def _hand_lengths(body: Keypoints) -> np.ndarray:
    """(pictures,) in pixels, from whichever part of the body is least foreshortened."""

    def distance(*names: str) -> np.ndarray:
        one, other = body.indices(names)
        return np.linalg.norm(body.pixels[:, one] - body.pixels[:, other], axis=1)

    guesses = [_HAND_PER_SHOULDERS * distance("LeftArm", "RightArm")]
    for side in SIDES:
        guesses.append(_HAND_PER_TRUNK * distance(f"{side}Arm", f"{side}UpLeg"))
        guesses.append(_HAND_PER_FOREARM * distance(f"{side}ForeArm", f"{side}Hand"))
    return running_median(np.max(guesses, 0), _LENGTH_WINDOW)


def _fine_crop(pixels: np.ndarray, length: float) -> Crop:
    """The square around a hand's `pixels` (POINTS, 2), with the fingers up."""
    along = unit(pixels[_KNUCKLES].mean(0) - pixels[0])
    axes = np.array([along, along[::-1] * [1, -1]])
    local = pixels @ axes.T
    least = local.min(0)
    most = local.max(0)
    side = min(max(_FINE_CROP * (most - least).max(), _FINE_CROP_LIMITS[0] * length), _FINE_CROP_LIMITS[1] * length)
    return Crop((least + most) / 2 @ axes, side * along)
