"""What the animator can choose. Changing any of it needs a new solve, but not the footage."""

from dataclasses import dataclass

from .base.errors import FootfallError

HEIGHTS = 0.5, 2.75
_UNITS = {"cm": 0.01, "mm": 0.001, "feet": 0.3048, "inches": 0.0254}
METHODS = "fused", "curves"  # of telling walkers apart
ENGINES = "auto", "landmarks", "motion"


@dataclass(frozen=True)
class Settings:
    height: float | None = None  # metres; None takes it from a given camera's floor, else 1.72
    smoothing: float = 1.0  # 0 follows every tremble
    foot_lock: float = 1.0  # 0 lets planted feet and hands slide
    in_place: bool = False
    slow_motion: float = 1.0  # how many times slower than life the footage plays
    mirrored: bool = False  # the footage shows left and right exchanged
    fingers: bool = True  # read where the hands are large enough, and relaxed elsewhere

    def __post_init__(self) -> None:
        if self.height is not None and self.height > HEIGHTS[1]:
            guesses = [
                f"for {self.height:g} {name}, give {self.height * size:.3g}"
                for name, size in _UNITS.items()
                if 0.9 < self.height * size < 2.3
            ]
            if guesses:
                raise FootfallError(f"height is in metres: {'; '.join(guesses)}")
        for name, value, low, high in (
            ("height in metres", HEIGHTS[0] if self.height is None else self.height, *HEIGHTS),
            ("smoothing", self.smoothing, 0, 10),
            ("foot lock", self.foot_lock, 0, 1),
            ("slow motion", self.slow_motion, 0.25, 64),
        ):
            if not low <= value <= high:
                raise FootfallError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
