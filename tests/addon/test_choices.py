"""From a choice's one declaration to the panel, the operators and the worker."""

import ast
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np
import pytest

from footfall.addon import api
from footfall.addon.ui.registration import CLASSES
from footfall.core.formats.camera_json import read_camera
from support import DATA, ROOT, SAMPLE, video_pictures, write_video

# Saved files hold these by their numbers.
STORED_ENUMS = {
    "person": ["1", "all"],
    "subject": ["human", "quadruped", "FILE"],
    "engine": ["auto", "landmarks", "motion"],
    "quality": ["fast", "normal", "best"],
    "rotate": ["auto", "0", "90", "180", "270"],
    "place": ["filmed", "character"],
    "travel": ["hips", "root", "in_place"],
    "method": ["fused", "curves"],
}


@pytest.fixture
def jobs(monkeypatch):
    """The options of each job that is started. None runs."""
    started = []

    def refuse(video, camera, performer, options, views=()):
        started.append(options)
        raise api.FootfallError("not run")

    monkeypatch.setattr("footfall.addon.api.capturing.CaptureJob", refuse)
    return started


def test_stored_enums_keep_their_numbers():
    groups = [cls for cls in CLASSES if issubclass(cls, bpy.types.PropertyGroup)]
    enums = {one.identifier: one for cls in groups for one in cls.bl_rna.properties if one.type == "ENUM"}
    for name, identifiers in STORED_ENUMS.items():
        assert [enums[name].enum_items[one].value for one in identifiers] == list(range(len(identifiers)))


def test_an_untouched_panel_gives_the_defaults(scene):
    assert scene.footfall.settings() == api.Settings()
    scene.footfall.use_height = True
    assert scene.footfall.settings().height == 1.72


def test_an_argument_overrules_the_panel(scene, jobs):
    panel = scene.footfall
    panel.filepath = str(SAMPLE)
    panel.quality = "best"
    panel.rotate = "90"
    panel.smoothing = 0.3
    for arguments in ({}, {"quality": "fast", "rotate": "0", "smoothing": 0, "height": 1.8}, {"rotate": "auto"}):
        with pytest.raises(RuntimeError, match="not run"):
            bpy.ops.footfall.capture(**arguments)
    chosen = [[job[name] for name in ("quality", "rotate", "smoothing", "height")] for job in jobs]
    assert chosen == [["best", 90, 0.3, None], ["fast", 0, 0, 1.8], ["best", None, 0.3, None]]


def test_a_script_names_the_choices_and_a_wrong_one_is_refused(jobs):
    with pytest.raises(api.FootfallError, match="not run"):
        api.capture(SAMPLE, quality="fast", rotate=180, frames=[1, 5], gallery="~/a.gallery", gait_model="")
    expected = {"quality": "fast", "rotate": 180, "frames": (1, 5), "gallery": Path.home() / "a.gallery"}
    assert jobs[0].items() >= (expected | {"gait_model": None, "fps": 24} | asdict(api.Settings())).items()
    with pytest.raises(api.FootfallError, match="rotate must be one of 0, 90, 180, 270"):
        api.capture(SAMPLE, rotate=45)


def test_a_setting_out_of_range_is_refused_and_not_clamped(take_file):
    api.import_take(take_file)
    with pytest.raises(RuntimeError, match="in metres"):
        bpy.ops.footfall.solve(height=180)


def test_turned_footage_keeps_its_camera_and_its_quality_when_a_person_is_added(tmp_path):
    upside_down = [np.rot90(rgb, 2) for rgb in video_pictures(DATA / "crossing.mp4")[:20]]
    video = write_video(tmp_path / "a.mp4", upside_down, fps=20)
    camera = api.import_camera(DATA / "crossing.camera.json")
    first = api.capture(video, camera, api.Settings(fingers=False), rotate=180, quality="fast")
    adding = api.start_adding_person(first.armature, 2)
    assert "--quality=fast" in adding.job.worker.process.args
    for take in (first.take, adding.finish().take):
        assert take.clip.rotate == 180
        np.testing.assert_allclose(
            take.camera.rotations, read_camera(DATA / "crossing.camera.json").rotations, atol=1e-4
        )


def test_a_new_setting_needs_no_edit_in_the_addon():
    script = """
import bpy, dataclasses, os, sys
from footfall.core import settings
from footfall.core.base.declarations import declare
settings.Settings = dataclasses.make_dataclass("Settings", bases=(settings.Settings,), frozen=True, fields=[
    ("legs", str, declare("auto", str, "Legs", "How they are", choices={"auto": "As seen", "seated": "On a chair"})),
    ("mass", float, declare(None, float, "Mass", "In kilograms", limits=(20, 200))),
    ("passes", int, declare(2, int, "Passes", "Of the solver", limits=(1, 9))),
])
import footfall
from blender_ui import Driven, draw_panel
from footfall.addon.api import capturing
footfall.register()
solve = Driven("footfall.solve")
solve.draw(bpy.context)
for drawn in (draw_panel(bpy.types.FOOTFALL_PT_motion), solve.layout.drawn):
    assert {"legs", "use_mass", "mass", "passes"} <= set(drawn)
def started(video, camera, performer, options, views):
    print([options[name] for name in ("legs", "mass", "passes")], flush=True)
    os._exit(0)
capturing.CaptureJob = started
bpy.context.scene.footfall.use_mass = True
Driven("footfall.capture", filepath="a.mp4", legs="seated").execute(bpy.context)
os._exit(0)
"""
    guarded = f"import os, traceback\ntry: exec({script!r})\nfinally: traceback.print_exc(); os._exit(1)"
    output = subprocess.check_output([sys.executable, "-c", guarded], cwd=ROOT / "tests", text=True)
    assert "['seated', 20.0, 2]" in output


def test_the_api_has_the_names_that_type_checkers_see_and_that_the_manual_gives():
    tree = ast.parse(Path(api.__file__).read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level]
    typed = {alias.name: "." * node.level + node.module for node in imports for alias in node.names}
    assert typed == api._MODULES and all(callable(getattr(api, name)) for name in api.__all__)
    manual = (ROOT / "docs/scripts.md").read_text("utf-8")
    assert [name for name in api.__all__ if name.islower() and f"`{name}`" not in manual] == []
    assert not hasattr(api, "no_such_name")
