"""Contacts in a fast run, which last only two or three samples, and which the lift mostly misses."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..base.geometry import unit
from ..base.signals import change, smooth
from ..model.evidence import RATE, Evidence
from ..model.humanoid import SIDES

_RUNNING = 1.2  # body heights a second
_STRIDE = 15  # samples; within so many, a running foot comes down once
_NEAR_ITS_LOWEST = 0.02  # body heights
_PUSHING = 0.5  # the share of the body's speed at which the foot goes backwards under it
_PROBABILITY = 0.85


def with_fast_footfalls(evidence: Evidence) -> Evidence:
    """A running foot is planted where it is at its lowest and goes backwards, if the lift has no contact near."""
    contacts = evidence.contacts.copy()
    for span in evidence.stretches():
        part = evidence[span]
        travel = smooth(part.velocity * [1, 1, 0], 3)
        speed = np.linalg.norm(travel, axis=1)
        rise = np.cumsum(part.velocity[:, 2] - smooth(part.velocity[:, 2], _STRIDE / 2)) / RATE
        for side in SIDES:
            toe = part.pose[:, part.skeleton.names.index(f"{side}ToeBase")]
            height = rise + toe[:, 2]
            is_low = height < minimum_filter1d(height, _STRIDE) + _NEAR_ITS_LOWEST
            is_pushing = -(RATE * change(toe) * unit(travel)).sum(1) > _PUSHING * speed
            is_stretched = toe[:, 2] < part.pose[..., 2].min(1) + _NEAR_ITS_LOWEST
            column = part.contact_names.index(f"{side}ToeBase")
            is_missed = maximum_filter1d(part.contacts[:, column], _STRIDE // 2) < _PROBABILITY
            found = (speed > _RUNNING) & is_low & is_pushing & is_stretched & is_missed & (part.visible > 0.9)
            contacts[span, column] = np.maximum(contacts[span, column], _PROBABILITY * found)
    return replace(evidence, contacts=contacts)
