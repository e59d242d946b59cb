"""What panels and polls read of an armature's record, on every redraw: no heavy import, no migration, no write."""

import json
from dataclasses import dataclass, fields
from typing import Any

import bpy

from ...core.settings import Settings
from ..blender.paths import movie_path
from . import RECORD

RECORD_VERSION = 2


@dataclass(frozen=True)
class ListedPerson:
    """Somebody in a capture's footage."""

    first: int  # frames of the footage, from 1
    last: int
    armature: str = ""  # the name of their own capture, if they have one


@dataclass(frozen=True)
class ListedView:
    """One of a capture's several views."""

    name: str  # of its footage's file
    offset: float  # seconds of the first view at which it starts
    first: int  # the scene frames on which it plays
    last: int
    pixel_error: float
    angle: float  # degrees from the first view
    shows_depth: bool


def is_capture(ob: bpy.types.Object | None) -> bool:
    return ob is not None and ob.get(RECORD) is not None


def record_version(armature: bpy.types.Object) -> int:
    """Footfall 0.1 and 0.2 wrote none. Their records are version 1."""
    return armature[RECORD].get("version", 1)


def listed_people(armature: bpy.types.Object) -> list[ListedPerson]:
    """The main performer first. It is empty if the footage shows one person."""
    rows = _understood(armature).get("people", ())
    return [ListedPerson(row["first"], row["last"], row.get("armature", "")) for row in rows]


def listed_views(armature: bpy.types.Object) -> list[ListedView]:
    """It is empty for a capture of one view."""
    rows = _understood(armature).get("views", ())
    return [ListedView(*(row[field.name] for field in fields(ListedView))) for row in rows]


def view_cameras(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[bpy.types.Object | None]:
    """Of each view, from the first. None for one that the user has taken out of this scene."""
    stored = _understood(armature)
    cameras = [stored.get("camera"), *(row.get("camera") for row in stored.get("other_views", ()))]
    return [camera if camera and scene in camera.users_scene else None for camera in cameras]


def active_view(scene: bpy.types.Scene, armature: bpy.types.Object) -> int:
    """From 0: the one whose camera is the scene's, or else the first."""
    cameras = view_cameras(scene, armature)
    return cameras.index(scene.camera) if scene.camera and scene.camera in cameras else 0


def footage_key(armature: bpy.types.Object) -> str:
    """Equal for captures whose lists of people show the same pictures."""
    movie = _understood(armature).get("footage")
    spans = [(person.first, person.last) for person in listed_people(armature)]
    return f"{movie_path(movie) if movie else (bpy.data.filepath, armature.name)} {spans}"


def listed_settings(armature: bpy.types.Object) -> Settings | None:
    """The take's. None for a capture of Footfall 0.1 or 0.2, in which only the take itself has them."""
    stored = json.loads(_understood(armature).get("settings", "{}"))
    known = {field.name: stored[field.name] for field in fields(Settings) if field.name in stored}
    return Settings(**known) if stored else None


def weak_starts(armature: bpy.types.Object) -> list[int]:
    """The scene frames on which the take's weak stretches start."""
    return list(_understood(armature).get("weak", ()))


def _understood(armature: bpy.types.Object) -> Any:
    return armature[RECORD] if record_version(armature) <= RECORD_VERSION else {}
