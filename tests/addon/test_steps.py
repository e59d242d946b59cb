"""Long work that a button starts: it goes in steps, leaves nothing half made, and gives what a script gets."""

import subprocess
import sys
import threading
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from acting_heads import add_shaped, hero
from blender_ui import Driven, Window, event
from footfall.addon import api
from footfall.addon.api.loading import load_api
from footfall.addon.blender import steps
from footfall.addon.blender.actions import curves_of, is_edited, key_bytes
from footfall.addon.blender.keys import Keys
from footfall.addon.ui.operators.modal import running
from footfall.core.base.parallel import in_threads
from footfall.core.model.face_shapes import SHAPES
from in_blender import add_object, contents
from support import ROOT

OPERATORS = {
    "import_take": {"filepath": "acts.take"},
    "retarget": {"target": "hero", "parts": "arms"},
    "hold": {"first": 40, "last": 44, "target": "prop", "keep_offset": True},
    "solve": {"smoothing": 2},
    "loop": {"characters": True},
    "show_joints": {},
    "export": {"filepath": "out.bvh"},
}


@pytest.fixture(autouse=True)
def one_step_a_tick(monkeypatch):
    steps.run(load_api())
    monkeypatch.setattr("footfall.addon.ui.operators.modal.WORK_SECONDS", 0)


@pytest.fixture
def character(actor):
    """It plays the actor, with a face."""
    target, roles = hero(["Jaw"])
    add_shaped(target, roles["Head"], SHAPES[:3])
    api.retarget(actor, target)
    add_object("prop")
    bpy.context.view_layer.objects.active = actor
    return target


@pytest.fixture
def code_in_threads():
    """The names of the modules whose code other threads have run, and that have imported bpy."""
    found = set()

    def note(frame, kind, _):
        if kind == "call" and "bpy" in frame.f_globals:
            found.add(frame.f_globals["__name__"])

    threading.setprofile(note)
    yield found
    threading.setprofile(None)


def outline():
    """What can be compared after each step."""
    played = {ob.name: ob.animation_data and ob.animation_data.action for ob in bpy.data.objects}
    properties = {ob.name: sorted(ob.keys()) for ob in bpy.data.objects}
    return contents(), {name: action and action.name for name, action in played.items()}, properties


def state(folder):
    keys = {action.name: [key_bytes(curve) for curve in curves_of(action)] for action in bpy.data.actions}
    files = {path.name: path.read_bytes() for path in folder.glob("out.*")}
    return outline(), keys, files, bpy.context.scene.frame_current


def pressed(name, until=lambda task: True):
    """The operator, its window and its task."""
    window = Window()
    operator = Driven(f"footfall.{name}", **OPERATORS[name])
    assert operator.press(window) == {"RUNNING_MODAL"}
    task = running.tasks[f"footfall.{name}"]
    while not until(task):
        assert operator.tick(window) == {"PASS_THROUGH"}
    return operator, window, task


def is_at(label):
    return lambda task: task.progress[0] == label and task.progress[1] > 0


@pytest.mark.parametrize("name", OPERATORS)
def test_a_button_changes_nothing_while_it_can_be_cancelled_and_ends_as_a_script_does(
    character, name, tmp_path, code_in_threads
):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "before.blend"))
    before = outline()
    operator, window, task = pressed(name)
    while not task.is_changing:
        assert outline() == before and not list(tmp_path.glob("out.*")) and "Esc" in window.status_text
        operator.tick(window)
    assert operator.modal(window, event("ESC", "PRESS")) == {"RUNNING_MODAL"}
    assert operator.finish(window) == {"FINISHED"}
    assert not (window.timers or window.status_text or running.tasks) and window.cursor == "DEFAULT"
    assert not code_in_threads
    in_steps = state(tmp_path)

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "before.blend"))
    assert getattr(bpy.ops.footfall, name)("INVOKE_DEFAULT", **OPERATORS[name]) == {"FINISHED"}  # without a window
    assert state(tmp_path) == in_steps


def test_no_step_keys_more_than_one_bone(actor):
    operator, window, task = pressed("import_take")
    counts = [sum(len(curves_of(action)) for action in bpy.data.actions)]
    while operator.tick(window) == {"PASS_THROUGH"}:
        counts.append(sum(len(curves_of(action)) for action in bpy.data.actions))
    assert counts[-1] == 2 * counts[0] and np.diff(counts).max() <= 3 + 4  # the hips' location and rotation


def test_the_window_only_lets_the_user_look_around(character):
    operator, window, _ = pressed("retarget")
    for kind in ("X", "Z", "TAB", "LEFTMOUSE"):
        assert operator.modal(window, event(kind, "PRESS")) == {"RUNNING_MODAL"}
    for kind, value in (("MIDDLEMOUSE", "PRESS"), ("WHEELUPMOUSE", "PRESS"), ("LEFTMOUSE", "RELEASE")):
        assert operator.modal(window, event(kind, value)) == {"PASS_THROUGH"}
    with pytest.raises(RuntimeError, match="still at work"):
        bpy.ops.footfall.mirror()


@pytest.mark.parametrize("way", ["escape", "undo", "save", "closed window"])
def test_work_that_is_ended_in_the_middle_of_playing_the_scene_leaves_it_as_it_was(character, tmp_path, way):
    before = state(tmp_path)
    operator, window, _ = pressed("retarget", until=lambda _: bpy.context.scene.frame_current == 5)
    if way == "closed window":
        operator.cancel(window)
    else:
        if way == "undo":
            bpy.app.handlers.undo_pre[0](bpy.context.scene)
        if way == "save":
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
        assert operator.modal(window, event("ESC", "PRESS") if way == "escape" else event("TIMER")) == {"CANCELLED"}
    assert state(tmp_path) == before and not (window.timers or window.status_text or running.tasks or running.failed)


def test_a_save_in_the_middle_of_keying_waits_for_the_end(character, tmp_path):
    operator, window, _ = pressed("solve", until=is_at("Keying"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert operator.modal(window, event("TIMER")) == {"FINISHED"}
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    for ob in (bpy.data.objects["walk"], bpy.data.objects["hero"]):
        assert not steps.run(is_edited(ob.animation_data.action))
    assert api.stored_take(bpy.data.objects["walk"]).settings.smoothing == 2


def test_loading_a_file_ends_the_work(character):
    _, _, task = pressed("retarget", until=is_at("Reading keys"))
    bpy.ops.wm.read_homefile(use_empty=True)
    assert task.is_over and not bpy.data.actions


@pytest.mark.parametrize(("label", "kind"), [("Reading keys", "WARNING"), ("Keying the character", "ERROR")])
def test_deleting_the_character_ends_the_work(character, actor, label, kind):
    operator, window, _ = pressed("retarget", until=is_at(label))
    kept = {action.name for action in bpy.data.actions}
    bpy.data.objects.remove(character)
    assert operator.finish(window) == {"CANCELLED"}
    assert operator.reports[0][0] == kind and "unexpectedly" not in operator.reports[0][1]
    assert {action.name for action in bpy.data.actions} == kept and not (window.timers or running.tasks)


def test_deleting_an_action_that_is_being_read_is_no_crash(character, actor):
    operator, window, _ = pressed("retarget", until=is_at("Reading keys"))
    bpy.data.actions.remove(actor.animation_data.action)
    assert operator.finish(window) == {"CANCELLED"} and "was deleted" in operator.reports[0][1]


def test_a_worker_that_starts_after_its_work_was_cancelled_is_ended():
    may_start, cancelled = threading.Event(), threading.Event()
    task = steps.Task(steps.started_job(lambda: may_start.wait() and SimpleNamespace(cancel=cancelled.set)))
    task.advance(0)
    task.stop()
    may_start.set()
    assert cancelled.wait(60)


def test_a_thread_whose_work_was_cancelled_starts_no_more_parts():
    cancelled, ended = threading.Event(), threading.Event()
    done = []

    def work():
        cancelled.wait()
        try:
            in_threads(done.append, [1, 2, 3])
        finally:
            ended.set()

    task = steps.Task(steps.in_thread("Working", work))
    task.advance(0)
    task.stop()
    cancelled.set()
    assert ended.wait(60) and not done


def test_keys_that_blender_merges_do_not_count_as_the_users():
    keys = Keys(add_object("a"), "a")
    keys.add("location", np.array([1, 1.001, 2]), np.arange(9.0).reshape(3, 3))
    assert not steps.run(is_edited(keys.play()))


def test_the_main_thread_imports_no_library():
    script = """
import bpy, os, sys, threading, time, footfall
footfall.register()
from footfall.addon.api.loading import load_api
from footfall.addon.blender.steps import Task

class Watch:
    def find_spec(self, name, *_):
        if threading.current_thread() is threading.main_thread() and name.split(".")[0] in ("av", "cv2", "scipy"):
            print("main thread:", name)

sys.meta_path.insert(0, Watch())
task = Task(load_api())
while not task.is_over:
    task.advance(0.01)
    time.sleep(0.01)
print("loaded", "footfall.addon.api.staging" in sys.modules, flush=True)
os._exit(0)
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "tests", text=True)
    assert "loaded True" in output and "main thread" not in output
