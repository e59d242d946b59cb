"""The stages of a solve that only several views need. Each view has its camera, and all share one world."""

import logging
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...base.geometry import unit
from ...base.parallel import in_threads
from ...base.signals import interpolate
from ...calibration.check import standing_level
from ...lift.lift import lift
from ...model.evidence import RATE, Evidence, Placement
from ...model.humanoid import LIKELY_HEIGHTS, LIMB_JOINTS
from ...model.keypoints import inside_picture
from ...model.motion import Motion
from ...model.view import View
from ...model.view_reports import ViewReport
from ...multiview.adjustment import limb_size
from ...multiview.fusion import fused
from ...multiview.rig import Rig
from ...multiview.sightings import Sighting
from ...multiview.votes import mended_keypoints, outvoted
from ...priors.own_view import on_own_landmarks
from .spans import observed_span, shifted

log = logging.getLogger(__name__)

_FEWEST_SHARED_SAMPLES = 10  # from which two views tell the person's size
_VISIBLE = 0.5  # the visibility from which a landmark counts in a view's error


def lifted_views(views: Mapping[int, View], height: float, earlier: Mapping[int, Evidence]) -> dict[int, Evidence]:
    """The lift's evidence from each view that shows somebody. All go by the views' indices.

    An `earlier` lift holds for a camera that stays in one place, as the person's `height` only scales its travel.
    """

    def lifted(index: int) -> Evidence:
        view = views[index]
        assert view.camera
        return earlier[index] if index in earlier and not view.camera.travels else _lifted(view, height)

    showing = [index for index, view in views.items() if view.shows_somebody]
    return dict(zip(showing, in_threads(lifted, showing)))


def placed_by_all(views: list[View], lifts: Mapping[int, Evidence], placement: Placement) -> Placement:
    """The person's size and floor as all views show them, where the first alone gave `placement`."""
    rig = Rig([sighted(lifted, views[index], placement) for index, lifted in lifts.items()], placement.height)
    if len(rig.sightings) < 2 or len(rig.shared_times()) < _FEWEST_SHARED_SAMPLES:
        return placement
    rig = replace(rig, size=limb_size(rig))
    metres = float(np.clip(rig.size, *LIKELY_HEIGHTS))
    if all(view.camera_source == "calibrated" for view in views):
        return Placement(rig.size, floor=0, metres=metres)
    evidence = fused(rig, rig.shared_times())
    floor, notes = standing_level(evidence, views[0].camera_positions(evidence.times), rig.size)
    return Placement(rig.size, floor, metres, notes)


def with_other_views(
    first: Evidence, views: list[View], placement: Placement, earlier: Mapping[int, Evidence]
) -> Evidence:
    """The evidence of all views together. It has rays for each, also for one that misses the person.

    The `first` view's is on its own landmarks already. `earlier` are lifts, as `lifted_views` takes them.
    """
    assert views[0].camera
    lifts = lifted_views(dict(enumerate(views[1:], 1)), placement.height, earlier)
    evidence = first
    if lifts:
        others = [sighted(lifted, views[index], placement) for index, lifted in lifts.items()]
        rig = Rig([Sighting(views[0], views[0].camera, first), *others], placement.height)
        times = _covered_times(rig)
        evidence = replace(fused(_with_sides_agreed(rig, times, placement), times), cuts=first.cuts)
    rays = dict(zip([0, *lifts], evidence.views))
    all_rays = tuple(rays.get(index) or evidence.rays.blinded() for index in range(len(views)))
    return replace(evidence, views=all_rays).without_scraps()


def sighted(lifted: Evidence, view: View, placement: Placement) -> Sighting:
    """From the lift's evidence of this view alone."""
    assert view.camera
    return Sighting(view, view.camera, on_own_landmarks(lifted, view, placement.metres))


def view_reports(motion: Motion, views: list[View]) -> tuple[ViewReport, ...]:
    """The motion is on all the first view's frames, and has not been put in place."""
    times = views[0].clip.times
    points = motion.points()
    sight = unit(points[:, 0] - views[0].camera_positions(times))
    joints = points[:, motion.skeleton.indices(LIMB_JOINTS)]
    reports = []
    for view in views:
        own_sight = unit(points[:, 0] - view.camera_positions(times))
        angles = np.degrees(np.arccos((sight * own_sight).sum(-1).clip(-1, 1)))
        captured = view.during(*shifted(observed_span(views[0]), -view.time_offset))
        if captured.body:
            angles = interpolate(captured.body.times + view.time_offset, times, angles)
        reports.append(ViewReport(_pixel_error(joints, motion.fps, captured), float(np.median(angles))))
    return tuple(reports)


def _lifted(view: View, height: float) -> Evidence:
    assert view.body and view.camera
    return lift(view.body, view.camera, view.clip.fps, level=True, steady=True, height=height)


def _covered_times(rig: Rig) -> np.ndarray:
    """Even samples within the first view's frames, wherever some view has the person."""
    first = rig.sightings[0]
    start, stop = (np.array(first.view.frames) - 1) / first.view.clip.fps
    anchor = first.evidence.times[0]  # so that they fall on the first view's own samples
    steps = np.arange(np.floor((start - anchor) * RATE), np.ceil((stop - anchor) * RATE) + 1)
    times = anchor + steps / RATE
    return times[np.any([one.covers(times) for one in rig.sightings], axis=0)]


def _with_sides_agreed(rig: Rig, times: np.ndarray, placement: Placement) -> Rig:
    """A view that the others outvote is lifted again, from landmarks with the sides that all agree on."""
    mistakes = outvoted(rig.limb_lines(times))
    sightings = list(rig.sightings)
    for index, one in enumerate(sightings):
        if mistakes.in_view(index) and one.view.body:
            wrong = mistakes.swapped(LIMB_JOINTS)[index].any(1)
            log.info("%s: its sides are outvoted for %.1f s", one.view.clip.path.name, wrong.sum() / RATE)
            body = mended_keypoints(one.view.body, times - one.view.time_offset, mistakes, index)
            mended = replace(one.view, body=body)
            sightings[index] = sighted(_lifted(mended, placement.height), mended, placement)
    return replace(rig, sightings=sightings)


def _pixel_error(joints: np.ndarray, fps: float, view: View) -> float:
    """The median over the landmarks that show, or 0 without any. `joints` (frames, LIMB_JOINTS, 3) are the take's."""
    assert view.camera
    if not view.body:
        return 0.0
    body = view.body.select(LIMB_JOINTS)
    at_pictures = interpolate((body.times + view.time_offset) * fps, np.arange(len(joints)), joints)
    errors = np.linalg.norm(view.camera.project(at_pictures, body.times * view.clip.fps) - body.pixels, axis=-1)
    shown = inside_picture(body.pixels, view.clip.size) & (body.visibility > _VISIBLE) & np.isfinite(errors)
    return float(np.median(errors[shown])) if shown.any() else 0.0
