"""Footage in, takes out: the main job."""

import logging
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from .base.errors import FootfallError
from .base.parallel import in_threads, single_threaded_blas
from .base.progress import Meter, Progress, with_progress
from .base.tuning import release_freed_memory
from .footage import open_clip
from .lift.weights import lift_weights
from .model.camera import Camera
from .model.clip import Clip
from .model.cuts import setups
from .model.keypoints import Keypoints, joined_keypoints
from .model.network_specs import BLAZEPOSE_FULL
from .model.observations import Observations
from .model.skeleton import Skeleton
from .model.take import Take
from .model.view import OtherView
from .pipeline.observing.observe import Request
from .pipeline.observing.orientation import observe_upright
from .settings import CaptureOptions, Settings

log = logging.getLogger(__name__)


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
    views: Sequence[Path | str | Clip | OtherView] = (),
    people: Collection[int] | None = None,
    performer: Skeleton | None = None,
    progress: Progress = lambda done, total: None,
    **choices: Any,
) -> list[Take]:
    """Everybody, or the people of these numbers, in one camera's world. The height and `performer` are the first one's.

    `views` are more clips of the same performance. `choices` are the fields of `CaptureOptions`.
    Raises `FootfallError` on bad input.
    """
    settings = settings or Settings()
    options = CaptureOptions(**choices)
    if people is not None and not len(people):
        raise FootfallError("`people` names nobody; give their numbers, or None for everybody")
    clip = video if isinstance(video, Clip) else open_clip(Path(video), options.fps)
    name_walkers = None
    if options.gallery:
        from .identify.naming import namer  # most captures need none of it

        name_walkers = namer(Path(options.gallery), options.models)
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(_prepare_solving)
        request = Request(options, settings, people)
        everybody = with_progress(lambda meter: _observed(clip, camera, views, request, meter), progress)
    release_freed_memory()

    wanted = [one.person for one in everybody] if people is None else list(people)
    if missing := [number for number in wanted if not 1 <= number <= len(everybody)]:
        raise FootfallError(f"{clip.path}: there is no person {missing[0]}; {len(everybody)} found")
    chosen = [one for one in everybody if one.person in wanted]
    if name_walkers:
        chosen = name_walkers(chosen)
    return _in_one_world(chosen, settings, performer)


def _prepare_solving() -> None:
    """Observing needs no SciPy, so that slow import runs beside it."""
    import_module(f"{__package__}.pipeline.reconstruct")
    lift_weights(BLAZEPOSE_FULL.lift)


def _observed(
    clip: Clip, camera: Camera | None, views: Sequence[Path | str | Clip | OtherView], request: Request, meter: Meter
) -> list[Observations]:
    """Everybody. What only some captures need is imported only for those."""
    if len(views):
        from .pipeline.views.observing import observe_views

        return observe_views(clip, camera, views, request, meter)
    everybody = observe_upright(clip, camera, request, meter)
    if camera and not camera.levelled:
        from .pipeline.views.levelling import levelled_view

        return levelled_view(everybody, request.settings)
    return everybody


@single_threaded_blas
def _in_one_world(people: list[Observations], settings: Settings, performer: Skeleton | None) -> list[Take]:
    """The first person gives the camera. The others are sized by its floor."""
    from .pipeline.reconstruct import reconstruct

    first, *others = people
    if others and not first.view.camera and (body := _body_for_every_camera(people)):
        log.info("a camera does not show the first person, so it is estimated from somebody else")
        camera = reconstruct(first.with_view(body=body), settings, performer).cameras_for_others[0]
        first = first.with_view(first.view.with_estimated_camera(camera))
    take = reconstruct(first, settings, performer)
    seen = [other.through(take.cameras_for_others, settings) for other in others]
    return [take, *in_threads(lambda other: reconstruct(other, replace(settings, height=None)), seen)]


def _body_for_every_camera(people: list[Observations]) -> Keypoints | None:
    """In each camera's stretch, the keypoints of the first person whom it shows. None if that is always the first."""
    parts = []
    needs_others = False
    for span in setups(people[0].view.cuts):
        bodies = [one.view.during(*span).body for one in people]
        if present := [body for body in bodies if body]:
            parts.append(present[0])
            needs_others |= bodies[0] is None
    return joined_keypoints(parts) if needs_others else None
