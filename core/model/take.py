"""A take: motion, with all that is needed to solve it again without the footage."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..base.signals import runs
from ..settings import Settings
from .camera import Camera
from .clip import Clip
from .features import Labels
from .fingers import with_fingers
from .motion import Motion
from .observations import Observations
from .skeleton import Skeleton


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
    fingers: np.ndarray | None = None  # (frames or 1, finger bones, 4) local quaternions; `motion` is the body alone

    @property
    def clip(self) -> Clip:
        return self.observations.clip

    @property
    def title(self) -> str:
        """What to call its armature, or its clip in an exported file."""
        seen = self.observations
        return seen.name or self.clip.path.stem + f" person {seen.person}" * (seen.person > 1)

    def whole_motion(self) -> Motion:
        return self.motion if self.fingers is None else with_fingers(self.motion, self.fingers)

    def cut_frames(self) -> list[int]:
        """The first frame, from 1, after each cut."""
        first, last = self.observations.frames
        frames = (int(np.ceil((cut.time - 1e-3) * self.clip.fps)) + 1 for cut in self.observations.cuts)
        return [frame for frame in frames if first < frame <= last]

    def shots(self) -> dict[int, "Take"]:
        """By their numbers from 1, those in which the person is seen. Each keeps only its own observations."""
        (first, last), fps, shots = self.observations.frames, self.clip.fps, {}
        for number, (start, stop) in enumerate(pairwise([first, *self.cut_frames(), last + 1]), 1):
            if self.motion.confidence[start - 1 : stop - 1].any():
                seen = self.observations.during((start - 1) / fps - 1e-3, (stop - 1) / fps - 1e-3)
                corrections = seen.corrections.outside(0, start - 1).outside(stop, self.clip.frame_count)
                seen = replace(
                    seen, frames=(start, stop - 1), corrections=corrections, camera=self.camera, scenery=None
                )
                shots[number] = replace(self, observations=seen)
        return shots

    def remarks(self) -> list[str]:
        """What the user should know, a line each."""
        lines = {
            "frames {} come from the motion engine": self.engines()["motion"],
            "weak at frames {}: the person is hidden, absent or unclear": self.weak_stretches(),
        }
        found = [line.format(_listed([f"{a + 1}-{b}" for a, b in spans])) for line, spans in lines.items() if spans]
        if cuts := self.cut_frames():
            found.append(f"cuts before frames {_listed(list(map(str, cuts)))}")
        return [*self.observations.notes, *self.notes, *found]

    def engines(self) -> dict[str, list[tuple[int, int]]]:
        """The start and stop frame, from 0, of each stretch that each engine saw."""
        by_motion = np.isfinite(self.motion.phase)
        return {"landmarks": runs(self.motion.confidence.any(1) & ~by_motion), "motion": runs(by_motion)}

    def weak_stretches(self) -> list[tuple[int, int]]:
        """Those of the motion, within the frames that were looked at."""
        first, last = self.observations.frames
        clipped = ((max(start, first - 1), min(stop, last)) for start, stop in self.motion.weak_stretches())
        return [(start, stop) for start, stop in clipped if stop - start > 0.1 * self.motion.fps]


def _listed(named: list[str]) -> str:
    return ", ".join(named[:8]) + (f" and {len(named) - 8} more" if len(named) > 8 else "")
