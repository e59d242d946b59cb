"""How observations are stored."""

from ...model import face_keypoints, hand_keypoints
from ...model.features import Features
from ...model.keypoints import Keypoints
from ...model.network_specs import LANDMARKS, NETWORK_SPECS
from ...model.observations import Appearance, Observations
from ...model.skeleton import other_side
from ...model.stills import Stills
from ...model.view import View
from ..schema import FLOAT, INT, TEXT, Array, Items, Location, Nullable, Record, Scalar, optional
from .animals import ANIMAL_TRACK
from .corrections import CORRECTIONS
from .footage import CAMERA, CLIP, CUTS
from .scenery import SCENERY
from .skeletons import GAIT_MODEL

_SLACK = 1  # seconds by which an observation may lie outside its clip; decoders differ on the length
_FARTHEST_PIXEL = 200_000
_LARGEST_CUE = 100  # far beyond any score, and any depth in metres


def _check_keypoints(keypoints: Keypoints, at: Location) -> None:
    names = set(keypoints.names)
    at.require(set(LANDMARKS) <= names == set(map(other_side, names)), "lacks landmarks")
    at.require((keypoints.times[1:] > keypoints.times[:-1]).all(), "has two rows for one time")


def _check_view(view: View, at: Location) -> None:
    at.require(1 <= view.frames[0] <= view.frames[1] <= view.clip.frame_count, "has frames that its clip lacks")
    at.require(view.camera or view.scenery, "has neither a camera nor scenery")
    end = 2 * view.clip.frame_count / view.clip.fps + _SLACK
    for times in (stream.times for stream in (view.body, view.hands, view.face, view.features, view.animal) if stream):
        within = len(times) and -_SLACK < times.min() <= times.max() < end
        at.require(within, "has an empty stream, or one outside its clip")


def _check_observations(observations: Observations, at: Location) -> None:
    at.require(observations.views, "has no view")
    view = observations.view
    at.require(
        len(observations.views) == 1 or all(one.camera for one in observations.views), "has views with no camera"
    )
    at.require(view.body or view.animal or (view.features and observations.gaits), "shows nobody")
    at.require(observations.gaits or not view.features, "has features and no gait model")
    at.require(1 <= observations.person <= max(len(observations.people), 1), "is of a person who is not listed")
    corrections = observations.corrections
    within = all(1 <= one.first <= one.last <= view.clip.frame_count for one in corrections.all)
    at.require(within, "has a correction outside its clip")
    views = {pin.view for pin in corrections.pins} | {swap.view for swap in corrections.swaps}
    at.require(views <= set(range(len(observations.views))), "has a correction in a view that it lacks")


KEYPOINTS = Record(
    Keypoints,
    _check_keypoints,
    network=Scalar(str, tuple(NETWORK_SPECS)),
    names=Items(TEXT, "landmarks"),
    times=Array("pictures"),
    pixels=Array("pictures", "landmarks", 2, most=_FARTHEST_PIXEL),
    visibility=Array("pictures", "landmarks", most=_LARGEST_CUE),
    sharpness=Array("pictures", "landmarks", most=_LARGEST_CUE),
    depth=Array("pictures", "landmarks", most=_LARGEST_CUE),
    missed=Array("missed", ascending=True),
    cuts=optional(CUTS),
    other_networks=optional(Items(TEXT)),
)
HANDS = Record(
    hand_keypoints.HandKeypoints,
    times=Array("pictures", ascending=True),
    points=Array("pictures", 2, hand_keypoints.POINTS, 3),
    scores=Array("pictures", 2),
)
FACE = Record(
    face_keypoints.FaceKeypoints,
    times=Array("pictures", ascending=True),
    points=Array("pictures", face_keypoints.POINTS, 3, most=_FARTHEST_PIXEL),
)
FEATURES = Record(
    Features,
    times=Array("steps", 2, ascending=True),
    pixels=Array("steps", "slots", 2, 2, gaps=True),
    births=Array("steps", "slots", kinds="iu"),
    moving=Array("steps", "slots", kinds="b"),
    noise=Array("steps"),
)
STILLS = Record(Stills, times=Array("stretches", 2, ascending=True))
VIEW = Record(
    View,
    _check_view,
    clip=CLIP,
    frames=Items(INT, 2),
    time_offset=optional(FLOAT),
    cuts=optional(CUTS),
    camera=optional(Nullable(CAMERA)),
    camera_source=optional(Scalar(str, ("given", "estimated", "calibrated"))),
    scenery=optional(Nullable(SCENERY)),
    body=optional(Nullable(KEYPOINTS)),
    hands=optional(Nullable(HANDS)),
    face=optional(Nullable(FACE)),
    features=optional(Nullable(FEATURES)),
    animal=optional(Nullable(ANIMAL_TRACK)),
    stills=optional(Nullable(STILLS)),
)
OBSERVATIONS = Record(
    Observations,
    _check_observations,
    views=Items(VIEW),
    gaits=optional(Items(GAIT_MODEL)),
    person=optional(INT),
    people=optional(Items(Record(Appearance, first=INT, last=INT, clearest=INT, box=Items(FLOAT, 4)))),
    name=optional(TEXT),
    corrections=optional(CORRECTIONS),
    notes=optional(Items(TEXT)),
)
