"""Small patches of a moving figure, followed from picture to picture."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..base.geometry import flipped_pixels

_SAME_TIME = 1e-4  # seconds
_MAX_EXTRAPOLATION = 0.01  # as a share of a step


@dataclass(frozen=True)
class Features:
    """A *step* leads from one picture to the next. A slot holds one feature for as long as it can be followed."""

    times: np.ndarray  # (steps, 2) of both pictures
    pixels: np.ndarray  # (steps, slots, 2, 2) in both; NaN in an empty slot
    births: np.ndarray  # (steps, slots) the step in which each feature was found
    moving: np.ndarray  # (steps, slots) whether its motion is unlike the background's
    noise: np.ndarray  # (steps,) the tracking error on the background, in pixels

    def __getitem__(self, steps: slice) -> "Features":
        return Features(*(getattr(self, field.name)[steps] for field in fields(self)))

    def during(self, start: float, stop: float) -> "Features":
        return self[np.searchsorted(self.times[:, 0], start) : np.searchsorted(self.times[:, 1], stop)]

    def retimed(self, speed: float) -> "Features":
        return replace(self, times=self.times / speed)

    def mirrored(self, width: int) -> "Features":
        return replace(self, pixels=flipped_pixels(self.pixels, width))

    def between(self, start: np.ndarray, stop: np.ndarray) -> "Features":
        """The same features over other steps, from the times `start` (steps,) to `stop` (steps,)."""
        first = (np.searchsorted(self.times[:, 0], start + _SAME_TIME) - 1).clip(0)
        last = (np.searchsorted(self.times[:, 0], stop - _SAME_TIME) - 1).clip(0)
        pixels = np.stack([self._pixels_at(start, first), self._pixels_at(stop, last)], 2)
        unbroken = (self.births[first] == self.births[last]) & np.isfinite(pixels).all((2, 3))
        pixels[~unbroken] = np.nan
        return Features(
            times=np.c_[start, stop],
            pixels=pixels,
            births=self.births[first],
            moving=self.moving[first] & unbroken,
            noise=self.noise[first],
        )

    def _pixels_at(self, times: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """(n, slots, 2) at times (n,) within these steps (n,). NaN for a time that is outside its step."""
        share = ((times - self.times[steps, 0]) / np.ptp(self.times[steps], axis=1))[:, None, None]
        before, after = np.moveaxis(self.pixels[steps], 2, 0)
        within = (share > -_MAX_EXTRAPOLATION) & (share < 1 + _MAX_EXTRAPOLATION)
        return np.where(within, before + share * (after - before), np.nan)


@dataclass(frozen=True)
class Labels:
    """What features were found to ride on."""

    times: np.ndarray  # (steps,)
    pixels: np.ndarray  # (steps, slots, 2, 2) at both ends of each; NaN in an empty slot
    bones: np.ndarray  # (steps, slots) -1 for none


def joined_labels(parts: list[Labels]) -> Labels:
    return Labels(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Labels)))
