"""Operators whose work is done by a worker: in the background if a button starts them, to the end if a script does."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from bpy.types import Context, Event, Operator, Timer

from .bases import OperatorMixin, Status
from .common import reporting

if TYPE_CHECKING:
    from ....core.jobs.job import Job

_POLL_SECONDS = 0.1
_DRAGGING_OPERATORS = "TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "MESH_OT"


class Work(Protocol):
    @property
    def job(self) -> "Job": ...

    def finish(self) -> Any: ...


@dataclass
class _Running:
    work: Work | None = None
    operator: str = ""  # the one that started the latest work, as "footfall.capture"
    failed: bool = False  # the latest work did


running = _Running()


class InTheBackground(OperatorMixin):
    _work: Work
    _timer: Timer

    def start(self, context: Context) -> Work:
        raise NotImplementedError

    def show(self, context: Context, result: Any) -> Any:
        """Given what the work's `finish` gave. Gives the operator's status."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Footfall is still at work; wait, or cancel it")
        return running.work is None

    @reporting
    def execute(self, context: Context) -> Status:
        return self.show(context, self.start(context).finish())

    def invoke(self, context: Context, event: Event) -> Status:
        return self._watch(context)

    def modal(self, context: Context, event: Event) -> Status:
        if running.work is not self._work or (event.type, event.value) == ("ESC", "PRESS"):
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        redraw_sidebars(context)
        # Objects cannot be added in the middle of a drag or a stroke.
        if self._work.job.worker.running or _is_dragging(context):
            return {"PASS_THROUGH"}
        status = self._finish(context)
        running.failed = "CANCELLED" in status
        self.cancel(context)
        return status

    def cancel(self, context: Context) -> None:
        if running.work is self._work:
            stop_work()
        context.window_manager.event_timer_remove(self._timer)
        redraw_sidebars(context)

    @reporting
    def _watch(self, context: Context) -> Status:
        self._work = self.start(context)
        running.work = self._work
        running.operator = self.bl_idname.lower().replace("_ot_", ".")  # an instance's is FOOTFALL_OT_capture
        running.failed = False
        self._timer = context.window_manager.event_timer_add(_POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    @reporting
    def _finish(self, context: Context) -> Status:
        return self.show(context, self._work.finish())


def stop_work() -> None:
    work = running.work
    running.work = None
    if work:
        work.job.cancel()


def redraw_sidebars(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


def _is_dragging(context: Context) -> bool:
    operators = (operator for window in context.window_manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(_DRAGGING_OPERATORS) for operator in operators)


class FOOTFALL_OT_cancel(Operator):
    """End the running work and leave the scene as it was"""

    bl_idname = "footfall.cancel"
    bl_label = "Cancel"

    def execute(self, context: Context) -> Status:
        stop_work()
        return {"FINISHED"}
