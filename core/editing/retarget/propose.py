"""Proposing a mapping for a rig: the limbs by name or else by shape, and the rest from the hierarchy."""

import numpy as np

from ...base.geometry import unit
from ...model.armature import Armature
from ...model.fingers import FINGERS
from ...model.humanoid import SIDES
from .names import kind_of, read_names
from .rigify import is_rigify, rigify_mapping
from .roles import ARM, LEG, NEEDED, ROLES, Mapping
from .shape import limbs_by_shape, longest_chain

Meanings = list[tuple[str, str]]
_MOST_UNEQUAL = 2.5  # a limb's two segments
_HEAD_RISE = 0.19  # of the head's joint over the shoulders, in leg lengths


def propose_mapping(rig: Armature) -> Mapping:
    if is_rigify(rig):
        return rigify_mapping(rig)
    meanings, doubts = read_names(rig), set[str]()
    bones = {
        role: bone for side in SIDES for limb in (ARM, LEG) for role, bone in _named_limb(rig, meanings, side, limb)
    }
    if unnamed := set(NEEDED[1:]) - set(bones):
        by_shape = limbs_by_shape(rig, [side for side, _ in meanings])
        agrees = all(by_shape.bones.get(role) == bone for role, bone in bones.items())
        bones, doubts = by_shape.bones | bones, unnamed & by_shape.doubts if agrees else unnamed
    if set(NEEDED[1:]) <= set(bones):
        bones |= _trunk(rig, meanings, bones)
        for side in SIDES:
            bones |= _ends(rig, meanings, side, bones)
    doubts |= set(NEEDED) - set(bones)
    named = {role: rig.names[bones[role]] for role in ROLES if role in bones}
    return Mapping(named, kind_of(rig), tuple(role for role in ROLES if role in doubts))


def _named(rig: Armature, meanings: Meanings, meaning: tuple[str, str], among: list[int] | None = None) -> int | None:
    """The one bone that means this, or the first of a chain of them."""
    found = [bone for bone in (range(len(meanings)) if among is None else among) if meanings[bone] == meaning]
    found = [bone for bone in found if rig.deforms[bone]] or found
    first = [bone for bone in found if not set(rig.lineage(bone)[1:]) & set(found)]
    return first[0] if len(first) == 1 else None


def _named_limb(rig: Armature, meanings: Meanings, side: str, limb: tuple[str, ...]) -> list[tuple[str, int]]:
    bones = [bone for part in limb if (bone := _named(rig, meanings, (side, part))) is not None]
    if len(bones) < 3 or bones[0] not in rig.lineage(bones[1]):
        return []
    upper, lower = np.linalg.norm(np.diff(rig.heads[bones], axis=0), axis=1)
    return [(side + part, bone) for part, bone in zip(limb, bones)] * bool(
        lower / _MOST_UNEQUAL < upper < lower * _MOST_UNEQUAL
    )


def _trunk(rig: Armature, meanings: Meanings, bones: dict[str, int]) -> dict[str, int]:
    arms, legs = ([bones[side + part] for side in SIDES] for part in ("Arm", "UpLeg"))
    hips, chest = rig.common_ancestor(*arms, *legs), rig.common_ancestor(*arms)
    if hips is None or chest is None:
        return {}
    hips = next((bone for bone in rig.lineage(hips) if meanings[bone] == ("", "Hips")), hips)
    chest = int(rig.parents[chest]) if meanings[chest] == ("", "Neck") else chest  # in 3ds Max, arms hang from the neck
    found, line = {"Hips": hips}, rig.lineage(chest)
    if len(above := rig.lineage(hips)) > 1:
        found["Root"] = above[-1]
    if spine := line[: line.index(hips)][::-1]:
        found |= {"Spine2": chest} | dict(
            zip(("Spine", "Spine1"), spine[: 2 if len(spine) == 3 else min(len(spine) - 1, 1)])
        )
    head = _named(rig, meanings, ("", "Head"), rig.family(chest))
    head = _head_by_shape(rig, chest, bones) if head is None else head
    if head is not None:
        line = rig.lineage(head)
        found |= {"Head": head} | dict(zip(["Neck"], line[1 : line.index(chest)][::-1]))
    return found


def _head_by_shape(rig: Armature, chest: int, bones: dict[str, int]) -> int | None:
    shoulders, hips, ankles = (
        rig.heads[[bones[side + part] for side in SIDES]].mean(0) for part in ("Arm", "UpLeg", "Foot")
    )
    leg = np.linalg.norm(hips - ankles)
    expected = shoulders + _HEAD_RISE * leg * unit(shoulders - ankles)
    arms = {bone for side in SIDES for bone in (*rig.lineage(bones[f"{side}Arm"]), *rig.family(bones[f"{side}Arm"]))}
    misses = {bone: float(np.linalg.norm(rig.heads[bone] - expected)) for bone in rig.family(chest) if bone not in arms}
    near = [bone for bone in misses if misses[bone] < min(misses.values()) + 0.02 * leg and misses[bone] < 0.25 * leg]
    return next(
        (bone for bone in misses if len(rig.children[bone]) > 2 and misses[bone] < 0.15 * leg),
        near[0] if near else None,
    )


def _ends(rig: Armature, meanings: Meanings, side: str, bones: dict[str, int]) -> dict[str, int]:
    """The collarbone, toes and fingers of one side."""
    found, arm, foot, hand = {}, bones[f"{side}Arm"], bones[f"{side}Foot"], bones[f"{side}Hand"]
    shared = rig.lineage(bones[f"{SIDES[side == SIDES[0]]}Arm"])
    if collars := [bone for bone in rig.lineage(arm)[1:] if bone not in shared]:
        found[f"{side}Shoulder"] = next(
            (bone for bone in collars[::-1] if meanings[bone][1] == "Shoulder"), collars[-1]
        )
    toe = _named(rig, meanings, (side, "ToeBase"), rig.family(foot))
    if toes := longest_chain(rig, foot)[1:2] if toe is None else [toe]:
        found[f"{side}ToeBase"] = toes[0]
    roots = [_named(rig, meanings, (side, finger), rig.family(hand)) for finger in FINGERS]
    if all(root is None for root in roots):
        roots = [*_fingers_by_shape(rig, hand)]
    for finger, root in zip(FINGERS, roots):
        if root is not None:
            found |= {f"{side}Hand{finger}{number}": bone for number, bone in zip((1, 2, 3), longest_chain(rig, root))}
    return found


def _fingers_by_shape(rig: Armature, hand: int) -> list[int]:
    """Five chains of three. The thumb starts nearest to the wrist, and the others follow in their order from it."""
    roots = [child for child in rig.children[hand] if len(longest_chain(rig, child)) == 3]
    if len(roots) != len(FINGERS):
        return []
    thumb = min(roots, key=lambda root: np.linalg.norm(rig.heads[root] - rig.heads[hand]))
    return sorted(roots, key=lambda root: (root != thumb, np.linalg.norm(rig.heads[root] - rig.tails[thumb])))
