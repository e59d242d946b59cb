"""A generated Rigify rig. Only its controls are keyed: FK, and IK to match, so that either switch plays the take.

Animators rename controls, and leave the machinery alone. So a control is found as the child of its *holder*, the
`MCH-` bone or other control that Rigify hangs it from. Its usual name only settles what that leaves open.
"""

from dataclasses import dataclass

from ...model.armature import NO_BONE, Armature
from ...model.fingers import FINGERS
from ...model.humanoid import SIDES
from .roles import NEEDED, ROLES, Bones, Mapping, both_sides

MACHINERY = "DEF-", "ORG-", "MCH-", "VIS_"

# For each role, or part on a side: its control's usual name, and its holder's.
_CENTRAL_CONTROLS = {
    "Hips": ("spine_fk", "MCH-spine"),
    "Neck": ("neck", "MCH-ROT-neck"),
    "Head": ("head", "MCH-ROT-head"),
}
_FINGER_NAMES = {finger: "thumb" if finger == "Thumb" else f"f_{finger.lower()}" for finger in FINGERS}
_PAIRED_CONTROLS = {
    "Arm": ("upper_arm_fk", "MCH-upper_arm_parent"),
    "Hand": ("hand_fk", "MCH-hand_fk"),
    "UpLeg": ("thigh_fk", "MCH-thigh_parent"),
    "Foot": ("foot_fk", "MCH-foot_fk"),
    "ToeBase": ("toe_fk", "MCH-toe_fk"),
    **{
        f"Hand{finger}{number}": (f"{name}.0{number}", f"MCH-{name}.0{number}_drv")
        for finger, name in _FINGER_NAMES.items()
        for number in (1, 2, 3)
    },
}
_LOWER_LIMBS = {"ForeArm": ("forearm_fk", "Arm"), "Leg": ("shin_fk", "UpLeg")}  # the usual name, and the holder's part

# The IK controls that go with an FK control. The names of their holders follow from the name of its holder, whatever
# the metarig called the limb: one piece of it is replaced. The last says whether the control moves as well as turns.
_UPPER_IK = [("_parent", "_ik_swing", False), ("_parent", "_ik_target.parent", True)]  # the limb, and its pole
_END_IK = [("_fk", "_ik.parent", True)]
_IK_HOLDERS = {"Arm": _UPPER_IK, "UpLeg": _UPPER_IK, "Hand": _END_IK, "Foot": _END_IK}
_IK_HOLDERS["ToeBase"] = [("_fk", "_ik_parent", False)]


@dataclass(frozen=True)
class IkControl:
    bone: int
    fk_bone: int  # the control that it goes with
    moves: bool  # as well as turns


def is_rigify(armature: Armature) -> bool:
    """An export of its deform bones alone is not: nothing drives those any more, so they are keyed as any others."""
    return all(any(name.startswith(prefix) for name in armature.names) for prefix in ("ORG-", "MCH-"))


def has_constraints(armature: Armature) -> bool:
    """Whether anything ties the machinery to the controls. FBX and glTF files hold the bones without that."""
    return bool((armature.carriers != armature.parents).any())


def rigify_mapping(armature: Armature) -> Mapping:
    """A role is in doubt if it is needed and has no control, or if several controls could be its own."""
    candidates = {role: _controls(armature, *names) for role, names in _CENTRAL_CONTROLS.items()}
    for side in SIDES:
        suffix = f".{side[0]}"
        for part, (name, holder) in _PAIRED_CONTROLS.items():
            candidates[side + part] = _controls(armature, name + suffix, holder + suffix)
        for part, (name, upper_part) in _LOWER_LIMBS.items():
            upper = candidates[side + upper_part]
            candidates[side + part] = _controls(armature, name + suffix, armature.names[upper[0]] if upper else "")
        for part, name in (("Shoulder", "shoulder"), ("ToeBase", "toe")):  # a plain copy has no holder
            candidates[side + part] = candidates.get(side + part) or _copied_control(armature, name + suffix)

    bones = {role: found[0] for role, found in candidates.items() if found}
    if set(NEEDED) <= set(bones):
        spine = spine_controls(armature, bones)
        bones |= dict(zip(("Spine2", "Spine"), spine[-1:] + spine[:-1]))
        if (root := _root(armature, bones)) is not None:
            bones["Root"] = root
    doubts = {role for role, found in candidates.items() if len(found) > 1} | (set(NEEDED) - set(bones))
    names = {role: armature.names[bones[role]] for role in ROLES if role in bones}
    return Mapping(names, "Rigify", tuple(role for role in ROLES if role in doubts))


def torso_control(armature: Armature, bones: Bones) -> int | None:
    """The nearest control that carries all four limbs."""
    fork = armature.common_ancestor(*both_sides(bones, "Arm"), *both_sides(bones, "UpLeg"))
    if fork is None:
        return None
    return next((bone for bone in armature.lineage(fork) if _is_control(armature, bone)), None)


def spine_controls(armature: Armature, bones: Bones) -> list[int]:
    """The FK controls above the hips, from the lowest up. They hang from the torso in two chains, down and up."""
    torso = torso_control(armature, bones)

    def chain_to(part: str) -> list[int]:
        end = armature.common_ancestor(*both_sides(bones, part))
        if torso is None or end is None:
            return []
        chain = armature.chain(torso, end)
        # A control that hangs straight from another is a tweak.
        return [
            bone
            for parent, bone in zip(chain, chain[1:])
            if _is_control(armature, bone) and not _is_control(armature, parent)
        ]

    return [bone for bone in chain_to("UpLeg")[::-1] + chain_to("Arm") if bone != bones["Hips"]]


def ik_controls(armature: Armature, bones: Bones) -> list[IkControl]:
    controls = []
    for side in SIDES:
        for part, holders in _IK_HOLDERS.items():
            if (fk_bone := bones.get(side + part)) is None:
                continue
            fk_holder = armature.names[armature.parents[fk_bone]]
            for fk_piece, ik_piece, moves in holders:
                if fk_piece not in fk_holder:
                    continue
                holder = fk_holder.replace(fk_piece, ik_piece)
                name = holder.removeprefix("MCH-").replace("_swing", "").replace(".parent", "").replace("_parent", "")
                controls += [IkControl(bone, fk_bone, moves) for bone in _controls(armature, name, holder)]
    return controls


def _is_control(armature: Armature, bone: int) -> bool:
    return bone != NO_BONE and not armature.names[bone].startswith(MACHINERY)


def _named(armature: Armature, name: str) -> list[int]:
    return [armature.names.index(name)] if name in armature.names else []


def _controls(armature: Armature, usual_name: str, holder_name: str) -> list[int]:
    """The controls that hang from a holder, unless one of them, or with no holder any bone, has the usual name."""
    children = [child for holder in _named(armature, holder_name) for child in armature.children[holder]]
    held = [child for child in children if _is_control(armature, child)]
    named = _named(armature, usual_name)
    return named if not held or set(named) & set(held) else held


def _copied_control(armature: Armature, usual_name: str) -> list[int]:
    """The control that the `ORG-` bone of this name follows."""
    carriers = [int(armature.carriers[bone]) for bone in _named(armature, f"ORG-{usual_name}")]
    return [bone for bone in carriers if _is_control(armature, bone)] or _named(armature, usual_name)


def _root(armature: Armature, bones: Bones) -> int | None:
    """The control without a parent that carries the torso."""
    torso = torso_control(armature, bones)
    tops = [bone for bone, parent in enumerate(armature.parents) if parent == NO_BONE and _is_control(armature, bone)]
    return next((top for top in tops if torso not in (None, top) and armature.is_carried(bones["Hips"], top)), None)
