"""Running a module's `main` in another process, which can be watched and ended.

This file is also what that process starts from. It imports nothing of the package until it has found it.
"""

import _thread
import importlib.util
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from weakref import WeakSet

_PROGRESS, _REMARK, _REFUSAL = "progress ", "remark ", "footfall: "
_GRACE = 1  # seconds in which an orphan may tidy up


def report_progress(done: int, total: int) -> None:
    """If whoever was watching has gone, this raises, and so ends the work."""
    print(f"{_PROGRESS}{done} {total}", flush=True)


def report_refusal(error: Exception) -> int:
    """As one line. Gives the exit status."""
    print(_REFUSAL + " ".join(str(error).splitlines()), file=sys.stderr)
    return 1


def report_remark(line: str) -> None:
    print(f"\n{_REMARK}{line}", flush=True)


def stop_workers() -> None:
    """All that this process has started, in any of its threads."""
    for worker in list(Worker.started):
        worker.stop()


class Worker:
    started: "WeakSet[Worker]" = WeakSet()

    def __init__(self, module: str, arguments: list[str]) -> None:
        self.done, self.total, self._last_line, self._refusal = 0, 0, "", ""
        self.remarks: list[str] = []
        # Blender adds an extension's wheels to its own path only. Its scripts would hide the bpy module.
        path = [str(entry) for entry in sys.path if entry and Path(entry).parts[-2:] != ("scripts", "modules")]
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-X", "utf8", __file__, module, *arguments],
            env=os.environ | {"FOOTFALL_SYS_PATH": json.dumps(path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        Worker.started.add(self)

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def wait(self) -> None:
        """Raises `FootfallError` if the work was refused or the process died."""
        from .errors import FootfallError

        try:
            status = self.process.wait()
            self._listener.join()
        finally:
            self.stop()
        if status:
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            detail = f": {self._last_line}" if self._last_line else ""
            raise FootfallError(self._refusal or f"the worker process stopped unexpectedly ({cause}{detail})")

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        self.process.stdin.close()

    def _listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                if line.startswith(_PROGRESS):
                    self.done, self.total = map(int, line.split()[1:3])
                elif line.startswith(_REMARK):
                    self.remarks.append(line.removeprefix(_REMARK).strip())
                elif line.startswith(_REFUSAL):
                    self._refusal = line.removeprefix(_REFUSAL).strip()
                elif line.strip():
                    self._last_line = line.strip()


def _end_with_the_parent() -> None:
    """Its pipe to us closes however it dies. A read that waits on the standard input would stall imports on Windows."""
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        _thread.interrupt_main()
        time.sleep(_GRACE)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start() -> None:
    _end_with_the_parent()
    sys.path[:] = json.loads(os.environ["FOOTFALL_SYS_PATH"])
    spec = importlib.util.spec_from_file_location("footfall", Path(__file__).resolve().parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules["footfall"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    importlib.import_module("footfall.core.base.tuning").tune_process()
    status = importlib.import_module(f"footfall.{sys.argv[1]}").main(sys.argv[2:])
    sys.stdout.flush()
    os._exit(status)  # the bpy module can hang on a normal exit


if __name__ == "__main__":
    _start()
