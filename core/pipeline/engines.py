"""Asking the two engines, and joining what they saw into one body of evidence in one camera's world."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..base.errors import FootfallError
from ..base.signals import nearest
from ..calibration.check import See, place_person
from ..calibration.estimate import estimate_camera, stand_on_the_floor
from ..calibration.walking import camera_for_walker
from ..lift.lift import lift
from ..model.camera import Camera, spliced
from ..model.cuts import setups
from ..model.evidence import RATE, Evidence, Placement, joined
from ..model.features import Labels, joined_labels
from ..model.humanoid import DEFAULT_HEIGHT
from ..model.keypoints import Keypoints
from ..model.observations import Observations
from ..model.view import View
from ..motion_engine.engine import GaitEvidence, Passage, find_passages, see_walk

_ENOUGH_LANDMARKS = 1.0  # seconds of trusted ones, from which they find the camera and the floor
_SHORTEST_SETUP = 0.4  # seconds


@dataclass(frozen=True)
class EngineResult:
    camera: Camera
    placement: Placement
    evidence: Evidence
    labels: Labels | None = None


def consult_engines(seen: Observations, height: float | None) -> EngineResult:
    """Without a given camera, each one that the footage cuts to is estimated apart."""
    if seen.view.camera or len(spans := setups(seen.view.cuts)) == 1:
        return _with_one_camera(seen, height)
    found = {}
    for start, stop in spans:
        part = seen.during(start, stop)
        if part.view.features or (part.view.body and np.ptp(part.view.body.times) > _SHORTEST_SETUP):
            with suppress(FootfallError):
                found[start] = _with_one_camera(part, height)
    if not found:
        raise FootfallError(f"{seen.view.clip.path}: no shot shows the person for long enough")
    longest_first = sorted(found.values(), key=lambda one: -len(one.evidence.times))
    labels = [one.labels for one in found.values() if one.labels]
    return EngineResult(
        spliced([one.camera for one in found.values()], list(found), seen.view.clip),
        longest_first[0].placement,
        replace(joined([one.evidence for one in longest_first]), cuts=seen.view.cuts),
        joined_labels(labels) if labels else None,
    )


def _with_one_camera(seen: Observations, height: float | None) -> EngineResult:
    """Features were only followed where landmarks are missing or in doubt. Where they show a gait, it is believed."""
    track, passages = (
        seen.view.body,
        find_passages(seen.view.features, seen.gaits, seen.view.cuts) if seen.view.features else [],
    )
    if track is None:
        return _by_motion(seen, passages, height)
    if passages and track.trusted_seconds() < _ENOUGH_LANDMARKS:
        with suppress(FootfallError):
            return _by_motion(seen, passages, height)
        passages = []
    found = _by_landmarks(seen, track, height)
    walk = _walk_within(found, seen, passages)
    if walk and (overruled := _during(walk, track.times)).any():  # a wrong body may have misplaced the camera
        found = _by_landmarks(seen, track.without(overruled), height)
        walk = _walk_within(found, seen, passages)
    if not walk:
        return found
    evidence = joined([found.evidence[~_during(walk, found.evidence.times)], walk.evidence]).without_scraps()
    return replace(found, evidence=evidence, labels=walk.labels)


def _by_landmarks(seen: Observations, track: Keypoints, height: float | None) -> EngineResult:
    clip, given = seen.view.clip, seen.view.camera
    if given:

        def see(steady: bool, size: float) -> Evidence:
            return lift(track, given, clip.fps, level=True, steady=steady, height=size)

        return _through(seen.view, see, height)
    assert seen.view.scenery
    height = height or DEFAULT_HEIGHT
    camera, evidence = estimate_camera(clip, track, seen.view.scenery, height)
    return EngineResult(camera, Placement(height, 0, height), evidence)


def _by_motion(seen: Observations, passages: list[Passage], height: float | None) -> EngineResult:
    clip, camera, steady = seen.view.clip, seen.view.camera, True
    refusal = f"{clip.path}: no {' or '.join(model.name for model in seen.gaits)} found"
    if not passages:
        raise FootfallError(refusal)
    if camera is None:
        assert seen.view.scenery
        camera, steady = camera_for_walker(clip, passages, seen.view.scenery, seen.gaits[0].side_on)
        if not steady and not seen.gaits[0].side_on:
            refusal += " from the side, and the camera travels: for any other view, give the camera"

    @cache
    def walk(size: float) -> GaitEvidence:
        assert camera
        floor_known = bool(seen.view.camera and seen.view.camera_source == "given" and height)
        if found := see_walk(
            passages, seen.gaits, camera, clip.fps, height=size, floor_known=floor_known, steady=steady
        ):
            return found
        raise FootfallError(refusal)

    size = height or DEFAULT_HEIGHT
    if seen.view.camera:
        found = _through(seen.view, lambda _, size: walk(size).evidence, height)
        return replace(found, labels=walk(size).labels)
    camera = stand_on_the_floor(camera, walk(size).evidence, clip, size, travels=not steady)
    return EngineResult(camera, Placement(size, 0, size), walk(size).evidence, walk(size).labels)


def _through(view: View, see: See, height: float | None) -> EngineResult:
    """With the view's own camera. A given one is never moved; the world of an estimated one takes the person's size."""
    camera = view.camera
    assert camera
    if view.camera_source == "given" or height is None:
        return EngineResult(camera, *place_person(see, camera, view.clip.fps, height))
    placement, evidence = place_person(see, camera, view.clip.fps, None)
    growth = height / placement.height
    return EngineResult(camera.scaled(growth), Placement(height, growth * placement.floor, height), evidence)


def _walk_within(found: EngineResult, seen: Observations, passages: list[Passage]) -> GaitEvidence | None:
    """An estimated camera that travels is only known where landmarks are."""
    if not passages or (seen.view.camera is None and len(found.camera.positions) > 1):
        return None
    camera = replace(found.camera, positions=found.camera.positions - [0, 0, found.placement.floor])
    size = found.placement.height
    return see_walk(passages, seen.gaits, camera, seen.view.clip.fps, height=size, floor_known=True, steady=True)


def _during(walk: GaitEvidence, times: np.ndarray) -> np.ndarray:
    own = walk.evidence.times
    return abs(times - own[nearest(times, own)]) < 0.51 / RATE
