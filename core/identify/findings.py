"""The walks in some videos, and the choice of a walker. A video that has none, or cannot be read, stops no other."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np

from ..base.errors import FootfallError
from ..base.worker import report_progress, report_refusal
from ..footage import open_clip
from ..formats.archive import Archive
from ..formats.schema import INT, TEXT, Array, Items, Nullable, Record
from ..formats.stored.footage import CLIP
from ..model.clip import Clip
from .extract import LocatedWalk
from .stored import WALK
from .walk import WalkSample
from .walkers import find_walks

_THIRDS = "left", "middle", "right"  # of the picture

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VideoWalks:
    video: str  # as it was given
    clip: Clip | None
    all_located: tuple[LocatedWalk, ...] = ()  # everybody's walks
    refusal: str = ""  # why it cannot be read
    person: int = 1  # the chosen walker

    @property
    def located(self) -> list[LocatedWalk]:
        """The chosen walker's."""
        return self._located_of(self.person)

    @property
    def walks(self) -> list[WalkSample]:
        return self.walks_of(self.person)

    @property
    def walkers(self) -> list[int]:
        return sorted({one.person for one in self.all_located})

    @property
    def has_others(self) -> bool:
        """Whether anybody but the main performer walks."""
        return self.walkers not in ([], [1])

    @property
    def error(self) -> str:
        """Why the chosen walker has no walks, or nothing."""
        if self.located:
            return ""
        if self.all_located:
            return f"{self.video}: no walk of person {self.person} found; {self.describe_walkers()}"
        return self.refusal or f"{self.video}: no walk found"

    def walks_of(self, number: int) -> list[WalkSample]:
        return [one.walk for one in self._located_of(number)]

    def frames_of(self, number: int) -> tuple[int, int]:
        """The first and last in which this person walks, counted from 1."""
        assert self.clip
        own = self._located_of(number)
        first, last = (round(time * self.clip.fps) + 1 for time in (own[0].times[0], own[-1].times[-1]))
        return first, last

    def together(self, number: int, other: int) -> bool:
        """Whether these two ever walk at the same time."""
        pairs = product(self._located_of(number), self._located_of(other))
        return any(a.times[0] < b.times[-1] and b.times[0] < a.times[-1] for a, b in pairs)

    def describe_walker(self, number: int) -> str:
        assert self.clip
        first, last = self.frames_of(number)
        across = self._located_of(number)[0].to_picture[0, 0, 2] / self.clip.width
        start = _THIRDS[int(np.clip(len(_THIRDS) * across, 0, len(_THIRDS) - 1))]
        return f"person {number} walks in frames {first}-{last} from the {start}"

    def describe_walkers(self) -> str:
        return ", ".join(map(self.describe_walker, self.walkers))

    def _located_of(self, number: int) -> list[LocatedWalk]:
        return [one for one in self.all_located if one.person == number]


_LOCATED_WALK = Record(LocatedWalk, walk=WALK, times=Array("pictures"), to_picture=Array("pictures", 2, 3), person=INT)
_VIDEO_WALKS = Record(
    VideoWalks, video=TEXT, clip=Nullable(CLIP), all_located=Items(_LOCATED_WALK), refusal=TEXT, person=INT
)
FINDINGS_FILE = Archive[tuple[VideoWalks, ...]]("list of walks", Items(_VIDEO_WALKS))  # from a worker to its parent


def look_for_walks(
    videos: list[str],
    fps: float | None = None,
    models: Path | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> tuple[VideoWalks, ...]:
    """With the main performer chosen in each."""
    findings: list[VideoWalks] = []
    for video in videos:
        progress(len(findings), len(videos))
        try:
            clip = open_clip(Path(video), fps)
        except FootfallError as error:
            log.info("skipping %s", video, exc_info=True)
            findings.append(VideoWalks(video, None, refusal=str(error)))
            continue
        findings.append(VideoWalks(video, clip, tuple(find_walks(clip, models))))
    return tuple(findings)


def with_person(findings: tuple[VideoWalks, ...], person: int | None) -> tuple[VideoWalks, ...]:
    """The choice is for the videos that need one, or for all if none does. None is each video's first walker."""
    if person is None:
        return tuple(replace(finding, person=min(finding.walkers, default=1)) for finding in findings)
    any_needs_it = any(finding.has_others for finding in findings)
    return tuple(
        replace(finding, person=person) if finding.has_others or not any_needs_it else finding for finding in findings
    )


def for_enrolment(findings: tuple[VideoWalks, ...], person: int | None) -> tuple[VideoWalks, ...]:
    """As `with_person`, but it never guesses: a wrong walk in a gallery gives wrong answers from then on."""
    unsettled = [f"{one.video}: {one.describe_walkers()}" for one in findings if one.has_others]
    if unsettled and person is None:
        raise FootfallError(f"{'; '.join(unsettled)}. Nobody was enrolled: choose one, with --person or Person")
    return with_person(findings, person)


def all_walks(findings: tuple[VideoWalks, ...]) -> list[WalkSample]:
    """The chosen walkers'. Refuses if there are none."""
    if not (walks := [walk for finding in findings for walk in finding.walks]):
        raise FootfallError("; ".join(finding.error for finding in findings))
    return walks


def main(arguments: list[str]) -> int:
    """For `job.WalksJob`."""
    output, fps, *videos = arguments
    try:
        FINDINGS_FILE.write(look_for_walks(videos, float(fps), progress=report_progress), Path(output))
    except FootfallError as error:
        return report_refusal(error)
    return 0
