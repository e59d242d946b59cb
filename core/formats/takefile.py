"""`.take`: a take."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..model.fingers import FINGER_BONES
from ..model.take import Take
from . import gait_model_file as gaitfile
from .archive import Archive


def _is_whole(take: Take) -> bool:
    seen = take.observations
    motion, track, frames = take.motion, seen.track, take.clip.frame_count
    bones, rest = motion.skeleton.bone_count, motion.skeleton.rest_points()
    shapes: list[tuple[np.ndarray, tuple[int, ...]]] = [
        (rest, (len(motion.skeleton.names), 3)),
        (motion.root, (frames, 3)),
        (motion.rotations, (frames, bones, 4)),
        (motion.confidence, (frames, bones)),
        (motion.contacts, (frames, len(motion.skeleton.indices(motion.contact_names)))),
    ]
    if track:
        rows = len(track.times), len(track.names)
        shapes += [(track.pixels, (*rows, 2)), (track.cues, (*rows, 3))]
    if take.fingers is not None:
        shapes.append((take.fingers, (frames if len(take.fingers) > 1 else 1, len(FINGER_BONES), 4)))
    whole = all(part.shape == shape and np.isfinite(part).all() for part, shape in shapes)
    in_range = len(motion.phase) == frames and 1 <= seen.frames[0] <= seen.frames[1] <= frames and take.clip.fps > 0
    return whole and in_range and bool(track or seen.gaits) and all(map(gaitfile.is_whole, seen.gaits))


def _from_format_1(take: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """It had one person in one shot of a video, seen by landmarks alone, without fingers or corrections."""
    seen = take["observations"]
    seen |= {
        "features": None,
        "gaits": [],
        "cuts": [],
        "hands": None,
        "person": 1,
        "people": [],
        "name": "",
        "notes": [],
    }
    seen["corrections"], seen["track"]["cuts"] = {"pins": [], "swaps": [], "contacts": []}, []
    seen["clip"] |= {"sequence": False, "stated_seconds": 0}
    take |= {"labels": None, "fingers": None}
    take["settings"]["fingers"], take["motion"]["phase"] = False, "phase"
    arrays["phase"] = np.full(len(arrays[take["motion"]["root"]]), np.nan)


TAKE_FILE = Archive("take", Take, _is_whole, [_from_format_1])
write_take = TAKE_FILE.write


def read_take(path: Path) -> Take:
    take = TAKE_FILE.read(path)
    # Footage that moved together with its take is found beside it, whichever system wrote the path.
    beside = path.absolute().parent / str(take.clip.path).replace("\\", "/").rpartition("/")[2]
    if beside.is_file() and not take.clip.path.is_file():
        return replace(take, observations=replace(take.observations, clip=replace(take.clip, path=beside)))
    return take
