"""A file's ending picks its format."""

from collections.abc import Callable
from pathlib import Path

from ..errors import FootfallError
from ..files import check_writable
from ..take import Take
from .blend import check_blender, write_blend
from .bvh import write_bvh
from .takefile import write_take

_WRITERS: dict[str, Callable[[Take, Path], None]] = {
    ".take": write_take,
    ".bvh": lambda take, path: write_bvh(take.motion, path),
    ".blend": write_blend,
}


def check_output(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise FootfallError(f"{path}: unknown format; end the name in one of {', '.join(_WRITERS)}")
    if path.suffix.lower() == ".blend":
        check_blender(path)
    check_writable(path)


def write_output(take: Take, path: Path) -> None:
    check_output(path)
    _WRITERS[path.suffix.lower()](take, path)
