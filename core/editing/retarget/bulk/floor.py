"""A body that lies on the floor, and hands that bear on it or on any other ground. In the armature's space."""

import numpy as np

from ....base.signals import fill_gaps, runs, smooth
from ....model.armature import Posing
from ....model.humanoid import SIDES
from ...easing import envelope, faded
from ..legs import planted_feet
from ..posture import turn_bones
from ..roles import Bones, both_sides
from ..source import Source
from .costs import Touch
from .hands import HAND_THICKNESS, PosedHand
from .solids import Solid

_WEIGHT, _GIVE = 1500.0, 0.02  # see `Touch`
_TIP_SHARE = 0.1  # of that weight, for the fingertips
_ON_THE_FLOOR = 0.04, 0.08  # skeleton lengths: a planted wrist under the first is on it, and over the second is not
_FADE_SECONDS = 0.3
_BODY_FADE_SECONDS = 0.5
_SMOOTHING_SECONDS = 0.06
_MAX_BOW = np.radians(40)
_MIN_LEVER = 0.4  # of the torso's length; the shoulders of one that is more upright sink little by a bow


def floor_touches(source: Source, hands: list[PosedHand], cleared: list[PosedHand]) -> list[Touch]:
    """Each planted hand goes down to its ground, from where it lies once it is `cleared` of the body."""
    touches = []
    for arm, (side, hand, clear) in enumerate(zip(SIDES, hands, cleared)):
        planted = source.contacts[f"{side}Hand"]
        if planted.any():
            wrist = clear.wrist + _shifts(source, side, clear)
            weights = _WEIGHT * faded(planted, _FADE_SECONDS * source.fps) ** 4
            touches.append(Touch({arm: hand.wrist}, wrist, weights, _GIVE))
            touches.append(Touch({arm: hand.wrist + hand.reach}, wrist + clear.reach, _TIP_SHARE * weights, _GIVE))
    return touches


def lower_to_hands(posing: Posing, source: Source, hands: list[PosedHand], carrier: int) -> None:
    """Shift the body so that planted hands reach with the take's bend. It rises only if no foot is planted."""
    rises = _rises(source, hands)
    standing = faded(planted_feet(source).max(0), _BODY_FADE_SECONDS * source.fps)
    rises = rises * (1 - standing) + standing * rises.clip(max=0) / 2  # the hips are half way to the feet
    posing.positions[carrier] = posing.positions[carrier] + np.outer(rises, source.axes[:, 2])
    posing.invalidate()


def lift_torso(posing: Posing, source: Source, torso: Solid, carrier: int) -> None:
    """Out of the floor, where a stouter body than the performer's sits or lies."""
    points, bones = torso.surface_points()
    up = source.axes[:, 2]
    lowest = [_lowest(posing, bone, points[bones == bone], up) for bone in np.unique(bones)]
    depths = (floor_level(source) - np.min(lowest, 0)).clip(0)
    posing.positions[carrier] = posing.positions[carrier] + np.outer(
        envelope(depths, _SMOOTHING_SECONDS * source.fps), up
    )
    posing.invalidate()


def bow_to_hands(posing: Posing, source: Source, hands: list[PosedHand], bones: Bones, back: list[int]) -> None:
    """Bend the bones of the back, from the lowest up, by as much as planted hands still lack. The arms hang on."""
    up = source.axes[:, 2]
    torso = np.mean([posing.head(bone) for bone in both_sides(bones, "Arm")], 0) - posing.head(back[0])
    axes = np.cross(up, torso)
    levers = np.linalg.norm(axes, axis=1).clip(_MIN_LEVER * np.linalg.norm(torso, axis=1))
    angles = (-_rises(source, hands) / levers).clip(0, _MAX_BOW)
    turn_bones(posing, back, axes * (angles / levers)[:, None])


def has_planted_hands(source: Source) -> bool:
    return any(source.contacts[f"{side}Hand"].any() for side in SIDES)


def floor_level(source: Source) -> np.ndarray:
    """(frames,) along the take's Z: its floor, or its lowest point where that is lower, as on stairs."""
    heights = np.array(list(source.points.values())) @ source.axes[:, 2]
    return (heights.min(0) + _ON_THE_FLOOR[0] * source.length).clip(max=source.floor)


def _lowest(posing: Posing, bone: int, points: np.ndarray, up: np.ndarray) -> np.ndarray:
    """(frames,): how far along `up` a bone takes the lowest of some points (n, 3) of the rest pose."""
    up_at_rest = up @ posing.rotation(bone)
    return posing.head(bone) @ up + (up_at_rest @ (points - posing.armature.heads[bone]).T).min(1)


def _rises(source: Source, hands: list[PosedHand]) -> np.ndarray:
    """(frames,): how far the planted hands must rise, by the one that needs to come down most. It eases to 0."""
    planted = np.array([source.contacts[f"{side}Hand"] for side in SIDES])
    bearing = planted.max(0)
    if not bearing.any():
        return np.zeros(len(bearing))
    rises = [_shifts(source, side, hand) @ source.axes[:, 2] for side, hand in zip(SIDES, hands)]
    least = np.where(planted, rises, np.inf).min(0)
    least = smooth(fill_gaps(np.arange(len(least)), least, bearing), _SMOOTHING_SECONDS * source.fps)
    return least * faded(bearing, _BODY_FADE_SECONDS * source.fps)


def _shifts(source: Source, side: str, hand: PosedHand) -> np.ndarray:
    """(frames, 3) that put a planted hand on its ground, and keep it where it is on average while it is planted."""
    planted = source.contacts[f"{side}Hand"]
    if not planted.any():
        return np.zeros_like(hand.wrist)
    ours = source.points[f"{side}Hand"] @ source.axes
    shifts = ours - hand.wrist @ source.axes
    for start, stop in runs(planted):
        shifts[start:stop, :2] -= shifts[start:stop, :2].mean(0)
    heights = (ours[:, 2] - source.floor) / source.length
    ground = source.floor + source.length * (heights - HAND_THICKNESS) * np.interp(heights, _ON_THE_FLOOR, [0, 1])
    shifts[:, 2] = ground - (hand.outline @ source.axes[:, 2]).min(1)
    return fill_gaps(np.arange(len(ours)), shifts, planted) @ source.axes.T
