"""Sharing work among all the cores that the process may use. No result depends on how many those are."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from math import ceil
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from .cores import CORES, Task, raise_if_stopped

Item = TypeVar("Item")
Result = TypeVar("Result")

# For small matrices, whose BLAS threads only wait on each other.
single_threaded_blas = threadpool_limits.wrap(limits=1)


def in_order(work: Callable[[Item], Result], items: Iterable[Item], at_once: int = CORES + 1) -> Iterator[Result]:
    """The work on each item of a stream. An item is drawn only after the result `at_once` before it has been used."""
    waiting: deque[Task[Result]] = deque()
    untried: deque[Task[Result]] = deque()  # those of them that this thread may yet do itself

    def next_result() -> Result:
        while untried and (untried[0] is waiting[0] or not waiting[0].done):
            untried.popleft().run_here_unless_started()
        return waiting.popleft().result()

    try:
        for item in items:
            waiting.append(Task(partial(work, item)))
            untried.append(waiting[-1])
            if len(waiting) == at_once:
                yield next_result()
        while waiting:
            yield next_result()
    finally:
        for task in waiting:
            task.withdraw()


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], at_once: int | None = None) -> list[Result]:
    """`at_once` is a limit for work that holds much memory."""
    if len(items) == 1:
        raise_if_stopped()
        return [work(items[0])]
    if at_once is None or at_once >= len(items):
        return list(in_order(work, items, len(items)))
    remaining = enumerate(items)  # each lane takes the next from here

    def lane(_: int) -> dict[int, Result]:
        try:
            return {index: work(item) for index, item in remaining}
        finally:
            deque(remaining, maxlen=0)  # after a failure, the other lanes start nothing more

    results = {index: result for done in in_threads(lane, range(at_once)) for index, result in done.items()}
    return [results[index] for index in range(len(items))]


def read_ahead(items: Iterator[Item], count: int) -> Iterator[Item]:
    """The same items. If a core is idle, it draws the next `count` while those before them are used."""

    def draw() -> list[Item]:
        return list(islice(items, count))

    task = Task(draw)
    try:
        while drawn := deque(task.result()):
            task = Task(draw)
            while drawn:
                yield drawn.popleft()
    finally:
        if not task.withdraw():
            task.wait()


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
