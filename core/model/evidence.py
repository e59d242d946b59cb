"""What an engine believes about a body, and how firmly. It is all that the solve knows of the footage."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..base.geometry import UP, length
from .cuts import Cut, shot_numbers
from .skeleton import Skeleton

RATE = 30  # samples a second
WHOLLY_VISIBLE = 0.9  # the value of `Evidence.visible` from which a body counts as in plain view
_GUESSED_DEPTH_SIGMA = 0.04  # body heights
_FEWEST_SAMPLES = 3  # that the solve needs in a row
_SAMPLED = (
    *("times", "sources", "visible", "pose", "pose_sigma", "rotations"),
    *("velocity", "velocity_sigma", "contacts", "up", "phase"),
)


@dataclass(frozen=True)
class Rays:
    """Where one camera sees the body. An infinite sigma means that it does not."""

    directions: np.ndarray  # (samples, points, 3) unit vectors from the camera
    sigma: np.ndarray  # (samples, points) radians
    distance: np.ndarray  # (samples,) from the camera to the root
    distance_sigma: np.ndarray  # (samples,)

    def sigma_at_body(self) -> np.ndarray:
        """(samples, points): `sigma` as a length, at the body's distance."""
        return self.sigma * self.distance[:, None]

    def blinded(self) -> "Rays":
        """Of a camera that sees nothing."""
        return replace(self, sigma=self.sigma + np.inf, distance_sigma=self.distance_sigma + np.inf)

    def __getitem__(self, samples: slice | np.ndarray) -> "Rays":
        return Rays(*(values[samples] for values in vars(self).values()))


@dataclass(frozen=True)
class Evidence:
    """Samples at `RATE` in real time, with none during absences. Axes are the world's.

    Lengths are in body heights, as pictures do not show size. Each sigma is the error to expect.
    """

    skeleton: Skeleton
    contact_names: tuple[str, ...]
    views: tuple[Rays, ...]
    times: np.ndarray  # (samples,)
    sources: np.ndarray  # (samples,) the `Source` of each
    visible: np.ndarray  # (samples,) the share of the body that is in the picture; 0 in a gap
    pose: np.ndarray  # (samples, points, 3) from the root
    pose_sigma: np.ndarray  # (samples, points)
    rotations: np.ndarray  # (samples, bones, 3, 3) in the world
    velocity: np.ndarray  # (samples, 3) of the root, a second, since the sample before
    velocity_sigma: np.ndarray  # (samples,)
    contacts: np.ndarray  # (samples, contact_names) probabilities; -1 where the user rules one out
    up: np.ndarray  # (samples, 3) as the body's motion shows it
    phase: np.ndarray  # (samples,) of the gait, from 0 to 1; NaN where none is known
    cuts: tuple[Cut, ...] = ()

    @property
    def rays(self) -> Rays:
        """The first view's."""
        return self.views[0]

    def __getitem__(self, samples: slice | np.ndarray) -> "Evidence":
        views = tuple(rays[samples] for rays in self.views)
        return replace(self, views=views, **{name: getattr(self, name)[samples] for name in _SAMPLED})

    def from_camera(self) -> np.ndarray:
        """(samples, points, 3) from the first camera: each point on its ray, as far away as the pose puts it."""
        root = self.rays.directions[:, 0] * self.rays.distance[:, None]
        return self.rays.directions * length(self.pose + root[:, None])[..., None]

    def with_rays(self, view: int, rays: Rays) -> "Evidence":
        return replace(self, views=(*self.views[:view], rays, *self.views[view + 1 :]))

    def depth_guessed(self) -> np.ndarray:
        """(samples,): 1 where only the lift tells the first view's depth, and 0 where other views show it."""
        precision = np.zeros(len(self.times))
        for rays in self.views[1:]:
            across = np.linalg.norm(np.cross(rays.directions, self.rays.directions), axis=-1)
            precision += np.median(across / rays.sigma_at_body(), axis=1) ** 2
        return 1 / (1 + precision * _GUESSED_DEPTH_SIGMA**2)

    def turned(self, rotation: np.ndarray) -> "Evidence":
        """In a world that is turned by `rotation` (3, 3)."""
        return replace(
            self,
            views=tuple(replace(rays, directions=rays.directions @ rotation.T) for rays in self.views),
            pose=self.pose @ rotation.T,
            rotations=rotation @ self.rotations,
            velocity=self.velocity @ rotation.T,
            up=self.up @ rotation.T,
        )

    def without_scraps(self) -> "Evidence":
        """Without stretches that are too short to solve."""
        lengths = np.array([span.stop - span.start for span in self.stretches()])
        return self[np.repeat(lengths >= _FEWEST_SAMPLES, lengths)]

    def stretches(self) -> list[slice]:
        return stretches(self.times, 1.5 / RATE, self.cuts)


@dataclass(frozen=True)
class Placement:
    """How the evidence's body heights sit in the cameras' world."""

    height: float  # the person's, in that world's units
    floor: float  # its z
    metres: float  # the person's true height
    notes: tuple[str, ...] = ()  # for the user, on anything that had to be fitted

    def over_the_floor(self, places: np.ndarray) -> np.ndarray:
        """Places (..., 3) in the cameras' world, in body heights over a floor at z = 0."""
        return (places - UP * self.floor) / self.height

    def with_note(self, note: str) -> "Placement":
        return replace(self, notes=(*self.notes, note))


def joined(parts: list[Evidence]) -> Evidence:
    """In the order of time, with the first part's skeleton."""
    sampled: dict[str, Any] = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _SAMPLED}
    views = tuple(map(_joined_rays, zip(*(part.views for part in parts))))
    whole = replace(parts[0], views=views, **sampled)
    return whole if (np.diff(whole.times) > 0).all() else whole[whole.times.argsort()]


def stretches(times: np.ndarray, longest_gap: float, cuts: tuple[Cut, ...]) -> list[slice]:
    """The runs of `times` (samples,) that no cut and no longer gap breaks."""
    breaks = (np.diff(times) > longest_gap) | (np.diff(shot_numbers(times, cuts)) > 0)
    edges = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(times)]
    return [slice(start, stop) for start, stop in zip(edges, edges[1:])]


def _joined_rays(parts: tuple[Rays, ...]) -> Rays:
    return Rays(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))
