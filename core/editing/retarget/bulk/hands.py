"""A character's hands in a pose, in the armature's space."""

from dataclasses import dataclass

import numpy as np

from ....model.armature import Posing
from ....model.humanoid import SIDES
from ...carrying import carried_points
from ..legs import limb_joints
from ..roles import ARM, Character
from ..source import Source
from ..tpose import Stance
from .measuring import Bulk, Hand, arm_length

# Of the performer, in skeleton lengths: to the highest joint, which is 1.57 m on a typical person.
HAND_LENGTH = 0.11
HAND_THICKNESS = 0.01  # from its axis to its palm


@dataclass(frozen=True)
class PosedHand:
    shape: Hand
    wrist: np.ndarray  # (frames, 3)
    reach: np.ndarray  # (frames, 3) from there to the fingertips
    outline: np.ndarray  # (frames, points, 3)


def posed_hands(posing: Posing, source: Source, stance: Stance, character: Character, bulk: Bulk) -> list[PosedHand]:
    """The left and the right. One that has no mesh is the performer's, at the size of the character's arms."""
    size = source.length * arm_length(character) / source.arm_length
    hands = []
    for side, outwards in zip(SIDES, (1, -1)):
        role = f"{side}Hand"
        bone = character.bones[role]
        shape = bulk.hands.get(side) or Hand(HAND_LENGTH * size, HAND_THICKNESS * size)
        wrist = limb_joints(posing, [character.bones[side + part] for part in ARM])[:, 2]
        reach = shape.length * posing.rotations[bone] @ (outwards * stance.to_ours[role][0])
        if role in bulk.outlines:
            outline = posed_outline(posing, bulk, role, bone, wrist)
        else:
            outline = wrist[:, None] - shape.thickness * source.axes[:, 2]
        hands.append(PosedHand(shape, wrist, reach, outline))
    return hands


def posed_outline(posing: Posing, bulk: Bulk, role: str, bone: int, joint: np.ndarray) -> np.ndarray:
    """(frames, points, 3) of a forearm or a hand, with its fingers as they bend, when its bone is at `joint`."""
    outline = bulk.outlines[role]
    points = np.empty((len(joint), *outline.points.shape))
    for mover in np.unique(outline.bones).tolist():
        points[:, outline.bones == mover] = carried_points(posing, mover, outline.points[outline.bones == mover])
    return points + (joint - posing.head(bone))[:, None]
