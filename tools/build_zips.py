"""Build the extension's zips into dist/, with wheels and models inside. Needs only pip and the bpy module."""

import argparse
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = {"3.11": "blender-4.2-to-5.0", "3.13": "blender-5.1-and-later"}  # as blender.org builds it
PIP_PLATFORMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux_2_27_x86_64", "manylinux2014_x86_64"],
}
SHIPPED = "__init__.py", "addon", "core", "blender_manifest.toml", "LICENSE", "CREDITS.md", "README.md"

# An extension's module name depends on where it is installed, and it may not claim a top-level name. A wheel may.
_POINTER = '''"""Leads `from footfall.addon import api` to the installed extension."""

import importlib

import bpy

_enabled = [addon.module for addon in bpy.context.preferences.addons if addon.module.endswith(".footfall")]
if not _enabled:
    raise ImportError("enable the Footfall extension first")
api = importlib.import_module(f"{_enabled[0]}.addon.api")
'''


def stage_sources(stage: Path) -> None:
    for name in SHIPPED:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, stage / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, stage)


def stage_models(stage: Path) -> None:
    sys.path.insert(0, str(ROOT))
    from core.networks.downloads import BUNDLED, download_models

    folder = stage / BUNDLED.relative_to(ROOT)
    download_models(folder)
    shutil.copy(ROOT / "tools/apache-2.0.txt", folder / "LICENSE.txt")


def stage_wheels(wheels: Path, platform: str, python: str, project: dict) -> None:
    pinned = [requirement for requirement in project["dependencies"] if "==" in requirement]
    download = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--no-deps",
        "--only-binary=:all:",
        f"--dest={wheels}",
    ]
    tags = [f"--platform={tag}" for tag in PIP_PLATFORMS[platform]]
    subprocess.run([*download, f"--python-version={python}", *tags, *pinned], check=True)

    version = project["version"]
    name = f"footfall_scripting-{version}"
    files = {
        "footfall/__init__.py": "",
        "footfall/addon.py": _POINTER,
        f"{name}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: footfall-scripting\nVersion: {version}\n",
        f"{name}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{name}.dist-info/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{name}.dist-info/RECORD"])
    with zipfile.ZipFile(wheels / f"{name}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)


def blender_builder() -> Path:
    spec = importlib.util.find_spec("bpy")
    if not spec or not spec.origin:
        sys.exit("build_zips: it needs the bpy module: pip install bpy")
    return next(Path(spec.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", action="append", choices=PIP_PLATFORMS, help="default: all")
    parser.add_argument("--python", action="append", choices=PYTHONS, help="Blender's; default: both")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    args = parser.parse_args()
    project, builder = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"], blender_builder()
    args.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        stage_sources(stage)
        stage_models(stage)
        manifest = (stage / "blender_manifest.toml").read_text()
        for platform, python in product(args.platform or PIP_PLATFORMS, args.python or PYTHONS):
            stage_wheels(stage / "wheels", platform, python, project)
            wheels = sorted(f"./wheels/{path.name}" for path in (stage / "wheels").iterdir())
            own = manifest.replace(json.dumps(list(PIP_PLATFORMS)), json.dumps([platform]))
            (stage / "blender_manifest.toml").write_text(f"wheels = {json.dumps(wheels)}\n{own}")
            output = args.output / f"footfall-{project['version']}-{PYTHONS[python]}-{platform.replace('-', '_')}.zip"
            subprocess.run(
                [sys.executable, builder, "build", f"--source-dir={stage}", f"--output-filepath={output}"], check=True
            )
            shutil.rmtree(stage / "wheels")


if __name__ == "__main__":
    main()
