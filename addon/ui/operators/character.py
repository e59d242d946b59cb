"""Retargeting, and the list of a character's bones."""

from dataclasses import asdict, replace

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ....core.base.errors import FootfallError
from ... import api
from ...scene.characters import keep_mapping, kept_bones
from ..properties import ONCE, PATH
from ..properties.capture import character_values
from ..properties.character import OFFSETS, PARTS, PLACES, TRAVELS
from ..properties.declared import given_arguments, with_properties, write_values
from .bases import OpensFile, SavesFile, Status
from .common import argument, needed_capture, object_argument, source_capture, target_character, told
from .modal import InSteps


class FOOTFALL_OT_retarget(InSteps, Operator):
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
    parts: EnumProperty(name="Parts", description="What to take of the capture", items=PARTS, options=ONCE)

    async def work(self, context: Context) -> Status:
        from ...api.face_keys import face_remarks

        panel = character_values(context)
        source = object_argument(self, "source", None) or source_capture(context) or needed_capture(context)
        target = object_argument(self, "target", None) or _needed_target(context)
        mapping = api.read_mapping(self.mapping) if self.mapping else panel.mapping_for(target)
        if mapping.doubts:
            panel.show(target, mapping)
        options = {name: argument(self, name, value) for name, value in asdict(panel.options()).items()}
        action = await api.retarget.steps(source, target, api.Retargeting(**options), mapping)
        panel.latest = source.name
        if target == panel.target:
            write_values(panel, OFFSETS, mapping.offsets)
        return told(self, "; ".join([f"{action.name} ({mapping.kind})", *face_remarks(action)]))


@with_properties(OFFSETS)
class FOOTFALL_OT_set_offsets(InSteps, Operator):
    """Keep these offsets with the character, and put them into the captures that it plays"""

    bl_idname = "footfall.set_offsets"
    bl_label = "Apply Offsets"
    bl_options = {"UNDO"}

    target: StringProperty(name="Character", description="The name of the character's armature", options=ONCE)

    async def work(self, context: Context) -> Status:
        panel = character_values(context)
        target = object_argument(self, "target", None) or _needed_target(context)
        offsets = replace(panel.mapping_for(target).offsets, **given_arguments(self, OFFSETS))
        for remark in await api.set_offsets.steps(target, offsets):
            self.report({"WARNING"}, remark)
        if target == panel.target:
            write_values(panel, OFFSETS, offsets)
        return {"FINISHED"}


class FOOTFALL_OT_import_face(InSteps, OpensFile, Operator):
    """Key the character's face from a CSV file in Live Link Face's layout, over any animation that it has"""

    bl_idname = "footfall.import_face"
    bl_label = "Import Face"
    bl_options = {"UNDO"}
    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})

    target: StringProperty(name="Character", description="An armature's or a mesh's name", options=ONCE | {"HIDDEN"})
    start: IntProperty(name="First Frame", description="Of the new keys", default=1, options=ONCE)
    with_head: BoolProperty(name="Head", description="Also turn the head's bone")

    def invoke(self, context: Context, event: Event) -> Status:
        self.properties.start = argument(self, "start", context.scene.frame_start)
        return OpensFile.invoke(self, context, event)

    async def work(self, context: Context) -> Status:
        panel = character_values(context)
        target = object_argument(self, "target", panel.target or context.view_layer.objects.active)
        if not target:
            raise FootfallError("Choose the character first")
        start = argument(self, "start", None)
        action = await api.import_face.steps(self.filepath, target, start, self.with_head, panel.mapping_for(target))
        return told(self, action.name)


class FOOTFALL_OT_show_body(InSteps, Operator):
    """Show or hide the capture's simple body. A retarget hides it"""

    bl_idname = "footfall.show_body"
    bl_label = "Simple Body"
    bl_options = {"UNDO"}

    shown: BoolProperty(name="Shown", description="Otherwise it is hidden", default=True, options=ONCE)

    async def work(self, context: Context) -> Status:
        api.show_body(source_capture(context) or needed_capture(context), self.shown)
        return {"FINISHED"}


def _needed_target(context: Context) -> Object:
    """The panel's. A selected one goes into its field."""
    panel = character_values(context)
    target = target_character(context)
    if not target:
        raise FootfallError("Choose the character first")
    if panel.target != target:
        panel.target = target
    return target


class _OnTheCharacter(InSteps):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Choose the character first")
        return target_character(context) is not None


class FOOTFALL_OT_propose_mapping(_OnTheCharacter, Operator):
    """Fill the list with the bones that Footfall finds in the character"""

    bl_idname = "footfall.propose_mapping"
    bl_label = "Find Bones"
    bl_options = {"UNDO"}

    async def work(self, context: Context) -> Status:
        panel = character_values(context)
        target = _needed_target(context)
        mapping = replace(api.propose_mapping(target), offsets=panel.offsets())
        panel.show(target, mapping)
        return told(self, f"{len(mapping.bones)} bones of a {mapping.kind} rig, {len(mapping.doubts)} in doubt")


class FOOTFALL_OT_load_mapping(_OnTheCharacter, OpensFile, Operator):
    """Fill the list and the offsets from a saved preset"""

    bl_idname = "footfall.load_mapping"
    bl_label = "Load Preset"
    bl_options = {"UNDO"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    async def work(self, context: Context) -> Status:
        from ...api.mappings import with_bones

        panel = character_values(context)
        target = _needed_target(context)
        mapping = with_bones(target, api.read_mapping(self.filepath))
        keep_mapping(target, kept_bones(target), mapping.offsets, mapping.face)
        panel.show(target, mapping)
        return {"FINISHED"}


class FOOTFALL_OT_save_mapping(_OnTheCharacter, SavesFile, Operator):
    """Save the list and the offsets as a preset, for other files and for the command line"""

    bl_idname = "footfall.save_mapping"
    bl_label = "Save Preset"
    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    async def work(self, context: Context) -> Status:
        panel = character_values(context)
        target = _needed_target(context)
        api.write_mapping(panel.mapping_for(target), self.filepath)
        return {"FINISHED"}
