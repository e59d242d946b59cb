"""From a capture to a character, and out of Blender."""

from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

from ..operators.common import active_armature
from ..properties.capture import character_values, panel_values
from ..properties.declared import draw_optional
from .layout import Folded, draw_button

_ROLE_SHARE = 0.42  # of a row's width, in the list of bones


class FOOTFALL_PT_character(Folded, Panel):
    bl_label = "Character"

    def draw(self, context: Context) -> None:
        values = character_values(context)
        column = self.layout.column()
        column.prop(values, "target", text="", icon="OUTLINER_OB_ARMATURE", placeholder="Choose an armature")
        column.prop(values, "place")
        column.prop(values, "travel")
        draw_optional(column, values, "use_start", "start")
        column.prop(values, "as_strip")
        draw_button(self.layout, "footfall.retarget", "CON_ARMATURE")
        if doubted := [row for row in values.bones if row.doubted]:
            self.layout.label(text=f"Check {len(doubted)} bones below", icon="ERROR")


class FOOTFALL_UL_bones(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, active: Any, name: str
    ) -> None:
        split = layout.split(factor=_ROLE_SHARE)
        split.label(text=item.name, translate=False)
        row = split.row(align=True)
        row.alert = item.doubted
        row.prop_search(item, "bone", data.target.data, "bones", text="")
        if item.doubted:
            row.prop(item, "doubted", text="", icon="QUESTION")


class FOOTFALL_PT_bones(Folded, Panel):
    bl_label = "Bones"
    bl_parent_id = "FOOTFALL_PT_character"

    def draw(self, context: Context) -> None:
        values = character_values(context)
        self.layout.operator("footfall.propose_mapping", icon="VIEWZOOM")
        if values.target and values.bones:
            self.layout.template_list("FOOTFALL_UL_bones", "", values, "bones", values, "active_bone", rows=8)
        row = self.layout.row(align=True)
        row.operator("footfall.load_mapping", icon="IMPORT")
        row.operator("footfall.save_mapping", icon="EXPORT")


class FOOTFALL_PT_polish(Folded, Panel):
    bl_label = "Loop and Keys"

    def draw(self, context: Context) -> None:
        values = panel_values(context)
        column = self.layout.column()
        column.prop(values, "loop_in_place")
        column.prop(values, "loop_average")
        column.operator("footfall.loop", icon="RECOVER_LAST")
        if (speed := _loop_speed(context)) is not None:
            column.label(text=f"Speed: {speed:.2f} m/s")
        column.separator()
        column.prop(values, "tolerance")
        column.operator("footfall.reduce_keys", icon="IPO_BEZIER")


def _loop_speed(context: Context) -> float | None:
    """In metres a second, if the active armature plays a loop."""
    armature = active_armature(context)
    action = armature.animation_data.action if armature and armature.animation_data else None
    speed = action.get("speed") if action else None
    return speed if isinstance(speed, float) else None


class FOOTFALL_PT_files(Folded, Panel):
    bl_label = "Export and Files"

    def draw(self, context: Context) -> None:
        self.layout.operator("footfall.export", text="Export FBX, glTF or BVH...", icon="EXPORT")
        for kind in ("take", "camera"):
            column = self.layout.column(align=True)
            column.operator(f"footfall.import_{kind}", icon="IMPORT")
            column.operator(f"footfall.export_{kind}", icon="EXPORT")
        self.layout.operator("footfall.open_log", icon="TEXT")
