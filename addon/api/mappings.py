"""Which of a character's bones plays which role: proposed, remembered, or from a file."""

from dataclasses import replace
from pathlib import Path

import bpy

from ...core.base.errors import FootfallError
from ...core.editing.retarget import mappings, propose
from ...core.editing.retarget.mappings import mapped_bones
from ...core.editing.retarget.roles import Mapping
from ..blender.armatures import read_armature
from ..blender.paths import full_path
from ..scene.characters import kept_bones, kept_face, kept_offsets
from ..scene.records import check_editable


def propose_mapping(target: bpy.types.Object) -> Mapping:
    """The bones that Footfall finds, with the character's own offsets."""
    proposed = propose.propose_mapping(read_armature(checked_character(target)))
    return replace(proposed, offsets=kept_offsets(target), face=kept_face(target))


def character_mapping(target: bpy.types.Object) -> Mapping:
    """The one that it was last retargeted with, or else a proposal."""
    bones = kept_bones(checked_character(target))
    if bones and all(name in target.data.bones for name in bones.values()):
        return Mapping(bones, offsets=kept_offsets(target), face=kept_face(target))
    return propose_mapping(target)


def with_bones(target: bpy.types.Object, mapping: Mapping) -> Mapping:
    """A mapping of only a face or offsets leaves the bones to the character's own."""
    if mapping.bones or mapping == Mapping({}):
        return mapping
    return replace(character_mapping(target), offsets=mapping.offsets, face=mapping.face)


def check_mapping(target: bpy.types.Object, mapping: Mapping | Path | str | None) -> Mapping:
    """The mapping as given, from a file, or the character's own. Refuses one that is in doubt or cannot work."""
    if not isinstance(mapping, Mapping):
        mapping = read_mapping(mapping) if mapping else character_mapping(target)
    mapping = with_bones(target, mapping)
    mapped_bones(mapping, read_armature(checked_character(target)), target.name)
    return mapping


def read_mapping(filepath: Path | str) -> Mapping:
    return mappings.read_mapping(full_path(filepath))


def write_mapping(mapping: Mapping, filepath: Path | str) -> Path | None:
    """Another mapping that is there may have been corrected by hand. Returns where it is kept."""
    return mappings.write_mapping(mapping, full_path(filepath))


def checked_character(target: bpy.types.Object) -> bpy.types.Object:
    if target is None or target.type != "ARMATURE" or not target.data.bones:
        raise FootfallError(f"{target.name if target else 'the character'}: not an armature with bones")
    if target.mode == "EDIT":
        raise FootfallError(f"{target.name}: leave Edit Mode first")
    check_editable(target)
    return target
