"""What the performer's hands touch of each other and of the body, and where that is on the character.

A take has no flesh, so it gets that of a typical person. Points are in the armature's space.
"""

from dataclasses import dataclass

import numpy as np

from ....base.geometry import rotate, unit
from ....base.signals import change, smooth
from ....model.armature import Posing
from ....model.humanoid import SIDES
from ...carrying import carried_points
from ...easing import faded
from ..roles import Bones
from ..source import Source
from ..tpose import Stance
from .costs import Touch
from .hands import HAND_LENGTH, HAND_THICKNESS, PosedHand
from .measuring import Bulk

# Weights of squared arm lengths, and how far each kind of touch gives: see `Touch`.
_SET_GRIP = 6000.0, 0.1
_HANDS = 150.0, 0.1
_BODY = 80.0, 0.1

# Of the performer, in skeleton lengths.
_HANDS_TOUCH = 0.05, 0.11  # between their axes: they surely touch, and surely do not
_BODY_TOUCH = 0.025, 0.06  # likewise, from a hand's palm to the skin
_HEAD_RISE = 0.035  # from its joint to its middle
_RESTING_SPEEDS = 0.2, 0.5  # a second, against the body: a hand surely rests on it, and surely passes by
_SOFTNESS = 0.01  # points of a hand that are this much further from the skin count less, by e

_ALONG_HAND = np.linspace(0, 1, 5)
_HANGING_COSINES = np.cos(np.radians([45, 30]))  # of an arm to the back: it surely does not hang, and does
_FADE_SECONDS = 0.05
_GRIP_FADE_SECONDS = 0.3
_HUMAN_SIZE = 1.5  # arms that are within this ratio of the performer's hold a thing of the same size


@dataclass(frozen=True)
class _Part:
    """A capsule around a line between two places. Each is the mean of some points, and turns with a bone."""

    ends: tuple[tuple[str, ...], tuple[str, ...]]
    bones: tuple[str, str]
    radii: tuple[float, float, float]  # to the left, the back and the top, in skeleton lengths


_PARTS = {
    "Torso": _Part((("LeftUpLeg", "RightUpLeg"), ("LeftArm", "RightArm")), ("Hips", "Spine2"), (0.1, 0.072, 0.045)),
    "Head": _Part((("Head",), ("Head",)), ("Head", "Head"), (0.05, 0.063, 0.07)),
    **{
        f"{side}UpLeg": _Part(((f"{side}UpLeg",), (f"{side}Leg",)), (f"{side}UpLeg",) * 2, (0.045, 0.045, 0.035))
        for side in SIDES
    },
}


def hand_touches(source: Source, hands: list[PosedHand], chest_axes: np.ndarray, arm_length: float) -> list[Touch]:
    """Hands that meet are as far apart as the performer's, for their size. Those that are set together hold one thing.

    `chest_axes` (frames, 3, 3) are the character's, whose chest may face another way in a layer.
    """
    left, right = (_our_hand(source, side) for side in SIDES)
    gaps = np.linalg.norm(left[:, :, None] - right[:, None], axis=-1).min((1, 2)) / source.length
    apart = (left - right) @ source.rotations["Spine2"] @ chest_axes.swapaxes(1, 2)
    setting = faded(source.grips, _GRIP_FADE_SECONDS * source.fps)
    meeting = smooth(np.interp(gaps, _HANDS_TOUCH, [1, 0]), _FADE_SECONDS * source.fps) ** 2 * (1 - setting)
    size = np.mean([hand.shape.length for hand in hands]) / (HAND_LENGTH * source.length)

    touches = []
    for index in (0, len(_ALONG_HAND) // 2):  # the wrists, and the middles
        points = {arm: hand.wrist + _ALONG_HAND[index] * hand.reach for arm, hand in enumerate(hands)}
        touches.append(Touch(points, size * apart[:, index], _HANDS[0] * meeting, _HANDS[1]))
    arm_ratio = arm_length * source.unit_length / (source.arm_length / source.scale)
    thing_size = arm_ratio / np.clip(arm_ratio, 1 / _HUMAN_SIZE, _HUMAN_SIZE)
    grip = apart[:, 0] / source.scale * thing_size / source.unit_length
    wrists = {arm: hand.wrist for arm, hand in enumerate(hands)}
    return [*touches, Touch(wrists, grip, _SET_GRIP[0] * setting**4, _SET_GRIP[1])]


def body_touches(
    posing: Posing, source: Source, stance: Stance, bones: Bones, bulk: Bulk, hands: list[PosedHand]
) -> list[Touch]:
    """A hand goes as far along the character's part as along the performer's, and to the same side of it."""
    touches = []
    for name, solid in bulk.solids.items():
        part = _PARTS[name]
        ends = [posing.armature.heads[[bones[role] for role in roles]].mean(0) for roles in part.ends]
        start, end = (solid.centre, solid.centre) if name == "Head" else ends
        carriers = (solid.bones[0], bulk.chest if name == "Torso" else solid.bones[0])
        to_ours = stance.to_ours.get(part.bones[0], stance.axes.T)
        for arm, (side, hand) in enumerate(zip(SIDES, hands)):
            contact = _contact(source, side, name)
            if not contact.scores.any():
                continue
            outwards = contact.outwards @ to_ours
            skin = solid.surface_along(start + np.outer(contact.along_part, end - start), outwards)
            at_rest = skin + (hand.shape.thickness + contact.gaps[:, None]) * outwards
            lower, upper = (carried_points(posing, bone, at_rest[:, None])[:, 0] for bone in carriers)
            goal = lower + contact.along_part[:, None] * (upper - lower)
            point = hand.wrist + contact.along_hand[:, None] * hand.reach
            touches.append(Touch({arm: point}, goal, _BODY[0] * contact.scores**2, _BODY[1]))
    return touches


@dataclass(frozen=True)
class _Contact:
    """Where one of the performer's hands is nearest to a part. Each is (frames,), but for `outwards`."""

    scores: np.ndarray  # from 0 to 1, that they touch
    gaps: np.ndarray
    along_hand: np.ndarray  # shares of its length
    along_part: np.ndarray
    outwards: np.ndarray  # (frames, 3) from the part's line to the hand, in our rest pose


def _contact(source: Source, side: str, name: str) -> _Contact:
    part = _PARTS[name]
    start, end = (np.mean([source.points[point] for point in points], 0) for points in part.ends)
    if name == "Head":
        start = end = start + _HEAD_RISE * source.length * source.rotations["Head"][..., 2]
    line = end - start
    from_start = _our_hand(source, side) - start[:, None]
    along = (rotate(from_start, line) / ((line**2).sum(1, keepdims=True) + 1e-12)).clip(0, 1)
    lower, upper = ((from_start - along[..., None] * line[:, None]) @ source.rotations[bone] for bone in part.bones)
    across = (lower + along[..., None] * (upper - lower)) / source.length  # (frames, points of the hand, 3)
    radii = 1 / np.linalg.norm(unit(across) / part.radii, axis=-1).clip(1e-9)
    gaps = np.linalg.norm(across, axis=-1) - radii - HAND_THICKNESS

    shares = np.exp((gaps.min(1, keepdims=True) - gaps) / _SOFTNESS)
    shares /= shares.sum(1, keepdims=True)
    gap = (shares * gaps).sum(1)
    middle = from_start[:, len(_ALONG_HAND) // 2, None] @ source.rotations[part.bones[0]] / source.length
    speeds = np.linalg.norm(change(smooth(middle[:, 0], _FADE_SECONDS * source.fps)), axis=1) * source.fps
    segments = unit(np.diff([source.points[side + joint] for joint in ("Arm", "ForeArm", "Hand")], axis=0))
    hanging = abs((segments * source.rotations["Spine1"][..., 2]).sum(-1)).min(0)
    scores = (
        np.interp(gap, _BODY_TOUCH, [1, 0])
        * np.interp(speeds, _RESTING_SPEEDS, [1, 0])
        * np.interp(hanging, _HANGING_COSINES, [1, 0])
    )
    return _Contact(
        scores=smooth(scores, _FADE_SECONDS * source.fps),
        gaps=(gap - _BODY_TOUCH[0]).clip(0) * source.length,
        along_hand=shares @ _ALONG_HAND,
        along_part=(shares * along).sum(1),
        outwards=unit((shares[..., None] * across).sum(1)),
    )


def _our_hand(source: Source, side: str) -> np.ndarray:
    """(frames, points, 3) along its axis."""
    axis = source.rotations[f"{side}Hand"][..., 0] * (1 if side == "Left" else -1)
    return source.points[f"{side}Hand"][:, None] + HAND_LENGTH * source.length * _ALONG_HAND[:, None] * axis[:, None]
