"""The stages of a solve that only several views need. Each view has its camera, and all share one world."""

import logging
from dataclasses import replace

import numpy as np

from ..base.geometry import unit
from ..base.parallel import in_threads
from ..base.signals import interpolate
from ..calibration.check import standing_level
from ..lift.lift import lift
from ..model.clip import Clip
from ..model.evidence import RATE, Evidence, Placement
from ..model.humanoid import LIKELY_HEIGHTS, LIMB_JOINTS
from ..model.keypoints import inside_picture
from ..model.motion import Motion
from ..model.view import View
from ..model.view_reports import ViewReport
from ..multiview.adjustment import limb_size
from ..multiview.fusion import fused
from ..multiview.rig import Rig
from ..multiview.sightings import Sighting
from ..multiview.votes import mended_keypoints, outvoted
from ..priors.hand_depth import with_hands_at_their_size
from ..priors.head import with_turned_head
from ..priors.landmarks import on_landmarks
from .confidence import checked_against_landmarks
from .views.spans import observed_span, shifted

log = logging.getLogger(__name__)

_FEWEST_PICTURES = 3
_FEWEST_SHARED_SAMPLES = 10  # from which two views tell the person's size
_VISIBLE = 0.5  # the visibility from which a landmark counts in a view's error


def on_own_landmarks(evidence: Evidence, view: View, placement: Placement) -> Sighting:
    """The lift's evidence from this view alone, with the limbs and the head moved onto their landmarks."""
    assert view.camera
    evidence = on_landmarks(evidence, view)
    evidence = with_hands_at_their_size(evidence, view)
    evidence = with_turned_head(evidence, view, placement.metres)
    return Sighting(view, view.camera, evidence)


def sighted(view: View, placement: Placement) -> Sighting:
    assert view.body and view.camera
    lifted = lift(view.body, view.camera, view.clip.fps, level=True, steady=True, height=placement.height)
    return on_own_landmarks(lifted, view, placement)


def placed_by_all(views: list[View], placement: Placement) -> Placement:
    """The person's size and floor as all views show them, where the first alone gave `placement`."""
    showing = [view for view in views if _shows_somebody(view)]
    rig = Rig(in_threads(lambda view: sighted(view, placement), showing), placement.height)
    if len(rig.sightings) < 2 or len(rig.shared_times()) < _FEWEST_SHARED_SAMPLES:
        return placement
    rig = replace(rig, size=limb_size(rig))
    metres = float(np.clip(rig.size, *LIKELY_HEIGHTS))
    if all(view.camera_source == "calibrated" for view in views):
        return Placement(rig.size, floor=0, metres=metres)
    evidence = fused(rig, rig.shared_times())
    floor, notes = standing_level(evidence, views[0].camera_positions(evidence.times), rig.size)
    return Placement(rig.size, floor, metres, notes)


def with_other_views(first: Sighting, others: list[View], placement: Placement) -> Evidence:
    """The evidence of all views together. It has rays for each, also for one that misses the person."""
    if not others:
        return first.evidence
    present = [index for index, view in enumerate(others, 1) if _shows_somebody(view)]
    sightings = [first, *(sighted(others[index - 1], placement) for index in present)]
    evidence = first.evidence
    if present:
        rig = Rig(sightings, placement.height)
        times = _covered_times(rig)
        evidence = replace(fused(_with_sides_agreed(rig, times, placement), times), cuts=evidence.cuts)
    rays = dict(zip([0, *present], evidence.views))
    views = tuple(rays.get(index) or evidence.rays.blinded() for index in range(1 + len(others)))
    return replace(evidence, views=views).without_scraps()


def checked_in_each_view(motion: Motion, views: list[View], height: float, frames: range) -> Motion:
    """A joint is as sure as the view that agrees with it best says."""
    views = [views[0], *(_on_the_clock_of(views[0].clip, view) for view in views[1:] if _shows_somebody(view))]
    checked = [checked_against_landmarks(motion, view, height, frames).confidence for view in views]
    return replace(motion, confidence=np.max(checked, axis=0))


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


def _shows_somebody(view: View) -> bool:
    return view.body is not None and len(view.body.times) >= _FEWEST_PICTURES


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
            sightings[index] = sighted(replace(one.view, body=body), placement)
    return replace(rig, sightings=sightings)


def _on_the_clock_of(first: Clip, view: View) -> View:
    """With its body and its camera as if it had been filmed on the frames of the `first` view's clip."""
    assert view.body and view.camera
    return View(
        replace(view.clip, fps=first.fps, frame_count=first.frame_count),
        view.frames,
        camera=view.camera.at(view.frames_at(first.times)) if view.camera.frame_count > 1 else view.camera,
        body=view.body.delayed(view.time_offset),
    )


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
