"""A stretch of motion on one body, and the smooth noise from which invented motion is made."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import make_interp_spline

from footfall.core.lift.inputs import FLIP
from footfall.core.model.humanoid import BONES, CONTACTS, DEFAULT_HEIGHT, MIRROR
from footfall.core.model.skeleton import mirror_order
from studio.grounding import CONTACT_POINTS, stillness
from studio.trials import FPS

_SLOWEST_BELT = 0.3  # body heights a second


@dataclass(frozen=True)
class Performance:
    """Motion at `FPS`, in body heights."""

    offsets: np.ndarray  # (points, 3)
    points: np.ndarray  # (frames, points, 3)
    world: np.ndarray  # (frames, bones, 3, 3)
    contacts: np.ndarray  # (frames, CONTACTS)
    well_timed: bool

    def mirrored(self) -> "Performance":
        return replace(
            self,
            points=self.points[:, MIRROR] * FLIP,
            world=self.world[:, MIRROR[: len(BONES)]] * np.outer(FLIP, FLIP),
            contacts=self.contacts[:, mirror_order(CONTACTS)],
        )

    def on_a_treadmill(self) -> "Performance":
        """Without its travel, if it has any to speak of. Feet on the belt move, so they are no contacts."""
        path = self.points[:, 0] * [1, 1, 0]
        if np.linalg.norm(path[-1] - path[0]) * FPS / len(path) < _SLOWEST_BELT:
            return self
        points = self.points - np.linspace(path[0], path[-1], len(path))[:, None]
        contacts = self.contacts * stillness(DEFAULT_HEIGHT * points[:, CONTACT_POINTS])
        return replace(self, points=points, contacts=contacts)


def wander(rng: np.random.Generator, frames: int, shape: tuple[int, ...], period: float) -> np.ndarray:
    """Smooth noise (frames, *shape) of about unit size that changes every `period` frames."""
    knots = int(frames / period) + 4
    spline = make_interp_spline(np.arange(knots), rng.normal(size=(knots, *shape)), k=2, check_finite=False)
    return spline(rng.random() + np.arange(frames) / period)


def choose(rng: np.random.Generator, chances: dict[str, float]) -> str:
    """One of the keys."""
    return str(rng.choice(list(chances), p=list(chances.values())))
