"""Operations along time, which is always the first axis."""

import numpy as np
import scipy

_DENSE = 1.4  # values for each new step, from which they are averaged
_ANTIALIASING = 0.35  # the sigma of that average, in new steps
_LONGEST_CURVE = 3.5  # new steps between two values; across a longer gap a curve could overshoot
_SWAY_SECONDS = 0.45  # the sigma of a Gaussian that takes out the sway of steps


def interpolate(at: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Values (times, ...) at other times (at,), by linear interpolation that holds the first and last values."""
    position = np.interp(at, times, np.arange(len(times)))
    before = position.astype(int)
    share = (position - before).reshape(-1, *[1] * (values.ndim - 1))
    return values[before] * (1 - share) + values[np.minimum(before + 1, len(times) - 1)] * share


def curve_through(at: np.ndarray, times: np.ndarray, values: np.ndarray, longest: float = np.inf) -> np.ndarray:
    """Cubic interpolation that holds the first and last values. Over steps past `longest` it is straight."""
    straight = interpolate(at, times, values)
    if len(times) < 3:
        return straight
    position = np.interp(at, times, np.arange(len(times)))
    before = position.astype(int).clip(max=len(times) - 2)
    column = (-1, *[1] * (values.ndim - 1))
    share = (position - before).reshape(column)
    step = np.diff(times)[before].reshape(column)
    slopes = np.gradient(values, times, axis=0)
    chord = values[before + 1] - values[before]
    bend = (1 - share) * (step * slopes[before] - chord) - share * (step * slopes[before + 1] - chord)
    return straight + (step <= longest) * share * (1 - share) * bend


def resample(at: np.ndarray, times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Interpolation onto even steps that averages where the values are denser than the steps."""
    step = at[1] - at[0]
    density = step / np.median(np.diff(times)) if len(times) > 1 else 1
    if density > _DENSE:
        values = smooth(values, _ANTIALIASING * density)
    return curve_through(at, times, values, _LONGEST_CURVE * step)


def fill_gaps(times: np.ndarray, values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Values (times, ...), interpolated where they are not `known` (times,)."""
    return interpolate(times, times[known], values[known])


def smooth(values: np.ndarray, sigma: float) -> np.ndarray:
    """By a Gaussian, whose sigma is in steps."""
    return scipy.ndimage.gaussian_filter1d(values, sigma, axis=0, mode="nearest", truncate=3)


def running_median(values: np.ndarray, window: int) -> np.ndarray:
    """Of `values` (times,), over an odd number of steps. The first and last are repeated beyond the ends."""
    rows = (np.arange(len(values))[:, None] + np.arange(window) - window // 2).clip(0, len(values) - 1)
    return np.sort(values[rows])[:, window // 2]


def change(values: np.ndarray) -> np.ndarray:
    """The central difference for each step."""
    return np.gradient(values, axis=0) if len(values) > 1 else np.zeros_like(values)


def runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each stretch that is true."""
    edges = np.flatnonzero(np.diff(np.r_[False, flags, False])).tolist()
    return list(zip(edges[::2], edges[1::2]))


def without_sign_jumps(quaternions: np.ndarray) -> np.ndarray:
    """The same rotations (times, ..., 4), each in the hemisphere of the one before."""
    signs = np.where((quaternions[1:] * quaternions[:-1]).sum(-1, keepdims=True) < 0, -1, 1)
    return np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(signs, 0)])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Not SciPy's, which the first pictures would have to wait for."""
    return 1 / (1 + np.exp(-logits.clip(-60, 60)))


def travel(path: np.ndarray, fps: float) -> np.ndarray:
    """A path (frames, n) without the sway of single steps. Its ends continue straight, so they sway no more."""
    margin = int(2 * fps) + 1
    extended = np.pad(path, [(margin, margin), (0, 0)], "reflect", reflect_type="odd")
    return smooth(extended, _SWAY_SECONDS * fps)[margin:-margin]


def continuous_angles(angles: np.ndarray) -> np.ndarray:
    """A rotation has two sets of Euler angles (frames, ..., 3), in degrees. Take the nearer to the frame before."""
    other = angles * [1, -1, 1] + 180
    stay, switch = (abs((options[1:] - angles[:-1] + 180) % 360 - 180).sum(-1) for options in (angles, other))
    switched = np.cumsum(np.insert(switch < stay, 0, False, axis=0), 0) % 2
    return np.unwrap(np.where(switched[..., None], other, angles), period=360, axis=0)


def nearest(at: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each of `at`, the index of the nearest of the ascending `times`."""
    return np.rint(np.interp(at, times, np.arange(len(times)))).astype(int)


def weighted_mean(
    at: np.ndarray, times: np.ndarray, values: np.ndarray, scores: np.ndarray, sigma: float
) -> tuple[np.ndarray, np.ndarray]:
    """The Gaussian mean around each of `at` of uneven readings (times, n, size), by their scores (times, n).

    Also gives the mean score (at, n), which falls to 0 where no reading lies within about three sigma.
    """
    first, stop = np.searchsorted(times, [at - 4 * sigma, at + 4 * sigma])
    rows = first[:, None] + np.arange(max((stop - first).max(), 1))
    within = rows < stop[:, None]
    rows = rows.clip(max=len(times) - 1)
    kernel = within * np.exp(-0.5 * ((times[rows] - at[:, None]) / sigma) ** 2)
    weights = kernel[..., None] * scores[rows]
    total = weights.sum(1)
    mean = np.einsum("arn,arni->ani", weights, values[rows]) / (total[..., None] + 1e-9)
    return mean, total / np.maximum(kernel.sum(1, keepdims=True), np.exp(-(2.5**2) / 2))
