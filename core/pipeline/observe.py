"""Looking at the footage: once for people's landmarks, and again for features where the pose network is blind."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import read_ahead
from ..footage import pictures
from ..footage.shot_detection import Overview, overviews
from ..formats.gait_model_file import read_gaits
from ..model.camera import Camera
from ..model.clip import Clip
from ..model.cuts import Cut
from ..model.features import Features
from ..model.gait_model import GaitModel
from ..model.keypoints import Keypoints
from ..model.observations import Appearance, Observations
from ..model.skeleton import HUMAN
from ..model.view import View
from ..networks.loading import pose_network
from ..settings import CaptureOptions
from ..tracking.optical_flow import track_features
from ..tracking.scenery import SceneryWatcher
from ..tracking.tracker import MOST_AT_ONCE, find_cast

log = logging.getLogger(__name__)

Progress = Callable[[int, int], object]  # frames done, and frames in all
_AHEAD = 6  # pictures
_BROKEN_OFF = 0.5  # seconds that are missing at the end
_SIZE_POWER = 0.25  # how much a person's size counts beside their sharpness, in choosing the picture that shows them


def observe(clip: Clip, camera: Camera | None, options: CaptureOptions, progress: Progress) -> list[Observations]:
    """One for each person, the main performer first. By default the motion engine looks for a walk or jog."""
    gaits = read_gaits(options.gait_model) if options.gait_model else ()
    engine = _engine_for(options.engine, gaits)
    first_pass = _FirstPass(clip, clip.frame_range(options.frames), progress)
    start, stop = first_pass.span
    watcher = None if camera else SceneryWatcher(stop - start)
    stream = first_pass.overviews(watcher)

    bodies: list[Keypoints] = []
    notes: list[str] = []
    if engine == "motion":
        features = track_features(overview.picture for overview in stream)
    else:
        cast = find_cast(stream, pose_network(options.models))
        if not cast.complete:
            notes.append(f"there are more people than the {MOST_AT_ONCE} that are followed at once")
        bodies = cast.keypoints()
        features = _features_where_blind(clip, bodies, start, stop) if engine == "auto" else None
    frames = first_pass.frames
    if not bodies and features is None:
        where = "" if frames == (1, clip.frame_count) else f" in frames {frames[0]}-{frames[1]}"
        raise FootfallError(f"{clip.path}: {'nothing moves' if engine == 'motion' else 'no person found'}{where}")

    scenery = watcher.scenery(bodies) if watcher else None
    view = View(clip, frames, cuts=tuple(first_pass.cuts), camera=camera, scenery=scenery)
    people = tuple(_appearance(body, clip) for body in bodies)
    shared = Observations((view,), people=people, notes=(*first_pass.notes(), *notes))
    everybody = [replace(shared.with_view(body=body), person=number) for number, body in enumerate(bodies, 1)]
    main, *others = everybody or [shared]
    if features:
        main = replace(main.with_view(features=features), gaits=gaits or read_gaits())
    return [main, *others]


class _FirstPass:
    """Goes through the frames once. Meanwhile it reports progress, and notes the cuts and how far it got."""

    def __init__(self, clip: Clip, frames: tuple[int, int], progress: Progress) -> None:
        self.frames = frames  # the first and last, counting from 1
        self.span = (frames[0] - 1) / clip.fps, frames[1] / clip.fps
        self.cuts: list[Cut] = []
        self._clip = clip
        self._progress = progress
        self._reached = self.span[0]  # the time of the latest picture

    def overviews(self, watcher: SceneryWatcher | None) -> Iterator[Overview]:
        """They are decoded, and the scenery is watched, in another thread."""
        stream = overviews(pictures(self._clip, self.span))
        return self._noted(read_ahead(watcher.watching(stream) if watcher else stream, _AHEAD))

    def notes(self) -> tuple[str, ...]:
        """A warning if the pictures ended early."""
        clip = self._clip
        due = self.span[1]
        if self.frames[1] == clip.frame_count:
            due = max(due, clip.stated_seconds)
        if due - self._reached < _BROKEN_OFF + 2 / clip.fps:
            return ()
        return (f"warning: the footage is cut off or damaged; nothing after frame {self._frame_reached()} decodes",)

    def _noted(self, stream: Iterable[Overview]) -> Iterator[Overview]:
        first, last = self.frames
        total = last + 1 - first
        for overview in stream:
            self._reached = overview.picture.time
            if overview.cut:
                self.cuts.append(overview.cut)
            done = self._frame_reached() + 1 - first
            self._progress(min(max(done, 0), total), total)
            yield overview

    def _frame_reached(self) -> int:
        return round(self._reached * self._clip.fps) + 1


def _engine_for(engine: str, gaits: tuple[GaitModel, ...]) -> str:
    """Landmarks are a person's, on our skeleton, so a model of any other goes without them."""
    foreign = any(model.skeleton.kind != HUMAN for model in gaits)
    if foreign and engine == "landmarks":
        raise FootfallError("a gait model is for the motion engine; the landmarks engine cannot use it")
    return "motion" if foreign else engine


def _features_where_blind(clip: Clip, bodies: list[Keypoints], start: float, stop: float) -> Features | None:
    """The motion engine cannot tell people apart, so it keeps off the stretches in which somebody else is seen."""
    blind = bodies[0].blind_stretches(start, stop, clip.size) if bodies else [(start, stop)]
    blind = [span for span in blind if not any(other.during(*span).trusted_seconds(clip.size) for other in bodies[1:])]
    for span in blind:
        log.info("the pose network sees nobody clearly from %.2f to %.2f s, so features are followed", *span)
    return track_features(pictures(clip, *blind)) if blind else None


def _appearance(body: Keypoints, clip: Clip) -> Appearance:
    sizes = np.ptp(body.pixels, axis=1).max(1)
    best = int((body.sharpness.mean(1) * sizes**_SIZE_POWER).argmax())
    frames = np.rint(body.times[[0, -1, best]] * clip.fps).astype(int).clip(max=clip.frame_count - 1) + 1
    first, last, clearest = frames.tolist()
    box = np.r_[body.pixels[best].min(0), body.pixels[best].max(0)]
    return Appearance(first=first, last=last, clearest=clearest, box=tuple(box.tolist()))
