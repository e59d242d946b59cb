"""Operations along time, which is always the first axis."""

import numpy as np
from scipy.ndimage import gaussian_filter1d


def interpolate(at: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Linear interpolation that holds the first and last values."""
    position = np.interp(at, times, np.arange(len(times)))
    before = position.astype(int)
    share = (position - before).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] * (1 - share) + values[np.minimum(before + 1, len(times) - 1)] * share


def resample(at: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Interpolation onto even steps that averages where the values are denser than the steps."""
    density = (at[1] - at[0]) / np.median(np.diff(times)) if len(times) > 1 else 1
    return interpolate(at, times, smooth(values, 0.35 * density) if density > 1.4 else values)


def fill_gaps(times: np.ndarray, values: np.ndarray, known: np.ndarray) -> np.ndarray:
    return interpolate(times, times[known], values[known])


def smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    return gaussian_filter1d(values, sigma, axis=0, mode="nearest", truncate=3)


def change(values: np.ndarray) -> np.ndarray:
    """The central difference for each step."""
    return np.gradient(values, axis=0) if len(values) > 1 else np.zeros_like(values)


def runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each stretch that is true."""
    edges = np.flatnonzero(np.diff(np.r_[False, flags, False])).tolist()
    return list(zip(edges[::2], edges[1::2]))


def without_sign_jumps(quaternions: np.ndarray) -> np.ndarray:
    """The same rotations, each in the hemisphere of the one before."""
    signs = np.where((quaternions[1:] * quaternions[:-1]).sum(-1, keepdims=True) < 0, -1, 1)
    return np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(signs, 0)])
