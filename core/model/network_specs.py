"""What the rest of Footfall must know of each pose network. It needs no weights, so a stored take can ask."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .humanoid import SIDES

_PAIRED = ("Eye", "Ear", "Arm", "ForeArm", "Hand", "Pinky", "Index", "UpLeg", "Leg", "Foot", "Heel", "Toe")
# The landmarks that every network must give. Those at joints have the name of the bone that starts there.
LANDMARKS = ("Nose", *(side + name for name in _PAIRED for side in SIDES))
_COARSE_SIDES = 120, 300  # pixels; from the second down to the first, a picture's short side costs sharpness


@dataclass(frozen=True)
class Thresholds:
    """On the mean sharpness of a body's landmarks, which each network measures on a scale of its own."""

    keep: float  # below it, the network has stayed on what the person left behind
    start: float  # starts a tracklet; trees and furniture stay below it
    human: float  # a person reaches it in a tenth of the pictures, and an animal does not
    trusted: float  # from here on the pose is believed
    clear: float  # from here on a figure is no shadow or reflection
    ghost: float  # below it, a body may have been fitted to parts of a clearer one
    reliable: float  # below it, limbs are often misplaced, and a second opinion is worth its time
    certain: float  # from here on, front and back are not confused


@dataclass(frozen=True)
class NetworkSpec:
    name: str
    landmarks: tuple[str, ...]  # in the order of its readings
    thresholds: Thresholds
    lift: str  # the name of the lift's weights that were trained on its mistakes
    coarsest_gain: float = 1.0  # by this factor its landmarks are less sharp in the coarsest pictures

    @cached_property
    def columns(self) -> list[int]:
        """Where its readings have each of `LANDMARKS`."""
        return [self.landmarks.index(name) for name in LANDMARKS]

    def coarse_gain(self, size: np.ndarray) -> float:
        """What sharpness is multiplied by before it meets the thresholds, in pictures of this `size` (2,)."""
        return float(np.interp(size.min(), _COARSE_SIDES, (self.coarsest_gain, 1)))


BLAZEPOSE_FULL = NetworkSpec(
    "blazepose_full",
    LANDMARKS,
    Thresholds(keep=0.27, start=0.45, human=0.5, trusted=0.58, clear=0.62, ghost=0.64, reliable=0.72, certain=0.79),
    lift="blazepose",
    coarsest_gain=1.25,
)
BLAZEPOSE_HEAVY = replace(BLAZEPOSE_FULL, name="blazepose_heavy")  # its readings come on the same scales
NETWORK_SPECS = {spec.name: spec for spec in (BLAZEPOSE_FULL, BLAZEPOSE_HEAVY)}
