"""A clip's row of the report, and the record that keeps it. That is written last, so a clip that has one is whole."""

import json
import logging
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from ...base.errors import FootfallError
from ...base.files import write_bytes
from ...formats.takefile import read_take
from .tasks import Task

_VERSION = 2  # those of Footfall 0.2.0 state none, and have no ledger

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """What the report says of one clip."""

    clip: str
    status: Literal["done", "skipped", "failed"]
    people: int | None = None
    names: str = ""
    frames: int | None = None
    engine: str = ""
    confidence: float | None = None
    seconds: float | None = None
    error: str = ""
    remarks: str = ""
    log: str = ""  # of a clip that failed: its path in the output
    outputs: list[str] = field(default_factory=list)  # their file names
    thumbnail: str = ""  # a JPEG in Base64


def write_record(task: Task, row: Row, signature: str) -> None:
    write_bytes(task.record, json.dumps({"version": _VERSION, "signature": signature, "row": asdict(row)}).encode())


def finished_before(task: Task) -> Row | None:
    """Unless its footage or settings have changed, or an output has gone."""
    try:
        record = json.loads(task.record.read_bytes())
        row = Row(**record["row"])
        outputs = [task.outputs[0].with_name(name) for name in row.outputs]
        if "version" not in record:
            row = _migrate(task, row, record["signature"], outputs)
        if record["signature"] != task.signature:
            _log.info("%s: its footage or its options have changed", task.clip)
        elif all(path.stat().st_size for path in outputs):
            return replace(row, status="skipped")
    except (FootfallError, OSError, ValueError, TypeError, KeyError) as error:
        _log.debug("%s is not finished: %r", task.clip, error)
    return None


def _migrate(task: Task, row: Row, signature: str, outputs: list[Path]) -> Row:
    """Enter the outputs of a version 1 record in the ledger, if they are this clip's and have not been changed."""
    present = [path for path in outputs if path.is_file()]
    if not _is_same_clip(task, signature, outputs, present):
        _log.info("%s: its old record may be of another clip of that name", task.clip)
        return row
    recorded = task.record.stat().st_mtime_ns
    for path in present:
        if path.stat().st_mtime_ns <= recorded:
            task.ledger.enter(path, path.read_bytes())
    migrated = replace(row, thumbnail="")  # it showed the whole picture, with anybody in it
    write_record(task, migrated, signature)
    return migrated


def _is_same_clip(task: Task, signature: str, outputs: list[Path], present: list[Path]) -> bool:
    """Version 1 names its footage only within the signature, and in any take that it wrote."""
    cameras_only = tuple(option for option in task.options if option[0] == "camera")
    for options in (task.options, cameras_only, ()):
        for paths in (task.outputs, tuple(outputs)):
            if replace(task, options=options, outputs=paths).signature == signature:
                return True
    return any(read_take(path).clip.path == task.files[0] for path in present if path.suffix == ".take")
