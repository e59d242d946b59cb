"""Footage in, takes out: the main job."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from .base.errors import FootfallError
from .footage import open_clip
from .formats.gait_model_file import read_gaits
from .model.camera import Camera
from .model.clip import Clip
from .model.cuts import setups
from .model.keypoints import Track, joined_tracks
from .model.observations import Observations
from .model.skeleton import Skeleton
from .model.take import Take
from .pipeline.observe import Progress, observe
from .settings import Settings
from .tracking.hands import watch_hands


def capture(
    video: Path | str | Clip,
    camera: Camera | None = None,
    settings: Settings | None = None,
    person: int = 1,
    **options: Any,
) -> Take:
    """One person: by default the main performer. The options are those of `capture_people`."""
    return capture_people(video, camera, settings, people=[person], **options)[0]


def capture_people(
    video: Path | str | Clip,
    camera: Camera | None = None,
    settings: Settings | None = None,
    *,
    people: Collection[int] | None = None,
    engine: str = "auto",
    gait_model: Path | str | None = None,
    frames: tuple[int, int] | None = None,
    fps: float | None = None,
    performer: Skeleton | None = None,
    gallery: Path | None = None,
    models: Path | None = None,
    progress: Progress = lambda done, total: None,
) -> list[Take]:
    """Everybody, or the people of these numbers, in one camera's world. The height and `performer` are the first one's.

    `frames` are the first and last to capture, from 1. `fps` is an image sequence's. `gait_model` is "human",
    "quadruped" or a `.gait` file. Walkers who are in `gallery` get their names. Raises `FootfallError` on bad input.
    """
    clip, settings = video if isinstance(video, Clip) else open_clip(Path(video), fps), settings or Settings()
    camera, gaits = camera and camera.fitted_to(clip), read_gaits(gait_model) if gait_model else ()
    if gallery:
        from .identify.naming import namer  # most captures need none of it

        name_walkers = namer(gallery, models)
    with ThreadPoolExecutor(1) as meanwhile:  # looking at the footage needs no SciPy, which takes long to import
        meanwhile.map(import_module, ("scipy.ndimage", f"{__package__}.pipeline.reconstruct"))
        everybody = observe(clip, clip.frame_range(frames), camera, engine, gaits, models, progress)
    from .pipeline.reconstruct import reconstruct

    if missing := [number for number in people or () if not 1 <= number <= len(everybody)]:
        raise FootfallError(f"{clip.path}: there is no person {missing[0]}; {len(everybody)} found")
    chosen = [seen for seen in everybody if people is None or seen.person in people]
    chosen = name_walkers(chosen) if gallery else chosen
    first, *others = _with_hands(clip, chosen, models) if settings.fingers else chosen
    if others and not camera and (lead := _lead(chosen)):
        camera = reconstruct(replace(first, track=lead), settings, performer).camera
        first = replace(first, camera=camera, scenery=None)
    take = reconstruct(first, settings, performer)
    sized_by_the_floor = replace(settings, height=None)
    return [
        take,
        *(reconstruct(replace(seen, camera=take.camera, scenery=None), sized_by_the_floor) for seen in others),
    ]


def _with_hands(clip: Clip, people: list[Observations], models: Path | None) -> list[Observations]:
    try:
        hands = watch_hands(clip, [seen.track for seen in people], models)
    except FootfallError as error:  # a folder of models may hold only the pose network
        return [replace(seen, notes=(*seen.notes, f"the fingers are left relaxed: {error}")) for seen in people]
    return [replace(seen, hands=own) for seen, own in zip(people, hands)]


def _lead(people: list[Observations]) -> Track | None:
    """From whom to estimate each camera, if the footage cuts to one that does not show the first person."""
    tracks = [[seen.during(*span).track for seen in people] for span in setups(people[0].cuts)]
    if all(first or not any(others) for first, *others in tracks):
        return None
    return joined_tracks([next(filter(None, present)) for present in tracks if any(present)])
