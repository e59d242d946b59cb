"""Enrolling and identifying walkers."""

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ....core.base.errors import FootfallError
from ..properties import PATH
from ..properties.gait import METHODS
from .common import ONCE, argument, load_api, needed_capture, poll_captured, reporting, told
from .modal import InTheBackground

if TYPE_CHECKING:
    from ...api.walkers import Enrolment, Identification, Search


class _OnFootage(InTheBackground):
    bl_options = {"UNDO"}

    gallery: StringProperty(
        name="Gallery", description="The file of enrolled people", subtype="FILE_PATH", options=ONCE | PATH
    )
    filepath: StringProperty(
        name="Footage", description="A video of one person walking", subtype="FILE_PATH", options=ONCE | PATH
    )

    def files(self, context: Context) -> tuple[str, str]:
        panel = context.scene.footfall
        gallery, video = (
            argument(self, "gallery", panel.gait.gallery),
            argument(self, "filepath", panel.gait.filepath or panel.filepath),
        )
        if not (gallery and video):
            raise FootfallError("Choose the footage first" if gallery else "Choose a gallery file first, new or old")
        self._gallery = gallery
        return gallery, video


class FOOTFALL_OT_gait_enrol(_OnFootage, Operator):
    """Add the walk in the footage to this person. Gait data identifies people, so ask for their consent"""

    bl_idname, bl_label = "footfall.gait_enrol", "Enrol"

    name: StringProperty(name="Name", description="Who walks", options=ONCE)

    def start(self, context: Context) -> "Search[Enrolment]":
        gallery, video = self.files(context)
        return load_api().start_enrolling(gallery, self.properties.name or context.scene.footfall.gait.person, video)

    def show(self, context: Context, result: "Enrolment") -> set[str]:
        context.scene.footfall.gait.gallery = self._gallery  # which also lists it again
        return told(self, result.person.describe())


class FOOTFALL_OT_gait_identify(_OnFootage, Operator):
    """Rank the gallery's people by how like the walk in the footage theirs is"""

    bl_idname, bl_label = "footfall.gait_identify", "Identify"

    method: EnumProperty(name="Method", description="How walks are compared", items=METHODS, options=ONCE)
    preview: StringProperty(name="Preview", description="An .mp4 file for the curves over the footage", options=ONCE)

    def start(self, context: Context) -> "Search[Identification]":
        panel = context.scene.footfall.gait
        choices = argument(self, "method", panel.method), argument(self, "preview", panel.preview)
        return load_api().start_identifying(*self.files(context), *choices)

    def show(self, context: Context, result: "Identification") -> set[str]:
        context.scene.footfall.gait.show(result)
        return told(self, result.describe())


class _OnAPerson:
    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Select somebody in the gallery's list")
        return context.scene.footfall.gait.selected() is not None


class FOOTFALL_OT_gait_rename(_OnAPerson, Operator):
    """Give the selected person another name in the gallery"""

    bl_idname, bl_label = "footfall.gait_rename", "Rename"

    new_name: StringProperty(name="Name", description="Their new name", options=ONCE)

    def invoke(self, context: Context, event: Event) -> set[str]:
        self.new_name = context.scene.footfall.gait.selected()
        return context.window_manager.invoke_props_dialog(self)

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall.gait
        load_api().rename_enrolled(panel.gallery, panel.selected(), self.new_name)
        panel.list_people(context)
        return {"FINISHED"}


class FOOTFALL_OT_gait_remove(_OnAPerson, Operator):
    """Remove the selected person and all their data from the gallery. This cannot be undone"""

    bl_idname, bl_label = "footfall.gait_remove", "Remove"

    def invoke(self, context: Context, event: Event) -> set[str]:
        question = f"Remove {context.scene.footfall.gait.selected()} for good?"
        return context.window_manager.invoke_confirm(self, event, title=question, translate=False)

    @reporting
    def execute(self, context: Context) -> set[str]:
        panel = context.scene.footfall.gait
        load_api().remove_enrolled(panel.gallery, panel.selected())
        panel.list_people(context)
        return {"FINISHED"}


class FOOTFALL_OT_gait_show_curves(_OnAPerson, Operator):
    """Add the curves of the selected person's latest walk to the scene. Time runs along Y"""

    bl_idname, bl_label, bl_options = "footfall.gait_show_curves", "Show Curves", {"UNDO"}

    @reporting
    def execute(self, context: Context) -> set[str]:
        api, panel = load_api(), context.scene.footfall.gait
        if not (person := next((one for one in api.enrolled(panel.gallery) if one.name == panel.selected()), None)):
            raise FootfallError(f"{panel.gallery}: {panel.selected()} is no longer in it")
        return told(self, api.show_curves(person.walks[-1], person.name).name)


class FOOTFALL_OT_gait_name_capture(Operator):
    """Name the selected capture's take and armature after the match"""

    bl_idname, bl_label, bl_options = "footfall.gait_name_capture", "Name the Capture", {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nobody has been matched yet")
        return bool(context.scene.footfall.gait.match) and poll_captured(cls, context)

    @reporting
    def execute(self, context: Context) -> set[str]:
        load_api().name_capture(needed_capture(context), context.scene.footfall.gait.match)
        return {"FINISHED"}
