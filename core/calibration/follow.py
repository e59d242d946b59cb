"""How a camera that nobody measured moves, from the corners behind the person."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import nearest_rotation, unit
from ..base.signals import interpolate
from ..model.camera import centred_intrinsics
from ..model.clip import Clip
from ..model.scenery import WORKING_SIDE, Scenery

_FEWEST_CORNERS = 8
_STILL_RADIANS = 0.002
_PARALLAX = 0.006  # of the picture's long side: corners that a turn leaves further off show that the camera travels
_MOST_PARALLAX = 0.2  # radians between key pictures; more is a mistake
_TELLING_RADIANS = 0.15  # a pan this wide shows the lens
_FOCALS = np.geomspace(0.4, 3.2, 13)  # in long sides of the picture


@dataclass(frozen=True)
class Movement:
    travels: bool
    focal: float | None  # pixels, if a pan shows it


def without_person(scenery: Scenery, seen_at: np.ndarray, person: np.ndarray) -> Scenery:
    """`person` are pixels (times, n, 2) all over them."""

    def on_person(pixels: np.ndarray, times: np.ndarray) -> np.ndarray:
        box = interpolate(times, seen_at, np.stack([person.min(1), person.max(1)], 1))
        margin = 0.12 * np.ptp(box, axis=1).max(1)[:, None, None]
        return ((pixels > box[:, :1] - margin) & (pixels < box[:, 1:] + margin)).all(-1)

    hidden = on_person(scenery.corners[:, 0], scenery.times[scenery.keys]) | on_person(
        scenery.corners[:, 1], scenery.times
    )
    clear = ~on_person(scenery.edges.mean(1, keepdims=True), scenery.edge_times)[:, 0]
    corners = np.where(hidden[:, None, :, None], np.nan, scenery.corners)
    return replace(scenery, corners=corners, edges=scenery.edges[clear], edge_times=scenery.edge_times[clear])


def movement(scenery: Scenery, clip: Clip) -> Movement:
    side = max(clip.width, clip.height)
    if len(turned := turns(scenery, clip, side)) == 1:
        return Movement(False, None)
    sample = scenery.corners[:: len(scenery.corners) // 60 + 1]
    misses = np.array([_turns_from_keys(sample, clip, focal * side)[1] for focal in _FOCALS]) / side
    cost = np.log(misses.mean(1) + 1e-9)
    best = int(cost.argmin())
    if np.quantile(misses[best], 0.75) > _PARALLAX:
        return Movement(True, None)
    if _widest_angle(turned) < _TELLING_RADIANS or best in (0, len(cost) - 1):
        return Movement(False, None)
    a, b, _ = np.polyfit(np.log(_FOCALS[best - 1 : best + 2]), cost[best - 1 : best + 2], 2)
    return Movement(False, side * float(np.exp(-b / (2 * a))))


def turns(scenery: Scenery, clip: Clip, focal: float, travels: bool = False) -> np.ndarray:
    """Rotations from the first picture's axes into each frame's; a single one for a camera at rest."""
    chained = _turns_from_keys(scenery.corners, clip, focal)[0]
    for key in set(scenery.keys) if travels else ():
        since = np.flatnonzero(scenery.keys == key)
        excess = _parallax_in(chained[since[-1]], scenery.corners[since[-1]], clip, focal)
        elapsed = scenery.times[since] - scenery.times[key]
        chained[since] = (
            Rotation.from_rotvec(np.outer(-elapsed / (elapsed[-1] + 1e-9), excess)).as_matrix() @ chained[since]
        )
    for picture, key in enumerate(scenery.keys[1:], 1):
        chained[picture] = chained[picture] @ chained[key]
    if _widest_angle(chained) < _STILL_RADIANS:
        return np.eye(3)[None]
    return nearest_rotation(interpolate(clip.times, scenery.times, chained))


def _parallax_in(turn: np.ndarray, corners: np.ndarray, clip: Clip, focal: float) -> np.ndarray:
    """How much of a turn between two pictures was really travel, as a rotation vector, by their essential matrix."""
    before, after = corners[:, np.isfinite(corners).all((0, 2))].astype(float)
    if len(before) < 2 * _FEWEST_CORNERS:
        return np.zeros(3)
    lens, pixel = centred_intrinsics(clip.width, clip.height, focal), max(clip.width, clip.height) / WORKING_SIDE
    essential = cv2.findEssentialMat(before, after, lens, cv2.USAC_ACCURATE, 0.999, 0.4 * pixel)[0]
    if essential is None:
        return np.zeros(3)
    options = Rotation.from_matrix(turn @ np.array(cv2.decomposeEssentialMat(essential[:3])[:2]).swapaxes(1, 2))
    excess = options[int(options.magnitude().argmin())]
    return excess.as_rotvec() if excess.magnitude() < _MOST_PARALLAX else np.zeros(3)


def _widest_angle(turns: np.ndarray) -> float:
    """From the first, ignoring a few strays."""
    return float(np.quantile(np.linalg.norm(turns - turns[0], axis=(1, 2)), 0.97) / np.sqrt(2))


def _turns_from_keys(corners: np.ndarray, clip: Clip, focal: float) -> tuple[np.ndarray, np.ndarray]:
    """Each picture's turn since its key, and by how many pixels that misses the upper quartile of its corners."""
    known = np.isfinite(corners).all((1, 3))
    known &= known.sum(1, keepdims=True) >= _FEWEST_CORNERS
    flat = np.nan_to_num(corners - [(clip.width - 1) / 2, (clip.height - 1) / 2])
    before, after = unit(np.concatenate([flat, np.full_like(flat[..., :1], focal)], -1)).swapaxes(0, 1)
    pixel = max(clip.width, clip.height) / WORKING_SIDE / focal

    def quantile(miss: np.ndarray, share: float) -> np.ndarray:
        ranked = np.sort(np.where(known, miss, np.inf), axis=1)
        return np.nan_to_num(ranked[np.arange(len(miss)), (share * known.sum(1)).astype(int)], posinf=0)

    miss = np.linalg.norm(after - before, axis=-1)
    known &= quantile(miss, 0.4)[:, None] > 0.3 * pixel  # else it is at rest, whatever passes in front of it
    for _ in range(6):
        weight = known / (1 + (miss / (1.5 * quantile(miss, 0.5)[:, None] + 0.2 * pixel)) ** 2) ** 2
        turn = nearest_rotation((after * weight[..., None]).swapaxes(1, 2) @ before + 1e-9 * np.eye(3))
        miss = np.linalg.norm(after - before @ turn.swapaxes(1, 2), axis=-1)
    return turn, focal * quantile(miss, 0.75)
