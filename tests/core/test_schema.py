"""The stored formats: their keys, their released versions, and sound archives with wrong contents."""

import io
import os
import zipfile
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies

from footfall.core.base.errors import FootfallError
from footfall.core.base.version import VERSION
from footfall.core.formats.archive import Archive, pack, unpack
from footfall.core.formats.gait_model_file import GAIT_FILE
from footfall.core.formats.schema import FLOAT, TEXT, Array, Key, Record, optional
from footfall.core.formats.takefile import TAKE_FILE
from footfall.core.identify.gallery import GALLERY_FILE
from footfall.core.identify.identify import identify
from footfall.core.model.corrections import Corrections, Pin
from footfall.core.model.motion import Channels, Source
from footfall.core.model.skeleton import HUMAN
from footfall.core.pipeline.reconstruct import reconstruct
from support import DATA

RELEASED = {
    "format-1.take": TAKE_FILE,
    "format-2.take": TAKE_FILE,
    "format-1.gait": GAIT_FILE,
    "format-1.gallery": GALLERY_FILE,
}
WRONG_VALUES = [None, True, -1, 0, 0.5, 10**6, 1e300, float("nan"), "", "x", [], [0], ["x"], {}, {"x": 0}]
WRONG_ARRAYS = [
    lambda array: array[:0],
    lambda array: array[:-1],
    lambda array: array[..., :-1],
    lambda array: array[None],
    lambda array: array.ravel()[:1].reshape(()),
    lambda array: array.astype(str),
    lambda array: array.astype(complex),
    lambda array: array.real + 0.5,
    lambda array: np.full(array.shape, np.nan),
    lambda array: np.full(array.shape, np.inf),
    lambda array: np.full(array.shape, 10**6),
    lambda array: np.zeros_like(array),
    lambda array: array[::-1],
]


def opened(name):
    return RELEASED[name].read(DATA / name)


def leaves(value, path=""):
    """Every number, text and array in a tree of dataclasses, by its path."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, tuple):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {path: value}
    return {key: leaf for name, part in value.items() for key, leaf in leaves(part, f"{path}.{name}").items()}


def places(tree):
    """Each container in a header's tree with each of its keys. Of a list, only the first item."""
    keys = list(tree) if isinstance(tree, dict) else range(min(len(tree), 1)) if isinstance(tree, list) else ()
    for key in keys:
        yield tree, key
        yield from places(tree[key])


def test_the_stored_keys_are_those_of_the_snapshot():
    """A key may be added, if it is optional. Run with FOOTFALL_UPDATE_SNAPSHOTS=1 to record it."""
    lines = []
    for archive in (TAKE_FILE, GAIT_FILE, GALLERY_FILE):
        lines += [f"# {archive.noun} {archive.version}", *archive.schema.describe(archive.noun)]
    snapshot = DATA / "stored-keys.txt"
    if os.environ.get("FOOTFALL_UPDATE_SNAPSHOTS"):
        snapshot.write_text("\n".join(lines) + "\n")
    assert lines == snapshot.read_text().splitlines()


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_file_keeps_every_array_and_survives_being_saved_again(name):
    archive, value = RELEASED[name], opened(name)
    kept = [leaf for leaf in leaves(value).values() if isinstance(leaf, np.ndarray)]
    for key, array in unpack((DATA / name).read_bytes())[1].items():
        for part in np.moveaxis(array, -1, 0) if key.endswith(".cues") else [array]:
            assert any(np.array_equal(part, leaf, equal_nan=True) for leaf in kept), key
    saved = leaves(archive.from_bytes(archive.to_bytes(value), name))
    original = leaves(value)
    for tree in (saved, original):
        for key in ("path", "stand_in"):  # files name the footage's folder by a stand-in
            tree.pop(f".observations.views.0.clip.{key}", None)
    np.testing.assert_equal(saved, original)


def test_an_old_take_gains_what_its_format_implied():
    first, second = opened("format-1.take"), opened("format-2.take")
    assert (first.provenance.version, second.provenance.version) == ("0.1.0", "0.2.0")
    assert (
        second.provenance.networks == ("blazepose_full",) and second.observations.view.body.network == "blazepose_full"
    )
    assert second.motion.skeleton.kind == HUMAN and second.motion.skeleton.limits["LeftLeg"][0][0] == 0
    assert (first.motion.sources[:45] == Source.LANDMARKS).all() and not first.motion.sources[50:].any()


def test_a_take_holds_every_field_of_its_model(take):
    """With two views and a face. A field that the schema lacks would come back as its default."""
    view = take.observations.view
    second = replace(view, time_offset=1.5, camera_source="estimated")
    corrections = Corrections((Pin("LeftHand", 3, 1.5, 2.5, view=1),))
    observations = replace(take.observations, views=(view, second), corrections=corrections)
    face = Channels(("jawOpen", "eyeBlinkLeft"), np.random.default_rng(0).random((take.clip.frame_count, 2)))
    whole = replace(take, observations=observations, cameras=take.cameras * 2, face=face)
    stored = leaves(TAKE_FILE.from_bytes(TAKE_FILE.to_bytes(whole), "a.take"))
    expected = {path: leaf for path, leaf in leaves(whole).items() if not path.endswith("clip.path")}
    np.testing.assert_equal({path: stored[path] for path in expected}, expected)
    assert take.provenance.version == VERSION and take.provenance.lift.startswith("blazepose ")


def test_a_new_optional_field_and_a_renamed_one_leave_old_files_readable():
    @dataclass
    class Old:
        size: np.ndarray

    @dataclass
    class New:
        extent: np.ndarray
        weight: float = 2.5

    data = Archive("thing", Record(Old, size=Array(3))).to_bytes(Old(np.ones(3)))
    new = Archive("thing", Record(New, size=Key(Array(3), "extent"), weight=optional(FLOAT))).from_bytes(data, "a")
    assert new.weight == 2.5 and new.extent.tolist() == [1, 1, 1]
    with pytest.raises(FootfallError, match=r"a: not a thing, or a damaged one \(thing lacks weight\)"):
        Archive("thing", Record(New, size=Key(Array(3), "extent"), weight=TEXT)).from_bytes(data, "a")


def test_only_arrays_that_shrink_are_compressed():
    arrays = {"noise": np.random.default_rng(0).normal(size=(500, 30)).T, "flags": np.zeros(9000, bool)}
    data = pack({}, arrays)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        methods = [archive.getinfo(f"{name}.npy").compress_type for name in arrays]
    assert methods == [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]
    np.testing.assert_equal(unpack(data), ({}, arrays))


def test_a_camera_with_the_wrong_shape_is_named(take):
    header, arrays = unpack(TAKE_FILE.to_bytes(take))
    arrays["take.cameras.0.intrinsics"] = np.ones((1, 2, 2))
    with pytest.raises(FootfallError, match="take.cameras.0.intrinsics has 2 entries along an axis that needs 3"):
        TAKE_FILE.from_bytes(pack(header, arrays), "a.take")


def use(value, archive):
    if archive is TAKE_FILE:
        value.remarks()
        value.whole_motion().points()
        value.shots()
        reconstruct(value.observations, value.settings, value.performer)
    elif archive is GAIT_FILE:
        value.at_tempos()[0].poses_at(0.5)
    elif value.people:
        identify(value, list(value.people[0].walks[:1]))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("migrated", [False, True], ids=["as released", "as saved today"])
@pytest.mark.parametrize("name", RELEASED)
@settings(max_examples=int(os.environ.get("FOOTFALL_FUZZ", 30)))
@given(data=strategies.data())
def test_a_sound_archive_with_wrong_contents_is_refused_or_usable(name, migrated, data):
    archive = RELEASED[name]
    header, arrays = unpack(archive.to_bytes(opened(name)) if migrated else (DATA / name).read_bytes())
    if data.draw(strategies.booleans(), label="in an array"):
        key = data.draw(strategies.sampled_from([key for key, array in arrays.items() if array.size]))
        arrays[key] = WRONG_ARRAYS[data.draw(strategies.integers(0, len(WRONG_ARRAYS) - 1))](arrays[key])
    else:
        options = list(places(header))
        container, key = options[data.draw(strategies.integers(0, len(options) - 1))]
        container[key] = data.draw(strategies.sampled_from(WRONG_VALUES), label=str(key))
        if data.draw(strategies.booleans(), label="removed"):
            del container[key]
    try:
        value = archive.from_bytes(pack(header, arrays), name)
    except FootfallError as error:
        assert str(error).startswith(f"{name}: ") and "\n" not in str(error)
        return
    with suppress(FootfallError):
        use(value, archive)
