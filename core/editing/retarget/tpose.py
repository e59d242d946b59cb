"""How each of a character's bones must turn to stand as our rest pose does."""

from dataclasses import dataclass

import numpy as np

from ...base.geometry import arc, facing, unit
from ...model.armature import Armature, Skin
from ...model.fingers import FINGERS
from ...model.humanoid import SIDES
from ...model.skeleton import Skeleton
from .roles import ARM, LEG, Bones, both_sides
from .soles import Sole, find_sole

_MAX_LEAN = np.radians(15)  # a body that is this near to an axis stands along it
_MIN_BEND = np.radians(1.5)  # of an elbow or knee at rest, to show its hinge
_MAX_HINGE_ERROR = np.radians(65)  # between that hinge and the expected one
_MAX_SPLAY = 0.7  # radians; toes that point further out do not show where the foot points
_MIN_TOE_REACH = 0.3  # the level share of the way from ankle to toes, to show the same
_LEFT = np.array([1.0, 0, 0])  # in our rest pose
_BACK = np.array([0, 1.0, 0])


@dataclass(frozen=True)
class Stance:
    """A character at rest, in its armature's space."""

    axes: np.ndarray  # (3, 3) columns: its left, back and up
    floor_axes: np.ndarray  # (3, 3) likewise, of the floor that it is over: the same, unless it is tilted at rest
    ground: np.ndarray  # (3,) the point of that floor under its hips
    soles: dict[str, Sole]  # by side
    leg_length: float  # thigh and shin
    to_ours: dict[str, np.ndarray]  # (3, 3) for each role: from its bone at rest to ours


def stance_of(armature: Armature, bones: Bones, skins: list[Skin], ours: Skeleton, knees_show_hinges: bool) -> Stance:
    """Elbows show by their bend at rest how they flex. With `knees_show_hinges`, so do knees."""
    hips, knees, ankles = (armature.heads[both_sides(bones, part)].mean(0) for part in LEG)
    up = unit(armature.heads[both_sides(bones, "Arm")].mean(0) - ankles)
    world_up = unit(np.linalg.inv(armature.to_world)[:3, 2])
    nearest_axis = max([*np.eye(3), *-np.eye(3), world_up], key=lambda axis: axis @ up)
    stands = nearest_axis @ up > np.cos(_MAX_LEAN)
    axes = _body_axes(armature, bones, nearest_axis if stands else up)

    their_joints = {role: armature.heads[bone] @ axes for role, bone in bones.items()}
    our_joints = dict(zip(ours.names, ours.rest_points()))
    to_ours = dict.fromkeys(bones, axes.T)
    soles = {}
    for side in SIDES:
        for limb in (ARM, LEG):
            roles = [side + part for part in limb]
            rotations = _limb(
                theirs=np.diff([their_joints[role] for role in roles], axis=0),
                ours=np.diff([our_joints[role] for role in roles], axis=0),
                hinge=ours.hinges[ours.names.index(roles[1])],
                bend_shows_hinge=knees_show_hinges or limb is ARM,
            )
            to_ours |= {role: rotation @ axes.T for role, rotation in zip(roles, rotations)}
        foot = f"{side}Foot"
        toe = f"{side}ToeBase"
        their_toe = their_joints.get(toe, armature.tails[bones[foot]] @ axes)
        unsplayed = _without_splay(their_toe - their_joints[foot], our_joints[toe] - our_joints[foot])
        soles[side] = find_sole(armature, bones, skins, side, unsplayed @ axes.T)
        to_ours[foot] = to_ours[toe] = soles[side].to_level
        to_ours |= _hand(armature, bones, ours, side, to_ours[f"{side}ForeArm"])

    if stands:
        floor_axes = axes
        floor = min((sole.vertices @ nearest_axis).min() for sole in soles.values())
    else:  # its soles tell nothing of the floor, so that goes through its origin
        floor_axes = arc(up, world_up) @ axes
        floor = 0
    return Stance(
        axes,
        floor_axes,
        ground=hips + (floor - hips @ floor_axes[:, 2]) * floor_axes[:, 2],
        soles=soles,
        leg_length=float(np.linalg.norm([knees - hips, ankles - knees], axis=1).sum()),
        to_ours=to_ours,
    )


def _body_axes(armature: Armature, bones: Bones, up: np.ndarray) -> np.ndarray:
    """(3, 3) columns: left, back and `up` (3,)."""
    shoulders, hips = (armature.heads[both_sides(bones, part)] for part in ("Arm", "UpLeg"))
    left, right = hips + shoulders
    back = unit(np.cross(up, left - right))
    return np.c_[np.cross(back, up), back, up]


def _limb(
    theirs: np.ndarray, ours: np.ndarray, hinge: np.ndarray, bend_shows_hinge: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The rotations (3, 3) that take their upper and lower segment (2, 3) to ours, whose joint has this hinge (3,)."""
    upper = arc(theirs[0], ours[0])
    bend = np.cross(unit(theirs[0]), unit(theirs[1]))
    is_bent = np.linalg.norm(bend) > np.sin(_MIN_BEND)
    if bend_shows_hinge and is_bent and unit(upper @ bend) @ hinge > np.cos(_MAX_HINGE_ERROR):
        upper = _frame(ours[0], hinge) @ _frame(theirs[0], bend).T
    lower = arc(upper @ theirs[1], ours[1]) @ upper
    return upper, lower


def _without_splay(theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """The rotation (3, 3) about Z that makes their foot point as ours. Each is given from ankle to toes (3,)."""
    splay = np.angle(complex(*ours[:2]) * complex(*theirs[:2]).conjugate())
    if abs(splay) < _MAX_SPLAY and np.hypot(*theirs[:2]) > _MIN_TOE_REACH * np.linalg.norm(theirs):
        return facing(np.array(splay))
    return np.eye(3)


def _hand(armature: Armature, bones: Bones, ours: Skeleton, side: str, forearm: np.ndarray) -> dict[str, np.ndarray]:
    """Rotations (3, 3) for a hand and its fingers. Knuckles show how it lies; without any, it lies as its forearm."""
    hand = f"{side}Hand"
    knuckle_roles = [f"{hand}{finger}1" for finger in FINGERS[1:]]
    knuckles = armature.heads[[bones[role] for role in knuckle_roles if role in bones]]
    palm = forearm
    if len(knuckles) > 1:
        our_palm = _frame(_LEFT if side == "Left" else -_LEFT, _BACK)
        their_palm = _frame(knuckles.mean(0) - armature.heads[bones[hand]], knuckles[-1] - knuckles[0])
        palm = our_palm @ their_palm.T

    rotations = {hand: palm}
    for finger in FINGERS:
        rotation = palm
        for number in (1, 2, 3):
            role = f"{hand}{finger}{number}"
            following = f"{hand}{finger}{number + 1}"
            if role in ours.names and role in bones and following in bones:
                segment = armature.heads[bones[following]] - armature.heads[bones[role]]
                rotation = arc(rotation @ segment, ours.tails[ours.names.index(role)]) @ rotation
            rotations[role] = rotation
    return rotations


def _frame(along: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Orthonormal columns (3, 3): the first along one vector, and the second as near to the other as it can be."""
    third = unit(np.cross(along, across))
    return np.c_[unit(along), np.cross(third, unit(along)), third]
