"""Exporting for other programs, and takes and cameras as files."""

import os

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Operator

from ....core.base.errors import FootfallError
from ... import api
from ..properties import ONCE
from ..properties.capture import panel_values
from .bases import OpensFile, SavesFile, Status
from .common import active_armature, finished, needed_capture, object_argument, poll_animated, poll_captured, reporting

_FORMATS = [
    (".fbx", "FBX", "For Unity and Unreal"),
    (".glb", "glTF", "For Godot and the web"),
    (".bvh", "BVH", "Bones alone"),
]


class FOOTFALL_OT_export(SavesFile, Operator):
    """Write the selected armature with its meshes and motion, for a game engine or another program"""

    bl_idname = "footfall.export"
    bl_label = "Export"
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
        """In the file browser, the name's ending follows the format. Gives whether the name has changed."""
        stem, ending = os.path.splitext(self.properties.filepath)
        if ending.lower() in [known for known, _, _ in _FORMATS] and ending.lower() != self.file_format:
            self.properties.filepath = stem + self.file_format
            return True
        return SavesFile.check(self, context)

    @reporting
    def execute(self, context: Context) -> Status:
        active = active_armature(context)
        others = [ob for ob in context.view_layer.objects.selected if ob.type == "ARMATURE" and ob != active]
        camera = context.scene.camera if self.with_camera else None
        api.export([active, *others], self.filepath, camera, self.as_clips)
        return {"FINISHED"}


class FOOTFALL_OT_import_take(OpensFile, Operator):
    """Add a .take file to the scene, with its camera and footage"""

    bl_idname = "footfall.import_take"
    bl_label = "Import Take"
    bl_options = {"UNDO"}
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> Status:
        return finished(self, api.import_take(self.filepath))


class FOOTFALL_OT_export_take(SavesFile, Operator):
    """Write the selected capture as a .take file, as it was solved"""

    bl_idname = "footfall.export_take"
    bl_label = "Export Take"
    filename_ext = ".take"
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})
    poll = classmethod(poll_captured)

    @reporting
    def execute(self, context: Context) -> Status:
        api.export_take(needed_capture(context), self.filepath)
        return {"FINISHED"}


class FOOTFALL_OT_import_camera(OpensFile, Operator):
    """Add a camera from a JSON file, and choose it for the next capture"""

    bl_idname = "footfall.import_camera"
    bl_label = "Import Camera"
    bl_options = {"UNDO"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> Status:
        panel = panel_values(context)
        panel.camera = api.import_camera(self.filepath, panel.filepath)
        return {"FINISHED"}


class FOOTFALL_OT_export_camera(SavesFile, Operator):
    """Write the chosen camera, or else the scene's active one, as a JSON file"""

    bl_idname = "footfall.export_camera"
    bl_label = "Export Camera"
    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    camera: StringProperty(name="Camera", description="A camera object's name", options=ONCE | {"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> Status:
        panel = panel_values(context)
        camera = object_argument(self, "camera", panel.camera or context.scene.camera)
        if not camera:
            raise FootfallError("Choose a camera first")
        api.export_camera(camera, self.filepath, panel.filepath)
        return {"FINISHED"}
