"""What a capture takes, and the root of the other values."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ....core.base.errors import FootfallError
from ....core.formats.export_options import TOLERANCES
from ....core.settings import HEIGHTS, Settings
from ...scene import RECORD
from . import FIXED, PATH
from .character import CharacterProperties
from .gait import GaitProperties


class SettingsProperties:
    """`Settings`, for the panel and for the operator that solves again."""

    use_height: BoolProperty(
        name="Height",
        description="Give the person's height. Otherwise it follows from a chosen camera, or is 1.72 m",
        options=FIXED,
    )
    height: FloatProperty(
        name="Height",
        description="The person's height when standing",
        unit="LENGTH",
        default=1.72,
        min=HEIGHTS[0],
        max=HEIGHTS[1],
        step=1,
        precision=3,
        options=FIXED,
    )
    smoothing: FloatProperty(
        name="Smoothing",
        description="More calms tremble, less keeps quick moves sharper",
        default=1,
        min=0,
        soft_max=4,
        max=10,
        options=FIXED,
    )
    foot_lock: FloatProperty(
        name="Foot Lock",
        description="How firmly planted feet and hands stay put",
        subtype="FACTOR",
        default=1,
        min=0,
        max=1,
        options=FIXED,
    )
    in_place: BoolProperty(name="In Place", description="Take out the travel along the floor", options=FIXED)
    slow_motion: FloatProperty(
        name="Slow Motion",
        description="How many times slower than life the footage plays: 4 for 120 fps played at 30",
        default=1,
        min=0.25,
        max=64,
        step=100,
        options=FIXED,
    )
    mirrored: BoolProperty(
        name="Mirrored Footage", description="The footage is a mirror image, as from a selfie camera", options=FIXED
    )
    fingers: BoolProperty(
        name="Fingers",
        description="Give the skeleton fingers. They are read where the hands are large enough, and relaxed elsewhere",
        default=True,
        options=FIXED,
    )


class FootfallProperties(bpy.types.PropertyGroup, SettingsProperties):
    filepath: StringProperty(
        name="Footage", description="A video, or the first file of an image sequence", subtype="FILE_PATH", options=PATH
    )
    camera: PointerProperty(
        name="Camera",
        description="The scene camera that matches the footage, over a floor at z = 0. Leave empty to estimate one",
        type=bpy.types.Object,
        poll=lambda _, ob: ob.type == "CAMERA",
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
            ("quadruped", "Four-Legged Animal", "Walking or trotting, seen from the side"),
            ("FILE", "Own Gait Model", "Whatever a model that you learned describes"),
        ],
        options=FIXED,
    )
    gait_model: StringProperty(name="Gait Model", description="A .gait file", subtype="FILE_PATH", options=PATH)
    engine: EnumProperty(
        name="Engine",
        description="How a person is found",
        items=[
            ("auto", "Automatic", "Landmarks, and motion for walks and jogs where landmarks fail"),
            ("landmarks", "Landmarks", "The pose network alone"),
            ("motion", "Motion", "Moving features alone: walks and jogs in camouflage or bulky costumes"),
        ],
        options=FIXED,
    )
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
        poll=lambda _, ob: RECORD in ob,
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
        height = self.height if self.use_height else None
        return Settings(
            height, self.smoothing, self.foot_lock, self.in_place, self.slow_motion, self.mirrored, self.fingers
        )

    def looking(self) -> dict[str, str]:
        """The engine and gait model, as `api.capture` takes them."""
        if self.subject == "human":
            return {"engine": self.engine}
        if self.subject == "FILE" and not self.gait_model:
            raise FootfallError("Choose the gait model first")
        return {"engine": "motion", "gait_model": self.gait_model if self.subject == "FILE" else self.subject}

    def frames(self) -> tuple[int, int] | None:
        return (self.frame_start, self.frame_end) if self.use_frames else None
