"""Keying many frames at once, on every supported Blender."""

from typing import Any

import bpy
import numpy as np

CONSTANT, LINEAR, BEZIER = 0, 1, 2
_ALIGNED = 3


class Keys:
    """A new action on a data-block. The action that it had is kept in the file."""

    def __init__(self, owner: bpy.types.ID, name: str, cyclic: bool = False) -> None:
        set_action_aside(owner)
        animation, self.action, self._cyclic = owner.animation_data_create(), bpy.data.actions.new(name), cyclic
        animation.action = self.action
        self._owner: Any = self.action
        if bpy.app.version >= (4, 4):
            animation.action_slot = slot = self.action.slots.new(owner.id_type, owner.name)
            self._owner = self.action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)

    def add(
        self, path: str, frames: np.ndarray, values: np.ndarray, group: str = "", shapes: int | np.ndarray = LINEAR
    ) -> list[bpy.types.FCurve]:
        """`values` are (frames,) or (frames, components). If they never change, they get one key."""
        groups, curves, values = self._owner.groups, [], values.reshape(len(frames), -1)
        keys = np.empty((len(frames) if np.ptp(values, axis=0).any() else 1, 2), "f4")
        keys[:, 0], shapes = frames[: len(keys)], np.resize(shapes, len(frames)).astype("i4")[: len(keys)]
        for index, column in enumerate(values.T):
            curve, keys[:, 1] = self._owner.fcurves.new(path, index=index), column[: len(keys)]
            if group:
                curve.group = groups.get(group) or groups.new(group)
            curve.keyframe_points.add(len(keys))
            curve.keyframe_points.foreach_set("co", keys.ravel())
            curve.keyframe_points.foreach_set("interpolation", shapes)
            if self._cyclic:
                cycles = curve.modifiers.new("CYCLES")
                cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
            curve.update()
            curves.append(curve)
        return curves

    def add_steps(self, path: str, frames: np.ndarray, values: np.ndarray, group: str = "") -> None:
        """A value that jumps, keyed only where it does."""
        jumps = np.r_[True, values[1:] != values[:-1]]
        jumps[-1] |= self._cyclic
        self.add(path, frames[jumps], values[jumps].astype(float), group, CONSTANT)


def reshape_curve(curve: bpy.types.FCurve, frames: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    """Give it these Bezier keys instead of its own. Handles reach a third of the way to the next key."""
    points, widths = curve.keyframe_points, np.diff(frames) if len(frames) > 1 else np.ones(1)
    keys, directions = np.c_[frames, values], np.c_[np.ones(len(frames)), slopes] / 3
    points.clear()
    points.add(len(frames))
    for name, numbers in (("interpolation", BEZIER), ("handle_left_type", _ALIGNED), ("handle_right_type", _ALIGNED)):
        points.foreach_set(name, np.full(len(frames), numbers, "i4"))
    before, after = np.r_[widths[0], widths][: len(frames), None], np.r_[widths, widths[-1]][: len(frames), None]
    for name, places in (
        ("co", keys),
        ("handle_left", keys - before * directions),
        ("handle_right", keys + after * directions),
    ):
        points.foreach_set(name, places.astype("f4").ravel())
    curve.update()


def set_action_aside(owner: bpy.types.ID) -> None:
    if owner.animation_data and owner.animation_data.use_tweak_mode:
        owner.animation_data.use_tweak_mode = False
    if owner.animation_data and owner.animation_data.action:
        owner.animation_data.action.use_fake_user = True
        owner.animation_data.action = None
