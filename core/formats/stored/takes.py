"""How a take is stored."""

import numpy as np

from ...base.declarations import declarations
from ...model.features import Labels
from ...model.fingers import FINGER_BONES
from ...model.motion import Channels, Motion
from ...model.skeleton import HUMAN
from ...model.take import Provenance, Take
from ...model.view_reports import ViewReport
from ...settings import Settings
from ..schema import FLOAT, TEXT, Array, Codec, Items, Location, Nullable, Record, Scalar, optional
from .corrections import UNEDITED, check_unedited
from .footage import CAMERA
from .observations import OBSERVATIONS
from .skeletons import SKELETON

_UNIT_TOLERANCE = 0.01  # of a quaternion's length
_RATES = 0.001, 1e7  # frames a second; slow motion multiplies the clip's


def _are_rotations(quaternions: np.ndarray) -> bool:
    return bool((abs(np.linalg.norm(quaternions, axis=-1) - 1) < _UNIT_TOLERANCE).all())


def _check_motion(motion: Motion, at: Location) -> None:
    at.require_size("bones", motion.skeleton.bone_count)
    at.require(_RATES[0] < motion.fps < _RATES[1], "has no frame rate")
    at.require(set(motion.contact_names) <= set(motion.skeleton.names), "has a contact that its skeleton lacks")
    at.require(_are_rotations(motion.rotations), "has quaternions that are no rotations")


def _check_take(take: Take, at: Location) -> None:
    frames = take.clip.frame_count
    at.require(len(take.motion.root) == frames, "has motion of another length than its clip")
    at.require(len(take.cameras) == len(take.observations.views), "needs a camera for each view")
    at.require(len(take.view_reports) in (0, len(take.cameras)), "needs a report for each view, or none")
    at.require(len(take.firm_cameras) in (0, len(take.cameras)), "needs a firm camera for each view, or none")
    at.require(take.slow_motion >= 1, "has a slow motion under 1")
    check_unedited(take, at)
    if take.fingers is not None:
        at.require(len(take.fingers) in (1, frames) and _are_rotations(take.fingers), "has fingers that do not fit")
        at.require(take.motion.skeleton.kind == HUMAN, "has fingers and no hands")
    if take.face:
        at.require(len(take.face.values) == frames, "has a face of another length than its clip")
    if take.labels:
        known = (take.labels.bones >= -1) & (take.labels.bones < take.motion.skeleton.bone_count)
        at.require(known.size and known.all(), "has features on a bone that it lacks")


def _setting(kind: type, default: object) -> Codec:
    return Nullable(Scalar(kind)) if default is None else Scalar(kind)


# A setting's name is public already, so it is also its key.
SETTINGS = Record(
    Settings, **{name: optional(_setting(one.kind, one.default)) for name, one in declarations(Settings).items()}
)
MOTION = Record(
    Motion,
    _check_motion,
    skeleton=SKELETON,
    fps=FLOAT,
    root=Array("frames", 3),
    rotations=Array("frames", "bones", 4),
    confidence=Array("frames", "bones"),
    contact_names=Items(TEXT, "contacts"),
    contacts=Array("frames", "contacts", kinds="b"),
    phase=Array("frames", gaps=True),
    sources=Array("frames", kinds="iu"),
)
LABELS = Record(
    Labels,
    times=Array("steps"),
    pixels=Array("steps", "slots", 2, 2, gaps=True),
    bones=Array("steps", "slots", kinds="i"),
)
CHANNELS = Record(Channels, names=Items(TEXT, "channels"), values=Array("frames", "channels"))
PROVENANCE = Record(Provenance, version=optional(TEXT), networks=optional(Items(TEXT)), lift=optional(TEXT))
TAKE = Record(
    Take,
    _check_take,
    observations=OBSERVATIONS,
    settings=SETTINGS,
    performer=Nullable(SKELETON),
    cameras=Items(CAMERA),
    motion=MOTION,
    floor=FLOAT,
    notes=Items(TEXT),
    labels=optional(Nullable(LABELS)),
    fingers=optional(Nullable(Array("poses", len(FINGER_BONES), 4))),
    face=optional(Nullable(CHANNELS)),
    slow_motion=optional(FLOAT),
    provenance=optional(PROVENANCE),
    unedited=optional(Nullable(UNEDITED)),
    view_reports=optional(Items(Record(ViewReport, pixel_error=FLOAT, angle=FLOAT))),
    firm_cameras=optional(Items(CAMERA)),
)
