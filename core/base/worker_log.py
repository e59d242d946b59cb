"""The log of one worker: what a user can attach to a bug report."""

import logging
import platform
import sys
import threading
from pathlib import Path
from typing import TextIO

from .version import VERSION

logger = logging.getLogger(__name__)


class WorkerLog:
    """Passes each line on to this process's logging, and writes it to a file if one is named.

    A file that cannot be written never fails the work: `path` becomes None.
    """

    def __init__(self, path: Path | None, module: str, arguments: list[str]) -> None:
        self.path = path
        self._module = module
        self._file: TextIO | None = None
        self._lock = threading.Lock()  # each of the worker's pipes is read by its own thread
        if path:
            self._open(path)
        self.write(f"Running {module} with {arguments}")

    def write(self, text: str) -> None:
        logger.debug("%s: %s", self._module, text)
        with self._lock:
            if self._file:
                try:
                    print(text, file=self._file, flush=True)
                except OSError as error:
                    self._give_up(error)

    def close(self, last_line: str) -> None:
        """It may be called again."""
        self.write(last_line)
        with self._lock:
            file = self._file
            self._file = None
        if file:
            try:
                file.close()
            except OSError as error:
                self._give_up(error)

    def _open(self, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_versions(), "utf-8")
            # Appending keeps every line whole when two workers share a log.
            self._file = path.open("a", encoding="utf-8", errors="backslashreplace")
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        if self.path:
            logger.info("the log %s cannot be written: %s", self.path, error)
        self.path = None


def _versions() -> str:
    bpy = sys.modules.get("bpy")
    blender = bpy.app.version_string if bpy else "not in use"
    return f"Footfall {VERSION}\n{platform.platform()}\nPython {platform.python_version()}\nBlender {blender}\n\n"
