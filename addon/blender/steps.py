"""Long work in short steps, between which Blender can draw.

Such work is a coroutine that awaits what this module offers. No event loop is involved: `run` takes it to its end at
once, for a script, and a `Task` takes it a little further on each tick of a timer, for a window.

- What needs no bpy goes `in_thread`. What needs bpy loops over `in_steps`.
- Work calls `start_changing` before it first changes the scene or a file. Until then it can be cancelled, and from then
  on it runs to its end. So nothing is left half made.
- Between two steps, a script may delete things. Keep data-blocks, which then raise `ReferenceError`, and look up their
  parts anew.
"""

import threading
import time
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Generator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from ...core.base.files import protecting

if TYPE_CHECKING:
    from ...core.jobs.job import Job

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
SomeJob = TypeVar("SomeJob", bound="Job")
Arguments = ParamSpec("Arguments")
Steps = Coroutine["_Step", Any, Outcome]


@dataclass(frozen=True)
class _Step:
    """What the work does next."""

    label: str
    share: float = 0  # of its loop that is done
    work: Callable[[], Any] | None = None  # to be called first; its result is sent back
    job: "Job | None" = None  # to be waited for first
    changes: bool = False
    is_long: bool = False  # so it gets a tick of its own

    def __await__(self) -> Generator["_Step", Any, Any]:
        return (yield self)


class _Cancelled(BaseException):
    """Thrown into the work. As with `KeyboardInterrupt`, only what tidies up is to see it."""


async def pause(label: str) -> None:
    """Before a call of Blender's that takes long, and cannot be divided. The window is drawn first."""
    await _Step(label, is_long=True)


async def in_steps(label: str, items: Collection[Item]) -> AsyncIterator[Item]:
    """The items, with a step for each."""
    for done, item in enumerate(items):
        await _Step(label, done / len(items))
        yield item


async def in_thread(
    label: str, work: Callable[Arguments, Outcome], *arguments: Arguments.args, **keywords: Arguments.kwargs
) -> Outcome:
    """What `work` returns. It must not touch bpy."""
    return await _Step(label, work=partial(work, *arguments, **keywords))


async def started_job(start: Callable[[], SomeJob]) -> SomeJob:
    """`start` writes the job's inputs, and starts its worker."""
    starting = _started(start)
    try:
        return await in_thread("Starting", starting.result)
    except _Cancelled:
        starting.add_done_callback(_cancel_job)
        raise


def _cancel_job(started: Future) -> None:
    if not started.exception():
        started.result().cancel()


async def job_result(job: "Job", read: Callable[[], Outcome]) -> Outcome:
    """`read` waits for the job's worker, and reads what it has left. The user goes on working until then."""
    try:
        await _Step("Starting", job=job)
    except _Cancelled:
        job.cancel()
        raise
    return await in_thread("Reading the result", read)


async def start_changing() -> None:
    """From here on, the work cannot be cancelled."""
    await _Step("Finishing", changes=True)


async def writing(inputs: list[Path], write: Callable[[], Outcome]) -> Outcome:
    """`in_thread`, for work that writes files. It may replace none of `inputs`."""
    await start_changing()
    return await in_thread("Writing", protecting(inputs)(write))


def run(steps: Steps[Outcome]) -> Outcome:
    """All of it, in this thread."""
    resume = partial(steps.send, None)
    while True:
        try:
            step = resume()
        except StopIteration as stop:
            return stop.value
        try:
            resume = partial(steps.send, step.work() if step.work else None)
        except BaseException as error:
            resume = partial(steps.throw, error)


class Blocking(Generic[Arguments, Outcome]):
    """Decorates work that scripts call: a call runs all of it. Other work awaits its `steps` instead."""

    def __init__(self, steps: Callable[Arguments, Steps[Outcome]]) -> None:
        self.steps = steps
        update_wrapper(self, steps)

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Outcome:
        return run(self.steps(*arguments, **keywords))


class Task(Generic[Outcome]):
    """Work under way. What it raises comes out of `advance` or `stop`."""

    def __init__(self, steps: Steps[Outcome]) -> None:
        self.is_over = False
        self.is_changing = False  # see `start_changing`
        self.outcome: Outcome | None = None  # None until the end, and if it was cancelled
        self._steps = steps
        self._step = _Step("Starting")
        self._thread: Future | None = None  # that the step waits for
        self._abandoned = threading.Event()

    @property
    def job(self) -> "Job | None":
        """That it is waiting for. Meanwhile it holds nothing of the scene."""
        return None if self.is_over else self._step.job

    @property
    def progress(self) -> tuple[str, float]:
        """What it is doing, and the share of that which is done."""
        if not self.job:
            return self._step.label, self._step.share
        done, total = self.job.worker.done, self.job.worker.total
        if total == 0:
            return "Starting", 0
        if total == 1:  # the worker counts one video, and not its frames
            return "Looking", done
        return "Solving" if done == total else f"Frame {done} of {total}", done / total

    def advance(self, seconds: float) -> None:
        """By steps for about this long, and by one at least, unless it must wait."""
        end = time.perf_counter() + seconds
        has_moved = False
        while not self.is_over and not (self.job and self.job.worker.running):
            # A thread that has just started may be done in a moment. One that is slow must not hold up each tick.
            if self._thread and wait([self._thread], end - time.perf_counter() if has_moved else 0).not_done:
                return
            self._take_step()
            has_moved = True
            if self._step.is_long or time.perf_counter() >= end:
                return

    def stop(self) -> None:
        """Cancel it, or take it to its end if it has started changing things. A thread ends soon after."""
        while self.is_changing and not self.is_over:
            self._take_step()
        if not self.is_over:
            self.is_over = True
            self._abandoned.set()
            with suppress(_Cancelled):
                self._steps.throw(_Cancelled())

    def _take_step(self) -> None:
        thread = self._thread
        self._thread = None
        try:
            if thread and (error := thread.exception()):
                self._step = self._steps.throw(error)
            else:
                self._step = self._steps.send(thread.result() if thread else None)
        except StopIteration as stop:
            self.is_over = True
            self.outcome = stop.value
            return
        except BaseException:
            self.is_over = True
            raise
        self.is_changing |= self._step.changes
        if self._step.work:
            self._thread = _started(partial(_until, self._abandoned, self._step.work))


def _until(abandoned: threading.Event, work: Callable[[], Outcome]) -> Outcome:
    from ...core.base.cores import stop_requested

    stop_requested.set(abandoned)
    return work()


def _started(work: Callable[[], Any]) -> Future:
    """In a daemon thread, so that Blender can quit while it runs. An executor's would be waited for."""
    future: Future = Future()

    def call() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future
