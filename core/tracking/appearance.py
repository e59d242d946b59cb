"""What a person wears, in a few colours. It keeps people apart within one clip, and is never stored.

An appearance has the shape (parts, 3): a brightness and two tints of the chest, the belly, the thighs and the shins.
A part that is outside the picture is NaN.
"""

import cv2
import numpy as np

from ..model.humanoid import SIDES
from ..model.keypoints import inside_picture
from ..model.network_specs import LANDMARKS
from ..networks.crops import apply
from ..networks.protocol import Reading

# A sample lies a share of the way from one landmark to another, and a share of the way to the body's other side.
_PARTS: list[list[tuple[str, str, float, float]]] = [
    [("Arm", "UpLeg", along, inward) for along in (0.15, 0.3, 0.45) for inward in (0.2, 0.4)],
    [("Arm", "UpLeg", along, inward) for along in (0.55, 0.65, 0.75) for inward in (0.2, 0.4)],
    [("UpLeg", "Leg", along, 0) for along in np.linspace(0.15, 0.8, 6)],
    [("Leg", "Foot", along, 0) for along in np.linspace(0.15, 0.7, 6)],
]
_TRIMMED = 2  # the darkest and the brightest samples of a part that its mean leaves out
_RGB_TO_OPPONENT = np.array([[1 / 3, 1.5, 0.6], [1 / 3, -1.5, 0.6], [1 / 3, 0, -1.2]])  # tints weigh more than light
_GAINS = np.geomspace(0.8, 1.25, 7)  # by which another camera may scale an appearance: two thirds of a stop each way
_UNKNOWN_DISTANCE = 0.1  # between two appearances that have no part in common


def _landmark_weights(start: str, end: str, along: float, inward: float, side: str) -> np.ndarray:
    """(LANDMARKS,): one sample's position as a weighted mean."""
    weights = np.zeros(len(LANDMARKS))
    for other in SIDES:
        share = 1 - inward if other == side else inward
        weights[LANDMARKS.index(other + start)] = share * (1 - along)
        weights[LANDMARKS.index(other + end)] = share * along
    return weights


_SAMPLES = np.array([[_landmark_weights(*sample, side) for sample in part for side in SIDES] for part in _PARTS])


def appearance_of(reading: Reading, size: np.ndarray) -> np.ndarray:
    """From the square of a `reading` of `LANDMARKS`, in a picture whose `size` (2,) is its width and height."""
    square, to_picture = reading.square, reading.to_picture
    assert square is not None and to_picture is not None
    positions = _SAMPLES @ reading.pixels  # (parts, samples, 2)
    to_square = cv2.invertAffineTransform(to_picture)
    cells = apply(to_square, positions).astype(int).clip(0, len(square) - 1)
    colours = np.sort(square[cells[..., 1], cells[..., 0]], 1)[:, _TRIMMED:-_TRIMMED].mean(1)
    appearance = np.sqrt(colours / 255) @ _RGB_TO_OPPONENT
    share_inside = inside_picture(positions, size).mean(1, keepdims=True)
    return np.where(share_inside > 0.5, appearance, np.nan)


def median_appearance(appearances: np.ndarray) -> np.ndarray:
    """Of many (count, parts, 3), leaving out what is NaN."""
    known = np.isfinite(appearances).sum(0, keepdims=True)
    middle = (known - 1).clip(0) // 2
    return np.take_along_axis(np.sort(appearances, 0), middle, 0)[0]


def appearance_distance(one: np.ndarray, other: np.ndarray) -> float:
    """Under about 0.1 for one person, whichever way they turn."""
    distances = np.sqrt(((one - other) ** 2).sum(1))
    return float(np.nanmean(distances)) if np.isfinite(distances).any() else _UNKNOWN_DISTANCE


def distance_between_cameras(one: np.ndarray, other: np.ndarray) -> float:
    """`appearance_distance` at whichever exposure suits best."""
    return min(appearance_distance(one * np.sqrt(gain), other / np.sqrt(gain)) for gain in _GAINS)
