"""Running a module's `main` in another process, which can be watched and ended.

The worker talks to its parent in messages, one JSON array a line, on a pipe that carries nothing else. Whatever it or
its libraries print goes through a second pipe, and only into the log. `worker_main.py` is what the process starts from.
"""

import json
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, TextIO
from weakref import WeakSet

from .cores import CORES, CORES_VARIABLE
from .errors import FootfallError
from .worker_log import WorkerLog

logger = logging.getLogger(__name__)

_MAIN = Path(__file__).with_name("worker_main.py")
_PREFIX = "footfall: "  # of a refusal on a terminal
_USAGE_ERROR = 2  # the exit status after argparse has printed why it refuses the arguments
_DLL_NOT_FOUND = 0xC0000135  # the exit status of a program that Windows could not start
_DRAIN_TIMEOUT = 5  # seconds to wait for the last lines of a process that has ended

_to_parent: TextIO | None = None  # set only in a worker
_sending = threading.RLock()


def connect_to_parent(pipe: TextIO) -> None:
    """From now on, this process's reports are messages to its `Worker`, and not lines for a terminal."""
    global _to_parent
    _to_parent = pipe


def send(kind: str, *values: object) -> None:
    """One message, from any thread of a worker."""
    assert _to_parent
    with _sending:
        _to_parent.write(json.dumps([kind, *values]) + "\n")
        _to_parent.flush()


def report_progress(done: int, total: int) -> None:
    """If whoever was watching has gone, this raises, and so ends the work."""
    if _to_parent:
        send("progress", int(done), int(total))
    else:
        print(f"progress {done} {total}", flush=True)


def report_remark(line: str) -> None:
    """Something for the user to read, about work that succeeded."""
    if _to_parent:
        send("remark", line)
    else:
        print(line, flush=True)


def report_refusal(error: Exception) -> int:
    """Tell the user in one line, and the log in full. Returns the exit status."""
    logger.debug("refused", exc_info=error)
    line = " ".join(str(error).splitlines())
    if _to_parent:
        send("refusal", line)
    else:
        print(_PREFIX + line, file=sys.stderr)
    return 1


def stop_workers() -> None:
    """End all that this process has started, in any of its threads."""
    for worker in list(Worker.started):
        worker.stop()


class Worker:
    """Starts `footfall.<module>.main(arguments)` at once. All that it prints and logs is written to the file `log`."""

    started: "WeakSet[Worker]" = WeakSet()

    def __init__(self, module: str, arguments: list[str], log: Path | None = None, cores: int = CORES) -> None:
        self.done = 0
        self.total = 0
        self.remarks: list[str] = []
        self._refusal = ""
        self._exception = ""  # that nothing in the worker caught
        self._last_output = ""
        self._log = WorkerLog(log, module, arguments)
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-u", "-X", "utf8", str(_MAIN), module, *arguments],
            env=_environment() | {CORES_VARIABLE: str(cores)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._listeners = [
            _listen(self.process.stdout, self._on_message),
            _listen(self.process.stderr, self._on_output),
        ]
        Worker.started.add(self)

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def wait(self) -> None:
        """Raises `FootfallError` if the work was refused or the process died."""
        try:
            status = self.process.wait()
        finally:
            self.stop()
        if status:
            raise FootfallError(self._refusal or self._explain(status))

    def stop(self) -> None:
        ending = "stopped by its parent" if self.running else _describe_status(self.process.returncode)
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        self.process.stdin.close()
        for listener in self._listeners:
            listener.join(_DRAIN_TIMEOUT)
        self._log.close(f"The worker ended: {ending}")

    def _explain(self, status: int) -> str:
        """Why a worker that sent no refusal has failed."""
        if status == _USAGE_ERROR and self._last_output:
            return self._last_output.removeprefix(_PREFIX)
        cause = _describe_status(status)
        if detail := self._exception or self._last_output:
            cause += f": {detail}"
        advice = f"; see {self._log.path}" if self._log.path else ""
        return f"the worker process stopped unexpectedly ({cause}){advice}"

    def _on_message(self, line: str) -> None:
        try:
            message = json.loads(line)
        except ValueError:
            message = None  # the interpreter's own words, such as its stack after a crash
        match message:
            case ["progress", int(done), int(total)]:
                self.total = total
                self.done = done
            case ["remark", str(remark)]:
                self.remarks.append(remark)
                self._log.write(remark)
            case ["refusal", str(refusal)]:
                self._refusal = refusal
            case ["exception", str(exception)]:
                self._exception = exception
            case ["log", str(record)]:
                self._log.write(record)
            case _:
                self._log.write(line)

    def _on_output(self, line: str) -> None:
        self._last_output = line.strip() or self._last_output
        self._log.write(line)


def _listen(pipe: IO[str] | None, on_line: Callable[[str], None]) -> threading.Thread:
    """A running thread that hands over each line until the pipe ends."""

    def read() -> None:
        assert pipe
        with pipe:
            for line in pipe:
                on_line(line.rstrip("\n"))

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread


def _environment() -> dict[str, str]:
    """This process's, and where the worker is to look for modules and DLLs."""
    # Blender adds an extension's wheels to its own path only. Its scripts would hide the bpy module.
    modules = [str(entry) for entry in sys.path if entry and Path(entry).parts[-2:] != ("scripts", "modules")]
    # Blender for Windows keeps the Visual C++ runtime in a folder that only blender.exe knows, above its Python.
    # Windows needs it on the PATH to start that Python, and Python needs to be told again to load the wheels.
    candidates = [folder / "blender.crt" for folder in Path(sys.executable).parents]
    runtimes = [str(folder) for folder in candidates if sys.platform == "win32" and os.path.isdir(folder)]
    return os.environ | {
        "PATH": os.pathsep.join([*runtimes, *os.get_exec_path()]),
        "FOOTFALL_SEARCH_PATHS": json.dumps({"modules": modules, "dlls": runtimes}),
    }


def _describe_status(status: int) -> str:
    if status < 0:
        return f"signal {-status}"
    if status == _DLL_NOT_FOUND:
        return f"exit status 0x{status:X}: a DLL is missing; install Microsoft's Visual C++ Redistributable"
    if status > 0xFF:  # Windows' own codes are known in hexadecimal
        return f"exit status 0x{status:X}"
    return f"exit status {status}"
