"""Retargeting, and the list of a character's bones."""

from dataclasses import fields

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ....core.base.errors import FootfallError
from ....core.editing.retarget.options import Retargeting
from ..properties import PATH
from ..properties.character import PLACES, TRAVELS
from .common import ONCE, argument, captured_armature, load_api, needed_capture, object_argument, reporting, told


class FOOTFALL_OT_retarget(Operator):
    """Key the character with the capture's motion. Its rig is not changed, and its previous action is kept"""

    bl_idname, bl_label, bl_options = "footfall.retarget", "Retarget", {"UNDO"}

    source: StringProperty(name="Capture", description="The name of a captured armature", options=ONCE)
    target: StringProperty(name="Character", description="The name of the character's armature", options=ONCE)
    mapping: StringProperty(name="Mapping", description="A saved mapping", subtype="FILE_PATH", options=ONCE | PATH)
    place: EnumProperty(name="Place", description="Where the motion happens", items=PLACES, options=ONCE)
    travel: EnumProperty(name="Travel", description="What carries the travel", items=TRAVELS, options=ONCE)
    start: IntProperty(name="First Frame", description="Of the new keys", options=ONCE)
    as_strip: BoolProperty(name="As NLA Strip", description="Instead of the active action", options=ONCE)

    @reporting
    def execute(self, context: Context) -> set[str]:
        api, panel = load_api(), context.scene.footfall.character
        source = object_argument(self, "source", captured_armature(context)) or needed_capture(context)
        if not (target := object_argument(self, "target", panel.target)):
            raise FootfallError("Choose the character first")
        mapping = (
            api.read_mapping(self.mapping) if self.mapping else panel.mapping_for(target) or api.propose_mapping(target)
        )
        if mapping.doubts:
            panel.show(target, mapping)
        chosen = panel.options()
        options = Retargeting(
            **{field.name: argument(self, field.name, getattr(chosen, field.name)) for field in fields(chosen)}
        )
        return told(self, f"{api.retarget(source, target, options, mapping).name} ({mapping.kind})")


class _OnTheCharacter:
    @classmethod
    def poll(cls: type[bpy.types.Operator], context: Context) -> bool:
        cls.poll_message_set("Choose the character first")
        return context.scene.footfall.character.target is not None


class FOOTFALL_OT_propose_mapping(_OnTheCharacter, Operator):
    """Fill the list with the bones that Footfall finds in the character"""

    bl_idname, bl_label, bl_options = "footfall.propose_mapping", "Find Bones", {"UNDO"}

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall.character
        panel.show(panel.target, mapping := load_api().propose_mapping(panel.target))
        return told(self, f"{len(mapping.bones)} bones of a {mapping.kind} rig, {len(mapping.doubts)} in doubt")


class FOOTFALL_OT_load_mapping(_OnTheCharacter, Operator, ImportHelper):
    """Fill the list from a saved preset"""

    bl_idname, bl_label, bl_options = "footfall.load_mapping", "Load Preset", {"UNDO"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall.character
        panel.show(panel.target, load_api().read_mapping(self.filepath))
        return {"FINISHED"}


class FOOTFALL_OT_save_mapping(_OnTheCharacter, Operator, ExportHelper):
    """Save the list as a preset, for other files and for the command line"""

    bl_idname, bl_label, filename_ext = "footfall.save_mapping", "Save Preset", ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> set[str]:
        api, panel = load_api(), context.scene.footfall.character
        api.write_mapping(panel.mapping_for(panel.target) or api.propose_mapping(panel.target), self.filepath)
        return {"FINISHED"}
