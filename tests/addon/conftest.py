import bpy
import pytest

import footfall
from acting_heads import acting
from footfall.addon import api
from footfall.addon.ui.operators.modal import running, stop_work
from footfall.addon.ui.panels.portraits import forget_portraits
from footfall.core.formats.takefile import write_take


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
    for module in ("core.jobs.job", "addon.ui.operators.logs", "addon.ui.operators.log_handler"):
        monkeypatch.setattr(f"footfall.{module}.last_log", lambda: path)
    return path


@pytest.fixture
def source(take_file):
    return api.import_take(take_file).armature


@pytest.fixture
def acting_folder(tmp_path, monkeypatch, take):
    """The working folder, with "acts.take": the sample, with a face."""
    monkeypatch.chdir(tmp_path)
    write_take(acting(take), "acts.take")


@pytest.fixture
def actor(acting_folder):
    """A capture that has a face."""
    return api.import_take("acts.take").armature
