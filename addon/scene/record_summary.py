"""What panels and polls read of an armature's record, on every redraw: no heavy import, no migration, no write."""

from dataclasses import dataclass
from typing import Any

import bpy

from ..blender.paths import movie_path
from . import RECORD

RECORD_VERSION = 2


@dataclass(frozen=True)
class ListedPerson:
    """Somebody in a capture's footage."""

    first: int  # frames of the footage, from 1
    last: int
    armature: str = ""  # the name of their own capture, if they have one


def is_capture(ob: bpy.types.Object | None) -> bool:
    return ob is not None and ob.get(RECORD) is not None


def record_version(armature: bpy.types.Object) -> int:
    """Footfall 0.1 and 0.2 wrote none. Their records are version 1."""
    return armature[RECORD].get("version", 1)


def listed_people(armature: bpy.types.Object) -> list[ListedPerson]:
    """The main performer first. It is empty if the footage shows one person."""
    rows = _understood(armature).get("people", ())
    return [ListedPerson(row["first"], row["last"], row.get("armature", "")) for row in rows]


def footage_key(armature: bpy.types.Object) -> str:
    """Equal for captures whose lists of people show the same pictures."""
    movie = _understood(armature).get("footage")
    spans = [(person.first, person.last) for person in listed_people(armature)]
    return f"{movie_path(movie) if movie else (bpy.data.filepath, armature.name)} {spans}"


def weak_starts(armature: bpy.types.Object) -> list[int]:
    """The scene frames on which the take's weak stretches start."""
    return list(_understood(armature).get("weak", ()))


def _understood(armature: bpy.types.Object) -> Any:
    return armature[RECORD] if record_version(armature) <= RECORD_VERSION else {}
