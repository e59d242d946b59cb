"""Where a batch's clips are captured: in threads of this process, each with a worker, or on Dask's workers."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from ...base.errors import FootfallError
from ...base.version import VERSION
from ...base.worker import stop_workers

_CONNECT_SECONDS = 10
_WATCH_SECONDS = 2  # between two looks at whether Dask has a worker

_log = logging.getLogger(__name__)


@contextmanager
def local_executor(jobs: int) -> Iterator[Executor]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield pool
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        stop_workers()
        raise
    pool.shutdown()


@contextmanager
def dask_executor(scheduler: str, tell: Callable[[str], object]) -> Iterator[Executor]:
    try:
        from distributed import Client

        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ImportError as error:
        raise FootfallError("--scheduler needs Dask; install Footfall with the extra [dask]") from error
    except (OSError, ValueError) as error:
        raise FootfallError(f"{scheduler}: no Dask scheduler answers there ({error})") from error
    finished = threading.Event()
    with client:
        threading.Thread(target=_watch_workers, args=(client, scheduler, tell, finished), daemon=True).start()
        try:
            yield client.get_executor(pure=False)
        finally:
            finished.set()


def _watch_workers(client: Any, scheduler: str, tell: Callable[[str], object], finished: threading.Event) -> None:
    """Say so each time that the scheduler is left without a worker."""
    needs = f"Python {sys.version_info.major}.{sys.version_info.minor} and Footfall {VERSION}, as here"
    had_workers = True
    while not finished.is_set():
        try:
            has_workers = bool(client.nthreads())
        except Exception as error:  # Dask has many for a connection that has closed; the clips report that themselves
            _log.debug("the scheduler cannot be asked for its workers: %r", error)
            return
        if had_workers and not has_workers:
            tell(f"{scheduler} has no worker; waiting for `dask worker {scheduler}` on a machine with {needs}")
        had_workers = has_workers
        finished.wait(_WATCH_SECONDS)
