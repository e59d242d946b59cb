"""Bringing sideways and upside-down footage upright: the clip is turned, and all that follows sees upright pictures."""

import logging
from dataclasses import replace

from ...base.progress import Meter
from ...footage.way_up import guess_rotation
from ...model.camera import Camera
from ...model.clip import Clip
from ...model.observations import Observations
from ...model.turned_cameras import camera_for
from .observe import Request, observe

log = logging.getLogger(__name__)


def observe_upright(clip: Clip, camera: Camera | None, request: Request, meter: Meter) -> list[Observations]:
    """As `observe`, of the clip turned as the options say, or else so that its people stand upright.

    A levelled camera knows which way is up, so with one there is no guess.
    """
    options = request.options
    if options.rotate is not None:
        clip = clip.rotated(options.rotate)
    everybody = observe(clip, camera and camera_for(clip, camera), request, meter)
    if (camera and camera.levelled) or clip.rotate or options.rotate is not None:
        return everybody
    degrees = guess_rotation(clip, [one.view.body for one in everybody if one.view.body])
    if not degrees:
        return everybody
    log.info("%s: observing again, turned clockwise by %d degrees", clip.path, degrees)
    note = f"the footage was turned {degrees} degrees clockwise to stand the person up; --rotate 0 leaves it as it is"
    clip = clip.rotated(degrees)
    everybody = observe(clip, camera and camera_for(clip, camera), request, meter)
    return [replace(one, notes=(*one.notes, note)) for one in everybody]
