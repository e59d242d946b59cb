"""Describing a stored format: its keys, their types, and the shapes of its arrays.

A *codec* turns a value into JSON and back. Arrays go into a table beside the JSON, which holds their names.
Stored keys are spelled out in a schema, so renaming a dataclass's field changes no file.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from math import isfinite
from typing import Any, Protocol

import numpy as np

_LARGEST = 1e12  # no measurement is larger, and squares of these stay finite


class Mismatch(Exception):
    """What is stored does not fit its schema."""


@dataclass(frozen=True)
class Location:
    """A place in a stored tree."""

    path: str
    arrays: dict[str, np.ndarray]
    sizes: dict[str, int] = field(default_factory=dict)  # of the named axes that the enclosing record has met

    def child(self, key: object) -> "Location":
        return replace(self, path=f"{self.path}.{key}")

    def require(self, condition: object, expectation: str) -> None:
        if not condition:
            raise Mismatch(f"{self.path} {expectation}")

    def require_size(self, axis: str | int, size: int) -> None:
        expected = axis if isinstance(axis, int) else self.sizes.setdefault(axis, size)
        self.require(size == expected, f"has {size} entries along an axis that needs {expected}")


class Codec(Protocol):
    def store(self, value: Any, at: Location) -> Any: ...

    def load(self, stored: Any, at: Location) -> Any: ...

    def describe(self, path: str) -> Iterator[str]:
        """A line for each value that is stored at or under this path."""


class Scalar:
    """A bool, int, float or str. NumPy's scalars are stored as Python's."""

    def __init__(self, kind: type, choices: tuple = (), to_value: Callable[[Any], Any] | None = None) -> None:
        self._kind = kind
        self._choices = choices
        self._to_value = to_value or kind

    def store(self, value: Any, at: Location) -> Any:
        return self._kind(value)

    def load(self, stored: Any, at: Location) -> Any:
        if self._kind is str:
            at.require(isinstance(stored, str), "is no text")
        else:
            is_number = isinstance(stored, int | float) and abs(stored) < _LARGEST and isfinite(stored)
            at.require(is_number and self._kind(stored) == stored, f"is no {self._kind.__name__}")
        at.require(not self._choices or stored in self._choices, f"is none of {self._choices}")
        return self._to_value(stored)

    def describe(self, path: str) -> Iterator[str]:
        yield f"{path}: {self._kind.__name__}"


BOOL = Scalar(bool)
INT = Scalar(int)
FLOAT = Scalar(float)
TEXT = Scalar(str)


class Array:
    """An axis is a size, or a name whose size is the same throughout the enclosing record."""

    def __init__(
        self, *axes: str | int, kinds: str = "fiu", most: float = _LARGEST, gaps: bool = False, ascending: bool = False
    ) -> None:
        """`kinds` are NumPy's letters for the types allowed, and `most` bounds sizes. With `gaps`, it may hold NaN."""
        self._most = np.float64(most)
        self._axes = axes
        self._kinds = kinds
        self._gaps = gaps
        self._ascending = ascending

    def store(self, value: np.ndarray, at: Location) -> str:
        at.arrays[at.path] = value
        return at.path

    def load(self, stored: Any, at: Location) -> np.ndarray:
        at.require(isinstance(stored, str) and stored in at.arrays, "names no array")
        array = at.arrays[stored]
        at.require(array.ndim == len(self._axes), f"has {array.ndim} axes, and needs {len(self._axes)}")
        at.require(array.dtype.kind in self._kinds or not array.size, f"cannot be of the type {array.dtype}")
        for axis, size in zip(self._axes, array.shape):
            at.require_size(axis, size)
        if array.dtype.kind in "fciu":
            valid = np.isfinite(array) & (abs(array) <= self._most)
            if self._gaps:
                valid |= np.isnan(array)
            at.require(valid.all(), "holds numbers that are out of range")
        at.require(not self._ascending or (array[1:] >= array[:-1]).all(), "is out of order")
        return array

    def describe(self, path: str) -> Iterator[str]:
        yield f"{path}: array({', '.join(map(str, self._axes))})"


class Nullable:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec

    def store(self, value: Any, at: Location) -> Any:
        return None if value is None else self._codec.store(value, at)

    def load(self, stored: Any, at: Location) -> Any:
        return None if stored is None else self._codec.load(stored, at)

    def describe(self, path: str) -> Iterator[str]:
        return self._codec.describe(f"{path}|null")


class Items:
    """A tuple. Its length may be an axis, as in `Array`."""

    def __init__(self, codec: Codec, axis: str | int | None = None) -> None:
        self._codec = codec
        self._axis = axis

    def store(self, value: tuple, at: Location) -> list:
        return [self._codec.store(item, at.child(index)) for index, item in enumerate(value)]

    def load(self, stored: Any, at: Location) -> tuple:
        at.require(isinstance(stored, list), "is no list")
        if self._axis is not None:
            at.require_size(self._axis, len(stored))
        return tuple(self._codec.load(item, at.child(index)) for index, item in enumerate(stored))

    def describe(self, path: str) -> Iterator[str]:
        return self._codec.describe(f"{path}[{self._axis or ''}]")


class Table:
    """A dict with any texts as its keys."""

    def __init__(self, codec: Codec) -> None:
        self._codec = codec

    def store(self, value: dict, at: Location) -> dict:
        return {key: self._codec.store(item, at.child(key)) for key, item in value.items()}

    def load(self, stored: Any, at: Location) -> dict:
        at.require(isinstance(stored, dict), "is no object")
        return {key: self._codec.load(item, at.child(key)) for key, item in stored.items()}

    def describe(self, path: str) -> Iterator[str]:
        return self._codec.describe(f"{path}{{}}")


@dataclass(frozen=True)
class Key:
    codec: Codec
    attribute: str = ""  # the dataclass's field, if it is named otherwise than the stored key
    optional: bool = False  # a file may lack it, and the field then takes its default


def optional(codec: Codec) -> Key:
    return Key(codec, optional=True)


class Record:
    """A dataclass. `check` is called with each one that is loaded, and its location, for what shapes cannot say."""

    def __init__(
        self, kind: Callable, check: Callable[[Any, Location], None] | None = None, /, **keys: Key | Codec
    ) -> None:
        self.kind = kind
        self._check = check
        self._keys = {name: key if isinstance(key, Key) else Key(key) for name, key in keys.items()}

    @property
    def attributes(self) -> dict[str, str]:
        """The dataclass's field for each stored key."""
        return {name: key.attribute or name for name, key in self._keys.items()}

    def store(self, value: Any, at: Location) -> dict:
        return {
            name: self._keys[name].codec.store(getattr(value, attribute), at.child(name))
            for name, attribute in self.attributes.items()
        }

    def load(self, stored: Any, at: Location) -> Any:
        at.require(isinstance(stored, dict), "is no object")
        at = replace(at, sizes={})
        values = {}
        for name, attribute in self.attributes.items():
            if name in stored:
                values[attribute] = self._keys[name].codec.load(stored[name], at.child(name))
            else:
                at.require(self._keys[name].optional, f"lacks {name}")
        value = self.kind(**values)
        if self._check:
            self._check(value, at)
        return value

    def describe(self, path: str) -> Iterator[str]:
        for name, key in self._keys.items():
            yield from key.codec.describe(f"{path}.{name}?" if key.optional else f"{path}.{name}")
