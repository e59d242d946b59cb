"""A worker's messages, its log and its end, with stand-ins for the work."""

import logging
import platform
import shutil
import subprocess
import sys
import time

import bpy
import pytest

from footfall.core.base import worker as workers
from footfall.core.base.errors import FootfallError
from footfall.core.base.version import VERSION
from footfall.core.base.worker import Worker
from footfall.core.jobs.job import CaptureJob
from support import ROOT, SAMPLE

IMITATIONS = [
    "progress report.mp4",
    "progress 7 9",
    "remark on this",
    "footfall: no",
    '["progress", 7, 9]',
    'two\n["refusal", "lines"]',
    "Übung 散歩",
]
STAND_IN = """
import logging, os, sys, time
from .core.base.errors import FootfallError
from .core.base.worker import report_progress, report_refusal, report_remark

def main(arguments):
    exec(arguments[0])
    return 0
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a worker on a line of Python, in a copy of the package's lowest layer."""
    package = tmp_path / "any name"
    shutil.copytree(ROOT / "core/base", package / "core/base")
    (package / "__init__.py").touch()
    (package / "stand_in.py").write_text(STAND_IN)
    monkeypatch.setattr(workers, "_MAIN", package / "core/base/worker_main.py")
    return lambda code, *arguments, log=None: Worker("stand_in", [code, *arguments], log=log)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_printed_text_cannot_imitate_a_message(start):
    code = """
report_progress(1, 2)
for text in arguments[1:]:
    print(text)
    print(text, file=sys.stderr)
    os.write(1, text.encode() + b"\\xff\\n")
    report_remark(text)
"""
    worker = start(code, *IMITATIONS)
    worker.wait()
    assert (worker.done, worker.total, worker.remarks) == (1, 2, IMITATIONS)


def test_the_log_has_the_versions_the_output_and_the_cause(start, tmp_path):
    code = """
print("printed")
os.write(2, b"from a library\\n")
logging.getLogger("footfall.core.any").debug("decided %d", 6 * 7)
try:
    raise FootfallError("a.mp4: no good") from KeyError("the" + "cause")
except FootfallError as error:
    sys.exit(report_refusal(error))
"""
    log = tmp_path / "new folder/a.log"
    with pytest.raises(FootfallError, match="^a.mp4: no good$"):
        start(code, log=log).wait()
    lines = log.read_text().splitlines()
    python, blender = f"Python {platform.python_version()}", f"Blender {bpy.app.version_string}"
    assert lines[:4] == [f"Footfall {VERSION}", platform.platform(), python, blender]
    assert {"printed", "from a library", "KeyError: 'thecause'", "Traceback (most recent call last):"} <= set(lines)
    assert any(line.endswith("DEBUG footfall.core.any: decided 42") for line in lines)
    assert lines[-1] == "The worker ended: exit status 1"


@pytest.mark.parametrize(
    ("code", "cause", "logged"),
    [
        ("raise KeyError(6 * 7)", "exit status 1: KeyError: 42", "Traceback"),
        ("raise RuntimeError('one\\ntwo')", "exit status 1: RuntimeError: one two", "Traceback"),
        ("print('last', 'words'); os.abort()", "signal 6: last words", "stand_in.py"),
    ],
)
def test_a_crash_is_one_line_that_leads_to_the_stack(start, tmp_path, code, cause, logged):
    log = tmp_path / "a.log"
    with pytest.raises(FootfallError) as refusal:
        start(code, log=log).wait()
    assert str(refusal.value) == f"the worker process stopped unexpectedly ({cause}); see {log}"
    assert logged in log.read_text()


def test_wrong_arguments_are_a_refusal():
    with pytest.raises(FootfallError, match="^argument COMMAND: invalid choice"):
        Worker("core.cli.main", ["dance"]).wait()


@pytest.mark.parametrize("log", [SAMPLE / "below a file.log", ROOT / "tests"])
def test_without_a_log_file_the_work_is_done_and_logging_has_the_output(start, caplog, log):
    with caplog.at_level(logging.DEBUG, "footfall"):
        start("print(6 * 7)", log=log).wait()
    assert "stand_in: 42" in caplog.messages
    assert "cannot be written" in caplog.text


def test_a_stopped_worker_is_gone_and_its_log_says_why(start, tmp_path):
    worker = start("report_progress(1, 2); time.sleep(600)", log=tmp_path / "a.log")
    wait_until(lambda: worker.done)
    worker.stop()
    worker.stop()
    assert not worker.running
    assert (tmp_path / "a.log").read_text().endswith("\nThe worker ended: stopped by its parent\n")


def test_a_worker_ends_when_its_parent_does(start):
    worker = start("report_progress(1, 2); time.sleep(600)")
    wait_until(lambda: worker.done)
    worker.process.stdin.close()
    wait_until(lambda: not worker.running)
    assert worker.process.wait() == 1


def test_outside_a_worker_progress_is_plain_lines():
    script = "from footfall.core.base.worker import report_progress; report_progress(3, 114)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "progress 3 114\n"


def test_a_job_captures_a_clip_named_like_progress_and_logs_it(tmp_path, monkeypatch):
    monkeypatch.setattr("footfall.core.jobs.job.last_log", lambda: tmp_path / "last.log")
    job = CaptureJob(shutil.copy(SAMPLE, tmp_path / "progress report.mp4"), None, None, {"frames": "1-6"})
    (take,) = job.result()
    assert take.frames == (1, 6) and 0 < job.worker.done <= job.worker.total
    assert "progress report.mp4" in (tmp_path / "last.log").read_text("utf-8")
