"""Writing takes as files, each in the format that its ending picks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Protocol

from ..base.errors import FootfallError
from ..base.files import check_folder, check_replaceable, write_bytes
from ..model.camera import Camera
from ..model.take import Take
from .blend import check_blender, check_character, export_in_blender
from .contents import NoFaceError, contents_of
from .engine_presets import ENGINE_ENDINGS
from .export_options import ExportOptions
from .footage_links import link_footage, remove_links
from .output_names import CAMERA, ENDINGS, FACE, FOR_MANY_TAKES, FOR_ONE_TAKE, ending_of, labelled, numbered_files
from .take_camera import Solve, lined_up_camera

_log = logging.getLogger(__name__)


class Owner(Protocol):
    """A writer that may replace only its own files, such as a batch."""

    def check(self, path: Path) -> None: ...

    def write(self, path: Path, data: bytes) -> None: ...


@dataclass(frozen=True)
class Outputs:
    """The files that are asked for."""

    paths: list[Path]
    options: ExportOptions = ExportOptions()
    label: Literal["person", "take"] | None = None  # with it, a format that holds one take gets a file for each
    split_shots: bool = False
    owner: Owner | None = None

    def is_for_each_take(self, path: Path) -> bool:
        for_engine = self.options.engine_preset and ending_of(path) in ENGINE_ENDINGS
        has_one_armature = bool(self.options.rig or for_engine) and not self.options.as_clips
        return bool(self.label) and (ending_of(path) in FOR_ONE_TAKE or has_one_armature)

    def needs_blender(self, path: Path) -> bool:
        return ending_of(path) in FOR_MANY_TAKES or (ending_of(path) == ".bvh" and bool(self.options.rig))

    def files_in_the_way(self, path: Path) -> list[Path]:
        """Those that one of `paths` may replace. How many shots and people there are is not known before the work."""
        words = ["shot"] if self.split_shots else []
        if self.label and self.is_for_each_take(path):
            words.append(self.label)
        return numbered_files(path, words) if words else [path]


@dataclass
class Written:
    """How writing went. One file that is refused does not cost the others."""

    files: list[Path] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    refusals: list[FootfallError] = field(default_factory=list)

    @contextmanager
    def keeping_refusals(self) -> Iterator[None]:
        try:
            yield
        except FootfallError as error:
            _log.debug("going on with the other outputs", exc_info=True)
            self.refusals.append(error)

    def raise_refusals(self) -> None:
        if self.refusals:
            raise FootfallError("; ".join(dict.fromkeys(map(str, self.refusals)))) from self.refusals[0]


def check_outputs(outputs: Outputs) -> None:
    """Refuse now what would be refused after the work."""
    if outputs.options.rig:
        check_character(outputs.options.rig)
    for path in outputs.paths:
        check_format(path, outputs)
        check_folder(path)
        for existing in outputs.files_in_the_way(path):
            check_replaceable(existing)
            if outputs.owner:
                outputs.owner.check(existing)


def check_format(path: Path, outputs: Outputs) -> None:
    if ending_of(path) not in ENDINGS:
        raise FootfallError(f"{path}: unknown format; end the name in one of {', '.join(ENDINGS)}")
    if ending_of(path) == CAMERA and outputs.options.leaves_the_filmed_place:
        raise FootfallError(f"{path}: no camera fits a loop, or a character that is not where it was filmed")
    if outputs.options.engine_preset and not any(ending_of(one) in ENGINE_ENDINGS for one in outputs.paths):
        raise FootfallError(f"{path}: an engine preset is for {' or '.join(ENGINE_ENDINGS)}")
    if ending_of(path) == FACE and outputs.options.loop:
        raise FootfallError(f"{path}: a loop has no face")
    if outputs.needs_blender(path):
        check_blender(path)


def write_output(take: Take, path: Path | str, solve: Solve | None = None) -> None:
    """`solve` is needed only for the camera of a take in place."""
    outputs = Outputs([Path(path)])
    check_outputs(outputs)
    write_outputs([take], outputs, solve).raise_refusals()


def write_outputs(takes: list[Take], outputs: Outputs, solve: Solve | None = None) -> Written:
    """Of outputs that `check_outputs` has passed."""
    with_cameras = any(ending_of(path) == CAMERA for path in outputs.paths)
    subjects = []
    for position, take in enumerate(takes, 1):
        number = take.observations.person if outputs.label == "person" else position
        camera = lined_up_camera(take, solve) if with_cameras else take.camera
        subjects.append(_Subject(take, f"{outputs.label}{number}", camera))
    written = Written()
    if outputs.split_shots:
        trimmed = replace(outputs.options, trimmed=True)
        for number, in_shot in _by_shot(subjects).items():
            paths = [labelled(path, f"shot{number}") for path in outputs.paths]
            _write_subjects(in_shot, replace(outputs, paths=paths, options=trimmed), written)
    else:
        _write_subjects(subjects, outputs, written)
    _excuse_missing_faces(written, in_batch=outputs.owner is not None)
    return written


def _excuse_missing_faces(written: Written, in_batch: bool) -> None:
    """Not every clip of a batch shows a face, nor every person of a clip. That is worth only a remark."""
    if any(in_batch or ending_of(path) == FACE for path in written.files):
        missing = [error for error in written.refusals if isinstance(error, NoFaceError)]
        written.remarks += map(str, missing)
        written.refusals = [error for error in written.refusals if error not in missing]


@dataclass(frozen=True)
class _Subject:
    take: Take
    label: str  # in the names of files that are this take's alone
    camera: Camera  # in the world of its BVH


def _by_shot(subjects: list[_Subject]) -> dict[int, list[_Subject]]:
    shots: dict[int, list[_Subject]] = {}
    for subject in subjects:
        for number, shot in subject.take.shots().items():
            shots.setdefault(number, []).append(replace(subject, take=shot))
    return dict(sorted(shots.items()))


def _write_subjects(subjects: list[_Subject], outputs: Outputs, written: Written) -> None:
    paths = list(dict.fromkeys(outputs.paths))
    for subject in subjects:
        own = [labelled(path, subject.label) for path in paths if outputs.is_for_each_take(path)]
        _write_files([subject], own, outputs, written)
    _write_files(subjects, [path for path in paths if not outputs.is_for_each_take(path)], outputs, written)


def _write_files(subjects: list[_Subject], paths: list[Path], outputs: Outputs, written: Written) -> None:
    def store(path: Path, data: bytes) -> None:
        write = outputs.owner.write if outputs.owner else write_bytes
        write(path, data)
        written.files.append(path)

    # A `.take` comes first, as the others can be made from it if the process is ended.
    for path in sorted(paths, key=lambda path: ending_of(path) != ".take"):
        if not outputs.needs_blender(path):
            with written.keeping_refusals():
                data, remarks = contents_of(subjects[0].take, subjects[0].camera, path, outputs.options)
                written.remarks += remarks
                store(path, data)

    if for_blender := [path for path in paths if outputs.needs_blender(path)]:
        takes = [subject.take for subject in subjects]
        with _footage_linked(takes, for_blender, written), written.keeping_refusals():
            results, remarks = export_in_blender(takes, for_blender, outputs.options)
            written.remarks += remarks
            for path, result in zip(for_blender, results):
                with written.keeping_refusals():
                    if isinstance(result, FootfallError):
                        raise result
                    store(path, result)


@contextmanager
def _footage_linked(takes: list[Take], paths: list[Path], written: Written) -> Iterator[None]:
    """Blender must find the footage while it saves. The links stay only beside a `.blend` that is then written."""
    blends = [path for path in paths if ending_of(path) == ".blend"]
    clips = [view.clip for take in takes for view in take.observations.views]
    links = {path: [link for clip in clips for link in link_footage(clip, path.parent)] for path in blends}
    try:
        yield
    finally:
        for path in blends:
            if not any(other.parent == path.parent and other in written.files for other in blends):
                remove_links(links[path])
