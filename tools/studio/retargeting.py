"""From each source's BVH hierarchy onto Footfall's skeleton.

Each function gives the root's path (frames, 3) and the bones' world rotations (frames, bones, 3, 3), with Z up.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import arc, unit
from footfall.core.model.humanoid import BONES, POINTS, SIDES
from footfall.core.model.skeleton import BoneAnimation, Skeleton

_Y_UP_TO_Z_UP = Rotation.from_euler("x", 90, degrees=True).as_matrix()

# Our bones that have another name in the source.
_CMU_NAMES = {"Spine": "LowerBack", "Spine1": "Spine", "Spine2": "Spine1", "Neck": "Neck1"}
# ACCAD's collarbones slope by an amount that is no part of the motion, so they ride on the chest, as CMU's do.
_ACCAD_NAMES = {"Spine": "ToSpine", "Spine1": "Spine", "Spine2": "Spine1"}
_ACCAD_NAMES |= {f"{side}Shoulder": "Spine1" for side in SIDES}

_CMU_LEG_SPREAD = 20  # degrees, in its zero pose
_CMU_ELBOW_TILT = 30  # degrees of the hinge, in its zero pose
# Degrees. CMU's spine stands behind the hip joints and MakeHuman's over them, so the same angles would stoop.
_CMU_SPINE_LEAN = {"Hips": 6, "Spine": 9, "Spine1": 10, "Spine2": 9, "Neck": 11, "Head": 15}
_STRAIGHT_ELBOW = 0.25  # the sine of the bend below which the source's own roll of the arm prevails


def from_cmu(animation: BoneAnimation, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    world = _world_rotations(animation, _CMU_NAMES) @ _cmu_zero_pose()
    return _root_path(animation, skeleton, world), world


def from_accad(animation: BoneAnimation, skeleton: Skeleton) -> tuple[np.ndarray, np.ndarray]:
    world = _world_rotations(animation, _ACCAD_NAMES)
    for side in SIDES:
        _make_elbow_a_hinge(world, side)
    return _root_path(animation, skeleton, world), world


def _world_rotations(animation: BoneAnimation, names: dict[str, str]) -> np.ndarray:
    sources = animation.skeleton.indices(names.get(bone, bone) for bone in BONES)
    return _Y_UP_TO_Z_UP @ animation.world[:, sources] @ _Y_UP_TO_Z_UP.T


def _cmu_zero_pose() -> np.ndarray:
    """(bones, 3, 3): turns our T pose into it."""
    degrees = np.zeros((len(BONES), 3))
    for bone, lean in _CMU_SPINE_LEAN.items():
        degrees[BONES.index(bone), 0] = -lean
    for side, outward in zip(SIDES, (1, -1)):
        for bone in ("UpLeg", "Leg", "Foot", "ToeBase"):
            degrees[BONES.index(side + bone), 1] = -outward * _CMU_LEG_SPREAD
        for bone in ("Arm", "ForeArm"):
            degrees[BONES.index(side + bone), 0] = -_CMU_ELBOW_TILT
    return Rotation.from_rotvec(degrees, degrees=True).as_matrix()


def _root_path(animation: BoneAnimation, skeleton: Skeleton, world: np.ndarray) -> np.ndarray:
    """Where our root must be for the hip joints to follow the source's, scaled by the length of the legs."""
    source = animation.skeleton
    between_hips = animation.heads[:, source.indices(f"{side}UpLeg" for side in SIDES)].mean(1)
    scale = _thigh_and_shin(skeleton) / _thigh_and_shin(source)
    root_to_hips = skeleton.offsets[POINTS.index("LeftUpLeg")] * [0, 1, 1]
    return scale * between_hips @ _Y_UP_TO_Z_UP.T - world[:, 0] @ root_to_hips


def _thigh_and_shin(skeleton: Skeleton) -> float:
    return float(np.linalg.norm(skeleton.offsets[skeleton.indices(["LeftLeg", "LeftFoot"])], axis=1).sum())


def _make_elbow_a_hinge(world: np.ndarray, side: str) -> None:
    """Roll both bones of the arm about their own lengths, so that the elbow bends about their Z axes alone."""
    upper_arm = BONES.index(f"{side}Arm")
    forearm = BONES.index(f"{side}ForeArm")
    own_hinge = world[:, upper_arm, :, 2]
    bend_axis = np.cross(world[:, upper_arm, :, 0], world[:, forearm, :, 0])
    bend_axis *= np.sign((bend_axis * own_hinge).sum(-1, keepdims=True))
    sine = np.linalg.norm(bend_axis, axis=-1, keepdims=True)
    hinge = unit(bend_axis + (_STRAIGHT_ELBOW - sine).clip(0) * own_hinge)
    for bone in (upper_arm, forearm):
        along = world[:, bone, :, 0]
        across = hinge - along * (hinge * along).sum(-1, keepdims=True)
        world[:, bone] = arc(world[:, bone, :, 2], across) @ world[:, bone]
