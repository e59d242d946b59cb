"""What the tools share that record numbered training clips."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from command_line import parser_for
from footfall.core.base.files import replacing


def record_from_command_line(
    docstring: str | None, record_clips: Callable[[Path, Path, range], None], default_count: int
) -> None:
    """Call `record_clips` with the mocap's folder, the clips' folder and their numbers."""
    parser = parser_for(docstring)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", type=int, nargs="+", default=[default_count], help="stop, or start stop [step]")
    args = parser.parse_args()
    try:
        clips = range(*args.clips)
    except (TypeError, ValueError):
        parser.error("--clips takes a stop, or a start, a stop and optionally a step other than 0")
    record_clips(args.mocap, args.folder, clips)


def write_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    """As an `.npz` that appears whole or not at all, so that a run can be stopped at any time."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)
