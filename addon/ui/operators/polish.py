"""Loops and clean keys."""

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, Operator

from .common import (
    ONCE,
    active_armature,
    argument,
    load_api,
    needed_capture,
    poll_animated,
    poll_captured,
    reporting,
    told,
)


class FOOTFALL_OT_loop(Operator):
    """Turn a walk, run or other repeated move into a seamless cycle. The capture's own action is kept"""

    bl_idname, bl_label, bl_options = "footfall.loop", "Make Loop", {"UNDO"}
    poll = classmethod(poll_captured)

    in_place: BoolProperty(name="In Place", description="Otherwise it travels on and on", options=ONCE)
    average: BoolProperty(name="Average", description="Take the mean of the cycles, and not the best one", options=ONCE)

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall
        choices = argument(self, "in_place", panel.loop_in_place), argument(self, "average", panel.loop_average)
        return told(self, load_api().make_loop(needed_capture(context), *choices).describe())


class FOOTFALL_OT_reduce_keys(Operator):
    """Give the selected armature a copy of its action with few Bezier keys, to edit by hand"""

    bl_idname, bl_label, bl_options = "footfall.reduce_keys", "Reduce Keys", {"UNDO"}
    poll = classmethod(poll_animated)

    tolerance: FloatProperty(name="Tolerance", description="In millimetres", options=ONCE)

    @reporting
    def execute(self, context: Context) -> set[str]:
        tolerance = argument(self, "tolerance", context.scene.footfall.tolerance)
        return told(self, load_api().reduce_action(active_armature(context), tolerance).describe())
