"""Numbered image files."""

import re
from pathlib import Path

_NUMBERED = re.compile(r"(.*?)([0-9]{1,12})([^0-9]*)", re.DOTALL)


def family(path: Path) -> tuple[Path, str, str] | None:
    """What the files of one sequence share: the folder, and the name before and after its last number."""
    match = _NUMBERED.fullmatch(path.stem)
    return (path.parent, match[1], match[3] + path.suffix.lower()) if match else None


def number(path: Path) -> int:
    match = _NUMBERED.fullmatch(path.stem)
    return int(match[2]) if match else 0


def sequence_from(first: Path) -> dict[int, Path]:
    """The files by their frame, from 0. As in Blender, it starts at the chosen file, and numbers may be missing."""
    own = family(first)
    files = sorted((path for path in first.parent.iterdir() if own and family(path) == own), key=number)
    return {number(path) - number(first): path for path in files if number(path) >= number(first)}
