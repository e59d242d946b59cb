"""Changes to the scene that last until a block ends."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from mathutils import Vector

from .selection import select_only


@contextmanager
def changed(owner: Any, **values: object) -> Iterator[None]:
    """With these attributes."""
    old = {name: _copied(getattr(owner, name)) for name in values}
    try:
        for name, value in values.items():
            setattr(owner, name, value)
        yield
    finally:
        for name, value in old.items():
            setattr(owner, name, value)


@contextmanager
def named(block: Any, name: str, among: Any) -> Iterator[None]:
    """With just this name. Whichever data-block of the collection `among` has it makes way."""
    with ExitStack() as undo:
        if block.name != name and not block.library and not block.override_library:
            if namesake := among.get((name, None)):
                undo.enter_context(changed(namesake, name=f"{name} set aside"))
            undo.enter_context(changed(block, name=name))
        yield


@contextmanager
def selected(objects: list[bpy.types.Object]) -> Iterator[None]:
    layer = bpy.context.view_layer
    before = list(layer.objects.selected)
    active = layer.objects.active
    mode = active.mode if active else "OBJECT"
    try:
        select_only(objects)
        yield
    finally:
        select_only(before)
        layer.objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


@contextmanager
def shown(ob: bpy.types.Object) -> Iterator[None]:
    hidden = ob.hide_get()
    try:
        ob.hide_set(False)
        yield
    finally:
        ob.hide_set(hidden)


def _copied(value: object) -> object:
    """A vector would go on following the property that it was read from."""
    return value.copy() if isinstance(value, Vector) else value
