"""Making an action ready for use: as a seamless loop, or with few keys. Each gives a new action, and keeps the old."""

from dataclasses import dataclass, replace
from functools import partial

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...core.base.errors import FootfallError
from ...core.editing.key_reduction import Channel, reduce_keys
from ...core.editing.loops import closing
from ...core.formats.export_options import check_tolerance
from ..blender.actions import Channels, assign, curves_of, is_cyclic, needed_action, whole_frames
from ..blender.armatures import read_armature
from ..blender.keys import Keys, reshape_curve, set_action_aside
from ..blender.rotations import rotation_channel, to_quaternions
from ..scene.armature import key_motion
from ..scene.records import check_editable, recorded_timing, stored_take
from .retargeting import played_motion

SPEED = "speed"  # on a loop's action, in metres a second


@dataclass(frozen=True)
class Reduction:
    action: bpy.types.Action
    before: int  # keys
    after: int

    def describe(self) -> str:
        return f"{self.after} of {self.before} keys are left ({self.after / self.before:.0%})"


def make_loop(armature: bpy.types.Object, in_place: bool = True, average: bool = True) -> closing.Loop:
    """From a capture's active action. The loop starts on the scene's first frame, and repeats by Cycles modifiers."""
    take, scene, source = stored_take(armature), bpy.context.scene, needed_action(armature)
    check_editable(armature)
    motion, frames = played_motion(armature, take, 3 if is_cyclic(source) else 1)
    if not is_cyclic(source):
        timing = recorded_timing(armature, take)
        seen = np.rint((frames - timing.start) / timing.step).astype(int).clip(0, take.clip.frame_count - 1)
        motion = replace(motion, confidence=take.whole_motion().confidence[seen])
    loop = closing.make_loop(motion, in_place, average, armature.name)
    keys = Keys(armature, f"{armature.name} loop", cyclic=True)
    key_motion(armature, loop.motion, scene.frame_start + np.arange(len(loop.motion.root)), keys)
    keys.action[SPEED] = loop.speed
    scene.frame_set(scene.frame_current)
    return loop


def reduce_action(armature: bpy.types.Object, millimetres: float = 5) -> Reduction:
    """Of any armature. No bone's head or tail strays further than this. Curves of anything else stay as they are."""
    check_tolerance(millimetres)
    check_editable(armature)
    old = needed_action(armature)
    frames, channels, paths = whole_frames(old), [], []
    source = Channels(armature, old, frames)
    for index, bone in enumerate(armature.pose.bones if armature.pose else ()):
        turns = partial(_matrices, mode=bone.rotation_mode)
        for (path, rest), to_matrices in (
            (rotation_channel(bone), turns),
            ((bone.path_from_id("location"), (0.0, 0, 0)), None),
        ):
            if any((path, component) in source.curves for component in range(len(rest))):
                channels.append(Channel(index, source.values(path, rest), to_matrices))
                paths.append(path)
    if not channels:
        raise FootfallError(f"{armature.name}: its action moves no bones")
    rig = read_armature(armature)
    metres = np.linalg.norm(rig.to_world[:3, :3], 2) * bpy.context.scene.unit_settings.scale_length
    splines = reduce_keys(rig, channels, millimetres / 1000 / metres, is_cyclic(old))

    new = old.copy()
    new.name, new.use_fake_user = f"{old.name} reduced", False
    set_action_aside(armature)
    assign(armature.animation_data, new)
    curves = Channels(armature, new, frames).curves
    for path, spline in zip(paths, splines):
        for component, (values, slopes) in enumerate(zip(spline.values.T, spline.slopes.T)):
            if curve := curves.get((path, component)):
                reshape_curve(curve, frames[spline.frames], values, slopes)
    return Reduction(new, *(sum(len(curve.keyframe_points) for curve in curves_of(action)) for action in (old, new)))


def _matrices(values: np.ndarray, mode: str) -> np.ndarray:
    return Rotation.from_quat(to_quaternions(values, mode)).as_matrix()
