"""The footage behind a camera's view, in step with the keys."""

import logging

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.model.clip import Clip, Turn
from ...core.model.take import Take
from ...core.model.turned_cameras import turned_camera
from ..blender.cameras import camera_data, fits_width, frame_aspect
from ..blender.keys import Keys
from ..blender.movie_tracking import shows, write_distortion
from ..blender.paths import OURS
from ..blender.timing import Timing

_READS_ROTATION = 4, 4  # the first Blender that applies a video's rotation tag

log = logging.getLogger(__name__)


def load_footage(clip: Clip, timing: Timing) -> bpy.types.MovieClip:
    """A new movie clip that plays in step with a take. It is refused if Blender would show other pictures than ours."""
    if clip.stream:
        raise FootfallError(f"Blender plays only the first video stream of {clip.path}, which is not the captured one")
    if clip.renumbered:
        cause = "the last number in the names does not count the frames" if clip.sequence else "its timestamps jump"
        raise FootfallError(f"Blender cannot play {clip.path} in step, as {cause}")
    try:
        movie = bpy.data.movieclips.load(str(clip.path))
    except RuntimeError as error:
        raise FootfallError(f"Blender cannot open {clip.path}") from error
    movie[OURS] = True
    movie.frame_start = timing.start
    wide = max(clip.stretch, 1)
    tall = max(1 / clip.stretch, 1)
    movie.display_aspect = (tall, wide) if _blenders_quarter_turns(clip) % 2 else (wide, tall)
    if timing.step != 1:
        # Blender plays one frame of a clip for each of the scene's, so the clip's offset makes up the difference.
        shown = timing.shown_frames(clip.frame_count)
        elapsed = np.arange(len(shown))
        keys = Keys(movie, movie.name)
        keys.add_steps("frame_offset", timing.start + elapsed, shown - elapsed)
        keys.play()
    return movie


def turn_left_to_us(clip: Clip) -> Turn:
    """From the pictures of Blender's movie clip to ours."""
    return clip.turn.after(_blenders_quarter_turns(clip))


def _blenders_quarter_turns(clip: Clip) -> int:
    """It applies the rotation in a video's display matrix, but not its flip, and nothing of an image's EXIF."""
    return 0 if clip.sequence or bpy.app.version < _READS_ROTATION else clip.quarter_turns


def view_timing(take: Take, view: int, timing: Timing) -> Timing:
    """Where the frames of a view, counted from 0, fall in a scene in which the take has this timing."""
    if view == 0:
        return timing
    other = take.observations.views[view]
    return timing.of_another(other.time_offset * take.clip.fps, take.clip.fps / other.clip.fps)


def show_footage(
    scene: bpy.types.Scene, camera: bpy.types.Object, take: Take, timing: Timing, view: int = 0
) -> list[str]:
    """`timing` is the take's. Other backgrounds of the camera are switched off. Returns what the user should know."""
    clip = take.observations.views[view].clip
    own_timing = view_timing(take, view, timing)
    try:
        movie = load_footage(clip, own_timing)
    except FootfallError as error:
        log.info("no background: %s", error, exc_info=True)
        return [f"{error}, so the camera has no background"]
    backgrounds = camera.data.background_images
    for other in backgrounds:
        other.show_background_image = False
    ours = (other for other in backgrounds if other.clip and other.clip.get(OURS) and shows(other.clip, clip.path))
    background = next(ours, None) or backgrounds.new()
    replaced = background.clip
    background.source = "MOVIE_CLIP"
    background.clip = movie
    background.alpha = 1
    remove_unused(replaced)
    _fit(background, clip, take.settings.mirrored, camera_data(camera), frame_aspect(scene))
    if take.cameras[view].distortion.any():
        unturned = turned_camera(take.cameras[view], turn_left_to_us(clip).inverse())
        write_distortion(movie, unturned.intrinsics[0], unturned.distortion)
        background.clip_user.use_render_undistorted = True
    if view:
        _show_only_between(background, own_timing.start, own_timing.last_frame(clip.frame_count))
    background.show_background_image = True
    camera.data.show_background_images = True
    return []


def remove_unused(*movies: bpy.types.MovieClip | None) -> None:
    for movie in movies:
        if movie and not movie.users:
            bpy.data.movieclips.remove(movie)


def _show_only_between(background: bpy.types.CameraBackgroundImage, first: int, last: int) -> None:
    """Outside a clip's frames, Blender draws it in magenta. An expression this simple needs no trust in scripts."""
    curve = background.driver_add("show_background_image")
    curve.driver.expression = f"{first} <= frame < {last + 1}"


def _fit(
    background: bpy.types.CameraBackgroundImage, clip: Clip, mirrored: bool, camera: bpy.types.Camera, aspect: float
) -> None:
    """Upright, and spanning the side of the frame that the sensor is fitted to. The frame is `aspect` wide, 1 high."""
    turn = turn_left_to_us(clip)
    sideways = turn.quarters % 2 == 1
    movie_width, movie_height = (clip.height, clip.width) if sideways else (clip.width, clip.height)
    fitted_pixel = min(aspect / movie_width, 1 / movie_height)
    wanted_pixel = aspect / clip.width if fits_width(camera, aspect) else 1 / clip.height
    background.frame_method = "FIT"
    background.scale = wanted_pixel / fitted_pixel
    # Blender flips first, and then turns clockwise.
    background.rotation = -turn.quarters * np.pi / 2
    background.use_flip_x = mirrored and not sideways
    background.use_flip_y = turn.flipped != (mirrored and sideways)
