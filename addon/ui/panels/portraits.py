"""Icons of the people in a capture's footage. They are cut from it when first shown, and are never saved."""

import logging
from functools import partial
from typing import Any

import bpy
import bpy.utils.previews

from ....core.base.errors import FootfallError
from ...scene.record_summary import footage_key
from ..operators.modal import redraw_sidebars

log = logging.getLogger(__name__)

_previews: dict[str, bpy.utils.previews.ImagePreviewCollection] = {}  # by footage key; each by the person's number


def portrait_icons(armature: bpy.types.Object) -> dict[int, int]:
    """By the person's number. There are none until a timer has made them, as drawing must not wait for footage."""
    key = footage_key(armature)
    if key not in _previews:
        _previews[key] = bpy.utils.previews.new()
        bpy.app.timers.register(partial(_make_portraits, armature.name, key), persistent=True)
    return {int(number): preview.icon_id for number, preview in _previews[key].items()}


def forget_portraits() -> None:
    while _previews:
        bpy.utils.previews.remove(_previews.popitem()[1])


def _make_portraits(name: str, key: str) -> None:
    from ...scene.people import cut_portraits
    from ...scene.records import stored_take

    if key not in _previews:  # the add-on has been disabled meanwhile
        return
    armature = bpy.data.objects.get(name)
    try:
        take = stored_take(armature)
        portraits = cut_portraits(take)
    except FootfallError as error:
        log.info("%s: its people are listed without portraits: %s", name, error)
        return
    for number, pixels in enumerate(portraits, 1):
        preview: Any = _previews[key].new(str(number))
        preview.image_size = pixels.shape[1], pixels.shape[0]
        preview.image_pixels_float.foreach_set(pixels.ravel())
    redraw_sidebars(bpy.context)
