"""What the operators share: their arguments, the armature that they work on, and their reports."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar

import bpy
from bpy.types import Context, Operator

from ....core.base.errors import FootfallError
from ... import api
from ...scene.record_summary import is_capture
from ..properties.capture import character_values
from .bases import Status
from .log_handler import logged

log = logging.getLogger(__name__)
AnyOperator = TypeVar("AnyOperator")
Value = TypeVar("Value")

_NO_CAPTURE = "Capture some footage first, and select its armature"


@contextmanager
def failures_reported(operator: Any) -> Iterator[None]:
    """A failure ends the block. It is reported in one line, and its cause is logged."""
    with logged():
        try:
            yield
        except FootfallError as error:
            log.info("%s was refused", operator.bl_idname, exc_info=True)
            operator.report({"ERROR"}, str(error))
        except ReferenceError:
            log.info("%s lost its data", operator.bl_idname, exc_info=True)
            operator.report({"ERROR"}, "Something was deleted while Footfall was working on it")
        except Exception as error:
            log.exception("%s failed", operator.bl_idname)
            operator.report({"ERROR"}, f"Footfall failed unexpectedly ({error!r}); Open Log has the details")


def reporting(method: Callable[[AnyOperator, Context], Any]) -> Callable[[AnyOperator, Context], Any]:
    """`failures_reported`, for a method of an operator that is done at once."""

    @wraps(method)
    def execute(self: Any, context: Context) -> Status:  # Blender counts the arguments
        with failures_reported(self):
            return method(self, context)
        return {"CANCELLED"}

    return execute


def finished(operator: Operator, result: "api.Result") -> Status:
    """Report each staged take, the main performer's last, so that it stays in the status bar."""
    character_values(bpy.context).latest = result.armature.name
    for staged in (*result.others, result):
        summary = "; ".join([f"{staged.armature.name}: {staged.take.clip.frame_count} frames", *staged.remarks])
        operator.report({"WARNING" if staged.needs_attention else "INFO"}, summary)
    return {"FINISHED"}


def told(operator: Operator, line: str) -> Status:
    """Finish with this line in the status bar."""
    operator.report({"INFO"}, line)
    return {"FINISHED"}


def written(operator: Operator, filepath: str) -> Status:
    return told(operator, f"Wrote {bpy.path.basename(filepath)}")


def argument(operator: Operator, name: str, default: Value) -> Value:
    return getattr(operator, name) if operator.properties.is_property_set(name) else default


def object_argument(operator: Operator, key: str, default: bpy.types.Object | None) -> bpy.types.Object | None:
    """The object that an argument names. An empty name means none."""
    if not operator.properties.is_property_set(key):
        return default
    name = getattr(operator, key)
    if name and name not in bpy.data.objects:
        raise FootfallError(f"{name}: there is no object of that name")
    return bpy.data.objects.get(name)


def active_armature(context: Context) -> bpy.types.Object | None:
    """The active one, or the one whose body is active."""
    active = context.view_layer.objects.active
    candidates = (active, active.parent) if active else ()
    return next((ob for ob in candidates if ob and ob.type == "ARMATURE"), None)


def captured_armature(context: Context) -> bpy.types.Object | None:
    """The active capture, or else the only selected one, the Character panel's, the latest, or the only one."""
    active = active_armature(context)
    if is_capture(active):
        return active
    values = character_values(context)
    in_scene = list(filter(is_capture, context.scene.objects))
    selected = list(filter(is_capture, context.view_layer.objects.selected))
    chosen = [ob for ob in in_scene if ob == values.source]
    latest = [ob for ob in in_scene if ob.name == values.latest]
    return next((captures[0] for captures in (selected, chosen, latest, in_scene) if len(captures) == 1), None)


def source_capture(context: Context) -> bpy.types.Object | None:
    """The one to retarget. The Character panel's goes before the selection."""
    return _unless_deleted(context, character_values(context).source) or captured_armature(context)


def target_character(context: Context) -> bpy.types.Object | None:
    """The Character panel's, or else the active armature, if that is no capture."""
    active = active_armature(context)
    return _unless_deleted(context, character_values(context).target) or (None if is_capture(active) else active)


def _unless_deleted(context: Context, ob: bpy.types.Object | None) -> bpy.types.Object | None:
    """A field keeps its object in the file after the user has deleted it from the scene."""
    return ob if ob and context.scene in ob.users_scene else None


def needed_capture(context: Context) -> bpy.types.Object:
    armature = captured_armature(context)
    if not armature:
        raise FootfallError(_NO_CAPTURE)
    return armature


def poll_captured(cls: Any, context: Context) -> bool:
    cls.poll_message_set(_NO_CAPTURE)
    return captured_armature(context) is not None


def poll_animated(cls: Any, context: Context) -> bool:
    cls.poll_message_set("Select an armature that has keys")
    armature = active_armature(context)
    return bool(armature and armature.animation_data)
