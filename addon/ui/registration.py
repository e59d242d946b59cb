"""Enabling and disabling the add-on. Nothing heavy is imported until an operator runs."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

from ...core.base.folders import CACHE_VARIABLE
from ..scene.saving import stop_watching_files, watch_files
from .operators.modal import stop_watching_scene, stop_work, watch_scene
from .panels.portraits import forget_portraits
from .properties.capture import FootfallProperties

_PACKAGE = __name__.rpartition(".addon.")[0]
# A property group comes after those that it holds, and panels come in the sidebar's order.
_PARTS = {
    "properties": ("character", "gait", "views", "capture"),
    "operators": (
        "modal",
        "logs",
        "capture",
        "views",
        "solve",
        "correct",
        "correct_range",
        "pose",
        "character",
        "polish",
        "files",
        "learn",
        "gait",
    ),
    "panels": ("capture", "views", "correct", "overlays", "character", "gait"),
}


def _classes_of(folder: str, name: str) -> list[type]:
    """The Blender classes that a module defines."""
    module = import_module(f".{folder}.{name}", __package__)
    own = [value for value in vars(module).values() if isinstance(value, type) and value.__module__ == module.__name__]
    return [cls for cls in own if issubclass(cls, bpy.types.bpy_struct)]


CLASSES = [cls for folder, names in _PARTS.items() for name in names for cls in _classes_of(folder, name)]
_Scene: Any = bpy.types.Scene
_pointer_property: Any = bpy.props.PointerProperty


def register() -> None:
    _check_python()
    if cache := _extension_cache():
        os.environ.setdefault(CACHE_VARIABLE, cache)  # workers inherit it
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    _Scene.footfall = _pointer_property(type=FootfallProperties)
    watch_files()
    watch_scene()


def unregister() -> None:
    stop_work()
    stop_watching_scene()
    stop_watching_files()
    forget_portraits()
    del _Scene.footfall
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
    if os.environ.get(CACHE_VARIABLE, "") == _extension_cache():
        del os.environ[CACHE_VARIABLE]


def _check_python() -> None:
    major, minor = sys.version_info[:2]
    wheels = [path.name for path in Path(__file__).parents[2].glob("wheels/openvino-*")]
    if wheels and f"-cp{major}{minor}-" not in wheels[0]:
        raise RuntimeError(f"This Footfall zip is not for this Blender's Python {major}.{minor}; install the other one")


def _extension_cache() -> str | None:
    """In the folder that Blender keeps for an extension's data. The Python package has none."""
    return bpy.utils.extension_path_user(_PACKAGE, path="cache") if _PACKAGE.startswith("bl_ext.") else None
