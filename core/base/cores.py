"""Keeping as many threads at work as the process has cores, and no more.

More would fight over the interpreter's lock and the processor's caches. So a task is only *offered*: it gets a thread
when a core is idle, and otherwise whoever needs its result does it. Tasks may offer tasks, and wait for them.
"""

import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextvars import ContextVar, copy_context
from typing import Generic, TypeVar

from .errors import FootfallError

Result = TypeVar("Result")

CORES_VARIABLE = "FOOTFALL_CORES"  # set by the user, or by a worker's parent
_NAMED = os.environ.get(CORES_VARIABLE, "").strip()
_IS_A_COUNT = bool(re.fullmatch(r"[1-9][0-9]{0,3}", _NAMED))
_ALLOWED = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
CORES = int(_NAMED) if _IS_A_COUNT else _ALLOWED
_MOST_THREADS = 16 * CORES  # with those that wait for others

# Once this event is set, shared work raises `CancelledError` before its next task.
stop_requested: ContextVar[threading.Event | None] = ContextVar("stop_requested", default=None)


def check_named_cores() -> None:
    if _NAMED and not _IS_A_COUNT:
        raise FootfallError(f"{CORES_VARIABLE} must be a number of cores, such as 4; not {_NAMED!r}")


def raise_if_stopped() -> None:
    if (stop := stop_requested.get()) and stop.is_set():
        raise CancelledError


class Task(Generic[Result]):
    """It is offered at once. End it with `result` or `withdraw`."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._context = copy_context()
        self._future: Future[Result] = Future()
        _cores.offer(self)

    @property
    def done(self) -> bool:
        return self._future.done()

    def run_here_unless_started(self) -> None:
        if _cores.take_back(self):
            self.run()

    def result(self) -> Result:
        self.run_here_unless_started()
        self.wait()
        return self._future.result()

    def withdraw(self) -> bool:
        """Whether it had not started, and now never will."""
        return _cores.take_back(self)

    def wait(self) -> None:
        """For one that has started. This thread's core goes to another task meanwhile."""
        if not self.done:
            _cores.count_busy(-1)
            try:
                wait([self._future])
            finally:
                _cores.count_busy(+1)

    def run(self) -> None:
        try:
            self._context.run(raise_if_stopped)
            self._future.set_result(self._context.run(self._work))
        except BaseException as error:
            self._future.set_exception(error)
            if not isinstance(error, Exception):  # such as Ctrl+C, which must not wait for its turn
                raise


class _Cores:
    def __init__(self) -> None:
        self._lock = threading.RLock()  # a generator that is garbage may withdraw its tasks at any moment
        self._busy = 1  # the thread that offers the first task
        self._offered: dict[Task, None] = {}  # the oldest first, which are the largest
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "footfall")

    def offer(self, task: Task) -> None:
        with self._lock:
            self._offered[task] = None
            self._fill_idle_cores()

    def take_back(self, task: Task) -> bool:
        with self._lock:
            return self._offered.pop(task, True) is None

    def count_busy(self, change: int) -> None:
        with self._lock:
            self._busy += change
            self._fill_idle_cores()

    def _fill_idle_cores(self) -> None:
        """The caller holds the lock."""
        while self._busy < CORES and (task := self._oldest()):
            self._busy += 1
            self._threads.submit(self._work, task)

    def _oldest(self) -> Task | None:
        task = next(iter(self._offered), None)
        return task if task and self.take_back(task) else None

    def _work(self, task: Task | None) -> None:
        """This task, and then others for as long as this thread is not one too many."""
        try:
            while task:
                task.run()
                with self._lock:
                    task = self._oldest() if self._busy <= CORES else None
        finally:
            self.count_busy(-1)


_cores = _Cores()
if hasattr(os, "register_at_fork"):  # a forked process has none of its parent's threads
    os.register_at_fork(after_in_child=_cores.__init__)  # type: ignore[misc]
