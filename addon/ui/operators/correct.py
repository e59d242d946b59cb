"""Correcting a capture on its footage, and taking corrections back. Frames here are the scene's."""

from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Context, Operator, UILayout

from ....core.base.errors import FootfallError
from ... import api
from ...scene.record_summary import active_view, listed_views, weak_starts
from ..properties import ONCE
from .areas import show_in_clip_editor, shown_view
from .bases import Status
from .common import argument, finished, needed_capture, poll_captured
from .modal import InSteps
from .ranges import OverFrames

_PARTS = [
    ("body", "Whole Body", "Arms, legs and trunk"),
    ("legs", "Legs", "Knees and feet"),
    ("arms", "Arms", "Elbows and hands"),
]


class FOOTFALL_OT_show_joints(InSteps, Operator):
    """Show the solved skeleton over the footage. Drag the joints that are wrong, then press Re-solve"""

    bl_idname = "footfall.show_joints"
    bl_label = "Show Joints"
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    view: IntProperty(
        name="View", description="From 1; by default that of the scene's camera", default=1, min=1, options=ONCE
    )

    async def work(self, context: Context) -> Status:
        armature = needed_capture(context)
        view = argument(self, "view", active_view(context.scene, armature) + 1)
        show_in_clip_editor(context, await api.marker_clip.steps(armature, view - 1))
        return {"FINISHED"}


class FOOTFALL_OT_correct(InSteps, Operator):
    """Take in the joints that you have dragged on the footage, and moved objects that hold a hand or foot"""

    bl_idname = "footfall.correct"
    bl_label = "Re-solve"
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    async def work(self, context: Context) -> Status:
        return finished(self, await api.correct.steps(needed_capture(context)))


class FOOTFALL_OT_swap_sides(OverFrames, Operator):
    """Exchange left and right over some frames, and solve them again. The same again undoes it"""

    bl_idname = "footfall.swap_sides"
    bl_label = "Swap Left and Right"

    part: EnumProperty(name="Part", description="What has its sides mixed up", items=_PARTS)
    view: IntProperty(name="View", description="In whose footage, from 1", default=1, min=1, options=ONCE)

    def prepare(self, context: Context) -> None:
        armature = needed_capture(context)
        shown = shown_view(context, armature)
        self.view = 1 + (active_view(context.scene, armature) if shown is None else shown)

    def draw_choices(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "part")
        if listed_views(needed_capture(context)):
            layout.prop(self, "view")

    async def work(self, context: Context) -> Status:
        swap = api.Swap(*self.footage_frames(context), self.part, self.view - 1)
        return finished(self, await api.correct.steps(needed_capture(context), swap))


class FOOTFALL_OT_remove_corrections(OverFrames, Operator):
    """Take back the corrections that touch some frames, and solve those again"""

    bl_idname = "footfall.remove_corrections"
    bl_label = "Remove Corrections"

    async def work(self, context: Context) -> Status:
        return finished(self, await api.remove_corrections.steps(needed_capture(context), self.footage_frames(context)))


class FOOTFALL_OT_remove_correction(InSteps, Operator):
    """Take back this correction, and solve its frames again"""

    bl_idname = "footfall.remove_correction"
    bl_label = "Remove Correction"
    bl_options = {"UNDO", "INTERNAL"}
    poll = classmethod(poll_captured)

    index: IntProperty(name="Index", description="Among the capture's corrections, from 0", min=0, options=ONCE)

    async def work(self, context: Context) -> Status:
        armature = needed_capture(context)
        take = await api.stored_take.steps(armature)
        chosen = take.observations.corrections.all[self.index : self.index + 1]
        if not chosen:
            raise FootfallError(f"{armature.name}: it has no correction with the index {self.index}")
        return finished(self, await api.remove_corrections.steps(armature, only=chosen))


class FOOTFALL_OT_jump_to_correction(Operator):
    """Go to this correction's first frame"""

    bl_idname = "footfall.jump_to_correction"
    bl_label = "Go to Correction"
    bl_options = {"INTERNAL"}

    frame: IntProperty(name="Frame", description="Of the scene", options=ONCE)

    def execute(self, context: Context) -> Status:
        _go_to(context, self.frame)
        return {"FINISHED"}


class FOOTFALL_OT_jump_to_weak(Operator):
    """Go to the next or the previous stretch in which the person is hidden, absent or unclear"""

    bl_idname = "footfall.jump_to_weak"
    bl_label = "Weak Stretch"

    backwards: BoolProperty(name="Backwards", description="Go to the previous one", options=ONCE)

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not poll_captured(cls, context):
            return False
        cls.poll_message_set("This capture has no weak stretches")
        return bool(weak_starts(needed_capture(context)))

    def execute(self, context: Context) -> Status:
        """From the last one it goes round to the first, and back."""
        now = context.scene.frame_current
        starts = weak_starts(needed_capture(context))
        if self.backwards:
            frame = max((start for start in starts if start < now), default=starts[-1])
        else:
            frame = min((start for start in starts if start > now), default=starts[0])
        _go_to(context, frame)
        return {"FINISHED"}


def _go_to(context: Context, frame: int) -> None:
    """Not by `frame_set`, which leaves a Movie Clip Editor on its old picture."""
    context.scene.frame_current = frame
