"""Finding the moments at which the whole body rises and falls again, at whatever speed the footage plays."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_opening

from ..base.signals import runs
from ..model.evidence import RATE, WHOLLY_VISIBLE, Evidence

_LONGEST = 4 * RATE + 1  # samples; enough for a jump in slow motion
_FEWEST_SAMPLES = 5
_LEAST_HEIGHT = 0.03  # body heights that the lower foot must rise
_LIFT_OFF = 0.25  # the share of that rise above which the body surely is in the air
_WORST_FIT = 0.1  # how far the centre of mass may stray from a parabola, as a share of its rise
_LEAST_RISE = 0.4  # of the centre of mass, as a share of the feet's
_GRIP_TRAVEL = 0.35  # a hand that moves less than this share of the centre's rise holds on to something


@dataclass(frozen=True)
class Hop:
    samples: slice  # in the air
    acceleration: float  # downward, of the centre of mass, in body heights a second squared


def find_hops(evidence: Evidence, points: np.ndarray) -> list[Hop]:
    """In one unbroken stretch, from a first guess of its points (samples, points, 3) in the world."""
    skeleton = evidence.skeleton
    contacts = np.array(skeleton.indices(evidence.contact_names))
    soles = skeleton.are_soles(evidence.contact_names)
    lowest = points[..., 2].min(1)
    clearance = lowest - grey_opening(lowest, (_LONGEST,), mode="nearest")
    centre = points[..., 2] @ skeleton.mass_shares()
    hops = []
    for start, stop in runs(clearance > _LEAST_HEIGHT / 2):
        height = clearance[start:stop].max()
        aloft = start + np.flatnonzero(clearance[start:stop] > _LIFT_OFF * height)
        span = slice(aloft[0], aloft[-1] + 1)
        if height < _LEAST_HEIGHT or len(aloft) < _FEWEST_SAMPLES or evidence.visible[span].min() < WHOLLY_VISIBLE:
            continue
        seconds = np.arange(span.stop - span.start) / RATE
        parabola = np.polyfit(seconds, centre[span], 2)
        rise = -parabola[0] * seconds[-1] ** 2 / 4
        stray = (np.polyval(parabola, seconds) - centre[span]).std()
        hands = np.linalg.norm(np.ptp(points[span][:, contacts[~soles]], axis=0), axis=-1)
        is_ballistic = rise > _LEAST_RISE * np.ptp(clearance[span]) and stray < _WORST_FIT * rise
        if is_ballistic and (hands > _GRIP_TRAVEL * rise).all():
            hops.append(Hop(span, float(-2 * parabola[0])))
    return hops
