"""The one function that writes files: what it refuses, what it keeps, and what it leaves behind."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from footfall.core.base.errors import FootfallError
from footfall.core.base.files import check_writable, protecting, replacing, write_bytes
from footfall.core.formats.movie import check_preview, write_movie
from support import SAMPLE, grey_pictures

WRITER = """
import sys, pathlib
from footfall.core.base.files import replacing
with replacing(pathlib.Path(sys.argv[1])) as scratch:
    scratch.write_text("slow")
    print(flush=True)
    input()
"""


def slow_writer(path):
    """It is in the middle of its file, until it gets a line."""
    writer = subprocess.Popen([sys.executable, "-c", WRITER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    writer.stdout.readline()
    return writer


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "a.bvh"
    path.write_text("old")
    with pytest.raises(FootfallError, match="a.bvh: cannot be written .No space"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_a_killed_writer_is_cleared_away_and_a_live_one_is_not(tmp_path):
    with slow_writer(tmp_path / "live.bvh") as live:
        with slow_writer(tmp_path / "killed.bvh") as killed:
            killed.kill()
        assert len(os.listdir(tmp_path)) == 2
        write_bytes(tmp_path / "other.bvh", b"new")
        live.communicate(b"\n")
    assert sorted(os.listdir(tmp_path)) == ["live.bvh", "other.bvh"]


def test_an_unwritable_folder_is_tried_once(tmp_path, monkeypatch):
    attempts = []

    def refuse(path, *_):
        attempts.append(path)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(FootfallError, match="a.bvh: cannot be written .Access is denied"):
        check_writable(tmp_path / "a.bvh")
    assert len(attempts) == 1


def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "folder").mkdir()
    with replacing(tmp_path / "a") as scratch:
        assert scratch.parent.stat().st_mode == (tmp_path / "folder").stat().st_mode  # Windows inherits from it
    assert (tmp_path / "a").stat().st_mode == (tmp_path / "plain").stat().st_mode
    (tmp_path / "a").chmod(0o600)
    write_bytes(tmp_path / "a", b"new")
    assert stat.S_IMODE((tmp_path / "a").stat().st_mode) == 0o600


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_not_replaced_under_another_name(tmp_path, link):
    (tmp_path / "a.take").write_text("old")
    link(tmp_path / "a.take", tmp_path / "b.bvh")
    with protecting([tmp_path / "a.take"]), pytest.raises(FootfallError, match="b.bvh: it would overwrite an input"):
        write_bytes(tmp_path / "b.bvh", b"new")
    assert (tmp_path / "a.take").read_text() == "old"
    write_bytes(tmp_path / "b.bvh", b"new")


def test_a_preview_replaces_a_preview_and_no_other_video(tmp_path):
    for count in (3, 4):
        check_preview(tmp_path / "preview.mp4", SAMPLE)
        write_movie(iter(grey_pictures(count)), 30, tmp_path / "preview.mp4")
    with pytest.raises(FootfallError, match="would overwrite an input"):
        check_preview(tmp_path / "preview.mp4", tmp_path / "preview.mp4")
    footage = Path(shutil.copy(SAMPLE, tmp_path / "pass1.MP4"))
    (tmp_path / "link.bvh").symlink_to(footage)
    for path in (footage, tmp_path / "link.bvh"):
        with pytest.raises(FootfallError, match="would overwrite the footage"):
            write_movie(iter(grey_pictures(3)), 30, path)
    assert footage.read_bytes() == SAMPLE.read_bytes()


def test_a_backup_outlasts_writing_the_same_again(tmp_path):
    path = tmp_path / "hero.json"
    path.write_text("edited")
    for _ in range(2):
        with replacing(path, backup=True) as scratch:
            scratch.write_text("proposed")
    assert {one.name: one.read_text() for one in tmp_path.iterdir()} == {
        "hero.json": "proposed",
        "hero.json1": "edited",
    }
