"""Loops, mirror images and clean keys."""

from bpy.props import BoolProperty, FloatProperty, IntProperty
from bpy.types import Context, Event, Operator

from ... import api
from ..properties import ONCE
from ..properties.capture import panel_values
from ..properties.character import IDLE, SYMMETRIC
from .bases import Status
from .common import active_armature, argument, needed_capture, poll_animated, poll_captured, told
from .modal import InSteps


class _EditsTheCapture(InSteps):
    """A button also gives the new action to the capture's characters, as its own body is hidden by then."""

    poll = classmethod(poll_captured)

    characters: BoolProperty(name="Characters", description="Those that play the capture follow it", options=ONCE)

    def invoke(self, context: Context, event: Event) -> Status:
        self.characters = argument(self, "characters", True)
        return self.execute(context)

    async def followed(self, context: Context, line: str) -> Status:
        from ...api.following import retarget_again

        remarks = await retarget_again(needed_capture(context)) if self.characters else []
        self.report({"WARNING" if remarks else "INFO"}, "; ".join([line, *remarks]))
        return {"FINISHED"}


class FOOTFALL_OT_loop(_EditsTheCapture, Operator):
    """Turn a walk, a run, an idle or the chosen frames into a seamless loop. The capture's own action is kept"""

    bl_idname = "footfall.loop"
    bl_label = "Make Loop"
    bl_options = {"UNDO"}

    in_place: BoolProperty(name="In Place", description="Otherwise it travels on and on", options=ONCE)
    average: BoolProperty(name="Average", description="Take the mean of the cycles, and not the best one", options=ONCE)
    first: IntProperty(name="First", description="The scene's first frame to loop", options=ONCE)
    last: IntProperty(name="Last", description="The scene's last frame to loop", options=ONCE)
    symmetric: BoolProperty(**SYMMETRIC, options=ONCE)
    idle: BoolProperty(**IDLE, options=ONCE)

    async def work(self, context: Context) -> Status:
        panel = panel_values(context)
        values = panel.character.loop
        has_frames = values.use_frames or any(map(self.properties.is_property_set, ("first", "last")))
        frames = argument(self, "first", values.first), argument(self, "last", values.last)
        loop = await api.make_loop.steps(
            needed_capture(context),
            in_place=argument(self, "in_place", panel.loop_in_place),
            average=argument(self, "average", panel.loop_average),
            frames=frames if has_frames else None,
            symmetric=argument(self, "symmetric", values.symmetric),
            idle=argument(self, "idle", values.idle),
        )
        return await self.followed(context, loop.describe())


class FOOTFALL_OT_mirror(_EditsTheCapture, Operator):
    """Exchange left and right in the capture's motion, or change them back. Its own action is kept"""

    bl_idname = "footfall.mirror"
    bl_label = "Mirror"
    bl_options = {"UNDO"}

    async def work(self, context: Context) -> Status:
        action = await api.mirror.steps(needed_capture(context))
        return await self.followed(context, action.name)


class FOOTFALL_OT_play_as_captured(_EditsTheCapture, Operator):
    """Go back from the loop or the mirror image to the capture's own action"""

    bl_idname = "footfall.play_as_captured"
    bl_label = "Back to the Take"
    bl_options = {"UNDO"}

    async def work(self, context: Context) -> Status:
        action = await api.play_as_captured.steps(needed_capture(context))
        return await self.followed(context, action.name)


class FOOTFALL_OT_reduce_keys(InSteps, Operator):
    """Give the selected armature a copy of its action with few Bezier keys, to edit by hand"""

    bl_idname = "footfall.reduce_keys"
    bl_label = "Reduce Keys"
    bl_options = {"UNDO"}
    poll = classmethod(poll_animated)

    tolerance: FloatProperty(name="Tolerance", description="In millimetres", options=ONCE)

    async def work(self, context: Context) -> Status:
        tolerance = argument(self, "tolerance", panel_values(context).tolerance)
        reduction = await api.reduce_action.steps(active_armature(context), tolerance)
        return told(self, reduction.describe())
