"""A new camera for footage in which only the motion engine sees anybody. Its lens is the usual one, or a pan's."""

import numpy as np
from scipy.special import softmax

from ..base.geometry import UP, looking, unit
from ..model.camera import Camera, ideal_camera
from ..model.clip import Clip
from ..model.scenery import Scenery
from ..motion_engine.engine import Passage
from .camera_motion import find_motion
from .edges import Edges
from .estimate import FORWARD, USUAL_FOCAL

_PITCHES = np.radians(np.arange(-21, 21.1, 0.5))
_ROLLS = np.radians(np.arange(-6, 6.1, 0.25))
_TILT_SIGMA = np.radians(8)  # about a level camera
_PITCH_BY_EDGES_SIGMA = np.radians(4)
_CAMERA_HEIGHT = 0.75  # over the floor, in the walker's heights
_CAMERA_HEIGHT_SIGMA = 0.4
_FOOT_SIGMA = 0.04  # in the walker's heights
_MOST_FEET = 6  # more samples than these add no certainty


def camera_for_walker(clip: Clip, passages: list[Passage], scenery: Scenery, side_on: bool) -> tuple[Camera, bool]:
    """A level camera at the origin, and whether its motion is known. If not, it is taken to keep beside the walker."""
    times = np.concatenate([passage.features.times[:, 0] for passage in passages])
    ends = np.concatenate([passage.ends for passage in passages])  # (times, 2, 2) the walker's top and bottom
    widths = passages[0].aspect * np.ptp(ends[..., 1], axis=1)
    box_corners = ends + widths[:, None, None] * [[-0.5, 0], [0.5, 0]]
    scenery = scenery.without(times, box_corners)
    usual_focal = USUAL_FOCAL * max(scenery.filmed_size(clip))
    motion = find_motion(scenery, clip, usual_focal)
    focal = motion.focal or usual_focal
    steady = not (motion.travels or (motion.turns and side_on))

    def pitched(pitch: float) -> Camera:
        rotation = looking(FORWARD + np.tan(pitch) * UP)
        return motion.camera(focal, rotation) if steady else ideal_camera(clip, focal, rotation)

    level = pitched(0)
    ups = unit(np.stack(np.meshgrid(_ROLLS, _PITCHES, [1]), -1)[:, :, 0])  # (pitches, rolls, 3)
    scores = Edges(scenery, level, clip.fps, UP).upright_scores(ups) - (ups[..., :2] ** 2).sum(-1) / 2 / _TILT_SIGMA**2
    pitch_by_edges = softmax(scores).sum(1) @ _PITCHES
    tops, bottoms = np.arcsin(level.rays(ends, times * clip.fps)[..., 2]).T
    return pitched(_pitch(tops, bottoms, pitch_by_edges)), steady


def _pitch(tops: np.ndarray, bottoms: np.ndarray, pitch_by_edges: float) -> float:
    """From the walker's elevations (times,) in a level camera, by least squares for the pitch and the camera's height.

    Feet on one floor lie below the horizon by the camera's height times the walker's size in the picture.
    """
    sizes = tops - bottoms
    foot_sigma = _FOOT_SIGMA * sizes.mean() * np.sqrt(len(sizes) / _MOST_FEET)
    design = np.r_[np.c_[np.ones_like(sizes), sizes], np.eye(2)]
    targets = np.r_[-bottoms, pitch_by_edges, _CAMERA_HEIGHT]
    sigmas = np.r_[np.full(len(sizes), foot_sigma), _PITCH_BY_EDGES_SIGMA, _CAMERA_HEIGHT_SIGMA]
    pitch, _ = np.linalg.lstsq(design / sigmas[:, None], targets / sigmas, rcond=None)[0]
    return float(pitch)
