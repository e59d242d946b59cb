"""The zips: what they claim, what they hold, and the Linux ones in the oldest and newest Blenders that they claim."""

import os
import tomllib
import zipfile

import pytest

from bare_blenders import Blender, built_zip, home_in, largest_difference, made_blender
from build_zips import MAX_BYTES, PYTHONS, check_size, manifest_for
from footfall.core.base.errors import FootfallError
from footfall.core.base.version import VERSION
from footfall.core.networks.downloads import SHA256
from support import ROOT

USE_EVERYTHING = """
import addon_utils, numpy
assert api.__name__.startswith("bl_ext.")
bpy.ops.footfall.capture(filepath=os.path.abspath("walk.mp4"))
armature = bpy.context.object
api.export_take(armature, os.path.abspath("walk.take"))
assert len(api.solve_again(armature, api.Settings(in_place=True)).take.motion.root) == 114
api.export(armature, os.path.abspath("walk.fbx"))
assert api.enrol(os.path.abspath("a.gallery"), "Ada", os.path.abspath("ada.mp4")).person.walks
assert api.capture(os.path.abspath("pointing.mp4")).take.observations.view.hands

addon_utils._extensions_warnings_get._is_first = True
assert not addon_utils._extensions_warnings_get()
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.footfall")
assert not [name for name in dir(bpy.types) if name.startswith("FOOTFALL")]
result = {"blender": "{}.{}.0".format(*bpy.app.version), "numpy": numpy.__version__}
"""


def test_the_code_the_manifest_and_the_package_have_one_version():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert manifest["version"] == project["version"] == VERSION


@pytest.mark.parametrize(("python", "oldest", "first_refused"), [("3.11", "4.4.0", "5.1.0"), ("3.13", "4.3.0", None)])
def test_a_manifest_claims_only_its_own_blenders_and_platform(python, oldest, first_refused):
    manifest = tomllib.loads(manifest_for("macos-arm64", python, ["a.whl"]))
    assert manifest["blender_version_min"] == oldest
    assert manifest.get("blender_version_max") == first_refused
    assert manifest["platforms"] == ["macos-arm64"]
    assert manifest["wheels"] == ["./wheels/a.whl"]
    assert manifest["id"] == "footfall" and "files" in manifest["permissions"]


@pytest.mark.zip
@pytest.mark.parametrize(
    ("platform", "python"), [("linux-x64", "3.11"), ("linux-x64", "3.13"), ("windows-x64", "3.11")]
)
def test_a_zip_holds_the_networks_the_licences_and_an_offer_of_source(platform, python):
    path = built_zip(platform, python)
    with zipfile.ZipFile(path) as archive:
        assert {f"core/networks/bundled/{name}" for name in SHA256} <= set(archive.namelist())
        assert b"GNU GENERAL PUBLIC LICENSE" in archive.read("licences/GPL-2.txt")
        assert b"GNU LESSER GENERAL PUBLIC LICENSE" in archive.read("licences/LGPL-3.txt")
        for name in ("FFmpeg", "x264", "x265", "libvmaf"):
            assert f"Upstream-Name: {name}".encode() in archive.read(f"licences/{name}.txt")
        assert b"Offer of source code" in archive.read("licences/README.md")


def test_a_zip_of_250_mb_is_refused_and_removed(tmp_path):
    path = tmp_path / "a.zip"
    path.touch()
    os.truncate(path, MAX_BYTES - 1)
    check_size(path)
    os.truncate(path, MAX_BYTES)
    with pytest.raises(FootfallError, match="250.0 MB"):
        check_size(path)
    assert not path.exists()


def test_the_offer_of_source_names_the_ffmpeg_that_the_zips_carry():
    import av

    assert f"FFmpeg {av.ffmpeg_version_info} " in (ROOT / "tools/licences/README.md").read_text()


def use_everything(blender, python, blind_take):
    """Returns the versions of Blender and NumPy."""
    blender.install(built_zip("linux-x64", python))
    installed = set(blender.extension.rglob("*"))
    versions = blender.run(USE_EVERYTHING)
    assert largest_difference(blender.home / "walk.take", blind_take) < 0.002
    assert not [path for path in set(blender.extension.rglob("*")) - installed if "__pycache__" not in path.parts]
    assert list(blender.cache.rglob("compiled/*.npz"))
    assert not (blender.home / ".cache/footfall").exists()
    return versions


def bpy_module(kind, home):
    environment = {"HOME": str(home), "BLENDER_USER_RESOURCES": str(home / "blender"), "PATH": os.defpath}
    return Blender([made_blender(kind) / "bin/python"], home, environment)


@pytest.mark.zip
def test_the_python_3_11_zip_works_in_the_oldest_blender_that_it_claims(tmp_path, blind_take):
    with home_in(tmp_path) as home:
        versions = use_everything(bpy_module("oldest", home), "3.11", blind_take)
    assert versions == {"blender": PYTHONS["3.11"].oldest, "numpy": "1.26.4"}


@pytest.mark.zip
def test_the_python_3_13_zip_works_in_the_newest_blender(tmp_path, blind_take):
    with home_in(tmp_path) as home:
        versions = use_everything(bpy_module("newest", home), "3.13", blind_take)
    assert versions["blender"].startswith("5.")


@pytest.mark.chroot
def test_the_python_3_13_zip_works_in_the_oldest_blender_that_it_claims(blind_take):
    root = made_blender("trixie")
    with home_in(root / "tmp") as home:
        inside = f"/tmp/{home.name}"
        command = ["chroot", root, "env", f"--chdir={inside}", "blender", "--background", "--python"]
        environment = {"HOME": inside, "BLENDER_USER_RESOURCES": f"{inside}/blender", "PATH": "/usr/sbin:/usr/bin"}
        versions = use_everything(Blender(command, home, environment), "3.13", blind_take)
    assert versions["blender"] == PYTHONS["3.13"].oldest
