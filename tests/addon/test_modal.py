"""A capture that a button starts, and the log that it leaves."""

from types import SimpleNamespace

import bpy
import pytest

from blender_ui import Driven, Window, draw_panel, event
from footfall.addon import api
from footfall.addon.api.loading import load_api
from footfall.addon.blender.steps import run
from footfall.addon.ui.operators.modal import running
from in_blender import contents
from support import SAMPLE, grey_pictures, write_video


@pytest.fixture(autouse=True)
def loaded():
    run(load_api())


def pressed(footage=SAMPLE):
    panel = bpy.context.scene.footfall
    panel.use_frames = True
    panel.frame_end = 12
    window = Window()
    operator = Driven("footfall.capture", filepath=str(footage), fingers=False)
    assert operator.press(window) == {"RUNNING_MODAL"}
    assert window.handlers == [operator] and len(window.timers) == 1
    while not running.tasks["footfall.capture"].job:
        operator.tick(window)
    return operator, window


def worker():
    return running.tasks["footfall.capture"].job.worker


def first_panel():
    return draw_panel(bpy.types.FOOTFALL_PT_capture)


def test_a_capture_runs_in_the_background_and_waits_for_a_drag_to_end(log):
    operator, window = pressed()
    assert not bpy.ops.footfall.capture.poll() and "footfall.cancel" in first_panel()
    assert operator.modal(window, event("TIMER")) == operator.modal(window, event("G", "PRESS")) == {"PASS_THROUGH"}
    worker().process.wait()
    window.modal_operators.append(SimpleNamespace(bl_idname="TRANSFORM_OT_translate"))
    assert operator.modal(window, event("TIMER")) == {"PASS_THROUGH"} and not bpy.data.objects
    window.modal_operators.clear()
    assert operator.finish(window) == {"FINISHED"}
    assert api.stored_take(bpy.data.objects["walk"]).frames == (1, 12)
    assert not window.timers and bpy.ops.footfall.capture.poll() and "footfall.open_log" not in first_panel()
    assert bpy.ops.footfall.open_log.poll() and "walk.mp4" in log.read_text()


@pytest.mark.parametrize("way", ["escape", "button", "another file"])
def test_cancelling_ends_the_worker_and_changes_nothing(way):
    before = contents()
    operator, window = pressed()
    started = worker()
    if way == "escape":
        assert operator.modal(window, event("ESC", "PRESS")) == {"CANCELLED"}
    elif way == "button":
        bpy.ops.footfall.cancel()
        assert operator.modal(window, event("TIMER")) == {"CANCELLED"}
    else:
        operator.cancel(window)
    assert not (started.running or window.timers or running.tasks or running.failed) and contents() == before


def test_a_failed_capture_offers_its_log(log, tmp_path):
    assert not bpy.ops.footfall.open_log.poll()
    operator, window = pressed(write_video(tmp_path / "empty.mp4", grey_pictures(5)))
    assert operator.finish(window) == {"CANCELLED"}
    assert operator.reports[0][0] == "ERROR" and "no person found" in operator.reports[0][1]
    assert "footfall.open_log" in first_panel() and "no person found" in log.read_text()
    assert not window.timers and bpy.ops.footfall.capture.poll()


def test_a_refusal_at_the_start_leaves_no_timer():
    operator = Driven("footfall.capture")
    window = Window()
    assert operator.press(window) == {"CANCELLED"}
    assert operator.reports == [("ERROR", "Choose the footage first")] and not window.timers


def test_an_unexpected_error_is_one_line_and_its_traceback_is_logged(log, monkeypatch):
    monkeypatch.setattr("footfall.addon.api.files.read_take", lambda path: 1 / 0)
    with pytest.raises(RuntimeError, match="failed unexpectedly .ZeroDivisionError"):
        bpy.ops.footfall.import_take(filepath="a.take")
    assert "FOOTFALL_OT_import_take failed\nTraceback" in log.read_text()


def test_the_log_opens_outside_blender(log, monkeypatch):
    opened = []
    system = SimpleNamespace(
        ops=SimpleNamespace(wm=SimpleNamespace(path_open=lambda filepath: opened.append(filepath)))
    )
    monkeypatch.setattr("footfall.addon.ui.operators.logs.bpy", system)
    Driven("footfall.open_log").execute(bpy.context)
    assert opened == [str(log)] and "filepath" in bpy.ops.wm.path_open.get_rna_type().properties
