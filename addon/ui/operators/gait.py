"""Enrolling and identifying walkers."""

from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Operator

from ....core.base.errors import FootfallError
from ... import api
from ..properties import ONCE, PATH
from ..properties.capture import panel_values
from ..properties.gait import METHODS, WHICH_WALKER
from .bases import Status
from .common import argument, needed_capture, poll_captured, told
from .modal import InSteps, WithAWorker


class _OnFootage(WithAWorker):
    bl_options = {"UNDO"}

    gallery: StringProperty(
        name="Gallery", description="The file of enrolled people", subtype="FILE_PATH", options=ONCE | PATH
    )
    filepath: StringProperty(
        name="Footage", description="A video of somebody walking", subtype="FILE_PATH", options=ONCE | PATH
    )
    person: IntProperty(name="Person", description=WHICH_WALKER, min=0, options=ONCE)

    def files(self, context: Context) -> tuple[str, str]:
        """The gallery and the video."""
        panel = panel_values(context).gait
        gallery = argument(self, "gallery", panel.gallery)
        video = argument(self, "filepath", panel.video())
        if not gallery:
            raise FootfallError("Choose a gallery file first, new or old")
        if not video:
            raise FootfallError("Choose the footage first")
        return gallery, video

    def walker(self, context: Context) -> int | None:
        """The panel's number is for the panel's video alone."""
        panel = panel_values(context).gait
        on_its_video = argument(self, "filepath", panel.video()) == panel.video()
        return argument(self, "person", panel.walker if on_its_video else 0) or None


class FOOTFALL_OT_gait_enrol(_OnFootage, Operator):
    """Add the walk in the footage to this person. Gait data identifies people, so ask for their consent"""

    bl_idname = "footfall.gait_enrol"
    bl_label = "Enrol"

    name: StringProperty(name="Name", description="Who walks", options=ONCE)

    async def work(self, context: Context) -> Status:
        gallery, video = self.files(context)
        name = self.properties.name or panel_values(context).gait.person
        search = await api.start_enrolling.steps(gallery, name, video, self.walker(context))
        result = await search.finishing()
        panel_values(context).gait.gallery = gallery  # which also lists it again
        return told(self, result.person.describe())


class FOOTFALL_OT_gait_identify(_OnFootage, Operator):
    """Rank the gallery's people by how like each walk in the footage theirs is"""

    bl_idname = "footfall.gait_identify"
    bl_label = "Identify"

    method: EnumProperty(name="Method", description="How walks are compared", items=METHODS, options=ONCE)
    preview: StringProperty(name="Preview", description="An .mp4 file for the curves over the footage", options=ONCE)

    async def work(self, context: Context) -> Status:
        panel = panel_values(context).gait
        gallery, video = self.files(context)
        panel.forget_answer()
        question = panel.question(video)  # the panel's may be another, or change while the worker runs
        search = await api.start_identifying.steps(
            gallery,
            video,
            method=argument(self, "method", panel.method),
            preview=argument(self, "preview", panel.preview),
            person=self.walker(context),
        )
        result = await search.finishing()
        panel = panel_values(context).gait  # an undo may have replaced the other
        panel.show(result, question)
        panel.show_walkers(result.answers if result.finding.has_others else [], result.finding.person)
        return told(self, result.describe())


class _OnAPerson(InSteps):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select somebody in the gallery's list")
        return panel_values(context).gait.selected() is not None


class FOOTFALL_OT_gait_rename(_OnAPerson, Operator):
    """Give the selected person another name in the gallery"""

    bl_idname = "footfall.gait_rename"
    bl_label = "Rename"

    new_name: StringProperty(name="Name", description="Their new name", options=ONCE)

    def invoke(self, context: Context, event: Event) -> Status:
        self.new_name = panel_values(context).gait.selected()
        return context.window_manager.invoke_props_dialog(self)

    async def work(self, context: Context) -> Status:
        panel = panel_values(context).gait
        await api.rename_enrolled.steps(panel.gallery, panel.selected(), self.new_name)
        panel.list_people(context)
        return {"FINISHED"}


class FOOTFALL_OT_gait_remove(_OnAPerson, Operator):
    """Remove the selected person and all their data from the gallery. This cannot be undone"""

    bl_idname = "footfall.gait_remove"
    bl_label = "Remove"

    def invoke(self, context: Context, event: Event) -> Status:
        question = f"Remove {panel_values(context).gait.selected()} for good?"
        return context.window_manager.invoke_confirm(self, event, title=question, translate=False)

    async def work(self, context: Context) -> Status:
        panel = panel_values(context).gait
        await api.remove_enrolled.steps(panel.gallery, panel.selected())
        panel.list_people(context)
        return {"FINISHED"}


class FOOTFALL_OT_gait_show_curves(_OnAPerson, Operator):
    """Add the curves of the selected person's latest walk to the scene. Time runs along Y"""

    bl_idname = "footfall.gait_show_curves"
    bl_label = "Show Curves"
    bl_options = {"UNDO"}

    async def work(self, context: Context) -> Status:
        panel = panel_values(context).gait
        people = await api.enrolled.steps(panel.gallery)
        person = next((one for one in people if one.name == panel.selected()), None)
        if not person:
            raise FootfallError(f"{panel.gallery}: {panel.selected()} is no longer in it")
        return told(self, api.show_curves(person.walks[-1], person.name).name)


class FOOTFALL_OT_gait_name_capture(InSteps, Operator):
    """Name the selected capture's take and armature after the match"""

    bl_idname = "footfall.gait_name_capture"
    bl_label = "Name the Capture"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nobody has been matched yet")
        return bool(panel_values(context).gait.match) and poll_captured(cls, context)

    async def work(self, context: Context) -> Status:
        await api.name_capture.steps(needed_capture(context), panel_values(context).gait.match)
        return {"FINISHED"}
