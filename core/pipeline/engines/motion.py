"""Asking the two engines, and joining what they saw into one body of evidence in one camera's world."""

import logging
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..base.errors import FootfallError
from ..base.signals import nearest
from ..calibration.calibrate import CameraSigmas
from ..calibration.check import See, place_person
from ..calibration.estimate import estimate_camera, stand_on_the_floor, zoom_notes
from ..calibration.walking import camera_for_walker
from ..lift.lift import lift
from ..model.camera import Camera, spliced
from ..model.cuts import setups
from ..model.evidence import RATE, Evidence, Placement, joined
from ..model.features import Labels, joined_labels
from ..model.humanoid import DEFAULT_HEIGHT
from ..model.keypoints import Keypoints
from ..model.observations import Observations
from ..model.quadruped import AnimalTrack, is_quadruped
from ..model.skeleton import HUMAN
from ..model.view import View
from ..motion_engine.animals.world import animal_evidence, following_camera
from ..motion_engine.engine import GaitEvidence, Passage, find_passages, see_walk

log = logging.getLogger(__name__)

_ENOUGH_LANDMARKS = 1.0  # seconds of trusted ones, from which they find the camera and the floor
_SHORTEST_SETUP = 0.4  # seconds for which one camera must show the person
_FOR_AN_ANIMAL = ". For an animal, set Subject to Four-Legged Animal, or give --gait-model quadruped"
_SAME_SAMPLE = 0.51 / RATE  # seconds


@dataclass(frozen=True)
class EngineResult:
    camera: Camera
    placement: Placement
    evidence: Evidence
    labels: Labels | None = None  # where the motion engine saw a gait
    sigmas: CameraSigmas | None = None  # of a camera that was estimated from landmarks


def consult_engines(observations: Observations, height: float | None) -> EngineResult:
    """Without a given camera, each one that the footage cuts to is estimated apart."""
    view = observations.view
    spans = setups(view.cuts)
    if view.camera or len(spans) == 1:
        return _with_one_camera(observations, height)

    results = {}  # by the start of their span
    for start, stop in spans:
        try:
            results[start] = _with_one_camera(_setup(observations, start, stop), height)
        except FootfallError as error:
            log.info("the shot from %.2f s is left out: %s", max(start, 0), error)
    if not results:
        raise FootfallError(f"{view.clip.path}: no shot shows the person for long enough")

    longest_first = sorted(results.values(), key=lambda result: -len(result.evidence.times))
    labels = [result.labels for result in results.values() if result.labels]
    return EngineResult(
        camera=spliced([result.camera for result in results.values()], list(results), view.clip),
        placement=longest_first[0].placement,
        evidence=replace(joined([result.evidence for result in longest_first]), cuts=view.cuts),
        labels=joined_labels(labels) if labels else None,
    )


def _setup(observations: Observations, start: float, stop: float) -> Observations:
    """What one camera filmed. Refuses if that is too little to estimate the camera from."""
    part = observations.during(start, stop)
    body = part.view.body
    if part.view.features or part.view.animal or (body and np.ptp(body.times) > _SHORTEST_SETUP):
        return part
    raise FootfallError(f"it shows the person for less than {_SHORTEST_SETUP} s")


def _with_one_camera(observations: Observations, height: float | None) -> EngineResult:
    """Features were only followed where the pose network is blind. Where they show a gait, it is believed."""
    view = observations.view
    if view.animal:
        return _by_outline(view, view.animal, height)
    passages = find_passages(view.features, observations.gaits, view.cuts) if view.features else []
    if view.body is None:
        return _by_motion(observations, passages, height)
    if not passages:
        return _by_landmarks(view, view.body, height)
    if view.body.trusted_seconds(view.clip.size) >= _ENOUGH_LANDMARKS:
        return _by_both(observations, view.body, passages, height)
    try:
        result = _by_motion(observations, passages, height)
    except FootfallError as error:
        log.info("vague landmarks are used, as the motion engine has nothing better: %s", error)
        return _by_landmarks(view, view.body, height)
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
    result = _by_landmarks(observations.view, body, height)
    gait = _gait_in_world_of(result, observations, passages)
    if gait and (overruled := _covered_by(gait.evidence, body.times)).any():
        log.info("a gait overrules vague landmarks in %d pictures", overruled.sum())
        result = _by_landmarks(observations.view, body.without(overruled), height)  # they may have misplaced the camera
        gait = _gait_in_world_of(result, observations, passages)
    if not gait:
        log.info("the motion engine adds no gait where the pose network is blind")
        return result
    elsewhere = result.evidence[~_covered_by(gait.evidence, result.evidence.times)]
    return replace(result, evidence=joined([elsewhere, gait.evidence]).without_scraps(), labels=gait.labels)


def _by_landmarks(view: View, body: Keypoints, height: float | None) -> EngineResult:
    if camera := view.camera:

        def see(steady: bool, size: float) -> Evidence:
            return lift(body, camera, view.clip.fps, level=True, steady=steady, height=size)

        return _through_own_camera(view, see, height)
    assert view.scenery
    height = height or DEFAULT_HEIGHT
    estimate = estimate_camera(view.clip, body, view.scenery, height)
    placement = Placement(height, floor=0, metres=height, notes=zoom_notes(estimate.camera))
    return EngineResult(estimate.camera, placement, estimate.evidence, sigmas=estimate.sigmas)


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
        result = _through_own_camera(view, lambda _, size: gait(size).evidence, height)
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
        return _through_own_camera(view, lambda *_: evidence, height)
    return EngineResult(camera, Placement(height=size, floor=0, metres=size), evidence)


def _through_own_camera(view: View, see: See, height: float | None) -> EngineResult:
    """A given camera is never moved. The world of an estimated one takes the person's size."""
    camera = view.camera
    assert camera
    if view.camera_source == "given" or height is None:
        return EngineResult(camera, *place_person(see, camera, view.clip.fps, height))
    placement, evidence = place_person(see, camera, view.clip.fps, None)
    growth = height / placement.height
    grown = Placement(height=height, floor=growth * placement.floor, metres=height)
    return EngineResult(camera.scaled(growth), grown, evidence)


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
