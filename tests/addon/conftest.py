import bpy
import pytest

import footfall


@pytest.fixture(scope="session", autouse=True)
def registered():
    footfall.register()
    yield
    footfall.unregister()


@pytest.fixture(autouse=True)
def scene():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy.context.scene
