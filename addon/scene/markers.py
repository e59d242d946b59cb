"""A take's joints as tracking markers over the footage of a view, which the user drags in the Movie Clip Editor."""

import logging

import bpy
import numpy as np
from numpy.typing import DTypeLike

from ...core.base.errors import FootfallError
from ...core.base.signals import interpolate
from ...core.model.clip import Clip
from ...core.model.corrections import Pin
from ...core.model.humanoid import LIMB_JOINTS
from ...core.model.motion import Source
from ...core.model.take import Take
from ...core.pipeline.corrections.checks import check_human
from ...core.pipeline.corrections.take_in_footage import points_in_the_footage
from ..blender.steps import Blocking, in_steps, in_thread, start_changing
from .correction_record import joint_clip, set_joint_clip
from .footage_background import load_footage, turn_left_to_us, view_timing
from .joint_names import side_colour
from .overlay_data import FIRST_FRAME, OVERLAID, PINNED, POINTS, first_frame
from .records import Record

_PLACED = "footfall_shown"  # a property of the movie clip: where we put its markers
_TIMING = "footfall_timing"  # another: the scene's frame at which it starts, and its step
_DRAGGED = 0.3  # pixels by which a marker must have moved
_MARKERS_A_STEP = 200
_LABEL = "Placing the joints"
_Y_UP = np.array([1, -1])

log = logging.getLogger(__name__)


@Blocking
async def marker_clip(armature: bpy.types.Object, view: int = 0) -> bpy.types.MovieClip:
    """Of a view from 0. It has a track for each joint, and a marker on each frame of the scene.

    It is made on first use.
    """
    record = Record(armature)
    movie = joint_clip(armature, view)
    if movie and movie.get(POINTS) is not None:
        return movie
    take = await record.read_take()
    check_human(take)
    if not 0 <= view < len(take.cameras):
        raise FootfallError(f"{armature.name}: it has no view {view + 1}")
    await start_changing()
    if movie and await _dragged(movie, record, take, view):  # in a file of Footfall 0.2, which had no overlay
        await _write_overlay(movie, record, take, view)
        return movie
    movie = movie or _new_clip(record, take, view)
    await _show_take(movie, record, take, view)
    return movie


async def update_markers(armature: bpy.types.Object, take: Take) -> None:
    record = Record(armature)
    for view, movie in _joint_clips(armature, take):
        await _show_take(_in_step(movie, record, take, view), record, take, view)


async def dragged_markers(armature: bpy.types.Object, take: Take) -> list[Pin]:
    """A pin for each marker that is no longer where we put it."""
    record = Record(armature)
    return [pin for view, movie in _joint_clips(armature, take) for pin in await _dragged(movie, record, take, view)]


def to_places(pixels: np.ndarray, clip: Clip) -> np.ndarray:
    """Our pixels (..., 2) as markers have them: from 0 to 1 and with y up, in the picture as Blender reads it."""
    centred = (pixels + 0.5) / clip.size - 0.5
    return centred @ turn_left_to_us(clip).matrix * _Y_UP + 0.5


def to_pixels(places: np.ndarray, clip: Clip) -> np.ndarray:
    """The inverse of `to_places`."""
    centred = ((places - 0.5) * _Y_UP) @ turn_left_to_us(clip).matrix.T
    return (centred + 0.5) * clip.size - 0.5


def _joint_clips(armature: bpy.types.Object, take: Take) -> list[tuple[int, bpy.types.MovieClip]]:
    return [(view, movie) for view in range(len(take.cameras)) if (movie := joint_clip(armature, view))]


def _new_clip(record: Record, take: Take, view: int) -> bpy.types.MovieClip:
    clip = take.observations.views[view].clip
    timing = view_timing(take, view, record.timing)
    movie = load_footage(clip, timing)
    movie.name = f"{record.armature.name} joints" + (f" in {clip.path.stem}" if view else "")
    movie[_TIMING] = timing.start + timing.lag, timing.step
    set_joint_clip(record.armature, view, movie)
    return movie


def _in_step(movie: bpy.types.MovieClip, record: Record, take: Take, view: int) -> bpy.types.MovieClip:
    """The same clip, or a new one in its place if a solve has changed the footage's speed or its offset."""
    timing = view_timing(take, view, record.timing)
    wanted = timing.start + timing.lag, timing.step
    if np.allclose(movie.get(_TIMING, wanted), wanted):
        return movie
    try:
        new = _new_clip(record, take, view)
    except FootfallError as error:
        log.info("%s stays out of step: %s", movie.name, error)
        return movie
    name = movie.name
    movie.user_remap(new)
    bpy.data.movieclips.remove(movie)
    new.name = name
    return new


def _shown(record: Record, take: Take, view: int, first: int) -> tuple[np.ndarray, np.ndarray]:
    """For each frame of the scene from `first` on: the take's frame from 0, and the one of the picture that is shown.

    Another view's pictures lie between the take's frames, so the second have fractions.
    """
    take_frames = record.timing.shown_frames(take.clip.frame_count)[max(first - record.start, 0) :]
    own = take.observations.views[view]
    timing = view_timing(take, view, record.timing)
    pictures = np.rint((first + np.arange(len(take_frames)) - timing.start - timing.lag) / timing.step)
    return take_frames, (pictures / own.clip.fps + own.time_offset) * take.clip.fps if view else take_frames


def _in_pictures(pixels: np.ndarray, take_frames: np.ndarray, picture_frames: np.ndarray) -> np.ndarray:
    """Pixels (take's frames, points, 2) at the frames that `_shown` gives."""
    between = interpolate(picture_frames, np.arange(len(pixels)), pixels)
    return np.where(np.isnan(between), pixels[take_frames], between)


async def _dragged(movie: bpy.types.MovieClip, record: Record, take: Take, view: int) -> list[Pin]:
    clip = take.observations.views[view].clip
    placed = np.array(movie[_PLACED]).reshape(len(LIMB_JOINTS), -1, 2)
    take_frames, picture_frames = _shown(record, take, view, first_frame(movie))
    row_count = min(placed.shape[1], len(take_frames))
    drags = []
    async for column in in_steps("Reading the joints", range(len(LIMB_JOINTS))):
        if not (track := movie.tracking.objects[0].tracks.get(LIMB_JOINTS[column])):
            continue
        rows = _read(track, "frame", "i4")[:, 0] - _first_marker(movie)
        usable = (rows >= 0) & (rows < row_count) & ~_read(track, "mute", bool)[:, 0]
        rows = rows[usable]
        pixels = to_pixels(_read(track, "co", "f4", 2)[usable], clip)
        dragged = np.linalg.norm(pixels - to_pixels(placed[column, rows], clip), axis=1) > _DRAGGED
        drags += [(column, row, pixel) for row, pixel in zip(rows[dragged], pixels[dragged])]
    if not drags:
        return []
    solved = await in_thread("Reading the joints", points_in_the_footage, take, LIMB_JOINTS, view)
    # A pin counts on the take's frame, and the joint moves a little between the shown picture and that.
    moves = np.nan_to_num(solved[take_frames] - _in_pictures(solved, take_frames, picture_frames))
    pins = []
    for column, row, pixel in drags:
        x, y = (pixel + moves[row, column]).tolist()
        pins.append(Pin(LIMB_JOINTS[column], int(take_frames[row]) + 1, x, y, view))
    return pins


async def _show_take(movie: bpy.types.MovieClip, record: Record, take: Take, view: int) -> None:
    places = await _write_overlay(movie, record, take, view)
    await _place(movie, places)


async def _write_overlay(movie: bpy.types.MovieClip, record: Record, take: Take, view: int) -> np.ndarray:
    """Set what the overlay draws. Gives the places for the markers, as `_place` takes them."""
    solved = await in_thread(_LABEL, points_in_the_footage, take, OVERLAID, view)
    movie[FIRST_FRAME] = max(record.start, movie.frame_start)
    take_frames, picture_frames = _shown(record, take, view, first_frame(movie))
    pixels = _in_pictures(solved, take_frames, picture_frames)
    places = to_places(pixels, take.observations.views[view].clip)
    movie[POINTS] = places.astype("f4").ravel()

    pinned = np.zeros(places.shape[:2], bool)
    for pin in take.observations.corrections.in_view(view).pins:
        pinned[take_frames == pin.frame - 1, OVERLAID.index(pin.joint)] = True
    movie[PINNED] = np.flatnonzero(pinned).tolist()

    places[take.motion.sources[take_frames] != Source.LANDMARKS] = np.nan
    return places[:, [OVERLAID.index(joint) for joint in LIMB_JOINTS]].swapaxes(0, 1)


def _first_marker(movie: bpy.types.MovieClip) -> int:
    """Markers count the scene's frames from the clip's start, which is 1."""
    return first_frame(movie) - movie.frame_start + 1


async def _place(movie: bpy.types.MovieClip, places: np.ndarray) -> None:
    """`places` are (LIMB_JOINTS, scene frames, 2); NaN for none."""
    frames = _first_marker(movie) + np.arange(places.shape[1])
    async for joint, own in in_steps(_LABEL, list(zip(LIMB_JOINTS, places))):
        missing = np.setdiff1d(frames, _read(_track(movie, joint), "frame", "i4")).tolist()
        async for start in in_steps(_LABEL, range(0, len(missing), _MARKERS_A_STEP)):
            markers = _track(movie, joint).markers
            for frame in missing[start : start + _MARKERS_A_STEP]:
                markers.insert_frame(frame)
        track = _track(movie, joint)
        for frame in np.setdiff1d(_read(track, "frame", "i4"), frames).tolist():
            track.markers.delete_frame(frame)
        track.use_custom_color = True
        track.color = side_colour(joint)
        track.markers.foreach_set("co", np.nan_to_num(own).astype("f4").ravel())
        track.markers.foreach_set("mute", np.isnan(own[:, 0]))
    movie[_PLACED] = np.nan_to_num(places).astype("f4").ravel()
    movie.update_tag()


def _track(movie: bpy.types.MovieClip, joint: str) -> bpy.types.MovieTrackingTrack:
    tracks = movie.tracking.objects[0].tracks
    return tracks.get(joint) or tracks.new(name=joint, frame=1)


def _read(track: bpy.types.MovieTrackingTrack, name: str, dtype: DTypeLike, size: int = 1) -> np.ndarray:
    """(markers, size): one property of all of a track's markers."""
    flat = np.empty(size * len(track.markers), dtype)
    track.markers.foreach_get(name, flat)
    return flat.reshape(-1, size)
