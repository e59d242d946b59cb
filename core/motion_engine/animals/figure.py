"""A posed body as it lies in pictures. A position there is its column minus its row times i, so that up is up."""

from dataclasses import dataclass

import cv2
import numpy as np

from .body import CAPSULES

_SUBPIXEL_BITS = 3
_HALF_CIRCLE = np.exp(1j * np.linspace(0, np.pi, 7))  # the corners at each end of a capsule


@dataclass(frozen=True)
class Figure:
    positions: np.ndarray  # (..., nodes) in pixels
    radii: np.ndarray  # (..., nodes) in pixels

    def __getitem__(self, index: int | slice | np.ndarray) -> "Figure":
        return Figure(self.positions[index], self.radii[index])

    def flipped(self, columns: int) -> "Figure":
        return Figure(flipped_positions(self.positions, columns), self.radii)

    def drawn(self, shape: tuple[int, ...], chosen: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        """(pictures, rows, columns): where the `chosen` capsules of figures (pictures, nodes) cover the pictures."""
        ends = self.positions[:, CAPSULES[chosen]]  # (pictures, capsules, 2)
        radii = self.radii[:, CAPSULES[chosen]]
        along = ends[..., 1:] - ends[..., :1]
        half_circle = 1j * along / (abs(along) + 1e-9) * _HALF_CIRCLE
        inner = (radii - 0.5).clip(0)  # a polygon is drawn with its border
        caps = [ends[..., :1] + inner[..., :1] * half_circle, ends[..., 1:] - inner[..., 1:] * half_circle]
        polygons = np.rint(to_pixels(np.concatenate(caps, -1)) * 2**_SUBPIXEL_BITS).astype("i4")
        masks = np.zeros((len(polygons), *shape), np.uint8)
        for mask, own in zip(masks, polygons):
            for polygon in own:
                cv2.fillConvexPoly(mask, polygon, (1,), shift=_SUBPIXEL_BITS)
        return masks.view(bool)


def flipped_positions(positions: np.ndarray, columns: int) -> np.ndarray:
    """In pictures of this width that are flipped from left to right."""
    return columns - 1 - positions.conj()


def to_pixels(positions: np.ndarray) -> np.ndarray:
    """(..., 2) columns and rows."""
    return np.stack([positions.real, -positions.imag], -1)


def to_positions(pixels: np.ndarray) -> np.ndarray:
    """(...) positions, of columns and rows (..., 2)."""
    return pixels[..., 0] - 1j * pixels[..., 1]
