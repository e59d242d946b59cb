"""A face on a character's bones, as far as its shape keys do not show it already."""

from dataclasses import dataclass

import numpy as np

from ...model.armature import Armature, Skin
from ...model.face_shapes import SHAPES, weights_of
from ...model.motion import Channels
from ..body_axes import body_axes
from ..retarget.rigify import is_rigify
from .bones import FacePose, turns_of
from .rigify import pose_controls
from .shape_keys import Mixes, channels_in, key_weights

_TRIALS = {"Jaw": "jawOpen", "LeftEye": "eyeLookOutLeft", "RightEye": "eyeLookOutRight"}  # a shape that turns each
_DONE_BY_SHAPES = 0.35  # the share of a bone's work from which it is left to the shape keys


@dataclass(frozen=True)
class ShapedSkin:
    """A mesh with shape keys, in the armature's space."""

    skin: Skin
    mixes: Mixes
    offsets: dict[str, np.ndarray]  # (vertices, 3): how far each of the `tried_keys` moves them


def face_pose(face: Channels, armature: Armature, bones: dict[str, int], skins: list[ShapedSkin]) -> FacePose:
    """`bones` are by role. One stays still if shape keys move its vertices, as both together would go twice as far."""
    axes = body_axes(armature)
    pose = FacePose()
    for role, turns in turns_of(face, armature).items():
        if role in bones and _share_of_shapes(role, armature, axes, bones[role], skins) < _DONE_BY_SHAPES:
            pose.turn(armature, bones[role], axes @ turns @ axes.T)
    if is_rigify(armature):
        played = channels_in([skin.mixes for skin in skins])
        if others := tuple(shape for shape in SHAPES if shape not in played):
            pose_controls(pose, armature, axes, Channels(others, weights_of(face, others)))
    return pose


def tried_keys(mixes: Mixes) -> list[str]:
    """The shape keys that may do the work of a bone."""
    return sorted({key for role in _TRIALS for key, (weight,) in key_weights(_trial(role), mixes).items() if weight})


def _trial(role: str) -> Channels:
    return Channels((_TRIALS[role],), np.ones((1, 1)))


def _share_of_shapes(role: str, armature: Armature, axes: np.ndarray, bone: int, skins: list[ShapedSkin]) -> float:
    """How much of the way that the bone would take its vertices the shape keys take them, by least squares."""
    trial = _trial(role)
    turn = axes @ turns_of(trial, armature)[role][0] @ axes.T
    carried = np.array([armature.is_carried(other, bone) for other in range(len(armature.names))], float)
    agreement = total = 0.0
    for shaped in skins:
        levers = shaped.skin.vertices - armature.heads[bone]
        by_bone = (shaped.skin.weights @ carried)[:, None] * (levers @ turn.T - levers)
        for key, (weight,) in key_weights(trial, shaped.mixes).items():
            if weight:
                agreement += weight * (shaped.offsets[key] * by_bone).sum()
        total += (by_bone**2).sum()
    return agreement / total if total else 0
