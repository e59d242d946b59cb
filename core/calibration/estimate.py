"""A new camera for footage that came without one."""

from dataclasses import replace

import numpy as np

from ..base.geometry import UP, looking, unit
from ..base.signals import interpolate, smooth
from ..lift.lift import lift
from ..model.camera import Camera, centred_intrinsics
from ..model.clip import Clip
from ..model.evidence import RATE, Evidence
from ..model.keypoints import Keypoints
from ..model.scenery import Scenery
from ..solve.support import floor_level, own_steps
from . import follow
from .calibrate import calibrate

USUAL_FOCAL = 0.5 / np.tan(np.radians(30))  # in long sides of the picture: a 60-degree lens
_USUAL_DOUBT, _PAN_DOUBT = 0.25, 0.06
_TURNED_HANDICAP = 1.7
FORWARD = np.array([0.0, 1.0, 0.0])


def estimate_camera(clip: Clip, track: Keypoints, scenery: Scenery, height: float) -> tuple[Camera, Evidence]:
    """It starts out looking along +Y at the person, who starts over the origin. Also gives the evidence through it."""
    scenery = follow.without_person(scenery, track.times, track.pixels)
    movement = follow.movement(scenery, clip)
    steady = not movement.travels

    def camera_with(focal: float, first_turn: np.ndarray) -> Camera:
        lens = centred_intrinsics(clip.width, clip.height, focal)
        turns = follow.turns(scenery, clip, focal, movement.travels) @ first_turn
        return Camera(clip.width, clip.height, lens[None], np.zeros(5), turns, np.zeros((1, 3)))

    focal = movement.focal or USUAL_FOCAL * max(clip.width, clip.height)
    guesses = []
    for picture_up, handicap in _ways_up(track).items():
        first_turn = looking(FORWARD, np.array(picture_up))
        rough = camera_with(focal, first_turn)
        evidence = lift(track, rough, clip.fps, level=False, steady=steady)
        guesses.append((handicap * np.median(evidence.pose_sigma), first_turn, rough, evidence))
    _, first_turn, rough, evidence = min(guesses, key=lambda guess: guess[0])
    up, zoom = calibrate(evidence, rough, clip.fps, scenery, _PAN_DOUBT if movement.focal else _USUAL_DOUBT, steady)
    del guesses, evidence  # on a long clip they are large
    camera = camera_with(focal * zoom, first_turn @ _upright(up).T)
    if movement.travels:
        camera = _without_drift(camera, lift(track, camera, clip.fps, level=False, steady=False), clip)
    evidence = lift(track, camera, clip.fps, level=True, steady=steady)
    return stand_on_the_floor(camera, evidence, clip, height, movement.travels), evidence


def stand_on_the_floor(camera: Camera, evidence: Evidence, clip: Clip, height: float, travels: bool) -> Camera:
    """The camera, placed so that the person starts over the origin, on a floor at z = 0."""
    places = _carried_along(evidence) if travels else np.zeros((1, 3))
    points = places[:, None] + evidence.from_camera()
    places = height * (places - [*points[0, 0, :2], floor_level(evidence, points)])
    return replace(camera, positions=interpolate(clip.times, evidence.times, places) if travels else places)


def _ways_up(track: Keypoints) -> dict[tuple[int, int, int], float]:
    """Where the top of the picture may point in the world, each with a factor on the lift's doubt that it must bear.

    A body that lies across the picture nearly throughout may be standing, in footage that is stored sideways.
    """
    nose, hip = (track.pixels[:, track.names.index(name)] for name in ("Nose", "LeftUpLeg"))
    for towards_head, picture_up in (((1, 0), (-1, 0, 0)), ((-1, 0), (1, 0, 0))):
        if (unit(nose - hip) @ towards_head > 0.7).mean() > 0.7:
            return {(0, 0, 1): 1, picture_up: _TURNED_HANDICAP}
    return {(0, 0, 1): 1}


def _upright(up: np.ndarray) -> np.ndarray:
    """Rotations that take `up` to Z and keep the heading."""
    across = unit(np.cross(FORWARD, up))
    return np.stack([across, np.cross(up, across), up], -2)


def _without_drift(camera: Camera, evidence: Evidence, clip: Clip) -> Camera:
    """Errors in a travelling camera's turns add up and tip it. The body shows how the way up changes meanwhile."""
    drift = smooth(evidence.up - evidence.up.mean(0), 4 * RATE)
    up = unit(UP + interpolate(clip.times, evidence.times, drift))
    return replace(camera, rotations=camera.rotations @ _upright(up).swapaxes(1, 2))


def _carried_along(evidence: Evidence) -> np.ndarray:
    """Where a travelling camera is at each sample: where the person's own steps took them, less the way to them."""
    points = evidence.from_camera()
    places = np.cumsum(np.r_[np.zeros((1, 3)), own_steps(evidence)], 0) - points[:, 0]
    for span in evidence.stretches()[1:]:
        places[span.start :] += places[span.start - 1] - places[span.start]
    # Steps say little about climbing, so the ground is taken to be flat.
    lowest = smooth(places[:, 2] + points[..., 2].min(1), RATE)
    return smooth(places - lowest[:, None] * UP, 0.1 * RATE)
