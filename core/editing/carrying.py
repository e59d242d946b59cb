"""Many points that go with one bone."""

import numpy as np

from ..base.products import product
from ..model.armature import Posing


def carried_points(posing: Posing, bone: int, points: np.ndarray) -> np.ndarray:
    """(frames, n, 3): where a bone takes points of the rest pose, which are (n, 3) or (frames, n, 3)."""
    levers = points - posing.armature.heads[bone]
    return posing.head(bone)[:, None] + product(levers, posing.rotation(bone).swapaxes(1, 2))
