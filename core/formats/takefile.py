"""`.take`: a take."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..take import Take
from . import gaitfile
from .archive import Archive


def _is_whole(take: Take) -> bool:
    seen = take.observations
    spans_the_clip = len(take.motion.points()) == len(take.motion.phase) == take.clip.frame_count
    return spans_the_clip and bool(seen.track or seen.gaits) and all(map(gaitfile.is_whole, seen.gaits))


def _add_the_motion_engine(take: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    take["observations"] |= {"features": None, "gaits": []}
    take["labels"], take["motion"]["phase"] = None, "phase"
    arrays["phase"] = np.full(len(arrays[take["motion"]["root"]]), np.nan)


TAKE_FILE = Archive("take", Take, _is_whole, [_add_the_motion_engine])
write_take = TAKE_FILE.write


def read_take(path: Path) -> Take:
    take = TAKE_FILE.read(path)
    # Footage that moved together with its take is found beside it, whichever system wrote the path.
    beside = path.absolute().parent / str(take.clip.path).replace("\\", "/").rpartition("/")[2]
    if beside.is_file() and not take.clip.path.is_file():
        return replace(take, observations=replace(take.observations, clip=replace(take.clip, path=beside)))
    return take
