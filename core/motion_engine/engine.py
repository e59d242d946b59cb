"""From features and a camera to evidence, wherever something walks."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.ndimage import binary_closing, maximum_filter1d

from ..base.geometry import UP, nearest_rotation, unit
from ..base.parallel import over_windows
from ..base.signals import change, runs
from ..model.camera import Camera
from ..model.cuts import Cut, shot_numbers
from ..model.evidence import RATE, Evidence, Rays, joined
from ..model.features import Features, Labels, joined_labels
from ..model.gait_model import GaitModel, cyclic
from ..model.motion import Source
from ..model.skeleton import Skeleton
from .course import find_course
from .detection import gait_seen
from .flesh import flesh_of, match
from .pictorial import search_plane
from .scene import Course, FeatureView, sight_of
from .volumes import search_volumes
from .walker import follow_walker

_FEWEST_FEATURES, _LONGEST_PAUSE, _SHORTEST_PASSAGE = 25, RATE // 3, 20  # the last two in steps
_WINDOW, _MARGIN = 300, 20  # each window finds its own gait and style
_SPREAD = 0.03  # body heights: the error to expect of a joint


@dataclass(frozen=True)
class Passage:
    """An unbroken stretch in which something moves, in steps at `RATE`."""

    features: Features
    ends: np.ndarray  # (steps, 2, 2) the pixels of its top and bottom
    aspect: float  # the width of the box that it was followed with, over its height


@dataclass(frozen=True)
class GaitEvidence:
    """What the engine saw."""

    evidence: Evidence
    labels: Labels


def find_passages(features: Features, models: tuple[GaitModel, ...], cuts: tuple[Cut, ...] = ()) -> list[Passage]:
    times = np.arange(np.ceil(features.times[0, 0] * RATE - 0.01), features.times[-1, 1] * RATE + 0.01) / RATE
    steps = features.between(times[:-1], times[1:])
    busy = np.pad(steps.moving.sum(1) >= _FEWEST_FEATURES, _LONGEST_PAUSE)
    busy = binary_closing(busy, np.ones(_LONGEST_PAUSE))[_LONGEST_PAUSE:-_LONGEST_PAUSE]
    busy &= ~maximum_filter1d(np.diff(shot_numbers(times, cuts)) > 0, 3)
    aspect = float(np.mean([0.85 * model.extent[0] / model.extent[1] for model in models]))
    parts = [steps[start:stop] for start, stop in runs(busy) if stop - start >= _SHORTEST_PASSAGE]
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

    def see(passage: Passage, window: slice) -> tuple[Evidence, Labels, np.ndarray]:
        features = passage.features[window]
        sight = sight_of(features, passage.ends[window], camera, fps, height, passage.aspect)
        course = find_course(sight, models, floor_known, steady)
        search = search_volumes if course.travels and not course.model.side_on else search_plane
        course, own = search(sight, course)
        evidence = _evidence(sight, course, own, features.times[0, 0], steady)
        return evidence, _labels(sight, course, own, features), gait_seen(sight, course)

    parts = []
    for passage in passages:
        steps = len(passage.ends)
        for bare, (evidence, labels, seen) in over_windows(partial(see, passage), steps, _WINDOW, _MARGIN):
            own_part = np.arange(len(seen)) - min(bare.start, _MARGIN)
            kept = seen & (own_part >= 0) & (own_part < bare.stop - bare.start)
            if kept.sum() >= 3:
                samples = np.r_[kept, kept[-1]]
                parts.append((evidence[samples], Labels(labels.times[kept], labels.pixels[kept], labels.bones[kept])))
    if not parts:
        return None
    parts.sort(key=lambda part: -len(part[0].times))  # the longest gives the skeleton
    return GaitEvidence(joined([evidence for evidence, _ in parts]), joined_labels([labels for _, labels in parts]))


def _evidence(sight: FeatureView, course: Course, own: np.ndarray, start: float, steady: bool) -> Evidence:
    model, turns = course.model, course.turns()
    points = course.in_the_world(own)[:, : len(model.skeleton.names)]
    towards, ones = points - sight.cameras[:, None], np.ones(len(points))
    distance, spreads = np.linalg.norm(towards[:, 0], axis=1), np.full(points.shape[:2], _SPREAD)
    velocity = RATE * np.diff(points[:, 0], axis=0, prepend=2 * points[:1, 0] - points[1:2, 0])
    if not steady:
        strode = RATE * course.stride * course.swings * change(course.phases)
        velocity = RATE * change((turns @ own[:, 0, :, None])[..., 0]) - strode[:, None] * turns[..., 1]
    inside = (sight.borders @ towards[:-1].swapaxes(1, 2)).min(1) > 0
    return Evidence(
        _skeleton(model, own),
        model.contact_names,
        views=(Rays(unit(towards), spreads / distance[:, None], distance, _SPREAD * ones),),
        sources=np.full(len(points), Source.MOTION, "u1"),
        times=start + np.arange(len(points)) / RATE,
        visible=np.r_[inside, inside[-1:]].mean(1),
        pose=points - points[:, :1],
        pose_sigma=spreads,
        rotations=turns[:, None] @ nearest_rotation(cyclic(model.rotations)(course.phases)),
        velocity=velocity,
        velocity_sigma=0.1 * ones,
        contacts=cyclic(model.contacts)(course.phases).clip(0, 1) * (course.travels or not steady),
        up=np.outer(ones, UP),
        phase=course.phases % 1,
    )


def _skeleton(model: GaitModel, own: np.ndarray) -> Skeleton:
    """The model's, with the walker's bone lengths."""
    skeleton, figure = model.skeleton, model.figure
    lengths = np.linalg.norm(own - own[:, figure.parents], axis=-1).mean(0)
    factors = np.r_[1, (lengths[1:] + 1e-6) / (np.linalg.norm(figure.offsets[1:], axis=1) + 1e-6)]
    factors = ((factors + factors[model.twins]) / 2).clip(0.5, 2)
    ends = [np.flatnonzero(figure.parents == bone)[0] for bone in range(skeleton.bone_count)]
    offsets = (figure.offsets * factors[:, None])[: len(skeleton.names)]
    offsets[0, 2] += skeleton.rest_points()[:, 2].min() - replace(skeleton, offsets=offsets).rest_points()[:, 2].min()
    return replace(skeleton, offsets=offsets, tails=skeleton.tails * factors[ends, None])


def _labels(sight: FeatureView, course: Course, own: np.ndarray, features: Features) -> Labels:
    flesh = flesh_of(course.model)
    claims = match(sight, flesh, course.in_the_world(own)).claims
    bones = course.model.figure.parents[flesh.joints[claims.argmax(-1)]]
    ridden = (claims.sum(-1) > 0.5) & (sight.weights > 0)
    return Labels(features.times[:, 0], features.pixels, np.where(ridden, bones, -1).astype("i2"))
