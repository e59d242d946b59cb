"""Evidence from the motion engine, alone or beside the landmarks."""

import logging
from dataclasses import replace
from functools import cache

import numpy as np

from ...base.errors import FootfallError
from ...base.signals import nearest
from ...calibration.estimate import stand_on_the_floor
from ...calibration.walking import camera_for_walker
from ...lift.lift import lift
from ...model.evidence import RATE, Evidence, Placement, joined
from ...model.humanoid import DEFAULT_HEIGHT
from ...model.keypoints import Keypoints
from ...model.observations import Observations
from ...model.quadruped import AnimalTrack, is_quadruped
from ...model.skeleton import HUMAN
from ...model.view import View
from ...motion_engine.animals.world import animal_evidence, following_camera
from ...motion_engine.engine import GaitEvidence, Passage, find_passages, see_walk
from .landmarks import by_landmarks
from .result import EngineResult, through_own_camera

log = logging.getLogger(__name__)

_ENOUGH_LANDMARKS = 1.0  # seconds of trusted ones, from which they find the camera and the floor
_FOR_AN_ANIMAL = ". For an animal, set Subject to Four-Legged Animal, or give --gait-model quadruped"
_SAME_SAMPLE = 0.51 / RATE  # seconds


def with_the_motion_engine(observations: Observations, height: float | None) -> EngineResult:
    """Features were only followed where the pose network is blind. Where they show a gait, it is believed."""
    view = observations.view
    if view.animal:
        return _by_outline(view, view.animal, height)
    passages = find_passages(view.features, observations.gaits, view.cuts) if view.features else []
    if view.body is None:
        return _by_motion(observations, passages, height)
    if not passages:
        return by_landmarks(view, view.body, height)
    if view.body.trusted_seconds(view.clip.size) >= _ENOUGH_LANDMARKS:
        return _by_both(observations, view.body, passages, height)
    try:
        result = _by_motion(observations, passages, height)
    except FootfallError as error:
        log.info("vague landmarks are used, as the motion engine has nothing better: %s", error)
        return by_landmarks(view, view.body, height)
    return _with_glimpse(result, view, view.body)


def _with_glimpse(result: EngineResult, view: View, body: Keypoints) -> EngineResult:
    """The motion engine's result, and the landmarks of the moments in which the pose network is not blind."""
    size = view.clip.size
    if not body.trusted_seconds(size):
        return result
    vague = body.scores(size) < body.spec.thresholds.trusted
    glimpse = body.without(vague | _covered_by(result.evidence, body.times))
    if not len(glimpse.times):
        return result
    lifted = lift(glimpse, result.camera, view.clip.fps, level=True, steady=True, height=result.placement.height)
    evidence = joined([result.evidence, lifted[~_covered_by(result.evidence, lifted.times)]])
    return replace(result, evidence=evidence.without_scraps())


def _by_both(
    observations: Observations, body: Keypoints, passages: list[Passage], height: float | None
) -> EngineResult:
    """The landmarks find the camera and the floor, and the motion engine fills in where it sees a gait."""
    result = by_landmarks(observations.view, body, height)
    gait = _gait_in_world_of(result, observations, passages)
    if gait and (overruled := _covered_by(gait.evidence, body.times)).any():
        log.info("a gait overrules vague landmarks in %d pictures", overruled.sum())
        result = by_landmarks(observations.view, body.without(overruled), height)  # they may have misplaced the camera
        gait = _gait_in_world_of(result, observations, passages)
    if not gait:
        log.info("the motion engine adds no gait where the pose network is blind")
        return result
    elsewhere = result.evidence[~_covered_by(gait.evidence, result.evidence.times)]
    return replace(result, evidence=joined([elsewhere, gait.evidence]).without_scraps(), labels=gait.labels)


def _by_motion(observations: Observations, passages: list[Passage], height: float | None) -> EngineResult:
    view = observations.view
    models = observations.gaits
    refusal = f"{view.clip.path}: no {' or '.join(model.name for model in models)} found"
    if len(models) > 1 and is_quadruped(models[0].skeleton):  # the shipped ones; its outline showed no gait either
        refusal = f"{view.clip.path}: no four-legged animal found that walks or runs for a whole cycle, side on"
    advice = _FOR_AN_ANIMAL if models[0].skeleton.kind == HUMAN else ""
    if not passages:
        raise FootfallError(refusal + advice)
    if view.camera:
        camera = view.camera
        steady = True
    else:
        assert view.scenery
        camera, steady = camera_for_walker(view.clip, passages, view.scenery, models[0].side_on)
        if not steady and not models[0].side_on:
            refusal += " from the side, and the camera travels: for any other view, give the camera"
    floor_known = bool(view.camera and view.camera_source == "given" and height)

    @cache
    def gait(size: float) -> GaitEvidence:
        found = see_walk(passages, models, camera, view.clip.fps, height=size, floor_known=floor_known, steady=steady)
        if not found:
            raise FootfallError(refusal + advice)
        return found

    size = height or DEFAULT_HEIGHT
    if view.camera:
        result = through_own_camera(view, lambda _, size: gait(size).evidence, height)
        return replace(result, labels=gait(size).labels)
    return EngineResult(
        camera=stand_on_the_floor(camera, gait(size).evidence, view.clip, size, travels=not steady),
        placement=Placement(height=size, floor=0, metres=size),
        evidence=gait(size).evidence,
        labels=gait(size).labels,
    )


def _by_outline(view: View, animal: AnimalTrack, height: float | None) -> EngineResult:
    size = height or DEFAULT_HEIGHT
    camera = view.camera or following_camera(animal, view.clip, view.cuts, size)
    evidence = animal_evidence(animal, camera, view.clip.fps, view.cuts)
    if view.camera:
        return through_own_camera(view, lambda *_: evidence, height)
    return EngineResult(camera, Placement(height=size, floor=0, metres=size), evidence)


def _gait_in_world_of(result: EngineResult, observations: Observations, passages: list[Passage]) -> GaitEvidence | None:
    view = observations.view
    if view.camera is None and len(result.camera.positions) > 1:
        log.info("no gait is sought: an estimated camera that travels is only known where landmarks are")
        return None
    camera = replace(result.camera, positions=result.camera.positions - [0, 0, result.placement.floor])
    size = result.placement.height
    return see_walk(passages, observations.gaits, camera, view.clip.fps, height=size, floor_known=True, steady=True)


def _covered_by(evidence: Evidence, times: np.ndarray) -> np.ndarray:
    """Flags for the `times` (samples,) at which the evidence has a sample."""
    own = evidence.times
    return abs(times - own[nearest(times, own)]) < _SAME_SAMPLE
