"""A *role* is the name of one of our bones. A mapping gives each role a bone of the character."""

from dataclasses import dataclass

from ...model.fingers import FINGER_BONES
from ...model.humanoid import BONES, SIDES

ARM, LEG = ("Arm", "ForeArm", "Hand"), ("UpLeg", "Leg", "Foot")
LIMBS = [[side + part for part in limb] for side in SIDES for limb in (ARM, LEG)]
NEEDED = "Hips", *(side + part for limb in (ARM, LEG) for side in SIDES for part in limb)
ROLES = "Root", *BONES, *FINGER_BONES


@dataclass(frozen=True)
class Mapping:
    bones: dict[str, str]  # by role. Spine and Spine2 are the spine's ends; the bones between them need no role
    kind: str = "own mapping"  # what the rig was taken for
    doubts: tuple[str, ...] = ()  # roles
