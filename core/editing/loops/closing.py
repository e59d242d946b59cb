"""One cycle out of many: straight, closed in pose and velocity, and with its feet planted again."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from ...base.errors import FootfallError
from ...base.geometry import UP, facing, heading, rotate, unit
from ...base.signals import change, curve_through, interpolate, without_sign_jumps
from ...model.humanoid import SIDES
from ...model.motion import Motion
from ..foot_planting import SOLE, sole_shifts, two_bone_ik
from ..retarget.roles import LEG
from ..treadmill import belt_velocity
from .cycles import find_cycles

logger = logging.getLogger(__name__)

_MIN_SPEED = 0.12  # skeleton lengths a second, under which the cycle does not travel
_MAX_VEER = np.radians(30)  # travel that is this near to straight ahead is made exactly so
_SEAM_FRAMES = 2  # the time constant over which a jump in velocity at the seam is eased out
_LEVEL = np.array([1, 1, 0])  # keeps the part of a vector that is along the floor


@dataclass(frozen=True)
class Loop:
    motion: Motion  # its last frame is its first again, further on unless it is in place
    speed: float  # along the floor, in the motion's units a second, whether or not it is in place
    cycles: int  # how many it is the mean of

    def describe(self) -> str:
        source = "one cycle" if self.cycles == 1 else f"the mean of {self.cycles} cycles"
        return f"a loop of {len(self.motion.root) - 1} frames, {source}, at {self.speed:.2f} m/s"


@dataclass(frozen=True)
class _Cycle:
    """At even steps, without its closing frame."""

    sway: np.ndarray  # (frames, 3) the root's position, less the steady travel
    rotations: np.ndarray  # (frames, bones, 4)
    contacts: np.ndarray  # (frames, contacts) from 0 to 1
    stride: np.ndarray  # (3,) the travel in the whole cycle


def make_loop(motion: Motion, in_place: bool = True, average: bool = True, name: str = "motion") -> Loop:
    """It starts over the origin, and faces -Y."""
    spans = find_cycles(motion)
    if not spans:
        raise FootfallError(f"{name}: the motion does not repeat, so it makes no loop; that needs a cycle and a half")
    if not average:
        spans = spans[:1]
    logger.debug("%s: the loop is made of the frames %s", name, spans)
    length = round(np.mean([stop - start for start, stop in spans]))
    cycle = _mean([_cycle(motion, start, stop, length) for start, stop in spans])
    stride = _straight_ahead(cycle.stride, _MIN_SPEED * motion.skeleton.length * length / motion.fps)

    frames = np.arange(3 * length + 1)  # three laps, so that the middle one has neighbours on both sides
    in_lap = frames % length
    travelled = np.outer(frames / length - 1, stride)
    laps = Motion.keyed(
        motion.skeleton,
        motion.fps,
        root=cycle.sway[in_lap] - cycle.sway.mean(0) * _LEVEL + travelled,
        rotations=cycle.rotations[in_lap],
        contact_names=motion.contact_names,
        contacts=cycle.contacts[in_lap] > 0.5,
    )
    laps = _replanted(laps)
    if in_place:
        laps = replace(laps, root=laps.root - travelled)
    speed = float(np.linalg.norm(stride)) * motion.fps / length
    return Loop(laps[length : 2 * length + 1], speed, len(spans))


def _mean(cycles: list[_Cycle]) -> _Cycle:
    rotations = np.array([cycle.rotations for cycle in cycles])
    rotations *= np.sign((rotations * rotations[0]).sum((1, 3), keepdims=True))  # into the first one's hemisphere
    return _Cycle(
        sway=np.mean([cycle.sway for cycle in cycles], 0),
        rotations=unit(rotations.mean(0)),
        contacts=np.mean([cycle.contacts for cycle in cycles], 0),
        stride=np.mean([cycle.stride for cycle in cycles], 0),
    )


def _straight_ahead(stride: np.ndarray, min_length: float) -> np.ndarray:
    """The stride (3,) along -Y if it nearly is, or none if it is short."""
    if np.linalg.norm(stride) < min_length:
        return np.zeros(3)
    veer = np.arctan2(stride[0], -stride[1])
    return stride @ facing(veer) if abs(veer) < _MAX_VEER else stride


def _cycle(motion: Motion, start: int, stop: int, length: int) -> _Cycle:
    """These frames on a straight path, closed, and resampled to `length` frames."""
    period = stop - start
    first = min(start, 1)  # the part has a frame more at each end if there is one, for the velocities there
    last = first + period
    part = motion[start - first : stop + 2]
    frames = np.arange(len(part.root)) - first

    hips = Rotation.from_quat(part.rotations[:, 0])
    headings = np.unwrap(heading(hips.as_matrix()))
    steady_turning = frames * (headings[last] - headings[first]) / period
    straighten = facing(-steady_turning - (headings - steady_turning)[first:last].mean())
    rotations = part.rotations.copy()
    rotations[:, 0] = (Rotation.from_matrix(straighten) * hips).as_quat()

    contact_steps = np.diff(part.points()[:, part.skeleton.indices(part.contact_names)], axis=0)
    belt = belt_velocity(contact_steps[part.contacts[1:] & part.contacts[:-1]])
    steps = rotate(straighten[1:], np.diff(part.root, axis=0) - belt)
    root = part.root[0] + np.cumsum(np.r_[np.zeros((1, 3)), steps], 0)
    stride = (root[last] - root[first]) * _LEVEL
    sway = root - np.outer(frames / period, stride) - root[first] * _LEVEL

    phases = np.arange(length) / length
    return _Cycle(
        sway=_closed(sway, frames, period, phases),
        rotations=_closed(without_sign_jumps(rotations), frames, period, phases),
        contacts=interpolate(phases * period, frames, part.contacts.astype(float)),
        stride=stride,
    )


def _closed(values: np.ndarray, frames: np.ndarray, period: int, phases: np.ndarray) -> np.ndarray:
    """`values` (frames, ...) at these phases, from 0 to 1, and made periodic.

    The jump in value between its ends is spread over the whole cycle, and that in velocity around the seam.
    """
    ends = np.searchsorted(frames, [0, period])
    value_jump = np.diff(values[ends], axis=0)[0]
    velocity_jump = np.diff(change(values)[ends], axis=0)[0]
    at = phases * period
    near_the_seam = np.exp(-at / _SEAM_FRAMES) + np.exp((at - period) / _SEAM_FRAMES)
    return (
        curve_through(at, frames, values)
        - np.multiply.outer(phases - 0.5, value_jump)
        - np.multiply.outer(near_the_seam * _SEAM_FRAMES / 2, velocity_jump)
    )


def _replanted(motion: Motion) -> Motion:
    """With the legs bent so that planted feet stay still."""
    skeleton = motion.skeleton
    points = motion.points()
    world = motion.world_rotations()
    for side in SIDES:
        sole_names = [side + point for point in SOLE]
        if not set(sole_names) <= set(motion.contact_names):
            continue
        thigh, shin, foot = leg = skeleton.indices(side + part for part in LEG)
        soles = points[:, skeleton.indices(sole_names)]
        planted = motion.contacts[:, [motion.contact_names.index(name) for name in sole_names]]
        goal = points[:, foot] + sole_shifts(soles, soles * UP, planted)
        for bone, rotation in zip((thigh, shin), two_bone_ik(points[:, leg], goal, hinge=world[:, thigh, :, 0])):
            world[:, bone] = rotation @ world[:, bone]
    return replace(motion, rotations=without_sign_jumps(Rotation.from_matrix(skeleton.to_local(world)).as_quat()))
