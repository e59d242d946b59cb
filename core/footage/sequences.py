"""Numbered image files."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median_low

from ..base.errors import FootfallError

_NUMBER = re.compile(r"([0-9]+)")
_TIME_OF_DAY = re.compile(r"[0-2][0-9]([-_.:]?[0-5][0-9]){2}[-_.,][0-9]{3}[^0-9]*$")  # with milliseconds
_FEWEST_PICTURES = 5  # a second; numbers that would leave fewer do not count frames
_CLOCK_TOLERANCE = 0.25  # the share by which a step may differ from a frame's milliseconds


def family(path: Path) -> tuple[Path, str, str] | None:
    """The folder, and the name before and after its last number. The files of most sequences share these."""
    parts = _parts(path)
    return (path.parent, "".join(parts[:-2]), parts[-1]) if len(parts) > 1 else None


def number(path: Path) -> int:
    """The last one in its name, by which Blender counts frames."""
    parts = _parts(path)
    return int(parts[-2]) if len(parts) > 1 else 0


def sequence_from(first: Path, fps: float) -> dict[int, Path]:
    """The files by their frame, from 0. As in Blender, it starts at the chosen file, and numbers may be missing."""
    texts = _parts(first)[::2]
    alike = {path: parts for path in first.parent.iterdir() if (parts := _parts(path))[::2] == texts}
    if first not in alike or len(texts) == 1:
        return {0: first}
    places = range(len(alike[first]) - 2, 0, -2)  # of its numbers among its parts, the last first
    counters = max((_counters(first, alike, place) for place in places), key=len)
    counts = _unwrapped(first, counters)
    files = sorted((path for path in counts if counts[path] >= counts[first]), key=counts.__getitem__)
    steps = [counts[after] - counts[before] for before, after in pairwise(files)]
    if _TIME_OF_DAY.search(first.stem) and 1 not in steps:
        return dict(enumerate(sorted(path for path in alike if path >= first)))
    return dict(zip(_frames(steps, fps), files))


def _parts(path: Path) -> list[str]:
    """Text, number, text and so on. The last text includes the ending."""
    parts = _NUMBER.split(path.stem)
    parts[-1] += path.suffix.lower()
    return parts


def _counters(first: Path, alike: dict[Path, list[str]], place: int) -> dict[Path, str]:
    """The files that belong with `first` if the number at this place is the counter, each with that number.

    What follows a counter, such as the date, may change too, as long as no count occurs twice.
    """
    own = alike[first]
    counters = {path: parts[place] for path, parts in alike.items() if parts[:place] == own[:place]}
    if len(set(counters.values())) == len(counters):
        return counters
    return {path: count for path, count in counters.items() if alike[path][place + 1 :] == own[place + 1 :]}


def _unwrapped(first: Path, counters: dict[Path, str]) -> dict[Path, int]:
    """A camera's counter goes on from 9999 with 0000 or 0001. Such files are counted on from 10000."""
    counts = {path: int(count) for path, count in counters.items()}
    ordered = sorted(counts.values())
    limit = 10 ** len(counters[first])
    before_gap, after_gap = max(pairwise(ordered), key=lambda pair: pair[1] - pair[0], default=(0, 0))
    if ordered[0] > 1 or ordered[-1] != limit - 1 or after_gap - before_gap < limit / 2:
        return counts
    if counts[first] == ordered[0]:
        start = next(path for path in counts if counts[path] == after_gap)
        raise FootfallError(f"{first}: the numbers start again after {limit - 1}; the sequence starts at {start.name}")
    return {path: count + limit - ordered[0] if count <= before_gap else count for path, count in counts.items()}


def _frames(steps: list[int], fps: float) -> Iterable[int]:
    """Frames, from 0, from the steps between numbers that count frames, or else time, such as milliseconds."""
    usual = median_low(steps or [1])
    milliseconds = abs(usual * fps / 1000 - 1) < _CLOCK_TOLERANCE
    if usual > 1 and (milliseconds or fps / usual < _FEWEST_PICTURES):
        steps = [max(round(step / usual), 1) for step in steps]
    return accumulate(steps, initial=0)
