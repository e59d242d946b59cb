import csv
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from footfall.core.cli.main import main
from footfall.core.formats.takefile import read_take
from footfall.core.jobs.batch.tasks import plan_tasks
from support import SAMPLE, SAMPLE_CAMERA, sample_pictures, write_video

PROGRAMS = Path(sys.executable).parent
ODD = '=1+1 <b>"é'


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clips") / "a.mp4", sample_pictures()[:20])


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/day 1").mkdir(parents=True)
    return Path("in")


def report():
    with open("out/report.csv", encoding="utf-8-sig", newline="") as file:
        return {row["clip"]: row for row in csv.DictReader(file)}


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def captures_under(process):
    return [
        child
        for child in process.children(recursive=True)
        if child.status() != "zombie" and "capture" in child.cmdline()
    ]


def gone(processes):
    return all(not process.is_running() or process.status() == "zombie" for process in processes)


def test_a_tree_is_mirrored_and_only_what_changed_is_done_again(tree, short):
    for name in ("day 1/a.mp4", "day 1/a.MOV", f"{ODD}.mp4"):
        shutil.copy(short, tree / name)
    shutil.copy(SAMPLE_CAMERA, tree / f"{ODD}.camera.json")
    (tree / "bad.mp4").write_text("no video")
    command = ["batch", "in", "-o", "out", "--format", "take"]
    assert main(command) == 1
    rows = report()
    assert {name: row["status"] for name, row in rows.items()} == {
        f"'{ODD}.mp4": "done",
        "bad.mp4": "failed",
        "day 1/a.MOV": "done",
        "day 1/a.mp4": "done",
    }
    assert [rows["day 1/a.mp4"][column] for column in ("people", "frames", "engine")] == ["1", "20", "landmarks"]
    assert (
        sorted(os.listdir("out/day 1")) == ["a.MOV.take", "a.mp4.take"] and "cannot be read" in rows["bad.mp4"]["error"]
    )
    assert read_take(Path(f"out/{ODD}.take")).observations.view.camera
    page = Path("out/report.html").read_text("utf-8")
    assert "<b>" not in page and page.count("<img") == 3

    (tree / "bad.mp4").unlink()
    Path("out/day 1/a.mp4.take").unlink()
    assert main(command) == 0
    assert [row["status"] for row in report().values()] == ["skipped", "skipped", "done"]


def test_a_signature_follows_the_footage_the_camera_and_the_settings(tree, short):
    def signature(**options):
        return plan_tasks(tree, Path("out"), ["bvh"], options)[0].signature

    shutil.copy(short, tree)
    seen = [signature(), signature(smoothing=2.0)]
    for source, name in ((SAMPLE, "a.mp4"), (SAMPLE_CAMERA, "a.camera.json")):
        shutil.copy(source, tree / name)
        seen.append(signature())
    assert len(set(seen)) == 4 and signature() == seen[-1]


def test_a_crash_fails_one_clip_and_a_kill_leaves_no_process(tree, short):
    for name in "ab":
        shutil.copy(short, tree / f"{name}.mp4")
    command = [PROGRAMS / "footfall", "batch", "in", "-o", "out", "--jobs", "1"]
    with psutil.Popen(command) as batch:
        wait_for(lambda: captures_under(batch))[0].send_signal(signal.SIGSEGV)
    assert batch.returncode == 1 and [row["status"] for row in report().values()] == ["failed", "done"]
    with psutil.Popen(command) as batch:
        children = wait_for(lambda: captures_under(batch))
        batch.kill()
    wait_for(lambda: gone(children))
    assert [path.name for path in Path("out").rglob("*.bvh")] == ["b.bvh"]


def test_dask_finishes_a_clip_whose_worker_is_killed(tree, short, tmp_path):
    shutil.copy(short, tree)
    with ExitStack() as running:

        def start(*arguments):
            process = psutil.Popen(arguments, stderr=subprocess.DEVNULL)
            running.callback(lambda: process.poll() is None and (process.kill(), process.wait()))
            return process

        local = [
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
            "--scheduler-file=scheduler.json",
        ]
        start(PROGRAMS / "dask", "scheduler", "--port=0", *local)
        address = wait_for(
            lambda: Path("scheduler.json").exists() and re.search(r"tcp://[0-9.:]+", Path("scheduler.json").read_text())
        )[0]
        worker = [PROGRAMS / "dask", "worker", "--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}", *local]
        first, batch = start(*worker), start(PROGRAMS / "footfall", "batch", "in", "-o", "out", "--scheduler", address)
        children = wait_for(lambda: captures_under(first))
        first.kill()
        start(*worker)
        assert batch.wait(90) == 0 and gone(children)
    assert report()["a.mp4"]["status"] == "done" and "Frames: 20" in Path("out/a.bvh").read_text()
