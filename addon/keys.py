"""Keying many frames at once, on every supported Blender."""

from typing import Any

import bpy
import numpy as np

CONSTANT, LINEAR = 0, 1


class Keys:
    """A new action on a data-block. The action that it had is kept in the file."""

    def __init__(self, owner: bpy.types.ID, name: str) -> None:
        set_action_aside(owner)
        animation, action = owner.animation_data_create(), bpy.data.actions.new(name)
        animation.action = action
        self._owner: Any = action
        if bpy.app.version >= (4, 4):
            animation.action_slot = slot = action.slots.new(owner.id_type, owner.name)
            self._owner = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)

    def add(self, path: str, frames: np.ndarray, values: np.ndarray, group: str = "", shape: int = LINEAR) -> None:
        """`values` are (frames,) or (frames, components)."""
        groups = self._owner.groups
        for index, column in enumerate(values.reshape(len(frames), -1).T):
            curve = self._owner.fcurves.new(path, index=index)
            if group:
                curve.group = groups.get(group) or groups.new(group)
            curve.keyframe_points.add(len(frames))
            curve.keyframe_points.foreach_set("co", np.c_[frames, column].astype("f4").ravel())
            curve.keyframe_points.foreach_set("interpolation", np.full(len(frames), shape, "i4"))
            curve.update()

    def add_steps(self, path: str, frames: np.ndarray, values: np.ndarray, group: str = "") -> None:
        """A value that jumps, keyed only where it does."""
        jumps = np.r_[True, values[1:] != values[:-1]]
        self.add(path, frames[jumps], values[jumps], group, CONSTANT)


def set_action_aside(owner: bpy.types.ID) -> None:
    if owner.animation_data and owner.animation_data.action:
        owner.animation_data.action.use_fake_user = True
        owner.animation_data.action = None
