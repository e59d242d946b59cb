"""Capturing."""

from bpy.types import Context, Panel

from ...scene import RECORD
from ..operators.common import captured_armature, needed_capture
from .layout import Folded, Sidebar, draw_button, draw_motion, draw_optional, draw_progress


class FOOTFALL_PT_capture(Sidebar, Panel):
    bl_label = "Capture"

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene.footfall, "filepath", text="", placeholder="Choose a video")
        draw_optional(self.layout, context.scene.footfall, "use_height", "height")
        draw_button(self.layout, "footfall.capture", "ARMATURE_DATA")


class FOOTFALL_PT_camera(Folded, Panel):
    bl_label, bl_parent_id = "Camera and Frames", "FOOTFALL_PT_capture"

    def draw(self, context: Context) -> None:
        values = context.scene.footfall
        self.layout.prop(values, "camera", text="", icon="CAMERA_DATA", placeholder="New, estimated")
        draw_optional(self.layout, values, "use_frames", "frame_start", "frame_end")


class FOOTFALL_PT_subject(Folded, Panel):
    bl_label, bl_parent_id = "Subject", "FOOTFALL_PT_capture"

    def draw(self, context: Context) -> None:
        values, column = context.scene.footfall, self.layout.column()
        column.prop(values, "subject", text="")
        if values.subject == "human":
            column.prop(values, "person")
            column.prop(values, "engine")
        if values.subject == "FILE":
            column.prop(values, "gait_model", text="", placeholder="Choose a .gait file")
            column.operator("footfall.learn_gait", text="Learn from This File...", icon="ACTION")
            column.operator("footfall.learn_gait_from_files", text="Learn from BVH...", icon="IMPORT")


class FOOTFALL_PT_motion(Folded, Panel):
    bl_label, bl_parent_id = "Motion", "FOOTFALL_PT_capture"

    def draw(self, context: Context) -> None:
        values, column = context.scene.footfall, self.layout.column()
        draw_motion(column, values)
        column.label(text="Skeleton")
        column.prop(values, "performer", text="", icon="ARMATURE_DATA", placeholder="New, measured")


class FOOTFALL_PT_people(Sidebar, Panel):
    bl_label = "People"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((armature := captured_armature(context)) and "people" in armature[RECORD])

    def draw(self, context: Context) -> None:
        for number, person in enumerate(needed_capture(context)[RECORD]["people"], 1):
            row = self.layout.row()
            if thumbnail := person.get("thumbnail"):
                row.template_icon(thumbnail.preview_ensure().icon_id, scale=3)
            column = row.column(align=True)
            column.label(text=f"Person {number}")
            column.label(text=f"Frames {person['first']}-{person['last']}")
            if (name := person.get("armature", "")) in context.scene.objects:
                column.label(text=name, icon="ARMATURE_DATA", translate=False)
            else:
                column.operator("footfall.add_person", icon="ADD").person = number
        draw_progress(self.layout.row(align=True), "footfall.add_person")
