"""Build the extension's zips into dist/, with wheels, networks and licences inside. Needs the extra [blender]."""

import argparse
import importlib.util
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

from footfall.core.base.errors import FootfallError
from footfall.core.base.version import VERSION
from footfall.core.networks.downloads import SHA256, find_models


class Blenders(NamedTuple):
    """The versions of Blender that the zips for one Python claim."""

    label: str  # in the zip's name: the versions that blender.org builds on this Python
    oldest: str
    first_refused: str | None = None


ROOT = Path(__file__).resolve().parents[1]
PYTHONS = {
    "3.11": Blenders("blender-4.4-to-5.0", "4.4.0", "5.1.0"),  # earlier ones bring a NumPy that SciPy refuses
    "3.13": Blenders("blender-5.1-and-later", "4.3.0"),  # Debian builds 4.3 on this Python
}
PIP_PLATFORMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"],
}
MAX_BYTES = 250_000_000  # of one zip
_MANIFEST = "blender_manifest.toml"

# An extension's module name depends on where it is installed, and it may not claim a top-level name. A wheel may.
_SCRIPTING_MODULE = '''"""Leads `from footfall.addon import api` to the installed extension."""

import importlib

import bpy

_enabled = [addon.module for addon in bpy.context.preferences.addons if addon.module.endswith(".footfall")]
if not _enabled:
    raise ImportError("enable the Footfall extension first")
api = importlib.import_module(f"{_enabled[0]}.addon.api")
'''


def build_zip(platform: str, python: str, folder: Path) -> Path:
    """Returns the zip, which it writes into `folder`."""
    builder = _blender_builder()
    folder.mkdir(parents=True, exist_ok=True)
    output = folder / f"footfall-{VERSION}-{PYTHONS[python].label}-{platform.replace('-', '_')}.zip"
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        _stage_sources(stage)
        _stage_models(stage / "core/networks/bundled")
        _download_wheels(stage / "wheels", platform, python)
        _write_scripting_wheel(stage / "wheels")
        wheels = sorted(path.name for path in (stage / "wheels").iterdir())
        (stage / _MANIFEST).write_text(manifest_for(platform, python, wheels), "utf-8")
        command = [sys.executable, str(builder), "build", f"--source-dir={stage}", f"--output-filepath={output}"]
        subprocess.run(command, check=True)
    check_size(output)
    return output


def check_size(zip_path: Path) -> None:
    """One that is too large is removed, so that it cannot be released by mistake."""
    size = zip_path.stat().st_size
    if size >= MAX_BYTES:
        zip_path.unlink()
        raise FootfallError(
            f"{zip_path.name}: it would be {size / 1e6:.1f} MB, and must stay under {MAX_BYTES / 1e6:g}"
        )


def manifest_for(platform: str, python: str, wheels: list[str]) -> str:
    """The checkout's manifest, narrowed to one zip."""
    blenders = PYTHONS[python]
    own = {
        "platforms": [platform],
        "blender_version_min": blenders.oldest,
        "blender_version_max": blenders.first_refused,
        "wheels": [f"./wheels/{name}" for name in wheels],
    }
    shared = re.sub(rf"(?m)^({'|'.join(own)}) = .*\n", "", (ROOT / _MANIFEST).read_text("utf-8"))
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in own.items() if value) + shared


def _stage_sources(stage: Path) -> None:
    for name in ("addon", "core"):
        shutil.copytree(ROOT / name, stage / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "LICENSE", "CREDITS.md", "README.md"):
        shutil.copy(ROOT / name, stage)
    shutil.copytree(ROOT / "tools/licences", stage / "licences")


def _stage_models(folder: Path) -> None:
    models = find_models(None, tuple(SHA256))
    folder.mkdir()
    for name in SHA256:
        shutil.copyfile(models / name, folder / name)


def _download_wheels(folder: Path, platform: str, python: str) -> None:
    """Those that pyproject.toml pins, without their own dependencies."""
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    pinned = [requirement for requirement in dependencies if "==" in requirement]
    options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--dest={folder}", f"--python-version={python}"]
    tags = [f"--platform={tag}" for tag in PIP_PLATFORMS[platform]]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, *tags, *pinned], check=True)


def _write_scripting_wheel(folder: Path) -> None:
    name = f"footfall_scripting-{VERSION}"
    record = f"{name}.dist-info/RECORD"
    files = {
        "footfall/__init__.py": "",
        "footfall/addon.py": _SCRIPTING_MODULE,
        f"{name}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: footfall-scripting\nVersion: {VERSION}\n",
        f"{name}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def _blender_builder() -> Path:
    """The script behind `blender --command extension`, which runs on a plain Python."""
    spec = importlib.util.find_spec("bpy")
    if not spec or not spec.origin:
        raise FootfallError("it needs the bpy module; install Footfall with the extra [blender]")
    return next(Path(spec.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", action="append", choices=PIP_PLATFORMS, help="default: all")
    parser.add_argument("--python", action="append", choices=PYTHONS, help="Blender's; default: both")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    args = parser.parse_args()
    try:
        for platform, python in product(args.platform or PIP_PLATFORMS, args.python or PYTHONS):
            build_zip(platform, python, args.output)
    except FootfallError as error:
        sys.exit(f"build_zips: {error}")


if __name__ == "__main__":
    main()
