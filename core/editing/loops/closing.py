"""One cycle out of many: straight, closed in pose and velocity, and with its feet planted again."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.errors import FootfallError
from ...base.geometry import facing, heading, rotate, unit
from ...base.signals import change, curve_through, interpolate, without_sign_jumps
from ...model.humanoid import SIDES
from ...model.motion import Motion
from ..foot_planting import SOLE, reach, sole_shifts
from .cycles import find_cycles

_STANDING = 0.12  # skeleton lengths a second, under which the cycle does not travel
_AHEAD = np.radians(30)  # travel that is this near to straight ahead is made exactly so


@dataclass(frozen=True)
class Loop:
    motion: Motion  # its last frame is its first again, further on unless it is in place
    speed: float  # along the floor, in the motion's units a second, whether or not it is in place
    cycles: int  # how many it is the mean of

    def describe(self) -> str:
        frames, source = (
            len(self.motion.root) - 1,
            "one cycle" if self.cycles == 1 else f"the mean of {self.cycles} cycles",
        )
        return f"a loop of {frames} frames, {source}, at {self.speed:.2f} m/s"


def make_loop(motion: Motion, in_place: bool = True, average: bool = True, name: str = "motion") -> Loop:
    """It starts over the origin, and faces -Y."""
    if not (cycles := find_cycles(motion)[: None if average else 1]):
        raise FootfallError(f"{name}: the motion does not repeat, so it makes no loop; that needs a cycle and a half")
    length = round(np.mean([stop - start for start, stop in cycles]))
    parts = [_cycle(motion, start, stop, length) for start, stop in cycles]
    sway, rotations, contacts, stride = (np.array(values) for values in zip(*parts))
    rotations *= np.sign((rotations * rotations[0]).sum((1, 3), keepdims=True))
    sway, rotations, stride = sway.mean(0), unit(rotations.mean(0)), stride.mean(0)
    if np.linalg.norm(stride) < _STANDING * motion.skeleton.length * length / motion.fps:
        stride = 0 * stride
    elif abs(astray := np.arctan2(stride[0], -stride[1])) < _AHEAD:
        stride = stride @ facing(astray)

    frames = np.arange(3 * length + 1)  # the middle lap has neighbours on both sides
    lap, travelled = frames % length, np.outer(frames / length - 1, stride)
    root = sway[lap] - sway.mean(0) * [1, 1, 0] + travelled
    planted = contacts.mean(0)[lap] > 0.5
    laps = Motion.keyed(motion.skeleton, motion.fps, root, rotations[lap], motion.contact_names, planted)
    laps = _replanted(laps)
    loop = replace(laps, root=laps.root - in_place * travelled)[length : 2 * length + 1]
    return Loop(loop, float(np.linalg.norm(stride)) * motion.fps / length, len(cycles))


def _cycle(motion: Motion, start: int, stop: int, length: int) -> tuple[np.ndarray, ...]:
    """The root's sway, the rotations and the contacts at `length` even steps, and the travel over all of them."""
    margin = min(start, 1)
    part = motion[start - margin : stop + 2]
    frames, hips = np.arange(len(part.root)) - margin, Rotation.from_quat(part.rotations[:, 0])
    within = slice(margin, margin + stop - start)
    headings = np.unwrap(heading(hips.as_matrix()))
    bend = frames * (headings[within.stop] - headings[margin]) / (stop - start)
    straighten = facing(-bend - (headings - bend)[within].mean())
    rotations = part.rotations.copy()
    rotations[:, 0] = (Rotation.from_matrix(straighten) * hips).as_quat()
    steps = rotate(straighten[1:], np.diff(part.root, axis=0) - _belt(part))
    root = part.root[0] + np.cumsum(np.r_[np.zeros((1, 3)), steps], 0)

    shares = np.arange(length) / length
    stride = (root[within.stop] - root[margin]) * [1, 1, 0]
    sway = root - np.outer(frames / (stop - start), stride) - root[margin] * [1, 1, 0]
    closed = [_closed(values, frames, stop - start, shares) for values in (sway, without_sign_jumps(rotations))]
    return *closed, interpolate(shares * (stop - start), frames, part.contacts.astype(float)), stride


def _belt(motion: Motion) -> np.ndarray:
    """How far the floor moves in a frame, under motion that has been kept in place."""
    steps = np.diff(motion.points()[:, motion.skeleton.indices(motion.contact_names)], axis=0)
    planted = motion.contacts[1:] & motion.contacts[:-1]
    return np.median(steps[planted], 0) * [1, 1, 0] if planted.any() else np.zeros(3)


def _closed(values: np.ndarray, frames: np.ndarray, period: int, shares: np.ndarray) -> np.ndarray:
    """The gap between its ends is spread over all of it, and the kink over the few frames around the seam."""
    ends = np.searchsorted(frames, [0, period])
    gap, kink = np.diff(values[ends], axis=0)[0], period * np.diff(change(values)[ends], axis=0)[0]
    near_the_seam = np.exp(-shares * period / 2) + np.exp((shares - 1) * period / 2)
    return (
        curve_through(shares * period, frames, values)
        - np.multiply.outer(shares - 0.5, gap)
        - np.multiply.outer(near_the_seam / period, kink)
    )


def _replanted(motion: Motion) -> Motion:
    skeleton, points, world = motion.skeleton, motion.points(), motion.world_rotations()
    for side in (side for side in SIDES if {side + point for point in SOLE} <= set(motion.contact_names)):
        leg, soles = (
            skeleton.indices(side + part for part in ("UpLeg", "Leg", "Foot")),
            [side + point for point in SOLE],
        )
        at, planted = (
            points[:, skeleton.indices(soles)],
            motion.contacts[:, [motion.contact_names.index(name) for name in soles]],
        )
        goal = points[:, leg[2]] + sole_shifts(at, at * [0, 0, 1], planted)
        world[:, leg[:2]] = np.stack(reach(points[:, leg], goal, world[:, leg[0], :, 0]), 1) @ world[:, leg[:2]]
    return replace(motion, rotations=without_sign_jumps(Rotation.from_matrix(skeleton.to_local(world)).as_quat()))
