"""The motion on the character's bones: the same directions, travel scaled by leg length, and planted feet."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.geometry import UP, arc, facing, heading, nearest_rotation, unit
from ...base.signals import travel
from ...model.armature import Armature, Posing, slerp
from ...model.humanoid import SIDES
from ...model.motion import Motion
from ..foot_planting import SOLE, hip_shifts, sole_shifts, two_bone_ik
from . import rigify
from .options import Retargeting
from .roles import LEG, LIMBS
from .tpose import Stance, stance_of

_SPINE = "Hips", "Spine", "Spine1", "Spine2"


@dataclass(frozen=True)
class Source:
    """The take, in the character's armature space and at its size."""

    points: dict[str, np.ndarray]  # (frames, 3)
    turns: dict[str, np.ndarray]  # (frames, 3, 3) from our rest pose
    rest: dict[str, np.ndarray]  # our rest pose at that size, in our own axes
    axes: np.ndarray  # (3, 3) of the take's world


def transfer(
    motion: Motion,
    to_world: np.ndarray,
    floor: float,
    armature: Armature,
    bones: dict[str, int],
    options: Retargeting,
    first: int = 0,
) -> tuple[Posing, np.ndarray | None]:
    """The pose, and the travel (frames, 3) in the armature's space if it is left to the object to make.

    `to_world` (4, 4) places the motion, whose floor is at that z. Its frame `first` is the one that starts the take.
    """
    is_rigify = rigify.is_rigify(armature)
    stance, posing = stance_of(armature, bones, motion.skeleton, is_rigify), Posing(armature, len(motion.root))
    source = _source(motion, to_world, floor, armature, stance, options.place, first)
    carrier = armature.names.index(rigify.TORSO) if is_rigify else bones["Hips"]
    _turn_bones(
        posing,
        source,
        stance,
        bones,
        rigify.spine_controls(armature) if is_rigify else _between(armature, bones, "Spine", "Spine2"),
    )
    posing.rotations[carrier] = posing.rotations[bones["Hips"]]

    hips = np.mean([posing.head(bones[f"{side}UpLeg"]) for side in SIDES], 0)
    our_hips = np.mean([source.points[f"{side}UpLeg"] for side in SIDES], 0)
    ankle_rise = (armature.heads[bones["LeftFoot"]] - stance.ground) @ stance.axes[:, 2] - source.rest["LeftFoot"][2]
    posing.positions[carrier] = posing.head(carrier) + our_hips - hips + ankle_rise * source.axes[:, 2]
    posing.invalidate()
    _plant_feet(posing, source, stance, bones, motion, carrier)

    path = None
    if options.travel != "hips":
        level = source.axes[:, :2]
        path = travel(our_hips @ level, motion.fps) @ level.T - stance.ground @ level @ level.T
        if options.travel == "in_place" or "Root" not in bones:
            posing.positions[carrier] = posing.positions[carrier] - path + (options.travel == "in_place") * path[first]
        else:
            posing.positions[bones["Root"]] = armature.heads[bones["Root"]] + path
        posing.invalidate()
    _attach_loose_bones(posing, bones)
    if is_rigify:
        _match_ik(posing, bones)
    else:
        _spread_twist(posing, bones)
    posing.invalidate()
    return posing, path if options.travel == "root" and "Root" not in bones else None


def _source(
    motion: Motion, to_world: np.ndarray, floor: float, armature: Armature, stance: Stance, place: str, first: int
) -> Source:
    skeleton, points, turns = motion.skeleton, motion.points(), motion.world_rotations()
    our_leg = np.linalg.norm(skeleton.offsets[skeleton.indices(["LeftLeg", "LeftFoot"])], axis=1).sum()
    start, scale = np.append(points[first, 0, :2], floor), stance.leg_length / our_leg
    if place == "filmed":
        to_armature = np.linalg.inv(armature.to_world) @ to_world
        origin, linear = to_armature[:3] @ np.append(start, 1), to_armature[:3, :3]
    else:
        origin, linear = (
            stance.ground,
            stance.axes @ facing(-heading(turns[first : first + round(motion.fps / 2) + 1, 0].mean(0))),
        )
    linear = linear * scale / np.linalg.norm(linear[:, 2])
    axes = nearest_rotation(linear)
    return Source(
        dict(zip(skeleton.names, (origin + (points - start) @ linear.T).swapaxes(0, 1))),
        dict(zip(skeleton.bones, (axes @ turns).swapaxes(0, 1))),
        dict(zip(skeleton.names, scale * skeleton.rest_points())),
        axes,
    )


def _between(armature: Armature, bones: dict[str, int], first: str, last: str) -> list[int]:
    """The chain from one role's bone to another's, or whichever of them there are."""
    ends = [bones[role] for role in (first, last) if role in bones]
    line = armature.lineage(ends[-1]) if ends else []
    return line[: line.index(ends[0]) + 1][::-1] if ends and ends[0] in line else ends


def _turn_bones(posing: Posing, source: Source, stance: Stance, bones: dict[str, int], spine: list[int]) -> None:
    armature = posing.armature
    posing.rotations |= {
        bone: source.turns[role] @ stance.to_ours[role] for role, bone in bones.items() if role in source.turns
    }
    for index, bone in enumerate(spine, 1):
        below, share = divmod(index * (len(_SPINE) - 1) / len(spine) - 1e-9, 1)
        lower, upper = (source.turns[role] for role in _SPINE[int(below) :][:2])
        posing.rotations[bone] = slerp(lower, upper, share) @ stance.axes.T
    for roles in LIMBS:
        for role, following in zip(roles, roles[1:]):  # an object that is scaled unevenly bends directions
            turn, segment = (
                posing.rotations[bones[role]],
                armature.heads[bones[following]] - armature.heads[bones[role]],
            )
            posing.rotations[bones[role]] = arc(turn @ segment, source.points[following] - source.points[role]) @ turn


def _limb_joints(posing: Posing, limb: list[int]) -> np.ndarray:
    """(frames, 3, 3) as the turns of its bones put them, whether or not one carries the next."""
    segments = [
        posing.rotations[bone] @ (posing.armature.heads[end] - posing.armature.heads[bone])
        for bone, end in zip(limb, limb[1:])
    ]
    return np.cumsum([posing.head(limb[0]), *segments], 0).swapaxes(0, 1)


def _plant_feet(
    posing: Posing, source: Source, stance: Stance, bones: dict[str, int], motion: Motion, carrier: int
) -> None:
    armature, legs, goals = posing.armature, {}, {}
    for side in SIDES:
        legs[side] = leg = [bones[side + part] for part in LEG]
        ankle, turn = _limb_joints(posing, leg)[:, 2], source.turns[f"{side}Foot"]
        ankle_height = (armature.heads[leg[2]] - stance.ground) @ stance.axes[:, 2]
        ours = np.array([source.rest[side + point] for point in SOLE])
        theirs = ours - source.rest[f"{side}Foot"] * [1, 1, 0] - ankle_height * UP  # from the ankle
        if f"{side}ToeBase" in bones:
            theirs[1] = stance.to_ours[f"{side}Foot"] @ (
                armature.heads[bones[f"{side}ToeBase"]] - armature.heads[leg[2]]
            )
        soles = (ankle[:, None] + theirs @ turn.swapaxes(1, 2)) @ source.axes - np.outer(
            theirs[:, 2] + ankle_height, UP
        )
        wanted = np.stack([source.points[side + point] for point in SOLE], 1) @ source.axes - ours * UP
        planted = motion.contacts[:, [motion.contact_names.index(side + point) for point in SOLE]]
        goals[side] = ankle + sole_shifts(soles, wanted, planted) @ source.axes.T

    joints = np.array([_limb_joints(posing, leg) for leg in legs.values()])
    posing.positions[carrier] = posing.positions[carrier] + hip_shifts(
        joints, np.array(list(goals.values())), motion.fps
    )
    posing.invalidate()
    for side, leg in legs.items():
        turns = two_bone_ik(_limb_joints(posing, leg), goals[side], source.turns[f"{side}UpLeg"][..., 0])
        posing.rotations |= {bone: turn @ posing.rotations[bone] for bone, turn in zip(leg, turns)}
    posing.invalidate()


def _attach_loose_bones(posing: Posing, bones: dict[str, int]) -> None:
    """Such as feet that hang from the root, for IK."""
    for limb in ([bones[role] for role in roles] for roles in LIMBS):
        joints = _limb_joints(posing, limb)
        posing.positions |= {
            limb[at]: joints[:, at] for at in (1, 2) if limb[at - 1] not in posing.armature.lineage(limb[at])
        }
    posing.invalidate()


def _match_ik(posing: Posing, bones: dict[str, int]) -> None:
    for control, role, moves in rigify.ik_controls(posing.armature):
        if role in bones:
            posing.rotations[control] = posing.rotations[bones[role]]
            if moves:
                posing.positions[control] = posing.carry(bones[role], posing.armature.heads[control])


def _spread_twist(posing: Posing, bones: dict[str, int]) -> None:
    """Bones that lie along a forearm take their share of the hand's twist."""
    armature = posing.armature
    for forearm, hand in ((bones[f"{side}ForeArm"], bones[f"{side}Hand"]) for side in SIDES):
        segment = armature.heads[hand] - armature.heads[forearm]
        wrist = Rotation.from_matrix(posing.rotations[forearm].swapaxes(1, 2) @ posing.rotations[hand]).as_quat(
            canonical=True
        )
        twist = np.unwrap(2 * np.arctan2(wrist[:, :3] @ unit(segment), wrist[:, 3]))
        for bone in set(armature.subtree(forearm)[1:]) - set(armature.subtree(hand)) - set(posing.rotations):
            offset = (armature.heads[bone] - armature.heads[forearm]) / (segment @ segment)
            if (
                armature.deforms[bone]
                and 0.1 < (share := offset @ segment) < 1.01
                and np.linalg.norm(np.cross(offset, segment)) < 0.03
            ):
                posing.rotations[bone] = (
                    posing.rotations[forearm] @ Rotation.from_rotvec(np.outer(share * twist, unit(segment))).as_matrix()
                )
