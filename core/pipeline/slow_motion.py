"""Recognising slow motion: a body falls too slowly, and at the speed that mends that, its tempo is still human."""

import logging

import numpy as np

from ..base.signals import smooth
from ..model.anatomy import GRAVITY
from ..model.evidence import RATE, Evidence
from ..model.humanoid import LIMB_JOINTS
from ..model.skeleton import HUMAN
from ..solve.hops import find_hops

_LEAST_FACTOR = 1.8
_LEAST_FACTOR_FROM_ONE_HOP = 2.5  # a vault falls at a quarter of gravity too
_AGREEMENT = 1.4  # the factor within which all hops must agree with their median
_LEAST_RISE = 0.03  # body heights, of the lowest point while in the air
_QUICKEST_LIMB = 3.5  # body heights a second against the hips, which limbs stay under 95% of the time

_log = logging.getLogger(__name__)


def slow_motion_factor(evidence: Evidence, points: np.ndarray, metres: float) -> float:
    """How many times slower than life it plays, or 1. `points` (samples, points, 3) are in body heights."""
    if evidence.skeleton.kind != HUMAN:
        return 1
    factors = []
    for span in evidence.stretches():
        lowest = points[span, :, 2].min(1)
        for hop in find_hops(evidence[span], points[span]):
            factor = np.sqrt(GRAVITY / metres / hop.acceleration)
            if factor < _LEAST_FACTOR or np.ptp(lowest[hop.samples]) > _LEAST_RISE:
                factors.append(factor)
    if not factors:
        return 1
    factor = float(np.median(factors))
    agree = np.abs(np.log(np.divide(factors, factor))).max() < np.log(_AGREEMENT)
    least = _LEAST_FACTOR if len(factors) > 1 else _LEAST_FACTOR_FROM_ONE_HOP
    speed = _limb_speed(evidence)
    _log.debug("hops fall as if slowed by %s; limbs move at %.2f heights a second", np.round(factors, 1), speed)
    return round(factor, 1) if agree and factor > least and factor * speed < _QUICKEST_LIMB else 1


def _limb_speed(evidence: Evidence) -> float:
    joints = smooth(evidence.pose[:, evidence.skeleton.indices(LIMB_JOINTS)], 1)
    return float(np.quantile(RATE * np.linalg.norm(np.diff(joints, axis=0), axis=-1).max(1), 0.95))
