"""Mappings as files, and the checks that any mapping must pass."""

import json
import re
import unicodedata
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from ...base.errors import FootfallError
from ...base.files import read_json, replacing
from ...model.armature import Armature
from .rigify import MACHINERY, is_rigify
from .roles import LIMBS, NEEDED, ROLES, Mapping

VERSION, MAX_BYTES = 1, 1_000_000


def read_mapping(path: Path) -> Mapping:
    """With or without its wrapping. Roles may be in any case, and one that is empty or null has no bone."""
    data: Any = read_json(path, MAX_BYTES)
    if isinstance(data, dict) and isinstance(data.get("version"), int | float) and data["version"] > VERSION:
        raise FootfallError(f"{path}: written by a newer Footfall; update Footfall to open it")
    pairs = data.get("bones", data) if isinstance(data, dict) else None
    if not isinstance(pairs, dict):
        raise FootfallError(f'{path}: a mapping is a JSON object such as {{"Hips": "pelvis", ...}}')
    roles, bones = {role.lower(): role for role in ROLES}, {}
    for key, name in pairs.items():
        if (role := roles.get(re.sub(r"[\s_]", "", key).lower())) is None and key != "version":
            raise FootfallError(f"{path}: {key!r} is none of Footfall's bones{_suggestion(key, ROLES)}")
        if role and (role in bones or not isinstance(name, str | None)):
            raise FootfallError(f"{path}: {role} must be given once, with a bone's name in quotes")
        if role and name and name.strip():
            bones[role] = name
    return Mapping(bones)


def write_mapping(mapping: Mapping, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(
            json.dumps({"version": VERSION, "bones": mapping.bones}, indent=2, ensure_ascii=False) + "\n", "utf-8"
        )


def mapped_bones(mapping: Mapping, rig: Armature, who: str) -> dict[str, int]:
    """Each role's bone. Refuses a mapping that is in doubt or cannot work."""
    if mapping.doubts:
        listed = ", ".join(f"{role} ({mapping.bones.get(role, 'none found')})" for role in mapping.doubts)
        raise FootfallError(f"{who}: unsure of these bones, so nothing was keyed; correct the mapping: {listed}")
    if missing := [role for role in NEEDED if role not in mapping.bones]:
        raise FootfallError(f"{who}: the mapping has no bone for {', '.join(missing)}")
    known = {_plain(name): bone for bone, name in enumerate(rig.names)} | {
        name: bone for bone, name in enumerate(rig.names)
    }
    bones: dict[str, int] = {}
    for role, name in mapping.bones.items():
        if (bone := known.get(name, known.get(_plain(name)))) is None:
            raise FootfallError(f"{who}: it has no bone {name!r}, for {role}{_suggestion(name, rig.names)}")
        if bone in bones.values():
            raise FootfallError(f"{who}: {name} is given for {role} and for another bone too")
        if is_rigify(rig) and rig.names[bone].startswith(MACHINERY):
            raise FootfallError(f"{who}: {name} is not one of Rigify's controls")
        bones[role] = bone
    for roles in LIMBS:
        upper, lower, end = (bones[role] for role in roles)
        lengths = np.linalg.norm(np.diff(rig.heads[[upper, lower, end]], axis=0), axis=1)
        if lengths.min() <= 0.05 * lengths.max() or lower in rig.lineage(upper) or end in rig.lineage(lower):
            raise FootfallError(f"{who}: the bones for {', '.join(roles)} do not make a limb, in that order")
    if np.linalg.det(rig.to_world) <= 0:
        raise FootfallError(f"{who}: its scale is negative or zero, which mirrors it; apply the scale first")
    return bones


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _suggestion(word: str, choices: tuple[str, ...]) -> str:
    return "".join(f"; is it {match}?" for match in get_close_matches(word[:100], choices, 1))
