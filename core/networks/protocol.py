"""The seam between tracking and whichever network looks at the pictures.

A *focus* says where a person is, as two pixels (2, 2): the middle of the hips, and a point beyond the head on a
circle that holds the whole body.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from ..model.keypoints import PER_LANDMARK, Keypoints
from ..model.network_specs import NetworkSpec

CROP_MARGIN = 1.25  # the square that is looked at is this much larger than the focus's circle


@dataclass(frozen=True)
class Reading:
    """What the network made of one person in one picture."""

    presence: float  # 0 to 1: that there is a person at all
    focus: np.ndarray  # (2, 2) where it would rather have looked
    pixels: np.ndarray  # (landmarks, 2) in the order of its network's spec
    visibility: np.ndarray  # (landmarks,) this and the next two as in `Keypoints`
    sharpness: np.ndarray
    depth: np.ndarray
    square: np.ndarray | None = None  # (side, side, 3) RGB: what was looked at; not kept for long
    to_picture: np.ndarray | None = None  # (2, 3) from that square's pixels
    outline: np.ndarray | None = None  # from 0 to 1 on the person, over that square

    def select(self, columns: Sequence[int]) -> "Reading":
        """These landmarks, in this order."""
        return replace(self, **{name: getattr(self, name)[columns] for name in PER_LANDMARK})

    def without_images(self) -> "Reading":
        return Reading(self.presence, self.focus, self.pixels, self.visibility, self.sharpness, self.depth)


class Image(Protocol):
    """What a network needs of a `footage.Picture`."""

    def square(self, to_picture: np.ndarray, side: int, black_outside: bool = False) -> np.ndarray:
        """(side, side, 3) RGB bytes."""
        ...


class Landmarker(Protocol):
    """Any threads may call at once."""

    spec: NetworkSpec

    def read(self, picture: Image, focus: np.ndarray) -> Reading:
        """The person at this `focus` (2, 2)."""
        ...


class PoseNetwork(Landmarker, Protocol):
    """One that also finds people."""

    def detect(self, picture: Image, centre: np.ndarray, size: float) -> list[np.ndarray]:
        """The focus of each person who fills a good part of this square."""
        ...


def focus_radius(focus: np.ndarray) -> float:
    """In pixels: a little over half the height of somebody who stands."""
    return float(np.hypot(*(focus[1] - focus[0])))


def keypoints_of(spec: NetworkSpec, times: Sequence[float], readings: Sequence[Reading]) -> Keypoints:
    """One row for each reading, with no picture missed."""
    columns: dict[str, Any] = {
        name: np.array([getattr(reading, name) for reading in readings]) for name in PER_LANDMARK
    }
    return Keypoints(spec.name, spec.landmarks, np.array(times), missed=np.zeros(0), cuts=(), **columns)
