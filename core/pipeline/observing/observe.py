"""Looking at one clip: for people with their hands and faces, and for features where nobody is seen."""

import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.errors import FootfallError
from ...base.progress import Meter
from ...footage.stretches import Span
from ...formats.gait_model_file import QUADRUPED, read_gaits
from ...formats.schema import Nullable
from ...formats.stored.observations import FEATURES
from ...model.camera import Camera
from ...model.clip import Clip
from ...model.features import Features
from ...model.gait_model import GaitModel
from ...model.keypoints import Keypoints
from ...model.observations import Appearance, Observations
from ...model.skeleton import HUMAN
from ...model.view import View
from ...networks.loading import pose_network
from ...settings import CaptureOptions, Settings
from ...tracking.cast import Piece
from ...tracking.readers import Results
from ...tracking.tracker import MOST_AT_ONCE
from ...tracking.watching import Wishes, watch
from .first_pass import FIRST_PASS, FirstPass, features_during, watch_animal, watch_features
from .kept import Kept
from .parts import Parts, parts_of, reader_kinds

log = logging.getLogger(__name__)

_BROKEN_OFF = 0.5  # seconds that are missing at the end
_SIZE_POWER = 0.25  # how much a person's size counts beside their sharpness, in choosing the picture that shows them


@dataclass(frozen=True)
class Request:
    """What a capture wants observed."""

    options: CaptureOptions = CaptureOptions()
    settings: Settings = Settings()  # whether fingers and faces are wanted
    people: Collection[int] | None = None  # by their numbers from 1; the others get the quick network's keypoints alone


def observe(clip: Clip, camera: Camera | None, request: Request, meter: Meter) -> list[Observations]:
    """One for each person, the main performer first. By default the motion engine looks for a walk or jog."""
    options = request.options
    gaits = read_gaits(options.gait_model) if options.gait_model else ()
    engine = _engine_for(options.engine, gaits)
    frames = clip.frame_range(options.frames)
    span = (frames[0] - 1) / clip.fps, frames[1] / clip.fps
    kept = Kept(clip, frames)
    with_scenery = not (camera and camera.levelled)
    subject = "animal" if options.gait_model == QUADRUPED else "features" if engine == "motion" else "people"
    seen, results = _first_pass(clip, span, subject, with_scenery, request, kept, meter)

    quick = seen.cast.keypoints if seen.cast else []
    features = seen.features
    if seen.cast and engine == "auto":
        features = _features_where_blind(clip, quick, span, kept)
    if not (quick or features or seen.animal):
        where = "" if frames == (1, clip.frame_count) else f" in frames {frames[0]}-{frames[1]}"
        raise FootfallError(f"{clip.path}: {'nothing moves' if engine == 'motion' else 'no person found'}{where}")

    parts = {}
    if seen.cast:
        wanted = [index for index in range(len(quick)) if request.people is None or index + 1 in request.people]
        kinds = reader_kinds(options, request.settings)
        parts = parts_of(seen.cast, wanted, clip, kinds, results, kept, options.quality, meter)
    people = [parts.get(index, Parts()) for index in range(len(quick))]
    bodies = [person.streams.get("body") or body for person, body in zip(people, quick)]

    backdrop = seen.backdrop
    scenery = backdrop.scenery.without_people(bodies) if with_scenery and backdrop.scenery else None
    view = View(clip, frames, cuts=backdrop.cuts, camera=camera, scenery=scenery, stills=backdrop.stills)
    appearances = tuple(_appearance(body, clip) for body in bodies)
    shared = Observations((view,), people=appearances, notes=_notes(seen, clip, frames))
    everybody = []
    for number, (person, body) in enumerate(zip(people, bodies), 1):
        streams: dict[str, Any] = person.streams | {"body": body}
        everybody.append(replace(shared.with_view(**streams), person=number, notes=(*shared.notes, *person.notes)))
    main, *others = everybody or [shared.with_view(animal=seen.animal)]
    if features:
        main = replace(main.with_view(features=features), gaits=gaits or read_gaits())
    return [main, *others]


def _first_pass(
    clip: Clip, span: Span, subject: str, with_scenery: bool, request: Request, kept: Kept, meter: Meter
) -> tuple[FirstPass, dict[Piece, Results]]:
    """With the results of the readers that ran along with it, unless an earlier capture has made the pass."""
    entry = kept.entry(FIRST_PASS, subject)
    with suppress(LookupError):
        earlier = entry.load()
        if earlier.backdrop.scenery or not with_scenery:
            return earlier, {}
    meter.expect((span[1] - span[0]) * clip.fps)
    if subject != "people":
        watch_subject = watch_animal if subject == "animal" else watch_features
        return entry.store(watch_subject(clip, span, with_scenery, meter)), {}
    everybody = request.people is None or any(number > 1 for number in request.people)
    wishes = Wishes(with_scenery, reader_kinds(request.options, request.settings), everybody)
    network = pose_network(request.options.models)
    watched = watch(clip, span, network, wishes, lambda seconds: meter.advance(seconds * clip.fps))
    return entry.store(FirstPass(watched.backdrop, watched.cast)), watched.results


def _notes(seen: FirstPass, clip: Clip, frames: tuple[int, int]) -> tuple[str, ...]:
    notes = []
    due = frames[1] / clip.fps
    if frames[1] == clip.frame_count:
        due = max(due, clip.stated_seconds)
    reached = max(seen.backdrop.last_time, (frames[0] - 1) / clip.fps)
    if due - reached >= _BROKEN_OFF + 2 / clip.fps:
        frame = round(reached * clip.fps) + 1
        notes.append(f"warning: the footage is cut off or damaged; nothing after frame {frame} decodes")
    if seen.cast and not seen.cast.complete:
        notes.append(f"there are more people than the {MOST_AT_ONCE} that are followed at once")
    return tuple(notes)


def _engine_for(engine: str, gaits: tuple[GaitModel, ...]) -> str:
    """Landmarks are a person's, on our skeleton, so a model of any other goes without them."""
    foreign = any(model.skeleton.kind != HUMAN for model in gaits)
    if foreign and engine == "landmarks":
        raise FootfallError("a gait model is for the motion engine; the landmarks engine cannot use it")
    return "motion" if foreign else engine


def _features_where_blind(clip: Clip, bodies: list[Keypoints], whole: Span, kept: Kept) -> Features | None:
    """The motion engine cannot tell people apart, so it keeps off the stretches in which somebody else is seen."""
    blind = bodies[0].blind_stretches(*whole, clip.size) if bodies else [whole]
    blind = [span for span in blind if not any(other.during(*span).trusted_seconds(clip.size) for other in bodies[1:])]
    for span in blind:
        log.info("the pose network sees nobody clearly from %.2f to %.2f s, so features are followed", *span)
    return kept.entry(Nullable(FEATURES), "blind").load_or(lambda: features_during(clip, blind)) if blind else None


def _appearance(body: Keypoints, clip: Clip) -> Appearance:
    sizes = np.ptp(body.pixels, axis=1).max(1)
    best = int((body.sharpness.mean(1) * sizes**_SIZE_POWER).argmax())
    frames = np.rint(body.times[[0, -1, best]] * clip.fps).astype(int).clip(max=clip.frame_count - 1) + 1
    first, last, clearest = frames.tolist()
    box = np.r_[body.pixels[best].min(0), body.pixels[best].max(0)]
    return Appearance(first=first, last=last, clearest=clearest, box=tuple(box.tolist()))
