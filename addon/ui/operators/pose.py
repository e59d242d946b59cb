"""Posing a capture's joints in the 3D view."""

from dataclasses import dataclass

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, IntProperty
from bpy.types import Context, Event, Operator
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_location_3d, region_2d_to_vector_3d
from mathutils import Vector

from ... import api
from ...scene.joint_names import HANDLED, joint_label
from ..properties import ONCE
from .bases import Status
from .common import argument, finished, needed_capture, poll_captured
from .modal import InSteps

_AXES = {"X": (1, 0, 0), "Y": (0, 1, 0), "Z": (0, 0, 1)}
_DEPTH_KEY = "D"
_LEAST_DRAG = 3  # pixels; less is a click
_END_ON = 0.04  # the squared length on the screen, of a unit line, under which it points at the viewer
_HINT = "X, Y, Z: along an axis   D: in the footage's depth   Esc: cancel"


@dataclass
class Posing:
    """What the 3D view shows. It is no part of the file, nor of an undo step."""

    shown: bool = False
    hovered: str = ""  # the joint under the mouse
    dragged_to: Vector | None = None  # where that is, while it is dragged


posing = Posing()


def joint_location(armature: bpy.types.Object, joint: str) -> Vector:
    return armature.matrix_world @ armature.pose.bones[joint].head


class FOOTFALL_OT_show_handles(Operator):
    """Show a handle on each wrist, elbow, ankle and knee, the hips and the head. Drag one, and the body follows"""

    bl_idname = "footfall.show_handles"
    bl_label = "Pose in 3D"
    poll = classmethod(poll_captured)

    def execute(self, context: Context) -> Status:
        posing.shown = not posing.shown
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()
        return {"FINISHED"}


class FOOTFALL_OT_pose_joint(InSteps, Operator):
    """Move a joint on one frame. The motion around that frame is solved again to go through it"""

    bl_idname = "footfall.pose_joint"
    bl_label = "Pose Joint"
    bl_options = {"REGISTER", "UNDO"}
    poll = classmethod(poll_captured)

    joint: EnumProperty(
        name="Joint",
        description="What is moved",
        items=[(joint, joint_label(joint), f"The {joint_label(joint).lower()}") for joint in HANDLED],
    )
    location: FloatVectorProperty(
        name="Location", description="In the scene; by default the 3D cursor's", subtype="TRANSLATION", options=ONCE
    )
    frame: IntProperty(name="Frame", description="Of the scene; by default the current one", options=ONCE)

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "location", text=joint_label(self.joint))

    async def work(self, context: Context) -> Status:
        armature = needed_capture(context)
        frame = api.exact_footage_frame(armature, argument(self, "frame", context.scene.frame_current))
        location = argument(self, "location", context.scene.cursor.location)
        return finished(self, await api.pose_joint.steps(armature, self.joint, frame, location[:]))

    def invoke(self, context: Context, event: Event) -> Status:
        """From a handle, the joint follows the mouse until the button is let go."""
        if not context.region_data or self.properties.is_property_set("location"):
            return self.execute(context)
        self.frame = context.scene.frame_current
        self._start = joint_location(needed_capture(context), self.joint)
        self._pressed = _mouse(event)
        self._along = ""
        posing.hovered = self.joint
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if self._task:
            return InSteps.modal(self, context, event)
        if event.value == "PRESS" and event.type in (*_AXES, _DEPTH_KEY):
            self._along = "" if event.type == self._along else event.type
        dragged = _mouse(event) - self._pressed
        shift = _shift(context, self._start, dragged, self._direction(context))
        posing.dragged_to = self._start + shift
        context.area.header_text_set(f"{joint_label(self.joint)}: {shift.length:.3f} m     {_HINT}")
        context.area.tag_redraw()

        released = event.type == "LEFTMOUSE" and event.value == "RELEASE"
        if released and dragged.length >= _LEAST_DRAG:
            self.location = self._start + shift
            self.cancel(context)
            return self.begin(context)
        if released or event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        InSteps.cancel(self, context)
        posing.dragged_to = None
        if context.area:
            context.area.header_text_set(None)

    def _direction(self, context: Context) -> Vector | None:
        """Of the line that the joint is kept on."""
        camera = context.scene.camera
        if self._along == _DEPTH_KEY and camera:
            return (self._start - camera.matrix_world.translation).normalized()
        return Vector(_AXES[self._along]) if self._along in _AXES else None


class FOOTFALL_OT_use_pose(InSteps, Operator):
    """Take in the bones that you have posed on this frame, and solve the motion around it again"""

    bl_idname = "footfall.use_pose"
    bl_label = "Use This Pose"
    bl_options = {"UNDO"}
    poll = classmethod(poll_captured)

    async def work(self, context: Context) -> Status:
        return finished(self, await api.use_pose.steps(needed_capture(context)))


def _mouse(event: Event) -> Vector:
    return Vector((event.mouse_region_x, event.mouse_region_y))


def _shift(context: Context, start: Vector, dragged: Vector, direction: Vector | None) -> Vector:
    """Of a point that is dragged by these pixels: across the view, or along a unit direction."""
    region, view = context.region, context.region_data
    on_screen = location_3d_to_region_2d(region, view, start, default=Vector((0, 0)))
    across = region_2d_to_location_3d(region, view, on_screen + dragged, start) - start
    if direction is None:
        return across
    sight = region_2d_to_vector_3d(region, view, on_screen)
    seen = direction - direction.project(sight)
    if seen.length_squared < _END_ON:  # then upwards is away from the viewer
        away = 1 if direction.dot(sight) > 0 else -1
        return away * direction * across.dot(view.view_rotation @ Vector((0, 1, 0)))
    return direction * across.dot(seen) / seen.length_squared
