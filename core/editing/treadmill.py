"""Motion that stays in place, as on a treadmill."""

import numpy as np


def belt_velocity(steps: np.ndarray) -> np.ndarray:
    """(3,): how far the floor moves in a frame, from the steps (n, 3) that points make while they rest on it."""
    return np.median(steps, axis=0) * [1, 1, 0] if len(steps) else np.zeros(3)
