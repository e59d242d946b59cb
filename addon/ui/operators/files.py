"""Exporting for other programs, and takes and cameras as files."""

import os
from typing import Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Operator

from ....core.base.errors import FootfallError
from ....core.formats.engine_presets import ENGINE_ENDINGS, ENGINE_PRESETS
from ... import api
from ...blender.paths import full_path
from ..properties import ONCE
from ..properties.capture import panel_values
from .bases import OpensFile, SavesFile, Status
from .common import (
    active_armature,
    finished,
    needed_capture,
    object_argument,
    poll_animated,
    poll_captured,
    written,
)
from .modal import InSteps

_FORMATS = [
    (".fbx", "FBX", "For Unity and Unreal"),
    (".glb", "glTF", "For Godot and the web"),
    (".bvh", "BVH", "Bones alone"),
    (".csv", "Face CSV", "A capture's face, in Live Link Face's layout"),
]
_NO_ENGINE = "none"
_ENGINES = [
    (_NO_ENGINE, "None", "The armature as it is, where it stands"),
    *(
        (name, name.title(), f"{preset.description}, and a root bone that carries the travel from the origin")
        for name, preset in ENGINE_PRESETS.items()
    ),
]


def _choose_engines_format(values: Any, context: Context) -> None:
    if preset := ENGINE_PRESETS.get(values.engine_preset):
        values.file_format = preset.ending


class FOOTFALL_OT_export(InSteps, SavesFile, Operator):
    """Write the selected armature with its meshes and motion, for a game engine or another program"""

    bl_idname = "footfall.export"
    bl_label = "Export"
    filter_glob: StringProperty(default="*.fbx;*.glb;*.bvh;*.csv", options={"HIDDEN"})
    poll = classmethod(poll_animated)

    engine_preset: EnumProperty(
        name="Engine", description="The game engine that the file is for", items=_ENGINES, update=_choose_engines_format
    )
    animation_only: BoolProperty(name="Animation Only", description="For an engine: leave the meshes out")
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

    def draw(self, context: Context) -> None:
        """Only what applies."""
        for name in ("engine_preset", "file_format"):
            self.layout.prop(self, name)
        if self.file_format in ENGINE_ENDINGS:
            self.layout.prop(self, "with_camera" if self.engine_preset == _NO_ENGINE else "animation_only")
            self.layout.prop(self, "as_clips")

    async def work(self, context: Context) -> Status:
        active = active_armature(context)
        others = [ob for ob in context.view_layer.objects.selected if ob.type == "ARMATURE" and ob != active]
        # The file browser remembers choices that it does not show for this format and engine.
        is_scene = os.path.splitext(self.filepath)[1].lower() in ENGINE_ENDINGS
        engine = self.engine_preset if is_scene and self.engine_preset != _NO_ENGINE else None
        await api.export.steps(
            [active, *others],
            self.filepath,
            camera=context.scene.camera if self.with_camera and is_scene and not engine else None,
            as_clips=self.as_clips and is_scene,
            engine_preset=engine,
            animation_only=self.animation_only and bool(engine),
        )
        return written(self, self.filepath)


class FOOTFALL_OT_import_take(InSteps, OpensFile, Operator):
    """Add a .take file to the scene, with its camera and footage"""

    bl_idname = "footfall.import_take"
    bl_label = "Import Take"
    bl_options = {"UNDO"}
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})

    async def work(self, context: Context) -> Status:
        return finished(self, await api.import_take.steps(self.filepath))


class FOOTFALL_OT_export_take(InSteps, SavesFile, Operator):
    """Write the selected capture as a .take file, as it was solved"""

    bl_idname = "footfall.export_take"
    bl_label = "Export Take"
    filename_ext = ".take"
    filter_glob: StringProperty(default="*.take", options={"HIDDEN"})
    poll = classmethod(poll_captured)

    async def work(self, context: Context) -> Status:
        await api.export_take.steps(needed_capture(context), self.filepath)
        return written(self, self.filepath)


class FOOTFALL_OT_import_camera(InSteps, OpensFile, Operator):
    """Add a camera from a JSON file, or a calibration in TOML, and choose it for the next capture"""

    bl_idname = "footfall.import_camera"
    bl_label = "Import Camera"
    bl_options = {"UNDO"}
    filter_glob: StringProperty(default="*.json;*.toml", options={"HIDDEN"})

    async def work(self, context: Context) -> Status:
        from ....core.formats.calibration_toml import is_calibration, read_calibration

        panel = panel_values(context)
        if is_calibration(full_path(self.filepath)):
            read_calibration(full_path(self.filepath))  # refuses a bad one now
            panel.camera = None
            panel.calibration = self.filepath
        else:
            panel.camera = await api.import_camera.steps(self.filepath, panel.filepath)
            panel.calibration = ""
        return {"FINISHED"}


class FOOTFALL_OT_export_camera(InSteps, SavesFile, Operator):
    """Write the chosen camera, or else the scene's active one, as a JSON file"""

    bl_idname = "footfall.export_camera"
    bl_label = "Export Camera"
    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    camera: StringProperty(name="Camera", description="A camera object's name", options=ONCE | {"HIDDEN"})

    async def work(self, context: Context) -> Status:
        panel = panel_values(context)
        camera = object_argument(self, "camera", panel.camera or context.scene.camera)
        if not camera:
            raise FootfallError("Choose a camera first")
        await api.export_camera.steps(camera, self.filepath, panel.filepath)
        return written(self, self.filepath)
