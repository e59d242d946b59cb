"""What a capture takes, and the root of the other values."""

from typing import Any, cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ....core.base.declarations import declarations
from ....core.base.errors import FootfallError
from ....core.formats.export_options import TOLERANCES
from ....core.settings import CaptureOptions, Settings
from ...blender.paths import full_path
from ...scene.record_summary import is_capture
from . import FIXED, PATH
from .character import CharacterProperties
from .declared import read_values, with_properties
from .gait import GaitProperties
from .views import ViewProperties

SETTINGS = declarations(Settings)
FACE_DETAILS = {name: SETTINGS[name] for name in ("mouth_strength", "eye_strength", "brow_strength", "neutral_frame")}
# The other options have controls of their own shape, or come from the scene and the extension.
_NOT_PLAIN = "frames", "gait_model", "gallery", "fps", "models"
OPTIONS = {name: declaration for name, declaration in declarations(CaptureOptions).items() if name not in _NOT_PLAIN}


@with_properties(SETTINGS | OPTIONS)
class FootfallProperties(bpy.types.PropertyGroup):
    filepath: StringProperty(
        name="Footage",
        description="A video, or the first file of an image sequence",
        subtype="FILE_PATH",
        options=PATH,
        update=lambda self, context: self.gait.follow_footage(),
    )
    camera: PointerProperty(
        name="Camera",
        description="The scene camera that matches the footage, over a floor at z = 0. Leave empty to estimate one",
        type=bpy.types.Object,
        poll=lambda _, ob: ob.type == "CAMERA",
    )
    views: CollectionProperty(type=ViewProperties)
    calibration: StringProperty(
        name="Calibration",
        description="The cameras of all views, as a TOML file from Pose2Sim, Anipose or FreeMoCap. None is needed",
        subtype="FILE_PATH",
        options=PATH,
    )
    person: EnumProperty(
        name="People",
        description="Whom to capture",
        items=[
            ("1", "Main Performer", "The others are listed, to be added later"),
            ("all", "Everybody", "Each gets an armature"),
        ],
        options=FIXED,
    )
    subject: EnumProperty(
        name="Subject",
        description="What the footage shows",
        items=[
            ("human", "Person", "Any motion of a person"),
            ("quadruped", "Four-Legged Animal", "Walking, trotting or galloping, seen from the side"),
            ("FILE", "Own Gait Model", "Whatever a model that you learned describes"),
        ],
        options=FIXED,
    )
    gait_model: StringProperty(name="Gait Model", description="A .gait file", subtype="FILE_PATH", options=PATH)
    use_frames: BoolProperty(name="Frames", description="Capture only a part of the footage", options=FIXED)
    frame_start: IntProperty(
        name="First", description="The footage's first frame to capture", min=1, default=1, options=FIXED
    )
    frame_end: IntProperty(
        name="Last", description="The footage's last frame to capture", min=1, default=250, options=FIXED
    )
    performer: PointerProperty(
        name="Skeleton",
        description="An earlier capture of the same performer. Takes that share a skeleton blend in the NLA",
        type=bpy.types.Object,
        poll=lambda _, ob: is_capture(ob),
    )
    loop_in_place: BoolProperty(
        name="In Place", description="Otherwise the loop travels on and on", default=True, options=FIXED
    )
    loop_average: BoolProperty(
        name="Average Cycles",
        description="Take the mean of the cycles, and not only the best one",
        default=True,
        options=FIXED,
    )
    tolerance: FloatProperty(
        name="Tolerance (mm)",
        description="How many millimetres a joint may stray for the sake of fewer keys",
        default=5,
        min=TOLERANCES[0],
        soft_max=50,
        max=TOLERANCES[1],
        step=100,
        precision=1,
        options=FIXED,
    )
    character: PointerProperty(type=CharacterProperties)
    gait: PointerProperty(type=GaitProperties)

    def settings(self) -> Settings:
        return Settings(**read_values(self, SETTINGS))

    def lists(self, filepath: str) -> bool:
        """Whether this is the footage, or one of its further views."""
        listed = (one.filepath for one in (self, *self.views) if one.filepath)
        return full_path(filepath) in map(full_path, listed)

    def choices(self) -> dict[str, Any]:
        """The fields of `CaptureOptions`, as `api.capture` takes them."""
        choices = read_values(self, OPTIONS)
        choices["frames"] = (self.frame_start, self.frame_end) if self.use_frames else None
        choices["gallery"] = self.gait.naming_gallery()
        if self.subject == "FILE" and not self.gait_model:
            raise FootfallError("Choose the gait model first")
        if self.subject != "human":
            choices["engine"] = "motion"
            choices["gait_model"] = self.gait_model if self.subject == "FILE" else self.subject
        return choices


def panel_values(context: bpy.types.Context) -> FootfallProperties:
    return cast(Any, context.scene).footfall


def character_values(context: bpy.types.Context) -> CharacterProperties:
    return panel_values(context).character
