"""Whatever is in a file, a reader gives a result or a refusal that names it."""

import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies

from footfall.core.base.errors import FootfallError
from footfall.core.editing.retarget.mappings import read_mapping
from footfall.core.formats import archive
from footfall.core.formats.bvh import write_bvh
from footfall.core.formats.bvhreader import read_bvh
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.gait_model_file import GAIT_FILE, SHIPPED
from footfall.core.formats.marks import read_marks
from footfall.core.formats.takefile import read_take
from footfall.core.identify.gallery import read_gallery
from support import DATA, SAMPLE_CAMERA

MAPPING = json.dumps({"version": 1, "bones": {"Hips": "bécken", "LeftArm": "arm.L", "Head": None}}, ensure_ascii=False)
MARKS = json.dumps({"fps": 30, "joints": {name: [[1, 2], None, [3, 4]] for name in "abc"}})
PIECES = strategies.sampled_from(
    [b"", b"}", b"{", b"[]", b"-", b"1e999", b"null", b'"', b"\n", b"JOINT", b"\0", b"\xff"]
)


@pytest.fixture(scope="module")
def samples(take, tmp_path_factory):
    folder = tmp_path_factory.mktemp("readers")
    write_bvh(take.motion[:2], folder / "a.bvh")
    files = {
        read_bvh: folder / "a.bvh",
        read_camera: SAMPLE_CAMERA,
        read_gallery: DATA / "format-1.gallery",
        GAIT_FILE.read: SHIPPED / "trot.gait",
    }
    return folder, [
        *((reader, path.read_bytes()) for reader, path in files.items()),
        (read_mapping, MAPPING.encode()),
        (read_marks, MARKS.encode()),
    ]


@settings(max_examples=400)
@given(
    which=strategies.integers(0, 5),
    edits=strategies.lists(
        strategies.tuples(strategies.floats(0, 1), strategies.integers(0, 9), PIECES), min_size=1, max_size=3
    ),
)
def test_an_edited_file_is_read_or_refused_in_one_line(samples, which, edits):
    path, (reader, data) = samples[0] / "edited", samples[1][which]
    for where, removed, piece in edits:
        data = data[: (at := int(where * len(data)))] + piece + data[at + removed :]
    path.write_bytes(data)
    try:
        reader(path)
    except FootfallError as error:
        assert str(error).startswith(f"{path}: ")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_windows_saves_it_reads_the_same(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes(MAPPING.replace("LeftArm", "left arm").encode(encoding))
    assert read_mapping(tmp_path / "a.json").bones == {"Hips": "bécken", "LeftArm": "arm.L"}


def test_half_a_mark_is_none(tmp_path):
    (tmp_path / "a.json").write_text(MARKS.replace("[1, 2]", "[null, 2]"))
    np.testing.assert_array_equal(read_marks(tmp_path / "a.json")[0]["a"], [[np.nan] * 2, [np.nan] * 2, [3, 4]])


def test_a_key_that_stands_twice_is_refused(tmp_path):
    (tmp_path / "a.json").write_text('{"Hips": "a", "Hips": "b"}')
    with pytest.raises(FootfallError, match='"Hips" stands in it twice'):
        read_mapping(tmp_path / "a.json")


def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 100_000)
    np.savez_compressed(tmp_path / "a.npz", header=np.zeros(200_000, np.uint8))
    with pytest.raises(FootfallError, match="more than the limit"):
        read_take(tmp_path / "a.npz")


def test_stored_files_of_each_format_open_whole():
    take = read_take(DATA / "format-2.take")
    assert take.observations.view.hands and len(take.observations.corrections.all) == 3
    assert take.whole_motion().skeleton.bone_count == 52 and GAIT_FILE.read(DATA / "format-1.gait").name == "trot"
