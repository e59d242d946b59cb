import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from footfall.core.cli.main import main
from footfall.core.footage import open_clip
from footfall.core.formats.takefile import read_take
from support import SAMPLE, SAMPLE_CAMERA, grey_pictures, write_video


@pytest.fixture
def folder(tmp_path, monkeypatch, take_file):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "walk.mp4")
    shutil.copy(SAMPLE_CAMERA, "walk.camera.json")
    for name in ("w.shot1.take", "w.person2.take"):
        shutil.copy(take_file, name)
    write_video("empty.mp4", grey_pictures(10))
    (tmp_path / "text.mp4").write_text("hello")
    (tmp_path / "tall.json").write_text(json.dumps(json.loads(SAMPLE_CAMERA.read_text()) | {"height": 2000}))
    (tmp_path / "folder.bvh").mkdir()
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def hold(monkeypatch, name):
    """As Windows does with a file that another program has open."""
    rename = os.replace

    def refuse(source, target):
        if Path(target).name == name:
            raise PermissionError(13, "The process cannot access the file")
        rename(source, target)

    monkeypatch.setattr(os, "replace", refuse)


def test_capture_writes_every_output(folder, capsys):
    assert main(["capture", "walk.mp4", "-o", "a.take", "-o", "a.BVH", "--preview", "a.mp4", "--frames", "1-20"]) == 0
    assert "114 frames at 30 fps: a.take, a.BVH, a.mp4" in capsys.readouterr().out
    assert "Frames: 114\nFrame Time: 0.033333333" in (folder / "a.BVH").read_text()
    assert read_take(folder / "a.take").frames == (1, 20)
    assert open_clip(folder / "a.mp4").frame_count == 20


def test_solve_needs_no_footage_and_keeps_the_other_settings(folder):
    main(["capture", "walk.mp4", "-o", "a.take", "--height", "1.5", "--frames", "1-60"])
    (folder / "walk.mp4").unlink()
    assert main(["solve", "a.take", "-o", "b.take", "--in-place"]) == 0
    before, after = read_take(folder / "a.take"), read_take(folder / "b.take")
    assert after.settings.height == 1.5
    assert np.ptp(after.motion.root[:, :2]) < 0.2 < np.ptp(before.motion.root[:, :2])


def test_a_held_file_is_found_before_the_work(folder, monkeypatch, capfd):
    Path("a.person1.bvh").write_text("old")
    hold(monkeypatch, "a.person1.bvh")
    assert main(["capture", "empty.mp4", "--person", "all", "-o", "a.bvh"]) == 1
    assert "a.person1.bvh: cannot be written (it is write-protected, or open" in capfd.readouterr().err


def test_a_file_that_fails_late_does_not_cost_the_others(folder, monkeypatch, capfd):
    hold(monkeypatch, "a.take")
    assert main(["export", "w.shot1.take", "-o", "a.take", "-o", "a.bvh"]) == 1
    printed = capfd.readouterr()
    assert "a.take: cannot be written" in printed.err and "fps: a.bvh\n" in printed.out
    assert "Frames: 114" in Path("a.bvh").read_text()


def test_wildcards_are_expanded_where_the_shell_has_not(folder):
    shutil.copy("w.shot1.take", "w [1].take")
    assert main(["export", "w.*.take", "w [1].tak?", "-o", "a.bvh"]) == 0
    assert sorted(path.name for path in folder.glob("a.*")) == ["a.take1.bvh", "a.take2.bvh", "a.take3.bvh"]


@pytest.mark.parametrize("command", ["solve text.mp4 -o a.bvh --verbose", "--verbose gait list text.mp4"])
def test_verbose_shows_the_cause_of_a_refusal(folder, capfd, command):
    assert main(command.split()) == 1
    *log, refusal = capfd.readouterr().err.splitlines()
    assert "BadZipFile" in "".join(log) and refusal.startswith("footfall: text.mp4: not a")
    assert main(command.replace("--verbose", "").split()) == 1
    assert capfd.readouterr().err == refusal + "\n"


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ("capture missing.mp4 -o a.bvh", "missing.mp4: no such file"),
        ("capture text.mp4 -o a.bvh", "text.mp4: cannot be read as video"),
        ("capture empty.mp4 -o a.bvh", "empty.mp4: no person found"),
        ("capture walk.mp4 -o a.bvh --camera tall.json", "tall.json: it is for 960x2000, but walk.mp4 is 960x540"),
        ("capture walk.mp4 -o a.bvh --camera text.mp4", "text.mp4: not valid JSON"),
        ("capture empty.mp4 -o a.bvh -o nowhere/a.bvh", "a.bvh: cannot be written"),
        ("capture empty.mp4 -o folder.bvh", "it is a folder"),
        ("capture empty.mp4 -o a.abc", "a.abc: unknown format"),
        ("capture walk.mp4 -o a.bvh --preview walk.mp4", "would overwrite the footage"),
        ("capture walk.mp4 -o a.bvh --preview text.mp4", "text.mp4: it would overwrite the footage"),
        ("capture walk.mp4 -o a.bvh --summary walk.mp4", "walk.mp4: it would overwrite the footage"),
        ("capture walk.mp4 -o a.bvh --camera tall.json --summary tall.json", "tall.json: it would overwrite an input"),
        ("capture walk.mp4 -o a.camera.json --summary a.camera.json", "would overwrite an output"),
        ("capture walk.mp4 --camera walk.camera.json -o walk.camera.json", "would overwrite an input"),
        ("capture walk.mp4 --skeleton w.person2.take --person all -o w.take", "w.person2.take: it would overwrite an"),
        ("solve w.shot1.take --split-shots -o w.take", "w.shot1.take: it would overwrite an input"),
        ("solve w.shot1.take -o w.shot1.take", "would overwrite an input"),
        ("solve w.*.take -o a.bvh", "it stands for 2 files"),
        ("gait enrol gallery Ada --preview walk.mp4 empty.mp4", "walk.mp4: it would overwrite the footage"),
        ("capture walk.mp4 -o a.bvh --height 180", "for 180 cm, give 1.8"),
        ("capture walk.mp4 -o a.bvh --height nan", "height must be from"),
        ("capture walk.mp4 -o a.bvh --frames 500-600", "no range within its 1-114"),
        ("capture walk.mp4 -o a.bvh --models folder.bvh", "pose_detection.tflite: missing"),
        ("solve text.mp4 -o a.bvh", "text.mp4: not a take"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(folder, capfd, arguments, line):
    before = contents(folder)
    assert main(arguments.split()) == 1
    error = capfd.readouterr().err
    assert line in error and error.count("\n") == 1
    assert contents(folder) == before
