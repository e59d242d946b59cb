"""Every panel and dialog is drawn, in each state that changes it."""

import shutil
import time
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from blender_ui import Driven, Layout, Window, draw_panel, event
from characters import Build, build
from footfall.addon import api
from footfall.addon.blender.steps import Task, job_result
from footfall.addon.ui.operators.modal import running
from footfall.addon.ui.panels import portraits
from footfall.addon.ui.properties.capture import OPTIONS, SETTINGS
from footfall.addon.ui.registration import CLASSES
from support import DATA

PANELS = {cls.__name__.removeprefix("FOOTFALL_PT_"): cls for cls in CLASSES if issubclass(cls, bpy.types.Panel)}


def draw_all():
    return {name: draw_panel(panel) for name, panel in PANELS.items()}


def open_two_people():
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "footfall-0.2.blend"))
    bpy.context.scene.footfall.subject = "human"
    return bpy.data.objects["crossing"]


@pytest.mark.parametrize(
    "mistake",
    [
        lambda layout: layout.prop(bpy.context.scene.footfall, "hieght"),
        lambda layout: layout.operator("footfall.captrue"),
        lambda layout: layout.operator("footfall.capture", icon="NO_SUCH_ICON"),
        lambda layout: layout.label(txet="a"),
        lambda layout: layout.label(text=None),
        lambda layout: setattr(layout.operator("footfall.add_person"), "number", 2),
        lambda layout: setattr(layout.row(), "scale", 2),
    ],
)
def test_the_stand_in_for_a_layout_notices_mistakes(mistake):
    with pytest.raises((AssertionError, AttributeError, KeyError)):
        mistake(Layout())


def test_an_empty_scene_shows_a_simple_first_panel_and_every_choice_once():
    drawn = draw_all()
    assert drawn.pop("people") is None and drawn.pop("views") is None and all(drawn.values())
    assert drawn["capture"] == ["filepath", "use_height", "height", "footfall.capture"]
    shown = [name for panel in ("capture", "camera", "subject", "motion", "face") for name in drawn[panel]]
    assert [shown.count(name) for name in SETTINGS | OPTIONS] == [1] * len(SETTINGS | OPTIONS)


def test_each_subject_has_its_own_controls(scene):
    shown = {}
    for scene.footfall.subject in ("human", "quadruped", "FILE"):
        shown[scene.footfall.subject] = draw_all()["subject"]
    assert {"person", "engine", "quality"} <= set(shown["human"])
    assert shown["quadruped"] == ["subject"] and "gait_model" in shown["FILE"]


@pytest.mark.parametrize(
    ("operator", "panel", "done", "total", "text"),
    [
        ("footfall.capture", "capture", 0, 0, "Starting"),
        ("footfall.capture", "capture", 3, 20, "Frame 3 of 20"),
        ("footfall.add_person", "people", 20, 20, "Solving"),
        ("footfall.gait_enrol", "gait", 0, 1, "Looking"),
    ],
)
def test_running_work_shows_its_progress_in_its_own_panel(operator, panel, done, total, text):
    open_two_people()
    job = SimpleNamespace(worker=SimpleNamespace(done=done, total=total, running=True), cancel=lambda: None)
    running.tasks[operator] = Task(job_result(job, list))
    running.tasks[operator].advance(0)
    drawn = draw_all()
    assert [name for name in drawn if "footfall.cancel" in (drawn[name] or ())] == [panel] and text in drawn[panel]


def run_timers(timers):
    while timers:
        timer = timers.pop()
        while seconds := timer():
            time.sleep(seconds)


def test_people_get_portraits_from_the_footage_that_are_no_data_blocks(tmp_path, monkeypatch):
    timers = []
    monkeypatch.setattr(portraits.bpy.app.timers, "register", lambda call, persistent: timers.append(call))
    open_two_people()
    expected = ["Person 1", "Frames 1-20", "crossing", "Person 2", "Frames 1-20", "footfall.add_person"]
    assert draw_all()["people"] == expected
    run_timers(timers)  # the footage is missing
    assert draw_all()["people"] == expected

    for movie in bpy.data.movieclips:
        movie.filepath = shutil.copy(DATA / "crossing.mp4", str(tmp_path))
    draw_all()
    images = bpy.data.images.keys()
    run_timers(timers)
    assert draw_all()["people"].count("icon") == 2 and bpy.data.images.keys() == images
    first, second = (np.array(one.image_pixels_float) for one in list(portraits._previews.values())[-1].values())
    assert min(first.std(), second.std()) > 0.05 and abs(first - second).mean() > 0.02


def test_a_record_of_a_newer_release_lists_nobody():
    record = open_two_people()["footfall"]
    record["version"] = 99
    record["people"] = "anything"
    assert draw_all()["people"] is None


def test_a_character_shows_its_bones_and_a_loop_its_speed(scene, take_file):
    armature = api.import_take(take_file).armature
    speed = api.make_loop(armature).speed
    assert f"Speed: {speed:.2f} m/s" in draw_all()["polish"]
    values = scene.footfall.character
    values.target = build(Build())[0]
    bpy.ops.footfall.propose_mapping()
    values.bones["Head"].doubted = values.bones["Neck"].doubted = True
    drawn = draw_all()
    assert "Check 2 bones below" in drawn["character"]
    assert drawn["bones"].count("bone") == len(values.bones) and drawn["bones"].count("doubted") == 2


@pytest.mark.parametrize(("match", "verdict"), [("Ada", "Ada"), (None, "Unknown")])
def test_a_gallery_shows_its_people_and_a_ranking(scene, match, verdict):
    values = scene.footfall.gait
    values.gallery = str(DATA / "format-1.gallery")
    values.show(SimpleNamespace(match=match, ranking=[("Ben", 1.25)]), values.question())
    drawn = draw_all()
    assert {verdict, "Ben", "1.2"} <= set(drawn["gait"]) and values.people[0].name in drawn["gallery"]

    window = Window()
    rename = Driven("footfall.gait_rename")
    rename.invoke(window, event("LEFTMOUSE"))
    Driven("footfall.gait_remove").invoke(window, event("LEFTMOUSE"))
    assert rename.new_name == values.people[0].name and rename.new_name in window.dialogs[1]


def test_the_solve_dialog_starts_from_the_takes_settings():
    bpy.ops.wm.open_mainfile(filepath=str(DATA / "footfall-0.1.blend"))
    operator = Driven("footfall.solve")
    assert operator.invoke(Window(), event("LEFTMOUSE")) == {"RUNNING_MODAL"}
    assert (operator.use_height, operator.height, operator.smoothing) == (True, pytest.approx(1.6), 2)
    operator.draw(bpy.context)
    assert sorted(operator.layout.drawn) == sorted([*SETTINGS, "use_height", "use_neutral_frame", "performer"])
    operator.use_height = False
    assert operator.execute(bpy.context) == {"FINISHED"}
    settings = api.stored_take(bpy.context.object).settings
    assert (settings.height, settings.smoothing) == (None, 2)


@pytest.mark.parametrize("name", ["swap_sides", "set_contact", "remove_corrections"])
def test_a_range_starts_as_the_preview_range_or_the_current_frame(scene, take_file, name):
    api.import_take(take_file)
    scene.frame_set(7)
    operator = Driven(f"footfall.{name}")
    assert operator.invoke(Window(), event("LEFTMOUSE")) == {"RUNNING_MODAL"}
    assert (operator.first, operator.last) == (7, 7)
    scene.use_preview_range = True
    scene.frame_preview_start = 3
    scene.frame_preview_end = 9
    operator.invoke(Window(), event("LEFTMOUSE"))
    assert (operator.first, operator.last) == (3, 9)


@pytest.mark.parametrize(("source", "controls"), [("ACTION", ["source"]), ("TRACKS", ["source", "clip"])])
def test_learning_asks_for_a_clip_only_for_tracks(source, controls):
    operator = Driven("footfall.learn_gait", source=source)
    operator.draw(bpy.context)
    assert operator.layout.drawn == controls


def test_an_exports_ending_follows_its_format():
    operator = Driven("footfall.export", filepath="walk.FBX", file_format=".glb")
    assert operator.check(bpy.context) and operator.filepath == "walk.glb"
    assert not operator.check(bpy.context)
