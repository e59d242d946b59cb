"""A new camera for footage that came without one."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import UP, looking, unit
from ..base.signals import interpolate, smooth
from ..lift.lift import lift
from ..model.camera import Camera, ideal_camera
from ..model.clip import Clip
from ..model.evidence import RATE, Evidence
from ..model.framing import is_close_up
from ..model.keypoints import Keypoints
from ..model.scenery import Scenery
from ..solve.floor import floor_level
from .calibrate import CameraSigmas, calibrate
from .camera_motion import CameraMotion, find_motion
from .path import beside_the_walker, path_in_body_heights, travels_far

FORWARD = np.array([0.0, 1.0, 0.0])
USUAL_FOCAL = 0.5 / np.tan(np.radians(30))  # in long sides of the picture: a 60-degree lens
_USUAL_FOCAL_SIGMA = 0.25  # of its logarithm
_PAN_FOCAL_SIGMA = 0.06  # the same, where a pan has shown it
_SIDEWAYS_HANDICAP = 1.7  # a factor on the lift's sigma, for the guess that the footage is stored sideways
_ACROSS = 0.7  # a body lies across the picture if this much of its direction does, in this share of the pictures
_DRIFT_SECONDS = 4  # over which the body's own lean averages out


@dataclass(frozen=True)
class Estimate:
    camera: Camera
    evidence: Evidence  # through that camera
    sigmas: CameraSigmas


def default_camera(clip: Clip, zoom: float = 1) -> Camera:
    """Level, at the origin and looking along +Y, with `zoom` times the usual focal length."""
    return ideal_camera(clip, zoom * USUAL_FOCAL * max(clip.size), looking(FORWARD))


def estimate_camera(clip: Clip, body: Keypoints, scenery: Scenery, height: float) -> Estimate:
    """It starts out looking along +Y at the person, who starts over the origin."""
    scenery = scenery.without(body.times, body.pixels)
    if is_close_up(body, clip.size):  # the few corners that are left are mostly hair, so the camera is taken to rest
        scenery = replace(scenery, corners=np.full_like(scenery.corners, np.nan))
    usual_focal = USUAL_FOCAL * max(scenery.filmed_size(clip))
    motion = find_motion(scenery, clip, usual_focal)
    camera, sigmas = _calibrated(motion, motion.focal or usual_focal, body, scenery)
    if motion.shows_path:
        camera, evidence = _travelling(camera, body, clip, motion.shows_floor)
        return Estimate(_over_the_floor(camera, evidence, clip, height), evidence, sigmas)
    evidence = lift(body, camera, clip.fps, level=True, steady=not motion.travels)
    return Estimate(stand_on_the_floor(camera, evidence, clip, height, motion.travels), evidence, sigmas)


def zoom_notes(camera: Camera) -> tuple[str, ...]:
    """For the summary, if an estimated camera zooms."""
    return (f"the camera zooms by a factor of {camera.zoom:.1f}",) if round(camera.zoom, 1) > 1 else ()


def stand_on_the_floor(camera: Camera, evidence: Evidence, clip: Clip, height: float, travels: bool) -> Camera:
    """The camera, placed so that the person starts over the origin, on a floor at z = 0.

    If it `travels`, nothing is known of its path but that it keeps up with the person.
    """
    positions = interpolate(clip.times, evidence.times, beside_the_walker(evidence)) if travels else np.zeros((1, 3))
    return _over_the_floor(replace(camera, positions=positions), evidence, clip, height)


def _over_the_floor(camera: Camera, evidence: Evidence, clip: Clip, height: float) -> Camera:
    """From a world in body heights to one in which the person is `height` tall, and starts on the floor's origin."""
    points = camera.positions_at(evidence.times * clip.fps)[:, None] + evidence.from_camera()
    origin = [*points[0, 0, :2], floor_level(evidence, points)]
    return replace(camera, positions=height * (camera.positions - origin))


def _calibrated(motion: CameraMotion, focal: float, body: Keypoints, scenery: Scenery) -> tuple[Camera, CameraSigmas]:
    """In an upright world, and with a better `focal` length."""
    fps = motion.clip.fps
    in_one_place = not motion.travels
    guesses = []
    for picture_up, handicap in _ways_up(body, scenery).items():
        rotation = looking(FORWARD, np.array(picture_up))
        camera = motion.camera(focal, rotation)
        evidence = lift(body, camera, fps, level=False, steady=in_one_place)
        guesses.append((handicap * np.median(evidence.pose_sigma), rotation, camera, evidence))
    _, rotation, camera, evidence = min(guesses, key=lambda guess: guess[0])
    focal_sigma = _PAN_FOCAL_SIGMA if motion.focal else _USUAL_FOCAL_SIGMA
    up, zoom, sigmas = calibrate(evidence, camera, fps, scenery, focal_sigma, in_one_place)
    return motion.camera(focal * zoom, rotation @ _upright(up).T, upright=True), sigmas


def _travelling(camera: Camera, body: Keypoints, clip: Clip, shows_floor: bool) -> tuple[Camera, Evidence]:
    """With its path in body heights, where it was in the camera's own heights, and the evidence through it."""
    if travels_far(camera):
        camera = _without_drift(camera, lift(body, camera, clip.fps, level=False, steady=False), clip)
    evidence = lift(body, camera, clip.fps, level=True, steady=False)
    rough = replace(camera, positions=path_in_body_heights(camera, evidence, clip, shows_floor))
    evidence = lift(body, rough, clip.fps, level=True, steady=True)
    return replace(camera, positions=path_in_body_heights(camera, evidence, clip, shows_floor)), evidence


def _ways_up(body: Keypoints, scenery: Scenery) -> dict[tuple[int, int, int], float]:
    """Where the top of the picture may point in the world, each with a factor on the lift's sigma that it must bear.

    A body that lies across the picture nearly throughout may be standing, in footage that is stored sideways.
    """
    if scenery.upright:
        return {(0, 0, 1): 1}
    nose, hip = (body.pixels[:, body.names.index(name)] for name in ("Nose", "LeftUpLeg"))
    rightwards = unit(nose - hip)[:, 0]
    for side in (1, -1):
        if (side * rightwards > _ACROSS).mean() > _ACROSS:
            return {(0, 0, 1): 1, (-side, 0, 0): _SIDEWAYS_HANDICAP}
    return {(0, 0, 1): 1}


def _upright(up: np.ndarray) -> np.ndarray:
    """Rotations (..., 3, 3) that take `up` (..., 3) to Z and keep the heading."""
    across = unit(np.cross(FORWARD, up))
    return np.stack([across, np.cross(up, across), up], -2)


def _without_drift(camera: Camera, evidence: Evidence, clip: Clip) -> Camera:
    """Errors in a travelling camera's turns add up and tip it. The body shows how the way up changes meanwhile."""
    drift = smooth(evidence.up - evidence.up.mean(0), _DRIFT_SECONDS * RATE)
    up = unit(UP + interpolate(clip.times, evidence.times, drift))
    return replace(camera, rotations=camera.rotations @ _upright(up).swapaxes(1, 2))
