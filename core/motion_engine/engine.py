"""From features and a camera to evidence, wherever something walks."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..base.geometry import UP, nearest_rotation, unit
from ..base.parallel import in_threads, windows
from ..base.signals import change, runs
from ..model.camera import Camera
from ..model.cuts import Cut, shot_numbers
from ..model.evidence import RATE, Evidence, Rays, joined
from ..model.features import Features, Labels, joined_labels
from ..model.gait_model import GaitModel, cyclic
from ..model.motion import Source
from ..model.skeleton import Skeleton
from .blobs import assign_features, blobs_of
from .detection import shows_gait
from .hypotheses import best_fit
from .pictorial import search_plane
from .scene import FeatureView, GaitFit, feature_view, per_sample
from .volumes import search_volumes
from .walker import follow_walker, without_short_gaps

logger = logging.getLogger(__name__)

_MIN_MOVING_FEATURES = 25
_MAX_PAUSE_STEPS = RATE // 3
_MIN_PASSAGE_STEPS = 20
_MIN_GAIT_STEPS = 3
_STEPS_AT_A_CUT = 3  # that are left out
_TIME_TOLERANCE = 0.01  # samples
_BOX_LENGTH = 0.85  # as a share of the model's at its longest
_WINDOW_STEPS = 300  # each window finds its own gait and style
_MARGIN_STEPS = 20
_JOINT_SIGMA = 0.03  # body heights
_VELOCITY_SIGMA = 0.1  # body heights a second
_BONE_SCALES = 0.5, 2  # the least and most, against the model's
_MIN_RESPONSIBILITY = 0.5  # of all blobs together, for a feature to get a label


@dataclass(frozen=True)
class Passage:
    """An unbroken stretch in which something moves, in steps at `RATE`."""

    features: Features
    ends: np.ndarray  # (steps, 2, 2) the pixels of its top and bottom
    aspect: float  # the width of the box that it was followed with, over its height


@dataclass(frozen=True)
class GaitEvidence:
    """What the engine found."""

    evidence: Evidence
    labels: Labels


def find_passages(features: Features, models: tuple[GaitModel, ...], cuts: tuple[Cut, ...] = ()) -> list[Passage]:
    first_sample = np.ceil(features.times[0, 0] * RATE - _TIME_TOLERANCE)
    times = np.arange(first_sample, features.times[-1, 1] * RATE + _TIME_TOLERANCE) / RATE
    steps = features.between(times[:-1], times[1:])
    moving = without_short_gaps(steps.moving.sum(1) >= _MIN_MOVING_FEATURES, _MAX_PAUSE_STEPS)
    moving &= ~maximum_filter1d(np.diff(shot_numbers(times, cuts)) > 0, _STEPS_AT_A_CUT)
    aspect = float(np.mean([_BOX_LENGTH * model.extent[0] / model.extent[1] for model in models]))
    parts = [steps[start:stop] for start, stop in runs(moving) if stop - start >= _MIN_PASSAGE_STEPS]
    passages = [Passage(part, follow_walker(part, aspect), aspect) for part in parts]
    return [passage for passage in passages if np.isfinite(passage.ends).all()]


def see_walk(
    passages: list[Passage],
    models: tuple[GaitModel, ...],
    camera: Camera,
    fps: float,
    *,
    height: float,
    floor_known: bool,
    steady: bool,
) -> GaitEvidence | None:
    """None where there is no gait. `height` is the walker's in the camera's world; `steady`: its motion is known."""

    def see_window(passage: Passage, wide: slice, bare: slice) -> GaitEvidence | None:
        """The `wide` window is fitted, and the `bare` one, which lacks its margins, is kept."""
        features = passage.features[wide]
        view = feature_view(features, passage.ends[wide], camera, fps, height, passage.aspect)
        fit = best_fit(view, models, floor_known, steady)
        search = search_volumes if fit.travels and not fit.model.side_on else search_plane
        fit, joints = search(view, fit)
        is_gait = shows_gait(view, fit)
        logger.debug("from %.2f s, %d of %d steps show a gait", features.times[0, 0], is_gait.sum(), len(is_gait))
        steps = wide.start + np.arange(len(is_gait))
        kept = is_gait & (steps >= bare.start) & (steps < bare.stop)
        if kept.sum() < _MIN_GAIT_STEPS:
            return None
        evidence = _evidence(view, fit, joints, features.times[0, 0], steady)
        return GaitEvidence(evidence[per_sample(kept)], _labels(view, fit, joints, features, kept))

    jobs = [(one, *window) for one in passages for window in windows(len(one.ends), _WINDOW_STEPS, _MARGIN_STEPS)]
    parts = [part for part in in_threads(lambda job: see_window(*job), jobs) if part]
    if not parts:
        return None
    parts.sort(key=lambda part: -len(part.evidence.times))  # the longest gives the skeleton
    return GaitEvidence(joined([part.evidence for part in parts]), joined_labels([part.labels for part in parts]))


def _evidence(view: FeatureView, fit: GaitFit, joints: np.ndarray, start_time: float, steady: bool) -> Evidence:
    """`joints` (samples, joints, 3) are on the treadmill."""
    model = fit.model
    points = fit.in_the_world(joints)[:, : len(model.skeleton.names)]
    samples = len(points)
    from_camera = points - view.camera_positions[:, None]
    distance = np.linalg.norm(from_camera[:, 0], axis=1)
    sigmas = np.full(points.shape[:2], _JOINT_SIGMA)
    contacts = cyclic(model.contacts)(fit.phases).clip(0, 1)
    if steady and not fit.travels:  # on a treadmill, no foot stays still
        contacts = np.zeros_like(contacts)
    return Evidence(
        _skeleton(model, joints),
        model.contact_names,
        views=(Rays(unit(from_camera), sigmas / distance[:, None], distance, np.full(samples, _JOINT_SIGMA)),),
        sources=np.full(samples, Source.MOTION, "u1"),
        times=start_time + np.arange(samples) / RATE,
        visible=per_sample(view.in_picture(points)).mean(1),
        pose=points - points[:, :1],
        pose_sigma=sigmas,
        rotations=fit.rotations()[:, None] @ nearest_rotation(cyclic(model.rotations)(fit.phases)),
        velocity=_measured_velocity(points[:, 0]) if steady else _velocity_by_strides(fit, joints[:, 0]),
        velocity_sigma=np.full(samples, _VELOCITY_SIGMA),
        contacts=contacts,
        up=np.tile(UP, (samples, 1)),
        phase=fit.phases % 1,
    )


def _measured_velocity(root: np.ndarray) -> np.ndarray:
    """(samples, 3) from the sample before, of the root (samples, 3) in the world."""
    return RATE * np.diff(root, axis=0, prepend=2 * root[:1] - root[1:2])


def _velocity_by_strides(fit: GaitFit, root: np.ndarray) -> np.ndarray:
    """(samples, 3), for a camera whose own motion is unknown. The root (samples, 3) is on the treadmill."""
    rotations = fit.rotations()
    speeds = RATE * fit.stride * fit.swings * change(fit.phases)
    sway = RATE * change((rotations @ root[..., None])[..., 0])
    return sway - speeds[:, None] * rotations[..., 1]  # the walker faces -Y


def _skeleton(model: GaitModel, joints: np.ndarray) -> Skeleton:
    """The model's, with the bone lengths of these joints (samples, joints, 3), alike on both sides."""
    skeleton = model.skeleton
    figure = model.figure
    lengths = np.linalg.norm(joints - joints[:, figure.parents], axis=-1).mean(0)
    scales = np.r_[1, (lengths[1:] + 1e-6) / (np.linalg.norm(figure.offsets[1:], axis=1) + 1e-6)]
    scales = ((scales + scales[model.twins]) / 2).clip(*_BONE_SCALES)
    first_children = [np.flatnonzero(figure.parents == bone)[0] for bone in range(skeleton.bone_count)]
    offsets = (figure.offsets * scales[:, None])[: len(skeleton.names)]
    lowest = replace(skeleton, offsets=offsets).rest_points()[:, 2].min()
    offsets[0, 2] += skeleton.rest_points()[:, 2].min() - lowest
    return replace(skeleton, offsets=offsets, tails=skeleton.tails * scales[first_children, None])


def _labels(view: FeatureView, fit: GaitFit, joints: np.ndarray, features: Features, kept: np.ndarray) -> Labels:
    """Of the steps that are `kept` (steps,)."""
    blobs = blobs_of(fit.model)
    responsibilities = assign_features(view, blobs, fit.in_the_world(joints)).responsibilities
    bones = fit.model.figure.parents[blobs.joints[responsibilities.argmax(-1)]]
    on_the_body = (responsibilities.sum(-1) > _MIN_RESPONSIBILITY) & (view.weights > 0)
    bones = np.where(on_the_body, bones, -1).astype("i2")
    return Labels(features.times[kept, 0], features.pixels[kept], bones[kept])
