"""Small patches of a moving figure, followed from picture to picture."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ..base.geometry import flipped_pixels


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
        """The same features over other steps."""
        first = (np.searchsorted(self.times[:, 0], start + 1e-4) - 1).clip(0)
        last = (np.searchsorted(self.times[:, 0], stop - 1e-4) - 1).clip(0)

        def at(times: np.ndarray, steps: np.ndarray) -> np.ndarray:
            share = ((times - self.times[steps, 0]) / np.ptp(self.times[steps], axis=1))[:, None, None]
            before, after = np.moveaxis(self.pixels[steps], 2, 0)
            return np.where(abs(share - 0.5) < 0.51, before + share * (after - before), np.nan)

        pixels = np.stack([at(start, first), at(stop, last)], 2)
        whole = (self.births[first] == self.births[last]) & np.isfinite(pixels).all((2, 3))
        pixels[~whole] = np.nan
        return Features(np.c_[start, stop], pixels, self.births[first], self.moving[first] & whole, self.noise[first])


@dataclass(frozen=True)
class Labels:
    """What features were found to ride on."""

    times: np.ndarray  # (steps,)
    pixels: np.ndarray  # (steps, slots, 2, 2) at both ends of each; NaN in an empty slot
    bones: np.ndarray  # (steps, slots) -1 for none


def joined_labels(parts: list[Labels]) -> Labels:
    return Labels(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Labels)))
