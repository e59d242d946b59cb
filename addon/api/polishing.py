"""An action with few keys. It is a new one, and the old is kept."""

from dataclasses import dataclass
from functools import partial

import bpy
import numpy as np

from ...core.base.errors import FootfallError
from ...core.editing.key_reduction import Channel, reduce_keys
from ...core.formats.export_options import check_tolerance
from ..blender.actions import Channels, assign, curves_of, is_cyclic, needed_action, set_action_aside, whole_frames
from ..blender.armatures import read_armature
from ..blender.keys import reshape_curve
from ..blender.rotations import rotation_channel, to_matrices
from ..blender.steps import Blocking, in_steps, in_thread, start_changing
from ..scene.records import check_editable
from .face_keys import face_paths

_LABEL = "Reducing keys"


@dataclass(frozen=True)
class Reduction:
    action: bpy.types.Action
    before: int  # keys
    after: int

    def describe(self) -> str:
        return f"{self.after} of {self.before} keys are left ({self.after / self.before:.0%})"


@Blocking
async def reduce_action(armature: bpy.types.Object, millimetres: float = 5) -> Reduction:
    """Of any armature. No bone's head or tail strays further than this. Other curves, and the face's, stay."""
    check_tolerance(millimetres)
    check_editable(armature)
    old = needed_action(armature)
    frames = whole_frames(old)
    channels = await _bone_channels(armature, Channels(armature, old, frames))
    for path in face_paths(old):  # a blink or a glance is smaller than the tolerance
        channels.pop(path, None)
    if not channels:
        raise FootfallError(f"{armature.name}: its action moves no bones of the body")
    rest = read_armature(armature)
    metres_per_unit = np.linalg.norm(rest.to_world[:3, :3], 2) * bpy.context.scene.unit_settings.scale_length
    tolerance = millimetres / 1000 / metres_per_unit
    splines = await in_thread(_LABEL, reduce_keys, rest, list(channels.values()), tolerance, is_cyclic(old))

    await start_changing()
    new = old.copy()
    new.name = f"{old.name} reduced"
    new.use_fake_user = False
    copies = dict(zip(curves_of(old), curves_of(new)))
    curves = {channel: copies[curve] for channel, curve in Channels(armature, old, frames).curves.items()}
    async for path, spline in in_steps(_LABEL, list(zip(channels, splines))):
        for component, (values, slopes) in enumerate(zip(spline.values.T, spline.slopes.T)):
            if curve := curves.get((path, component)):
                reshape_curve(curve, frames[spline.frames], values, slopes)
    set_action_aside(armature)
    assign(armature.animation_data, new)
    return Reduction(new, before=_key_count(old), after=_key_count(new))


async def _bone_channels(armature: bpy.types.Object, source: Channels) -> dict[str, Channel]:
    """Each rotation and location of a bone that has a curve, by its data path."""
    channels = {}
    async for index in in_steps("Reading keys", range(len(armature.pose.bones) if armature.pose else 0)):
        bone = armature.pose.bones[index]
        rotation = *rotation_channel(bone), partial(to_matrices, mode=bone.rotation_mode)
        location = bone.path_from_id("location"), (0.0, 0, 0), None
        for path, at_rest, as_matrices in (rotation, location):
            if any((path, component) in source.curves for component in range(len(at_rest))):
                channels[path] = Channel(index, source.values(path, at_rest), as_matrices)
    return channels


def _key_count(action: bpy.types.Action) -> int:
    return sum(len(curve.keyframe_points) for curve in curves_of(action))
