"""The log of the last capture, which a user can put into a bug report."""

import bpy
from bpy.types import Context, Operator

from ....core.base.folders import last_log
from .bases import Status


class FOOTFALL_OT_open_log(Operator):
    """Open the log of the last capture and of any failure since, for a bug report. It names your files"""

    bl_idname = "footfall.open_log"
    bl_label = "Open Log"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Nothing has been logged yet")
        return last_log().is_file()

    def execute(self, context: Context) -> Status:
        # In the system's own viewer: as a text data-block, it would be saved and shared with the .blend file.
        return bpy.ops.wm.path_open(filepath=str(last_log()))
