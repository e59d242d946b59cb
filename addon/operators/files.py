"""Importing and exporting takes and cameras."""

from bpy.props import StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.errors import FootfallError
from .common import ONCE, captured_armature, finished, load_api, object_argument, poll_captured, reporting


class FOOTFALL_OT_import_take(Operator, ImportHelper):
    """Add a .take file to the scene, with its camera and footage"""

    bl_idname, bl_label, bl_options = "footfall.import_take", "Import Take", {"UNDO"}
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        return finished(self, load_api().import_take(self.filepath))


class FOOTFALL_OT_export_take(Operator, ExportHelper):
    """Write the selected capture as a .take file, as it was solved"""

    bl_idname, bl_label, filename_ext = "footfall.export_take", "Export Take", ".take"
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})
    poll = classmethod(poll_captured)

    @reporting
    def execute(self, context: Context) -> set[str]:
        load_api().export_take(captured_armature(context), self.filepath)
        return {"FINISHED"}


class FOOTFALL_OT_import_camera(Operator, ImportHelper):
    """Add a camera from a JSON file, and choose it for the next capture"""

    bl_idname, bl_label, bl_options = "footfall.import_camera", "Import Camera", {"UNDO"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall
        panel.camera = load_api().import_camera(self.filepath, panel.filepath)
        return {"FINISHED"}


class FOOTFALL_OT_export_camera(Operator, ExportHelper):
    """Write the chosen camera, or else the scene's active one, as a JSON file"""

    bl_idname, bl_label, filename_ext = "footfall.export_camera", "Export Camera", ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    camera: StringProperty(name="Camera", options=ONCE | {"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall
        if not (camera := object_argument(self, "camera", panel.camera or context.scene.camera)):
            raise FootfallError("Choose a camera first")
        load_api().export_camera(camera, self.filepath, panel.filepath)
        return {"FINISHED"}
