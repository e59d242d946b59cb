"""Footage in, take out: the main job, as one function."""

from pathlib import Path

from .camera.model import Camera
from .footage import open_clip
from .formats.gaitfile import read_gaits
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
    engine: str = "auto",
    gait_model: Path | str | None = None,
    frames: tuple[int, int] | None = None,
    performer: Skeleton | None = None,
    models: Path | None = None,
    progress: Progress = lambda done, total: None,
) -> Take:
    """`frames` are the first and last to capture, from 1. `gait_model` is "human", "quadruped" or a `.gait` file.

    Raises `FootfallError` on input that cannot be used.
    """
    clip, gaits = open_clip(Path(video)), read_gaits(gait_model) if gait_model else ()
    camera = camera and camera.fitted_to(clip)
    observations = observe(clip, clip.frame_range(frames), camera, engine, gaits, models, progress)
    return reconstruct(observations, settings or Settings(), performer)
