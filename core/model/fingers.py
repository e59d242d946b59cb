"""Three bones for each finger, on the body's hands. At rest they are straight, and the palms face down."""

from dataclasses import replace

import numpy as np

from ..base.geometry import unit
from .humanoid import SIDES
from .motion import Motion

FINGERS = "Thumb", "Index", "Middle", "Ring", "Pinky"
FINGER_BONES = tuple(f"{side}Hand{finger}{joint}" for side in SIDES for finger in FINGERS for joint in (1, 2, 3))

# Of the left hand, in millimetres on a body whose highest joint is 1.57 m up: each finger's root, direction and bones.
ROOTS = np.array([[25, -24, -12], [92, -26, 0], [95, -4, 0], [90, 16, 0], [81, 34, 0]]) / 1570
DIRECTIONS = unit(np.array([[0.7, -0.65, -0.3], [1, 0, 0], [1, 0, 0], [1, 0, 0], [1, 0, 0]]))
_LENGTHS = np.array([[42, 33, 27], [42, 25, 21], [46, 29, 22], [43, 27, 22], [34, 20, 20]]) / 1570
_TAILS = DIRECTIONS[:, None] * _LENGTHS[..., None]
_OFFSETS = np.concatenate([ROOTS[:, None], _TAILS[:, :2]], 1)


def with_fingers(motion: Motion, fingers: np.ndarray) -> Motion:
    """`fingers` are local quaternions (frames or 1, FINGER_BONES, 4). The new bones come after the body's."""
    body = motion.skeleton
    count = body.bone_count
    hands = np.repeat(body.indices(f"{side}Hand" for side in SIDES), len(FINGER_BONES) // 2)
    numbers = np.arange(len(hands))
    parents = np.where(numbers % 3 == 0, hands, count + numbers - 1)
    offsets, tails = (body.length * np.r_[left, left * [-1, 1, 1]].reshape(-1, 3) for left in (_OFFSETS, _TAILS))
    own_tails = body.tails.copy()
    own_tails[hands] = body.length * ROOTS[FINGERS.index("Middle"), 0] * unit(body.tails[hands])  # up to the knuckles
    skeleton = replace(
        body,
        names=(*body.bones, *FINGER_BONES, *body.names[count:]),
        parents=np.insert(body.parents, count, parents),
        offsets=np.insert(body.offsets, count, offsets, 0),
        tails=np.r_[own_tails, tails],
        hinges=np.r_[body.hinges, 0 * tails],
    )
    rotations = np.concatenate([motion.rotations, np.broadcast_to(fingers, (len(motion.root), *fingers.shape[1:]))], 1)
    return replace(
        motion, skeleton=skeleton, rotations=rotations, confidence=np.c_[motion.confidence, motion.confidence[:, hands]]
    )
