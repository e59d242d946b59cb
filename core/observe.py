"""The one pass over the footage."""

from collections.abc import Callable, Iterator
from pathlib import Path

from .camera.model import Camera
from .camera.scenery import SceneryWatcher
from .clip import Clip
from .errors import FootfallError
from .footage import Picture, pictures
from .landmarks.blazepose import BlazePose
from .landmarks.models import find_models
from .landmarks.tracker import STREAMS, follow_person
from .take import Observations

Progress = Callable[[int, int], object]  # frames done, and frames in all


def observe(
    clip: Clip, frames: tuple[int, int], camera: Camera | None, models: Path | None, progress: Progress
) -> Observations:
    network, (first, last) = BlazePose(find_models(models), STREAMS), frames

    def counted() -> Iterator[Picture]:
        for picture in pictures(clip, (first - 1) / clip.fps, last / clip.fps):
            progress(min(max(round(picture.time * clip.fps) + 2 - first, 0), last + 1 - first), last + 1 - first)
            yield picture

    watcher = None if camera else SceneryWatcher((last + 1 - first) / clip.fps)
    track = follow_person(watcher.watching(counted()) if watcher else counted(), network)
    if track is None:
        where = "" if frames == (1, clip.frame_count) else f" in frames {first}-{last}"
        raise FootfallError(f"{clip.path}: no person found{where}")
    return Observations(clip, frames, track, camera, watcher.scenery() if watcher else None)
