"""Everything that the cost terms may consult."""

from dataclasses import dataclass

import numpy as np

from ..model.evidence import Evidence
from ..settings import Settings
from .parameters import Rig


@dataclass(frozen=True)
class Problem:
    """One unbroken stretch. Lengths are in body heights, and the floor is at z = 0."""

    rig: Rig
    evidence: Evidence
    settings: Settings
    gravity: float  # in body heights a second squared
    cameras: np.ndarray  # (samples, 3)
    lifted: np.ndarray  # (samples, bones, 3, 3) the evidence's rotations, local
    planted: np.ndarray  # (samples, contacts) from 0 to 1
    on_floor: np.ndarray  # (samples, contacts) planted on the floor, and not on a stair or a bar
    flying: np.ndarray  # (samples,)
