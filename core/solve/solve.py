"""From evidence to motion on the clip's frames."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import UP, unit
from ..base.parallel import in_threads, over_windows
from ..base.signals import curve_through, interpolate, nearest, smooth, travel, without_sign_jumps
from ..model.anatomy import GRAVITY
from ..model.cuts import shot_numbers
from ..model.evidence import RATE, Evidence, Placement
from ..model.motion import HALF_CONFIDENT, Motion, Source
from ..settings import Settings
from . import finish
from .newton import minimise
from .parameters import Parameters
from .problem import Problem, Weights
from .support import find_support

_WINDOW = 480  # samples; windows keep memory constant
_MARGIN = 30  # samples on each side of a window, over which it fades into the next
_FIRST_SMOOTHING = 1.5  # samples, of the root's first guess
_GAP_CONFIDENCE = 0.3  # the factor on confidence where the lift only bridges a gap

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Stretch:
    """Solved samples."""

    root: np.ndarray  # (samples, 3)
    rotations: np.ndarray  # (samples, bones, 4) local quaternions
    planted: np.ndarray  # (samples, contacts) from 0 to 1


def solve(
    evidence: Evidence,
    origins: np.ndarray,
    placement: Placement,
    settings: Settings,
    fps: float,
    frames: range,
    weights: Weights | None = None,
    smoothing: np.ndarray | None = None,
) -> Motion:
    """`origins` (samples, views, 3) are the cameras' positions in their world. Through an absence the pose is held.

    `smoothing` (samples, points) takes the place of the setting.
    """
    parameters = Parameters(evidence.skeleton)
    origins = placement.over_the_floor(origins)
    gravity = GRAVITY / placement.metres

    def solve_span(span: slice) -> _Stretch:
        part = evidence[span]
        support = find_support(part, origins[span, :1] + part.from_camera(), gravity)
        strengths = None if smoothing is None else smoothing[span]
        problem = Problem(parameters, part, origins[span], support, gravity, settings, weights or Weights(), strengths)
        return _solve_stretch(problem)

    stretches = in_threads(solve_span, evidence.stretches())
    motion = _on_frames(evidence, stretches, fps, frames)
    root = motion.root * placement.height + UP * placement.floor
    return replace(motion, skeleton=motion.skeleton.scaled(placement.height), root=root)


def in_place(motion: Motion, evidence: Evidence, frames: range) -> Motion:
    """The motion that was solved from this evidence on these frames, without its travel along the floor."""
    times = np.array(frames) / motion.fps
    owners = _owning_stretches(evidence, times + 0.5 / motion.fps)
    root = motion.root.copy()
    for index, span in enumerate(evidence.stretches()):
        if (own := owners == index).any():
            samples = evidence.times[span]
            path = travel(curve_through(samples, times[own], motion.root[own]), RATE)
            root[own, :2] -= curve_through(times[own], samples, path)[:, :2]
    return replace(motion, root=root)


def _solve_stretch(problem: Problem) -> _Stretch:
    """From overlapping windows that fade into each other."""
    count = len(problem.origins)
    root = np.zeros((count, 3))
    rotations = np.zeros((count, problem.parameters.skeleton.bone_count, 4))
    for bare, (path, local) in over_windows(lambda window: _solve_window(problem[window]), count, _WINDOW, _MARGIN):
        samples = max(bare.start - _MARGIN, 0) + np.arange(len(path))
        share = np.clip((samples - bare.start) / _MARGIN + 0.5, 0, 1) if bare.start else np.ones(len(path))
        quaternions = Rotation.from_matrix(local, assume_valid=True).as_quat()
        quaternions *= np.where((quaternions * rotations[samples]).sum(-1, keepdims=True) < 0, -1, 1)
        root[samples] += share[:, None] * (path - root[samples])
        rotations[samples] += share[:, None, None] * (quaternions - rotations[samples])
    return _Stretch(root, finish.without_flips(without_sign_jumps(unit(rotations))), problem.support.planted)


def _solve_window(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """The root (samples, 3) and local rotations (samples, bones, 3, 3)."""
    root = smooth(problem.origins[:, 0] + problem.evidence.from_camera()[:, 0], _FIRST_SMOOTHING)
    first_guess = problem.parameters.pose(root, problem.lifted_rotations())
    solution = minimise(first_guess, problem.terms(), problem.dtype)
    _log.debug(
        "solved %d samples from %.2f s; cost at each step: %s; %s",
        len(root),
        problem.evidence.times[0],
        ", ".join(f"{cost:.0f}" for cost in solution.costs),
        "converged" if solution.converged else "stopped at the limit of steps",
    )
    return solution.pose.root, finish.tips_above_floor(solution.pose)


def _on_frames(evidence: Evidence, stretches: list[_Stretch], fps: float, frames: range) -> Motion:
    times = np.array(frames) / fps
    owners = _owning_stretches(evidence, times + 0.5 / fps)
    root = np.zeros((len(times), 3))
    rotations = np.zeros((len(times), evidence.skeleton.bone_count, 4))
    present = np.zeros(len(times), bool)
    for index, (span, stretch) in enumerate(zip(evidence.stretches(), stretches)):
        own = owners == index
        samples = evidence.times[span]
        held = times[own].clip(samples[0], samples[-1])
        root[own] = curve_through(held, samples, stretch.root)
        rotations[own] = unit(curve_through(held, samples, stretch.rotations))
        present[own] = abs(held - times[own]) < max(1 / fps, 1 / RATE)
    planted = np.concatenate([stretch.planted for stretch in stretches])
    return Motion(
        evidence.skeleton,
        fps,
        root,
        without_sign_jumps(rotations),
        confidence=interpolate(times, evidence.times, _confidence(evidence)) * present[:, None],
        contact_names=evidence.contact_names,
        contacts=(interpolate(times, evidence.times, planted) > 0.5) & present[:, None],
        phase=np.where(present, _phases(times, evidence), np.nan),
        sources=np.where(present, evidence.sources[nearest(times, evidence.times)], Source.NONE).astype("u1"),
    )


def _owning_stretches(evidence: Evidence, times: np.ndarray) -> np.ndarray:
    """For each time, the index of the stretch whose pose is shown."""
    starts = np.array([evidence.times[span.start] for span in evidence.stretches()])
    # Somebody who enters after a cut waits where they enter, so that the only step is at the cut.
    shots = shot_numbers(starts, evidence.cuts)
    shot_starts = np.array([0, *(cut.time for cut in evidence.cuts)])
    starts = np.where(np.diff(shots, prepend=0) > 0, shot_starts[shots], starts)
    return (np.searchsorted(starts, times) - 1).clip(0)


def _confidence(evidence: Evidence) -> np.ndarray:
    """(samples, bones)"""
    in_the_best_view = np.min([rays.sigma_at_body() for rays in evidence.views], axis=0)
    sigma = np.maximum(evidence.pose_sigma, in_the_best_view)[:, : evidence.skeleton.bone_count]
    return np.where(evidence.visible > 0, 1, _GAP_CONFIDENCE)[:, None] / (1 + (sigma / HALF_CONFIDENT) ** 2)


def _phases(times: np.ndarray, evidence: Evidence) -> np.ndarray:
    turning = interpolate(times, evidence.times, np.nan_to_num(np.exp(2j * np.pi * evidence.phase)))
    return np.where(abs(turning) > 0.5, np.angle(turning) / (2 * np.pi) % 1, np.nan)
