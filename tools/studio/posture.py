"""Taking the calibration's habits out of a trial's posture.

CMU's subjects stand with knees bent by 13 to 24 degrees and with their hips pushed forward. People stand with 3 to 13
degrees, and straighten the knee to about 5 as the heel strikes. The error is constant within a trial, so each
function takes out one angle. They change `world` (frames, bones, 3, 3) in place.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import UP, unit
from footfall.core.model.humanoid import BONES, POINTS, SIDES
from footfall.core.model.skeleton import Skeleton

from .grounding import stillness

_STRAIGHTEST_PERCENTILE = 5
_STRAIGHTEST_KNEE = np.radians([1, 7])  # the range over people
_MOST_KNEE_ERROR = np.radians(24)
_THIGH_SHARE = 0.4  # of the straightening; the shin takes the rest

_STANDING_KNEE = np.radians(25)  # at most
_STANDING_TRUNK = np.radians(12)  # at most; a greater lean is acted
_FEWEST_STANDING = 10  # frames
_LEG_LEAN = np.radians([1.5, 5])  # from the ankles to the hips, in quiet standing
_MOST_LEG_ERROR = np.radians(6)
_TRUNK_ERROR_SHARE = 0.7  # of a standing trunk's lean; the rest is the person's own

_LEGS = [BONES.index(side + bone) for side in SIDES for bone in ("UpLeg", "Leg")]
_TRUNK = [BONES.index(bone) for bone in ("Hips", "Spine", "Spine1", "Spine2", "LeftShoulder", "RightShoulder")]


def knee_bends(world: np.ndarray) -> np.ndarray:
    """Radians (frames, sides)."""
    bones = world[:, _LEGS][..., 2].reshape(len(world), 2, 2, 3)
    return np.arccos((bones[:, :, 0] * bones[:, :, 1]).sum(-1).clip(-1, 1))


def straighten_knees(world: np.ndarray, rng: np.random.Generator) -> None:
    """So that each knee, at its straightest, is as straight as somebody's. Deep bends change less."""
    straightest = rng.uniform(*_STRAIGHTEST_KNEE)
    for side, bend in zip(SIDES, knee_bends(world).T):
        error = np.clip(np.percentile(bend, _STRAIGHTEST_PERCENTILE) - straightest, 0, _MOST_KNEE_ERROR)
        correction = np.minimum(error * np.clip(1.2 - bend / 2, 0, 1), bend)
        for part, share in (("UpLeg", _THIGH_SHARE), ("Leg", _THIGH_SHARE - 1)):
            bone = BONES.index(side + part)
            world[:, bone] = world[:, bone] @ Rotation.from_rotvec(np.outer(share * correction, [1, 0, 0])).as_matrix()


def stand_upright(root: np.ndarray, world: np.ndarray, skeleton: Skeleton, rng: np.random.Generator) -> None:
    """Where a trial has quiet standing: the hips just ahead of the ankles, and the shoulders over the hips."""
    points = skeleton.points(root, world)
    ankles, hips, shoulders = (
        points[:, [POINTS.index(side + joint) for side in SIDES]] for joint in ("Foot", "UpLeg", "Arm")
    )
    left = world[:, 0, :, 0]
    leg_lean = _forward_lean((hips - ankles).mean(1), left)
    trunk_lean = _forward_lean((shoulders - hips).mean(1), left)
    standing = stillness(ankles).min(1) > 0.5
    standing &= knee_bends(world).max(1) < _STANDING_KNEE
    standing &= abs(trunk_lean) < _STANDING_TRUNK
    if standing.sum() < _FEWEST_STANDING:
        return
    leg_error = np.clip(np.median(leg_lean[standing]) - rng.uniform(*_LEG_LEAN), -_MOST_LEG_ERROR, _MOST_LEG_ERROR)
    trunk_error = _TRUNK_ERROR_SHARE * np.median(trunk_lean[standing])
    for bones, error in ((_LEGS, leg_error), (_TRUNK, trunk_error)):
        world[:, bones] = Rotation.from_rotvec(-error * left).as_matrix()[:, None] @ world[:, bones]


def _forward_lean(vectors: np.ndarray, left: np.ndarray) -> np.ndarray:
    """Radians (frames,) from the vertical."""
    forward = unit(np.cross(left, UP))
    return np.arctan2((vectors * forward).sum(-1), vectors[:, 2])
