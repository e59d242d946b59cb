import csv
import hashlib
import json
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
from footfall.core.jobs.batch.ledger import Ledger
from footfall.core.jobs.batch.records import Row, finished_before
from footfall.core.jobs.batch.report import write_report
from footfall.core.jobs.batch.tasks import plan_tasks
from support import SAMPLE, SAMPLE_CAMERA, sample_pictures, write_video

PROGRAMS = Path(sys.executable).parent
FOOTFALL = sys.executable, "-m", "footfall.core"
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
    assert Path.cwd().name not in page + str(rows)
    assert "Traceback" in Path("out", rows["bad.mp4"]["log"]).read_text() and not rows["day 1/a.mp4"]["log"]

    (tree / "bad.mp4").unlink()
    Path("out/day 1/a.mp4.take").unlink()
    assert main(command) == 0
    assert [row["status"] for row in report().values()] == ["skipped", "skipped", "done"]


def test_a_batch_replaces_only_what_it_wrote_for_that_clip(tree, short):
    def batch(source, *flags):
        main(["batch", source, "-o", "in", "--format", "bvh", "--format", "camera.json", "--no-fingers", *flags])
        with open("in/report.2.csv", encoding="utf-8-sig", newline="") as file:
            return {row["clip"]: row["error"] or row["status"] for row in csv.DictReader(file)}

    for name in ("a.mp4", "b.mp4"):
        shutil.copy(short, tree / name)
    for name in ("b.bvh", "report.csv"):
        (tree / name).write_text("the user's")
    refusal = "b.bvh: it is there already, and the batch has no record of writing it for this clip"
    assert batch("in") == {"a.mp4": "done", "b.mp4": f"{refusal}; move it away, or choose another folder"}
    assert (tree / "b.bvh").read_text() == (tree / "report.csv").read_text() == "the user's"
    (tree / "b.mp4").unlink()
    written = (tree / "a.bvh").read_bytes()

    Path("day2").mkdir()
    write_video("day2/a.mp4", sample_pictures()[20:40])
    assert "it was written for another clip of the same name" in batch("day2")["a.mp4"]
    assert batch("in") == {"a.mp4": "skipped"}  # nor is the camera that it wrote beside the clip taken for an input
    assert (tree / "a.bvh").read_bytes() == written

    assert batch("in", "--height", "1.5") == {"a.mp4": "done"} and (tree / "a.bvh").read_bytes() != written
    (tree / "a.bvh").write_text("edited")
    assert "it has been changed since" in batch("in")["a.mp4"] and (tree / "a.bvh").read_text() == "edited"


def test_a_write_that_is_killed_halfway_leaves_the_file_the_batchs_own(tree):
    ledger, path = Ledger.of_clip(tree, SAMPLE), tree / "a.bvh"
    ledger.write(path, b"first")
    ledger.enter(path, b"second, which never arrives")
    ledger.write(path, b"third")
    assert path.read_bytes() == b"third"


@pytest.mark.parametrize(
    ("source", "options", "edited", "skipped", "ours"),
    [
        ("day1", {}, False, True, True),
        ("day1", {"smoothing": 2.0}, False, False, True),
        ("day1", {"smoothing": 2.0}, True, False, False),
        ("day2", {}, False, False, False),
    ],
)
def test_a_record_of_version_1_counts_for_its_own_clip(tree, short, source, options, edited, skipped, ours):
    def short_digest(value):
        return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]

    for folder in ("day1", "day2", "out/.footfall"):
        Path(folder).mkdir(parents=True)
    footage, _ = (Path(shutil.copy(short, day)).resolve() for day in ("day1", "day2"))
    output, record = Path("out/a.bvh").resolve(), Path(f"out/.footfall/{short_digest('a.mp4')}.json")
    output.write_text("from 0.2.0")
    state = footage.stat().st_size, footage.stat().st_mtime_ns
    row = {"clip": "a.mp4", "status": "done", "outputs": ["a.bvh"], "thumbnail": "with a bystander"}
    record.write_text(
        json.dumps({"signature": short_digest([[str(footage), f"--output={output}"], [state]]), "row": row})
    )
    if edited:
        os.utime(output, (0, record.stat().st_mtime + 60))

    (task,) = plan_tasks(Path(source).resolve(), output.parent, ["bvh"], options)
    assert finished_before(task) == (Row("a.mp4", "skipped", outputs=["a.bvh"]) if skipped else None)
    assert task.ledger.wrote(output) == ours


@pytest.mark.parametrize("edited", [False, True])
def test_a_report_from_before_the_ledger_is_replaced_unless_it_was_edited(tree, edited):
    write_report([Row(ODD, "done", frames=20, thumbnail="AAAA")], tree, print)
    shutil.rmtree(tree / ".footfall")
    if edited:
        (tree / "report.csv").write_bytes((tree / "report.csv").read_bytes() + b"my notes")
    assert write_report([Row("new.mp4", "done")], tree, print) == tree / "report.html"
    assert (b"new.mp4" in (tree / "report.csv").read_bytes()) != edited
    assert (tree / "report.2.csv").exists() == edited


@pytest.mark.parametrize(
    "names",
    [
        [f"a{frame}.png" for frame in range(8, 20)],
        [f"IMG_{frame:04}.JPG" for frame in (*range(9994, 10000), *range(1, 7))],
        [f"{1700000000000 + round(frame * 1000 / 30)}.png" for frame in range(12)],
        [f"frame{frame:04}_2026-12-01.jpg" for frame in range(12)],
    ],
)
def test_a_sequence_is_one_clip_however_it_is_numbered_and_photographs_are_none(tree, names):
    for name in (*names, *(f"photo{number}.jpg" for number in (1, 2, 3, 50, 51, 400))):
        (tree / name).touch()
    (task,) = plan_tasks(tree, Path("out"), ["bvh"], {"fps": 30.0})
    assert [path.name for path in task.files] == names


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
    shutil.copy(short, tree / "b.mp4")
    looped = ["ffmpeg", "-v", "error", "-stream_loop", "20", "-i", SAMPLE, "-c", "copy", tree / "a.mp4"]
    subprocess.run(looped, check=True)  # too long to be finished in the second that an orphan gets to tidy up
    command = [*FOOTFALL, "batch", "in", "-o", "out", "--jobs", "1"]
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

        def start(*arguments, **details):
            process = psutil.Popen(arguments, stderr=subprocess.DEVNULL, **details)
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
        batch = start(*FOOTFALL, "batch", "in", "-o", "out", "--scheduler", address, stdout=subprocess.PIPE, text=True)
        assert re.search("has no worker; waiting .* with Python 3", batch.stdout.readline())
        first = start(*worker)
        children = wait_for(lambda: captures_under(first))
        first.kill()
        start(*worker)
        assert batch.wait(90) == 0 and gone(children)
    assert report()["a.mp4"]["status"] == "done" and "Frames: 20" in Path("out/a.bvh").read_text()
