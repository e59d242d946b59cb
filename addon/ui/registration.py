"""Enabling and disabling the add-on. Nothing heavy is imported until an operator runs."""

import sys
from importlib import import_module
from pathlib import Path

import bpy

from .operators.modal import stop_work
from .properties.capture import FootfallProperties
from .properties.character import BoneRow, CharacterProperties
from .properties.gait import GaitProperties, WalkerRow

_PARTS = {
    "operators": ("modal", "capture", "solve", "correct", "character", "polish", "files", "learn", "gait"),
    "panels": ("capture", "correct", "character", "gait"),
}
_MODULES = [import_module(f".{folder}.{name}", __package__) for folder, names in _PARTS.items() for name in names]
CLASSES = [BoneRow, CharacterProperties, WalkerRow, GaitProperties, FootfallProperties]
CLASSES += [value for module in _MODULES for name, value in vars(module).items() if name.startswith("FOOTFALL_")]


def register() -> None:
    major, minor = sys.version_info[:2]
    wheels = [path.name for path in Path(__file__).parents[2].glob("wheels/openvino-*")]
    if wheels and f"-cp{major}{minor}-" not in wheels[0]:
        raise RuntimeError(f"This Footfall zip is not for this Blender's Python {major}.{minor}; install the other one")
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.footfall = bpy.props.PointerProperty(type=FootfallProperties)


def unregister() -> None:
    stop_work()
    del bpy.types.Scene.footfall
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
