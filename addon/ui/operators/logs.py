"""The log of the last capture, which a user can put into a bug report."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Context, Operator

from ....core.base.folders import last_log
from .bases import Status

_PACKAGE = __name__.rpartition(".addon.")[0]  # as an extension, its name depends on where it is installed


class _LastLog(logging.Handler):
    """Opens the file for each record, because every capture starts it anew."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            last_log().parent.mkdir(parents=True, exist_ok=True)
            with last_log().open("a", encoding="utf-8", errors="backslashreplace") as file:
                print(self.format(record), file=file)
        except OSError:
            self.handleError(record)  # prints it on the console instead


@contextmanager
def logged() -> Iterator[None]:
    """Meanwhile, what Footfall logs in this process is added to the last capture's log."""
    logger = logging.getLogger(_PACKAGE)
    level = logger.level
    handler = _LastLog()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger.addHandler(handler)
    logger.setLevel(min(logging.INFO, logger.getEffectiveLevel()))
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.removeHandler(handler)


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
