"""The footage behind a camera's view, in step with the keys."""

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.model.clip import Clip
from ...core.model.take import Take
from ..blender.cameras import fits_width, frame_aspect
from ..blender.keys import Keys
from ..blender.movie_tracking import OURS, shows, write_distortion
from ..blender.timing import Timing

_READS_ROTATION = 4, 4  # the first Blender that applies a rotation tag


def load_footage(clip: Clip, timing: Timing) -> bpy.types.MovieClip:
    """A new movie clip that plays in step with a take."""
    try:
        movie = bpy.data.movieclips.load(str(clip.path))
    except RuntimeError as error:
        raise FootfallError(f"Blender cannot open {clip.path}") from error
    movie[OURS], movie.frame_start = True, timing.start
    turned = (clip.quarter_turns - turns_left_to_us(clip)) % 2
    wide, tall = max(clip.stretch, 1), max(1 / clip.stretch, 1)
    movie.display_aspect = (tall, wide) if turned else (wide, tall)
    if timing.step != 1:
        # Blender plays one frame of a clip for each of the scene's, so the clip's offset makes up the difference.
        shown = timing.shown_frames(clip.frame_count)
        elapsed = np.arange(len(shown))
        Keys(movie, movie.name).add_steps("frame_offset", timing.start + elapsed, shown - elapsed)
    return movie


def turns_left_to_us(clip: Clip) -> int:
    return clip.quarter_turns if bpy.app.version < _READS_ROTATION else 0


def show_footage(scene: bpy.types.Scene, camera: bpy.types.Object, take: Take, timing: Timing) -> list[str]:
    """Other backgrounds of the camera are switched off. Returns what the user should know."""
    clip = take.clip
    try:
        movie = load_footage(clip, timing)
    except FootfallError as error:
        return [f"{error}, so the camera has no background"]
    backgrounds = camera.data.background_images
    for other in backgrounds:
        other.show_background_image = False
    ours = (other for other in backgrounds if other.clip and OURS in other.clip and shows(other.clip, clip.path))
    background = next(ours, None) or backgrounds.new()
    replaced = background.clip
    background.source, background.clip, background.alpha = "MOVIE_CLIP", movie, 1
    if replaced and not replaced.users:
        bpy.data.movieclips.remove(replaced)
    _fit(background, take, camera.data, frame_aspect(scene))
    if take.camera.distortion.any():
        write_distortion(movie, take.camera.intrinsics[0], take.camera.distortion)
        background.clip_user.use_render_undistorted = True
    background.show_background_image = camera.data.show_background_images = True
    return []


def _fit(background: bpy.types.CameraBackgroundImage, take: Take, camera: bpy.types.Camera, aspect: float) -> None:
    """Upright, and spanning the side of the frame that the sensor is fitted to."""
    clip = take.clip
    turns = turns_left_to_us(clip)
    width, height = (clip.height, clip.width) if turns % 2 else (clip.width, clip.height)
    wanted = aspect / clip.width if fits_width(camera, aspect) else 1 / clip.height
    background.frame_method, background.scale = "FIT", wanted / min(aspect / width, 1 / height)
    background.rotation = -turns * np.pi / 2
    setattr(background, "use_flip_y" if turns % 2 else "use_flip_x", take.settings.mirrored)
