"""What a bone's name says. One vocabulary covers Mixamo, Unreal, VRM, Rigify's metarig and most home-made rigs."""

import os
import re

from ...model.armature import Armature

_SIDES = {"l": "Left", "left": "Left", "r": "Right", "right": "Right"}
_NOISE = {"def", "bip", "j", "c", "b", "f", "bn", "jnt", "joint", "bone", "cc", "base", "bind", "mixamorig"}
_SYNONYMS = {
    "Hips": "hips pelvis",
    "Neck": "neck",
    "Head": "head",
    "Shoulder": "shoulder clavicle collar collarbone",
    "Arm": "arm upperarm uparm armupper humerus shldr",
    "ForeArm": "forearm lowerarm armlower elbow",
    "Hand": "hand wrist",
    "UpLeg": "upleg upperleg legupper thigh femur",
    "Leg": "leg lowerleg leglower shin calf knee",
    "Foot": "foot ankle",
    "ToeBase": "toe toes ball",
}
_PARTS = {word: part for part, words in _SYNONYMS.items() for word in words.split()}
_FINGERS = {"thumb": "Thumb", "index": "Index", "middle": "Middle", "mid": "Middle", "ring": "Ring"}
_FINGERS |= {"pinky": "Pinky", "pinkie": "Pinky", "little": "Pinky"}
_KINDS = {
    "Mixamo": ("leftupleg", "leftforearm"),
    "Unreal": ("calf_l", "lowerarm_l"),
    "VRM": ("j_bip_l_upperarm|leftupperarm", "j_bip_l_lowerleg|leftlowerleg"),
    "Rigify metarig": (r"upper_arm\.l", r"spine\.003"),
}


def read_names(rig: Armature) -> list[tuple[str, str]]:
    """Each bone's side and part, either of which may be empty. Any bone of a finger has the finger as its part."""
    bare = [name.rpartition(":")[2] for name in rig.names]
    middle = sorted(bare)[len(bare) // 4 : len(bare) - len(bare) // 4]
    prefix = re.sub(r"(?i)(l(e|$).*|r(i|$).*|(?<=[^a-z])[clr]_?)$", "", os.path.commonprefix(middle))
    return [_meaning(name.removeprefix(prefix)) for name in bare]


def kind_of(rig: Armature) -> str:
    found = (
        kind
        for kind, signs in _KINDS.items()
        if all(any(re.search(f"(?i)({sign})$", name) for name in rig.names) for sign in signs)
    )
    return next(found, "humanoid")


def _meaning(name: str) -> tuple[str, str]:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    side = next((_SIDES[word] for word in reversed(words) if word in _SIDES), "")
    words = [word for word in words if word not in _SIDES and word not in _NOISE]
    finger = next((_FINGERS[word] for word in words if word in _FINGERS), "")
    if finger and finger != "Thumb" and {"metacarpal", "carpal", "palm"} & set(words):
        return side, ""
    return side, finger or _PARTS.get("".join(words), "")
