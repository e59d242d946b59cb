"""What an audience notices in a face, and an average does not give: true rest, full blinks, and lips that meet."""

import numpy as np
import scipy

from ..model.face_shapes import BLINKS, LOOKS, SHAPES, columns, gaze, looks
from ..model.motion import Channels
from ..settings import Settings
from .reading import Reading

_MOST_AT_REST = 0.7  # of a shape in the neutral frame; more is a slip, such as a blink
_CALM_SHARE = 0.2  # of the pictures
_LOW_SHARE = 0.3  # a shape rests no higher than in so many of them, as the calmest may hold a subtle expression
_HALVES = (  # of the face, without the gaze
    columns(name for name in SHAPES if name.startswith(("eye", "brow")) and name not in LOOKS),
    columns(name for name in SHAPES if not name.startswith(("eye", "brow"))),
)
_PLAIN = "jawOpen", "mouthClose", "mouthSmile", "mouthLowerDown", "mouthUpperUp"  # these look alike on anybody
_MOST_UNNAMED = np.array([0.05 if name.startswith(_PLAIN) else 0.25 for name in SHAPES])  # where no frame is named
_BLINKS = columns(BLINKS)
_WIDE = columns(["eyeWideLeft", "eyeWideRight"])
_TONGUE = columns(["tongueOut"])  # no point of the mesh is on it

_LID_CURVE = (0, 0.4, 0.72), (0, 0.4, 1)  # from the model's blink to ours: nearly shut is shut
_LIDS_TOGETHER = 0.15, 0.35  # the difference between the lids up to which they move as one, and from which it is a wink
_OPEN_EYE_SHARE = 0.5  # of what is read on it in a wink
_BLINK_SECONDS = 0.3  # the longest
_BLINK_DROPS = 0.25, 0.4  # from the first a quick drop of the lids may be a blink, and from the second it is
_GAZE_BIAS = np.radians(9)  # by which the shape of somebody's lids can make them seem to look up or down

_LIP_GAPS = 0.012, 0.04  # in the units of `normalised`: up to the first the lips touch, and from the second they do not
_JAW_PER_GAP = 1.0  # a wider gap needs at least so much of the jaw left open; all of it gives a gap of 0.6
_JAW_OPEN, _MOUTH_CLOSE = columns(["jawOpen", "mouthClose"])
_PARTING = [column for column, name in enumerate(SHAPES) if name.startswith(("mouthLowerDown", "mouthUpperUp"))]


def polished(reading: Reading, neutral: np.ndarray, step: float) -> np.ndarray:
    """The weights (pictures, SHAPES), for pictures that are `step` seconds apart.

    `neutral` (pictures,) flags any that the user says are at rest.
    """
    weights = reading.weights.clip(0, 1)
    rest = _at_rest(weights, neutral)
    weights = ((weights - rest) / (1 - rest)).clip(0)
    weights[:, _TONGUE] = 0
    weights[:, _BLINKS] = _lids(weights[:, _BLINKS], step)
    weights[:, _WIDE] *= 1 - weights[:, _BLINKS]
    weights[:, columns(LOOKS)] = looks(_gaze(weights, reading.rotations))
    _close_lips(weights, reading.lip_gaps)
    return weights


def with_strengths(weights: np.ndarray, settings: Settings) -> np.ndarray:
    """`weights` (frames, SHAPES), scaled for the mouth, the eyes and the brows. Lids that are shut stay shut."""
    strengths = np.full(len(SHAPES), settings.mouth_strength, float)
    strengths[np.char.startswith(SHAPES, "eye")] = settings.eye_strength
    strengths[np.char.startswith(SHAPES, "brow")] = settings.brow_strength
    scaled = weights * strengths
    shut = weights[:, _BLINKS] ** 2
    scaled[:, _BLINKS] += shut * (weights - scaled)[:, _BLINKS]
    return scaled.clip(0, 1)


def _at_rest(weights: np.ndarray, neutral: np.ndarray) -> np.ndarray:
    """(SHAPES,): what the model reads on the neutral face. Unless that is named, it is each half's calmest moments."""
    rest = np.zeros(len(SHAPES))
    for half in _HALVES:
        if neutral.any():
            rest[half] = weights[neutral][:, half].max(0).clip(max=_MOST_AT_REST)
        else:
            activity = weights[:, half].sum(1)
            calmest = weights[activity <= np.quantile(activity, _CALM_SHARE)]
            rest[half] = np.min([calmest.mean(0), np.quantile(weights, _LOW_SHARE, axis=0), _MOST_UNNAMED], 0)[half]
    return rest


def _lids(lids: np.ndarray, step: float) -> np.ndarray:
    """The blinks (pictures, 2) that the model's stand for. It reads shut eyes as only two thirds shut."""
    winking = np.interp(np.ptp(lids, axis=1), _LIDS_TOGETHER, (0, 1))[:, None]
    in_a_wink = np.where(lids < lids.max(1, keepdims=True), _OPEN_EYE_SHARE * lids, lids)
    lids = winking * in_a_wink + (1 - winking) * lids.mean(1, keepdims=True)

    # Both lids dropping and rising at once is a blink, though blur and the frame rate may hide its depth.
    both = lids.min(1)
    reach = max(round(_BLINK_SECONDS / step), 1)
    usual = scipy.ndimage.median_filter(both, 2 * reach + 1, mode="mirror")
    drop = (both - usual).clip(0)
    deepest = scipy.ndimage.maximum_filter1d(drop, reach + 1)
    blinks = usual + np.interp(deepest, _BLINK_DROPS, (0, 1)) * (1 - usual) * drop / (deepest + 1e-6)
    return np.maximum(np.interp(lids, *_LID_CURVE), np.where(drop > 0, blinks, 0)[:, None])


def _gaze(weights: np.ndarray, rotations: np.ndarray) -> np.ndarray:
    """Radians (pictures, 2, 2) as from `gaze`, with both eyes together. `rotations` are a `Reading`'s.

    Within that bias of the lids, people are taken to look level or at the camera for most of the time.
    """
    angles = gaze(Channels(SHAPES, weights)).mean(1)
    usual = np.median(angles[:, 1])
    at_camera = np.median(np.arcsin(-rotations[:, 2, 2].clip(-1, 1)))
    likely = np.median([0, at_camera, usual])
    angles[:, 1] += np.clip(likely - usual, -_GAZE_BIAS, _GAZE_BIAS)
    return np.stack([angles, angles], 1)


def _close_lips(weights: np.ndarray, gaps: np.ndarray) -> None:
    """In ARKit, lips meet over an open jaw when `mouthClose` equals `jawOpen`. More would make them cross."""
    touching = np.interp(gaps, _LIP_GAPS, (1, 0))
    apart = (gaps - _LIP_GAPS[1]).clip(0) * _JAW_PER_GAP
    jaw = weights[:, _JAW_OPEN]
    weights[:, _MOUTH_CLOSE] = weights[:, _MOUTH_CLOSE].clip(touching * jaw, np.maximum(jaw - apart, 0))
    weights[:, _PARTING] *= 1 - touching[:, None]
