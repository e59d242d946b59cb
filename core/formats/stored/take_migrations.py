"""From each released format of a take to the next. Each changes the header's tree and the arrays in place."""

from typing import Any

import numpy as np

from ...model.motion import Source
from .skeletons import add_anatomy

_RELEASED_NETWORK = "blazepose_full"  # the only one that formats 1 and 2 knew
_VIEW_KEYS = "clip", "frames", "cuts", "camera", "scenery", "hands", "features"


def from_format_1(take: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """It had one person in one shot of a video, seen by landmarks alone, without fingers or corrections."""
    take["observations"] |= {"features": None, "gaits": [], "cuts": [], "hands": None}
    take["settings"]["fingers"] = False
    take["motion"]["phase"] = "phase"
    arrays["phase"] = np.full(len(arrays[take["motion"]["root"]]), np.nan)
    take["provenance"] = {"version": "0.1.0"}


def from_format_2(take: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """It had one view, whose streams stood among the observations, and it did not say what had made it."""
    observations = take["observations"]
    view = {key: observations.pop(key) for key in _VIEW_KEYS}
    view["body"] = observations.pop("track")
    observations["views"] = [view]
    take["cameras"] = [take.pop("camera")]

    for camera in filter(None, (view["camera"], *take["cameras"])):
        camera |= {"intrinsics": camera["lenses"], "rotations": camera["turns"], "positions": camera["places"]}
    if view["body"]:
        _split_cues(view["body"], arrays)
    if view["hands"]:
        view["hands"]["scores"] = view["hands"]["sureness"]
    gait_skeletons = [model["skeleton"] for model in observations["gaits"]]
    for skeleton in filter(None, (take["motion"]["skeleton"], take["performer"], *gait_skeletons)):
        add_anatomy(skeleton)
    _add_sources(take["motion"], arrays)
    take.setdefault("provenance", {"version": "0.2.0"})["networks"] = [_RELEASED_NETWORK] if view["body"] else []


def _split_cues(keypoints: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    keypoints["network"] = _RELEASED_NETWORK
    for column, name in enumerate(("visibility", "sharpness", "depth")):
        keypoints[name] = name
        arrays[name] = arrays[keypoints["cues"]][..., column]


def _add_sources(motion: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    """Only the motion engine gave a phase."""
    by_motion = np.isfinite(arrays[motion["phase"]])
    present = arrays[motion["confidence"]].any(1)
    motion["sources"] = "sources"
    arrays["sources"] = np.select([by_motion, present], [Source.MOTION, Source.LANDMARKS], Source.NONE).astype("u1")
