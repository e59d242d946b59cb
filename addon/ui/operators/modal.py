"""Operators whose work is done by a worker: in the background if a button starts them, to the end if a script does."""

from typing import Any

from bpy.types import Context, Event, Operator

from .common import reporting


class _Running:
    work: Any = None  # it has a `job` and a `finish()`
    operator = ""  # the name of the one that started it


running = _Running()


class InTheBackground:
    """A subclass has `start(context)`, which gives the work, and `show(context, result)`."""

    bl_idname: str
    start: Any
    show: Any
    report: Any

    @classmethod
    def poll(cls: Any, context: Context) -> bool:
        cls.poll_message_set("Footfall is still at work; wait, or cancel it")
        return running.work is None

    @reporting
    def execute(self, context: Context) -> set[str]:
        return self.show(context, self.start(context).finish())

    def invoke(self, context: Context, event: Event) -> set[str]:
        return self._watch(context)

    def modal(self, context: Context, event: Event) -> set[str]:
        if running.work is not self._work or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        _redraw(context)
        # Objects cannot be added in the middle of a drag or a stroke.
        if self._work.job.worker.running or _is_transforming(context):
            return {"PASS_THROUGH"}
        try:
            return self._finish(context)
        finally:
            self.cancel(context)

    def cancel(self, context: Context) -> None:
        if running.work is self._work:
            stop_work()
        context.window_manager.event_timer_remove(self._timer)
        _redraw(context)

    @reporting
    def _watch(self, context: Context) -> set[str]:
        running.work = self._work = self.start(context)
        running.operator = self.bl_idname
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    @reporting
    def _finish(self, context: Context) -> set[str]:
        return self.show(context, self._work.finish())


def stop_work() -> None:
    work, running.work = running.work, None
    if work:
        work.job.cancel()


def _redraw(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


def _is_transforming(context: Context) -> bool:
    busy = ("TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "MESH_OT")
    return any(
        op.bl_idname.startswith(busy) for window in context.window_manager.windows for op in window.modal_operators
    )


class FOOTFALL_OT_cancel(Operator):
    """End the running work and leave the scene as it was"""

    bl_idname, bl_label = "footfall.cancel", "Cancel"

    def execute(self, context: Context) -> set[str]:
        stop_work()
        return {"FINISHED"}
