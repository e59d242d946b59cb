"""Refusing in one line when one of Blender's own operators fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.base.errors import FootfallError


@contextmanager
def refusing_failed_operators(path: Path, problem: str = "cannot be written") -> Iterator[None]:
    """An operator's report ends in its cause, and then, if that was an exception, in where bpy was called."""
    try:
        yield
    except RuntimeError as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
        cause = lines[-1].removeprefix("Error: ") if lines else "Blender gave no cause"
        raise FootfallError(f"{path}: {problem} ({cause})") from error
