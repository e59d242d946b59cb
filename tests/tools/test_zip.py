"""The built zip, installed into a Blender that has nothing else."""

import importlib.metadata
import os
import subprocess
import sys
import tomllib
import venv

import pytest

from support import ROOT, SAMPLE

INSTALL = """
import bpy, sys
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
"""
CAPTURE = """
import bpy, addon_utils, sys
bpy.ops.preferences.addon_enable(module="bl_ext.user_default.footfall")
bpy.ops.footfall.capture(filepath=sys.argv[1])
from footfall.addon import api
assert api.__name__.startswith("bl_ext.")
assert len(api.solve_again(bpy.context.object, api.Settings(in_place=True)).take.motion.root) == 114
assert api.enrol("a.gallery", "Ada", sys.argv[1].replace("sample_scenes/walk", "tests/data/ada")).person.walks
assert api.capture(sys.argv[1].replace("sample_scenes/walk", "tests/data/pointing")).take.observations.view.hands
addon_utils._extensions_warnings_get._is_first = True
assert not addon_utils._extensions_warnings_get()
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.footfall")
assert not [name for name in dir(bpy.types) if name.startswith("FOOTFALL")]
"""


def test_the_manifest_and_the_package_have_one_version():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text()) for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]


@pytest.mark.zip
def test_the_zip_captures_without_pip_or_a_cache(tmp_path):
    choices = "--platform=linux-x64", "--python={}.{}".format(*sys.version_info), f"--output={tmp_path}"
    subprocess.run([sys.executable, ROOT / "tools/build_zips.py", *choices], check=True)
    assert next(tmp_path.glob("*.zip")).stat().st_size < 250e6
    venv.create(tmp_path / "blender")
    python = tmp_path / "blender/bin/python"
    alone = [f"{name}=={importlib.metadata.version(name)}" for name in ("bpy", "numpy")]
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", *alone], check=True
    )
    environment = {"HOME": str(tmp_path), "BLENDER_USER_RESOURCES": str(tmp_path / "user"), "PATH": os.defpath}
    (tmp_path / "user").mkdir()
    for script, argument in ((INSTALL, next(tmp_path.glob("*.zip"))), (CAPTURE, SAMPLE)):
        guarded = (
            f"import os, traceback\ntry: exec({script!r})\nexcept BaseException: traceback.print_exc(); os._exit(1)"
        )
        subprocess.run([python, "-c", f"{guarded}\nos._exit(0)", argument], env=environment, cwd=tmp_path, check=True)
    assert not (tmp_path / ".cache/footfall").exists()
