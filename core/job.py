"""A capture in a worker process."""

import tempfile
from dataclasses import asdict
from pathlib import Path

from .camera.file import write_camera
from .camera.model import Camera
from .formats.takefile import read_take, write_take
from .settings import Settings
from .take import Take
from .worker import Worker


class CaptureJob:
    """It starts at once. End it with `result` or `cancel`."""

    def __init__(
        self,
        video: Path,
        camera: Camera | None,
        settings: Settings,
        frames: tuple[int, int],
        performer: Take | None,
        options: dict[str, str],
    ) -> None:
        """`options` are more of the command's, by their names."""
        self._folder = tempfile.TemporaryDirectory(prefix="footfall-")
        folder = Path(self._folder.name)
        self._output = folder / "result.take"
        arguments = [
            "capture",
            str(video),
            "-o",
            str(self._output),
            "--progress-lines",
            "--frames={}-{}".format(*frames),
        ]
        for name, value in (asdict(settings) | options).items():
            if value is not None and value is not False and value != "":
                arguments.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
        if camera:
            write_camera(camera, folder / "camera.json")
            arguments.append(f"--camera={folder / 'camera.json'}")
        if performer:
            write_take(performer, folder / "performer.take")
            arguments.append(f"--skeleton={folder / 'performer.take'}")
        self.worker = Worker("core.cli", arguments)

    def result(self) -> Take:
        """Waits for it."""
        with self._folder:
            self.worker.wait()
            return read_take(self._output)

    def cancel(self) -> None:
        self.worker.stop()
        self._folder.cleanup()
