"""Enabling and disabling the add-on. Nothing heavy is imported until an operator runs."""

import bpy

from . import panels
from .operators import capture, files, learn, solve
from .properties import FootfallProperties

_CLASSES = [
    FootfallProperties,
    *(
        value
        for part in (capture, solve, files, learn)
        for name, value in vars(part).items()
        if name.startswith("FOOTFALL_")
    ),
    *(value for name, value in vars(panels).items() if name.startswith("FOOTFALL_PT_")),
]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.footfall = bpy.props.PointerProperty(type=FootfallProperties)


def unregister() -> None:
    capture.stop_capture()
    del bpy.types.Scene.footfall
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
