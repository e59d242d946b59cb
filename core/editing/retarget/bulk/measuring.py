"""A character's bulk, measured on its meshes: solids for its body, and points on its forearms and hands."""

import logging
import pickle
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy import sparse

from ....base.parallel import in_threads
from ....model.armature import NO_BONE, Skin
from ....model.humanoid import SIDES
from ..roles import ARM, Character, roles_below
from ..soles import bones_at_joint
from ..tpose import Stance
from .solids import Solid, Surface, make_solid

logger = logging.getLogger(__name__)

_TRUNK_ROLES = "Root", "Hips", "Spine", "Spine1", "Spine2", "Neck", "LeftShoulder", "RightShoulder"
_SOLID_ROLES = "Head", "LeftUpLeg", "RightUpLeg"  # each is a solid, as the torso is
_REMEMBERED = 2  # characters
_MIN_WEIGHT = 0.4  # for a vertex to be a part's; where two meet, it is in both
_OUTLINE_GAP = 0.055  # arm lengths from anywhere on a forearm or a hand to a point of its outline
_MAX_OUTLINE_POINTS = 96
_MAX_HAND_REACH = 0.75  # arm lengths from the wrist; a mesh of the hand's that reaches further is held, like a sword
_THICKNESS_SHARE = 0.7  # of a hand's typical distance from its axis, as a hand touches with its flat side


@dataclass(frozen=True)
class Outline:
    """Points that are spread over a forearm or a hand, at rest."""

    points: np.ndarray  # (points, 3)
    bones: np.ndarray  # (points,) that carries each. They do not blend at the elbow, which the fit may straighten


@dataclass(frozen=True)
class Hand:
    length: float
    thickness: float  # from its axis to its palm


@dataclass(frozen=True)
class Bulk:
    """In the armature's space. What has no mesh has no entry."""

    solids: dict[str, Solid]  # by role, and "Torso"
    outlines: dict[str, Outline]  # by role
    hands: dict[str, Hand]  # by side
    chest: int  # the bone that carries the arms


def arm_length(character: Character) -> float:
    joints = character.armature.heads[[[character.bones[side + part] for part in ARM] for side in SIDES]]
    return float(np.linalg.norm(np.diff(joints, axis=1), axis=-1).sum(1).mean())


def measure_bulk(character: Character, stance: Stance, trunk: list[int]) -> Bulk:
    """`trunk` has the bones from the hips up to the chest. The latest few are remembered, for corrections to follow."""
    return _measured(pickle.dumps((character, stance, trunk)))


@lru_cache(_REMEMBERED)
def _measured(arguments: bytes) -> Bulk:
    """They are pickled, as arrays cannot be a cache's key."""
    character, stance, trunk = pickle.loads(arguments)
    bones = character.bones
    torso = trunk + ([bones["Neck"]] if "Neck" in bones else [])
    movers = _movers(character, torso, stance.leg_length)
    to_movers = sparse.eye_array(len(movers), format="csr")[movers]
    skins = [replace(skin, weights=skin.weights @ to_movers) for skin in character.skins if len(skin.triangles)]
    skins = [skin for skin in skins if not _is_held(skin, character)]

    parts = {"Torso": torso} | {role: [bones[role]] for role in _SOLID_ROLES if role in bones}
    made = in_threads(lambda own: make_solid(_surfaces(skins, own), own, stance.axes), list(parts.values()))
    solids = {name: solid for name, solid in zip(parts, made) if solid}
    outlines = {}
    hands = {}
    for side, outwards in zip(SIDES, (1, -1)):
        hand = f"{side}Hand"
        for role, own in ((f"{side}ForeArm", [bones[f"{side}ForeArm"]]), (hand, _hand_bones(character, side))):
            if outline := _outline(skins, own, _OUTLINE_GAP * arm_length(character)):
                outlines[role] = outline
        if hand in outlines:
            from_wrist = outlines[hand].points - character.armature.heads[bones[hand]]
            hands[side] = _hand(from_wrist, axis=outwards * stance.to_ours[hand][0])
    logger.debug("the character's bulk has the solids %s, and outlines of %s", list(solids), list(outlines))
    return Bulk(solids, outlines, hands, trunk[-1])


forget_bulk = _measured.cache_clear


def palm_bones(character: Character) -> set[int]:
    """Bones without a role that move most of a hand's mesh, as where the hand's role went to a bone of the wrist."""
    armature = character.armature
    weights = np.zeros(len(armature.names))
    for skin in character.skins:
        own = skin.weights.sum(0)
        if np.count_nonzero(own) > 1:  # what one bone moves alone may be a prop
            weights += own
    palms = set()
    for side in SIDES:
        below = armature.subtree(character.bones[f"{side}Hand"])
        palms |= {bone for bone in below[1:] if weights[bone] > weights[below].sum() / 2}
    return palms


def _movers(character: Character, torso: list[int], leg_length: float) -> list[int]:
    """For each bone, the one that it moves with: one of the torso's, or one that has a role in a limb or the head."""
    armature = character.armature
    leaders = {bone: bone for bone in torso}
    for role, bone in character.bones.items():
        if role not in _TRUNK_ROLES:
            leaders = dict.fromkeys(bones_at_joint(armature, bone, leg_length), bone) | leaders | {bone: bone}

    def mover(bone: int) -> int:
        for _ in armature.names:  # constraints may go in a circle
            if bone in leaders or bone == NO_BONE:
                break
            bone = int(armature.carriers[bone])
        return leaders.get(bone, torso[0])

    return [mover(bone) for bone in range(len(armature.names))]


def _hand_bones(character: Character, side: str) -> list[int]:
    return [character.bones[role] for role in roles_below(f"{side}Hand") if role in character.bones]


def _is_held(skin: Skin, character: Character) -> bool:
    for side in SIDES:
        own = _hand_bones(character, side)
        if skin.weights[:, own].sum(1).min() > _MIN_WEIGHT:
            reach = np.linalg.norm(skin.vertices - character.armature.heads[own[0]], axis=1).max()
            return bool(reach > _MAX_HAND_REACH * arm_length(character))
    return False


def _surfaces(skins: list[Skin], own: list[int]) -> list[Surface]:
    """Of each mesh, the triangles that these bones move."""
    surfaces = []
    for skin in skins:
        weights = skin.weights[:, own].toarray()
        triangles = skin.triangles[weights.sum(1)[skin.triangles].mean(1) >= _MIN_WEIGHT]
        if len(triangles):
            surfaces.append(Surface(skin.vertices[triangles], weights[triangles]))
    return surfaces


def _outline(skins: list[Skin], own: list[int], gap: float) -> Outline | None:
    """Of what these bones move. A coarse mesh has too few vertices, so the middles of its triangles count too."""
    surfaces = _surfaces(skins, own)
    if not surfaces:
        return None
    mixes = np.r_[np.eye(3), np.full((1, 3), 1 / 3)]
    points = np.concatenate([(mixes @ surface.triangles).reshape(-1, 3) for surface in surfaces])
    weights = np.concatenate([(mixes @ surface.weights).reshape(-1, len(own)) for surface in surfaces])
    candidates = np.flatnonzero(weights.sum(1) >= _MIN_WEIGHT)
    chosen = candidates[_spread(points[candidates], gap)]
    return Outline(points[chosen], np.array(own)[weights[chosen].argmax(1)])


def _spread(points: np.ndarray, gap: float) -> list[int]:
    """The indices of some of the points (n, 3), each the farthest from those before it, until all are within `gap`."""
    gaps = np.full(len(points), np.inf)
    chosen: list[int] = []
    while gaps.max() > gap and len(chosen) < _MAX_OUTLINE_POINTS:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return chosen


def _hand(from_wrist: np.ndarray, axis: np.ndarray) -> Hand:
    """From its outline (points, 3), and the direction (3,) of its fingertips."""
    across = np.linalg.norm(np.cross(from_wrist, axis), axis=1)
    return Hand(float((from_wrist @ axis).max()), _THICKNESS_SHARE * float(np.median(across)))
