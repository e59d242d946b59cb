"""Capturing."""

from bpy.types import Context, Panel

from ...scene.record_summary import listed_people
from ..operators.common import captured_armature, needed_capture
from ..properties.capture import OPTIONS, SETTINGS, panel_values
from ..properties.declared import draw_optional, draw_values
from .layout import Folded, Sidebar, draw_button, draw_failure, draw_progress
from .portraits import portrait_icons

# The first panel shows the height, and the camera's the rotation. Motion and Subject show all the others.
_HEIGHT = {"height": SETTINGS["height"]}
_ROTATE = {"rotate": OPTIONS["rotate"]}
_MOTION = {name: declaration for name, declaration in SETTINGS.items() if name not in _HEIGHT}
_SUBJECT = {name: declaration for name, declaration in OPTIONS.items() if name not in _ROTATE}
_PORTRAIT_SCALE = 3  # rows high


class FOOTFALL_PT_capture(Sidebar, Panel):
    bl_label = "Capture"

    def draw(self, context: Context) -> None:
        values = panel_values(context)
        self.layout.prop(values, "filepath", text="", placeholder="Choose a video")
        draw_values(self.layout, values, _HEIGHT)
        draw_button(self.layout, "footfall.capture", "ARMATURE_DATA")
        draw_failure(self.layout, "footfall.capture")


class FOOTFALL_PT_camera(Folded, Panel):
    bl_label = "Camera and Frames"
    bl_parent_id = "FOOTFALL_PT_capture"

    def draw(self, context: Context) -> None:
        values = panel_values(context)
        self.layout.prop(values, "camera", text="", icon="CAMERA_DATA", placeholder="New, estimated")
        draw_values(self.layout, values, _ROTATE)
        draw_optional(self.layout, values, "use_frames", "frame_start", "frame_end")


class FOOTFALL_PT_subject(Folded, Panel):
    bl_label = "Subject"
    bl_parent_id = "FOOTFALL_PT_capture"

    def draw(self, context: Context) -> None:
        values = panel_values(context)
        column = self.layout.column()
        column.prop(values, "subject", text="")
        if values.subject == "human":
            column.prop(values, "person")
            draw_values(column, values, _SUBJECT)
        if values.subject == "FILE":
            column.prop(values, "gait_model", text="", placeholder="Choose a .gait file")
            column.operator("footfall.learn_gait", text="Learn from This File...", icon="ACTION")
            column.operator("footfall.learn_gait_from_files", text="Learn from BVH...", icon="IMPORT")


class FOOTFALL_PT_motion(Folded, Panel):
    bl_label = "Motion"
    bl_parent_id = "FOOTFALL_PT_capture"

    def draw(self, context: Context) -> None:
        values = panel_values(context)
        column = self.layout.column()
        draw_values(column, values, _MOTION)
        column.label(text="Skeleton")
        column.prop(values, "performer", text="", icon="ARMATURE_DATA", placeholder="New, measured")


class FOOTFALL_PT_people(Sidebar, Panel):
    bl_label = "People"

    @classmethod
    def poll(cls, context: Context) -> bool:
        armature = captured_armature(context)
        return bool(armature and listed_people(armature))

    def draw(self, context: Context) -> None:
        armature = needed_capture(context)
        icons = portrait_icons(armature)
        for number, person in enumerate(listed_people(armature), 1):
            row = self.layout.row()
            if number in icons:
                row.template_icon(icons[number], scale=_PORTRAIT_SCALE)
            column = row.column(align=True)
            column.label(text=f"Person {number}")
            column.label(text=f"Frames {person.first}-{person.last}")
            if person.armature in context.scene.objects:
                column.label(text=person.armature, icon="ARMATURE_DATA", translate=False)
            else:
                column.operator("footfall.add_person", icon="ADD").person = number
        draw_progress(self.layout.row(align=True), "footfall.add_person")
        draw_failure(self.layout, "footfall.add_person")
