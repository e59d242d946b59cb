"""Following the corners of one key picture through later ones, whatever happens to the exposure."""

import cv2
import numpy as np

from ..model.scenery import FEWEST_CORNERS, STILL_PIXELS

CORNERS = 100
_UNDER_WAY = 0.3  # of the corners
_SPACING = 0.75  # of the distance between corners that lie on an even grid; so each stands for a like area
_QUALITY = 0.02  # of the strongest corner
_LEAST_CONTRAST = 1.5  # grey levels around a corner; less is noise
_LEAST_ROUNDNESS = 0.04  # of a patch's structure tensor: determinant over squared trace, which is at most 0.25
_NEIGHBOURHOOD = 41, 41  # pixels over which brightness and contrast are evened out
_EVEN_CONTRAST = 32  # grey levels
_PATCH = 15  # pixels across
_LEAST_CORRELATION = 0.8  # of a corner's patch with the one in its key


def evened(grey: np.ndarray) -> np.ndarray:
    """`grey` (rows, columns) with one brightness and contrast everywhere, so that fades and flashes change little."""
    detail = cv2.subtract(grey, cv2.boxFilter(grey, cv2.CV_32F, _NEIGHBOURHOOD), dtype=cv2.CV_32F)
    contrast = cv2.blur(abs(detail), _NEIGHBOURHOOD)
    contrast += 0.25 * cv2.mean(contrast)[0] + 0.1  # plain areas stay plain
    return cv2.add(cv2.divide(detail, contrast, scale=_EVEN_CONTRAST), 128, dtype=cv2.CV_8U)


class KeyPicture:
    """Its corners are sought in each later picture, also those that were hidden in between."""

    def __init__(self, grey: np.ndarray, bars: np.ndarray, before: "KeyPicture | None") -> None:
        """The corners of the key `before` that are still found go on. New ones fill the gaps inside the `bars` (2,)."""
        self._picture = evened(grey)
        inherited = before.pixels[before.found] if before else np.zeros((0, 2))
        self.corners = _chosen_corners(grey, self._picture, bars, inherited)  # (corners, 2)
        self.pixels: np.ndarray = (
            self.corners
        )  # (corners, 2) in the latest picture; a guess for those that are not found
        self.found: np.ndarray = np.ones(len(self.corners), bool)
        self._patches = _patches(self._picture, self.corners)
        self._velocity: np.ndarray = before._velocity if before else np.zeros(2)  # pixels a second

    def shifts(self) -> np.ndarray:
        """(found,) pixels from the key."""
        return np.linalg.norm(self.pixels - self.corners, axis=1)[self.found]

    def is_under_way(self) -> bool:
        """Whether so many corners have shifted that it may be the camera's doing. The others may be a caption's."""
        shifted = self.shifts() > STILL_PIXELS
        return bool(shifted.sum() >= max(FEWEST_CORNERS, _UNDER_WAY * len(shifted)))

    def follow_into(self, grey: np.ndarray, elapsed: float) -> None:
        """`elapsed` are the seconds since the latest picture."""
        if not len(self.corners):
            return
        picture = evened(grey)
        latest = self.pixels
        found_before = self.found
        guesses = (latest + self._velocity * elapsed).astype("f4")
        self.pixels, converged, _ = cv2.calcOpticalFlowPyrLK(
            self._picture, picture, self.corners, guesses.copy(), winSize=(16, 16), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        correlation = (self._patches * _patches(picture, self.pixels)).sum(1)
        self.found = (converged.ravel() > 0) & (correlation > _LEAST_CORRELATION)

        guides = self.found.copy()
        if self.is_under_way():
            guides[self.found] = self.shifts() > STILL_PIXELS
        if guides.any():
            guesses = self.corners + np.median((self.pixels - self.corners)[guides], axis=0)
        if (guides & found_before).any() and elapsed:
            self._velocity = np.median((self.pixels - latest)[guides & found_before], axis=0) / elapsed
        self.pixels = np.where(self.found[:, None], self.pixels, guesses)


def _chosen_corners(grey: np.ndarray, even: np.ndarray, bars: np.ndarray, inherited: np.ndarray) -> np.ndarray:
    size = np.array(grey.shape[::-1])
    spacing = _SPACING * float(np.sqrt(np.prod(size - 2 * bars) / CORNERS))
    low = bars + _PATCH // 2 + 1
    high = size - low
    free = np.zeros_like(grey)
    free[low[1] : high[1], low[0] : high[0]] = 1
    inherited = inherited[((inherited >= low) & (inherited < high)).all(1)]
    for x, y in inherited.astype(int).tolist():
        cv2.circle(free, (x, y), round(spacing), 0, cv2.FILLED)
    fresh = cv2.goodFeaturesToTrack(even, CORNERS, _QUALITY, spacing, mask=free & _off_edges(even))
    corners = inherited if fresh is None else np.r_[inherited, fresh[:, 0]]
    distinct = _samples(grey, corners).std(1) > _LEAST_CONTRAST
    return corners[distinct][:CORNERS].astype("f4")


def _off_edges(picture: np.ndarray) -> np.ndarray:
    """1 where a patch has gradients in both directions. The jags of a straight edge look like corners, but slide."""
    x, y = (gradient.astype("f4") for gradient in cv2.spatialGradient(picture))
    xx, xy, yy = (cv2.blur(product, (_PATCH, _PATCH)) for product in (x * x, x * y, y * y))
    return (xx * yy - xy**2 > _LEAST_ROUNDNESS * (xx + yy) ** 2).astype(np.uint8)


def _samples(picture: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(n, pixels of a patch) around `centres` (n, 2)."""
    if not len(centres):
        return np.zeros((0, _PATCH**2), "f4")
    offsets = np.indices((_PATCH, _PATCH)).reshape(2, -1).T - _PATCH // 2
    return cv2.remap(picture, (centres[:, None] + offsets).astype("f4"), None, cv2.INTER_LINEAR).astype("f4")


def _patches(picture: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Samples of mean 0 and length 1, whose dot products are correlations."""
    samples = _samples(picture, centres)
    samples -= samples.mean(1, keepdims=True)
    return samples / (np.linalg.norm(samples, axis=1, keepdims=True) + 1e-6)
