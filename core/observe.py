"""Looking at the footage: once for landmarks, and again for features where those fail."""

from collections.abc import Callable, Iterator
from pathlib import Path

from .camera.model import Camera
from .camera.scenery import SceneryWatcher
from .clip import Clip
from .errors import FootfallError
from .footage import Picture, pictures
from .formats.gaitfile import read_gaits
from .humanoid import POINTS
from .klt import track_features
from .landmarks.track import Track
from .settings import ENGINES
from .sparse.model import GaitModel
from .take import Observations

Progress = Callable[[int, int], object]  # frames done, and frames in all


def observe(
    clip: Clip,
    frames: tuple[int, int],
    camera: Camera | None,
    engine: str,
    gaits: tuple[GaitModel, ...],
    models: Path | None,
    progress: Progress,
) -> Observations:
    """Without `gaits`, the motion engine looks for a person's walk or jog."""
    (first, last), engine = frames, _engine_for(engine, gaits)
    start, stop = (first - 1) / clip.fps, last / clip.fps
    watcher = None if camera else SceneryWatcher(stop - start)

    def counted(spans: list[tuple[float, float]]) -> Iterator[Picture]:
        for picture in pictures(clip, *spans):
            progress(min(max(round(picture.time * clip.fps) + 2 - first, 0), last + 1 - first), last + 1 - first)
            yield picture

    whole = watcher.watching(counted([(start, stop)])) if watcher else counted([(start, stop)])
    track = None if engine == "motion" else _follow_landmarks(whole, models)
    doubted = track.doubtful_stretches(start, stop) if track else [(start, stop)]
    features = None
    if engine != "landmarks" and doubted:
        features = track_features(whole if engine == "motion" else counted(doubted))
    if track is None and features is None:
        where = "" if frames == (1, clip.frame_count) else f" in frames {first}-{last}"
        raise FootfallError(f"{clip.path}: {'nothing moves' if engine == 'motion' else 'no person found'}{where}")
    gaits = (gaits or read_gaits()) if features else ()
    return Observations(clip, frames, track, camera, watcher.scenery() if watcher else None, features, gaits)


def _engine_for(engine: str, gaits: tuple[GaitModel, ...]) -> str:
    """Landmarks are a person's, on our skeleton, so a model of any other goes without them."""
    if engine not in ENGINES:
        raise FootfallError(f"the engine must be one of {', '.join(ENGINES)}, not {engine!r}")
    foreign = any(model.skeleton.names != POINTS for model in gaits)
    if foreign and engine == "landmarks":
        raise FootfallError("a gait model is for the motion engine; the landmarks engine cannot use it")
    return "motion" if foreign else engine


def _follow_landmarks(footage: Iterator[Picture], models: Path | None) -> Track | None:
    from .landmarks.blazepose import BlazePose  # OpenVINO is slow to import
    from .landmarks.models import find_models
    from .landmarks.tracker import STREAMS, follow_person

    return follow_person(footage, BlazePose(find_models(models), STREAMS))
