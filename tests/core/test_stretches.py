"""Long footage is watched in stretches, from one decoding, with the same result on any number of cores."""

import os
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from following import observed
from footfall.core.base import processes
from footfall.core.base.cores import CORES, CORES_VARIABLE
from footfall.core.base.errors import FootfallError
from footfall.core.calibration.camera_motion import find_motion
from footfall.core.capture import capture
from footfall.core.footage import open_clip, stretches, video
from footfall.core.footage.stretches import stretches_of
from footfall.core.formats.takefile import read_take
from footfall.core.networks.loading import pose_network
from footfall.core.pipeline.observing import observe
from footfall.core.tracking import watching
from support import DATA, SAMPLE, distance, pose_error, sample_pictures, truth, video_pictures, write_video

PAN = DATA / "pan.mp4"


@pytest.fixture
def short_stretches(monkeypatch):
    """Of about a second and a half, in this process."""
    monkeypatch.setattr(stretches, "_SECONDS", 1.5)
    monkeypatch.setattr(stretches, "_FEWEST_FOR_PROCESSES", 100)


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("stretches") / "walk.mp4", sample_pictures(), keyframe_step=10)


@pytest.fixture
def decoded(monkeypatch):
    """Grows by one with each frame."""
    times = []
    decode = video.decoded

    def counted(*arguments):
        for frame in decode(*arguments):
            times.append(frame.time)
            yield frame

    monkeypatch.setattr(video, "decoded", counted)
    return times


def test_stretches_own_each_picture_once_and_all_see_the_next_ones_first(walk, short_stretches):
    clip = open_clip(walk)
    parts = stretches_of(clip, (0, clip.frame_count / clip.fps))
    seen = [[picture.time for picture in part.pictures()] for part in parts]
    own = [[time for time in times if part.owns(time)] for part, times in zip(parts, seen)]
    assert len(parts) == 3
    np.testing.assert_allclose(np.concatenate(own), clip.times, atol=1e-6)
    assert all(later[0] in times for times, later in zip(seen, own[1:]))


def test_footage_with_one_keyframe_is_one_stretch(tmp_path, short_stretches):
    clip = open_clip(write_video(tmp_path / "a.mp4", [rgb[::10, ::10] for rgb in sample_pictures()]))
    assert len(stretches_of(clip, (0, clip.frame_count / clip.fps))) == 1


def test_the_seams_do_not_show(walk, short_stretches):
    take = capture(walk)
    body = take.observations.view.body
    assert len(take.observations.people) == 1 and not len(body.missed) and np.diff(body.times).max() < 0.11
    assert pose_error(take.motion.points(), truth()["joints"], align=True) < 0.035
    assert len(take.cameras[0].rotations) == 1  # at rest


def test_a_pan_goes_on_across_the_seams(tmp_path, monkeypatch):
    path = write_video(tmp_path / "pan.mp4", video_pictures(PAN), keyframe_step=5)

    def turns():
        view = observed(path, quality="fast")[0].view
        return find_motion(view.scenery, view.clip, 700).camera(700, np.eye(3), np.zeros(3)).rotations

    whole = turns()
    monkeypatch.setattr(stretches, "_SECONDS", 1)
    assert abs(whole[-1] - whole[0]).max() > 0.2
    np.testing.assert_allclose(turns(), whole, atol=0.004)


def test_somebody_whom_the_detector_cannot_find_is_followed_across_a_seam(walk, short_stretches, monkeypatch):
    network = pose_network(None)

    class BlindAfterTheStart:
        spec = network.spec
        read = network.read

        def detect(self, picture, centre, size):
            return network.detect(picture, centre, size) if picture.time < 0.2 else []

    monkeypatch.setattr(observe, "pose_network", lambda models: BlindAfterTheStart())
    (person,) = observed(walk, quality="best")
    np.testing.assert_allclose(person.view.body.times, person.view.clip.times, atol=1e-6)


def test_two_who_cross_at_a_seam_stay_themselves(tmp_path, monkeypatch):
    path = write_video(tmp_path / "crossing.mp4", video_pictures(DATA / "crossing.mp4"), keyframe_step=5)
    whole = observed(path, quality="fast")
    monkeypatch.setattr(stretches, "_SECONDS", 1)
    monkeypatch.setattr(stretches, "_FEWEST_FOR_PROCESSES", 100)
    in_parts = observed(path, quality="fast")
    ends = [np.array([one.view.body.pixels[[0, -1]].mean(1) for one in people]) for people in (whole, in_parts)]
    assert len(whole) == len(in_parts) == 2 and distance(ends[0][:, None], ends[1]).max(-1).min(1).max() < 10


@pytest.mark.parametrize(("name", "part"), [("face", "face"), ("pointing", "hands")])
def test_one_decoding_feeds_every_part(name, part, decoded):
    (person,) = observed(DATA / f"{name}.mp4", quality="best", engine="landmarks")
    view = person.view
    assert getattr(view, part) and view.scenery and len(view.body.networks) == 2
    assert len(decoded) == view.clip.frame_count


def test_a_cut_within_a_batch_costs_no_second_decoding(tmp_path, decoded):
    small = [rgb[::2, ::2] for rgb in sample_pictures()]
    path = write_video(tmp_path / "a.mp4", small[:82] + [rgb[:, ::-1] for rgb in small[20:28]])
    view = observed(path, quality="best", engine="landmarks")[0].view
    assert len(view.cuts) == 1 and len(view.body.times) == len(decoded) == 90


def test_somebody_who_was_passed_over_is_read_alike_afterwards(monkeypatch, decoded):
    (along,) = observed(DATA / "pointing.mp4", quality="best")
    once = len(decoded)
    monkeypatch.setattr(watching._StretchWatcher, "_chosen", lambda self, present: {})
    (afterwards,) = observed(DATA / "pointing.mp4", quality="best")
    assert len(decoded) == 3 * once
    np.testing.assert_array_equal(afterwards.view.body.pixels, along.view.body.pixels)
    np.testing.assert_array_equal(afterwards.view.hands.points, along.view.hands.points)


def test_slow_motion_footage_is_thinned_and_keeps_its_cut(tmp_path):
    small = [rgb[::2, ::2] for rgb in sample_pictures()]
    rgbs = [rgb for rgb in small[:12] for _ in range(8)][:-1] + [rgb[:, ::-1] for rgb in small[60:72] for _ in range(8)]
    view = observed(write_video(tmp_path / "a.mp4", rgbs, fps=240), quality="best")[0].view
    assert 95 in [round(240 * cut.time) for cut in view.cuts]
    assert 0.2 < len(view.body.times) / len(rgbs) < 0.35


def test_any_number_of_cores_and_processes_gives_the_same_take(walk, tmp_path):
    script = f"""
import sys
from footfall.core.capture import capture
from footfall.core.footage import stretches
from footfall.core.formats.takefile import write_take
stretches._SECONDS = 1
write_take(capture({str(walk)!r}, quality="best", frames=(1, 110)), sys.argv[1])
"""
    for cores in "15":
        subprocess.run(
            [sys.executable, "-c", script, tmp_path / cores], env=os.environ | {CORES_VARIABLE: cores}, check=True
        )
    one, five = (read_take(tmp_path / cores) for cores in "15")
    np.testing.assert_array_equal(one.motion.points(), five.motion.points())


@pytest.fixture
def importable_work(tmp_path, monkeypatch):
    """It waits until two processes have each taken an item."""
    (tmp_path / "work_of_a_test.py").write_text(
        "import os, pathlib, time\n"
        "from footfall.core.base.errors import FootfallError\n"
        "def work(item, advance):\n"
        "    folder, number, refuses = item\n"
        "    (folder / f'{os.getpid()}.pid').touch()\n"
        "    while len(list(folder.glob('*.pid'))) < 2:\n"
        "        time.sleep(0.02)\n"
        "        advance(0)\n"
        "    if refuses == os.getppid():\n"
        "        raise FootfallError('no use')\n"
        "    return number, os.getpid()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    return __import__("work_of_a_test").work


@pytest.mark.skipif(CORES < 2, reason="it needs two cores")
def test_processes_share_the_items_and_a_workers_refusal_reaches_the_caller(tmp_path, importable_work):
    results = processes.in_processes(importable_work, [(tmp_path, number, None) for number in range(5)], 2, abs)
    assert [number for number, _ in results] == list(range(5)) and len({pid for _, pid in results}) == 2

    (again := tmp_path / "again").mkdir()
    with pytest.raises(FootfallError, match="no use"):
        processes.in_processes(importable_work, [(again, number, os.getpid()) for number in range(2)], 2, abs)


def test_progress_is_reported_in_the_callers_thread_and_may_end_the_capture():
    class Enough(Exception):
        pass

    reports = []

    def progress(done, total):
        reports.append((done, total))
        if done:
            raise Enough

    with pytest.raises(Enough):
        capture(SAMPLE, quality="best", progress=progress)
    assert reports[-1][0] < reports[-1][1] == len(sample_pictures())
    assert all(before <= after for before, after in pairwise(reports))
