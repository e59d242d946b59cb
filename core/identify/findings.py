"""The walks in some videos. A video that has none, or cannot be read, stops no other."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FootfallError
from ..base.worker import report_progress, report_refusal
from ..footage import open_clip
from ..formats.archive import Archive
from ..formats.schema import TEXT, Array, Items, Nullable, Record
from ..formats.stored.footage import CLIP
from ..model.clip import Clip
from ..networks.loading import pose_network
from .extract import LocatedWalk, find_walks
from .stored import WALK
from .walk import WalkSample


@dataclass(frozen=True)
class VideoWalks:
    video: str  # as it was given
    clip: Clip | None
    located: tuple[LocatedWalk, ...]
    error: str  # why there are none

    @property
    def walks(self) -> list[WalkSample]:
        return [one.walk for one in self.located]


_LOCATED_WALK = Record(LocatedWalk, walk=WALK, times=Array("pictures"), to_picture=Array("pictures", 2, 3))
_VIDEO_WALKS = Record(VideoWalks, video=TEXT, clip=Nullable(CLIP), located=Items(_LOCATED_WALK), error=TEXT)
FINDINGS_FILE = Archive[tuple[VideoWalks, ...]]("list of walks", Items(_VIDEO_WALKS))  # from a worker to its parent


def look_for_walks(
    videos: list[str],
    fps: float | None = None,
    models: Path | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> tuple[VideoWalks, ...]:
    findings: list[VideoWalks] = []
    for video in videos:
        progress(len(findings), len(videos))
        try:
            clip = open_clip(Path(video), fps)
        except FootfallError as error:
            findings.append(VideoWalks(video, None, (), str(error)))
            continue
        located = tuple(find_walks(clip, pose_network(models, outlines=True)))
        findings.append(VideoWalks(video, clip, located, "" if located else f"{video}: no walk found"))
    return tuple(findings)


def all_walks(findings: tuple[VideoWalks, ...]) -> list[WalkSample]:
    """Refuses if there are none."""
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
