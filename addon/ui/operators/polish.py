"""Loops and clean keys."""

from bpy.props import BoolProperty, FloatProperty
from bpy.types import Context, Operator

from ... import api
from ..properties import ONCE
from ..properties.capture import panel_values
from .bases import Status
from .common import active_armature, argument, needed_capture, poll_animated, poll_captured, reporting, told


class FOOTFALL_OT_loop(Operator):
    """Turn a walk, run or other repeated move into a seamless cycle. The capture's own action is kept"""

    bl_idname = "footfall.loop"
    bl_label = "Make Loop"
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    in_place: BoolProperty(name="In Place", description="Otherwise it travels on and on", options=ONCE)
    average: BoolProperty(name="Average", description="Take the mean of the cycles, and not the best one", options=ONCE)

    @reporting
    def execute(self, context: Context) -> Status:
        panel = panel_values(context)
        in_place = argument(self, "in_place", panel.loop_in_place)
        average = argument(self, "average", panel.loop_average)
        return told(self, api.make_loop(needed_capture(context), in_place, average).describe())


class FOOTFALL_OT_reduce_keys(Operator):
    """Give the selected armature a copy of its action with few Bezier keys, to edit by hand"""

    bl_idname = "footfall.reduce_keys"
    bl_label = "Reduce Keys"
    bl_options = {"UNDO"}
    poll = classmethod(poll_animated)

    tolerance: FloatProperty(name="Tolerance", description="In millimetres", options=ONCE)

    @reporting
    def execute(self, context: Context) -> Status:
        tolerance = argument(self, "tolerance", panel_values(context).tolerance)
        return told(self, api.reduce_action(active_armature(context), tolerance).describe())
