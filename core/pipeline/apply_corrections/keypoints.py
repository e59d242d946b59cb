"""Corrections, applied to landmarks that are at the true speed and have their true sides."""

from dataclasses import replace

import numpy as np

from ...base.signals import curve_through, interpolate, runs
from ...model.corrections import Corrections, Pin, Swap
from ...model.keypoints import NAMES, Track
from ...model.skeleton import mirror_order, split_side

_LEGS, _ARMS = ("UpLeg", "Leg", "Foot", "Heel", "Toe"), ("Arm", "ForeArm", "Hand", "Pinky", "Index")
_SWAPPED = {"legs": _LEGS[1:], "arms": _ARMS[1:], "body": (*_LEGS, *_ARMS, "Eye", "Ear")}
_RIDERS = {"Hand": ("Pinky", "Index"), "Foot": ("Heel", "Toe")}
_NEAR, _FAR = 0.25, 0.7  # seconds from a pin: up to which its joint is doubted, and from which it stays as it was seen
_TREMBLE = 0.004  # of the body's size
_BEND, _SLIP, _LOYALTY = 0.35, 0.3, 0.5  # the costs of a path's bends, of a change in the correction, and of its size
_SURE_CUES = 0.95, 0.75


def with_rows_at(track: Track, times: np.ndarray) -> Track:
    """The network reads only some of the pictures. Add rows between its own, but none in a gap."""
    times = times[(times > track.times[0]) & (times < track.times[-1])]
    after = np.searchsorted(track.times, times)
    earlier, later = track.times[after - 1], track.times[after]
    whole = np.searchsorted(track.missed, earlier) == np.searchsorted(track.missed, later)
    at = np.union1d(track.times, times[whole & (np.minimum(times - earlier, later - times) > 1e-3)])
    pixels, cues = curve_through(at, track.times, track.pixels), interpolate(at, track.times, track.cues)
    return replace(track, times=at, pixels=pixels, cues=cues)


def corrected(track: Track, corrections: Corrections, fps: float) -> Track:
    for swap in corrections.swaps:
        track = _swapped(track, swap, fps)
    for pins in corrections.pins_by_joint():
        track = _pinned(track, pins, fps)
    return track


def _swapped(track: Track, swap: Swap, fps: float) -> Track:
    parts = [split_side(name)[1] in _SWAPPED[swap.part] for name in NAMES]
    order = np.where(parts, mirror_order(NAMES), np.arange(len(NAMES)))
    rows = ((track.times * fps + 1 > swap.first - 0.5) & (track.times * fps + 1 < swap.last + 0.5))[:, None, None]
    pixels, cues = (np.where(rows, values[:, order], values) for values in (track.pixels, track.cues))
    return replace(track, pixels=pixels, cues=cues)


def _pinned(track: Track, pins: list[Pin], fps: float) -> Track:
    """The joint goes through the pins, and its neighbours in time go with it as far as they were wrong."""
    times, pixels = np.array([(pin.frame - 1) / fps for pin in pins]), np.array([(pin.x, pin.y) for pin in pins])
    side, part = split_side(pins[0].joint)
    columns = [NAMES.index(side + name) for name in (part, *_RIDERS.get(part, ()))]
    shifts, sizes = np.zeros((len(track.times), 2)), np.ptp(track.pixels, axis=1).max(1)
    for rows in (slice(*ends) for ends in runs(abs(track.times[:, None] - times).min(1) < _FAR + 0.15)):
        size = float(np.median(sizes[rows]))
        shifts[rows] = size * _shifts(track.times[rows], track.pixels[rows, columns[0]] / size, times, pixels / size)
    moved, cues = track.pixels.copy(), track.cues.copy()
    moved[:, columns] += shifts[:, None]
    wrong = np.linalg.norm(shifts, axis=1) > 10 * _TREMBLE * sizes
    if wrong.any() and not wrong.all():  # what else the network said of a misplaced joint is wrong too
        for column in columns:
            cues[wrong, column, :2] = _SURE_CUES
            cues[wrong, column, 2] = np.interp(track.times[wrong], track.times[~wrong], cues[~wrong, column, 2])
    return replace(track, pixels=moved, cues=cues)


def _shifts(times: np.ndarray, path: np.ndarray, pin_times: np.ndarray, pins: np.ndarray) -> np.ndarray:
    """All costs grow linearly, so a correction stays level while the path is smooth, and ends where the path jumps."""
    apart = abs(times[:, None] - pin_times)
    rows, count = apart.argmin(0), len(times)
    slips, bends = np.diff(np.eye(count), axis=0), np.diff(np.eye(count), 2, axis=0)
    loyalty = _LOYALTY * np.interp(apart.min(1), (0, _NEAR, _FAR, _FAR + 0.1), (0.02, 0.1, 2, 100))
    goals = np.zeros_like(path)
    near = apart.min(0) < 0.05
    goals[rows[near]] = (pins - path[rows])[near]
    terms = [
        (bends, -bends @ path, _BEND),
        (slips, 0, _SLIP),
        (np.eye(count), 0, loyalty),
        (np.eye(count), goals, np.bincount(rows, 100.0 * near, count)),
    ]
    shifts = goals
    for softness in np.geomspace(30 * _TREMBLE, _TREMBLE, 10):
        matrix, force = np.zeros((count, count)), np.zeros_like(path)
        for operator, goal, cost in terms:
            weighted = operator.T * (cost / np.sqrt(((operator @ shifts - goal) ** 2).sum(1) + softness**2))
            matrix += weighted @ operator
            force += weighted @ (goal + np.zeros((len(operator), 2)))
        shifts = np.linalg.solve(matrix, force)
    return shifts
