"""What scripts call: `from footfall.addon import api`.

Each function works on the current scene, and returns its result or raises `FootfallError`. Paths may start with `//`.
"""

from dataclasses import replace
from pathlib import Path

import bpy

from ..core.camera.file import read_camera, write_camera
from ..core.errors import FootfallError
from ..core.footage import open_clip
from ..core.formats.gaitfile import GAIT_FILE
from ..core.formats.outputs import write_output
from ..core.formats.takefile import read_take
from ..core.reconstruct import reconstruct
from ..core.settings import Settings
from ..core.sparse.model import GaitModel
from ..core.sparse.sources import learn_from_files
from .cameras import frame_aspect, new_camera_object, read_camera_object, write_camera_object
from .capturing import Capture
from .learning import learn_from_action, learn_from_tracks
from .properties import RECORD
from .staging import Result, recorded_camera, restage_take, stage_take, stored_take
from .timing import Timing, plan_timing, scene_fps

__all__ = [
    "FootfallError",
    "Result",
    "Settings",
    "capture",
    "export_camera",
    "export_take",
    "import_camera",
    "import_take",
    "learn_gait",
    "solve_again",
    "start_capture",
    "stored_take",
]


def capture(
    filepath: Path | str,
    camera: bpy.types.Object | None = None,
    settings: Settings | None = None,
    *,
    engine: str = "auto",
    gait_model: Path | str = "",
    frames: tuple[int, int] | None = None,
    performer: bpy.types.Object | None = None,
) -> Result:
    """Capture the person in a video. `performer` is an earlier capture's armature, whose skeleton is used again."""
    return start_capture(
        filepath, camera, settings, engine=engine, gait_model=gait_model, frames=frames, performer=performer
    ).finish()


def start_capture(
    filepath: Path | str,
    camera: bpy.types.Object | None = None,
    settings: Settings | None = None,
    *,
    engine: str = "auto",
    gait_model: Path | str = "",
    frames: tuple[int, int] | None = None,
    performer: bpy.types.Object | None = None,
) -> Capture:
    """`capture` without waiting. End it with its `finish()` or `job.cancel()`."""
    looking = {"engine": engine, "gait-model": str(gait_model and _path(gait_model))}
    return Capture(_path(filepath), camera, settings or Settings(), frames, performer, looking)


def solve_again(armature: bpy.types.Object, settings: Settings, performer: bpy.types.Object | None = None) -> Result:
    """Solve an armature's take with other settings. It gets a new action; the old one stays in the file."""
    old, scene = stored_take(armature), bpy.context.scene
    if not armature.visible_get() or armature.library:
        raise FootfallError(f"{armature.name}: it must be visible and editable to be solved again")
    take = reconstruct(
        old.observations, settings, stored_take(performer).motion.skeleton if performer else old.performer
    )
    # The scene's format is the user's by now. The armature counts as animation, unless the true speed has changed.
    own = [armature] if take.motion.fps != old.motion.fps else []
    timing = plan_timing(scene, take.motion.fps, recorded_camera(scene, armature), own)
    return restage_take(scene, armature, take, replace(timing, start=armature[RECORD]["start"]))


def import_take(filepath: Path | str) -> Result:
    take, scene = read_take(_path(filepath)), bpy.context.scene
    return stage_take(scene, take, plan_timing(scene, take.motion.fps, None), None)


def export_take(armature: bpy.types.Object, filepath: Path | str) -> None:
    """Write the take as it was solved, without any later edits to its keys, as .take or .bvh."""
    write_output(stored_take(armature), _path(filepath))


def import_camera(filepath: Path | str, footage: Path | str = "") -> bpy.types.Object:
    """Add a camera from JSON. With `footage`, it is checked against it and keyed in time with a capture of it."""
    path, scene = _path(filepath), bpy.context.scene
    camera, fps = read_camera(path), scene_fps(scene)
    if footage:
        clip = open_clip(_path(footage))
        camera, fps = camera.fitted_to(clip, path), clip.fps
    timing = plan_timing(scene, fps, None)
    if timing.adopts:
        scene.render.resolution_x, scene.render.resolution_y = camera.width, camera.height
    ob = new_camera_object(path.name.partition(".")[0], scene.collection)
    write_camera_object(ob, camera, replace(timing, start=scene.frame_start), frame_aspect(scene))
    return ob


def export_camera(camera: bpy.types.Object, filepath: Path | str, footage: Path | str = "") -> None:
    """Write a camera as JSON: for `footage` as a capture would use it, else for the scene's resolution and range."""
    scene = bpy.context.scene
    if footage:
        clip = open_clip(_path(footage))
        size, count, timing = (clip.width, clip.height), clip.frame_count, plan_timing(scene, clip.fps, camera)
    else:
        size, count = (scene.render.resolution_x, scene.render.resolution_y), scene.frame_end + 1 - scene.frame_start
        timing = Timing(scene.frame_start, 1, adopts=False)
    write_camera(read_camera_object(scene, camera, size, count, timing), _path(filepath))


def learn_gait(source: bpy.types.Object | bpy.types.MovieClip | list[Path], filepath: Path | str) -> GaitModel:
    """Write a `.gait` model, from an armature's action, a movie clip's tracks, or files: BVH, or marked joints."""
    path = _path(filepath)
    if isinstance(source, list):
        model = learn_from_files(path.stem, [_path(file) for file in source])
    else:
        model = (learn_from_tracks if isinstance(source, bpy.types.MovieClip) else learn_from_action)(path.stem, source)
    GAIT_FILE.write(model, path)
    return model


def _path(filepath: Path | str) -> Path:
    if not str(filepath):
        raise FootfallError("no file was chosen")
    return Path(bpy.path.abspath(str(filepath))).expanduser()
