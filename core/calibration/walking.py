"""A new camera for footage in which only the motion engine sees anybody. Its lens is the usual one, or a pan's."""

import numpy as np

from ..base.geometry import UP, looking
from ..model.camera import Camera, ideal_camera
from ..model.clip import Clip
from ..model.scenery import Scenery
from ..motion_engine.engine import Passage
from .camera_motion import find_motion
from .edges import Edges
from .estimate import FORWARD, USUAL_FOCAL

_PITCH_DOUBT = np.radians(8)
_RISE, _RISE_DOUBT = 0.75, 0.4  # of a camera over the floor, in the walker's heights
_FOOT_DOUBT, _MOST_FEET = 0.04, 6  # in their heights; more samples than these add no certainty


def camera_for_walker(clip: Clip, passages: list[Passage], scenery: Scenery, side_on: bool) -> tuple[Camera, bool]:
    """A level camera at the origin, and whether its motion is known. If not, it is taken to keep beside the walker."""
    times = np.concatenate([passage.features.times[:, 0] for passage in passages])
    ends = np.concatenate([passage.ends for passage in passages])
    widths = passages[0].aspect * np.ptp(ends[..., 1], axis=1)
    scenery = scenery.without(times, ends + widths[:, None, None] * [[-0.5, 0], [0.5, 0]])
    usual_focal = USUAL_FOCAL * max(scenery.filmed_size(clip))
    motion = find_motion(scenery, clip, usual_focal)
    focal = motion.focal or usual_focal
    steady = not (motion.travels or (motion.turns and side_on))

    def pitched(pitch: float) -> Camera:
        rotation = looking(FORWARD + np.tan(pitch) * UP)
        return motion.camera(focal, rotation) if steady else ideal_camera(clip, focal, rotation)

    by_edges = Edges(scenery, pitched(0), clip.fps).upright_near(UP, _PITCH_DOUBT)[1]
    top, bottom = np.arcsin(pitched(0).rays(ends, times * clip.fps)[..., 2]).T
    # Feet on one floor lie below the horizon by the camera's height times the walker's size in the picture.
    sizes = top - bottom
    worth = np.sqrt(_MOST_FEET / len(sizes)) / (_FOOT_DOUBT * sizes.mean())
    rows = np.r_[worth * np.c_[np.ones_like(sizes), sizes], np.diag([2 / _PITCH_DOUBT, 1 / _RISE_DOUBT])]
    targets = np.r_[-worth * bottom, 2 * by_edges / _PITCH_DOUBT, _RISE / _RISE_DOUBT]
    return pitched(np.linalg.lstsq(rows, targets, rcond=None)[0][0]), steady
