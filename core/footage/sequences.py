"""Numbered image files."""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from pathlib import Path
from statistics import median, median_low

from ..base.errors import FootfallError

_NUMBER = re.compile(r"([0-9]+)")
_TIMECODE = re.compile(r"(?<![0-9])([0-9]{2}[-_.:;]){3}[0-9]{2}[^0-9]*$")  # hours, minutes, seconds and frames
_DECIMALS = re.compile(r"[0-9]([.,][0-9]+|[-_][0-9]{3,})[^0-9]*$")  # as in 12.5, or 12_500 for milliseconds
_FEWEST_PICTURES = 5  # a second; numbers that would leave fewer do not count frames
_CLOCK_TOLERANCE = 0.25  # the share by which a step may differ from a frame's milliseconds
_LONGEST_WRAP_STEP = 10  # counts from the last file before a counter starts again to the first one after
_LONGEST_CARRY_STEP = 3  # usual steps from one second's last file to the next one's first


def family(path: Path) -> tuple[Path, str, str] | None:
    """The folder, and the name before and after its last number. The files of most sequences share these."""
    parts = _parts(path)
    return (path.parent, "".join(parts[:-2]), parts[-1]) if len(parts) > 1 else None


def number(path: Path) -> int:
    """The last one in its name, by which Blender counts frames."""
    parts = _parts(path)
    return int(parts[-2]) if len(parts) > 1 else 0


def is_timecode(path: Path) -> bool:
    """Whether its last number may count the frames of only one second."""
    return bool(_TIMECODE.search(path.stem))


def sequence_from(first: Path, fps: float) -> dict[int, Path]:
    """The files by their frame, from 0. As in Blender, it starts at the chosen file, and numbers may be missing."""
    texts = _parts(first)[::2]
    alike = {path: parts for path in first.parent.iterdir() if (parts := _parts(path))[::2] == texts}
    if first not in alike or len(texts) == 1:
        return {0: first}
    if timed := _by_the_clock(first, alike):
        return timed
    places = range(len(alike[first]) - 2, 0, -2)  # of its numbers among its parts, the last first
    counters = max((_counters(first, alike, place) for place in places), key=len)
    counts = _unwrapped(first, counters)
    files = sorted((path for path in counts if counts[path] >= counts[first]), key=counts.__getitem__)
    steps = [counts[after] - counts[before] for before, after in pairwise(files)]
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
    wraps = ordered[-1] < limit and ordered[0] + limit - ordered[-1] <= _LONGEST_WRAP_STEP
    if not wraps or after_gap - before_gap < limit / 2:
        return counts
    if counts[first] == ordered[0]:
        start = next(path for path in counts if counts[path] == after_gap)
        raise FootfallError(f"{first}: the numbers start again after {limit - 1}; the sequence starts at {start.name}")
    shift = limit - min(ordered[0], 1)
    return {path: count + shift if count <= before_gap else count for path, count in counts.items()}


def _by_the_clock(first: Path, alike: dict[Path, list[str]]) -> dict[int, Path]:
    """The files by their frame, if their last two numbers are the seconds and a part of a second. Otherwise none."""
    if is_timecode(first):
        rate = max(map(number, alike)) + 1
        fractions = {path: number(path) / rate for path in alike}
    elif _DECIMALS.search(first.stem):
        fractions = {path: float(f"0.{parts[-2]}") for path, parts in alike.items()}
    else:
        return {}
    seconds = {path: [int(part) for part in parts[1:-2:2]] for path, parts in alike.items()}
    ordered = sorted(alike, key=lambda path: (seconds[path], fractions[path]))
    files = ordered[ordered.index(first) :]

    steps = []  # seconds
    carry_steps = []  # those of them that lead into the next second
    for before, after in pairwise(files):
        step = fractions[after] - fractions[before]
        if seconds[after] != seconds[before]:
            if not _is_next_second(seconds[before][-1], seconds[after][-1]):
                break
            step += 1
            carry_steps.append(step)
        steps.append(step)
    if len(carry_steps) in (0, len(steps)) or min(steps) <= 0:
        return {}
    usual = median(steps)
    if median(carry_steps) > _LONGEST_CARRY_STEP * usual:  # such as shot1.0001 and shot2.0001
        return {}
    return dict(zip(accumulate((max(round(step / usual), 1) for step in steps), initial=0), files))


def _is_next_second(before: int, after: int) -> bool:
    """They may be counted on and on, or be the end of a time of day."""
    return after == before + 1 or (before % 100, after % 100) == (59, 0)


def _frames(steps: list[int], fps: float) -> Iterable[int]:
    """Frames, from 0, from the steps between numbers that count frames, or else time, such as milliseconds."""
    usual = median_low(steps or [1])
    milliseconds = abs(usual * fps / 1000 - 1) < _CLOCK_TOLERANCE
    if usual > 1 and (milliseconds or fps / usual < _FEWEST_PICTURES):
        steps = [max(round(step / usual), 1) for step in steps]
    return accumulate(steps, initial=0)
