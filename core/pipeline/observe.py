"""Looking at the footage: once for people's landmarks, and again for features where those fail."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import read_ahead
from ..footage import Picture, pictures
from ..footage.shot_detection import Overview, overviews
from ..formats.gait_model_file import read_gaits
from ..model.camera import Camera
from ..model.clip import Clip
from ..model.cuts import Cut
from ..model.gait_model import GaitModel
from ..model.keypoints import Keypoints
from ..model.observations import Appearance, Observations
from ..model.skeleton import HUMAN
from ..model.view import View
from ..networks.loading import pose_network
from ..settings import CaptureOptions
from ..tracking.optical_flow import track_features
from ..tracking.scenery import SceneryWatcher
from ..tracking.tracker import follow_people

Progress = Callable[[int, int], object]  # frames done, and frames in all
_AHEAD = 6  # pictures
_BROKEN_OFF = 0.5  # seconds that are missing at the end


def observe(clip: Clip, camera: Camera | None, options: CaptureOptions, progress: Progress) -> list[Observations]:
    """One for each person, the main performer first. By default the motion engine looks for a walk or jog."""
    gaits = read_gaits(options.gait_model) if options.gait_model else ()
    engine = _engine_for(options.engine, gaits)
    frames = clip.frame_range(options.frames)
    first, last = frames
    start, stop = (first - 1) / clip.fps, last / clip.fps
    watcher, cuts, reached = None if camera else SceneryWatcher(stop - start), list[Cut](), [start]

    def counted(stream: Iterable[Overview]) -> Iterator[Overview]:
        for overview in stream:
            reached[0] = overview.picture.time
            cuts.extend(filter(None, [overview.cut]))
            progress(min(max(round(reached[0] * clip.fps) + 2 - first, 0), last + 1 - first), last + 1 - first)
            yield overview

    whole = overviews(pictures(clip, (start, stop)))
    whole = counted(read_ahead(watcher.watching(whole) if watcher else whole, _AHEAD))
    tracks = [] if engine == "motion" else follow_people(whole, pose_network(options.models))
    unclear: Iterable[Picture] = ()
    if engine == "motion":
        unclear = (overview.picture for overview in whole)
    elif engine == "auto" and (doubted := _doubted(tracks, start, stop)):
        unclear = pictures(clip, *doubted)
    features = track_features(unclear)
    if not tracks and features is None:
        where = "" if frames == (1, clip.frame_count) else f" in frames {first}-{last}"
        raise FootfallError(f"{clip.path}: {'nothing moves' if engine == 'motion' else 'no person found'}{where}")
    view = View(clip, frames, cuts=tuple(cuts), camera=camera, scenery=watcher.scenery(tracks) if watcher else None)
    people = tuple(_appearance(track, clip) for track in tracks)
    shared = Observations((view,), people=people, notes=_broken_off(clip, last, reached[0]))
    everybody = [replace(shared.with_view(body=track), person=number) for number, track in enumerate(tracks, 1)]
    main, *others = everybody or [shared]
    if features:
        main = replace(main.with_view(features=features), gaits=gaits or read_gaits())
    return [main, *others]


def _engine_for(engine: str, gaits: tuple[GaitModel, ...]) -> str:
    """Landmarks are a person's, on our skeleton, so a model of any other goes without them."""
    foreign = any(model.skeleton.kind != HUMAN for model in gaits)
    if foreign and engine == "landmarks":
        raise FootfallError("a gait model is for the motion engine; the landmarks engine cannot use it")
    return "motion" if foreign else engine


def _doubted(tracks: list[Keypoints], start: float, stop: float) -> list[tuple[float, float]]:
    """The motion engine cannot tell people apart, so it keeps off the stretches in which somebody else is seen."""
    doubted = tracks[0].doubtful_stretches(start, stop) if tracks else [(start, stop)]
    return [span for span in doubted if not any(other.during(*span).trusted_seconds() for other in tracks[1:])]


def _appearance(track: Keypoints, clip: Clip) -> Appearance:
    best = int((track.sharpness.mean(1) * np.ptp(track.pixels, axis=1).max(1) ** 0.25).argmax())
    frames = np.rint(track.times[[0, -1, best]] * clip.fps).astype(int).clip(max=clip.frame_count - 1) + 1
    first, last, clearest = frames.tolist()
    return Appearance(
        first, last, clearest, tuple(np.r_[track.pixels[best].min(0), track.pixels[best].max(0)].tolist())
    )


def _broken_off(clip: Clip, last: int, reached: float) -> tuple[str, ...]:
    due = max(last / clip.fps, clip.stated_seconds * (last == clip.frame_count))
    if due - reached < _BROKEN_OFF + 2 / clip.fps:
        return ()
    return (f"warning: the footage is cut off or damaged; nothing after frame {round(reached * clip.fps) + 1} decodes",)
