"""A file's ending picks its format."""

from dataclasses import replace
from pathlib import Path

from ..base.errors import FootfallError
from ..base.files import check_writable
from ..model.take import Take
from .blend import check_blender, check_character, write_in_blender
from .bvh import write_bvh
from .export_options import ExportOptions
from .takefile import write_take

_FOR_ONE, _FOR_MANY = (".take", ".bvh"), (".blend", ".fbx", ".glb")


def check_outputs(paths: list[Path], recipe: ExportOptions) -> None:
    """Refuse now what would be refused after the work."""
    if recipe.rig:
        check_character(recipe.rig)
    for path in paths:
        if path.suffix.lower() not in _FOR_ONE + _FOR_MANY:
            raise FootfallError(f"{path}: unknown format; end the name in one of {', '.join(_FOR_ONE + _FOR_MANY)}")
        if recipe.rig and path.exists() and path.samefile(recipe.rig):
            raise FootfallError(f"{path}: it would overwrite the character; choose another name")
        if _needs_blender(path, recipe):
            check_blender(path)
        check_writable(path)


def write_output(take: Take, path: Path) -> None:
    write_outputs([take], [path], ExportOptions())


def write_outputs(
    takes: list[Take], paths: list[Path], recipe: ExportOptions, labels: list[str] | None = None
) -> tuple[list[Path], list[str]]:
    """The files written, and remarks. With `labels`, a format that holds one take gets a file for each."""
    check_outputs(paths, recipe)
    on_one_character = recipe.rig and not recipe.as_clips
    apart = [path for path in paths if labels and (path.suffix.lower() in _FOR_ONE or on_one_character)]
    jobs = [([take], [labelled(path, label) for path in apart]) for take, label in zip(takes, labels or ())]
    jobs.append((takes, [path for path in paths if path not in apart]))
    remarks = [remark for own, files in jobs for remark in _write(own, files, recipe)]
    return [path for _, files in jobs for path in files], list(dict.fromkeys(remarks))


def write_shots(
    takes: list[Take], paths: list[Path], recipe: ExportOptions, labels: list[str] | None
) -> tuple[list[Path], list[str]]:
    shots, written, remarks = [take.shots() for take in takes], list[Path](), list[str]()
    for number in sorted(set[int]().union(*shots)):
        present = [index for index, own in enumerate(shots) if number in own]
        files, notes = write_outputs(
            [shots[index][number] for index in present],
            [labelled(path, f"shot{number}") for path in paths],
            replace(recipe, trimmed=True),
            labels and [labels[index] for index in present],
        )
        written, remarks = written + files, remarks + notes
    return written, remarks


def labelled(path: Path, label: str) -> Path:
    return path.with_name(f"{path.stem}.{label}{path.suffix}")


def _needs_blender(path: Path, recipe: ExportOptions) -> bool:
    return path.suffix.lower() in _FOR_MANY or bool(recipe.rig and path.suffix.lower() == ".bvh")


def _write(takes: list[Take], paths: list[Path], recipe: ExportOptions) -> list[str]:
    """A `.take` is written as it is, and first, so that a later refusal does not cost the capture."""
    take, remarks = takes[0], []
    for path in sorted(paths, key=lambda path: path.suffix.lower() != ".take"):
        if path.suffix.lower() == ".take":
            write_take(take, path)
        elif not _needs_blender(path, recipe):
            first, last = take.frames if recipe.trimmed else (1, take.clip.frame_count)
            motion = take.whole_motion()[first - 1 : last]
            if recipe.loop:
                from ..editing.loops.closing import make_loop

                loop = make_loop(motion, recipe.loop == "in_place", name=take.title)
                motion, remarks = loop.motion, [loop.describe()]
            write_bvh(motion, path)
    in_blender = [path for path in paths if _needs_blender(path, recipe)]
    return remarks + (write_in_blender(takes, in_blender, recipe) if in_blender else [])
