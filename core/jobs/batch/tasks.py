"""The clips in a folder tree, and what is to be made of each."""

import hashlib
import json
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...base.declarations import as_flags
from ...footage.sequences import family, number

VIDEOS = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".ts", ".mxf", ".mpg", ".mpeg"}
VIDEOS |= {".3gp", ".dv", ".flv", ".ogv", ".wmv"}
IMAGES = {".bmp", ".dpx", ".exr", ".jpeg", ".jpg", ".png", ".tga", ".tif", ".tiff", ".webp"}
_FEWEST_IMAGES = 5  # in a row; fewer are taken for photographs
RECORDS = ".footfall"


@dataclass(frozen=True)
class Task:
    clip: str  # its path in the tree
    arguments: tuple[str, ...]  # of `footfall capture`
    outputs: tuple[Path, ...]
    signature: str  # changes with the arguments, and with any file that they name
    record: Path  # of the last time that it was done


def plan_tasks(source: Path, output: Path, formats: list[str], options: dict[str, object]) -> list[Task]:
    options = {name: _absolute(name, value) for name, value in options.items()}
    tasks = []
    for folder, clips, others in _folders(source, output):
        for files, stem in zip(clips, _distinct_stems([files[0] for files in clips])):
            name = files[0].relative_to(source).as_posix()
            outputs = tuple(output / folder.relative_to(source) / f"{stem}.{ending}" for ending in formats)
            own = options | {"camera": _camera_beside(files[0], others)} | ({} if len(files) > 1 else {"fps": None})
            arguments = (str(files[0]), *as_flags(own), *(f"--output={path}" for path in outputs))
            read = [*files, *(value for value in own.values() if isinstance(value, Path))]
            signature = _digest([arguments, [_state(path) for path in read]])
            tasks.append(Task(name, arguments, outputs, signature, output / RECORDS / f"{_digest(name)}.json"))
    return tasks


def _absolute(name: str, value: object) -> object:
    is_file = isinstance(value, Path) or (name == "gait_model" and Path(str(value)).is_file())
    return Path(str(value)).absolute() if is_file else value


def _folders(source: Path, output: Path) -> Iterator[tuple[Path, list[list[Path]], list[Path]]]:
    """Each with its clips, as lists of files, and all that it holds. Hidden ones and the output are passed over."""
    for name, folders, names in os.walk(source):
        folder, families = Path(name), defaultdict(list)
        folders[:] = sorted(one for one in folders if not one.startswith(".") and folder / one != output)
        files = sorted(folder / one for one in names if not one.startswith("."))
        for path in files:
            if path.suffix.lower() in IMAGES and (own := family(path)):
                families[own].append(path)
        sequences = [sorted(paths, key=number) for paths in families.values() if _is_sequence(paths)]
        yield folder, sorted([[path] for path in files if path.suffix.lower() in VIDEOS] + sequences), files


def _is_sequence(paths: list[Path]) -> bool:
    numbers = list(map(number, paths))
    return len(paths) >= max(_FEWEST_IMAGES, (max(numbers) - min(numbers)) / 2)


def _distinct_stems(clips: list[Path]) -> list[str]:
    """Clips that differ only in their ending keep it. Names count as one where any file system would take them so."""
    stems, stems_given, counts = [], set(), Counter(_folded(clip.stem) for clip in clips)
    for clip in clips:
        stem = clip.stem if counts[_folded(clip.stem)] == 1 else clip.name
        while _folded(stem) in stems_given:
            stem += "_"
        stems.append(stem)
        stems_given.add(_folded(stem))
    return stems


def _camera_beside(clip: Path, files: list[Path]) -> Path | None:
    """`a.mp4.camera.json` before `a.camera.json`. That of an image sequence may leave out the number."""
    by_name = {_folded(path.name): path for path in files}
    stems = [clip.name, clip.stem] + [clip.stem.rstrip("0123456789").rstrip("._- ")] * (clip.suffix.lower() in IMAGES)
    return next((by_name[name] for stem in stems if (name := _folded(f"{stem}.camera.json")) in by_name), None)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _state(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
