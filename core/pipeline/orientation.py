"""Bringing sideways and upside-down footage upright: the clip is turned, and all that follows sees upright pictures."""

import logging
from dataclasses import replace

import numpy as np

from ..footage.way_up import guess_rotation
from ..model.camera import Camera
from ..model.clip import Clip, Turn
from ..model.observations import Observations
from ..settings import CaptureOptions
from .observe import Progress, observe

log = logging.getLogger(__name__)


def observe_upright(
    clip: Clip, camera: Camera | None, options: CaptureOptions, progress: Progress
) -> list[Observations]:
    """As `observe`, of the clip turned as the options say, or else so that its people stand upright.

    A camera knows which way is up, so with one there is no guess.
    """
    if options.rotate is not None:
        clip = clip.rotated(options.rotate)
    everybody = observe(clip, camera and _camera_for(clip, camera), options, progress)
    if camera or clip.rotate or options.rotate is not None:
        return everybody
    degrees = guess_rotation(clip, [one.view.body for one in everybody if one.view.body])
    if not degrees:
        return everybody
    log.info("%s: observing again, turned clockwise by %d degrees", clip.path, degrees)
    note = f"the footage was turned {degrees} degrees clockwise to stand the person up; --rotate 0 leaves it as it is"
    return [replace(one, notes=(*one.notes, note)) for one in observe(clip.rotated(degrees), None, options, progress)]


def _camera_for(clip: Clip, camera: Camera) -> Camera:
    """A given camera is for the picture as players show it, unless only the turned picture has its shape."""
    shown = clip.rotated(0)
    if (camera.width - camera.height) * (shown.width - shown.height) < 0 and clip.rotate % 180:
        return camera.fitted_to(clip)
    return turned_camera(camera.fitted_to(shown), Turn.clockwise(clip.rotate))


def turned_camera(camera: Camera, turn: Turn) -> Camera:
    """The camera that films the turned picture. With a flip, only its intrinsics and distortion are of use."""
    matrix = turn.matrix
    axes = np.eye(3)  # from the camera's axes into the turned one's
    axes[:2, :2] = matrix
    old_size = np.array([camera.width, camera.height])
    size = abs(matrix) @ old_size
    to_pixels = axes.copy()
    to_pixels[:2, 2] = (size - 1) / 2 - matrix @ (old_size - 1) / 2
    k1, k2, p1, p2, k3 = camera.distortion
    p2, p1 = matrix @ [p2, p1]  # in this order, the tangential terms turn as a vector does
    return Camera(
        width=int(size[0]),
        height=int(size[1]),
        intrinsics=to_pixels @ camera.intrinsics @ axes.T,
        distortion=np.array([k1, k2, p1, p2, k3]),
        rotations=axes @ camera.rotations,
        positions=camera.positions,
    )
