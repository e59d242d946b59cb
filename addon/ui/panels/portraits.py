"""Icons of the people in a capture's footage. They are cut from it when first shown, and are never saved."""

import logging
from functools import partial
from typing import Any

import bpy
import bpy.utils.previews

from ....core.base.errors import FootfallError
from ... import api
from ...api.loading import load_api
from ...blender.steps import Task, in_thread
from ...scene.record_summary import footage_key
from ..operators.modal import TICK_SECONDS, WORK_SECONDS, redraw_sidebars

log = logging.getLogger(__name__)

_previews: dict[str, bpy.utils.previews.ImagePreviewCollection] = {}  # by footage key; each by the person's number


def portrait_icons(armature: bpy.types.Object) -> dict[int, int]:
    """By the person's number. There are none until a timer has made them, as drawing must not wait for footage."""
    key = footage_key(armature)
    if key not in _previews:
        _previews[key] = bpy.utils.previews.new()
        bpy.app.timers.register(partial(_tick, Task(_make_portraits(armature.name, key))), persistent=True)
    return {int(number): preview.icon_id for number, preview in _previews[key].items()}


def forget_portraits() -> None:
    while _previews:
        bpy.utils.previews.remove(_previews.popitem()[1])


def _tick(task: Task) -> float | None:
    """Gives the seconds until the next, if there is one."""
    task.advance(WORK_SECONDS)
    return None if task.is_over else TICK_SECONDS


async def _make_portraits(name: str, key: str) -> None:
    await load_api()
    from ...scene.portraits import cut_portraits

    try:
        take = await api.stored_take.steps(bpy.data.objects.get(name))
        portraits = await in_thread("Cutting portraits", cut_portraits, take)
    except FootfallError as error:
        log.info("%s: its people are listed without portraits: %s", name, error)
        return
    except ReferenceError:  # an undo came between, so the next drawing starts again
        if key in _previews:
            bpy.utils.previews.remove(_previews.pop(key))
        return
    if key not in _previews:  # the add-on has been disabled meanwhile
        return
    for number, pixels in enumerate(portraits, 1):
        preview: Any = _previews[key].new(str(number))
        preview.image_size = pixels.shape[1], pixels.shape[0]
        preview.image_pixels_float.foreach_set(pixels.ravel())
    redraw_sidebars(bpy.context)
