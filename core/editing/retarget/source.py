"""The take as a character needs it: in its armature's space, and at its size."""

from dataclasses import dataclass

import numpy as np

from ...base.geometry import facing, nearest_rotation
from ...model.armature import Armature
from ...model.motion import Motion
from ...model.skeleton import Skeleton
from ..mirroring import first_heading
from .roles import ARM, LEG
from .tpose import Stance


@dataclass(frozen=True)
class Performance:
    """Motion as it stands in a scene."""

    motion: Motion
    to_world: np.ndarray  # (4, 4)
    floor: float  # the z of the motion's own
    first: int  # the frame on which the take starts, from 0; those before it only lead in
    grips: np.ndarray  # (frames,) whether the animator has set the hands together


@dataclass(frozen=True)
class Source:
    """The dictionaries are by the names of our points and bones."""

    points: dict[str, np.ndarray]  # (frames, 3)
    rotations: dict[str, np.ndarray]  # (frames, 3, 3) from our rest pose
    rest: dict[str, np.ndarray]  # (3,) our rest pose at that size, in our own axes
    contacts: dict[str, np.ndarray]  # (frames,) whether the point is planted
    axes: np.ndarray  # (3, 3) columns: X, Y and Z of the take's world
    floor: float  # how far along that Z the take's floor is
    fps: float
    scale: float  # the armature's units for each of the take's metres
    unit_length: float  # the scene's metres for each of the armature's units
    length: float  # of our skeleton, at that size
    arm_length: float  # likewise
    grips: np.ndarray  # (frames,) whether the animator has set the hands together


def source_for(performance: Performance, armature: Armature, stance: Stance, place: str) -> Source:
    """It is scaled by leg length, about the point of the floor under the hips where the take starts."""
    motion = performance.motion
    skeleton = motion.skeleton
    rotations = motion.world_rotations()
    points = skeleton.points(motion.root, rotations)
    scale = stance.leg_length / _limb_length(skeleton, LEG)
    start = np.append(points[performance.first, 0, :2], performance.floor)
    if place == "filmed":
        to_armature = np.linalg.inv(armature.to_world) @ performance.to_world
        origin = to_armature[:3] @ np.append(start, 1)
        linear = to_armature[:3, :3]
    else:
        origin = stance.ground
        linear = stance.floor_axes @ facing(-first_heading(motion, performance.first))
    linear = linear * scale / np.linalg.norm(linear[:, 2])
    axes = nearest_rotation(linear)
    return Source(
        points=dict(zip(skeleton.names, (origin + (points - start) @ linear.T).swapaxes(0, 1))),
        rotations=dict(zip(skeleton.bones, (axes @ rotations).swapaxes(0, 1))),
        rest=dict(zip(skeleton.names, scale * skeleton.rest_points())),
        contacts=dict(zip(motion.contact_names, motion.contacts.T)),
        axes=axes,
        floor=float(origin @ axes[:, 2]),
        fps=motion.fps,
        scale=scale,
        unit_length=float(np.linalg.norm(armature.to_world[:3, :3] @ axes[:, 2])),
        length=scale * skeleton.length,
        arm_length=scale * _limb_length(skeleton, ARM),
        grips=performance.grips,
    )


def _limb_length(skeleton: Skeleton, parts: tuple[str, ...]) -> float:
    return float(np.linalg.norm(skeleton.offsets[skeleton.indices(f"Left{part}" for part in parts[1:])], axis=1).sum())
