"""A take: motion, with all that is needed to solve it again without the footage."""

from dataclasses import dataclass

from .camera.model import Camera
from .camera.scenery import Scenery
from .clip import Clip
from .landmarks.track import Track
from .motion import Motion
from .settings import Settings
from .skeleton import Skeleton


@dataclass(frozen=True)
class Observations:
    """What was seen in the footage, as it is stored: not mirrored back, and on its own clock."""

    clip: Clip
    frames: tuple[int, int]  # the first and last that were looked at, counting from 1
    track: Track
    camera: Camera | None  # the user's
    scenery: Scenery | None  # from which to estimate one otherwise


@dataclass(frozen=True)
class Take:
    observations: Observations
    settings: Settings
    performer: Skeleton | None  # an earlier take's skeleton, used instead of a new one
    camera: Camera  # given or estimated
    motion: Motion  # one pose for each frame of the clip
    floor: float
    notes: tuple[str, ...]

    @property
    def clip(self) -> Clip:
        return self.observations.clip

    def remarks(self) -> list[str]:
        """What the user should know, a line each."""
        weak = [f"{start + 1}-{stop}" for start, stop in self.weak_stretches()]
        listed = ", ".join(weak[:8]) + (f" and {len(weak) - 8} more stretches" if len(weak) > 8 else "")
        return [*self.notes, *([f"weak at frames {listed}: the person is hidden, absent or unclear"] if weak else [])]

    def weak_stretches(self) -> list[tuple[int, int]]:
        """Those of the motion, within the frames that were looked at."""
        first, last = self.observations.frames
        clipped = ((max(start, first - 1), min(stop, last)) for start, stop in self.motion.weak_stretches())
        return [(start, stop) for start, stop in clipped if stop - start > 0.1 * self.motion.fps]
