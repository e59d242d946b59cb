"""Sharing long work among processes. Threads alone stop gaining at a few cores, as they share the interpreter's lock.

`multiprocessing` will not do: it runs the user's script again in each process, and Blender's does not start at all.
"""

import pickle
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from operator import call
from pathlib import Path
from typing import TypeVar

from .cores import CORES
from .errors import FootfallError
from .files import refusing_os_errors
from .parallel import in_threads
from .worker import Worker, report_progress, report_refusal

Item = TypeVar("Item")
Result = TypeVar("Result")
Advance = Callable[[float], None]  # is told how much more has been done

_JOB = "job"  # the file of the work and its items, in a private folder that lasts as long as the work
_POLL_SECONDS = 0.05
_PROGRESS_UNIT = 1e-3  # as a worker's messages hold whole numbers


def in_processes(
    work: Callable[[Item, Advance], Result], items: Sequence[Item], at_once: int, advance: Advance
) -> list[Result]:
    """This process and up to `at_once - 1` others each take the next item. The work and its results are pickled.

    Results wait in files even if this process works alone. In memory they would fragment its heap, more with each item.
    """
    if not __name__.startswith("footfall."):  # workers know the package by that name alone
        return in_threads(lambda item: work(item, advance), items, at_once)
    with refusing_os_errors(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix="footfall-") as name:
        folder = Path(name)
        (folder / _JOB).write_bytes(pickle.dumps((work, items)))
        here = partial(_work_through, work, items, folder, advance)
        elsewhere = partial(_run_worker, folder, len(items), max(CORES // at_once, 1), advance)
        workers: list[Worker] = []
        try:
            in_threads(call, [here, *[partial(elsewhere, workers)] * (at_once - 1)])
        finally:
            for worker in workers:
                worker.stop()
        return [pickle.loads((folder / str(index) / "result").read_bytes()) for index in range(len(items))]


def main(arguments: list[str]) -> int:
    """What a worker runs."""
    folder = Path(arguments[0])
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        report_progress(round(done / _PROGRESS_UNIT), 0)

    try:
        work, items = pickle.loads((folder / _JOB).read_bytes())
        _work_through(work, items, folder, advance)
    except FootfallError as error:
        return report_refusal(error)
    except (KeyboardInterrupt, BrokenPipeError):  # its parent has been killed, and cannot tidy up
        shutil.rmtree(folder, ignore_errors=True)
        return 1
    return 0


def _work_through(
    work: Callable[[Item, Advance], Result], items: Sequence[Item], folder: Path, advance: Advance
) -> None:
    """An item is claimed by making its folder, which only one process can."""
    for index, item in enumerate(items):
        own = folder / str(index)
        try:
            own.mkdir()
        except FileExistsError:
            continue
        (own / "result").write_bytes(pickle.dumps(work(item, advance)))


def _run_worker(folder: Path, count: int, cores: int, advance: Advance, started: list[Worker]) -> None:
    """This task holds a core for its worker, so none is started while all cores are busy."""
    if (folder / str(count - 1)).exists():
        return
    worker = Worker("core.base.processes", [str(folder)], cores=cores)
    started.append(worker)
    reported = 0
    while worker.running:
        time.sleep(_POLL_SECONDS)
        done = worker.done
        advance((done - reported) * _PROGRESS_UNIT)
        reported = done
    worker.wait()
