"""Importing what the functions of `api` need, which takes a second, without holding up a window."""

import pkgutil
import sys
from functools import cache
from importlib import import_module

from ... import core
from .. import api
from ..blender.steps import in_steps, in_thread

# They import all the heavy libraries between them.
_CORE_PACKAGES = "editing", "formats", "pipeline.corrections", "identify", "motion_engine.learning"
_LABEL = "Loading"


async def load_api() -> None:
    """The add-on's own modules read Blender's types as they load, so they do that in the main thread."""
    missing = [name for name in _modules_of(api.__name__) if name not in sys.modules]
    if not missing:
        return
    await in_thread(_LABEL, _import_core)
    async for name in in_steps(_LABEL, missing):
        import_module(name)


def _import_core() -> None:
    for package in _CORE_PACKAGES:
        for name in _modules_of(f"{core.__name__}.{package}"):
            import_module(name)


@cache
def _modules_of(package: str) -> list[str]:
    return [module.name for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}.")]
