"""The walks in some videos. A video that has none, or cannot be read, stops no other."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FootfallError
from ..base.worker import report_progress, report_refusal
from ..footage import open_clip
from ..formats.archive import Archive
from ..model.clip import Clip
from ..networks.loading import pose_network
from .extract import SeenWalk, find_walks
from .walk import Walk


@dataclass(frozen=True)
class Finding:
    video: str  # as it was given
    clip: Clip | None
    seen: tuple[SeenWalk, ...]
    error: str  # why there are none

    @property
    def walks(self) -> list[Walk]:
        return [one.walk for one in self.seen]


@dataclass(frozen=True)
class Findings:
    findings: tuple[Finding, ...]


FINDINGS_FILE = Archive("list of walks", Findings, lambda _: True)  # only from a worker to its parent


def look_for_walks(
    videos: list[str],
    fps: float | None = None,
    models: Path | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    for video in videos:
        progress(len(findings), len(videos))
        try:
            clip = open_clip(Path(video), fps)
        except FootfallError as error:
            findings.append(Finding(video, None, (), str(error)))
            continue
        seen = tuple(find_walks(clip, pose_network(models, outlines=True)))
        findings.append(Finding(video, clip, seen, "" if seen else f"{video}: no walk found"))
    return tuple(findings)


def all_walks(findings: tuple[Finding, ...]) -> list[Walk]:
    """Refuses if there are none."""
    if not (walks := [walk for finding in findings for walk in finding.walks]):
        raise FootfallError("; ".join(finding.error for finding in findings))
    return walks


def main(arguments: list[str]) -> int:
    """For `job.WalksJob`."""
    output, fps, *videos = arguments
    try:
        FINDINGS_FILE.write(Findings(look_for_walks(videos, float(fps), progress=report_progress)), Path(output))
    except FootfallError as error:
        return report_refusal(error)
    return 0
