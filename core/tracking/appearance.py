"""What a person wears, in a few colours. It keeps people apart within one clip, and is never stored."""

import numpy as np

from ..model.humanoid import SIDES
from ..model.network_specs import LANDMARKS

# Each part is sampled between two landmarks, on both sides. The trunk's samples keep towards its middle.
_PARTS: list[list[tuple[str, str, float, float]]] = [
    [("Arm", "UpLeg", share, inward) for share in (0.15, 0.3, 0.45) for inward in (0.2, 0.4)],
    [("Arm", "UpLeg", share, inward) for share in (0.55, 0.65, 0.75) for inward in (0.2, 0.4)],
    [("UpLeg", "Leg", share, 0) for share in np.linspace(0.15, 0.8, 6)],
    [("Leg", "Foot", share, 0) for share in np.linspace(0.15, 0.7, 6)],
]


def _mix(start: str, end: str, share: float, inward: float, side: str) -> np.ndarray:
    sides = {own: 1 - inward if own == side else inward for own in SIDES}
    points = [LANDMARKS.index(own + name) for own in SIDES for name in (start, end)]
    return np.bincount(points, np.outer(list(sides.values()), [1 - share, share]).ravel(), len(LANDMARKS))


_SAMPLES = np.array([[_mix(*sample, side) for sample in part for side in SIDES] for part in _PARTS])


def look_of(picture: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """(parts, 3): the brightness and two tints of each part; NaN for one that is outside the picture."""
    at = np.rint(_SAMPLES @ pixels).astype(int)
    inside = at.clip(0, np.array(picture.shape[1::-1]) - 1)
    colours = np.sqrt(np.sort(picture[inside[..., 1], inside[..., 0]], 1)[:, 2:-2].mean(1) / 255)
    look = colours @ np.array([[1 / 3, 1.5, 0.6], [1 / 3, -1.5, 0.6], [1 / 3, 0, -1.2]])
    return np.where((at == inside).all(-1).mean(1, keepdims=True) > 0.5, look, np.nan)


def usual_look(looks: np.ndarray) -> np.ndarray:
    """The median of many, as far as they are known."""
    counts = np.isfinite(looks).sum(0, keepdims=True)
    return np.take_along_axis(np.sort(looks, 0), (counts - 1).clip(0) // 2, 0)[0]


def unlikeness(one: np.ndarray, other: np.ndarray) -> float:
    """Under about 0.1 for one person, whichever way they turn."""
    apart = np.sqrt(((one - other) ** 2).sum(1))
    return float(np.nanmean(apart)) if np.isfinite(apart).any() else 0.1
