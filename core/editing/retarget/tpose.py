"""How each of a character's bones must turn to stand as our rest pose does."""

from dataclasses import dataclass

import numpy as np

from ...base.geometry import arc, facing, unit
from ...model.armature import Armature
from ...model.fingers import FINGERS
from ...model.humanoid import SIDES
from ...model.skeleton import Skeleton
from .roles import ARM, LEG

_UPRIGHT = np.cos(np.radians(15))  # a body that is this near to an axis stands along it
_TELLING_BEND, _LIKELY_HINGE = np.sin(np.radians(1.5)), np.cos(np.radians(65))


@dataclass(frozen=True)
class Stance:
    """A character at rest, in its armature's space."""

    axes: np.ndarray  # (3, 3) columns: its left, back and up
    ground: np.ndarray  # the point of the floor under its hips
    leg: np.ndarray  # (2, 3) the mean thigh and shin
    to_ours: dict[str, np.ndarray]  # (3, 3) for each role


def stance_of(rig: Armature, bones: dict[str, int], ours: Skeleton, hinged: bool) -> Stance:
    """`hinged`: its knees, like any rig's elbows, show by their bend how they flex."""
    at, our = {role: rig.heads[bone] for role, bone in bones.items()}, dict(zip(ours.names, ours.rest_points()))
    hips, knees, ankles, shoulders = ((at[f"Left{part}"] + at[f"Right{part}"]) / 2 for part in (*LEG, "Arm"))
    up = unit(shoulders - ankles)
    options = np.r_[np.eye(3), -np.eye(3), [unit(np.linalg.inv(rig.to_world)[:3, 2])]]
    up = next((axis for axis in options[np.argsort(-options @ up)] if axis @ up > _UPRIGHT), up)
    back = unit(np.cross(up, at["LeftUpLeg"] - at["RightUpLeg"] + at["LeftArm"] - at["RightArm"]))
    axes, leg = np.c_[np.cross(back, up), back, up], np.array([knees - hips, ankles - knees])
    tall = (hips - ankles) @ up
    floor = 0 if 0.01 * tall < ankles @ up < 0.3 * tall else ankles @ up - 0.09 * tall

    to_ours = dict.fromkeys(bones, axes.T)
    for side in SIDES:
        for limb, hinge in ((ARM, ours.hinges[ours.names.index(f"{side}ForeArm")]), (LEG, np.array([1.0, 0, 0]))):
            theirs, own = (np.diff([places[side + part] for part in limb], axis=0) for places in (at, our))
            turns = _limb(theirs @ axes, own, hinge, hinged or limb is ARM)
            to_ours |= {side + part: turn @ axes.T for part, turn in zip(limb, turns)}
        toes = at.get(f"{side}ToeBase", rig.tails[bones[f"{side}Foot"]]) - at[f"{side}Foot"]
        to_ours[f"{side}Foot"] = to_ours[f"{side}ToeBase"] = (
            _straightened(toes @ axes, our[f"{side}ToeBase"] - our[f"{side}Foot"]) @ axes.T
        )
        to_ours |= _hand(rig, bones, ours, side, to_ours[f"{side}ForeArm"])
    return Stance(axes, hips + (floor - hips @ up) * up, leg, to_ours)


def _limb(theirs: np.ndarray, ours: np.ndarray, hinge: np.ndarray, bend_tells: bool) -> tuple[np.ndarray, np.ndarray]:
    upper, bend = arc(theirs[0], ours[0]), np.cross(unit(theirs[0]), unit(theirs[1]))
    if bend_tells and np.linalg.norm(bend) > _TELLING_BEND and unit(upper @ bend) @ hinge > _LIKELY_HINGE:
        upper = _frame(ours[0], hinge) @ _frame(theirs[0], bend).T
    return upper, arc(upper @ theirs[1], ours[1]) @ upper


def _straightened(theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """A foot stays as flat as it stands, and only its splay is taken out."""
    splay = np.angle(complex(*ours[:2]) * complex(*theirs[:2]).conjugate())
    return facing(np.array(splay * (abs(splay) < 0.7 and np.hypot(*theirs[:2]) > 0.3 * np.linalg.norm(theirs))))


def _hand(
    rig: Armature, bones: dict[str, int], ours: Skeleton, side: str, forearm: np.ndarray
) -> dict[str, np.ndarray]:
    """Its knuckles show how it lies. Without fingers, it lies as its forearm does."""
    hand, out = f"{side}Hand", np.array([1.0 if side == "Left" else -1.0, 0, 0])
    knuckles, palm = (
        rig.heads[[bones[role] for finger in FINGERS[1:] if (role := f"{hand}{finger}1") in bones]],
        forearm,
    )
    if len(knuckles) > 1:
        palm = (
            _frame(out, np.array([0, 1.0, 0]))
            @ _frame(knuckles.mean(0) - rig.heads[bones[hand]], knuckles[-1] - knuckles[0]).T
        )
    turns = {hand: palm}
    for finger in FINGERS:
        turn, roles = palm, [f"{hand}{finger}{number}" for number in (1, 2, 3)]
        for role, following in zip(roles, roles[1:] + [""]):
            if role in ours.names and role in bones and following in bones:
                turn = (
                    arc(
                        turn @ (rig.heads[bones[following]] - rig.heads[bones[role]]),
                        ours.tails[ours.names.index(role)],
                    )
                    @ turn
                )
            turns[role] = turn
    return turns


def _frame(along: np.ndarray, across: np.ndarray) -> np.ndarray:
    third = unit(np.cross(along, across))
    return np.c_[unit(along), np.cross(third, unit(along)), third]
