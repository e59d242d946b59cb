"""Who a viewer would take for the main performer. Lengths are in radii of a person's focus."""

import numpy as np

from ..base.signals import interpolate, smooth
from ..model.humanoid import SIDES
from ..model.keypoints import inside_picture
from ..model.network_specs import LANDMARKS
from .detections import Detection

_LIMBS = [LANDMARKS.index(side + name) for side in SIDES for name in ("ForeArm", "Hand", "Leg", "Foot")]
_RATE = 15  # samples a second, at which everybody's activity is measured
_JITTER_SIGMA = 1.0  # samples, of the smoothing that takes out the network's own tremble
_IDLE_ACTIVITY = 0.15  # radii a second with which somebody is credited for just being there
_MOST_ACTIVITY = 0.8  # radii a second; beyond it, speed makes nobody more important
_EDGE_WEIGHT = 0.3  # of somebody at the picture's edge, against 1 in its middle
_CLOSE_UP_WEIGHT = 4.0  # of somebody on whom the picture is framed
_CLOSE_UP_RADII = (
    0.45,
    0.65,
)  # picture heights: from a whole body that fills the picture, to half of one
_CLOSE_UP_OFF_CENTRE = 0.27, 0.4  # picture widths: from a framed person, to a shoulder in the foreground
_SCORE_POWER = 2.5


def prominence(tracklets: list[list[Detection]], size: np.ndarray) -> float:
    """How much a person does, summed over time, in pictures whose width and height are `size` (2,).

    It counts more if they are large and near the middle, so a speaker in close-up outweighs whoever passes behind.
    """
    return sum((own[-1].time - own[0].time + 1 / _RATE) * prominence_rate(own, size) for own in tracklets)


def prominence_rate(detections: list[Detection], size: np.ndarray) -> float:
    """For each second of one tracklet."""
    activity = _IDLE_ACTIVITY + min(_activity(detections, size), _MOST_ACTIVITY)
    return float(activity * _framing(detections, size) * _solidity(detections))


def _framing(detections: list[Detection], size: np.ndarray) -> float:
    """How much the camera makes of a person."""
    radius = min(np.median([one.radius for one in detections]) / size[1], 1)
    off_centre = np.mean([abs(one.focus[0, 0] / size[0] - 0.5) for one in detections])
    centrality = np.interp(off_centre, (0, 0.5), (1, _EDGE_WEIGHT))
    close_up = np.interp(radius, _CLOSE_UP_RADII, (0, 1)) * np.interp(off_centre, _CLOSE_UP_OFF_CENTRE, (1, 0))
    return float(radius * centrality * _CLOSE_UP_WEIGHT**close_up)


def _activity(detections: list[Detection], size: np.ndarray) -> float:
    """The mean speed of the elbows, wrists, knees and ankles that show, around the hips, in radii a second."""
    times = np.array([one.time for one in detections])
    samples = np.arange(times[0], times[-1], 1 / _RATE)
    if len(samples) < 2:
        return 0
    limbs = np.array([one.pixels[_LIMBS] - one.focus[0] for one in detections])
    limbs /= np.median([one.radius for one in detections])
    shown = np.array([one.reading.visibility * inside_picture(one.pixels, size) for one in detections])[:, _LIMBS]
    steps = np.diff(smooth(interpolate(samples, times, limbs), _JITTER_SIGMA), axis=0)
    weights = interpolate(samples[1:], times, shown)
    speeds = _RATE * np.linalg.norm(steps, axis=-1)
    return float((weights * speeds).sum() / (weights.sum() + len(samples)))  # one limb alone is not all of a person


def _solidity(detections: list[Detection]) -> float:
    """Less than 1 for a figure so vague that it may be a shadow or a ghost. Being easy to see earns no more than 1."""
    thresholds = detections[0].spec.thresholds
    score = min(float(np.median([one.score for one in detections])), thresholds.ghost)
    return float((score - thresholds.keep) / (thresholds.ghost - thresholds.keep)) ** _SCORE_POWER
