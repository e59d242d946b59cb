"""Bringing the record of an earlier release up to date, in place. The step at index n starts from version n + 1."""

import logging

import bpy

from ...core.base.privacy import file_name
from ...core.model.take import Take
from ..blender.paths import OURS, movie_path
from ..blender.timing import scene_fps
from . import RECORD
from .packed_takes import pack_take, unpack_take

log = logging.getLogger(__name__)


def from_version_1(armature: bpy.types.Object) -> None:
    """Footfall 0.1 wrote no `step` and no `leads`. Both it and 0.2 stored the footage's absolute path in the take.

    0.2 also packed a thumbnail of everybody in the footage. Without a user, Blender no longer saves those.
    """
    stored = armature[RECORD]
    take = unpack_take(stored["take"], armature.name, bpy.data.filepath)  # a refusal leaves all as it was
    scene = armature.users_scene[0] if armature.users_scene else bpy.context.scene
    stored["step"] = stored.get("step", scene_fps(scene) / take.motion.fps)
    stored["leads"] = stored.get("leads", True)
    if movie := _footage_of(armature, take):
        stored["footage"] = movie
    stored["take"] = pack_take(take)
    for row in stored.get("people", ()):
        row.pop("thumbnail", None)


MIGRATIONS = (from_version_1,)


def _footage_of(armature: bpy.types.Object, take: Take) -> bpy.types.MovieClip | None:
    """The movie clip that was loaded for this take, wherever the user has pointed it since, or else a new one."""
    stored = armature[RECORD]
    camera = stored.get("camera")
    backgrounds = camera.data.background_images if camera else ()
    for movie in (*(background.clip for background in backgrounds), stored.get("joints")):
        if movie and movie.get(OURS) and file_name(movie_path(movie)) == file_name(take.clip.path):
            return movie
    try:
        movie = bpy.data.movieclips.load(str(take.clip.path))
    except RuntimeError as error:
        log.info("%s: its footage is not found: %s", armature.name, error)
        return None
    movie[OURS] = True
    return movie
