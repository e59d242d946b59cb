"""The gaits of four-legged animals, and the pose that a gait gives a body at each phase.

A gait's footfalls are given as zoologists give them: by each foot's lag, and the share of a cycle that it stands.
"""

from typing import NamedTuple

import numpy as np

from ...model.quadruped import BONES, LEGS, NECK, POINTS, TAIL, TIPS
from .body import Number, node_positions


class Gait(NamedTuple):
    """Times are shares of a cycle. A pair of `cos` and `sin` is a wave over one cycle, or with a 2, over each half."""

    fore_lag: Number  # from the left hind foot's landing to the left forefoot's
    hind_gap: Number  # from the left hind foot's landing to the right one's
    fore_gap: Number
    stance: Number  # for which a foot is down
    sweep: Number  # the length by which a foot moves back meanwhile
    hind_centre: Number = 0.0  # by which the middle of the sweep is ahead of where the foot stands at rest
    fore_centre: Number = 0.0
    hind_lift: Number = 0.08  # the share by which the leg shortens in mid-swing
    fore_lift: Number = 0.08
    hind_fold: Number = 0.5  # radians, of the hock in mid-swing
    fore_fold: Number = 0.9
    hind_trail: Number = 0.1  # radians by which a leg goes on back after it has left the ground
    fore_trail: Number = 0.1
    hind_reach: Number = 0.05  # radians by which it swings past the place where it lands
    fore_reach: Number = 0.1
    hind_delay: Number = 0.0  # the share of the swing by which the leg passes its middle late
    fore_delay: Number = 0.0
    hind_fold_delay: Number = 0.0  # likewise, by which it is most folded late
    fore_fold_delay: Number = 0.0
    sink: Number = 0.03  # the length by which the body is carried lower than at rest
    bob_cos: Number = 0.0
    bob_sin: Number = 0.0
    bob2_cos: Number = 0.0
    bob2_sin: Number = 0.0
    pitch_cos: Number = 0.0
    pitch_sin: Number = 0.0
    arch_cos: Number = 0.0  # radians by which each half of the back derivatives down from its middle
    arch_sin: Number = 0.0
    nod_cos: Number = 0.0
    nod_sin: Number = 0.0
    nod2_cos: Number = 0.0
    nod2_sin: Number = 0.0


_WALK = Gait(fore_lag=0.22, hind_gap=0.5, fore_gap=0.5, stance=0.64, sweep=0.72)
_TROT = _WALK._replace(fore_lag=0.5, stance=0.42, hind_lift=0.15, fore_lift=0.2, fore_fold=1.4, fore_reach=0.2)
_CANTER = Gait(fore_lag=0.24, hind_gap=0.24, fore_gap=0.24, stance=0.36, sweep=0.8, sink=0.05)._replace(
    hind_lift=0.25, fore_lift=0.36, hind_fold=0.9, fore_fold=1.7, fore_reach=0.3, pitch_cos=0.12, bob_sin=-0.04
)
_GALLOP = _CANTER._replace(fore_lag=0.33, hind_gap=0.14, fore_gap=0.17, stance=0.23, fore_fold=2.0)._replace(
    hind_trail=0.5, fore_trail=0.4, hind_reach=0.25, fore_reach=0.6, bob_sin=0.0, arch_cos=0.06, arch_sin=-0.06
)
GAITS = {
    "stroll": _WALK._replace(stance=0.68, sweep=0.48),
    "walk": _WALK,
    "trot": _TROT,  # or a pace, which has the same outline
    "canter": _CANTER,
    "gallop": _GALLOP,
    # A gallop that is also airborne while stretched out, as in hounds, cats and hares.
    "bound": _GALLOP._replace(fore_lag=0.45, hind_gap=0.08, fore_gap=0.1, stance=0.18)._replace(
        pitch_sin=0.1, arch_cos=0.15, arch_sin=-0.1
    ),
    # One with a long flight after the forelegs have pushed off, as in deer and antelopes.
    "leap": _GALLOP._replace(fore_lag=0.24, hind_gap=0.08, fore_gap=0.08, stance=0.14)._replace(
        hind_lift=0.15, hind_trail=0.7, pitch_cos=0.2, pitch_sin=-0.05, bob_sin=-0.1, arch_sin=0.0
    ),
}
# By the end of a field's name: in a symmetric gait, and in another.
_SIGMAS: dict[str | tuple[str, str], tuple[float, float]] = {
    "lag": (0.08, 0.08),
    "gap": (0.015, 0.05),
    "stance": (0.05, 0.05),
    "sweep": (0.15, 0.15),
    "centre": (0.07, 0.1),
    "lift": (0.06, 0.1),
    "fold": (0.3, 0.35),
    "trail": (0.1, 0.25),
    "reach": (0.12, 0.25),
    "delay": (0.07, 0.1),
    "sink": (0.02, 0.02),
    ("bob_cos", "bob_sin"): (0.003, 0.04),
    ("bob2_cos", "bob2_sin"): (0.012, 0.01),
    ("pitch_cos", "pitch_sin"): (0.005, 0.1),
    ("arch_cos", "arch_sin"): (0.005, 0.08),
    ("nod_cos", "nod_sin"): (0.01, 0.15),
    ("nod2_cos", "nod2_sin"): (0.05, 0.03),
}
_SYMMETRIC_GAP = 0.4  # from which the feet of a pair count as evenly spaced

_STANCE_LIMITS = 0.08, 0.85
_BLADE_SWING = 0.55  # the share of a foreleg's swing that its shoulder blade makes
_HOCK_OPENING = 0.55  # radians, for each radian that the leg points back
_HEEL_OFF = 0.7  # the share of the stance after which the toe starts to roll over its tip
_TOE_ROLL = 0.9  # radians, by the time it leaves the ground
_TOE_CURL = 0.8  # radians against the bone above it, in mid-swing
_OVERSHOOT_PEAK = 27 / 4  # makes s (1 - s) ** 2 peak at 1
_STRAIGHTEST = 0.995  # the cosine at which a joint stops opening


def is_symmetric(gait: Gait) -> bool:
    return bool(gait.hind_gap > _SYMMETRIC_GAP)


def gait_sigmas(gait: Gait) -> Gait:
    """How far animals differ from it."""
    column = 0 if is_symmetric(gait) else 1
    return Gait(*(pair[column] for field in Gait._fields for end, pair in _SIGMAS.items() if field.endswith(end)))


def leg_phases(gait: Gait, phases: np.ndarray) -> np.ndarray:
    """(legs, ...): the share of a cycle since each foot landed."""
    landings = 0, gait.hind_gap, gait.fore_lag, gait.fore_lag + gait.fore_gap
    return np.stack(np.broadcast_arrays(*((phases - landing) % 1 for landing in landings)))


def posed(offsets: np.ndarray, gait: Gait, phases: np.ndarray, rearing: Number = 0) -> tuple[np.ndarray, np.ndarray]:
    """The root (...) and the bones' angles (..., bones) on a treadmill, of a body's rest offsets (..., nodes).

    `rearing` is in radians, on top of the gait's own pitch.
    """
    once = np.exp(2j * np.pi * phases)
    twice = np.exp(4j * np.pi * phases)

    def wave(cos: Number, sin: Number, phasor: np.ndarray) -> np.ndarray:
        return cos * phasor.real + sin * phasor.imag

    height = wave(gait.bob_cos, gait.bob_sin, once) + wave(gait.bob2_cos, gait.bob2_sin, twice) - gait.sink
    pitch = wave(gait.pitch_cos, gait.pitch_sin, once) + rearing
    arch = wave(gait.arch_cos, gait.arch_sin, once)
    nod = wave(gait.nod_cos, gait.nod_sin, once) + wave(gait.nod2_cos, gait.nod2_sin, twice)
    half_trunk = offsets[..., POINTS.index("Spine")]
    root = offsets[..., 0] + half_trunk + 1j * height - half_trunk * np.exp(1j * (pitch + arch))

    angles = np.zeros((*root.shape, len(BONES)))
    by_bone = {"Hips": pitch + arch, "Spine": pitch - arch, "Chest": pitch - arch}
    by_bone |= dict.fromkeys(NECK, nod) | dict.fromkeys(TAIL, pitch)
    for name, angle in by_bone.items():
        angles[..., BONES.index(name)] = angle
    positions = node_positions(offsets, root, angles)
    at_rest = node_positions(offsets, offsets[..., 0], np.zeros((*offsets.shape[:-1], len(BONES))))
    for leg, phase in zip(LEGS, leg_phases(gait, phases)):
        bones = [BONES.index(name) for name in leg]
        links = np.moveaxis(offsets[..., TIPS[bones]], -1, 0)
        leg_angles = _leg_angles(gait, links, positions[..., bones[0]], at_rest[..., bones[0]], phase)
        angles[..., bones] = np.stack(leg_angles, -1)
    return root, angles


def _leg_angles(gait: Gait, links: np.ndarray, top: np.ndarray, rest_top: np.ndarray, phase: np.ndarray) -> list:
    """The angle (...) of each bone of a leg that hangs from `top`. `links` (bones, ...) are those bones at rest."""
    is_fore = len(links) == len(LEGS[-1])
    stance = np.clip(gait.stance, *_STANCE_LIMITS)
    down = (phase / stance).clip(max=1)  # the share of the stance that has passed
    swing = ((phase - stance) / (1 - stance)).clip(0)  # likewise of the swing
    bump = np.sin(np.pi * _delayed(swing, gait.fore_fold_delay if is_fore else gait.hind_fold_delay))
    foot = _foot(gait, is_fore, rest_top, links.sum(0), down, swing, bump)
    foot = foot + bump * (top - rest_top + 1j * gait.sink)  # in the air, it goes with the body
    foot = foot.real + 1j * foot.imag.clip(0)
    lean = np.angle((foot - top) / links.sum(0))

    blade = []
    if is_fore:
        blade = [_BLADE_SWING * lean]
        top = top + links[0] * np.exp(1j * blade[0])
        bend = -gait.fore_fold * bump**2
    else:
        bend = gait.hind_fold * bump**2 + _HOCK_OPENING * lean.clip(max=0)
    upper, middle, lower, toe = links[-4:]
    roll = -_TOE_ROLL * ((down - _HEEL_OFF) / (1 - _HEEL_OFF)).clip(0) ** 2 * (1 - swing) ** 2
    toe_angle = roll + bump * (lean + is_fore * bend / 2 - _TOE_CURL * bump)
    shank = middle + lower * np.exp(1j * bend)
    upper_angle, shank_angle = _reach(upper, shank, foot - toe * np.exp(1j * toe_angle) - top, -1 if is_fore else 1)
    return [*blade, upper_angle, shank_angle, shank_angle + bend, toe_angle]


def _foot(
    gait: Gait, is_fore: bool, top: Number, leg: Number, down: np.ndarray, swing: np.ndarray, bump: np.ndarray
) -> np.ndarray:
    """Where the toe's tip is. It moves back evenly along the ground, and then swings forward about the leg's top."""
    if is_fore:
        centre, lift, trail, reach = gait.fore_centre, gait.fore_lift, gait.fore_trail, gait.fore_reach
    else:
        centre, lift, trail, reach = gait.hind_centre, gait.hind_lift, gait.hind_trail, gait.hind_reach
    carried = top - 1j * gait.sink
    landing = (top + leg).real + centre + gait.sweep / 2 - carried
    planted = landing - gait.sweep * down
    swing = _delayed(swing, gait.fore_delay if is_fore else gait.hind_delay)
    eased = 3 * swing**2 - 2 * swing**3
    overshoot = _OVERSHOOT_PEAK * swing * (1 - swing) * (reach * swing**2 - trail * (1 - swing) ** 2)
    shortening = 1 - lift * bump**2
    return carried + planted * (landing / planted) ** eased * np.exp(1j * overshoot) * shortening


def _delayed(swing: np.ndarray, delay: Number) -> np.ndarray:
    """The share of the swing, warped so that it reaches a half later by the delay."""
    return (swing - delay * np.sin(np.pi * swing)).clip(0, 1)


def _reach(upper: Number, lower: Number, goal: np.ndarray, way: int) -> tuple[np.ndarray, np.ndarray]:
    """The angles by which two links turn to reach the goal. Their joint points forward if `way` is 1."""
    distance = abs(goal)
    cosine = (abs(upper) ** 2 + distance**2 - abs(lower) ** 2) / (2 * abs(upper) * distance)
    joint = abs(upper) * goal / distance * np.exp(1j * way * np.arccos(cosine.clip(-1, _STRAIGHTEST)))
    return np.angle(joint / upper), np.angle((goal - joint) / lower)
