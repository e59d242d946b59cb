"""Declaring a choice once, as a dataclass field. Its flag, its Blender property and its checks follow from that."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any

from .errors import FootfallError


@dataclass(frozen=True)
class Declaration:
    default: Any  # None means that Footfall decides
    kind: type
    label: str
    help: str
    limits: tuple[float, float] | None = None
    choices: dict[Any, str] | None = None  # each with its help
    metavar: str | None = None
    parse: Callable[[str], Any] | None = None  # from the command line's text, where `kind` cannot do that

    def check(self, value: Any) -> None:
        if value is None and self.default is None:
            return
        if self.choices and value not in self.choices:
            listed = ", ".join(map(str, self.choices))
            raise FootfallError(f"{self.label.lower()} must be one of {listed}, not {value!r}")
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            least, most = self.limits
            raise FootfallError(f"{self.label.lower()} must be from {least:g} to {most:g}, not {value:g}")


def declare(default: Any, kind: type, label: str, help: str, **details: Any) -> Any:
    """A dataclass field. `details` are the other fields of `Declaration`."""
    return field(default=default, metadata={"declaration": Declaration(default, kind, label, help, **details)})


def declarations(choices: Any) -> dict[str, Declaration]:
    """By field name, for a dataclass or one of its instances."""
    return {one.name: one.metadata["declaration"] for one in fields(choices)}


def check_declared(choices: Any) -> None:
    for name, declaration in declarations(choices).items():
        declaration.check(getattr(choices, name))


def as_flags(values: dict[str, Any]) -> list[str]:
    """Values by field name, as the command line takes them. A pair is a range."""
    flags = []
    for name, value in values.items():
        value = value.item() if hasattr(value, "item") else value  # NumPy's scalars
        word = name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{word}" if value else f"--no-{word}")
        elif isinstance(value, tuple):
            flags.append(f"--{word}={value[0]}-{value[1]}")
        elif value not in (None, ""):
            flags.append(f"--{word}={value}")
    return flags
