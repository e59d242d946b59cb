"""Reporting on work that many threads do, from the thread that asked for it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from .cores import raise_if_stopped, stop_requested

Result = TypeVar("Result")
Progress = Callable[[int, int], object]  # frames done, and frames in all
_REPORT_STEP = 0.1  # seconds


class Meter:
    """Counts frames, for any thread. More may be expected while the work goes on."""

    def __init__(self) -> None:
        self.done = 0.0
        self.expected = 0.0
        self._lock = threading.Lock()

    def expect(self, frames: float) -> None:
        with self._lock:
            self.expected += frames

    def advance(self, frames: float) -> None:
        raise_if_stopped()
        with self._lock:
            self.done += frames


def with_progress(work: Callable[[Meter], Result], progress: Progress) -> Result:
    """Run `work` in another thread, and call `progress` in this one. If that raises, or on Ctrl+C, the work stops."""
    meter = Meter()
    stop = threading.Event()
    context = copy_context()
    context.run(stop_requested.set, stop)
    worker = ThreadPoolExecutor(1, "footfall-work")
    try:
        future = worker.submit(context.run, work, meter)
        while not wait([future], _REPORT_STEP).done:
            raise_if_stopped()
            if total := round(meter.expected):
                progress(min(round(meter.done), total), total)
        result = future.result()
    finally:
        stop.set()
        worker.shutdown(wait=False)
    total = max(round(meter.expected), 1)
    progress(total, total)
    return result
