"""What an engine believes about a body, and how firmly. It is all that the solve knows of the footage."""

from dataclasses import dataclass, fields, replace

import numpy as np

from .cuts import Cut, shot_numbers
from .skeleton import Skeleton

RATE = 30  # samples a second


@dataclass(frozen=True)
class Evidence:
    """Samples at `RATE` in true time, with none during absences. Axes are the world's.

    Lengths are in body heights, as pictures do not show size. Each spread is the error to expect.
    """

    skeleton: Skeleton
    contact_names: tuple[str, ...]
    times: np.ndarray  # (samples,)
    seen: np.ndarray  # (samples,) the share of the body that is in the picture; 0 in a gap
    pose: np.ndarray  # (samples, points, 3) from the root
    pose_spread: np.ndarray  # (samples, points)
    rays: np.ndarray  # (samples, points, 3) unit directions from the camera
    ray_spread: np.ndarray  # (samples, points) radians
    rotations: np.ndarray  # (samples, bones, 3, 3) in the world
    distance: np.ndarray  # (samples,) from the camera to the root
    distance_spread: np.ndarray
    velocity: np.ndarray  # (samples, 3) of the root, a second, since the sample before
    velocity_spread: np.ndarray  # (samples,)
    contacts: np.ndarray  # (samples, contact_names) probabilities; -1 where the user rules one out
    up: np.ndarray  # (samples, 3) as the body's motion shows it
    phase: np.ndarray  # (samples,) of the gait, from 0 to 1, where the motion engine saw one; NaN elsewhere
    cuts: tuple[Cut, ...] = ()

    def __getitem__(self, samples: slice | np.ndarray) -> "Evidence":
        return replace(self, **{name: getattr(self, name)[samples] for name in _SAMPLED})

    def from_camera(self) -> np.ndarray:
        """(samples, points, 3): each point on its ray, as far away as the pose puts it."""
        placed = self.pose + (self.rays[:, 0] * self.distance[:, None])[:, None]
        return self.rays * np.linalg.norm(placed, axis=-1, keepdims=True)

    def without_scraps(self) -> "Evidence":
        """Without stretches that are too short to solve."""
        lengths = np.array([span.stop - span.start for span in self.stretches()])
        return self[np.repeat(lengths >= 3, lengths)]

    def stretches(self) -> list[slice]:
        return stretches(self.times, 1.5 / RATE, self.cuts)


_SAMPLED = [field.name for field in fields(Evidence) if field.type is np.ndarray]


@dataclass(frozen=True)
class Placement:
    """How the evidence's body heights sit in the camera's world."""

    height: float  # the person's, in that world's units
    floor: float  # its z
    metres: float  # the person's true height
    notes: tuple[str, ...] = ()  # for the user, on anything that had to be fitted


def joined(parts: list[Evidence]) -> Evidence:
    """In the order of time, with the first one's skeleton."""
    whole = replace(parts[0], **{name: np.concatenate([getattr(part, name) for part in parts]) for name in _SAMPLED})
    return whole if (np.diff(whole.times) > 0).all() else whole[whole.times.argsort()]


def stretches(times: np.ndarray, longest_gap: float, cuts: tuple[Cut, ...]) -> list[slice]:
    breaks = (np.diff(times) > longest_gap) | (np.diff(shot_numbers(times, cuts)) > 0)
    edges = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(times)]
    return [slice(start, stop) for start, stop in zip(edges, edges[1:])]
