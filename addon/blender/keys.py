"""Keying many frames at once."""

from typing import Any

import bpy
import numpy as np

from .actions import assign, curve_holder, key_bytes, new_action, seal, set_action_aside

# Blender's numbers for the interpolation after a key, and for a type of handle.
CONSTANT = 0
LINEAR = 1
BEZIER = 2
_ALIGNED = 3


class Keys:
    """A new action for a data-block, from `play` on. The action that it had is kept in the file.

    It is filled while nothing plays it, as Blender would otherwise copy all of it after each step.
    """

    def __init__(self, owner: bpy.types.ID, name: str, cyclic: bool = False) -> None:
        set_action_aside(owner)
        self.action = new_action(owner, name)
        self.cyclic = cyclic
        self._owner = owner
        self._written: dict[tuple[str, int], bytes] = {}  # reading them back takes as long as keying

    def play(self) -> bpy.types.Action:
        """After the last `add`. Any later change to its keys counts as the user's."""
        seal(self.action, self._written)
        assign(self._owner.animation_data_create(), self.action)
        return self.action

    def add(
        self,
        path: str,
        frames: np.ndarray,
        values: np.ndarray,
        group: str = "",
        interpolation: int | np.ndarray = LINEAR,
    ) -> None:
        """`values` are (frames,) or (frames, components), and `interpolation` is one or (frames,).

        Values that never change get one key.
        """
        values = values.reshape(len(frames), -1)
        count = len(frames) if (values != values[0]).any() else 1
        interpolations = np.broadcast_to(interpolation, len(frames))[:count].astype("i4")
        for component, column in enumerate(values.T):
            curve = self._new_curve(path, component, group)
            keys = np.stack([frames[:count], column[:count]], 1, dtype="f4")
            curve.keyframe_points.add(count)
            curve.keyframe_points.foreach_set("co", keys.ravel())
            curve.keyframe_points.foreach_set("interpolation", interpolations)
            if self.cyclic:
                cycles: Any = curve.modifiers.new("CYCLES")
                cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
            curve.update()
            has_merged = len(curve.keyframe_points) < count  # Blender does that to keys that are very close
            self._written[path, component] = (
                key_bytes(curve) if has_merged else keys.tobytes() + interpolations.tobytes()
            )

    def add_steps(self, path: str, frames: np.ndarray, values: np.ndarray, group: str = "") -> None:
        """Values (frames,) that jump, keyed only where they do. A cycle also needs a key at its end."""
        keyed = np.r_[True, values[1:] != values[:-1]]
        if self.cyclic:
            keyed[-1] = True
        self.add(path, frames[keyed], values[keyed].astype(float), group, CONSTANT)

    def _new_curve(self, path: str, component: int, group: str) -> bpy.types.FCurve:
        holder = curve_holder(self.action)
        curve = holder.fcurves.new(path, index=component)
        if group:
            curve.group = holder.groups.get(group) or holder.groups.new(group)
        return curve


def reshape_curve(curve: bpy.types.FCurve, frames: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> None:
    """Give it these Bezier keys, each (keys,), instead of its own. Handles reach a third of the way to the next key."""
    count = len(frames)
    gaps = np.diff(frames) if count > 1 else np.ones(1)
    gaps_before = np.r_[gaps[0], gaps][:count, None]
    gaps_after = np.r_[gaps, gaps[-1]][:count, None]
    keys = np.c_[frames, values]
    reach = np.c_[np.ones(count), slopes] / 3  # of a handle, for each frame of its gap

    points = curve.keyframe_points
    points.clear()
    points.add(count)
    points.foreach_set("interpolation", np.full(count, BEZIER, "i4"))
    points.foreach_set("handle_left_type", np.full(count, _ALIGNED, "i4"))
    points.foreach_set("handle_right_type", np.full(count, _ALIGNED, "i4"))
    points.foreach_set("co", keys.astype("f4").ravel())
    points.foreach_set("handle_left", (keys - gaps_before * reach).astype("f4").ravel())
    points.foreach_set("handle_right", (keys + gaps_after * reach).astype("f4").ravel())
    curve.update()
