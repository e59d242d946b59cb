"""Files that earlier releases saved open whole, and files that are saved now hold nothing private.

Each release's own code saved its fixture, in bpy 4.5, from footage in /tmp/old-shoot/footage. 0.1 captured frames 31 to
54 of the sample. 0.2 captured one of two people on frames 1 to 20 of crossing.mp4, set a contact, showed the joints
and retargeted to "hero".
"""

import base64
import io
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import bpy
import cv2
import numpy as np
import pytest

from characters import Build, build
from footfall.addon import api
from footfall.addon.blender.paths import movie_path
from footfall.addon.scene import RECORD
from footfall.addon.scene.record_summary import RECORD_VERSION, ListedPerson, listed_people
from footfall.addon.scene.records import Record
from footfall.core.formats.takefile import write_take
from in_blender import contents, joints
from support import DATA, SAMPLE, distance

OLD = {"0.1": ("walk", 40), "0.2": ("crossing", 10)}  # the armature, and a captured frame


def open_old(release):
    bpy.ops.wm.open_mainfile(filepath=str(DATA / f"footfall-{release}.blend"))
    return bpy.data.objects[OLD[release][0]]


def saved(path, **options):
    """The file's bytes, and those of each take in it, unpacked."""
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False, **options)
    data = path.read_bytes()
    for ob in bpy.data.objects:
        if RECORD in ob:
            with zipfile.ZipFile(io.BytesIO(base64.b64decode(ob[RECORD]["take"]))) as take:
                data += b"".join(take.read(name) for name in take.namelist())
    return data


def footage_paths():
    """Where the movie clips and the panel's field lead."""
    field = Path(bpy.path.abspath(bpy.context.scene.footfall.filepath))
    return {path.resolve() for path in (field, *map(movie_path, bpy.data.movieclips))}


@pytest.fixture
def footage(scene, take_file, tmp_path):
    """In a scene that has never been saved, with a capture of it, and its joints shown."""
    (tmp_path / "private shoot of a client").mkdir()
    path = Path(shutil.copy(SAMPLE, tmp_path / "private shoot of a client"))
    armature = api.import_take(take_file).armature
    Record(armature).footage.filepath = str(path)
    api.marker_clip(armature)
    scene.footfall.filepath = str(path)
    return path


@pytest.mark.parametrize("release", OLD)
def test_an_old_capture_is_corrected_retargeted_and_solved_again(release):
    armature = open_old(release)
    frame = OLD[release][1]
    before = joints(armature, frame)
    objects = contents()["objects"]
    assert bpy.ops.footfall.set_contact(point="LeftHand", first=frame, last=frame + 1, planted=False) == {"FINISHED"}
    assert api.Contact("LeftHand", frame, frame + 1, False) in api.stored_take(armature).observations.corrections.all
    assert bpy.ops.footfall.solve() == {"FINISHED"}
    assert distance(joints(armature, frame) - joints(armature, frame)[0], before - before[0]).mean() < 0.06
    assert armature[RECORD]["version"] == RECORD_VERSION and contents()["objects"] == objects
    assert tuple(api.retarget(armature, build(Build())[0]).frame_range) == api.stored_take(armature).frames


def test_the_panel_keeps_what_old_files_say():
    open_old("0.1")
    panel = bpy.context.scene.footfall
    assert panel.settings() == api.Settings(height=1.6, smoothing=2) and panel.choices()["frames"] == (31, 54)
    open_old("0.2")
    panel = bpy.context.scene.footfall
    assert panel.settings() == api.Settings(foot_lock=0.5, fingers=False)
    assert (panel.person, panel.subject, panel.engine) == ("all", "FILE", "motion")
    assert (panel.character.travel, panel.gait.method) == ("root", "curves")
    assert (panel.quality, panel.rotate) == ("normal", "auto")


def test_an_old_character_and_old_markers_still_follow_their_capture():
    armature = open_old("0.2")
    keyed = bpy.data.objects["hero"].animation_data.action.session_uid
    api.marker_clip(armature).tracking.tracks["LeftHand"].markers.find_frame(10).co.y += 0.05
    corrections = api.correct(armature).take.observations.corrections
    assert [pin.frame for pin in corrections.pins] == [10] and corrections.contacts == (api.Contact("LeftHeel", 3, 5),)
    assert bpy.data.objects["hero"].animation_data.action.session_uid != keyed


def test_a_newer_record_is_refused_and_saved_as_it_is(take_file, tmp_path):
    armature = api.import_take(take_file).armature
    armature[RECORD]["version"] = RECORD_VERSION + 1
    before = armature[RECORD].to_dict()
    for operator in (bpy.ops.footfall.solve, bpy.ops.footfall.correct, bpy.ops.footfall.loop):
        with pytest.raises(RuntimeError, match="walk: a newer Footfall captured it"):
            operator()
    saved(tmp_path / "a.blend")
    assert armature[RECORD].to_dict() == before


def test_a_damaged_old_record_is_refused_and_left_alone(tmp_path):
    armature = open_old("0.2")
    armature[RECORD]["take"] = armature[RECORD]["take"][:401]
    before = armature[RECORD].to_dict()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    with pytest.raises(api.FootfallError, match="crossing: .*damaged"):
        api.stored_take(armature)
    assert armature[RECORD].to_dict() == before


def test_saving_an_old_file_drops_its_thumbnails_and_absolute_paths(tmp_path):
    shutil.copy(DATA / "footfall-0.2.blend", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "footfall-0.2.blend"))
    assert len(bpy.data.images) == 2
    old_take = bpy.data.objects["crossing"][RECORD]["take"].encode()
    data = saved(tmp_path / "a.blend")
    assert old_take not in data and b"/tmp/old-shoot" not in data and b"\x89PNG" not in data
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert not bpy.data.images and {path.name for path in footage_paths()} == {"crossing.mp4"}
    assert listed_people(bpy.data.objects["crossing"]) == [ListedPerson(1, 20, "crossing"), ListedPerson(1, 20)]


@pytest.mark.parametrize("copy", [False, True])
def test_saved_files_hold_no_absolute_path_and_find_the_footage(footage, tmp_path, copy):
    files = footage.with_name("a.blend"), tmp_path / "scenes/deep/b.blend"
    for path in files:
        data = saved(path, copy=copy)
        assert tmp_path.name.encode() not in data and str(SAMPLE.parent).encode() not in data
        assert footage_paths() == {footage}
    assert b"of a client" not in files[0].read_bytes()  # not even behind the end of a shorter path
    for path in files:
        bpy.ops.wm.open_mainfile(filepath=str(path))
        assert {(movie.frame_duration, movie.size[0]) for movie in bpy.data.movieclips} == {(114, 960)}
        assert footage_paths() == {footage} and api.stored_take(bpy.data.objects["walk"]).clip.path == footage


def test_a_folder_that_is_handed_on_finds_its_own_footage(footage, tmp_path):
    saved(footage.with_name("a.blend"))
    shutil.copytree(footage.parent, tmp_path / "received")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "received/a.blend"))
    assert api.stored_take(bpy.data.objects["walk"]).clip.path == tmp_path / "received/walk.mp4"


def test_footage_on_another_drive_is_found_only_on_this_machine(footage, tmp_path, monkeypatch):
    monkeypatch.setattr("footfall.addon.scene.saving.nearby_path", lambda path, folder: None)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    assert b"of a client" not in saved(tmp_path / "a.blend") and footage_paths() == {footage}
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert footage_paths() == {footage}
    shutil.rmtree(tmp_path / "data")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert {path.name for path in footage_paths()} == {"walk.mp4"} and footage not in footage_paths()


def test_an_image_sequence_stays_one_through_a_first_save(take, tmp_path):
    for number in range(1, 6):
        cv2.imwrite(str(tmp_path / f"a{number}.png"), np.zeros((54, 96, 3), "u1"))
    clip = replace(take.clip, path=tmp_path / "a1.png", sequence=True)
    write_take(replace(take, observations=take.observations.with_view(clip=clip)), tmp_path / "a.take")
    api.import_take(tmp_path / "a.take")
    saved(tmp_path / "a.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    (movie,) = bpy.data.movieclips
    assert (movie.filepath, movie.source, movie.frame_duration, movie.size[0]) == ("//a1.png", "SEQUENCE", 5, 96)


def test_a_failed_save_leaves_the_paths_as_they_were(footage, tmp_path):
    with pytest.raises(RuntimeError):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "no such folder/a.blend"))
    assert footage_paths() == {footage}


def test_saving_keeps_a_ranking_and_other_movie_clips(scene, footage, tmp_path):
    other = bpy.data.movieclips.load(str(DATA / "jump.mp4"))
    scene.footfall.gait.gallery = str(tmp_path / "cast.gallery")
    scene.footfall.gait.show(SimpleNamespace(match="Ada", ranking=[("Ada", 1)]), scene.footfall.gait.question())
    assert str(footage).encode() not in saved(tmp_path / "a.blend", relative_remap=False)
    assert scene.footfall.gait.has_answer()
    assert (scene.footfall.gait.gallery, scene.footfall.gait.match) == ("//cast.gallery", "Ada")
    assert other.filepath == str(DATA / "jump.mp4")
