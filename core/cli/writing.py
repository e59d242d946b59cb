"""How the commands that make takes end: with their files, and a summary on the console."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .console import say

if TYPE_CHECKING:
    from ..formats.outputs import Outputs, Written
    from ..model.take import Take


def write_and_tell(takes: list["Take"], outputs: "Outputs", preview: Path | None = None) -> "Written":
    """All that can be written is. The caller raises the refusals."""
    from ..formats.outputs import write_outputs

    written = write_outputs(takes, outputs, _solve)
    if preview:
        from ..formats.preview import write_preview

        with written.keeping_refusals():
            write_preview(takes, preview)
            written.files.append(preview)
    if written.files:
        files = ", ".join(map(str, written.files))
        say(f"{takes[0].clip.frame_count} frames at {takes[0].motion.fps:.4g} fps: {files}")
        say(*dict.fromkeys(written.remarks))
        for take in takes:
            _tell_remarks(take, prefix=f"{take.title}: " if len(takes) > 1 else "")
    return written


def _tell_remarks(take: "Take", prefix: str) -> None:
    if take.observations.name:
        say(f"{prefix}recognised as {take.title}")
    say(*(prefix + line for line in take.remarks()))


def _solve(*arguments: Any) -> "Take":
    from ..pipeline.reconstruct import reconstruct  # an export seldom needs the solver, which is slow to import

    return reconstruct(*arguments)
