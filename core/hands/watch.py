"""A second look at the footage, only where a person's hands are large enough to read."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import median_filter

from ..clip import Clip
from ..footage import Picture, pictures
from ..geometry import unit
from ..humanoid import SIDES
from ..landmarks.models import HAND, find_models
from ..landmarks.track import Track
from ..parallel import in_order
from ..signals import runs
from .readings import POINTS, Hands

if TYPE_CHECKING:
    from .network import HandNetwork

SMALLEST = 70  # pixels from the wrist to the middle finger's tip
_SHORTEST_LOOK, _STEP = 0.3, 0.045  # seconds
_FIRST_CROP, _SECOND_CROP = 2.0, 2.0  # in hand lengths, and in sizes of the box around the points that were found


def watch_hands(clip: Clip, track: Track, models: Path | None) -> Hands | None:
    sizes = _hand_lengths(track)
    readable = (sizes >= SMALLEST)[:, None] & _hands_show(track, clip)
    ends = [track.times[[start, stop - 1]] for start, stop in runs(readable.any(1))]
    if not (spans := [(start, end + 1e-3) for start, end in ends if end - start >= _SHORTEST_LOOK]):
        return None
    from .network import HandNetwork  # OpenVINO is slow to import

    network = HandNetwork(find_models(models, (HAND,)))

    def due() -> Iterator[tuple[Picture, int]]:
        latest = -np.inf
        for picture in pictures(clip, *spans):
            row = min(int(np.searchsorted(track.times, picture.time - 1e-6)), len(track.times) - 1)
            if abs(track.times[row] - picture.time) < 1e-6 and picture.time - latest >= _STEP:
                latest = picture.time
                yield picture, row

    def read(job: tuple[Picture, int]) -> tuple[float, np.ndarray, np.ndarray]:
        (picture, row), points, sureness = job, np.zeros((2, POINTS, 3), "f4"), np.zeros(2, "f4")
        rgb = picture.rgb()
        for side in np.flatnonzero(readable[row]):
            arm = (
                track.pixels[row, track.names.index(SIDES[side] + name)]
                for name in ("ForeArm", "Hand", "Index", "Pinky")
            )
            points[side], sureness[side] = _read_hand(network, rgb, np.array(list(arm)), sizes[row], right=bool(side))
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
    return median_filter(np.max(guesses, 0), 15, mode="nearest")


def _hands_show(track: Track, clip: Clip) -> np.ndarray:
    columns = [track.names.index(f"{side}Index") for side in SIDES]
    inside = ((track.pixels[:, columns] >= 0) & (track.pixels[:, columns] < clip.size)).all(-1)
    return inside & (track.cues[:, columns, 0] > 0.2)


def _read_hand(
    network: "HandNetwork", rgb: np.ndarray, arm: np.ndarray, size: float, right: bool
) -> tuple[np.ndarray, float]:
    """The pose network's points give a rough crop, and what the hand network finds in it a good one."""
    elbow, wrist, knuckles = arm[0], arm[1], arm[2:].mean(0)
    along = unit(knuckles - wrist + 0.25 * (wrist - elbow))
    points, presence, _ = network.read(rgb, (knuckles + wrist + 0.4 * size * along) / 2, _FIRST_CROP * size * along)
    if presence < 0.05:
        return points, 0
    along = unit(points[[5, 9, 13], :2].mean(0) - points[0, :2])
    axes = np.array([along, along[::-1] * [1, -1]])
    flat = points[:, :2] @ axes.T
    side = np.clip(_SECOND_CROP * np.ptp(flat, axis=0).max(), 1.3 * size, 3 * size)
    points, presence, is_right = network.read(rgb, (flat.min(0) + flat.max(0)) / 2 @ axes, side * along)
    if (is_right > 0.5) != right:  # it took the palm for the back of the other hand, which mirrors the depths
        points[:, 2] *= -1
    at_the_wrist = np.linalg.norm(points[0, :2] - wrist) < 0.55 * size
    return points, presence * bool(at_the_wrist) * (0.5 + abs(is_right - 0.5))
