"""The files that a command reads."""

import argparse
import glob
import os
from pathlib import Path

from ..base.errors import FootfallError

# By their names among the parsed arguments.
_LISTS = "sources", "videos"
_SINGLE_FILES = "source", "camera", "skeleton", "rig", "mapping", "gait_model"


def expand_wildcards(args: argparse.Namespace) -> None:
    """In place, for Windows, whose shells leave `*` and `?` to the program."""
    for name in _LISTS:
        if name in args:
            setattr(args, name, [type(one)(match) for one in getattr(args, name) for match in _matches(str(one))])
    if isinstance(getattr(args, "source", None), Path):
        matches = _matches(str(args.source))
        if len(matches) > 1:
            raise FootfallError(f"{args.source}: it stands for {len(matches)} files, and this command takes one")
        args.source = Path(matches[0])


def input_files(args: argparse.Namespace) -> list[Path]:
    """No output may replace them."""
    files = [one for name in _LISTS for one in getattr(args, name, ())]
    files += [getattr(args, name, None) for name in _SINGLE_FILES]
    if "output" in args:  # the commands without one are those that change a gallery
        files.append(getattr(args, "gallery", None))
    return [Path(file) for file in files if file]


def _matches(pattern: str) -> list[str]:
    """A name that exists, or that matches nothing, stays as it is. Brackets are ordinary characters on Windows."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]
