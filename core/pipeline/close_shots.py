"""Close shots: giving a whole body, and a floor to stand on, to somebody whose legs the picture does not show.

`legs` is the choice of that name in `Settings`.
"""

from dataclasses import replace

import numpy as np

from ..base.geometry import UP
from ..base.signals import runs, smooth
from ..calibration.check import FLOOR_NOTE
from ..model.camera import Camera
from ..model.cuts import setups
from ..model.evidence import RATE, Evidence, Placement, joined
from ..model.framing import Framing, find_framing
from ..model.observations import Observations
from ..model.view import View, camera_origins
from ..priors.unseen.figure import Figure, trunk_at_rest
from ..priors.unseen.legs import hips_height, with_calm_legs
from ..priors.unseen.stays import find_stays
from ..priors.unseen.upper_body import with_resting_arms, with_steady_hips
from ..settings import Settings
from .world import World

_PLANTED = 0.95  # the probability of an invented contact; 1 would pass for the user's own
_NEVER_SEEN = 0.9  # the mean of `Framing.legs` from which the legs say nothing of the floor
_LASTING = 0.4 * RATE  # samples; the sigma of a Gaussian that takes out hops
_STANDING_RANGE = 0.06  # body heights under the hips' highest
_SEAT_TOLERANCE = 0.1  # body heights by which seats differ from the usual one
_SIZE_TOLERANCE = 0.2  # the share by which people differ from the usual height


def grounded(observations: Observations, evidence: Evidence, world: World, settings: Settings) -> World:
    """With a floor that invented legs reach, and a note on those.

    Cameras that were found from this person rise or sink for that. Otherwise their size or the floor gives way.
    """
    views = observations.views
    framing = find_framing(views, evidence)
    if not framing.legs.any():
        return world
    cameras = world.cameras
    placement = world.placement
    legs = settings.legs
    is_never_seen = framing.legs.mean() > _NEVER_SEEN
    is_calibrated = observations.person == 1 and all(view.camera_source == "calibrated" for view in views)
    if views[0].camera is None or (is_calibrated and is_never_seen):
        placement = replace(placement, floor=0, notes=_without_floor_note(placement.notes))
        heights = _hip_heights(evidence, camera_origins(views, cameras, evidence.times) / placement.height)
        for start, stop in setups(views[0].cuts):
            own = (evidence.times >= start) & (evidence.times < stop)
            if own.any() and framing.legs[own].mean() > _NEVER_SEEN:
                rise = hips_height(evidence.skeleton, legs == "seated") - _usual_height(heights[own], legs)
                cameras = tuple(_raised(*pair, rise * placement.height, start, stop) for pair in zip(cameras, views))
    elif is_never_seen:
        is_size_known = settings.height is not None or len(views) > 1  # several views measure it
        origins = camera_origins(views, cameras, evidence.times) / placement.height
        placement = _with_reachable_floor(placement, evidence, origins, legs, is_size_known)

    origins = placement.over_the_floor(camera_origins(views, cameras, evidence.times))
    seated = _seated(evidence, framing, _hip_heights(evidence, origins), legs)
    return World(cameras, placement.with_note(_note(framing, seated)))


def with_unseen_parts(
    evidence: Evidence, framing: Framing, origins: np.ndarray, placement: Placement, legs: str
) -> Evidence:
    """`origins` (samples, views, 3) are the cameras' positions in their world."""
    if not framing.legs.any():
        return evidence
    origins = placement.over_the_floor(origins)
    seated = _seated(evidence, framing, _hip_heights(evidence, origins), legs)
    parts = []
    for span in evidence.stretches():
        part = evidence[span]
        for start, stop in runs(framing.legs[span] > 0):
            shot = slice(span.start + start, span.start + stop)
            whole = _made_whole(evidence[shot], framing[shot], origins[shot], bool(seated[shot.start]))
            part = joined([part[:start], whole, part[stop:]])
        parts.append(part)
    return joined(parts)


def _made_whole(evidence: Evidence, framing: Framing, origins: np.ndarray, seated: bool) -> Evidence:
    """Of one unbroken close shot. Somebody on foot who travels keeps the lift's legs, which walk."""
    if len(evidence.times) < 2:
        return evidence
    figure = Figure.of(evidence, origins)
    stays = find_stays(figure)
    calm = np.ones_like(stays.share) if seated else stays.share
    framing = replace(framing, legs=calm * framing.legs, hips=calm * framing.hips)
    figure = with_steady_hips(figure, stays, framing.hips, seated)
    figure = with_calm_legs(figure, stays, framing.legs, seated)
    figure = with_resting_arms(figure, framing.arms)

    planted = _PLANTED * np.outer(stays.share, evidence.skeleton.are_soles(evidence.contact_names))
    contacts = evidence.contacts + framing.legs[:, None] * (planted - evidence.contacts)
    return replace(figure.as_evidence(evidence, origins, framing.by_point(evidence.skeleton)), contacts=contacts)


def _hip_heights(evidence: Evidence, origins: np.ndarray) -> np.ndarray:
    """(samples,): where the hips would be under an upright trunk. `origins` are in body heights, as these are."""
    return Figure.of(evidence, origins).point("Neck")[:, 2] - trunk_at_rest(evidence.skeleton)[2]


def _usual_height(heights: np.ndarray, legs: str) -> float:
    """Of the hips (samples,). Somebody who both stands and sits is measured while they stand."""
    if legs == "seated":
        return float(np.median(heights))
    lasting = smooth(heights, _LASTING)
    return float(np.median(heights[lasting > lasting.max() - _STANDING_RANGE]))


def _seated(evidence: Evidence, framing: Framing, heights: np.ndarray, legs: str) -> np.ndarray:
    """Flags (samples,), alike throughout each close shot. `heights` are the hips' over the floor."""
    if legs != "auto":
        return np.full(len(heights), legs == "seated")
    half_way = (hips_height(evidence.skeleton, seated=True) + hips_height(evidence.skeleton, seated=False)) / 2
    seated = np.zeros(len(heights), bool)
    for span in evidence.stretches():
        for start, stop in runs(framing.legs[span] > 0):
            seated[span][start:stop] = _usual_height(heights[span][start:stop], legs) < half_way
    return seated


def _with_reachable_floor(
    placement: Placement, evidence: Evidence, origins: np.ndarray, legs: str, is_size_known: bool
) -> Placement:
    """It stays at z = 0 if the person can sit on it, or stand on it at a likely size. Otherwise it goes to their feet.

    `origins` (samples, views, 3) are the cameras' positions, in body heights.
    """
    hips = _usual_height(_hip_heights(evidence, origins), legs)
    camera_height = float(np.median(origins[:, 0, 2]))
    under_standing, under_seated = (hips - hips_height(evidence.skeleton, seated) for seated in (False, True))
    notes = _without_floor_note(placement.notes)
    if legs != "standing" and abs(under_seated) < _SEAT_TOLERANCE:
        return replace(placement, floor=0, notes=notes)
    # A larger person is further along the same rays, so the camera is fewer of their heights over the floor.
    shrinking = 1 - under_standing / max(camera_height, 1e-6)
    if legs != "seated" and not is_size_known and abs(shrinking - 1) < _SIZE_TOLERANCE:
        return Placement(placement.height / shrinking, 0, placement.metres / shrinking, notes)
    floor = placement.height * (under_seated if legs == "seated" else under_standing)
    if abs(floor) > _SEAT_TOLERANCE * placement.height:
        notes += (f"{FLOOR_NOTE}: their feet are at z = {floor:.2f}",)
    return replace(placement, floor=floor, notes=notes)


def _without_floor_note(notes: tuple[str, ...]) -> tuple[str, ...]:
    """That note went by the legs that the lift guessed."""
    return tuple(note for note in notes if not note.startswith(FLOOR_NOTE))


def _raised(camera: Camera, view: View, rise: float, start: float, stop: float) -> Camera:
    """Between these seconds. A camera with one position has filmed nothing else."""
    times = view.clip.times[: len(camera.positions)] + view.time_offset
    during = (times >= start) & (times < stop) | (len(camera.positions) == 1)
    return replace(camera, positions=camera.positions + np.outer(during, rise * UP))


def _note(framing: Framing, seated: np.ndarray) -> str:
    where = "the picture does not show them" if framing.legs.mean() > _NEVER_SEEN else "they are out of sight at times"
    if seated[framing.legs > 0].mean() > 0.5:
        return f"the legs are invented, as {where}: they sit; set Legs to standing to change that"
    return f"the legs are invented, as {where}: they stand or walk; set Legs to seated to change that"
