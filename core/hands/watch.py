"""A second look at the footage, only where a person's hands are large enough to read."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scipy

from ..clip import Clip
from ..footage import Picture, pictures
from ..geometry import unit
from ..humanoid import SIDES
from ..landmarks.models import HAND, find_models
from ..landmarks.track import Track
from ..lift.sides import with_true_sides
from ..parallel import in_order
from ..signals import interpolate, runs
from .readings import POINTS, Hands

if TYPE_CHECKING:
    from .network import HandNetwork

SMALLEST = 70  # pixels from the wrist to the middle finger's tip
_SHORTEST_LOOK, _STEP = 0.3, 0.045  # seconds
_FIRST_CROPS = (1.6, 0.4), (2.3, 0.6), (1.2, 0.2)  # tried in turn: the side, and a shift along the hand, in its lengths
_SECOND_CROP = 1.8  # in sizes of the box around the points that were found
_GLIMPSED, _SURE = 0.05, 0.8


def watch_hands(clip: Clip, track: Track, models: Path | None) -> Hands | None:
    sizes = _hand_lengths(track)
    readable = (sizes >= SMALLEST)[:, None] & _hands_show(track, clip)
    ends = [track.times[[start, stop - 1]] for start, stop in runs(readable.any(1))]
    if not (spans := [(start, end + 1e-3) for start, end in ends if end - start >= _SHORTEST_LOOK]):
        return None
    from .network import HandNetwork  # OpenVINO is slow to import

    network, track = HandNetwork(find_models(models, (HAND,))), with_true_sides(track)

    def due() -> Iterator[tuple[Picture, int]]:
        latest = -np.inf
        for picture in pictures(clip, *spans):
            row = int(np.rint(np.interp(picture.time, track.times, np.arange(len(track.times)))))
            if abs(track.times[row] - picture.time) < _STEP and picture.time - latest >= _STEP:
                latest = picture.time
                yield picture, row

    def read(job: tuple[Picture, int]) -> tuple[float, np.ndarray, np.ndarray]:
        (picture, row), points, sureness = job, np.zeros((2, POINTS, 3), "f4"), np.zeros(2, "f4")
        rgb, (pixels,) = picture.rgb(), interpolate(np.array([picture.time]), track.times, track.pixels)
        for side in np.flatnonzero(readable[row]):
            arm = pixels[[track.names.index(SIDES[side] + name) for name in ("ForeArm", "Hand", "Index", "Pinky")]]
            points[side], sureness[side] = _read_hand(network, rgb, arm, sizes[row], right=bool(side))
        return picture.time, points, sureness

    rows = list(in_order(read, due(), 4))
    return Hands(*map(np.array, zip(*rows))) if rows else None


def _hand_lengths(track: Track) -> np.ndarray:
    """In pixels, from whichever part of the body is least foreshortened."""

    def length(*ends: str) -> np.ndarray:
        one, other = (track.pixels[:, track.names.index(name)] for name in ends)
        return np.linalg.norm(one - other, axis=1)

    guesses = [0.5 * length("LeftArm", "RightArm")]
    for side in SIDES:
        guesses += [0.36 * length(f"{side}Arm", f"{side}UpLeg"), 0.7 * length(f"{side}ForeArm", f"{side}Hand")]
    return scipy.ndimage.median_filter(np.max(guesses, 0), 15, mode="nearest")


def _hands_show(track: Track, clip: Clip) -> np.ndarray:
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
