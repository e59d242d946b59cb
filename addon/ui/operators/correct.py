"""Correcting a capture. Frames here are the scene's."""

from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Context, Event, Operator

from ....core.base.errors import FootfallError
from ... import api
from ...scene.record_summary import weak_starts
from ..properties import ONCE
from .areas import show_in_clip_editor
from .bases import OperatorMixin, Status
from .common import argument, finished, needed_capture, poll_captured, reporting

_POINTS = [
    (side + point, f"{side} {label}", f"The {side} {label}".capitalize())
    for point, label in (("Heel", "Heel"), ("ToeBase", "Toes"), ("Hand", "Hand"))
    for side in ("Left", "Right")
]
_PARTS = [
    ("body", "Whole Body", "Arms, legs and trunk"),
    ("legs", "Legs", "Knees and feet"),
    ("arms", "Arms", "Elbows and hands"),
]


class FOOTFALL_OT_show_joints(Operator):
    """Show the joints over the footage in a Movie Clip Editor, as markers that you can drag"""

    bl_idname = "footfall.show_joints"
    bl_label = "Show Joints"
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    @reporting
    def execute(self, context: Context) -> Status:
        show_in_clip_editor(context, api.marker_clip(needed_capture(context)))
        return {"FINISHED"}


class FOOTFALL_OT_correct(Operator):
    """Solve the capture again around the joints that you have dragged. The rest of it stays as it is"""

    bl_idname = "footfall.correct"
    bl_label = "Re-solve"
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    @reporting
    def execute(self, context: Context) -> Status:
        return finished(self, api.correct(needed_capture(context)))


class _OverFrames(OperatorMixin):
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    first: IntProperty(name="First Frame", description="Of the scene; by default the current one", options=ONCE)
    last: IntProperty(name="Last Frame", description="Of the scene; by default the first", options=ONCE)

    def invoke(self, context: Context, event: Event) -> Status:
        scene = context.scene
        self.first = scene.frame_preview_start if scene.use_preview_range else scene.frame_current
        self.last = scene.frame_preview_end if scene.use_preview_range else scene.frame_current
        return context.window_manager.invoke_props_dialog(self)

    def footage_frames(self, context: Context) -> tuple[int, int]:
        armature = needed_capture(context)
        first = argument(self, "first", context.scene.frame_current)
        last = argument(self, "last", first)
        if last < first:
            raise FootfallError(f"the last frame, {last}, is before the first, {first}")
        return api.footage_frame(armature, first), api.footage_frame(armature, last)


class FOOTFALL_OT_swap_sides(_OverFrames, Operator):
    """Exchange left and right over some frames, and solve them again. The same again undoes it"""

    bl_idname = "footfall.swap_sides"
    bl_label = "Swap Left and Right"

    part: EnumProperty(name="Part", description="What has its sides mixed up", items=_PARTS)

    @reporting
    def execute(self, context: Context) -> Status:
        swap = api.Swap(*self.footage_frames(context), self.part)
        return finished(self, api.correct(needed_capture(context), swap))


class FOOTFALL_OT_set_contact(_OverFrames, Operator):
    """Plant or free a heel, toe or hand over some frames, and solve them again"""

    bl_idname = "footfall.set_contact"
    bl_label = "Set Contact"

    point: EnumProperty(name="Point", description="What touches, or does not", items=_POINTS)
    planted: BoolProperty(name="Planted", description="It stays put. Switch this off to free it", default=True)

    @reporting
    def execute(self, context: Context) -> Status:
        contact = api.Contact(self.point, *self.footage_frames(context), self.planted)
        return finished(self, api.correct(needed_capture(context), contact))


class FOOTFALL_OT_remove_corrections(_OverFrames, Operator):
    """Take back the corrections that touch some frames, and solve those again"""

    bl_idname = "footfall.remove_corrections"
    bl_label = "Remove Corrections"

    @reporting
    def execute(self, context: Context) -> Status:
        return finished(self, api.remove_corrections(needed_capture(context), self.footage_frames(context)))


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
        context.scene.frame_set(frame)
        return {"FINISHED"}
