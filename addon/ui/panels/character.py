"""From a capture to a character, and out of Blender."""

from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

from ..operators.common import active_armature
from .layout import Folded, draw_button, draw_optional


class FOOTFALL_PT_character(Folded, Panel):
    bl_label = "Character"

    def draw(self, context: Context) -> None:
        values, column = context.scene.footfall.character, self.layout.column()
        column.prop(values, "target", text="", icon="OUTLINER_OB_ARMATURE", placeholder="Choose an armature")
        column.prop(values, "place")
        column.prop(values, "travel")
        draw_optional(column, values, "use_start", "start")
        column.prop(values, "as_strip")
        draw_button(self.layout, "footfall.retarget", "CON_ARMATURE")
        if doubts := sum(row.doubted for row in values.bones):
            self.layout.label(text=f"Check {doubts} bones below", icon="ERROR")


class FOOTFALL_UL_bones(UIList):
    def draw_item(
        self, context: Context, layout: UILayout, data: Any, item: Any, icon: int, active: Any, name: str
    ) -> None:
        split = layout.split(factor=0.42)
        split.label(text=item.name, translate=False)
        row = split.row(align=True)
        row.alert = item.doubted
        row.prop_search(item, "bone", data.target.data, "bones", text="")
        if item.doubted:
            row.prop(item, "doubted", text="", icon="QUESTION")


class FOOTFALL_PT_bones(Folded, Panel):
    bl_label, bl_parent_id = "Bones", "FOOTFALL_PT_character"

    def draw(self, context: Context) -> None:
        values = context.scene.footfall.character
        self.layout.operator("footfall.propose_mapping", icon="VIEWZOOM")
        if values.target and values.bones:
            self.layout.template_list("FOOTFALL_UL_bones", "", values, "bones", values, "active_bone", rows=8)
        row = self.layout.row(align=True)
        row.operator("footfall.load_mapping", icon="IMPORT")
        row.operator("footfall.save_mapping", icon="EXPORT")


class FOOTFALL_PT_polish(Folded, Panel):
    bl_label = "Loop and Keys"

    def draw(self, context: Context) -> None:
        values, column = context.scene.footfall, self.layout.column()
        column.prop(values, "loop_in_place")
        column.prop(values, "loop_average")
        column.operator("footfall.loop", icon="RECOVER_LAST")
        animation = (armature := active_armature(context)) and armature.animation_data
        if animation and animation.action and isinstance(speed := animation.action.get("speed"), float):
            column.label(text=f"Speed: {speed:.2f} m/s")
        column.separator()
        column.prop(values, "tolerance")
        column.operator("footfall.reduce_keys", icon="IPO_BEZIER")


class FOOTFALL_PT_files(Folded, Panel):
    bl_label = "Export and Files"

    def draw(self, context: Context) -> None:
        self.layout.operator("footfall.export", text="Export FBX, glTF or BVH...", icon="EXPORT")
        for kind in ("take", "camera"):
            column = self.layout.column(align=True)
            column.operator(f"footfall.import_{kind}", icon="IMPORT")
            column.operator(f"footfall.export_{kind}", icon="EXPORT")
