"""The footage, takes and characters that features are timed on. Each is made on first use."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bpy

from footfall.addon import api
from footfall.addon.headless.open_files import open_character
from footfall.core.base.errors import FootfallError
from measuring.commands import FOOTFALL, loop_video, timed

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
TWO_VIEWS = "walk"  # the clip that has a second view
_IN_BOTH_VIEWS = 0.4, 2.4  # the second at which its second view starts, and how long both then last


@dataclass(frozen=True)
class Footage:
    """A video of the user's, for every feature."""

    path: Path
    is_4k = False  # only looped footage is left out for that

    @property
    def label(self) -> str:
        return self.path.name

    def video(self, clip: str, folder: Path) -> Path:
        """In place of the tests' `clip`."""
        return self.path.absolute()


@dataclass(frozen=True)
class Looped:
    """Each feature's own clip, played over and over."""

    seconds: int
    height: int  # pixels

    @property
    def is_4k(self) -> bool:
        return self.height >= 2160

    @property
    def label(self) -> str:
        return f"{self.seconds} s of {'4K' if self.is_4k else f'{self.height}p'}"

    def video(self, clip: str, folder: Path) -> Path:
        video = folder / f"{clip}_{self.seconds}_{self.height}.mp4"
        if video.exists():
            return video
        if clip == TWO_VIEWS:
            self._loop_part(ROOT / "sample_scenes/walk.mp4", _IN_BOTH_VIEWS[0], video)
            self._loop_part(DATA / "walk.b.mp4", 0, second_view(video))
        else:
            loop_video(DATA / f"{clip}.mp4", self.seconds, self.height, video)
        return video

    def _loop_part(self, source: Path, start: float, video: Path) -> None:
        """Both views must repeat together."""
        part = video.with_name(f"part of {video.name}")
        timed("ffmpeg", "-v", "error", "-ss", start, "-i", source, "-t", _IN_BOTH_VIEWS[1], "-an", "-crf", 12, part)
        loop_video(part, self.seconds, self.height, video)


def second_view(video: Path) -> Path:
    return video.with_suffix(f".b{video.suffix}")


@dataclass(frozen=True)
class Inputs:
    """Its paths are what a feature's command names in braces."""

    folder: Path  # for all that is made
    footage: Footage | Looped
    clip: str
    own_character: Path | None

    @property
    def video(self) -> str:
        return str(self.footage.video(self.clip, self.folder))

    @property
    def view(self) -> str:
        path = second_view(Path(self.video))
        if not path.is_file():
            raise FootfallError(f"{path}: there is no such second view")
        return str(path)

    @property
    def four(self) -> str:
        """A folder with four copies of the video."""

        def copy(folder: Path) -> None:
            folder.mkdir()
            for name in "abcd":
                shutil.copy(self.video, (folder / name).with_suffix(Path(self.video).suffix))

        return self._made(f"four of {Path(self.video).name}", copy)

    @property
    def take(self) -> str:
        return self._made(f"{Path(self.video).name}.take", lambda path: self._capture(self.video, path))

    @property
    def face(self) -> str:
        """As a CSV file."""
        return self._made(
            f"{Path(self.video).name}.csv", lambda path: timed(*FOOTFALL, "export", self.take, "-o", path)
        )

    @property
    def gallery(self) -> str:
        return self._made("people.gallery", lambda path: shutil.copy(DATA / "format-1.gallery", path))

    @property
    def rigify(self) -> str:
        return self._made("rigify.blend", _save_rigify_rig)

    @property
    def character(self) -> str:
        return str(self.own_character.absolute()) if self.own_character else self.actor

    @property
    def actor(self) -> str:
        """A skinned character with ARKit's shape keys."""
        return self._made("actor.blend", self._save_actor)

    @property
    def out(self) -> str:
        """A new, empty folder."""
        return tempfile.mkdtemp(dir=self.folder)

    def __getitem__(self, name: str) -> str:
        return getattr(self, name)

    def words(self, command: str) -> list[str]:
        return [word.format_map(self) for word in command.split()]

    def open(self, character: str) -> None:
        """A fresh scene, with the character that one of the paths above names, or none. It is called "hero"."""
        path = self[character] if character else None
        bpy.ops.wm.read_factory_settings(use_empty=True)
        if path:
            open_character(Path(path), "").name = "hero"

    def _made(self, name: str, make: Callable[[Path], object]) -> str:
        path = self.folder / name
        if not path.exists():
            make(path)
        return str(path)

    def _capture(self, video: Path | str, take: Path) -> None:
        timed(*FOOTFALL, "capture", video, "-o", take)

    def _save_actor(self, path: Path) -> None:
        """The simple body of a capture with a face, without all that ties it to its take."""
        take = self._made("actor.take", lambda take: self._capture(DATA / "face.mp4", take))
        bpy.ops.wm.read_factory_settings(use_empty=True)
        result = api.import_take(take)
        armature = result.armature
        armature.animation_data_clear()
        armature.children[0].data.shape_keys.animation_data_clear()
        for name in list(armature.keys()):
            del armature[name]
        bpy.data.batch_remove([result.camera, *bpy.data.actions, *bpy.data.movieclips])
        bpy.ops.wm.save_as_mainfile(filepath=str(path))


def _save_rigify_rig(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
