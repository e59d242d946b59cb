"""The files that Blender writes for us: whole or not at all, with a backup, and fit to be shared."""

import io
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import bpy
import cv2
import numpy as np
import pytest
import zstandard  # bpy brings it

from characters import Build, build
from footfall.addon import api
from footfall.addon.blender.failures import refusing_failed_operators
from footfall.addon.headless.blend_file import blend_bytes
from footfall.core.base.declarations import as_flags
from footfall.core.base.file_kinds import is_whole
from footfall.core.cli.main import main
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import read_take, write_take
from support import SAMPLE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def unpacked(blend):
    """Its bytes as Blender reads them."""
    with zstandard.ZstdDecompressor().stream_reader(blend.read_bytes(), read_across_frames=True) as reader:
        return reader.read()


@pytest.mark.parametrize("ending", [".blend", ".fbx", ".glb"])
def test_a_file_that_is_cut_off_anywhere_is_not_whole(source, ending):
    api.export(source, "a.fbx" if ending == ".blend" else f"a{ending}", frames=(1, 3))
    data = blend_bytes(Path("a.blend")) if ending == ".blend" else Path(f"a{ending}").read_bytes()
    assert is_whole(io.BytesIO(data), ending)
    for size in (*range(40), *range(40, len(data), 997), *range(len(data) - 40, len(data))):
        assert not is_whole(io.BytesIO(data[:size]), ending)


def test_at_a_limit_of_size_the_old_files_stay_and_the_small_ones_are_written(take_file, tmp_path_factory):
    command = [sys.executable, "-m", "footfall.core", "export", take_file, "-oa.blend", "-oa.fbx", "-oa.camera.json"]
    # Let Python cache its compiled modules first. Under the limit it would cut them off, and break later tests.
    subprocess.run(command, cwd=tmp_path_factory.mktemp("unlimited"), check=True)
    limit = take_file.stat().st_size + 10_000
    for name in ("a.blend", "a.fbx"):
        Path(name).write_text("old")
    result = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "a.blend: cannot be written" in result.stderr and "File too large" in result.stderr.partition("a.fbx")[2]
    assert sorted(os.listdir()) == ["a.blend", "a.camera.json", "a.fbx"]
    assert Path("a.blend").read_text() == Path("a.fbx").read_text() == "old"


def test_a_temporary_folder_that_fails_is_named_with_every_output_that_it_costs(take_file, monkeypatch, capfd):
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", "gone")
        assert main(["export", str(take_file), "-oa.blend", "-oa.glb", "-oa.bvh"]) == 1
    cause = "No such file or directory, in the temporary folder"
    assert f"a.blend, a.glb: cannot be written ({cause})" in capfd.readouterr().err
    assert os.listdir() == ["a.bvh"]


def test_a_failed_exporter_gives_its_cause(source):
    with (
        pytest.raises(api.FootfallError, match="a.fbx: cannot be written .*No such file") as refusal,
        refusing_failed_operators(Path("a.fbx")),
    ):
        bpy.ops.export_scene.fbx(filepath="nowhere/a.fbx", bake_anim=False)
    assert "Location" not in str(refusal.value)


def test_a_blend_keeps_the_old_one_names_no_folder_and_plays_after_a_move(take, tmp_path):
    for name in ("shoot/clips", "shoot/scenes"):
        Path(name).mkdir(parents=True)
    footage = Path(shutil.copy(SAMPLE, "shoot/clips")).absolute()
    write_take(replace(take, observations=take.observations.with_view(clip=replace(take.clip, path=footage))), "a.take")
    Path("shoot/scenes/a.blend").write_text("the user's")
    assert main(["export", "a.take", "-o", "shoot/scenes/a.blend"]) == 0
    assert Path("shoot/scenes/a.blend1").read_text() == "the user's"
    data = unpacked(Path("shoot/scenes/a.blend"))
    private = tmp_path.name, tmp_path.parent.name, "/shoot", "/tmp/", f"{Path.home()}\0"
    assert not [word for word in private if word.encode() in data]

    shutil.move("shoot", "moved")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved/scenes/a.blend"))
    movie = bpy.context.scene.camera.data.background_images[0].clip
    assert (movie.filepath, tuple(movie.size), movie.frame_duration) == ("//../clips/walk.mp4", (960, 540), 114)
    assert api.stored_take(bpy.data.objects["walk"]).clip.path == tmp_path / "moved/clips/walk.mp4"


@pytest.mark.parametrize("sequence", [False, True])
def test_a_blend_plays_distant_footage_with_or_without_footfall(take, tmp_path, monkeypatch, sequence):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # which is no project's folder
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    for name in ("secret", "out"):
        Path(name).mkdir()
    for number in range(1, 6):
        cv2.imwrite(f"secret/a{number}.png", np.zeros((540, 960, 3), "u1"))
    footage = Path("secret/a1.png" if sequence else shutil.copy(SAMPLE, "secret")).absolute()
    clip = replace(take.clip, path=footage, sequence=sequence)
    write_take(replace(take, observations=take.observations.with_view(clip=clip)), "a.take")
    assert main(["export", "a.take", "-o", "out/a.blend"]) == 0
    assert b"secret" not in unpacked(Path("out/a.blend"))

    def background(blend):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / blend))
        movie = bpy.context.scene.camera.data.background_images[0].clip
        return movie.size[0], movie.frame_duration

    shutil.copy("out/a.blend", "away from its links.blend")
    assert background("away from its links.blend") == (960, 5 if sequence else 114)
    shutil.rmtree("data")  # which leaves the add-on nothing to go by
    assert background("out/a.blend") == (960, 5 if sequence else 114)


def test_a_characters_texture_is_packed_if_it_is_far_away(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # which is no project's folder
    texture = bpy.data.images.new("skin", 4, 4)
    Path("secret").mkdir(parents=True)
    texture.save(filepath=str(tmp_path / "secret/skin.png"))
    bpy.data.images.load(str(tmp_path / "secret/skin.png")).use_fake_user = True
    Path("a.blend").write_bytes(blend_bytes(Path("a.blend")))
    assert b"secret" not in unpacked(Path("a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert tuple(bpy.data.images["skin.png"].size) == (4, 4)


def test_captures_share_one_hierarchy_in_fbx(source, take):
    write_take(replace(take, observations=replace(take.observations, name="Ada")), "b.take")
    other = api.import_take("b.take").armature
    bpy.data.objects.new("Armature", None)
    names = sorted(bpy.data.objects.keys())
    for armature, name in ((source, "a.fbx"), (other, "b.fbx")):
        api.export(armature, name, frames=(1, 2))
    assert sorted(bpy.data.objects.keys()) == names
    for name in ("a.fbx", "b.fbx"):
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.ops.import_scene.fbx(filepath=name)
        assert sorted(bpy.data.objects.keys()) == ["Armature", "Body"]


def test_an_edited_mapping_survives_a_new_proposal():
    mapping = api.propose_mapping(build(Build())[0])
    Path("hero.json").write_text("edited")
    assert api.write_mapping(mapping, "hero.json").read_text() == "edited"
    assert api.write_mapping(mapping, "hero.json") is None
    assert api.read_mapping("hero.json").bones == mapping.bones and Path("hero.json1").read_text() == "edited"


def test_no_function_overwrites_footage(source, scene):
    shutil.copy(SAMPLE, "walk.mp4")
    for write in (
        lambda: api.export_camera(scene.camera, "walk.mp4"),
        lambda: api.write_mapping(api.Mapping({}), "walk.mp4"),
    ):
        with pytest.raises(api.FootfallError, match="would overwrite the footage"):
            write()
    assert Path("walk.mp4").read_bytes() == SAMPLE.read_bytes()


def test_a_take_never_replaces_the_file_that_is_open(source, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    with pytest.raises(api.FootfallError, match="would overwrite an input"):
        api.export_take(source, "scene.blend")


def test_a_numpy_array_serves_as_a_range_of_frames():
    assert api.capture(SAMPLE, frames=np.array([31, 40]), quality="fast").take.frames == (31, 40)


def test_numpys_scalars_are_saved_and_a_camera_follows_a_take_in_place(source, take):
    settings = api.Settings(height=np.float32(1.75), smoothing=np.int64(2), in_place=True)
    pin = api.Pin("LeftHand", np.int64(20), np.float32(500), np.float32(250))
    api.solve_again(source, settings)
    api.correct(source, pin)
    for name in ("a.take", "a.camera.json"):
        api.export_take(source, name)
    stored = read_take("a.take")
    assert stored.settings == settings and stored.observations.corrections.pins == (pin,)
    assert np.ptp(read_camera(Path("a.camera.json")).positions, axis=0).max() > 1
    assert main(["solve", "a.take", "-o", "b.take", *as_flags(asdict(settings))]) == 0
    assert read_take("b.take").settings == settings
