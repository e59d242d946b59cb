"""What the animator can choose. Changing any of it needs a new solve, but not the footage."""

from dataclasses import dataclass

from .errors import FootfallError

HEIGHTS = 0.5, 2.75
ENGINES = "auto", "landmarks", "motion"


@dataclass(frozen=True)
class Settings:
    height: float | None = None  # metres; None takes it from a given camera's floor, else 1.72
    smoothing: float = 1.0  # 0 follows every tremble
    foot_lock: float = 1.0  # 0 lets planted feet and hands slide
    in_place: bool = False
    slow_motion: float = 1.0  # how many times slower than life the footage plays
    mirrored: bool = False  # the footage shows left and right exchanged

    def __post_init__(self) -> None:
        if self.height is not None and HEIGHTS[0] <= self.height / 100 <= HEIGHTS[1]:
            raise FootfallError(f"height is in metres: for {self.height:g} cm, give {self.height / 100:g}")
        for name, value, low, high in (
            ("height in metres", HEIGHTS[0] if self.height is None else self.height, *HEIGHTS),
            ("smoothing", self.smoothing, 0, 10),
            ("foot lock", self.foot_lock, 0, 1),
            ("slow motion", self.slow_motion, 0.25, 64),
        ):
            if not low <= value <= high:
                raise FootfallError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
