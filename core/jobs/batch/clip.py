"""Capturing one clip of a batch."""

import json
import logging
import time
from dataclasses import replace

from ...base.cores import CORES
from ...base.errors import FootfallError
from ...base.worker import Worker
from .records import Row, write_record
from .tasks import Task

_log = logging.getLogger(__name__)


def run_task(task: Task, most_cores: int) -> Row:
    """In a process of its own, so that even a crash fails only this clip."""
    started = time.perf_counter()
    try:
        signature = task.signature  # of the inputs as they are before the work
        row = replace(_capture(task, min(most_cores, CORES)), seconds=_seconds_since(started))
        write_record(task, row, signature)
        task.log.unlink(missing_ok=True)
    except (FootfallError, OSError) as error:
        _log.debug("%s failed", task.clip, exc_info=True)
        log = task.log.relative_to(task.folder).as_posix() if task.log.exists() else ""
        return Row(task.clip, "failed", seconds=_seconds_since(started), error=str(error), log=log)
    return row


def _capture(task: Task, cores: int) -> Row:
    summary = task.record.with_suffix(".summary.json")
    task.outputs[0].parent.mkdir(parents=True, exist_ok=True)
    arguments = ["capture", *task.arguments, f"--summary={summary}", f"--batch-folder={task.folder}"]
    try:
        Worker("core.cli.main", arguments, log=task.log, cores=cores).wait()
        return Row(task.clip, "done", **json.loads(summary.read_bytes()))
    finally:
        summary.unlink(missing_ok=True)


def _seconds_since(started: float) -> float:
    return round(time.perf_counter() - started, 1)
