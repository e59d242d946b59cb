"""The footage behind a camera's view, in step with the keys."""

from pathlib import Path

import bpy
import numpy as np

from ..core.take import Take
from .cameras import fits_width, frame_aspect
from .keys import Keys
from .timing import Timing
from .tracking import write_distortion

_READS_ROTATION = 4, 4  # the first Blender that applies a rotation tag
_OURS = "footfall"  # marks the movie clips that we loaded, and so may change


def show_footage(scene: bpy.types.Scene, camera: bpy.types.Object, take: Take, timing: Timing) -> list[str]:
    """Other backgrounds of the camera are switched off. Returns what the user should know."""
    clip = take.clip
    try:
        movie = bpy.data.movieclips.load(str(clip.path))
    except RuntimeError:
        return [f"Blender cannot open {clip.path}, so the camera has no background"]
    movie[_OURS], movie.frame_start = True, timing.start
    turned = clip.quarter_turns % 2 and bpy.app.version >= _READS_ROTATION
    wide, tall = max(clip.stretch, 1), max(1 / clip.stretch, 1)
    movie.display_aspect = (tall, wide) if turned else (wide, tall)
    if timing.step != 1:
        # Blender plays one frame of a clip for each of the scene's, so the clip's offset makes up the difference.
        elapsed = np.arange(int(np.ceil(clip.frame_count * timing.step)))
        offsets = np.minimum(np.rint(elapsed / timing.step), clip.frame_count - 1) - elapsed
        Keys(movie, movie.name).add_steps("frame_offset", timing.start + elapsed, offsets)

    backgrounds = camera.data.background_images
    for other in backgrounds:
        other.show_background_image = False
    background = next((other for other in backgrounds if _is_ours(other.clip, clip.path)), None) or backgrounds.new()
    replaced = background.clip
    background.source, background.clip, background.alpha = "MOVIE_CLIP", movie, 1
    if replaced and not replaced.users:
        bpy.data.movieclips.remove(replaced)
    _fit(background, take, camera.data, frame_aspect(scene))
    if take.camera.distortion.any():
        write_distortion(movie, take.camera.lenses[0], take.camera.distortion)
        background.clip_user.use_render_undistorted = True
    background.show_background_image = camera.data.show_background_images = True
    return []


def _fit(background: bpy.types.CameraBackgroundImage, take: Take, camera: bpy.types.Camera, aspect: float) -> None:
    """Upright, and spanning the side of the frame that the sensor is fitted to."""
    clip = take.clip
    turns = clip.quarter_turns if bpy.app.version < _READS_ROTATION else 0
    width, height = (clip.height, clip.width) if turns % 2 else (clip.width, clip.height)
    wanted = aspect / clip.width if fits_width(camera, aspect) else 1 / clip.height
    background.frame_method, background.scale = "FIT", wanted / min(aspect / width, 1 / height)
    background.rotation = -turns * np.pi / 2
    setattr(background, "use_flip_y" if turns % 2 else "use_flip_x", take.settings.mirrored)


def _is_ours(movie: bpy.types.MovieClip | None, path: Path) -> bool:
    return bool(movie and _OURS in movie and Path(bpy.path.abspath(movie.filepath)).resolve() == path.resolve())
