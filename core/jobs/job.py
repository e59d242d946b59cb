"""The add-on's work in another process, which leaves its results as files, and its log in `last_log()`.

Nothing heavy is imported until the results are read.
"""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.declarations import as_flags
from ..base.folders import last_log
from ..base.worker import Worker

if TYPE_CHECKING:
    from ..identify.findings import VideoWalks
    from ..model.camera import Camera
    from ..model.take import Take


class Job:
    """It starts at once. End it with `result` or `cancel`."""

    worker: Worker

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="footfall-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name)

    def cancel(self) -> None:
        self.worker.stop()
        self._scratch.cleanup()

    def _start(self, module: str, arguments: list[str]) -> None:
        self.worker = Worker(module, arguments, log=last_log())


class CaptureJob(Job):
    def __init__(
        self, video: Path, camera: "Camera | None", performer: "Take | None", options: Mapping[str, object]
    ) -> None:
        """`options` are those of `footfall capture`. The capture is made on the skeleton of `performer`, if given."""
        super().__init__()
        self._video = video.absolute()
        files = {"output": self._folder / "result.take"}
        if camera:
            from ..formats.camera_json import write_camera

            files["camera"] = self._folder / "camera.json"
            write_camera(camera, files["camera"])
        if performer:
            from ..formats.takefile import write_take

            files["skeleton"] = self._folder / "performer.take"
            write_take(performer, files["skeleton"])
        flags = as_flags({**options, **files})
        self._start("core.cli.main", ["capture", str(self._video), "--progress-lines", *flags])

    def result(self) -> list["Take"]:
        """Wait for the worker. Returns a take for each person, in the order of their numbers."""
        from ..formats.takefile import read_take

        with self._scratch:
            self.worker.wait()
            takes = [self._with_footage(read_take(path)) for path in self._folder.glob("result*.take")]
        return sorted(takes, key=lambda take: take.observations.person)

    def _with_footage(self, take: "Take") -> "Take":
        """Its file does not say where that is."""
        return replace(take, observations=take.observations.with_view(clip=replace(take.clip, path=self._video)))


class WalksJob(Job):
    def __init__(self, videos: list[Path], fps: float) -> None:
        """`fps` is for those that are image sequences."""
        super().__init__()
        self._output = self._folder / "walks"
        self._start("core.identify.findings", [str(self._output), str(fps), *map(str, videos)])

    def result(self) -> tuple["VideoWalks", ...]:
        """Wait for the worker. Returns the walks of each video."""
        from ..identify.findings import FINDINGS_FILE

        with self._scratch:
            self.worker.wait()
            return FINDINGS_FILE.read(self._output)
