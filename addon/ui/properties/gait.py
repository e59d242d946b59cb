"""What the gait panel takes and shows."""

import logging
import os
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    IntVectorProperty,
    StringProperty,
)

from ....core.base.errors import FootfallError
from ....core.base.privacy import digest
from ...blender.paths import full_path
from . import FIXED, PATH

if TYPE_CHECKING:
    from ....core.identify.answers import Answer
    from ....core.identify.identify import Verdict

METHODS = [
    ("fused", "Fused", "Curves, outline and skeleton together: the more exact"),
    ("curves", "Curves", "Peternel and Leonardis's method alone"),
]
WHICH_WALKER = "Which walker's number, where the video has several; 0 for no choice"

log = logging.getLogger(__name__)


class WalkerRow(bpy.types.PropertyGroup):
    walks: IntProperty(name="Walks", description="How many of theirs are enrolled")
    score: FloatProperty(name="Score", description="The higher, the more alike")


class AnswerRow(bpy.types.PropertyGroup):
    """Its name is the match, or nothing for a stranger."""

    person: IntProperty(name="Person", description="The walker's number in the video")
    frames: IntVectorProperty(name="Frames", description="The first and last in which they walk", size=2)
    ranking: CollectionProperty(type=WalkerRow)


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
    walker: IntProperty(
        name="Person",
        description=WHICH_WALKER,
        min=0,
        options=FIXED,
        update=lambda self, context: self.choose_answer(self.walker),
    )
    person: StringProperty(name="Name", description="Who walks in the footage")
    method: EnumProperty(
        name="Method",
        description="How walks are compared",
        items=METHODS,
        options=FIXED,
        update=lambda self, context: self.forget_answer(),
    )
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
    answers: CollectionProperty(type=AnswerRow)  # if the video has several walkers
    shown: IntProperty(name="Shown", description="The number of the walker whom the match is about", options=FIXED)
    ranking: CollectionProperty(type=WalkerRow)
    match: StringProperty(name="Match", description="Who walked, or nothing for a stranger")
    answered: StringProperty(name="Answered", description="The video that the answers are about")

    def video(self) -> str:
        scene: Any = self.id_data
        return self.filepath or scene.footfall.filepath

    def question(self, video: str = "") -> str:
        """It is saved with the scene, so it shows no path, and stays the same when the path is made relative."""
        return digest(os.fsencode(os.path.normpath(bpy.path.abspath(video or self.video()))))

    def has_answer(self) -> bool:
        """For the video that is chosen now."""
        return bool(self.ranking or self.answers) and self.answered == self.question()

    def choose_answer(self, walker: int) -> None:
        """Take the match and the ranking from this walker's; 0 is the first. They are empty if there is none."""
        answer = next((one for one in self.answers if walker in (0, one.person)), None)
        self.shown = answer.person if answer else 0
        self.match = answer.name if answer else ""
        _fill(self.ranking, [(row.name, row.score) for row in answer.ranking] if answer else [])

    def forget_answer(self) -> None:
        self.answers.clear()
        self.choose_answer(0)

    def forget_video(self) -> None:
        self.forget_answer()
        self.walker = 0

    def follow_footage(self) -> None:
        """The capture's footage has changed, which is the video unless another is chosen."""
        if not self.filepath:
            self.forget_video()

    def list_people(self, context: bpy.types.Context) -> None:
        from ....core.identify.gallery import read_gallery  # far lighter than `api`

        self.forget_answer()
        self.people.clear()
        try:
            people = read_gallery(full_path(self.gallery)).people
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

    def show(self, verdict: "Verdict", question: str) -> None:
        self.answered = question
        self.match = verdict.match or ""
        _fill(self.ranking, verdict.ranking)

    def show_walkers(self, answers: list["Answer"], chosen: int) -> None:
        self.answers.clear()
        for answer in answers:
            row = self.answers.add()
            row.name = answer.match or ""
            row.person = answer.person
            row.frames = answer.frames
            _fill(row.ranking, answer.ranking)
        self.shown = chosen


def _fill(rows: Any, ranking: list[tuple[str, float]]) -> None:
    rows.clear()
    for name, score in ranking:
        row = rows.add()
        row.name = name
        row.score = score
