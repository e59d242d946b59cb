"""Sharing work among all the cores that the process may use. No result depends on how many those are."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from itertools import pairwise
from math import ceil
from typing import Generic, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Once this event is set, shared work raises `CancelledError` before its next item.
stop_requested: ContextVar[threading.Event | None] = ContextVar("stop_requested", default=None)

# For small matrices, whose BLAS threads only wait on each other.
single_threaded_blas = threadpool_limits.wrap(limits=1)

_pool = ThreadPoolExecutor(CORES, "footfall")  # all shared work goes through it, so nesting adds no threads


class _Task(Generic[Result]):
    """It is done by an idle thread of the pool, or else by whoever waits for it. So nested work cannot deadlock."""

    def __init__(self, work: Callable[[Item], Result], item: Item) -> None:
        def run() -> Result:
            raise_if_stopped()
            return work(item)

        self._run = run
        self.future = _pool.submit(copy_context().run, run)

    def run_here_unless_started(self) -> None:
        if self.future.cancel():
            self.future = Future()
            self.future.set_result(self._run())


def raise_if_stopped() -> None:
    if (stop := stop_requested.get()) and stop.is_set():
        raise CancelledError


def in_order(work: Callable[[Item], Result], items: Iterable[Item], at_once: int = CORES + 1) -> Iterator[Result]:
    """The work on each item of a stream. An item is drawn only after the result `at_once` before it has been used."""
    waiting: deque[_Task[Result]] = deque()
    offered: deque[_Task[Result]] = deque()  # those of them that the pool may not have started

    def next_result() -> Result:
        while offered and not waiting[0].future.done():
            offered.popleft().run_here_unless_started()
        if offered and offered[0] is waiting[0]:
            offered.popleft()
        return waiting.popleft().future.result()

    try:
        for item in items:
            waiting.append(_Task(work, item))
            offered.append(waiting[-1])
            if len(waiting) == at_once:
                yield next_result()
        while waiting:
            yield next_result()
    finally:
        for task in waiting:
            task.future.cancel()


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) == 1:
        raise_if_stopped()
        return [work(items[0])]
    return list(in_order(work, items, len(items)))


def read_ahead(items: Iterator[Item], count: int) -> Iterator[Item]:
    """The same items, none of which is None, drawn in a thread of their own before they are asked for."""
    context = copy_context()
    reader = ThreadPoolExecutor(1, "footfall-reader")

    def draw() -> Future[Item | None]:
        return reader.submit(context.run, next, items, None)

    try:
        waiting = deque(draw() for _ in range(count))
        while (item := waiting.popleft().result()) is not None:
            raise_if_stopped()
            waiting.append(draw())
            yield item
    finally:
        reader.shutdown(cancel_futures=True)


def windows(count: int, longest: int, margin: int) -> list[tuple[slice, slice]]:
    """Cut `count` samples into equal parts: each with its margins, and bare.

    The cuts do not depend on the machine. Their number is even, which suits most.
    """
    parts = 2 * ceil(count / (2 * longest)) if count > longest else 1
    edges = pairwise(np.linspace(0, count, parts + 1).astype(int).tolist())
    return [(slice(max(start - margin, 0), stop + margin), slice(start, stop)) for start, stop in edges]


def over_windows(work: Callable[[slice], Result], count: int, longest: int, margin: int) -> list[tuple[slice, Result]]:
    """Each bare part, and the work on it with its margins."""
    wide, bare = zip(*windows(count, longest, margin))
    return list(zip(bare, in_threads(work, wide)))
