"""Putting a trial on a level floor, with flat, steady feet and known contacts. Lengths are in metres."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import UP
from footfall.core.model.humanoid import BONES, CONTACTS, POINTS, SIDES
from footfall.core.model.skeleton import Skeleton

from .trials import FPS

CONTACT_POINTS = [POINTS.index(name) for name in CONTACTS]
SOLES = slice(0, 4)  # of `CONTACTS`: both heels, then both balls
HANDS = slice(4, 6)
_SOLE_POINTS = CONTACT_POINTS[SOLES]

_RESTING_SPEED = 0.2  # m/s
_MOVING_SPEED = 0.35  # m/s
_RAISED_END = 0.025  # m of a heel over its ball, or the other way round, from which its contact fades
_RAISED_FOOT = 0.05  # m over the lowest sole, likewise
_HAND_ON_FLOOR = 0.18  # m
_HANGING_FEET = 0.2  # m over the floor
_FLOOR_BAND = 0.07  # m about the floor's level, in which a resting sole is on the floor and not on a step
_WANDER_BAND = 0.08  # m, likewise, after levelling
_SLIP_SMOOTHING = 1.2  # frames
_WANDER_SMOOTHING = 6  # frames
_UPRIGHT_SHIN = 0.9  # the cosine of its tilt
_MOST_FOOT_ERROR = np.radians(30)
_TOE_LIFT_OFF = 0.06  # m


def stillness(points: np.ndarray) -> np.ndarray:
    """(frames, points): 1 where a point (frames, points, 3) rests, and 0 where it moves."""
    speed = FPS * np.linalg.norm(gaussian_filter1d(points, 1, axis=0, order=1, mode="nearest"), axis=-1)
    return np.clip((_MOVING_SPEED - speed) / (_MOVING_SPEED - _RESTING_SPEED), 0, 1)


def grounded(root: np.ndarray, world: np.ndarray, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The root (frames, 3), the world rotations (frames, bones, 3, 3), and the contacts (frames, CONTACTS)."""
    sole_height = skeleton.rest_points()[_SOLE_POINTS[0], 2]
    world = _with_flat_feet(skeleton.points(root, world), world)

    slope_x, slope_y, level = _floor_plane(skeleton.points(root, world)[:, _SOLE_POINTS])
    levelling = Rotation.align_vectors(UP, [-slope_x, -slope_y, 1])[0].as_matrix()
    root = (root - [0, 0, level - sole_height]) @ levelling.T
    world = levelling @ world

    points = skeleton.points(root, world)
    contacts = _contacts(points)
    root = root - _drift(points[:, _SOLE_POINTS] - [0, 0, sole_height], contacts[:, SOLES])
    return root, with_bent_toes(skeleton.points(root, world), world), contacts


def with_bent_toes(points: np.ndarray, world: np.ndarray) -> np.ndarray:
    """The data has no toes. They stay flat on the floor as the heel rises."""
    world = world.copy()
    for side in SIDES:
        foot = BONES.index(f"{side}Foot")
        toe = BONES.index(f"{side}ToeBase")
        on_floor = np.clip(1.5 - points[:, toe, 2] / _TOE_LIFT_OFF, 0, 1)
        pitch = on_floor * np.arcsin(world[:, foot, 2, 1].clip(0, 0.8))
        world[:, toe] = world[:, foot] @ Rotation.from_rotvec(np.outer(-pitch, [1, 0, 0])).as_matrix()
    return world


def _with_flat_feet(points: np.ndarray, world: np.ndarray) -> np.ndarray:
    """Each subject's feet are calibrated differently: turn them so that a standing foot is flat."""
    world = world.copy()
    for side in SIDES:
        shin, foot, toe = (BONES.index(side + bone) for bone in ("Leg", "Foot", "ToeBase"))
        standing = (stillness(points[:, [foot]])[:, 0] > 0.5) & (world[:, shin, 2, 2] > _UPRIGHT_SHIN)
        if standing.sum() >= 3:
            error = Rotation.align_vectors(np.median(world[standing, foot, 2], 0), UP)[0]
            if error.magnitude() < _MOST_FOOT_ERROR:
                world[:, [foot, toe]] = world[:, [foot, toe]] @ error.as_matrix()
    return world


def _floor_plane(soles: np.ndarray) -> np.ndarray:
    """a, b and c of the plane z = a x + b y + c through the lowest resting soles (frames, 4, 3)."""
    lowest = soles[np.arange(len(soles)), soles[..., 2].argmin(1)]
    level = np.percentile(lowest[:, 2], 10)
    planted = lowest[(abs(lowest[:, 2] - level) < _FLOOR_BAND) & (stillness(soles).max(1) > 0.5)]
    if len(planted) < 5:
        return np.array([0, 0, level])
    middle = planted.mean(0)
    covariance = np.cov(planted.T)
    ridge = 0.1 * np.eye(2)  # m²; somebody who stays in one place says nothing of the slope
    slope = np.linalg.solve(covariance[:2, :2] + ridge, covariance[:2, 2])
    return np.append(slope, middle[2] - slope @ middle[:2])


def _contacts(points: np.ndarray) -> np.ndarray:
    """(frames, CONTACTS): a point is in contact if it rests, and has something to rest on."""
    contacts = stillness(points[:, CONTACT_POINTS])
    soles = points[:, _SOLE_POINTS, 2]
    lowest = soles.min(1, keepdims=True)
    lower_end = np.tile(np.minimum(soles[:, :2], soles[:, 2:]), 2)
    contacts[:, SOLES] *= np.clip(2 - (soles - lower_end) / _RAISED_END, 0, 1)
    contacts[:, SOLES] *= np.clip(2 - (soles - lowest) / _RAISED_FOOT, 0, 1)

    hands = points[:, CONTACT_POINTS[HANDS], 2]
    feet_are_free = (lowest > _HANGING_FEET) & (contacts[:, SOLES].max(1, keepdims=True) < 0.5)
    hanging = feet_are_free & (hands > points[:, [POINTS.index("Neck")], 2])
    contacts[:, HANDS] *= (hands < _HAND_ON_FLOOR) | hanging
    return contacts


def _drift(soles: np.ndarray, contacts: np.ndarray) -> np.ndarray:
    """(frames, 3): the motion that all planted soles (frames, 4, 3) have in common, which is the capture's error."""
    drift = np.zeros((len(soles), 3))
    planted = contacts[1:] * contacts[:-1]
    slip = np.einsum("tc,tci->ti", planted, np.diff(soles, axis=0)) / (planted.sum(1, keepdims=True) + 0.1)
    drift[1:, :2] = np.cumsum(gaussian_filter1d(slip, _SLIP_SMOOTHING, axis=0), 0)[:, :2]

    lowest = soles[..., 2].min(1)
    weight = np.where(abs(lowest) < _WANDER_BAND, contacts.max(1), 0)
    drift[:, 2] = gaussian_filter1d(weight * lowest, _WANDER_SMOOTHING)
    drift[:, 2] /= gaussian_filter1d(weight, _WANDER_SMOOTHING) + 0.01
    return drift
