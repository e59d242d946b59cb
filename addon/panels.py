"""The sidebar, in the order of the work."""

from bpy.types import Context, Panel

from .layout import draw_motion, draw_optional
from .operators.capture import FOOTFALL_OT_capture


class _Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Footfall"


class FOOTFALL_PT_capture(_Sidebar, Panel):
    bl_label = "Capture"

    def draw(self, context: Context) -> None:
        values, capture = context.scene.footfall, FOOTFALL_OT_capture.running
        inputs = self.layout.column()
        inputs.enabled = capture is None
        inputs.label(text="Footage")
        inputs.prop(values, "filepath", text="", placeholder="Choose a video")
        inputs.label(text="Camera")
        inputs.prop(values, "camera", text="", icon="CAMERA_DATA", placeholder="New, estimated")
        inputs.separator()
        draw_optional(inputs, values, "use_frames", "frame_start", "frame_end")
        draw_optional(inputs, values, "use_height", "height")

        row = self.layout.row(align=True)
        row.scale_y = 1.5
        if capture is None:
            row.enabled = bool(values.filepath)
            row.operator("footfall.capture", icon="ARMATURE_DATA")
            return
        done, total = capture.job.worker.done, capture.job.worker.total
        stage = "Starting" if not total else "Solving" if done == total else f"Frame {done} of {total}"
        row.progress(factor=done / max(total, 1), text=stage)
        self.layout.operator("footfall.cancel", icon="CANCEL")


class FOOTFALL_PT_subject(_Sidebar, Panel):
    bl_label, bl_options, bl_parent_id = "Subject", {"DEFAULT_CLOSED"}, "FOOTFALL_PT_capture"

    def draw(self, context: Context) -> None:
        values, column = context.scene.footfall, self.layout.column()
        column.prop(values, "subject", text="")
        if values.subject == "human":
            column.prop(values, "engine")
        if values.subject == "FILE":
            column.prop(values, "gait_model", text="", placeholder="Choose a .gait file")
            column.operator("footfall.learn_gait", text="Learn from This File...", icon="ACTION")
            column.operator("footfall.learn_gait_from_files", text="Learn from BVH...", icon="IMPORT")


class FOOTFALL_PT_motion(_Sidebar, Panel):
    bl_label, bl_options = "Motion", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        values, column = context.scene.footfall, self.layout.column()
        draw_motion(column, values)
        column.label(text="Skeleton")
        column.prop(values, "performer", text="", icon="ARMATURE_DATA", placeholder="New, measured")
        self.layout.operator("footfall.solve", text="Re-solve Selected...", icon="FILE_REFRESH")


class FOOTFALL_PT_files(_Sidebar, Panel):
    bl_label, bl_options = "Files", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        for kind in ("take", "camera"):
            column = self.layout.column(align=True)
            column.operator(f"footfall.import_{kind}", icon="IMPORT")
            column.operator(f"footfall.export_{kind}", icon="EXPORT")
