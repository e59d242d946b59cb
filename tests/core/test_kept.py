"""A second capture of the same footage uses what the first observed."""

import os
import shutil
import stat
import time

import numpy as np
import pytest

from following import observed
from footfall.core.base.caches import trim_folder
from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture
from footfall.core.footage import stream
from footfall.core.formats.camera_json import read_camera
from footfall.core.networks.blazepose import BlazePose
from footfall.core.networks.downloads import DETECTOR, LANDMARKER, find_models
from footfall.core.pipeline.observing import kept
from footfall.core.settings import Settings
from support import CAMOUFLAGE, DATA, SAMPLE, SAMPLE_CAMERA, sample_pictures, write_video

POINTING = DATA / "pointing.mp4"
CROSSING = DATA / "crossing.mp4"
FRAMES = 1, 30


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv(kept.LIMIT_VARIABLE)
    monkeypatch.setattr(kept, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache/observed"


def forbid(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_: pytest.fail(f"{name} was called"))


def test_other_settings_and_a_given_camera_need_no_footage(folder, monkeypatch):
    first = capture(SAMPLE, frames=FRAMES)
    forbid(monkeypatch, stream, "video_frames")
    np.testing.assert_array_equal(capture(SAMPLE, frames=FRAMES).motion.points(), first.motion.points())
    taller = capture(SAMPLE, settings=Settings(height=2, fingers=False), frames=FRAMES, quality="fast")
    assert taller.motion.skeleton.length > 1.1 * first.motion.skeleton.length
    assert capture(SAMPLE, read_camera(SAMPLE_CAMERA), frames=FRAMES).observations.view.scenery is None


def test_a_capture_without_the_camera_after_one_with_it_has_its_scenery(folder):
    capture(SAMPLE, read_camera(SAMPLE_CAMERA), frames=FRAMES)
    assert capture(SAMPLE, frames=FRAMES).observations.view.scenery


def test_another_person_is_not_tracked_again_and_comes_out_as_in_a_first_capture(folder, monkeypatch):
    options = {"frames": (18, 55), "quality": "best"}
    fresh = observed(CROSSING, people=[2], **options)[1].view.body
    shutil.rmtree(folder)
    assert len(observed(CROSSING, people=[1], **options)[1].view.body.networks) == 1
    forbid(monkeypatch, BlazePose, "read")
    np.testing.assert_array_equal(observed(CROSSING, people=[2], **options)[1].view.body.pixels, fresh.pixels)


def test_fingers_that_are_switched_on_later_are_those_of_a_first_capture(folder, monkeypatch):
    fresh = observed(POINTING)[0].view.hands
    shutil.rmtree(folder)
    assert observed(POINTING, Settings(fingers=False))[0].view.hands is None
    forbid(monkeypatch, BlazePose, "read")
    np.testing.assert_array_equal(observed(POINTING)[0].view.hands.points, fresh.points)


@pytest.mark.parametrize("engine", ["auto", "motion"])
def test_features_are_kept_too(folder, monkeypatch, engine):
    first = observed(CAMOUFLAGE, frames=FRAMES, engine=engine)[0].view.features
    forbid(monkeypatch, stream, "video_frames")
    np.testing.assert_array_equal(
        observed(CAMOUFLAGE, frames=FRAMES, engine=engine)[0].view.features.pixels, first.pixels
    )


def test_footage_that_was_replaced_is_observed_anew_though_its_size_and_date_are_the_same(folder, tmp_path):
    rgbs = [rgb[::2, ::2] for rgb in sample_pictures()[:10]]
    paths = [
        write_video(tmp_path / name, [rgb[:, ::step] for rgb in rgbs]) for name, step in (("a.mp4", 1), ("b.mp4", -1))
    ]
    size = max(path.stat().st_size for path in paths)
    contents = [path.read_bytes().ljust(size, b"\0") for path in paths]
    places = []
    for content in contents:
        paths[0].write_bytes(content)
        os.utime(paths[0], (0, 0))
        places.append(observed(paths[0])[0].view.body.pixels[..., 0].mean())
    assert abs(sum(places) - 480) < 10 < abs(places[0] - places[1])


def test_what_is_kept_is_private_and_damage_to_it_only_costs_time(folder):
    first = observed(SAMPLE, frames=(1, 10))[0].view.body
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    for path in folder.iterdir():
        assert b"walk" not in path.read_bytes()
        path.write_bytes(path.read_bytes()[:200])
    np.testing.assert_array_equal(observed(SAMPLE, frames=(1, 10))[0].view.body.pixels, first.pixels)


def test_a_part_whose_network_was_missing_is_read_once_that_is_there(folder, tmp_path):
    for name in (DETECTOR, LANDMARKER):
        shutil.copy(find_models() / name, tmp_path)
    (without,) = observed(POINTING, models=tmp_path)
    assert without.view.hands is None and any("the fingers are left relaxed" in note for note in without.notes)
    (person,) = observed(POINTING)
    assert person.view.hands and not person.notes


def test_a_limit_of_0_keeps_nothing_and_removes_what_there_is(folder, monkeypatch):
    observed(SAMPLE, frames=(1, 5))
    assert list(folder.iterdir())
    monkeypatch.setenv(kept.LIMIT_VARIABLE, " 0 ")
    observed(SAMPLE, frames=(1, 5))
    assert not list(folder.iterdir())
    monkeypatch.setenv(kept.LIMIT_VARIABLE, "1 GB")
    with pytest.raises(FootfallError, match="FOOTFALL_KEEP_MB must be a whole number"):
        observed(SAMPLE, frames=(1, 5))


def test_the_least_recently_used_files_go_first_and_old_ones_anyway(tmp_path):
    for days in range(5):
        (tmp_path / str(days)).write_bytes(bytes(100))
        os.utime(tmp_path / str(days), (0, time.time() - days * 86400))
    trim_folder(tmp_path, most_bytes=1000, most_days=3.5)
    assert sorted(path.name for path in tmp_path.iterdir()) == list("0123")
    trim_folder(tmp_path, most_bytes=250, most_days=10)
    assert sorted(path.name for path in tmp_path.iterdir()) == list("01")
