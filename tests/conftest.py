import atexit
import os
import sys
import tempfile

import bpy  # noqa: F401  (before OpenVINO: the two carry different builds of one library)
import pytest
from hypothesis import settings

from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import write_take
from support import SAMPLE, SAMPLE_CAMERA

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

USER_DATA = tempfile.TemporaryDirectory()  # keeps the notes of where footage lies out of the developer's own
os.environ["XDG_DATA_HOME"] = USER_DATA.name
os.environ["FOOTFALL_KEEP_MB"] = "0"  # no test sees what another has observed


@pytest.fixture(scope="session")
def take():
    """The sample, with its camera."""
    return capture(SAMPLE, read_camera(SAMPLE_CAMERA))


@pytest.fixture(scope="session")
def blind_take():
    return capture(SAMPLE)


@pytest.fixture(scope="session")
def take_file(take, tmp_path_factory):
    path = tmp_path_factory.mktemp("takes") / "walk.take"
    write_take(take, path)
    return path


def pytest_sessionfinish(exitstatus):
    """bpy 4.5 can hang on a normal exit."""

    def leave():
        USER_DATA.cleanup()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(exitstatus))

    atexit.register(leave)
