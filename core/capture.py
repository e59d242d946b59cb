"""Footage in, take out: the main job, as one function."""

from pathlib import Path

from .camera.model import Camera
from .footage import open_clip
from .observe import Progress, observe
from .reconstruct import reconstruct
from .settings import Settings
from .skeleton import Skeleton
from .take import Take


def capture(
    video: Path | str,
    camera: Camera | None = None,
    settings: Settings | None = None,
    *,
    frames: tuple[int, int] | None = None,
    performer: Skeleton | None = None,
    models: Path | None = None,
    progress: Progress = lambda done, total: None,
) -> Take:
    """`frames` are the first and last to capture, from 1. Raises `FootfallError` on input that cannot be used."""
    clip = open_clip(Path(video))
    observations = observe(clip, clip.frame_range(frames), camera and camera.fitted_to(clip), models, progress)
    return reconstruct(observations, settings or Settings(), performer)
