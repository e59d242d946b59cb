"""A take: motion, with all that is needed to solve it again without the footage."""

from dataclasses import dataclass

import numpy as np

from .camera.model import Camera
from .camera.scenery import Scenery
from .clip import Clip
from .features import Features, Labels
from .landmarks.track import Track
from .motion import Motion
from .settings import Settings
from .signals import runs
from .skeleton import Skeleton
from .sparse.model import GaitModel


@dataclass(frozen=True)
class Observations:
    """What was seen in the footage, as it is stored: not mirrored back, and on its own clock."""

    clip: Clip
    frames: tuple[int, int]  # the first and last that were looked at, counting from 1
    track: Track | None  # None if the pose network saw nobody, or did not look
    camera: Camera | None  # the user's
    scenery: Scenery | None  # from which to estimate one otherwise
    features: Features | None = None  # where the motion engine looked
    gaits: tuple[GaitModel, ...] = ()  # what it looks for


@dataclass(frozen=True)
class Take:
    observations: Observations
    settings: Settings
    performer: Skeleton | None  # an earlier take's skeleton, used instead of a new one
    camera: Camera  # given or estimated
    motion: Motion  # one pose for each frame of the clip
    floor: float
    notes: tuple[str, ...]
    labels: Labels | None = None  # where the motion engine saw a gait

    @property
    def clip(self) -> Clip:
        return self.observations.clip

    def remarks(self) -> list[str]:
        """What the user should know, a line each."""
        lines = {
            "frames {} come from the motion engine": self.engines()["motion"],
            "weak at frames {}: the person is hidden, absent or unclear": self.weak_stretches(),
        }
        return [*self.notes, *(line.format(_listed(stretches)) for line, stretches in lines.items() if stretches)]

    def engines(self) -> dict[str, list[tuple[int, int]]]:
        """The start and stop frame, from 0, of each stretch that each engine saw."""
        by_motion = np.isfinite(self.motion.phase)
        return {"landmarks": runs(self.motion.confidence.any(1) & ~by_motion), "motion": runs(by_motion)}

    def weak_stretches(self) -> list[tuple[int, int]]:
        """Those of the motion, within the frames that were looked at."""
        first, last = self.observations.frames
        clipped = ((max(start, first - 1), min(stop, last)) for start, stop in self.motion.weak_stretches())
        return [(start, stop) for start, stop in clipped if stop - start > 0.1 * self.motion.fps]


def _listed(stretches: list[tuple[int, int]]) -> str:
    named = [f"{start + 1}-{stop}" for start, stop in stretches]
    return ", ".join(named[:8]) + (f" and {len(named) - 8} more stretches" if len(named) > 8 else "")
