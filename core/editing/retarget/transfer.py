"""The motion on the character's bones: the same directions, travel scaled by leg length, and planted feet."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.geometry import arc, unit
from ...base.signals import travel
from ...model.armature import Armature, Posing, Skin, slerp
from ...model.humanoid import SIDES
from ...model.motion import Motion
from . import rigify
from .legs import limb_joints, plant_feet
from .options import Retargeting
from .roles import LIMBS, Bones, both_sides
from .source import Source, source_for
from .tpose import Stance, stance_of

_OUR_SPINE = "Hips", "Spine", "Spine1", "Spine2"
_TWIST_BONE_RANGE = 0.1, 1.01  # forearm lengths from the elbow, within which a twist bone starts
_MAX_TWIST_BONE_OFFSET = 0.03  # forearm lengths from the forearm's axis


@dataclass(frozen=True)
class Character:
    armature: Armature
    bones: Bones
    skins: list[Skin]


def transfer(
    motion: Motion, to_world: np.ndarray, floor: float, character: Character, options: Retargeting, first: int = 0
) -> tuple[Posing, np.ndarray | None]:
    """The pose, and the travel (frames, 3) in the armature's space if it is left to the object to make.

    `to_world` (4, 4) places the motion, whose floor is at z = `floor`. The take starts on its frame `first`.
    """
    armature = character.armature
    bones = character.bones
    is_rigify = rigify.is_rigify(armature)
    stance = stance_of(armature, bones, character.skins, motion.skeleton, knees_show_hinges=is_rigify)
    source = source_for(motion, to_world, floor, armature, stance, options.place, first)
    spine = rigify.spine_controls(armature, bones) if is_rigify else _spine(armature, bones)
    carrier = rigify.torso_control(armature, bones) if is_rigify else bones["Hips"]  # it moves the whole body
    assert carrier is not None  # `mapped_bones` refuses that

    posing = Posing(armature, len(motion.root))
    _rotate_bones(posing, source, stance, bones, spine)
    posing.rotations[carrier] = posing.rotations[bones["Hips"]]
    _place_hips(posing, source, stance, bones, carrier)
    plant_feet(posing, source, stance, bones, carrier)

    object_path = None
    if options.travel != "hips":
        path = _path(source, stance)
        if options.travel == "in_place":
            posing.positions[carrier] -= path - path[first]
        elif "Root" in bones:
            posing.positions[bones["Root"]] = armature.heads[bones["Root"]] + path
        else:
            posing.positions[carrier] -= path
            object_path = path
        posing.invalidate()

    _attach_loose_bones(posing, bones)
    if is_rigify:
        _match_ik(posing, bones)
    else:
        for side in SIDES:
            _share_out_twist(posing, bones[f"{side}ForeArm"], bones[f"{side}Hand"])
    posing.invalidate()
    return posing, object_path


def _spine(armature: Armature, bones: Bones) -> list[int]:
    """The chain from the bone for Spine to that for Spine2, or whichever of them there are."""
    ends = [bones[role] for role in ("Spine", "Spine2") if role in bones]
    if ends and ends[0] in armature.lineage(ends[-1]):
        return armature.chain(ends[0], ends[-1])
    return ends


def _rotate_bones(posing: Posing, source: Source, stance: Stance, bones: Bones, spine: list[int]) -> None:
    """Each bone turns as ours does. A spine of any number of bones is interpolated along ours."""
    for role, bone in bones.items():
        if role in source.rotations:
            posing.rotations[bone] = source.rotations[role] @ stance.to_ours[role]
    for number, bone in enumerate(spine, 1):
        along_ours = number / len(spine) * (len(_OUR_SPINE) - 1)
        below = int(np.ceil(along_ours)) - 1
        lower, upper = (source.rotations[role] for role in _OUR_SPINE[below : below + 2])
        posing.rotations[bone] = slerp(lower, upper, along_ours - below) @ stance.axes.T

    heads = posing.armature.heads
    for roles in LIMBS:  # an object that is scaled unevenly bends directions, so aim each segment again
        for role, following in zip(roles, roles[1:]):
            rotation = posing.rotations[bones[role]]
            theirs = rotation @ (heads[bones[following]] - heads[bones[role]])
            posing.rotations[bones[role]] = arc(theirs, source.points[following] - source.points[role]) @ rotation


def _our_hips(source: Source) -> np.ndarray:
    """(frames, 3) between the hip joints."""
    return np.mean([source.points[f"{side}UpLeg"] for side in SIDES], 0)


def _place_hips(posing: Posing, source: Source, stance: Stance, bones: Bones, carrier: int) -> None:
    """Where ours are, and higher by as much as the character's ankles are."""
    hips = np.mean([posing.head(bone) for bone in both_sides(bones, "UpLeg")], 0)
    rise = np.mean([sole.ankle_height for sole in stance.soles.values()]) - source.rest["LeftFoot"][2]
    posing.positions[carrier] = posing.head(carrier) + _our_hips(source) - hips + rise * source.axes[:, 2]
    posing.invalidate()


def _path(source: Source, stance: Stance) -> np.ndarray:
    """(frames, 3): the travel along the floor, from where the character stands, without the sway of single steps."""
    level_axes = source.axes[:, :2]
    return travel((_our_hips(source) - stance.ground) @ level_axes, source.fps) @ level_axes.T


def _attach_loose_bones(posing: Posing, bones: Bones) -> None:
    """Position each bone of a limb that the one before does not carry, such as a foot that hangs from the root."""
    for roles in LIMBS:
        limb = [bones[role] for role in roles]
        joints = limb_joints(posing, limb)
        for index in (1, 2):
            if limb[index - 1] not in posing.armature.lineage(limb[index]):
                posing.positions[limb[index]] = joints[:, index]
    posing.invalidate()


def _match_ik(posing: Posing, bones: Bones) -> None:
    for control in rigify.ik_controls(posing.armature, bones):
        posing.rotations[control.bone] = posing.rotations[control.fk_bone]
        if control.moves:
            posing.positions[control.bone] = posing.carry(control.fk_bone, posing.armature.heads[control.bone])


def _share_out_twist(posing: Posing, forearm: int, hand: int) -> None:
    """Bones that lie along a forearm take a share of the hand's twist, by how far along they are."""
    armature = posing.armature
    segment = armature.heads[hand] - armature.heads[forearm]
    axis = unit(segment)
    wrist = Rotation.from_matrix(posing.rotations[forearm].swapaxes(1, 2) @ posing.rotations[hand])
    quaternions = wrist.as_quat(canonical=True)
    twist = np.unwrap(2 * np.arctan2(quaternions[:, :3] @ axis, quaternions[:, 3]))
    for bone in set(armature.subtree(forearm)) - set(armature.subtree(hand)) - set(posing.rotations):
        offset = (armature.heads[bone] - armature.heads[forearm]) / np.linalg.norm(segment)
        share = offset @ axis
        on_the_axis = np.linalg.norm(np.cross(offset, axis)) < _MAX_TWIST_BONE_OFFSET
        if armature.deforms[bone] and on_the_axis and _TWIST_BONE_RANGE[0] < share < _TWIST_BONE_RANGE[1]:
            own_twist = Rotation.from_rotvec(np.outer(share * twist, axis)).as_matrix()
            posing.rotations[bone] = posing.rotations[forearm] @ own_twist
