"""Enabling and disabling the add-on. Nothing heavy is imported until an operator runs."""

from importlib import import_module

import bpy

from .operators.background import stop_work
from .properties.capture import FootfallProperties
from .properties.character import BoneRow, CharacterProperties
from .properties.gait import GaitProperties, WalkerRow

_PARTS = {
    "operators": ("background", "capture", "solve", "correct", "character", "polish", "files", "learn", "gait"),
    "panels": ("capture", "correct", "character", "gait"),
}
_MODULES = [import_module(f".{folder}.{name}", __package__) for folder, names in _PARTS.items() for name in names]
CLASSES = [BoneRow, CharacterProperties, WalkerRow, GaitProperties, FootfallProperties]
CLASSES += [value for module in _MODULES for name, value in vars(module).items() if name.startswith("FOOTFALL_")]


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.footfall = bpy.props.PointerProperty(type=FootfallProperties)


def unregister() -> None:
    stop_work()
    del bpy.types.Scene.footfall
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
