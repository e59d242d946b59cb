"""A take holds no absolute path, and its footage is found all the same."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, strategies

from footfall.core.base.privacy import nearby_path, without_folders
from footfall.core.formats.archive import unpack
from footfall.core.formats.takefile import TAKE_FILE, read_take, write_take
from support import SAMPLE

FOLDERS = strategies.lists(strategies.sampled_from(["a", "b", "c d"]), max_size=3)


@pytest.fixture(autouse=True)
def folder(take, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


def footage_at(path, padding=0):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(SAMPLE.read_bytes() + bytes(padding))
    return path


def filmed_as(take, footage, shift=0):
    """`shift` makes it another performance, in a clip of the same length and size."""
    body = take.observations.view.body
    observations = take.observations.with_view(
        clip=replace(take.clip, path=Path(footage)), body=replace(body, pixels=body.pixels + shift)
    )
    return replace(take, observations=observations)


def test_a_take_names_no_folder_and_finds_its_footage_on_this_machine(take):
    footage = footage_at("client/secret/walk.mp4")
    data = TAKE_FILE.to_bytes(replace(filmed_as(take, footage), notes=(f"{footage}: it is cut off",)))
    header = json.dumps(unpack(data)[0])
    assert "secret" not in header and '"walk.mp4: it is cut off"' in header
    assert TAKE_FILE.from_bytes(data, "a.take").clip.path == footage


def test_two_clips_of_one_name_are_told_apart(take):
    clips = [footage_at(f"day{day}/C0001.mp4", padding=day) for day in (1, 2)]
    for shift, (footage, beside) in enumerate(zip(clips, reversed(clips))):
        beside.with_suffix(".take").write_bytes(TAKE_FILE.to_bytes(filmed_as(take, footage, shift)))
    assert [read_take(footage.with_suffix(".take")).clip.path for footage in clips] == clips[::-1]


def test_each_of_two_copies_of_a_clip_stays_with_its_take(take):
    copies = [footage_at(f"far/from/the/takes/{name}/walk.mp4") for name in "ab"]
    for name, footage in zip("ab", copies):
        Path(name).mkdir()
        write_take(filmed_as(take, footage), f"{name}/walk.take")
    assert [read_take(f"{name}/walk.take").clip.path for name in "ab"] == copies


@pytest.mark.parametrize("same_machine", [True, False])
@pytest.mark.parametrize("name", ["a.take", "takes/a.take", "clips/a.take"])
def test_footage_that_moved_with_its_take_is_found(take, name, same_machine):
    footage = footage_at("shoot/clips/walk.mp4")
    Path("shoot/takes").mkdir()
    write_take(filmed_as(take, footage), Path("shoot", name))
    shutil.move("shoot", "moved")
    if not same_machine:
        shutil.rmtree("data")
    assert read_take(Path("moved", name)).clip.path == Path("moved/clips/walk.mp4").absolute()


def test_a_take_that_comes_back_from_another_machine_finds_its_footage(take):
    footage = footage_at("far/from/the/takes/walk.mp4")
    write_take(filmed_as(take, footage), "sent.take")
    shutil.move("data", "not on their machine")
    write_take(read_take("sent.take"), "returned.take")
    assert not read_take("returned.take").clip.path.exists()
    shutil.move("not on their machine", "data")
    assert read_take("returned.take").clip.path == footage


def test_a_take_finds_its_footage_under_another_cache(take, monkeypatch):
    """The extension has its own."""
    footage = footage_at("far/from/the/takes/walk.mp4")
    write_take(filmed_as(take, footage), "a.take")
    monkeypatch.setenv("FOOTFALL_CACHE", "extension")
    assert read_take("a.take").clip.path == footage


def test_an_old_take_finds_its_footage_by_its_absolute_path(take):
    footage = footage_at("elsewhere/walk.mp4")
    footage_at("walk.mp4", padding=1)
    Path("a.take").write_bytes(TAKE_FILE.to_private_bytes(filmed_as(take, footage)))
    assert read_take("a.take").clip.path == footage


def test_an_old_take_that_is_saved_while_its_drive_is_away_finds_its_footage_later(take):
    Path("a.take").write_bytes(TAKE_FILE.to_private_bytes(filmed_as(take, Path("on/a/drive/far/walk.mp4").absolute())))
    write_take(read_take("a.take"), "b.take")
    footage = footage_at("on/a/drive/far/walk.mp4")
    assert read_take("b.take").clip.path == footage


def test_a_take_from_windows_is_named_by_its_file_name(take):
    Path("a.take").write_bytes(TAKE_FILE.to_private_bytes(filmed_as(take, "D:\\shoot\\walk.mp4")))
    assert read_take("a.take").title == "walk"
    footage = footage_at("walk.mp4")
    assert read_take("a.take").clip.path == footage


def test_a_take_is_written_though_its_footage_cannot_be_remembered(take):
    Path("data").write_text("a file in the folder's way")
    write_take(take, "a.take")
    assert read_take("a.take").title == "walk"


@given(start=FOLDERS, end=FOLDERS)
def test_a_nearby_path_leads_there_and_never_through_the_root(start, end):
    project = Path("/studio/project").absolute()
    folder, footage = project.joinpath(*start), project.joinpath(*end, "walk.mp4")
    way = nearby_path(footage, folder)
    assert (folder / way).resolve() == footage and "project" not in way
    assert nearby_path(footage, Path("/other").absolute().joinpath(*start)) is None


def test_a_path_in_a_text_starts_at_the_innermost_folder():
    text = "/a/in/day/x.mp4 and /a/in/out/x.bvh, not /b/a/in/x"
    assert without_folders(text, [Path("/a/in"), Path("/a/in/out")]) == "day/x.mp4 and x.bvh, not /b/a/in/x"
