import json
import shutil

import numpy as np
import pytest

from footfall.core.cli.main import main
from footfall.core.footage import open_clip
from footfall.core.formats.takefile import read_take
from support import SAMPLE, SAMPLE_CAMERA, grey_pictures, write_video


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "walk.mp4")
    write_video("empty.mp4", grey_pictures(10))
    (tmp_path / "text.mp4").write_text("hello")
    (tmp_path / "tall.json").write_text(json.dumps(json.loads(SAMPLE_CAMERA.read_text()) | {"height": 2000}))
    (tmp_path / "folder.bvh").mkdir()
    return tmp_path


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
        ("capture walk.mp4 -o a.bvh --height 180", "for 180 cm, give 1.8"),
        ("capture walk.mp4 -o a.bvh --height nan", "height must be from"),
        ("capture walk.mp4 -o a.bvh --frames 500-600", "no range within its 1-114"),
        ("capture walk.mp4 -o a.bvh --models folder.bvh", "pose_detection.tflite: missing"),
        ("solve text.mp4 -o a.bvh", "text.mp4: not a take"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(folder, capfd, arguments, line):
    before = set(folder.iterdir())
    assert main(arguments.split()) == 1
    error = capfd.readouterr().err
    assert line in error and error.count("\n") == 1
    assert set(folder.iterdir()) == before
