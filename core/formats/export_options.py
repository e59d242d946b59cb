"""What is done to takes on their way into a file."""

from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FootfallError
from ..editing.retarget.options import Retargeting

TOLERANCES = 0.01, 1000  # millimetres
LOOPS = "in_place", "travelling"


@dataclass(frozen=True)
class ExportOptions:
    rig: Path | None = None  # a character's file
    armature: str = ""  # which in it, if it has several
    mapping: Path | None = None
    retargeting: Retargeting = Retargeting()
    loop: str | None = None  # one of LOOPS
    reduce: float | None = None  # the tolerance
    with_camera: bool = False
    as_clips: bool = False  # several takes are clips of one armature, and not people side by side
    trimmed: bool = False  # to the frames that were captured

    def __post_init__(self) -> None:
        if self.reduce is not None:
            check_tolerance(self.reduce)
        if not self.rig and (self.armature or self.mapping or self.retargeting != Retargeting()):
            raise FootfallError("the options for a character need the character: give it with --rig")

    @property
    def leaves_the_filmed_place(self) -> bool:
        return bool(self.loop) or self.retargeting.place != "filmed" or self.retargeting.travel == "in_place"


def check_tolerance(millimetres: float) -> None:
    if not TOLERANCES[0] <= millimetres <= TOLERANCES[1]:
        raise FootfallError(
            f"the tolerance is in millimetres, from {TOLERANCES[0]} to {TOLERANCES[1]}, not {millimetres:g}"
        )
