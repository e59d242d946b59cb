"""Saying what the body does over a range of the scene's frames."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Operator, UILayout
from mathutils import Vector

from ....core.base.errors import FootfallError
from ... import api
from ...scene.joint_names import SIDES, limb_label
from ..properties import ONCE
from .bases import Status
from .common import argument, finished, needed_capture, object_argument
from .ranges import OverFrames


def _sided_items(*parts: str) -> list[tuple[str, str, str]]:
    names = (side + part for part in parts for side in SIDES)
    return [(name, limb_label(name), f"The {limb_label(name).lower()}") for name in names]


_POINTS = _sided_items("Heel", "ToeBase", "Hand")
_CONTACT_PROPERTIES = {point: label.lower().replace(" ", "_") for point, label, _ in _POINTS}
_CONTACT_STATES = [
    ("KEEP", "As Is", "Leave it as it is"),
    ("PLANTED", "Planted", "It stays put"),
    ("FREE", "Free", "It may move"),
]
_ANCHORS = [
    ("HERE", "Where It Is", "Where it is on the current frame, or on the nearest frame of the range"),
    ("CURSOR", "3D Cursor", "The wrist is at the 3D cursor, or the foot stands on it"),
    ("OBJECT", "Object", "To an object, which may move"),
]
_HANDS = [*((side, side, f"The {side.lower()} hand") for side in SIDES), ("BOTH", "Both", "Both hands")]
_HAND_SHAPES = [
    ("fist", "Fist", "All fingers closed"),
    ("grip", "Grip", "Closed around a handle"),
    ("point", "Point", "The index finger straight, and the others closed"),
    ("flat", "Flat", "All fingers straight"),
    ("relaxed", "Relaxed", "Slightly bent"),
]


def _with_contact_states(cls: Any) -> Any:
    enum_property: Any = EnumProperty
    for point, name in _CONTACT_PROPERTIES.items():
        label = limb_label(point)
        cls.__annotations__[name] = enum_property(name=label, description=label, items=_CONTACT_STATES, options=ONCE)
    return cls


@_with_contact_states
class FOOTFALL_OT_set_contact(OverFrames, Operator):
    """Plant or free heels, toes and hands over some frames, and solve them again"""

    bl_idname = "footfall.set_contact"
    bl_label = "Set Contacts"

    point: EnumProperty(
        name="Point", description="For a script that sets a single contact", items=_POINTS, options=ONCE
    )
    planted: BoolProperty(name="Planted", description="That one stays put, or is free", default=True, options=ONCE)

    def draw_choices(self, context: Context, layout: UILayout) -> None:
        for name in _CONTACT_PROPERTIES.values():
            layout.row().prop(self, name, expand=True)

    async def work(self, context: Context) -> Status:
        states = {point: getattr(self, name) for point, name in _CONTACT_PROPERTIES.items()}
        planted = {point: state == "PLANTED" for point, state in states.items() if state != "KEEP"}
        if any(map(self.properties.is_property_set, ("point", "planted"))):
            planted[self.point] = self.planted
        if not planted:
            raise FootfallError("Choose Planted or Free for a heel, toe or hand")
        first, last = self.footage_frames(context)
        contacts = (api.Contact(point, first, last, state) for point, state in planted.items())
        return finished(self, await api.correct.steps(needed_capture(context), *contacts))


class FOOTFALL_OT_hold(OverFrames, Operator):
    """Keep a hand or a foot at one place, or on an object, over some frames. The body reaches for it"""

    bl_idname = "footfall.hold"
    bl_label = "Fix Hand or Foot"

    joint: EnumProperty(name="Fix", description="Its wrist or ankle is fixed", items=_sided_items("Hand", "Foot"))
    to: EnumProperty(name="To", description="What it is fixed to", items=_ANCHORS, options=ONCE)
    target: StringProperty(name="Object", description="What holds it", options=ONCE)
    keep_offset: BoolProperty(
        name="Keep Offset",
        description="It stays as far from the object as on the current frame. Otherwise it goes to the object's origin",
        options=ONCE,
    )
    location: FloatVectorProperty(
        name="Location", description="For a script, in place of the 3D cursor", subtype="TRANSLATION", options=ONCE
    )

    def prepare(self, context: Context) -> None:
        """An object that is selected beside the capture is the likely one."""
        armature = needed_capture(context)
        others = [ob for ob in context.selected_objects if ob.type != "ARMATURE" and ob.find_armature() != armature]
        if len(others) == 1:
            self.to = "OBJECT"
            self.target = others[0].name

    def draw_choices(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "joint")
        layout.prop(self, "to")
        if self.to == "OBJECT":
            layout.prop_search(self, "target", context.scene, "objects")
            layout.prop(self, "keep_offset")

    async def work(self, context: Context) -> Status:
        armature = needed_capture(context)
        frames = self.footage_frames(context)
        now = api.footage_frame(armature, context.scene.frame_current)
        result = await api.hold.steps(armature, self.joint, frames, self._anchor(context), self.keep_offset, now)
        return finished(self, result)

    def _anchor(self, context: Context) -> Any:
        """As `api.hold` takes it. A script need not say `to` if it gives a target or a location."""
        implied = "OBJECT" if self.target else "CURSOR" if self.properties.is_property_set("location") else "HERE"
        to = argument(self, "to", implied)
        if to == "CURSOR":
            return argument(self, "location", self._over_cursor(context))[:]
        if to == "OBJECT" and not self.target:
            raise FootfallError("Choose the object first")
        return object_argument(self, "target", None) if to == "OBJECT" else None

    def _over_cursor(self, context: Context) -> Vector:
        """A click puts the cursor on a surface, so an ankle goes as far over it as it is over the floor at rest."""
        armature = needed_capture(context)
        ankle = armature.data.bones.get(self.joint) if self.joint.endswith("Foot") else None
        rise = Vector((0, 0, ankle.head_local.z if ankle else 0))
        return context.scene.cursor.location + armature.matrix_world.to_3x3() @ rise


class FOOTFALL_OT_hands_together(OverFrames, Operator):
    """Keep both hands on one thing over some frames, such as a club, a sword or a box"""

    bl_idname = "footfall.hands_together"
    bl_label = "Hands Together"

    apart: FloatProperty(
        name="Wrists Apart",
        description="On the performer: about 8 cm on one handle, or the width of what is carried",
        default=0.08,
        min=0,
        max=2,
        step=1,
        subtype="DISTANCE",
    )

    def draw_choices(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "apart")

    async def work(self, context: Context) -> Status:
        together = api.HandsTogether(*self.footage_frames(context), self.apart)
        return finished(self, await api.correct.steps(needed_capture(context), together))


class FOOTFALL_OT_hand_pose(OverFrames, Operator):
    """Give the fingers one shape over some frames"""

    bl_idname = "footfall.hand_pose"
    bl_label = "Hand Pose"

    side: EnumProperty(name="Hand", description="Whose fingers", items=_HANDS, default="BOTH")
    shape: EnumProperty(name="Pose", description="The fingers' shape", items=_HAND_SHAPES)

    def draw_choices(self, context: Context, layout: UILayout) -> None:
        layout.row().prop(self, "side", expand=True)
        layout.prop(self, "shape")

    async def work(self, context: Context) -> Status:
        sides = SIDES if self.side == "BOTH" else [self.side]
        poses = (api.HandPose(side, *self.footage_frames(context), self.shape) for side in sides)
        return finished(self, await api.correct.steps(needed_capture(context), *poses))


class FOOTFALL_OT_smooth_limb(OverFrames, Operator):
    """Smooth one arm or leg more, or less, than the rest over some frames"""

    bl_idname = "footfall.smooth_limb"
    bl_label = "Smooth a Limb"

    limb: EnumProperty(name="Limb", description="What is smoothed", items=_sided_items("Arm", "Leg"))
    amount: FloatProperty(
        name="Smoothing",
        description="As the setting, where 1 is usual. More calms tremble, less keeps quick moves sharper",
        default=3,
        min=0,
        max=10,
    )

    def draw_choices(self, context: Context, layout: UILayout) -> None:
        layout.prop(self, "limb")
        layout.prop(self, "amount")

    async def work(self, context: Context) -> Status:
        smoothing = api.LimbSmoothing(self.limb, *self.footage_frames(context), self.amount)
        return finished(self, await api.correct.steps(needed_capture(context), smoothing))
