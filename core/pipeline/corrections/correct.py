"""Solving a take again, only around what the animator has corrected.

A window is solved with the old corrections and with the new ones, and the take changes by the difference. So what a
short solve cannot know, such as the take's exact scale, cancels out, and the time does not grow with the take's length.
Corrections in 3D are taken off before that, and laid over the result.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.parallel import in_threads, single_threaded_blas
from ...base.signals import runs, without_sign_jumps
from ...lift.lift import lift
from ...model.corrections import Corrections
from ...model.edits import Edit, HandPose
from ...model.evidence import Evidence, Placement
from ...model.humanoid import LIKELY_HEIGHTS
from ...model.motion import Motion, Source
from ...model.observations import Observations
from ...model.take import Take
from .. import stages
from ..world import World
from .apply_edits import HIGHEST_JOINT, with_edits, without_edits
from .times import ANY_EFFECT, seconds_from

# Seconds from a correction.
_FULL_EFFECT = 0.45
_SOLVED = 1.4
_FEWEST_PICTURES = 3


def correct(take: Take, corrections: Corrections) -> Take:
    """The take with these corrections in place of its own."""
    differences = take.observations.corrections.differences(corrections)
    to_evidence = [one for one in differences if not isinstance(one, Edit)]
    to_body = [one for one in differences if isinstance(one, Edit) and not isinstance(one, HandPose)]
    real_seconds = seconds_from(take, to_evidence, take.motion.fps * take.slow_motion)
    solved = _solved_around(without_edits(take), corrections, real_seconds)
    changed = np.minimum(real_seconds, seconds_from(take, to_body, take.motion.fps)) < ANY_EFFECT
    return with_edits(solved, take.motion, changed)


def _solved_around(take: Take, corrections: Corrections, seconds: np.ndarray) -> Take:
    """A take without edits, solved again where it is few `seconds` (frames,) from a change to its evidence."""
    fading = np.clip((seconds - _FULL_EFFECT) / (ANY_EFFECT - _FULL_EFFECT), 0, 1)
    shares = np.cos(np.pi / 2 * fading) ** 2 * (fading < 1) * (take.motion.sources != Source.MOTION)
    observations = replace(take.observations, corrections=corrections)
    motion = take.motion
    for start, stop in runs(_reaching_the_first_view(take, seconds < _SOLVED)):
        if both := _solved_both_ways(take, observations, range(start, stop)):
            motion = _patched(motion, slice(start, stop), both[0], both[1], shares[start:stop])
    return replace(take, observations=observations, motion=motion)


def _reaching_the_first_view(take: Take, windows: np.ndarray) -> np.ndarray:
    """Flags (frames,). A solve starts from the first view, so a window in which only others see the person grows."""
    body = take.observations.view.body
    if not body or len(take.cameras) == 1:
        return windows
    seen = np.rint(body.times * take.clip.fps).astype(int)
    grown = windows.copy()
    for start, stop in runs(windows):
        nearest = seen[abs(seen - (start + stop - 1) / 2).argsort()[:_FEWEST_PICTURES]]
        grown[min(start, nearest.min()) : max(stop, nearest.max() + 1)] = True
    return grown


@single_threaded_blas
def _solved_both_ways(take: Take, corrected: Observations, frames: range) -> list[Motion]:
    """The motion on these frames with the take's own observations, then with `corrected`. Empty if nobody is there."""
    start, stop = (frames.start - 0.5) / take.clip.fps, (frames.stop - 0.5) / take.clip.fps
    windows = [whole.during(start, stop) for whole in (take.observations, corrected)]
    windows = [window.in_real_life(take.settings, take.slow_motion) for window in windows]
    if not windows[0].view.shows_somebody:
        return []
    windows = [stages.cleaned(window, frames) for window in windows]
    rough = _rough_world(take)
    evidence = in_threads(lambda window: _evidence(take, window, rough), windows)
    world = rough.for_performer(take.motion.skeleton, float(np.mean([one.skeleton.length for one in evidence])))

    def solve(way: int) -> Motion:
        return stages.solved(windows[way], evidence[way], world, take.settings, frames).motion

    return in_threads(solve, [0, 1])


def _evidence(take: Take, window: Observations, world: World) -> Evidence:
    view = window.view
    assert view.body
    steady = bool(view.camera) or len(take.camera.positions) == 1
    lifted = lift(view.body, take.camera, view.clip.fps, level=True, steady=steady, height=world.placement.height)
    return stages.refined(window, lifted, world)


def _rough_world(take: Take) -> World:
    """The take's own, with a guess at the person's height in it."""
    height = take.motion.skeleton.length / HIGHEST_JOINT
    metres = take.settings.height or float(np.clip(height, *LIKELY_HEIGHTS))  # the world's units may be unknown
    return World(take.cameras, Placement(height, take.floor, metres))


def _patched(motion: Motion, frames: slice, before: Motion, after: Motion, shares: np.ndarray) -> Motion:
    """These frames of `motion` change by `shares` (frames,) of the difference from `before` to `after`."""
    root = motion.root.copy()
    root[frames] += shares[:, None] * (after.root - before.root)

    rotations = motion.rotations.copy()
    differences = (Rotation.from_quat(after.rotations) * Rotation.from_quat(before.rotations).inv()).as_rotvec()
    turns = Rotation.from_rotvec(shares[:, None, None] * differences)
    rotations[frames] = (turns * Rotation.from_quat(rotations[frames])).as_quat()

    confidence = motion.confidence.copy()
    confidence[frames] = (confidence[frames] + shares[:, None] * (after.confidence - before.confidence)).clip(0, 1)

    contacts = motion.contacts.copy()
    switched = (before.contacts != after.contacts) & (shares > 0.5)[:, None]
    contacts[frames] = np.where(switched, after.contacts, contacts[frames])
    return replace(motion, root=root, rotations=without_sign_jumps(rotations), confidence=confidence, contacts=contacts)
