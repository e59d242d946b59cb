"""A take's 2D joints as tracking markers, which the user drags in the Movie Clip Editor."""

import bpy
import numpy as np
from numpy.typing import DTypeLike

from ...core.model.clip import Clip
from ...core.model.corrections import Pin
from ...core.model.humanoid import LIMB_JOINTS
from ...core.model.take import Take
from ...core.pipeline.correct import joints_in_the_footage
from .footage_background import load_footage, turn_left_to_us
from .records import Record

_PLACED = "footfall_shown"  # a property of the movie clip: where we put its markers
_DRAGGED = 0.3  # pixels by which a marker must have moved
_Y_UP = np.array([1, -1])
_LEFT_COLOUR = 0.25, 0.6, 1.0
_RIGHT_COLOUR = 1.0, 0.55, 0.15


def marker_clip(armature: bpy.types.Object) -> bpy.types.MovieClip:
    """It has a track for each joint, and a marker on each frame of the scene. It is made on first use."""
    record = Record(armature)
    movie = record.joints
    if not movie:
        take = record.read_take()
        places = _marker_places(armature, take)
        movie = load_footage(take.clip, record.timing)
        movie.name = f"{armature.name} joints"
        record.joints = movie
        _place(movie, places)
    return movie


def update_markers(armature: bpy.types.Object, take: Take) -> None:
    if movie := Record(armature).joints:
        _place(movie, _marker_places(armature, take))


def dragged_markers(armature: bpy.types.Object, take: Take) -> list[Pin]:
    """A pin for each marker that is no longer where we put it."""
    if not (movie := Record(armature).joints):
        return []
    placed = np.array(movie[_PLACED]).reshape(len(LIMB_JOINTS), -1, 2)
    clip_frames = Record(armature).timing.shown_frames(take.clip.frame_count)
    frame_count = min(placed.shape[1], len(clip_frames))
    pins = []
    for joint, places in zip(LIMB_JOINTS, placed):
        if not (track := movie.tracking.objects[0].tracks.get(joint)):
            continue
        frames = _read(track, "frame", "i4")[:, 0] - 1
        usable = (frames >= 0) & (frames < frame_count) & ~_read(track, "mute", bool)[:, 0]
        frames = frames[usable]
        pixels = to_pixels(_read(track, "co", "f4", 2)[usable], take.clip)
        dragged = np.linalg.norm(pixels - to_pixels(places[frames], take.clip), axis=1) > _DRAGGED
        for frame, pixel in zip(frames[dragged], pixels[dragged].tolist()):
            pins.append(Pin(joint, int(clip_frames[frame]) + 1, *pixel))
    return pins


def to_places(pixels: np.ndarray, clip: Clip) -> np.ndarray:
    """Our pixels (..., 2) as markers have them: from 0 to 1 and with y up, in the picture as Blender reads it."""
    centred = (pixels + 0.5) / clip.size - 0.5
    return centred @ turn_left_to_us(clip).matrix * _Y_UP + 0.5


def to_pixels(places: np.ndarray, clip: Clip) -> np.ndarray:
    """The inverse of `to_places`."""
    centred = ((places - 0.5) * _Y_UP) @ turn_left_to_us(clip).matrix.T
    return (centred + 0.5) * clip.size - 0.5


def _marker_places(armature: bpy.types.Object, take: Take) -> np.ndarray:
    """(joints, scene frames, 2); NaN for none."""
    clip_frames = Record(armature).timing.shown_frames(take.clip.frame_count)
    return to_places(joints_in_the_footage(take)[clip_frames], take.clip).swapaxes(0, 1)


def _place(movie: bpy.types.MovieClip, places: np.ndarray) -> None:
    """`places` are as `_marker_places` gives them."""
    tracks = movie.tracking.objects[0].tracks
    frames = np.arange(1, places.shape[1] + 1)
    for joint, own in zip(LIMB_JOINTS, places):
        track = tracks.get(joint) or tracks.new(name=joint, frame=1)
        track.use_custom_color = True
        track.color = _LEFT_COLOUR if joint.startswith("Left") else _RIGHT_COLOUR
        present = _read(track, "frame", "i4")[:, 0]
        for frame in np.setdiff1d(frames, present).tolist():
            track.markers.insert_frame(frame)
        for frame in np.setdiff1d(present, frames).tolist():
            track.markers.delete_frame(frame)
        track.markers.foreach_set("co", np.nan_to_num(own).astype("f4").ravel())
        track.markers.foreach_set("mute", np.isnan(own[:, 0]))
    movie[_PLACED] = np.nan_to_num(places).astype("f4").ravel()
    movie.update_tag()


def _read(track: bpy.types.MovieTrackingTrack, name: str, dtype: DTypeLike, size: int = 1) -> np.ndarray:
    """(markers, size): one property of all of a track's markers."""
    flat = np.empty(size * len(track.markers), dtype)
    track.markers.foreach_get(name, flat)
    return flat.reshape(-1, size)
