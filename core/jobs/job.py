"""Work in another process, which leaves its results as files. Nothing heavy is imported until those are read."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.declarations import as_flags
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


class CaptureJob(Job):
    def __init__(
        self, video: Path, camera: "Camera | None", performer: "Take | None", options: Mapping[str, object]
    ) -> None:
        """`options` are those of `footfall capture`."""
        super().__init__()
        files = {"output": self._folder / "result.take"}
        if camera:
            from ..formats.camera_json import write_camera

            write_camera(camera, files.setdefault("camera", self._folder / "camera.json"))
        if performer:
            from ..formats.takefile import write_take

            write_take(performer, files.setdefault("skeleton", self._folder / "performer.take"))
        self.worker = Worker(
            "core.cli.main", ["capture", str(video.absolute()), "--progress-lines", *as_flags({**options, **files})]
        )

    def result(self) -> list["Take"]:
        """Waits for it."""
        from ..formats.takefile import read_take

        with self._scratch:
            self.worker.wait()
            return sorted(map(read_take, self._folder.glob("result*.take")), key=lambda take: take.observations.person)


class WalksJob(Job):
    def __init__(self, videos: list[Path], fps: float) -> None:
        super().__init__()
        self.worker = Worker("core.identify.findings", [str(self._folder / "walks"), str(fps), *map(str, videos)])

    def result(self) -> tuple["VideoWalks", ...]:
        """Waits for it."""
        from ..identify.findings import FINDINGS_FILE

        with self._scratch:
            self.worker.wait()
            return FINDINGS_FILE.read(self._folder / "walks")
