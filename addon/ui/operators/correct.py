"""Correcting a capture. Frames here are the scene's."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Context, Event, Operator

from ....core.base.errors import FootfallError
from ...scene import RECORD
from .common import ONCE, argument, finished, load_api, needed_capture, poll_captured, reporting

_SIDED = [
    (side, point, label)
    for point, label in (("Heel", "Heel"), ("ToeBase", "Toes"), ("Hand", "Hand"))
    for side in ("Left", "Right")
]
_POINTS = [(side + point, f"{side} {label}", f"The {side} {label}".capitalize()) for side, point, label in _SIDED]
_PARTS = [
    ("body", "Whole Body", "Arms, legs and trunk"),
    ("legs", "Legs", "Knees and feet"),
    ("arms", "Arms", "Elbows and hands"),
]


class FOOTFALL_OT_show_joints(Operator):
    """Show the joints over the footage in a Movie Clip Editor, as markers that you can drag"""

    bl_idname, bl_label, bl_options = "footfall.show_joints", "Show Joints", {"UNDO"}
    poll = classmethod(poll_captured)

    @reporting
    def execute(self, context: Context) -> set[str]:
        movie = load_api().marker_clip(needed_capture(context))
        if bpy.app.background or not context.area:
            return {"FINISHED"}
        if not (area := next((area for area in context.screen.areas if area.type == "CLIP_EDITOR"), None)):
            before = list(context.screen.areas)
            bpy.ops.screen.area_split(direction="VERTICAL", factor=0.45)
            area = next((area for area in context.screen.areas if area not in before), context.area)
            area.type = "CLIP_EDITOR"
        space = area.spaces.active
        space.clip, space.view, space.show_disabled = movie, "CLIP", False
        space.show_track_path = space.show_region_toolbar = space.show_region_ui = False
        with context.temp_override(
            area=area, region=next(region for region in area.regions if region.type == "WINDOW")
        ):
            bpy.ops.clip.view_all(fit_view=True)
        return {"FINISHED"}


class FOOTFALL_OT_correct(Operator):
    """Solve the capture again around the joints that you have dragged. The rest of it stays as it is"""

    bl_idname, bl_label, bl_options = "footfall.correct", "Re-solve", {"UNDO"}
    poll = classmethod(poll_captured)

    @reporting
    def execute(self, context: Context) -> set[str]:
        return finished(self, load_api().correct(needed_capture(context)))


class _OverFrames:
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    first: IntProperty(name="First Frame", description="Of the scene; by default the current one", options=ONCE)
    last: IntProperty(name="Last Frame", description="Of the scene; by default the first", options=ONCE)

    def invoke(self, context: Context, event: Event) -> set[str]:
        scene = context.scene
        preview = scene.frame_preview_start, scene.frame_preview_end
        self.first, self.last = preview if scene.use_preview_range else (scene.frame_current,) * 2
        return context.window_manager.invoke_props_dialog(self)

    def footage_frames(self, context: Context) -> tuple[int, int]:
        from ...scene.records import recorded_timing, stored_take

        armature, first = needed_capture(context), argument(self, "first", context.scene.frame_current)
        if (last := argument(self, "last", first)) < first:
            raise FootfallError(f"the last frame, {last}, is before the first, {first}")
        timing = recorded_timing(armature, stored_take(armature))
        return tuple(round((frame - timing.start) / timing.step) + 1 for frame in (first, last))


class FOOTFALL_OT_swap_sides(_OverFrames, Operator):
    """Exchange left and right over some frames, and solve them again. The same again undoes it"""

    bl_idname, bl_label = "footfall.swap_sides", "Swap Left and Right"

    part: EnumProperty(name="Part", description="What has its sides mixed up", items=_PARTS)

    @reporting
    def execute(self, context: Context) -> set[str]:
        api = load_api()
        return finished(self, api.correct(needed_capture(context), api.Swap(*self.footage_frames(context), self.part)))


class FOOTFALL_OT_set_contact(_OverFrames, Operator):
    """Plant or free a heel, toe or hand over some frames, and solve them again"""

    bl_idname, bl_label = "footfall.set_contact", "Set Contact"

    point: EnumProperty(name="Point", description="What touches, or does not", items=_POINTS)
    planted: BoolProperty(name="Planted", description="It stays put. Switch this off to free it", default=True)

    @reporting
    def execute(self, context: Context) -> set[str]:
        api = load_api()
        contact = api.Contact(self.point, *self.footage_frames(context), self.planted)
        return finished(self, api.correct(needed_capture(context), contact))


class FOOTFALL_OT_remove_corrections(_OverFrames, Operator):
    """Take back the corrections that touch some frames, and solve those again"""

    bl_idname, bl_label = "footfall.remove_corrections", "Remove Corrections"

    @reporting
    def execute(self, context: Context) -> set[str]:
        return finished(self, load_api().remove_corrections(needed_capture(context), self.footage_frames(context)))


class FOOTFALL_OT_jump_to_weak(Operator):
    """Go to the next or the previous stretch that Footfall doubts"""

    bl_idname, bl_label = "footfall.jump_to_weak", "Weak Stretch"

    backwards: BoolProperty(name="Backwards", description="Go to the previous one", options=ONCE)

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not poll_captured(cls, context):
            return False
        cls.poll_message_set("This capture has no weak stretches")
        return bool(needed_capture(context)[RECORD].get("weak"))

    def execute(self, context: Context) -> set[str]:
        way, now = -1 if self.backwards else 1, context.scene.frame_current
        starts = list(needed_capture(context)[RECORD]["weak"])[::way]
        context.scene.frame_set(next((start for start in starts if way * (start - now) > 0), starts[0]))
        return {"FINISHED"}
