"""Correcting, in the 3D view and beside the markers."""

from bpy.types import Context, Panel

from .layout import Folded, PanelMixin


class _Correcting(PanelMixin):
    bl_label = "Correct"

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.operator("footfall.jump_to_weak", text="Previous Weak", icon="PREV_KEYFRAME").backwards = True
        row.operator("footfall.jump_to_weak", text="Next Weak", icon="NEXT_KEYFRAME")
        column = self.layout.column(align=True)
        column.operator("footfall.show_joints", icon="TRACKER")
        column.operator("footfall.correct", icon="FILE_REFRESH")
        column = self.layout.column(align=True)
        column.operator("footfall.swap_sides", text="Swap Left and Right...", icon="MOD_MIRROR")
        column.operator("footfall.set_contact", text="Set Contact...", icon="SNAP_ON")
        column.operator("footfall.remove_corrections", text="Remove Corrections...", icon="LOOP_BACK")
        self.layout.operator("footfall.solve", text="Change Settings...", icon="PREFERENCES")


class FOOTFALL_PT_correct(Folded, _Correcting, Panel):
    pass


class FOOTFALL_PT_correct_in_the_clip_editor(_Correcting, Panel):
    bl_space_type = "CLIP_EDITOR"
    bl_region_type = "UI"
    bl_category = "Footfall"
