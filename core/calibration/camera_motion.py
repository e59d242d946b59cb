"""How a camera that nobody measured moves, from the background alone: it rests, turns, zooms or travels."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import nearest_rotation
from ..base.signals import interpolate
from ..model.camera import Camera, centred_intrinsics, ideal_camera
from ..model.clip import Clip
from ..model.scenery import WORKING_SIDE, Scenery
from .consensus import background_corners
from .travel import Travel, fit_travel
from .turning import fit_turns, have_shifted

_log = logging.getLogger(__name__)

_STILL_ANGLE = 0.002  # radians
_PARALLAX = 0.5  # working pixels of error that turning leaves; more may show that the camera travels
_BETTER = 1.6  # times smaller must the errors become, for another explanation to be believed
_PLAIN_PARALLAX = 1.5  # likewise, in most of the picture; more shows that it does
_FAR_BETTER = 3.5  # as `_BETTER`, for travel that is not so plain
_LEAST_TRAVEL = 0.06  # in the camera's heights over the floor; less is as well told as a turn
_LEAST_ZOOM = 0.08  # the change in the focal length's logarithm; focusing changes it less
_ZOOM_NOISE = 0.01  # the same from one key, which must not add up along a pan
_TELLING_ANGLE = 0.15  # radians; a pan this wide shows the focal length
_FOCALS = np.geomspace(0.4, 3.2, 13)  # in long sides of the picture
_SAMPLE_PICTURES = 60  # on which focal lengths and kinds of motion are tried
_USUAL_DOWN = np.array([0, 0.995, 0.1])  # in the axes of a camera that looks a little down at a person


@dataclass(frozen=True)
class CameraMotion:
    clip: Clip
    times: np.ndarray  # (pictures,)
    keys: np.ndarray  # (pictures,) as in `Scenery`
    corners: np.ndarray  # as in `Scenery`, but the background's alone, and from the principal point
    pixel: float  # the width of a working pixel, in the clip's
    turns: bool = False
    travels: bool = False
    shows_path: bool = False  # else it travels, but the corners fit no path
    shows_floor: bool = False  # which gives the travel its scale
    zooms: np.ndarray | None = None  # (pictures,) factors on the focal length, whose geometric mean is 1
    focal: float | None = None  # pixels, if a pan shows it

    def camera(self, focal: float, first_rotation: np.ndarray, upright: bool = False) -> Camera:
        """It starts at the origin with `first_rotation` (3, 3). Lengths are in its heights over the floor.

        `upright`: that rotation is known to be from a world whose Z is up.
        """
        camera = ideal_camera(self.clip, focal, first_rotation)
        if self.zooms is not None:
            focals = focal * self._on_frames(self.zooms)
            intrinsics = [centred_intrinsics(camera.width, camera.height, one) for one in focals]
            camera = replace(camera, intrinsics=np.array(intrinsics))
        if self.shows_path:
            down = -first_rotation[:, 2] if upright else _USUAL_DOWN
            travel = fit_travel(self.corners, self.keys, focal, self.pixel, down)
            rotations, positions = self._chained(travel.rotations, travel.positions)
            camera = replace(camera, positions=self._on_frames(positions) @ first_rotation)
        elif self.turns:
            rotations = self.turned(focal)
        else:
            return camera
        return replace(camera, rotations=nearest_rotation(self._on_frames(rotations)) @ first_rotation)

    def key_focals(self, focal: float) -> np.ndarray:
        """(pictures,): that of each one's key, if `focal` is the mean."""
        return np.full(len(self.keys), focal) if self.zooms is None else focal * self.zooms[self.keys]

    def turned(self, focal: float) -> np.ndarray:
        """(pictures, 3, 3) from the first picture's axes, for a camera that stays in one place."""
        turns = fit_turns(self.corners, self.key_focals(focal), self.pixel, self.zooms is not None)
        return self._chained(turns.rotations, np.zeros((len(self.keys), 3)))[0]

    def _chained(self, rotations: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the first picture, given each picture's `rotations` (pictures, 3, 3) and `positions` from its key."""
        rotations = self.bridged(rotations, np.eye(3))
        positions = self.bridged(positions, np.zeros(3))
        for key, rows in _by_key(self.keys):
            rows = rows[rows > key]
            positions[rows] = positions[key] + positions[rows] @ rotations[key]
            rotations[rows] = rotations[rows] @ rotations[key]
        return rotations, positions

    def bridged(self, values: np.ndarray, at_the_key: np.ndarray | float) -> np.ndarray:
        """`values` (pictures, ...) count from each key. Where no background shows, the neighbours' are used."""
        values = values.copy()
        known = np.isfinite(self.corners).any((1, 2, 3))
        for key, rows in _by_key(self.keys):
            shown, gaps = rows[known[rows]], rows[~known[rows]]
            if len(gaps):
                support = np.concatenate([[at_the_key], values[shown]])
                values[gaps] = interpolate(self.times[gaps], self.times[np.r_[key, shown]], support)
        return values

    def _on_frames(self, values: np.ndarray) -> np.ndarray:
        return interpolate(self.clip.times, self.times, values)


def find_motion(scenery: Scenery, clip: Clip, usual_focal: float) -> CameraMotion:
    """The simplest motion that explains the background. `scenery` is without the people in it."""
    pixel = max(max(clip.size) / WORKING_SIDE, 1)
    size = scenery.filmed_size(clip)
    corners = background_corners(scenery, size[0], pixel) - (clip.size - 1) / 2
    at_rest = CameraMotion(clip, scenery.times, scenery.keys, corners, pixel)
    shifted = have_shifted(corners)
    if not shifted.any():
        return at_rest

    sample = np.flatnonzero(shifted)[:: shifted.sum() // _SAMPLE_PICTURES + 1]
    motion = replace(at_rest, turns=True)
    widest = _widest_angle(motion.turned(usual_focal))
    # A wrong focal length makes a pan look like a zoom, and a zoom changes the focal length: each is found twice.
    for _ in range(2):
        motion = _with_zoom(motion, motion.focal or usual_focal)
        if widest > _TELLING_ANGLE:
            motion = replace(motion, focal=_focal_of_pan(motion, sample, max(size) * _FOCALS))
        if motion.zooms is None and motion.focal is None:
            break
    if motion.zooms is not None:
        widest = _widest_angle(motion.turned(usual_focal))
    if travelling := _as_travelling(motion, sample, usual_focal):
        motion = travelling
    elif widest < _STILL_ANGLE:
        motion = replace(motion, turns=False)
    _log.info("the camera turns: %s, travels: %s, zooms: %s", motion.turns, motion.travels, motion.zooms is not None)
    return motion


def _with_zoom(motion: CameraMotion, focal: float) -> CameraMotion:
    turns = fit_turns(motion.corners, motion.key_focals(focal), motion.pixel, zooming=True)
    growth = np.log(motion.bridged(turns.zooms, 1.0))
    for key, rows in _by_key(motion.keys):
        if abs(growth[rows]).max() < _ZOOM_NOISE:
            growth[rows] = 0
        growth[rows] += growth[key]
    shortest, longest = np.quantile(growth, [0.02, 0.98])
    return replace(motion, zooms=np.exp(growth - growth.mean()) if longest - shortest > _LEAST_ZOOM else None)


def _turning_errors(motion: CameraMotion, rows: np.ndarray, focal: float) -> np.ndarray:
    """(rows, 2) pixels, as `typical_errors` gives them, if the camera stays in one place."""
    key_focals = motion.key_focals(focal)[rows]
    return fit_turns(motion.corners[rows], key_focals, motion.pixel, motion.zooms is not None).errors


def _focal_of_pan(motion: CameraMotion, rows: np.ndarray, focals: np.ndarray) -> float | None:
    """The one that fits best, by a parabola through the best three of `focals`; None if that lies outside them."""
    costs = np.log([_turning_errors(motion, rows, focal)[:, 0].mean() + 1e-9 for focal in focals])
    best = int(costs.argmin())
    if best in (0, len(focals) - 1):
        return None
    around = slice(best - 1, best + 2)
    curvature, slope, _ = np.polyfit(np.log(focals[around]), costs[around], 2)
    return float(np.exp(-slope / (2 * curvature)))


def _as_travelling(motion: CameraMotion, rows: np.ndarray, usual_focal: float) -> CameraMotion | None:
    """If travel that is worth the name explains what turning cannot.

    That must hold for most of the picture, or else for the floor: a car or a wave in a pan also looks like parallax.
    """
    keys = motion.keys[rows]

    def summed_up(errors: np.ndarray) -> np.ndarray:
        """(2,) working pixels, in the pictures that are far from their keys."""
        return np.quantile(errors, 0.75, axis=0) / motion.pixel

    def fitted(focal: float) -> tuple[Travel, np.ndarray]:
        travel = fit_travel(motion.corners[rows], keys, focal, motion.pixel, _USUAL_DOWN)
        return travel, summed_up(travel.errors)

    turning_errors = summed_up(_turning_errors(motion, rows, motion.focal or usual_focal))
    if turning_errors[1] < _PARALLAX:
        return None
    focal = None
    travel, errors = fitted(usual_focal)
    if motion.focal:  # right for a pan from the hand, and wrong for a camera that passes along a wall
        other_travel, other_errors = fitted(motion.focal)
        if _BETTER * other_errors[1] < errors[1]:
            focal, travel, errors = motion.focal, other_travel, other_errors
    distances = np.linalg.norm(travel.positions, axis=1)
    distance = sum(distances[keys == key].max() for key in np.unique(keys))
    _log.debug("turning leaves %s working pixels, and a travel of %.2f leaves %s", turning_errors, distance, errors)
    median_gain, quartile_gain = turning_errors / (errors + 1e-9)
    travelling = replace(motion, travels=True, zooms=None, focal=focal)
    plain = turning_errors[0] > _PLAIN_PARALLAX
    if plain and median_gain < _BETTER:
        _log.info("the camera travels, but the background does not show where")
        return travelling
    explained = median_gain > _FAR_BETTER or (travel.shows_floor and quartile_gain > _FAR_BETTER)
    if plain or (explained and distance > _LEAST_TRAVEL):
        return replace(travelling, shows_path=True, shows_floor=travel.shows_floor)
    return None


def _by_key(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """In their order, each key and the pictures (n,) that are compared with it."""
    order = keys.argsort(kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct, np.split(order, starts[1:]))


def _widest_angle(rotations: np.ndarray) -> float:
    """Radians from the first of `rotations` (n, 3, 3), ignoring a few strays."""
    return float(np.quantile(np.linalg.norm(rotations - rotations[0], axis=(1, 2)), 0.97) / np.sqrt(2))
