"""Running a batch."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...base.errors import FootfallError
from ...base.worker import stop_workers
from ...formats.blend import in_blender
from ...formats.export_options import ExportOptions
from ...formats.outputs import check_outputs
from ...networks.downloads import find_models
from .clip import Row, finished_before, run_task
from .report import write_report
from .tasks import RECORDS, plan_tasks

_CONNECT_SECONDS = 10


def run_batch(
    source: Path,
    output: Path,
    formats: list[str],
    options: dict,
    recipe: ExportOptions,
    jobs: int,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Row]:
    """`options` are those of `footfall capture`, by their names, and `recipe` is what they say of the outputs."""
    if not source.is_dir():
        raise FootfallError(f"{source}: no such folder")
    if not (tasks := plan_tasks(source.resolve(), output.resolve(), formats, options)):
        raise FootfallError(f"{source}: it holds no videos and no image sequences")
    with _to_ourselves(output):
        check_outputs([output / f"clip.{ending}" for ending in formats], recipe)
        rows = {task: row for task in tasks if (row := finished_before(task))}
        if waiting := [task for task in tasks if task not in rows]:
            if recipe.rig:
                in_blender("check", recipe.rig, rig=recipe.rig, armature=recipe.armature, mapping=recipe.mapping)
            if not scheduler and options.get("engine") != "motion":
                find_models(options.get("models"))  # fetched once, and not by each worker
        with _executor(jobs, scheduler if waiting else None) as executor:
            futures = {executor.submit(run_task, task): task for task in waiting}
            progress(len(rows), len(tasks))
            for future in as_completed(futures):
                task, error = futures[future], "cancelled" if future.cancelled() else future.exception()
                rows[task] = Row(task.clip, "failed", error=f"its worker failed: {error}") if error else future.result()
                progress(len(rows), len(tasks))
        write_report([rows[task] for task in tasks], output)
    return [rows[task] for task in tasks]


@contextmanager
def _to_ourselves(output: Path) -> Iterator[None]:
    try:
        (output / RECORDS).mkdir(parents=True, exist_ok=True)
        lock = FileLock(output / RECORDS / "lock").acquire(timeout=0)
    except Timeout as error:
        raise FootfallError(f"{output}: another batch is writing into it") from error
    except OSError as error:
        raise FootfallError(f"{output}: cannot be written ({error.strerror})") from error
    with lock:
        yield


@contextmanager
def _executor(jobs: int, scheduler: str | None) -> Iterator[Executor]:
    if scheduler is None:
        pool = ThreadPoolExecutor(jobs)
        try:
            yield pool
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            stop_workers()
            raise
        pool.shutdown()
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ImportError as error:
        raise FootfallError("--scheduler needs Dask; install Footfall with the extra [dask]") from error
    except (OSError, ValueError) as error:
        raise FootfallError(f"{scheduler}: no Dask scheduler answers there ({error})") from error
    with client:
        yield client.get_executor(pure=False)
