"""Rows that a panel and a dialog both show."""

from bpy.types import UILayout


def draw_motion(layout: UILayout, values: object) -> None:
    for name in ("smoothing", "foot_lock", "slow_motion", "in_place", "mirrored"):
        layout.prop(values, name)


def draw_optional(layout: UILayout, values: object, switch: str, *names: str) -> None:
    split = layout.split(factor=0.4)
    split.prop(values, switch)
    row = split.row(align=True)
    row.enabled = getattr(values, switch)
    for name in names:
        row.prop(values, name, text="")
