"""What the operators share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Operator

from ....core.base.errors import FootfallError
from ...blender.paths import full_path
from ...scene import RECORD

if TYPE_CHECKING:
    from ...api.staging import Result

ONCE = {"SKIP_SAVE"}  # an argument that is left out takes the panel's value, not the last call's
_NO_CAPTURE = "Capture some footage first, and select its armature"


def load_api() -> ModuleType:
    from ... import api

    return api


def reporting(method: Callable[..., set[str]]) -> Callable[[Any, Context], set[str]]:
    @wraps(method)
    def execute(self: Operator, context: Context) -> set[str]:
        try:
            return method(self, context)
        except FootfallError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    return execute


def finished(operator: Operator, result: "Result") -> set[str]:
    for one in (*result.others, result):
        summary = "; ".join([f"{one.armature.name}: {one.take.clip.frame_count} frames", *one.remarks])
        operator.report({"WARNING" if one.remarks else "INFO"}, summary)
    return {"FINISHED"}


def told(operator: Operator, line: str) -> set[str]:
    operator.report({"INFO"}, line)
    return {"FINISHED"}


def argument(operator: Operator, name: str, default: Any) -> Any:
    return getattr(operator, name) if operator.properties.is_property_set(name) else default


def object_argument(operator: Operator, key: str, default: bpy.types.Object | None) -> bpy.types.Object | None:
    if (name := argument(operator, key, None)) is None:
        return default
    if name and name not in bpy.data.objects:
        raise FootfallError(f"{name}: there is no object of that name")
    return bpy.data.objects.get(name)


def chosen_files(operator: Operator) -> list[Path]:
    """All that were picked in the file browser, or the one that a script gave."""
    path = full_path(operator.filepath)
    folder = path if path.is_dir() else path.parent
    return [folder / file.name for file in operator.files if file.name] or [path]


def active_armature(context: Context) -> bpy.types.Object | None:
    """The active one, or the one whose body is active."""
    active = context.view_layer.objects.active
    return next((ob for ob in (active, active and active.parent) if ob and ob.type == "ARMATURE"), None)


def captured_armature(context: Context) -> bpy.types.Object | None:
    """The active capture, or else the only one that is selected, or the only one there is."""
    if (active := active_armature(context)) and RECORD in active:
        return active
    groups = (
        [ob for ob in objects if ob and RECORD in ob]
        for objects in (context.view_layer.objects.selected, context.scene.objects)
    )
    return next((captures[0] for captures in groups if len(captures) == 1), None)


def needed_capture(context: Context) -> bpy.types.Object:
    if not (armature := captured_armature(context)):
        raise FootfallError(_NO_CAPTURE)
    return armature


def poll_captured(cls: Any, context: Context) -> bool:
    cls.poll_message_set(_NO_CAPTURE)
    return captured_armature(context) is not None


def poll_animated(cls: Any, context: Context) -> bool:
    cls.poll_message_set("Select an armature that has keys")
    return bool((armature := active_armature(context)) and armature.animation_data)
