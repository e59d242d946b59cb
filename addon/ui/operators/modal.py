"""Operators whose work takes a while: in steps from a timer if a button starts them, to the end if a script does.

While a worker runs, the user goes on working. At any other step the work holds parts of the scene, so the window then
only lets them look around, or cancel.
"""

import atexit
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Context, Event, Operator, Timer

from ....core.base.errors import FootfallError
from ...api.loading import load_api
from ...blender.steps import Task, run
from .bases import OperatorMixin, Status
from .common import failures_reported

TICK_SECONDS = 0.01
WORK_SECONDS = 0.04  # of steps on each tick
_STILL_AT_WORK = "Footfall is still at work; wait, or cancel it"
_DRAGGING_OPERATORS = "TRANSFORM_OT", "SCULPT_OT", "PAINT_OT", "MESH_OT"
_LOOKING_EVENTS = "MIDDLEMOUSE", "MOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER", "WINDOW"  # how their types start


@dataclass
class _Running:
    tasks: dict[str, Task] = field(default_factory=dict)  # by the operator that has started each, as "footfall.capture"
    failed: str = ""  # the operator whose work has failed, if that was the latest

    def holding(self) -> list[Task]:
        """Those that may hold parts of the scene."""
        return [task for task in self.tasks.values() if not task.is_over and not task.job]


running = _Running()


class InSteps(OperatorMixin):
    _task: Task[Status] | None = None
    _timer: Timer
    _shown: tuple[str, float] | None = None  # the progress
    _seen: tuple[str, str, int]  # the scene as the last step left it

    async def work(self, context: Context) -> Status:
        raise NotImplementedError

    def execute(self, context: Context) -> Status:
        status = self.begin(context)
        if "RUNNING_MODAL" in status:
            context.window_manager.modal_handler_add(self)
        return status

    def begin(self, context: Context) -> Status:
        """`execute`, for an operator that is modal already."""
        options = self.options
        # Blender's redo panel takes no operator that goes on running.
        from_a_button = options.is_invoke and not (options.is_repeat or options.is_repeat_last)
        steps = self._reported(context, from_a_button)
        if not from_a_button:
            return run(steps)
        self._task = Task(steps)
        self._task.advance(WORK_SECONDS)
        if self._task.is_over:
            return self._task.outcome or {"CANCELLED"}
        running.tasks[self._name()] = self._task
        running.failed = ""
        self._timer = context.window_manager.event_timer_add(TICK_SECONDS, window=context.window)
        self._show(context, self._task)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        task = self._task
        assert task
        if (event.type, event.value) == ("ESC", "PRESS") and not task.is_changing:
            task.stop()
        elif event.type == "TIMER" and not task.is_over:
            self._tick(context, task)
        if not task.is_over:
            passes = task.job or event.value == "RELEASE" or event.type.startswith(_LOOKING_EVENTS)
            return {"PASS_THROUGH"} if passes else {"RUNNING_MODAL"}
        self.cancel(context)
        if task.outcome is None:
            self.report({"INFO"}, "Cancelled")
        elif "CANCELLED" in task.outcome:
            running.failed = self._name()
        return task.outcome or {"CANCELLED"}

    def cancel(self, context: Context) -> None:
        """Blender calls it when the window closes, and for a dialog that is left before any work."""
        task = self._task
        if not task:
            return
        self._task = None
        task.stop()
        running.tasks = {name: other for name, other in running.tasks.items() if other is not task}
        context.window_manager.event_timer_remove(self._timer)
        self._show(context, task)

    async def _reported(self, context: Context, from_a_button: bool) -> Status:
        with failures_reported(self):
            if running.holding():
                raise FootfallError(_STILL_AT_WORK)
            if from_a_button:
                await load_api()
            return await self.work(context)
        return {"CANCELLED"}

    def _tick(self, context: Context, task: Task) -> None:
        if task.job and (running.holding() or _is_dragging(context)):  # no object can be added in a drag or a stroke
            return
        if not (task.job or task.is_changing) and self._seen != _census(context):
            self.report({"WARNING"}, "The scene was changed while Footfall was reading it")
            task.stop()
        task.advance(WORK_SECONDS)
        self._show(context, task)

    def _show(self, context: Context, task: Task) -> None:
        """Its progress: in the sidebar, and while it holds the scene in the status bar too."""
        self._seen = _census(context)
        progress = None if task.is_over else task.progress
        if progress == self._shown and not task.is_over:
            return
        self._shown = progress
        redraw_sidebars(context)
        if not context.window:
            return
        if progress and not task.job:
            label, share = progress
            done = f", {share:.0%}" if share else ""
            context.workspace.status_text_set(
                f"Footfall: {label}{done}{'' if task.is_changing else '     Esc: cancel'}"
            )
            context.window.cursor_set("WAIT")
        elif not running.holding():
            context.workspace.status_text_set(None)
            context.window.cursor_set("DEFAULT")

    def _name(self) -> str:
        return self.bl_idname.lower().replace("_ot_", ".")  # an instance's is FOOTFALL_OT_capture


class WithAWorker(InSteps):
    """One runs at a time."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(_STILL_AT_WORK)
        return not running.tasks


def stop_work() -> None:
    tasks = list(running.tasks.values())
    running.tasks = {}
    for task in tasks:
        task.stop()


def watch_scene() -> None:
    for handlers in _BEFORE_THE_SCENE_GOES:
        handlers.insert(0, _let_go)  # others may read the scene


@atexit.register  # the bpy module hangs at exit while it has a handler
def stop_watching_scene() -> None:
    for handlers in _BEFORE_THE_SCENE_GOES:
        if _let_go in handlers:
            handlers.remove(_let_go)


_BEFORE_THE_SCENE_GOES: list[Any] = [
    getattr(bpy.app.handlers, name) for name in ("undo_pre", "redo_pre", "load_pre", "save_pre")
]


@persistent
def _let_go(*_: object) -> None:
    """A script or another window may undo, load or save at any step. None of those may find the scene half changed."""
    for task in running.holding():
        task.stop()


def redraw_sidebars(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


def _census(context: Context) -> tuple[str, str, int]:
    """It changes if a script or another window deletes an object, or enters another mode or scene."""
    return context.scene.name, context.mode, len(context.scene.objects)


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
