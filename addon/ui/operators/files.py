"""Exporting for other programs, and takes and cameras as files."""

import os

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....core.base.errors import FootfallError
from .common import (
    ONCE,
    active_armature,
    captured_armature,
    finished,
    load_api,
    object_argument,
    poll_animated,
    poll_captured,
    reporting,
)

_FORMATS = [
    (".fbx", "FBX", "For Unity and Unreal"),
    (".glb", "glTF", "For Godot and the web"),
    (".bvh", "BVH", "Bones alone"),
]


class FOOTFALL_OT_export(Operator, ExportHelper):
    """Write the selected armature with its meshes and motion, for a game engine or another program"""

    bl_idname, bl_label = "footfall.export", "Export"
    filter_glob: StringProperty(default="*.fbx;*.glb;*.bvh", options={"HIDDEN"})
    poll = classmethod(poll_animated)

    file_format: EnumProperty(name="Format", description="Sets the file name's ending", items=_FORMATS)
    with_camera: BoolProperty(name="Camera", description="Also write the scene's active camera")
    as_clips: BoolProperty(
        name="NLA Strips as Clips", description="Write the active action and each NLA strip as a clip"
    )

    @property
    def filename_ext(self) -> str:
        return self.file_format

    def check(self, context: Context) -> bool:
        stem, ending = os.path.splitext(self.properties.filepath)
        if ending.lower() in [one for one, *_ in _FORMATS] and ending.lower() != self.file_format:
            self.properties.filepath = stem + self.file_format
            return True
        return ExportHelper.check(self, context)

    @reporting
    def execute(self, context: Context) -> set[str]:
        api, active = load_api(), active_armature(context)
        others = [ob for ob in context.view_layer.objects.selected if ob.type == "ARMATURE" and ob != active]
        api.export([active, *others], self.filepath, context.scene.camera if self.with_camera else None, self.as_clips)
        return {"FINISHED"}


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
    camera: StringProperty(name="Camera", description="A camera object's name", options=ONCE | {"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall
        if not (camera := object_argument(self, "camera", panel.camera or context.scene.camera)):
            raise FootfallError("Choose a camera first")
        load_api().export_camera(camera, self.filepath, panel.filepath)
        return {"FINISHED"}
