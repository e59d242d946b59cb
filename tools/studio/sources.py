"""Finding the trials in a mocap folder. docs/training.md lists what such a folder may hold."""

import csv
import re
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from footfall.core.base.files import read_text
from footfall.core.formats.bvhreader import MAX_BYTES, parse_bvh, read_bvh
from footfall.core.model.skeleton import BoneAnimation, Skeleton

from .retargeting import from_accad, from_cmu
from .trials import FPS, RESERVED_SUBJECTS

CMU_INDEX = "cmu-mocap-index-text.txt"
CMU_ARCHIVE = "cmu-train.tar.xz"
CMU_ARCHIVE_INDEX = "index.tsv"
ACCAD_ARCHIVE = "accad.tar.xz"

_CMU_NAME = re.compile(r"(\d+)_\d+")
_CMU_INDEX_LINE = re.compile(r"^(\d+_\d+)[ \t]+(.*?)\s*$", re.MULTILINE)
_ACCAD_NAME = re.compile(r"Female1_\w+")
# Every file of the release states 120 fps, but most trials of these subjects play twice too fast at that rate.
_HALF_RATE_SUBJECTS = {33, 34, 42, 60, 61, 62, 74, 75, 77, 79, 80, 87, 88, 89, 93, 103, 107, 141, 143}
_LOWEST_USABLE_FPS = 24  # for velocities and contacts


@dataclass(frozen=True)
class RawTrial:
    name: str
    description: str
    well_timed: bool
    animation: BoneAnimation  # at `FPS`
    retarget: Callable[[BoneAnimation, Skeleton], tuple[np.ndarray, np.ndarray]]


def source_files(folder: Path) -> list[Path]:
    """All that `raw_trials` may read."""
    archives = [folder / name for name in (CMU_ARCHIVE, CMU_ARCHIVE_INDEX, ACCAD_ARCHIVE)]
    return sorted([*folder.rglob("*.bvh"), *folder.rglob(CMU_INDEX), *filter(Path.exists, archives)])


def raw_trials(folder: Path) -> Iterator[RawTrial]:
    """Every trial but those of the reserved subjects."""
    descriptions = _cmu_descriptions(folder)
    for path in sorted(folder.rglob("*.bvh")):
        if _is_open_cmu_trial(path.stem):
            yield _published_cmu_trial(path, descriptions.get(path.stem, ""))
        elif _ACCAD_NAME.fullmatch(path.stem):
            yield _accad_trial(path.stem, read_bvh(path))
    if (folder / CMU_ARCHIVE).exists():
        yield from _archived_cmu_trials(folder)
    if (folder / ACCAD_ARCHIVE).exists():
        for name, animation in _archived(folder / ACCAD_ARCHIVE, _ACCAD_NAME.fullmatch):
            yield _accad_trial(name, animation)


def _is_open_cmu_trial(name: str) -> bool:
    match = _CMU_NAME.fullmatch(name)
    return match is not None and int(match[1]) not in RESERVED_SUBJECTS


def _cmu_descriptions(folder: Path) -> dict[str, str]:
    """By trial. Each zip of the release carries a copy of the index."""
    descriptions: dict[str, str] = {}
    for index in folder.rglob(CMU_INDEX):
        descriptions.update(_CMU_INDEX_LINE.findall(read_text(index, MAX_BYTES)))
    return descriptions


def _published_cmu_trial(path: Path, description: str) -> RawTrial:
    animation = read_bvh(path)
    half_rate = int(path.stem.partition("_")[0]) in _HALF_RATE_SUBJECTS
    if half_rate:
        animation = replace(animation, fps=animation.fps / 2)
    after_t_pose = _resampled(animation, first=1)
    return RawTrial(path.stem, description, well_timed=not half_rate, animation=after_t_pose, retarget=from_cmu)


def _archived_cmu_trials(folder: Path) -> Iterator[RawTrial]:
    with (folder / CMU_ARCHIVE_INDEX).open(newline="") as index:
        rows = {Path(row["file"]).stem: row for row in csv.DictReader(index, delimiter="\t") if row["split"] == "train"}
    for name, animation in _archived(folder / CMU_ARCHIVE, lambda name: name in rows and _is_open_cmu_trial(name)):
        row = rows[name]
        well_timed = int(row["source_fps"]) >= _LOWEST_USABLE_FPS and row["rate_doubt"] == "0"
        yield RawTrial(name, row["description"], well_timed, _resampled(animation), from_cmu)


def _accad_trial(name: str, animation: BoneAnimation) -> RawTrial:
    description = name.split("_", 2)[-1]
    return RawTrial(name, description, well_timed=True, animation=_resampled(animation), retarget=from_accad)


def _archived(archive: Path, wanted: Callable[[str], object]) -> Iterator[tuple[str, BoneAnimation]]:
    with tarfile.open(archive) as members:
        for member in members:
            name = Path(member.name).stem
            if wanted(name) and (file := members.extractfile(member)):
                yield name, parse_bvh(file.read().decode(), f"{archive}: {member.name}")


def _resampled(animation: BoneAnimation, first: int = 0) -> BoneAnimation:
    """The frames nearest to even steps at `FPS`. The sources' rates are multiples of it."""
    frames = np.arange(first, len(animation.heads) - 0.5, animation.fps / FPS).round().astype(int)
    return replace(animation, fps=FPS, heads=animation.heads[frames], world=animation.world[frames])
