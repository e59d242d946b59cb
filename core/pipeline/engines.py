"""Asking the two engines, and joining what they saw into one body of evidence in one camera's world."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..base.errors import FootfallError
from ..base.signals import interpolate
from ..calibration.check import place_person
from ..calibration.estimate import estimate_camera, stand_on_the_floor
from ..calibration.walking import camera_for_walker
from ..lift.lift import lift
from ..lift.sides import with_true_sides
from ..model.camera import Camera, spliced
from ..model.cuts import setups
from ..model.evidence import RATE, Evidence, Placement, joined
from ..model.features import Labels, joined_labels
from ..model.humanoid import DEFAULT_HEIGHT
from ..model.keypoints import Track
from ..model.observations import Observations
from ..motion_engine.engine import Passage, Walk, find_passages, see_walk

_ENOUGH_LANDMARKS = 1.0  # seconds of trusted ones, from which they find the camera and the floor
_SHORTEST_SETUP = 0.4  # seconds


@dataclass(frozen=True)
class Findings:
    camera: Camera
    placement: Placement
    evidence: Evidence
    labels: Labels | None = None


def consult_engines(seen: Observations, height: float | None) -> Findings:
    """Without a given camera, each one that the footage cuts to is estimated apart."""
    seen = replace(seen, track=seen.track and with_true_sides(seen.track))
    if seen.camera or len(spans := setups(seen.cuts)) == 1:
        return _with_one_camera(seen, height)
    found = {}
    for start, stop in spans:
        part = seen.during(start, stop)
        if part.features or (part.track and np.ptp(part.track.times) > _SHORTEST_SETUP):
            with suppress(FootfallError):
                found[start] = _with_one_camera(part, height)
    if not found:
        raise FootfallError(f"{seen.clip.path}: no shot shows the person for long enough")
    longest_first = sorted(found.values(), key=lambda one: -len(one.evidence.times))
    labels = [one.labels for one in found.values() if one.labels]
    return Findings(
        spliced([one.camera for one in found.values()], list(found), seen.clip),
        longest_first[0].placement,
        replace(joined([one.evidence for one in longest_first]), cuts=seen.cuts),
        joined_labels(labels) if labels else None,
    )


def _with_one_camera(seen: Observations, height: float | None) -> Findings:
    """Features were only followed where landmarks are missing or in doubt. Where they show a gait, it is believed."""
    track, passages = seen.track, find_passages(seen.features, seen.gaits, seen.cuts) if seen.features else []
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


def _by_landmarks(seen: Observations, track: Track, height: float | None) -> Findings:
    clip, given = seen.clip, seen.camera
    if given:

        def see(steady: bool, size: float) -> Evidence:
            return lift(track, given, clip.fps, level=True, steady=steady, height=size)

        return Findings(given, *place_person(see, given, clip.fps, height))
    assert seen.scenery
    height = height or DEFAULT_HEIGHT
    camera, evidence = estimate_camera(clip, track, seen.scenery, height)
    return Findings(camera, Placement(height, 0, height), evidence)


def _by_motion(seen: Observations, passages: list[Passage], height: float | None) -> Findings:
    clip, camera, steady = seen.clip, seen.camera, True
    refusal = f"{clip.path}: no {' or '.join(model.name for model in seen.gaits)} found"
    if not passages:
        raise FootfallError(refusal)
    if camera is None:
        assert seen.scenery
        camera, steady = camera_for_walker(clip, passages, seen.scenery, seen.gaits[0].side_on)
        if not steady and not seen.gaits[0].side_on:
            refusal += " from the side, and the camera travels: for any other view, give the camera"

    @cache
    def walk(size: float) -> Walk:
        assert camera
        floor_known = bool(seen.camera and height)
        if found := see_walk(
            passages, seen.gaits, camera, clip.fps, height=size, floor_known=floor_known, steady=steady
        ):
            return found
        raise FootfallError(refusal)

    size = height or DEFAULT_HEIGHT
    if seen.camera:
        placement, evidence = place_person(lambda _, size: walk(size).evidence, camera, clip.fps, height)
        return Findings(camera, placement, evidence, walk(size).labels)
    camera = stand_on_the_floor(camera, walk(size).evidence, clip, size, travels=not steady)
    return Findings(camera, Placement(size, 0, size), walk(size).evidence, walk(size).labels)


def _walk_within(found: Findings, seen: Observations, passages: list[Passage]) -> Walk | None:
    """An estimated camera that travels is only known where landmarks are."""
    if not passages or (seen.camera is None and len(found.camera.places) > 1):
        return None
    camera = replace(found.camera, places=found.camera.places - [0, 0, found.placement.floor])
    size = found.placement.height
    return see_walk(passages, seen.gaits, camera, seen.clip.fps, height=size, floor_known=True, steady=True)


def _during(walk: Walk, times: np.ndarray) -> np.ndarray:
    own = walk.evidence.times
    nearest = own[np.rint(interpolate(times, own, np.arange(len(own), dtype=float))).astype(int)]
    return abs(times - nearest) < 0.51 / RATE
