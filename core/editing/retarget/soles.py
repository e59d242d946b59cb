"""A character's soles: what touches the floor. They are measured on its meshes, as an ankle may be at any height."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...model.armature import Armature, Skin
from .roles import LEG, Bones

logger = logging.getLogger(__name__)

SOLE_PARTS = "Leg", "Foot", "ToeBase"  # whose bones move a sole
_MIN_FOOT_WEIGHT = 0.2  # of foot and toes together, for a vertex to be the foot's
_SAME_JOINT = 1e-3  # leg lengths between two bones' heads
_OUTLINE_DIRECTIONS = 400  # a foot is cut down to the vertices that are outermost in one of these
_DIRECTION_GROUPS = 8  # that are tried one after another, to bound the memory for a dense mesh
_WEIGHT_LEVELS = 3  # and that apart for this many levels of each weight, since the foot bends
_PITCHES = np.radians(np.arange(-35, 35.1, 0.25))  # by which a foot at rest may be off level
_MIN_BASE = 0.3  # foot lengths between the points on which a level foot stands
_TOUCHING = 0.005  # foot lengths over the floor

# Without a mesh, in heights of the hips over the ankles.
_USUAL_ANKLE_HEIGHT = 0.09
_MAX_ANKLE_HEIGHT = 0.3
_USUAL_BALL_HEIGHT = 0.025  # of the toes' joint
_MAX_BALL_HEIGHT = 0.1
_HEEL_REACH = 0.06  # behind the ankle
_BALL_REACH = 0.16  # ahead of it, for a foot without toes


@dataclass(frozen=True)
class Sole:
    """The outline of a foot at rest, in the armature's space."""

    vertices: np.ndarray  # (vertices, 3)
    weights: np.ndarray  # (vertices, SOLE_PARTS) adding up to 1
    to_level: np.ndarray  # (3, 3) the rotation after which it stands flat and points along -Y
    ankle_height: float  # over the floor, then


def find_sole(armature: Armature, bones: Bones, skins: list[Skin], side: str, to_ahead: np.ndarray) -> Sole:
    """`to_ahead` (3, 3) turns the foot to point along -Y, with the body upright along Z."""
    vertices, weights = _skinned_foot(armature, bones, skins, side, to_ahead)
    if len(vertices):
        kept = _outline(vertices @ to_ahead.T, weights)
        vertices = vertices[kept]
        weights = weights[kept]
        to_level = _levelling(vertices @ to_ahead.T) @ to_ahead
    else:
        logger.info("no mesh moves with the %s foot, so its sole is estimated from the bones", side.lower())
        vertices, weights = _estimated_foot(armature, bones, side, to_ahead)
        to_level = to_ahead
    ankle_height = float(((armature.heads[bones[f"{side}Foot"]] - vertices) @ to_level[2]).max())
    return Sole(vertices, weights, to_level, ankle_height)


def _skinned_foot(
    armature: Armature, bones: Bones, skins: list[Skin], side: str, to_ahead: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The vertices (n, 3) that the foot moves, and their weights (n, SOLE_PARTS)."""
    hip, knee, ankle = armature.heads[[bones[side + part] for part in LEG]]
    leg_length = float(np.linalg.norm(hip - ankle))
    parts = np.zeros(len(armature.names), int)  # for each bone; all that are not the foot's count as the shin
    for index, part in enumerate(SOLE_PARTS):
        if index and side + part in bones:
            parts[_moving_with(armature, bones[side + part], leg_length)] = index

    found_vertices = [np.zeros((0, 3))]
    found_weights = [np.zeros((0, len(SOLE_PARTS)))]
    for skin in skins:
        weights = skin.weights @ np.eye(len(SOLE_PARTS))[parts]
        of_the_foot = weights[:, 1:].sum(1) >= _MIN_FOOT_WEIGHT
        if not of_the_foot.any():
            continue
        # Automatic weights give the hem of a cape to the feet. Unlike a shoe, it is not under the ankle.
        from_ankle = (skin.vertices[of_the_foot] - ankle) @ to_ahead.T
        is_behind = from_ankle[:, 1].min() > 0
        is_in_front = from_ankle[:, 1].max() < -np.ptp(from_ankle[:, 1])
        if (is_behind or is_in_front) and ((skin.vertices - knee) @ to_ahead[2]).max() > 0:
            logger.debug("a mesh of %d vertices hangs beside the %s foot", len(skin.vertices), side.lower())
            continue
        found_vertices.append(skin.vertices[of_the_foot])
        found_weights.append(weights[of_the_foot])
    return np.concatenate(found_vertices), np.concatenate(found_weights)


def bones_at_joint(armature: Armature, control: int, leg_length: float) -> set[int]:
    """It, and others that start at its joint. They are taken to follow it, as deform bones do controls."""
    at_its_joint = np.linalg.norm(armature.heads - armature.heads[control], axis=1) <= _SAME_JOINT * leg_length
    return set(np.flatnonzero(at_its_joint).tolist()) - set(armature.lineage(control)[1:])


def _moving_with(armature: Armature, control: int, leg_length: float) -> list[int]:
    """The bones that it carries, or that those at its joint do."""
    leaders = bones_at_joint(armature, control, leg_length)
    return [bone for bone in range(len(armature.names)) if any(armature.is_carried(bone, by) for by in leaders)]


def _outline(vertices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The indices of those of the vertices (n, 3) that can touch a floor. `weights` are (n, SOLE_PARTS)."""
    steps = np.arange(_OUTLINE_DIRECTIONS)
    heights = np.linspace(-1, 1, _OUTLINE_DIRECTIONS)  # a Fibonacci spiral, which starts straight down
    around = np.sqrt(1 - heights**2) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * steps)
    directions = np.c_[around.real, around.imag, heights]
    groups = np.ravel_multi_index(np.rint(weights.T * (_WEIGHT_LEVELS - 1)).astype(int), [_WEIGHT_LEVELS] * 3)
    kept = []
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        points = vertices[members].T
        kept += [members[(some @ points).argmax(1)] for some in np.split(directions, _DIRECTION_GROUPS)]
    return np.unique(np.concatenate(kept))


def _levelling(vertices: np.ndarray) -> np.ndarray:
    """The rotation (3, 3) about X that sets a foot (n, 3) down as it would come to rest: with its middle lowest.

    A high heel then stands on its heel and its ball. A peg or a ball has no such base, and stays as it is.
    """
    rotations = Rotation.from_rotvec(np.outer(_PITCHES, [1, 0, 0])).as_matrix()
    length = np.ptp(vertices[:, 1])
    middle = np.array([0, vertices[:, 1].min() + length / 2, vertices[:, 2].min()])
    best = (rotations[:, 2] @ (middle - vertices).T).max(1).argmin()
    _, along, heights = (vertices @ rotations[best].T).T
    base = np.ptp(along[heights <= heights.min() + _TOUCHING * length])
    return rotations[best] if base > _MIN_BASE * length else np.eye(3)


def _estimated_foot(armature: Armature, bones: Bones, side: str, to_ahead: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A heel and a ball (2, 3), and their weights. They are level with the origin if that could be the floor."""
    hip, _, ankle = armature.heads[[bones[side + part] for part in LEG]] @ to_ahead.T
    size = hip[2] - ankle[2]
    heel = ankle + [0, _HEEL_REACH * size, 0]
    ball = ankle - [0, _BALL_REACH * size, 0]
    usual_height = _USUAL_ANKLE_HEIGHT
    max_height = _MAX_ANKLE_HEIGHT
    has_toes = f"{side}ToeBase" in bones
    if has_toes:
        ball = to_ahead @ armature.heads[bones[f"{side}ToeBase"]]
        if ball[2] < ankle[2] - _USUAL_BALL_HEIGHT * size:
            usual_height = _USUAL_BALL_HEIGHT
            max_height = _MAX_BALL_HEIGHT
    lowest = min(ball[2], ankle[2])
    heel[2] = ball[2] = 0 if -_SAME_JOINT * size < lowest < max_height * size else lowest - usual_height * size
    parts = [SOLE_PARTS.index("Foot"), SOLE_PARTS.index("ToeBase" if has_toes else "Foot")]
    return np.array([heel, ball]) @ to_ahead, np.eye(len(SOLE_PARTS))[parts]
