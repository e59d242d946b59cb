"""What the operators share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Operator

from ...core.errors import FootfallError
from ..properties import RECORD

if TYPE_CHECKING:
    from ..staging import Result

ONCE = {"SKIP_SAVE"}  # an argument that is left out takes the panel's value, not the last call's


def load_api() -> ModuleType:
    from .. import api

    return api


def reporting(method: Callable[..., set[str]]) -> Callable[[Operator, Context], set[str]]:
    @wraps(method)
    def execute(self: Operator, context: Context) -> set[str]:
        try:
            return method(self, context)
        except FootfallError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    return execute


def finished(operator: Operator, result: "Result") -> set[str]:
    summary = "; ".join([f"{result.armature.name}: {result.take.clip.frame_count} frames", *result.remarks])
    operator.report({"WARNING" if result.remarks else "INFO"}, summary)
    return {"FINISHED"}


def object_argument(operator: Operator, argument: str, default: bpy.types.Object | None) -> bpy.types.Object | None:
    if not operator.properties.is_property_set(argument):
        return default
    name = getattr(operator, argument)
    if name and name not in bpy.data.objects:
        raise FootfallError(f"{name}: there is no object of that name")
    return bpy.data.objects.get(name)


def chosen_files(operator: Operator) -> list[Path]:
    """All that were picked in the file browser, or the one that a script gave."""
    if not operator.filepath:
        raise FootfallError("no file was chosen")
    path = Path(bpy.path.abspath(operator.filepath))
    folder = path if path.is_dir() else path.parent
    return [folder / file.name for file in operator.files if file.name] or [path]


def captured_armature(context: Context) -> bpy.types.Object | None:
    """The active one, or the one whose body is active."""
    active = context.view_layer.objects.active
    return next((ob for ob in (active, active and active.parent) if ob and RECORD in ob), None)


def poll_captured(cls: Any, context: Context) -> bool:
    cls.poll_message_set("Select an armature that Footfall captured")
    return captured_armature(context) is not None
