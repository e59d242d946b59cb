"""A stretch is solved with the old corrections and with the new ones, and the take changes by the difference.

So what a short solve cannot know, such as the take's exact scale, cancels out, and the cost ignores the take's length.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.errors import FootfallError
from ...base.parallel import in_threads, single_threaded_blas
from ...base.signals import interpolate, runs, without_sign_jumps
from ...lift.lift import lift
from ...lift.sides import with_true_sides
from ...model.camera import Camera
from ...model.corrections import Correction, Corrections, Pin
from ...model.cuts import shot_numbers
from ...model.evidence import RATE, Evidence, Placement
from ...model.humanoid import LIMB_JOINTS
from ...model.keypoints import Track
from ...model.motion import Motion
from ...model.take import Take
from ...solve.solve import solve
from .keypoints import corrected, with_rows_at

_FULL, _REACH, _CONTEXT = 0.45, 0.95, 1.4  # seconds from a correction: of full effect, of any, and that are solved
_PIN_SPREAD, _HIGHEST_JOINT = 0.0005, 0.92  # body heights


def check_corrections(take: Take, corrections: tuple[Correction, ...]) -> None:
    by_landmarks = _by_landmarks(take)
    for one in corrections:
        where = f"frame {one.first}" if one.first == one.last else f"frames {one.first}-{one.last}"
        if not 1 <= one.first <= one.last <= take.clip.frame_count:
            raise FootfallError(f"{take.title}: {where} cannot be corrected; it has frames 1-{take.clip.frame_count}")
        if not by_landmarks[one.first - 1 : one.last].any():
            raise FootfallError(f"{take.title}: {where} cannot be corrected, as the pose network saw nobody there")


def joints_in_the_footage(take: Take) -> np.ndarray:
    """(frames, LIMB_JOINTS, 2): the pixels at which the limbs' joints were seen, as corrected; NaN for none."""
    track, fps = take.observations.as_in_life(take.settings).track, take.motion.fps
    if track is None:
        raise FootfallError(f"{take.title}: the pose network saw nobody in it, so it has no joints to correct")
    times = np.arange(take.clip.frame_count) / fps
    track = corrected(
        with_rows_at(with_true_sides(track), times), _as_in_life(take, take.observations.corrections), fps
    )
    pixels = interpolate(times, track.times, track.pixels[:, [track.names.index(joint) for joint in LIMB_JOINTS]])
    if take.settings.mirrored:
        pixels[..., 0] = take.clip.width - 1 - pixels[..., 0]
    for pin in take.observations.corrections.pins:
        pixels[pin.frame - 1, LIMB_JOINTS.index(pin.joint)] = pin.x, pin.y
    return np.where(_by_landmarks(take)[:, None, None], pixels, np.nan)


def _by_landmarks(take: Take) -> np.ndarray:
    return take.motion.confidence.any(1) & np.isnan(take.motion.phase)


def _as_in_life(take: Take, corrections: Corrections) -> Corrections:
    flipped = tuple(replace(pin, x=take.clip.width - 1 - pin.x) for pin in corrections.pins)
    return replace(corrections, pins=flipped) if take.settings.mirrored else corrections


def correct(take: Take, corrections: Corrections) -> Take:
    """The take with these corrections in place of its own."""
    old, fps, count = take.observations.corrections, take.motion.fps, take.clip.frame_count
    changed = set(old.all) ^ set(corrections.all) | {a for a, b in zip(old.contacts, corrections.contacts) if a != b}
    frames, away = np.arange(1, count + 1), np.full(count, np.inf)
    shots = shot_numbers(take.clip.times, take.observations.cuts)
    for one in changed:
        own = (shots >= shots[one.first - 1]) & (shots <= shots[one.last - 1])
        away[own] = np.minimum(away, np.maximum(one.first - frames, frames - one.last) / fps)[own]
    shares = np.cos(np.pi / 2 * np.clip((away - _FULL) / (_REACH - _FULL), 0, 1)) ** 2 * (away < _REACH)
    motion = take.motion
    for start, stop in runs(away < _CONTEXT):
        if solved := _solved_both_ways(take, range(start, stop), old, corrections):
            before, after = solved
            motion = _patched(
                motion, slice(start, stop), before, after, shares[start:stop] * np.isnan(motion.phase[start:stop])
            )
    return replace(take, observations=replace(take.observations, corrections=corrections), motion=motion)


@single_threaded_blas
def _solved_both_ways(take: Take, frames: range, old: Corrections, new: Corrections) -> list[Motion]:
    seen, camera, fps = take.observations.as_in_life(take.settings), take.camera, take.motion.fps
    track = seen.track and seen.track.during((frames.start - 0.5) / fps, (frames.stop - 0.5) / fps)
    if not track or len(track.times) < 3:
        return []
    track = with_rows_at(with_true_sides(track), np.array(frames) / fps)
    both = [_as_in_life(take, corrections) for corrections in (old, new)]
    before, after = in_threads(lambda corrections: _evidence(take, track, corrections), both)
    size = 2 * take.motion.skeleton.length / (before.skeleton.length + after.skeleton.length)
    placement = Placement(size, take.floor, take.settings.height or float(np.clip(size, 1, 2.2)))

    def solved(evidence: Evidence) -> Motion:
        evidence = replace(evidence, skeleton=take.motion.skeleton.scaled(1 / size))
        return solve(evidence, camera.places_at(evidence.times * fps), placement, take.settings, fps, frames)

    return in_threads(solved, [before, after])


def _evidence(take: Take, track: Track, corrections: Corrections) -> Evidence:
    camera, fps = take.camera, take.motion.fps
    steady = bool(take.observations.camera) or len(camera.places) == 1
    size = take.motion.skeleton.length / _HIGHEST_JOINT
    track = corrected(track, corrections, fps)
    evidence = lift(track, camera, fps, level=True, steady=steady, height=size)
    for pins in corrections.pins_by_joint():
        _hold_to_pins(evidence, track, pins, camera, fps)
    for contact in corrections.contacts:
        within = (
            abs(evidence.times * fps + 1 - (contact.first + contact.last) / 2) < (contact.last - contact.first + 1) / 2
        )
        evidence.contacts[within, evidence.contact_names.index(contact.point)] = 1 if contact.planted else -1
    return evidence


def _hold_to_pins(evidence: Evidence, track: Track, pins: list[Pin], camera: Camera, fps: float) -> None:
    """The lift may take a corrected joint for a mistake. Tie it to its pixels: firmly at a pin, and less around it."""
    point, column = evidence.skeleton.names.index(pins[0].joint), track.names.index(pins[0].joint)
    apart = RATE * abs(evidence.times[:, None] - [(pin.frame - 1) / fps for pin in pins])
    pixels = interpolate(evidence.times, track.times, track.pixels[:, column])
    pixels[apart.argmin(0)] = np.where(
        apart.min(0)[:, None] < 0.6, [(pin.x, pin.y) for pin in pins], pixels[apart.argmin(0)]
    )
    spreads = _PIN_SPREAD * (1 + apart.min(1) ** 2) / evidence.distance
    held = spreads < evidence.ray_spread[:, point]
    evidence.rays[held, point] = camera.rays(pixels[:, None], evidence.times * fps)[held, 0]
    evidence.ray_spread[held, point] = spreads[held]


def _patched(motion: Motion, frames: slice, before: Motion, after: Motion, shares: np.ndarray) -> Motion:
    root, rotations = motion.root.copy(), motion.rotations.copy()
    confidence, contacts = motion.confidence.copy(), motion.contacts.copy()
    root[frames] += shares[:, None] * (after.root - before.root)
    turns = (Rotation.from_quat(after.rotations) * Rotation.from_quat(before.rotations).inv()).as_rotvec()
    rotations[frames] = (
        Rotation.from_rotvec(shares[:, None, None] * turns) * Rotation.from_quat(rotations[frames])
    ).as_quat()
    confidence[frames] = (confidence[frames] + shares[:, None] * (after.confidence - before.confidence)).clip(0, 1)
    contacts[frames] = np.where(
        (before.contacts != after.contacts) & (shares > 0.5)[:, None], after.contacts, contacts[frames]
    )
    return replace(motion, root=root, rotations=without_sign_jumps(rotations), confidence=confidence, contacts=contacts)
