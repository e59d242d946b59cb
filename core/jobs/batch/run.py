"""Running a batch."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...base.cores import CORES
from ...base.errors import FootfallError
from ...base.files import check_folder, refusing_os_errors
from ...base.privacy import without_folders
from ...formats.blend import check_character, in_blender
from ...formats.export_options import ExportOptions
from ...formats.outputs import Outputs, check_format
from ...networks.downloads import find_models
from .clip import run_task
from .executors import dask_executor, local_executor
from .ledger import RECORDS
from .records import Row, finished_before
from .report import write_report
from .tasks import Task, plan_tasks

_CORES_ON_DASK = 2  # for each clip; its workers run one for each of their threads


@dataclass(frozen=True)
class Batch:
    source: Path
    output: Path
    formats: list[str]  # endings without their dot
    options: dict[str, Any]  # those of `footfall capture`, by their names
    export_options: ExportOptions  # what `options` say of the outputs
    jobs: int  # clips at once, on this machine
    scheduler: str | None = None  # Dask's address
    with_views: bool = False  # `a.b.mp4` is a further view of `a.mp4`
    with_view_cameras: bool = False  # and has the camera that lies beside it


def run_batch(
    batch: Batch, progress: Callable[[int, int], object], tell: Callable[[str], object]
) -> tuple[list[Row], Path]:
    """A row for each clip, and the report's page. `tell` gets each line that the user should see meanwhile."""
    if not batch.source.is_dir():
        raise FootfallError(f"{batch.source}: no such folder")
    tasks = plan_tasks(
        batch.source.resolve(),
        batch.output.resolve(),
        batch.formats,
        batch.options,
        with_views=batch.with_views,
        with_view_cameras=batch.with_view_cameras,
    )
    if not tasks:
        raise FootfallError(f"{batch.source}: it holds no videos and no image sequences")
    with _locked(batch.output):
        _check_outputs(batch)
        rows = {task: row for task in tasks if (row := finished_before(task))}
        progress(len(rows), len(tasks))
        if waiting := [task for task in tasks if task not in rows]:
            _prepare(batch)
            cores = _cores_for_each(batch, len(waiting))
            with dask_executor(batch.scheduler, tell) if batch.scheduler else local_executor(batch.jobs) as executor:
                futures = {executor.submit(run_task, task, cores): task for task in waiting}
                for future in as_completed(futures):
                    rows[futures[future]] = _row_of(future, futures[future])
                    progress(len(rows), len(tasks))
        ordered = [_shareable(rows[task], batch) for task in tasks]
        return ordered, write_report(ordered, batch.output, tell)


def _cores_for_each(batch: Batch, clips: int) -> int:
    """Twice a clip's share, as no capture keeps all of its cores busy. More would only take memory."""
    return _CORES_ON_DASK if batch.scheduler else max(2 * CORES // min(batch.jobs, clips), 1)


@contextmanager
def _locked(output: Path) -> Iterator[None]:
    with refusing_os_errors(output):
        (output / RECORDS).mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(output / RECORDS / "lock").acquire(timeout=0)
        except Timeout as error:
            raise FootfallError(f"{output}: another batch is writing into it") from error
    with lock:
        yield


def _check_outputs(batch: Batch) -> None:
    """Refuse once what would fail every clip."""
    if batch.export_options.rig:
        check_character(batch.export_options.rig)
    outputs = Outputs([batch.output / f"clip.{ending}" for ending in batch.formats], batch.export_options)
    for path in outputs.paths:
        check_format(path, outputs)
    check_folder(batch.output / "report.html")


def _prepare(batch: Batch) -> None:
    """Do once what each clip would otherwise do, or fail at."""
    export = batch.export_options
    if export.rig:
        in_blender("check", export.rig, rig=export.rig, armature=export.armature, mapping=export.mapping)
    if not batch.scheduler and batch.options.get("engine") != "motion":
        find_models(batch.options.get("models"))


def _row_of(future: "Future[Row]", task: Task) -> Row:
    error = "cancelled" if future.cancelled() else future.exception()
    return Row(task.clip, "failed", error=f"its worker failed: {error}") if error else future.result()


def _shareable(row: Row, batch: Batch) -> Row:
    """Without absolute paths."""
    folders = [batch.source.resolve(), batch.output.resolve()]
    folders += [value.absolute().parent for value in batch.options.values() if isinstance(value, Path)]
    return replace(row, error=without_folders(row.error, folders), remarks=without_folders(row.remarks, folders))
