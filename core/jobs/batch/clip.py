"""One clip of a batch. Its record is written last, so a clip that has one is whole."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from ...base.errors import FootfallError
from ...base.files import remove_leftovers, replacing
from ...base.worker import Worker
from .tasks import Task


@dataclass(frozen=True)
class Row:
    """Of the report."""

    clip: str
    status: str  # done, skipped or failed
    people: int | None = None
    names: str = ""
    frames: int | None = None
    engine: str = ""
    confidence: float | None = None
    seconds: float | None = None
    error: str = ""
    remarks: str = ""
    outputs: list[str] = field(default_factory=list)
    thumbnail: str = ""  # a JPEG in Base64


def finished_before(task: Task) -> Row | None:
    """Unless its footage or settings have changed, or an output has gone."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        record = json.loads(task.record.read_bytes())
        row = Row(**record["row"])
        if record["signature"] == task.signature and all(
            task.outputs[0].with_name(name).stat().st_size for name in row.outputs
        ):
            return replace(row, status="skipped")
    return None


def run_task(task: Task) -> Row:
    """In a process of its own, so that even a crash fails only this clip."""
    started, summary = time.perf_counter(), task.record.with_suffix(".summary")
    try:
        task.record.unlink(missing_ok=True)
        task.outputs[0].parent.mkdir(parents=True, exist_ok=True)
        for path in task.outputs:
            remove_leftovers(path)
        Worker("core.cli.main", ["capture", *task.arguments, f"--summary={summary}"]).wait()
        row = Row(
            task.clip, "done", seconds=round(time.perf_counter() - started, 1), **json.loads(summary.read_bytes())
        )
        with replacing(task.record) as scratch:
            scratch.write_text(json.dumps({"signature": task.signature, "row": asdict(row)}))
        summary.unlink()
    except (FootfallError, OSError) as error:
        return Row(task.clip, "failed", seconds=round(time.perf_counter() - started, 1), error=str(error))
    return row
