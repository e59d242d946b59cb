"""A generated Rigify rig. Only its controls are keyed: FK, and IK to match, so that either switch plays the take."""

from ...model.armature import Armature
from ...model.fingers import FINGERS
from ...model.humanoid import SIDES
from .roles import Mapping

MACHINERY = "DEF-", "ORG-", "MCH-", "VIS_"
TORSO = "torso"
_FK = dict(Shoulder="shoulder", Arm="upper_arm_fk", ForeArm="forearm_fk", Hand="hand_fk")
_FK |= dict(UpLeg="thigh_fk", Leg="shin_fk", Foot="foot_fk", ToeBase="toe_fk")
_FK |= {f"Hand{one}{n}": f"{'' if one == 'Thumb' else 'f_'}{one.lower()}.0{n}" for one in FINGERS for n in (1, 2, 3)}
_TURNING = dict(upper_arm_ik="Arm", thigh_ik="UpLeg", toe_ik="ToeBase")
_MOVING = dict(hand_ik="Hand", foot_ik="Foot", upper_arm_ik_target="Arm", thigh_ik_target="UpLeg")


def is_rigify(rig: Armature) -> bool:
    return {TORSO, "spine_fk", "upper_arm_fk.L", "thigh_fk.L"} <= set(rig.names)


def spine_controls(rig: Armature) -> list[int]:
    return sorted(
        (bone for bone, name in enumerate(rig.names) if name.startswith("spine_fk.")), key=rig.names.__getitem__
    )


def rigify_mapping(rig: Armature) -> Mapping:
    bones = {"Root": "root", "Hips": "spine_fk", "Neck": "neck", "Head": "head"}
    bones |= {side + part: f"{name}.{side[0]}" for side in SIDES for part, name in _FK.items()}
    bones |= {f"{side}ToeBase": f"toe.{side[0]}" for side in SIDES if f"toe.{side[0]}" in rig.names}
    spine = [rig.names[bone] for bone in spine_controls(rig)]
    bones |= dict(zip(("Spine", "Spine2"), spine[:1] + spine[-1:]))
    return Mapping({role: name for role, name in bones.items() if name in rig.names}, "Rigify")


def ik_controls(rig: Armature) -> list[tuple[int, str, bool]]:
    """Each with the role that it goes with, and whether it moves as well as turns."""
    controls = (
        (f"{name}.{side[0]}", side + part, name in _MOVING)
        for side in SIDES
        for name, part in (_TURNING | _MOVING).items()
    )
    return [(rig.names.index(name), role, moves) for name, role, moves in controls if name in rig.names]
