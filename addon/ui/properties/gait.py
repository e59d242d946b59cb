"""What the gait panel takes and shows."""

import logging
import os
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ....core.base.errors import FootfallError
from ....core.base.privacy import digest
from ... import api
from . import FIXED, PATH

if TYPE_CHECKING:
    from ...api.walkers import Identification

METHODS = [
    ("fused", "Fused", "Curves, outline and skeleton together: the more exact"),
    ("curves", "Curves", "Peternel and Leonardis's method alone"),
]
WHICH_WALKER = "Which walker's number, where the video has several; 0 for no choice"

log = logging.getLogger(__name__)


class WalkerRow(bpy.types.PropertyGroup):
    walks: IntProperty(name="Walks", description="How many of theirs are enrolled")
    score: FloatProperty(name="Score", description="The higher, the more alike")


class GaitProperties(bpy.types.PropertyGroup):
    gallery: StringProperty(
        name="Gallery",
        description="The file of enrolled people. Give a new name to start one",
        subtype="FILE_PATH",
        options=PATH,
        update=lambda self, context: self.list_people(context),
    )
    filepath: StringProperty(
        name="Walk",
        description="A video of somebody walking; by default the capture's footage",
        subtype="FILE_PATH",
        options=PATH,
        update=lambda self, context: self.forget_video(),
    )
    walker: IntProperty(name="Person", description=WHICH_WALKER, min=0, options=FIXED)
    person: StringProperty(name="Name", description="Who walks in the footage")
    method: EnumProperty(name="Method", description="How walks are compared", items=METHODS, options=FIXED)
    preview: StringProperty(
        name="Preview",
        description="Also write an .mp4 of the curves over the footage",
        subtype="FILE_PATH",
        options=PATH,
    )
    names_captures: BoolProperty(
        name="Name New Captures",
        description="Name each captured walker who is in the gallery",
        default=True,
        options=FIXED,
    )
    people: CollectionProperty(type=WalkerRow)
    active_person: IntProperty(name="Person", description="Somebody in the gallery", options=FIXED)
    ranking: CollectionProperty(type=WalkerRow)
    match: StringProperty(name="Match", description="Who walked, or nothing for a stranger")
    answered: StringProperty(name="Answered", description="The video and walker that the match is about")

    def video(self) -> str:
        scene: Any = self.id_data
        return self.filepath or scene.footfall.filepath

    def question(self) -> str:
        """It is saved with the scene, so it shows no path, and stays the same when the path is made relative."""
        video = os.path.normpath(bpy.path.abspath(self.video()))
        return f"{self.walker} {digest(os.fsencode(video))}"

    def has_answer(self) -> bool:
        """For the video and the walker that are chosen now."""
        return bool(self.ranking) and self.answered == self.question()

    def forget_answer(self) -> None:
        self.ranking.clear()
        self.match = ""

    def forget_video(self) -> None:
        self.forget_answer()
        self.walker = 0

    def follow_footage(self) -> None:
        """The capture's footage has changed, which is the video unless another is chosen."""
        if not self.filepath:
            self.forget_video()

    def list_people(self, context: bpy.types.Context) -> None:
        self.forget_answer()
        self.people.clear()
        try:
            people = api.enrolled(self.gallery)
        except FootfallError as error:  # it may be new; any use of a bad one is refused with the cause
            log.info("nobody is listed: %s", error)
            people = ()
        for person in people:
            row = self.people.add()
            row.name = person.name
            row.walks = len(person.walks)
        self.active_person = max(min(self.active_person, len(self.people) - 1), 0)

    def selected(self) -> str | None:
        return self.people[self.active_person].name if 0 <= self.active_person < len(self.people) else None

    def naming_gallery(self) -> str:
        return self.gallery if self.names_captures and self.people else ""

    def show(self, result: "Identification", question: str) -> None:
        self.answered = question
        self.ranking.clear()
        self.match = result.match or ""
        for name, score in result.ranking:
            row = self.ranking.add()
            row.name = name
            row.score = score
