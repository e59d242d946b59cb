"""What several panels share."""

from typing import TYPE_CHECKING, Any

from bpy.types import UILayout

from ..operators.modal import running

if TYPE_CHECKING:
    from bpy.types import Panel as PanelMixin
else:
    PanelMixin = object

_LARGE_BUTTON = 1.5  # rows high


class Sidebar(PanelMixin):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Footfall"


class Folded(Sidebar):
    bl_options = {"DEFAULT_CLOSED"}


def draw_button(layout: UILayout, operator: str, icon: Any) -> None:
    """A large one, or the progress of the work that it has started."""
    row = layout.row(align=True)
    row.scale_y = _LARGE_BUTTON
    if not draw_progress(row, operator):
        row.operator(operator, icon=icon)


def draw_progress(row: UILayout, *operators: str) -> bool:
    """Of the running work, if one of these operators has started it. Gives whether it has."""
    task = next((running.tasks[operator] for operator in operators if operator in running.tasks), None)
    if not task:
        return False
    label, share = task.progress
    row.progress(factor=share, text=label)
    if task.job:  # at any other step, the window takes no click
        row.operator("footfall.cancel", text="", icon="CANCEL")
    return True


def draw_failure(layout: UILayout, operator: str) -> None:
    """A way to the log, if the latest work was this operator's, and has failed."""
    if running.failed == operator:
        layout.operator("footfall.open_log", icon="ERROR")
