import bpy
import pytest

import footfall
from footfall.addon.ui.operators.modal import running, stop_work
from footfall.addon.ui.panels.portraits import forget_portraits


@pytest.fixture(scope="session", autouse=True)
def registered():
    footfall.register()
    yield
    footfall.unregister()


@pytest.fixture(autouse=True)
def scene():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    yield bpy.context.scene
    stop_work()
    running.failed = ""
    forget_portraits()


@pytest.fixture
def log(tmp_path, monkeypatch):
    """A log of this test's own. It does not exist yet."""
    path = tmp_path / "logs/last-capture.log"
    for module in ("footfall.core.jobs.job", "footfall.addon.ui.operators.logs"):
        monkeypatch.setattr(f"{module}.last_log", lambda: path)
    return path
