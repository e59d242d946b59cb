"""From evidence to motion on the clip's frames."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import UP, unit
from ..base.parallel import in_threads, over_windows
from ..base.signals import curve_through, interpolate, smooth, travel, without_sign_jumps
from ..model.cuts import shot_numbers
from ..model.evidence import RATE, Evidence, Placement
from ..model.motion import Motion
from ..settings import Settings
from . import finish, support
from .newton import newton_step
from .parameters import Rig
from .problem import Problem
from .terms import TERMS

_GRAVITY = 9.81
_STEPS = 4
_LONGEST_TURN = 0.5  # radians in one step, past which its linear model means little
_WINDOW, _MARGIN = 480, 30  # samples; windows keep memory constant
_HALF_CONFIDENT = 0.075  # the expected error, in body heights, at which confidence is 0.5


def solve(
    evidence: Evidence, cameras: np.ndarray, placement: Placement, settings: Settings, fps: float, frames: range
) -> Motion:
    """`cameras` are the camera's places at the evidence's samples. Through an absence the pose is held."""
    rig = Rig(evidence.skeleton)
    cameras = (cameras - UP * placement.floor) / placement.height
    guess = cameras[:, None] + evidence.from_camera()
    planted = np.concatenate([support.planted(evidence[span], guess[span]) for span in evidence.stretches()])
    times, spans, frame_count = np.array(frames) / fps, evidence.stretches(), len(frames)
    starts = np.array([evidence.times[span.start] for span in spans])
    # Somebody who enters after a cut waits where they enter, so that the only step is at the cut.
    shots, shot_starts = shot_numbers(starts, evidence.cuts), np.array([0, *(cut.time for cut in evidence.cuts)])
    starts = np.where(np.diff(shots, prepend=0) > 0, shot_starts[shots], starts)
    latest = (np.searchsorted(starts, times + 0.5 / fps) - 1).clip(0)

    root, rotations = np.zeros((frame_count, 3)), np.zeros((frame_count, rig.skeleton.bone_count, 4))
    present = np.zeros(frame_count, bool)

    def solved(span: slice) -> tuple[np.ndarray, np.ndarray]:
        return _solve_stretch(rig, evidence[span], cameras[span], planted[span], settings, _GRAVITY / placement.metres)

    for index, (span, (path, turns)) in enumerate(zip(spans, in_threads(solved, spans))):
        own, samples = latest == index, evidence.times[span]
        if settings.in_place:
            path[:, :2] -= travel(path, RATE)[:, :2]
        at = times[own].clip(samples[0], samples[-1])
        root[own], rotations[own] = curve_through(at, samples, path), unit(curve_through(at, samples, turns))
        present[own] = abs(at - times[own]) < max(1 / fps, 1 / RATE)

    spread = evidence.pose_spread[:, : rig.skeleton.bone_count]
    spread = np.maximum(spread, (evidence.ray_spread * evidence.distance[:, None])[:, : spread.shape[1]])
    confidence = np.where(evidence.seen > 0, 1, 0.3)[:, None] / (1 + (spread / _HALF_CONFIDENT) ** 2)
    return Motion(
        rig.skeleton.scaled(placement.height),
        fps,
        root * placement.height + UP * placement.floor,
        without_sign_jumps(rotations),
        interpolate(times, evidence.times, confidence) * present[:, None],
        evidence.contact_names,
        (interpolate(times, evidence.times, planted) > 0.5) & present[:, None],
        np.where(present, _phases(times, evidence), np.nan),
    )


def _phases(times: np.ndarray, evidence: Evidence) -> np.ndarray:
    turning = interpolate(times, evidence.times, np.nan_to_num(np.exp(2j * np.pi * evidence.phase)))
    return np.where(abs(turning) > 0.5, np.angle(turning) / (2 * np.pi) % 1, np.nan)


def _solve_stretch(
    rig: Rig, evidence: Evidence, cameras: np.ndarray, planted: np.ndarray, settings: Settings, gravity: float
) -> tuple[np.ndarray, np.ndarray]:
    """The root's path and local quaternions, from overlapping windows that fade into each other."""
    guess = cameras[:, None] + evidence.from_camera()
    on_floor, flying = support.on_floor(evidence, planted, guess), support.flying(evidence, planted, guess, gravity)
    lifted = rig.on_hinges(rig.skeleton.to_local(evidence.rotations))

    def solve_window(window: slice) -> tuple[np.ndarray, np.ndarray]:
        sampled = (values[window] for values in (cameras, lifted, planted, on_floor, flying))
        return _solve_window(Problem(rig, evidence[window], settings, gravity, *sampled), guess[window, 0])

    root, turns = np.zeros((len(guess), 3)), np.zeros((*lifted.shape[:2], 4))
    for part, (path, local) in over_windows(solve_window, len(guess), _WINDOW, _MARGIN):
        samples = max(part.start - _MARGIN, 0) + np.arange(len(path))
        share = np.clip((samples - part.start) / _MARGIN + 0.5, 0, 1) if part.start else np.ones(len(path))
        quaternions = Rotation.from_matrix(local, assume_valid=True).as_quat()
        quaternions *= np.where((quaternions * turns[samples]).sum(-1, keepdims=True) < 0, -1, 1)
        root[samples] += share[:, None] * (path - root[samples])
        turns[samples] += share[:, None, None] * (quaternions - turns[samples])
    return root, finish.without_flips(without_sign_jumps(unit(turns)))


def _solve_window(problem: Problem, root: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rig = problem.rig
    pose = rig.pose(smooth(root, 1.5), problem.lifted)
    for _ in range(_STEPS):
        step = newton_step(rig, pose, (term(problem, pose) for term in TERMS))
        step[:, 3:] = step[:, 3:].clip(-_LONGEST_TURN, _LONGEST_TURN)
        pose = rig.moved(pose, step)
    return pose.root, finish.tips_above_floor(rig, pose.points, pose.world)
