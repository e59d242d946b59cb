"""The script that a `Worker` starts: `python worker_main.py MODULE ARGUMENTS...`.

It imports nothing of the package until it has found it, under whatever name its folder was installed.
"""

import _thread
import faulthandler
import importlib.util
import json
import logging
import os
import sys
import threading
import time
import traceback
from pathlib import Path
from types import ModuleType
from typing import NoReturn, TextIO

_STDIN, _STDOUT, _STDERR = range(3)
_GRACE = 1  # seconds in which a worker whose parent has gone may tidy up
_LOG_FORMAT = "%(relativeCreated)6d ms %(levelname)s %(name)s: %(message)s"


class _ToParent(logging.Handler):
    def __init__(self, worker: ModuleType) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter(_LOG_FORMAT))
        self._worker = worker

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._worker.send("log", self.format(record))
        except Exception:
            self.handleError(record)


def _reserve_stdout() -> TextIO:
    """Keep the pipe on the standard output for messages. Whatever is printed from now on joins the standard error."""
    pipe = os.fdopen(os.dup(_STDOUT), "w", encoding="utf-8")
    os.dup2(_STDERR, _STDOUT)
    return pipe


def _end_with_the_parent() -> None:
    """The parent's pipe to our standard input closes however it dies."""
    # On Windows, a read that waits on the standard input itself would stall imports.
    pipe = os.dup(_STDIN)
    os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)

    def watch() -> None:
        os.read(pipe, 1)
        _thread.interrupt_main()
        time.sleep(_GRACE)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _import_package() -> None:
    """As `footfall`, with the parent's search paths."""
    paths = json.loads(os.environ["FOOTFALL_SEARCH_PATHS"])
    sys.path[:] = paths["modules"]
    if sys.platform == "win32":
        for folder in paths["dlls"]:
            os.add_dll_directory(folder)
    spec = importlib.util.spec_from_file_location("footfall", Path(__file__).resolve().parents[2] / "__init__.py")
    assert spec and spec.loader
    sys.modules["footfall"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["footfall"])


def _run(module: str, arguments: list[str], worker: ModuleType) -> int:
    """Returns the exit status."""
    try:
        return importlib.import_module(f"footfall.{module}").main(arguments)
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else 1
    except BaseException as error:
        traceback.print_exc()
        worker.send("exception", " ".join(f"{type(error).__name__}: {error}".split()))
        return 1


def _main() -> NoReturn:
    pipe = _reserve_stdout()
    faulthandler.enable(pipe)
    _end_with_the_parent()
    _import_package()
    importlib.import_module("footfall.core.base.tuning").tune_process()
    worker = importlib.import_module("footfall.core.base.worker")
    worker.connect_to_parent(pipe)
    logging.getLogger().addHandler(_ToParent(worker))
    logging.getLogger("footfall").setLevel(logging.DEBUG)
    os._exit(_run(sys.argv[1], sys.argv[2:], worker))  # the bpy module can hang on a normal exit


if __name__ == "__main__":
    _main()
