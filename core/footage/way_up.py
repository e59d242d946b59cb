"""Which way is up in footage, from the people in it and the ground under them.

Somebody who seems to stand on a wall may be lying on the floor. So a pose alone never turns a whole body by a quarter:
they must also take steps, or the ground must agree.
"""

import logging
from dataclasses import dataclass

import cv2
import numpy as np

from ..model.clip import Clip, Turn
from ..model.humanoid import SIDES
from ..model.keypoints import Keypoints
from .stream import pictures

_MOST_LEAN = np.radians(45)  # of the trunk of somebody who stands
_MOST_IMBALANCE = np.radians(20)  # of the line from between their ankles to their centre of mass
_LEAST_STANDING = 0.25  # the share of all readings in which people must stand in the turned picture
_MOST_CONTRARY = 0.1  # times as many may stand in the picture as it is
_FEWEST_READINGS = 4
_STEP_REACH = 0.25  # trunk lengths by which a walker's ankles get ahead of the hips, and behind them

_GROUND_PICTURES = 3
_TRUNK_PIXELS = 60  # the ground is looked at in a picture in which the trunk is no longer than this
_GROUND_BOX = np.array([[-2, -0.5], [2, 1.5]])  # its corners, in trunk lengths from the feet
_BODY_MARGIN = 0.25  # trunk lengths around the keypoints that are no ground
_FEWEST_GROUND_PIXELS = 500
_GRADIENT_FLOOR = 0.5  # of Sobel's filter; plain ground says nothing
_GROUND_AGREES = 0.15  # as `_foreshortening` gives it
_GROUND_DISAGREES = -0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Poses:
    """Readings of any people, in the pixels of a clip that is turned in one way."""

    names: tuple[str, ...]
    times: np.ndarray  # (readings,)
    pixels: np.ndarray  # (readings, names, 2)

    def both(self, part: str) -> np.ndarray:
        """(readings, 2 sides, 2)."""
        return self.pixels[:, [self.names.index(side + part) for side in SIDES]]

    def middle(self, part: str) -> np.ndarray:
        """(readings, 2)."""
        return self.both(part).mean(1)

    @property
    def trunk_lengths(self) -> np.ndarray:
        return np.linalg.norm(self.middle("Arm") - self.middle("UpLeg"), axis=1)

    def rows(self, chosen: np.ndarray) -> "_Poses":
        return _Poses(self.names, self.times[chosen], self.pixels[chosen])


def guess_rotation(clip: Clip, people: list[Keypoints]) -> int:
    """The degrees clockwise that bring a clip upright, from its people as players show them. In doubt, 0."""
    people = [person for person in people if _is_trusted(person, clip)]
    if not people:
        return 0
    times = np.concatenate([person.times for person in people])
    centred = np.concatenate([person.select(people[0].names).pixels for person in people]) - (clip.size - 1) / 2
    standing = {}
    for degrees in (0, 90, 180, 270):
        pixels = centred @ Turn.clockwise(degrees).matrix.T + (clip.rotated(degrees).size - 1) / 2
        poses = _Poses(people[0].names, times, pixels)
        standing[degrees] = poses.rows(_stands(poses))
    counts = {degrees: len(poses.times) for degrees, poses in standing.items()}
    best = max(counts, key=counts.__getitem__)
    log.debug("of %d readings, these stand after each turn: %s", len(times), counts)
    enough = counts[best] >= max(_LEAST_STANDING * len(times), _FEWEST_READINGS)
    if not enough or counts[0] > _MOST_CONTRARY * counts[best]:
        return 0
    return best if best == 180 or _is_on_the_ground(standing[best], clip.rotated(best)) else 0


def _is_trusted(person: Keypoints, clip: Clip) -> bool:
    """An animal reads as a vague person who lies."""
    return bool(np.median(person.scores(clip.size)) > person.spec.thresholds.trusted)


def _stands(poses: _Poses) -> np.ndarray:
    """(readings,): upright, and over their feet."""
    shoulders = poses.middle("Arm")
    hips = poses.middle("UpLeg")
    centre_of_mass = (shoulders + 2 * hips) / 3
    upright = _from_vertical(shoulders - hips) < _MOST_LEAN
    balanced = _from_vertical(centre_of_mass - poses.middle("Foot")) < _MOST_IMBALANCE
    # A handstand, turned, has both hands over the head. Somebody who lies along the line of sight has a short trunk.
    a_hand_is_down = poses.both("Hand")[..., 1].max(1) > poses.middle("Ear")[:, 1]
    shoulder_widths = np.linalg.norm(np.diff(poses.both("Arm"), axis=1)[:, 0], axis=1)
    return upright & balanced & a_hand_is_down & (poses.trunk_lengths > shoulder_widths)


def _from_vertical(offsets: np.ndarray) -> np.ndarray:
    """The angles (readings,) between offsets in pixels (readings, 2) and the picture's way up."""
    return abs(np.arctan2(offsets[:, 0], -offsets[:, 1]))


def _is_on_the_ground(poses: _Poses, clip: Clip) -> bool:
    """Whether people who seem to stand in this turned clip do so, or lie in the unturned one."""
    if np.median(poses.middle("Leg")[:, 1]) > clip.height:
        return True  # a picture that ends above the knees shows no ground, and seldom somebody who lies
    foreshortening = _foreshortening(poses, clip)
    steps = _takes_steps(poses)
    log.debug("turned by %d degrees: foreshortening %.2f, steps %s", clip.rotate, foreshortening, steps)
    return foreshortening > (_GROUND_DISAGREES if steps else _GROUND_AGREES)


def _takes_steps(poses: _Poses) -> bool:
    """The legs open and close, to both sides of the hips. The floor keeps those of somebody who lies to one side."""
    ankles = (poses.both("Foot")[..., 0] - poses.middle("UpLeg")[:, :1]) / poses.trunk_lengths[:, None]
    closed, opened = np.quantile(np.ptp(ankles, axis=1), [0.1, 0.9])
    leftmost, rightmost = np.quantile(ankles, [0.05, 0.95])
    return bool(min(-leftmost, rightmost) > _STEP_REACH and opened - closed > 2 * _STEP_REACH)


def _foreshortening(poses: _Poses, clip: Clip) -> float:
    """The logarithm of how much more the picture changes down than across, around the feet.

    Ground is seen at a slant, so its texture, its shadows and its far edge are drawn out from left to right.
    """
    rows = np.argsort(poses.times)[np.linspace(0, len(poses.times) - 1, _GROUND_PICTURES).astype(int)]
    ratios = []
    for row in rows:
        scale = min(_TRUNK_PIXELS / poses.trunk_lengths[row], 1)
        width, height = np.ceil(scale * clip.size).astype(int).tolist()
        grey = next(pictures(clip, (poses.times[row], np.inf))).grey((width, height))
        feet = scale * poses.middle("Foot")[row]
        ground = _ground_mask(scale * poses.pixels[row], feet, scale * poses.trunk_lengths[row], grey.shape)
        if ground.sum() >= _FEWEST_GROUND_PIXELS:
            across = abs(cv2.Sobel(grey, cv2.CV_32F, 1, 0)[ground]).mean()
            down = abs(cv2.Sobel(grey, cv2.CV_32F, 0, 1)[ground]).mean()
            ratios.append(np.log((down + _GRADIENT_FLOOR) / (across + _GRADIENT_FLOOR)))
    return float(np.median(ratios)) if ratios else 0.0


def _ground_mask(keypoints: np.ndarray, feet: np.ndarray, trunk_length: float, shape: tuple[int, ...]) -> np.ndarray:
    """(rows, columns): true around the feet (2,), and off the body's keypoints (names, 2)."""
    mask = np.zeros(shape, np.uint8)
    cv2.rectangle(mask, *(feet + trunk_length * _GROUND_BOX).astype(int).tolist(), (1,), cv2.FILLED)
    body = cv2.convexHull(keypoints.astype("i4"))
    cv2.fillPoly(mask, [body], (0,))
    cv2.polylines(mask, [body], True, (0,), round(2 * _BODY_MARGIN * trunk_length))
    return mask > 0
