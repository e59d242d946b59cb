"""Retargeting, and the list of a character's bones."""

from dataclasses import asdict

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object, Operator

from ....core.base.errors import FootfallError
from ... import api
from ..properties import ONCE, PATH
from ..properties.capture import character_values
from ..properties.character import PLACES, TRAVELS, CharacterProperties
from .bases import OpensFile, OperatorMixin, SavesFile, Status
from .common import argument, needed_capture, object_argument, reporting, told


class FOOTFALL_OT_retarget(Operator):
    """Key the character with the capture's motion. Its rig is not changed, and its previous action is kept"""

    bl_idname = "footfall.retarget"
    bl_label = "Retarget"
    bl_options = {"UNDO"}

    source: StringProperty(name="Capture", description="The name of a captured armature", options=ONCE)
    target: StringProperty(name="Character", description="The name of the character's armature", options=ONCE)
    mapping: StringProperty(name="Mapping", description="A saved mapping", subtype="FILE_PATH", options=ONCE | PATH)
    place: EnumProperty(name="Place", description="Where the motion happens", items=PLACES, options=ONCE)
    travel: EnumProperty(name="Travel", description="What carries the travel", items=TRAVELS, options=ONCE)
    start: IntProperty(name="First Frame", description="Of the new keys", options=ONCE)
    as_strip: BoolProperty(name="As NLA Strip", description="Instead of the active action", options=ONCE)

    @reporting
    def execute(self, context: Context) -> Status:
        panel = character_values(context)
        source = object_argument(self, "source", None) or needed_capture(context)
        target = object_argument(self, "target", panel.target)
        if not target:
            raise FootfallError("Choose the character first")
        mapping = api.read_mapping(self.mapping) if self.mapping else _listed_or_proposed(panel, target)
        if mapping.doubts:
            panel.show(target, mapping)
        options = {name: argument(self, name, value) for name, value in asdict(panel.options()).items()}
        action = api.retarget(source, target, api.Retargeting(**options), mapping)
        return told(self, f"{action.name} ({mapping.kind})")


def _listed_or_proposed(panel: CharacterProperties, target: Object) -> "api.Mapping":
    return panel.mapping_for(target) or api.propose_mapping(target)


class _OnTheCharacter(OperatorMixin):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Choose the character first")
        return character_values(context).target is not None


class FOOTFALL_OT_propose_mapping(_OnTheCharacter, Operator):
    """Fill the list with the bones that Footfall finds in the character"""

    bl_idname = "footfall.propose_mapping"
    bl_label = "Find Bones"
    bl_options = {"UNDO"}

    @reporting
    def execute(self, context: Context) -> Status:
        panel = character_values(context)
        mapping = api.propose_mapping(panel.target)
        panel.show(panel.target, mapping)
        return told(self, f"{len(mapping.bones)} bones of a {mapping.kind} rig, {len(mapping.doubts)} in doubt")


class FOOTFALL_OT_load_mapping(_OnTheCharacter, OpensFile, Operator):
    """Fill the list from a saved preset"""

    bl_idname = "footfall.load_mapping"
    bl_label = "Load Preset"
    bl_options = {"UNDO"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> Status:
        panel = character_values(context)
        panel.show(panel.target, api.read_mapping(self.filepath))
        return {"FINISHED"}


class FOOTFALL_OT_save_mapping(_OnTheCharacter, SavesFile, Operator):
    """Save the list as a preset, for other files and for the command line"""

    bl_idname = "footfall.save_mapping"
    bl_label = "Save Preset"
    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    @reporting
    def execute(self, context: Context) -> Status:
        panel = character_values(context)
        api.write_mapping(_listed_or_proposed(panel, panel.target), self.filepath)
        return {"FINISHED"}
