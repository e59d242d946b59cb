"""Whether a take lies on the person in the picture, as a reference's 2D joints show the person."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from .body import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS

_SCORED = np.r_[KNEES, ANKLES, ELBOWS, WRISTS]  # networks disagree on where hips and shoulders are
_ANKLE_TO_SHOULDER = 1350  # mm along an ordinary body
_SIZE_SMOOTHING = 15  # frames
_LEAST_CONFIDENCE = 0.7
_OFF = 100  # mm


def measure(pixels: np.ndarray, reference: np.ndarray, confidence: np.ndarray) -> dict[str, float]:
    """Pixels are (frames, LIMB_JOINTS, 2), and the reference's confidence (frames, LIMB_JOINTS)."""
    chain = np.stack([reference[:, joints] for joints in (ANKLES, KNEES, HIPS, SHOULDERS)])
    length = np.linalg.norm(np.diff(chain, axis=0), axis=-1).sum(0).mean(1)
    mm_a_pixel = _ANKLE_TO_SHOULDER / gaussian_filter1d(length, _SIZE_SMOOTHING)
    errors = np.linalg.norm(pixels - reference, axis=-1) * mm_a_pixel[:, None]
    errors = errors[:, _SCORED][confidence[:, _SCORED] > _LEAST_CONFIDENCE]
    return {"lineup_mm": float(errors.mean()), "off_pct": 100 * float((errors > _OFF).mean())}
