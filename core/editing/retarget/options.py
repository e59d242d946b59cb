"""What the animator chooses of a retarget. The panel imports this, so it stays light."""

from dataclasses import dataclass

from ...base.errors import FootfallError

PLACES = "filmed", "character"
TRAVELS = "hips", "root", "in_place"
_MAX_START_FRAME = 500_000


@dataclass(frozen=True)
class Retargeting:
    place: str = "filmed"  # or where the character stands, facing its way
    travel: str = "hips"
    start: int | None = None  # the scene frame of the first key; None keeps the capture's timing
    as_strip: bool = False  # in a new NLA track, and not as the active action

    def __post_init__(self) -> None:
        for name, value, choices in (("place", self.place, PLACES), ("travel", self.travel, TRAVELS)):
            if value not in choices:
                raise FootfallError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        if abs(self.start or 0) > _MAX_START_FRAME:
            raise FootfallError(f"the first frame must be within {_MAX_START_FRAME} of 0, not {self.start}")
