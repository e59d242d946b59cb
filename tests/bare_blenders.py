"""Blenders that hold nothing of Footfall's, and the zips to install into them.

`.ci/make-blender` makes each on first use, in the folder that FOOTFALL_BLENDERS names, or else in build/.
"""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from build_zips import build_zip
from footfall.core.formats.takefile import read_take
from support import DATA, ROOT, SAMPLE, distance

FOLDER = Path(os.environ.get("FOOTFALL_BLENDERS") or ROOT / "build").absolute()
PATIENCE = 600  # seconds after which a script counts as hanging

# The bpy module can hang on a normal exit, and Blender ignores a script's errors.
_RUNNER = """
import json, os, sys, traceback
try:
    names = {}
    exec(compile(open("script.py", encoding="utf-8").read(), "script.py", "exec"), names)
    with open("result.json", "w") as file:
        json.dump(names.get("result"), file)
except BaseException:
    traceback.print_exc()
sys.stdout.flush()
sys.stderr.flush()
os._exit(0)
"""
_INSTALL = """
path = os.path.abspath("footfall.zip")
bpy.ops.extensions.package_install_files(filepath=path, repo="user_default", enable_on_install=True)
assert "bl_ext.user_default.footfall" in bpy.context.preferences.addons
"""
_ENABLE = """
bpy.ops.preferences.addon_enable(module="bl_ext.user_default.footfall")
from footfall.addon import api
"""


@cache
def built_zip(platform, python):
    return build_zip(platform, python, FOLDER / "zips")


def made_blender(kind):
    subprocess.run([ROOT / ".ci/make-blender", kind, FOLDER], check=True)
    return FOLDER / kind


@contextmanager
def home_in(parent):
    """A user's folder, with the clips that the scripts capture."""
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        home = Path(folder)
        (home / "blender").mkdir()
        (home / "temp").mkdir()
        (home / "runner.py").write_text(_RUNNER)
        for clip in (SAMPLE, DATA / "ada.mp4", DATA / "pointing.mp4"):
            shutil.copy(clip, home)
        yield home


@dataclass
class Blender:
    command: list  # that runs the Python file which is named after it
    home: Path  # the working folder, whose "blender" holds the user's extensions
    environment: dict
    preamble: str = ""  # runs before bpy is imported

    @property
    def extension(self):
        return self.home / "blender/extensions/user_default/footfall"

    @property
    def cache(self):
        return self.home / "blender/extensions/.user/user_default/footfall"

    def install(self, zip_path):
        shutil.copy(zip_path, self.home / "footfall.zip")
        self._run(_INSTALL)

    def run(self, script):
        """In a new process, with the extension enabled and `api` imported. Returns the script's `result`."""
        return self._run(_ENABLE + script)

    def _run(self, script):
        (self.home / "script.py").write_text(f"import os, sys\n{self.preamble}\nimport bpy\n{script}", "utf-8")
        result = self.home / "result.json"
        result.unlink(missing_ok=True)
        with subprocess.Popen(
            [*self.command, "runner.py"],
            env=self.environment,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=PATIENCE)[0]
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        assert result.exists(), output
        return json.loads(result.read_text())


def largest_difference(take_file, take):
    """Metres between the same joints of two takes."""
    return distance(read_take(take_file).motion.points(), take.motion.points()).max()
