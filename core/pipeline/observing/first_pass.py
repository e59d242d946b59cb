"""The pass that looks at every picture, for people, for moving features or for an animal."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...base.parallel import read_ahead
from ...base.progress import Meter
from ...footage import pictures
from ...footage.shot_detection import Overview, overviews
from ...footage.stretches import Span, Stretch
from ...formats.schema import BOOL, FLOAT, Array, Items, Nullable, Record
from ...formats.stored.animals import ANIMAL_TRACK
from ...formats.stored.footage import CUTS
from ...formats.stored.observations import FEATURES, KEYPOINTS, STILLS
from ...formats.stored.scenery import SCENERY
from ...model.clip import Clip
from ...model.features import Features
from ...model.quadruped import AnimalTrack
from ...tracking.backdrop import Backdrop, BackdropWatcher
from ...tracking.cast import Cast, Performer, Piece, Track

_DECODED_AHEAD = 6  # pictures


@dataclass(frozen=True)
class FirstPass:
    backdrop: Backdrop
    cast: Cast | None = None
    features: Features | None = None
    animal: AnimalTrack | None = None


_TRACK = Record(Track, body=KEYPOINTS, foci=Array("pictures", 2, 2))
_PIECE = Record(
    Piece, track=_TRACK, counts=Array("pictures", kinds="b"), rested=Array("rested"), first=FLOAT, last=FLOAT
)
_CAST = Record(
    Cast, people=Items(Record(Performer, pieces=Items(_PIECE))), read_times=Array("n"), cuts=CUTS, complete=BOOL
)
FIRST_PASS = Record(
    FirstPass,
    backdrop=Record(Backdrop, cuts=CUTS, stills=Nullable(STILLS), scenery=Nullable(SCENERY), last_time=FLOAT),
    cast=Nullable(_CAST),
    features=Nullable(FEATURES),
    animal=Nullable(ANIMAL_TRACK),
)


def watch_features(clip: Clip, span: Span, with_scenery: bool, meter: Meter) -> FirstPass:
    watcher = BackdropWatcher(Stretch(clip, span), with_scenery)
    features = _features(overview.picture for overview in _watched(clip, span, watcher, meter))
    return FirstPass(watcher.backdrop(), features=features)


def watch_animal(clip: Clip, span: Span, with_scenery: bool, meter: Meter) -> FirstPass:
    """By its outline, or else by its features."""
    from ...motion_engine.animals.watching import track_animal  # it is slow to import

    watcher = BackdropWatcher(Stretch(clip, span), with_scenery)
    animal = track_animal(clip, _watched(clip, span, watcher, meter))
    return FirstPass(watcher.backdrop(), features=None if animal else features_during(clip, [span]), animal=animal)


def features_during(clip: Clip, spans: list[Span]) -> Features | None:
    return _features(pictures(clip, *spans))


def _features(stream: Iterator) -> Features | None:
    from ...tracking.optical_flow import track_features  # most captures need none

    return track_features(stream)


def _watched(clip: Clip, span: Span, watcher: BackdropWatcher, meter: Meter) -> Iterator[Overview]:
    """Every picture. They are decoded, and the backdrop is watched, in another thread."""

    def watching() -> Iterator[Overview]:
        for overview in overviews(pictures(clip, span)):
            watcher.notice(overview)
            meter.advance(1)
            yield overview

    return read_ahead(watching(), _DECODED_AHEAD)
