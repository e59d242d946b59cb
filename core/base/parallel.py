"""Sharing work along time among threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise, repeat
from math import ceil
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4  # each holds a window's matrices

# For small matrices, whose BLAS threads only wait on each other.
single_threaded_blas = threadpool_limits.wrap(limits=1)


def windows(count: int, longest: int, margin: int) -> list[tuple[slice, slice]]:
    """Cut `count` samples into equal parts: each with its margins, and bare.

    The cuts do not depend on the machine. Their number suits two threads.
    """
    parts = 2 * ceil(count / (2 * longest)) if count > longest else 1
    edges = pairwise(np.linspace(0, count, parts + 1).astype(int).tolist())
    return [(slice(max(start - margin, 0), stop + margin), slice(start, stop)) for start, stop in edges]


def over_windows(work: Callable[[slice], Result], count: int, longest: int, margin: int) -> list[tuple[slice, Result]]:
    """Each bare part, and the work on it with its margins."""
    wide, bare = zip(*windows(count, longest, margin))
    return list(zip(bare, in_threads(work, wide)))


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    if len(items) == 1:
        return [work(items[0])]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(work, items))


def in_order(work: Callable[[Item], Result], items: Iterable[Item], at_once: int, threads: int = 2) -> Iterator[Result]:
    """The work on each item of a stream. An item is drawn only after the result `at_once` before it has been used."""
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) == at_once:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def read_ahead(items: Iterator[Item], count: int) -> Iterator[Item]:
    """The same items, none of which is None, drawn in another thread before they are asked for."""
    for item in in_order(lambda _: next(items, None), repeat(0), count, threads=1):
        if item is None:
            return
        yield item
