"""What several panels and dialogs share."""

from bpy.types import UILayout

from ..operators.modal import running


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Footfall"


class Folded(Sidebar):
    bl_options = {"DEFAULT_CLOSED"}


def draw_button(layout: UILayout, operator: str, icon: str) -> None:
    """A large one, or the progress of the work that it has started."""
    row = layout.row(align=True)
    row.scale_y = 1.5
    if not draw_progress(row, operator):
        row.operator(operator, icon=icon)


def draw_progress(row: UILayout, *operators: str) -> bool:
    if not running.work or running.operator.lower().replace("_ot_", ".") not in operators:
        return False
    done, total = running.work.job.worker.done, running.work.job.worker.total
    stage = {0: "Starting", 1: "Looking"}.get(total, "Solving" if done == total else f"Frame {done} of {total}")
    row.progress(factor=done / max(total, 1), text=stage)
    row.operator("footfall.cancel", text="", icon="CANCEL")
    return True


def draw_motion(layout: UILayout, values: object) -> None:
    for name in ("smoothing", "foot_lock", "slow_motion", "in_place", "mirrored", "fingers"):
        layout.prop(values, name)


def draw_optional(layout: UILayout, values: object, switch: str, *names: str) -> None:
    split = layout.split(factor=0.4)
    split.prop(values, switch)
    row = split.row(align=True)
    row.enabled = getattr(values, switch)
    for name in names:
        row.prop(values, name, text="")
