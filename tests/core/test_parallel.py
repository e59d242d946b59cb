"""Sharing work among threads."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from contextvars import copy_context
from itertools import count
from operator import neg

import pytest
from hypothesis import given, strategies

from footfall.core.base.cores import CORES, stop_requested
from footfall.core.base.parallel import in_order, in_threads, read_ahead


@given(strategies.lists(strategies.lists(strategies.integers(), max_size=9), max_size=9))
def test_nested_work_keeps_its_order(rows):
    def negated(row):
        return in_threads(neg, list(read_ahead(iter(row), 2)))

    assert in_threads(negated, rows) == in_threads(negated, rows, 2) == [[-number for number in row] for row in rows]


@pytest.mark.parametrize("at_once", [None, 1, 2])
def test_no_more_items_are_under_way_than_there_are_cores_or_than_are_allowed(at_once):
    under_way = []
    counts = []

    def work(item):
        under_way.append(item)
        time.sleep(0.002)
        counts.append(len(under_way))
        under_way.remove(item)

    in_threads(work, range(40), at_once)
    assert len(counts) == 40 and max(counts) <= min(at_once or CORES, CORES)


@pytest.mark.skipif(CORES < 2, reason="it needs two cores")
def test_items_are_worked_on_at_the_same_time():
    both = threading.Barrier(2, timeout=30)
    assert sorted(in_threads(lambda _: both.wait(), "ab")) == [0, 1]


@given(strategies.integers(1, 6))
def test_an_item_is_drawn_a_fixed_number_of_results_ahead(at_once):
    used = []
    for known in in_order(lambda known: known, (len(used) for _ in range(12)), at_once):
        used.append(known)
    assert used == [max(index + 1 - at_once, 0) for index in range(12)]


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        in_threads(lambda number: 1 / number, [3, 2, 1, 0, 1])
    with pytest.raises(ZeroDivisionError):
        list(read_ahead((1 / number for number in [3, 2, 1, 0, 1]), 2))


@pytest.mark.parametrize("stream", [lambda: in_order(abs, count(1)), lambda: read_ahead(count(1), 3)])
def test_endless_work_ends_when_a_stop_is_requested(stream):
    def run():
        stop = threading.Event()
        stop_requested.set(stop)
        for number in stream():
            if number == 5:
                stop.set()

    with pytest.raises(CancelledError):
        copy_context().run(run)


def test_a_number_of_cores_that_is_none_is_refused():
    command = [sys.executable, "-m", "footfall.core", "solve", "a.take", "-o", "a.bvh"]
    result = subprocess.run(command, env=os.environ | {"FOOTFALL_CORES": "all"}, capture_output=True, text=True)
    assert result.returncode == 1 and "FOOTFALL_CORES must be a number of cores" in result.stderr
