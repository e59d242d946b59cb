"""A take's 2D joints as tracking markers, which the user drags in the Movie Clip Editor."""

import bpy
import numpy as np
from numpy.typing import DTypeLike

from ...core.model.clip import Clip
from ...core.model.corrections import Pin
from ...core.model.humanoid import LIMB_JOINTS
from ...core.model.take import Take
from ...core.pipeline.correct import joints_in_the_footage
from . import RECORD
from .footage_background import load_footage, turn_left_to_us
from .records import recorded_timing, stored_take

_SHOWN = "footfall_shown"  # on the movie clip: where we put its markers
_MOVED = 0.3  # pixels
_Y_UP = np.array([1, -1])
_COLOURS = (0.25, 0.6, 1.0), (1.0, 0.55, 0.15)


def marker_clip(armature: bpy.types.Object) -> bpy.types.MovieClip:
    """It has a track for each joint, and a marker on each frame of the scene. It is made on first use."""
    if not (movie := armature[RECORD].get("joints")):
        places = _marker_places(armature, take := stored_take(armature))
        armature[RECORD]["joints"] = movie = load_footage(take.clip, recorded_timing(armature, take))
        movie.name = f"{armature.name} joints"
        _place(movie, places)
    return movie


def update_markers(armature: bpy.types.Object, take: Take) -> None:
    if movie := armature[RECORD].get("joints"):
        _place(movie, _marker_places(armature, take))


def dragged_markers(armature: bpy.types.Object, take: Take) -> list[Pin]:
    if not (movie := armature[RECORD].get("joints")):
        return []
    shown, pins = np.array(movie[_SHOWN]).reshape(len(LIMB_JOINTS), -1, 2), []
    clip_frames = recorded_timing(armature, take).shown_frames(take.clip.frame_count)
    for joint, places in zip(LIMB_JOINTS, shown):
        if track := movie.tracking.objects[0].tracks.get(joint):
            frames, now = _read(track, "frame", "i4")[:, 0] - 1, _read(track, "co", "f4", 2)
            within = (frames >= 0) & (frames < min(len(places), len(clip_frames))) & ~_read(track, "mute", bool)[:, 0]
            frames, pixels = frames[within], _to_pixels(now[within], take.clip)
            moved = np.linalg.norm(pixels - _to_pixels(places[frames], take.clip), axis=1) > _MOVED
            pins += [
                Pin(joint, int(clip_frames[frame]) + 1, *pixel)
                for frame, pixel in zip(frames[moved], pixels[moved].tolist())
            ]
    return pins


def _marker_places(armature: bpy.types.Object, take: Take) -> np.ndarray:
    """(joints, scene frames, 2), from 0 to 1 and with y up, in the picture as Blender shows it; NaN for none."""
    pixels = joints_in_the_footage(take)[recorded_timing(armature, take).shown_frames(take.clip.frame_count)]
    centred = (pixels + 0.5) / take.clip.size - 0.5
    return (centred @ turn_left_to_us(take.clip).matrix * _Y_UP + 0.5).swapaxes(0, 1)


def _to_pixels(places: np.ndarray, clip: Clip) -> np.ndarray:
    """Our pixels (markers, 2) of places (markers, 2) as `_marker_places` gives them."""
    centred = ((places - 0.5) * _Y_UP) @ turn_left_to_us(clip).matrix.T
    return (centred + 0.5) * clip.size - 0.5


def _place(movie: bpy.types.MovieClip, places: np.ndarray) -> None:
    tracks, frames = movie.tracking.objects[0].tracks, np.arange(1, places.shape[1] + 1)
    for index, (joint, own) in enumerate(zip(LIMB_JOINTS, places)):
        track = tracks.get(joint) or tracks.new(name=joint, frame=1)
        track.use_custom_color, track.color, present = True, _COLOURS[index % 2], _read(track, "frame", "i4")[:, 0]
        for frame in np.setdiff1d(frames, present).tolist():
            track.markers.insert_frame(frame)
        for frame in np.setdiff1d(present, frames).tolist():
            track.markers.delete_frame(frame)
        track.markers.foreach_set("co", np.nan_to_num(own).astype("f4").ravel())
        track.markers.foreach_set("mute", np.isnan(own[:, 0]))
    movie[_SHOWN] = np.nan_to_num(places).astype("f4").ravel()
    movie.update_tag()


def _read(track: bpy.types.MovieTrackingTrack, name: str, kind: DTypeLike, size: int = 1) -> np.ndarray:
    flat = np.empty(size * len(track.markers), kind)
    track.markers.foreach_get(name, flat)
    return flat.reshape(-1, size)
