import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.spatial.transform import Rotation

from footfall.core.base.errors import FootfallError
from footfall.core.formats.bvh import write_bvh
from footfall.core.formats.outputs import write_output
from footfall.core.formats.preview import preview_pictures
from footfall.core.formats.takefile import TAKE_FILE, read_take
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.settings import Settings
from support import DATA, distance, generators, pose_error, random_rotations, truth


def test_a_take_reads_back_and_solves_to_the_same(take, take_file):
    stored = read_take(take_file)
    assert (stored.clip, stored.settings, stored.motion.skeleton.names) == (
        take.clip,
        take.settings,
        take.motion.skeleton.names,
    )
    np.testing.assert_array_equal(stored.motion.points(), take.motion.points())
    np.testing.assert_allclose(
        reconstruct(stored.observations, stored.settings).motion.root, take.motion.root, atol=1e-6
    )


def test_a_take_of_format_1_opens_and_solves():
    take = read_take(DATA / "format-1.take")
    assert take.settings == Settings(height=1.72, fingers=False) and take.frames == (1, 45)
    for motion in (take.motion, reconstruct(take.observations, take.settings).motion):
        assert pose_error(motion.points()[:45], truth()["joints"][:45], align=True) < 0.07


def test_an_output_may_be_named_by_text(take, tmp_path):
    write_output(take, str(tmp_path / "a.bvh"))
    assert "Frames: 114" in (tmp_path / "a.bvh").read_text()


def test_a_newer_take_is_refused():
    packed = io.BytesIO()
    np.savez(packed, header=np.frombuffer(json.dumps({"format": "footfall take", "version": 99}).encode(), np.uint8))
    with pytest.raises(FootfallError, match="a.take: written by a newer Footfall"):
        TAKE_FILE.from_bytes(packed.getvalue(), "a.take")


@given(where=strategies.floats(0, 0.999), cut=strategies.booleans())
def test_a_damaged_take_is_refused_or_unharmed(take, where, cut):
    data = bytearray(TAKE_FILE.to_bytes(take))
    at = int(where * len(data))
    data[at:] = b"" if cut else bytes([data[at] ^ 0xFF]) + data[at + 1 :]
    try:
        np.testing.assert_array_equal(
            TAKE_FILE.from_bytes(bytes(data), "a.take").motion.rotations, take.motion.rotations
        )
    except FootfallError as error:
        assert str(error).startswith("a.take: ")


@given(rng=generators)
def test_bvh_angles_are_the_rotations_and_never_jump(take, tmp_path_factory, rng):
    spin, start = random_rotations(rng, 1, 0.05).as_rotvec(), random_rotations(rng, 1, 2)
    turns = Rotation.from_rotvec(spin * np.arange(len(take.motion.root))[:, None, None]) * start
    path = tmp_path_factory.mktemp("bvh") / "a.bvh"
    write_bvh(replace(take.motion, rotations=turns.as_quat()), path)
    angles = np.loadtxt(path.read_text().partition("Frame Time")[2].splitlines()[1:])[:, 3:].reshape(*turns.shape, 3)
    y_up = Rotation.from_euler("x", -90, degrees=True)
    assert Rotation.from_euler("ZXY", angles, degrees=True).approx_equal(y_up * turns * y_up.inv(), 1e-4).all()
    assert abs(np.diff(angles, axis=0)).max() < 120


def test_the_preview_draws_the_left_knee_where_it_is(take):
    picture, knee = next(preview_pictures([take])), take.motion.skeleton.names.index("LeftLeg")
    x, y = np.rint(take.camera.project(take.motion.points()[:1], np.zeros(1))[0, knee] * 720 / 540).astype(int)
    assert picture.shape == (720, 1280 + 560, 3)
    assert (picture[y - 1 : y + 2, x - 1 : x + 2] == (60, 160, 255)).all(-1).any()


def test_a_thumbnail_shows_the_footage_only_on_the_performer(take):
    whole, masked = (next(preview_pictures([take], (50, 50), only))[:, :1280] for only in (False, True))
    shown = (masked != masked[0, 0]).any(-1)
    joints = take.camera.project(take.motion.points()[49:50], np.array([49]))[0] * 720 / 540
    rows, columns = np.nonzero(shown)
    assert distance(np.c_[columns, rows][:, None], joints).min(1).max() < 0.2 * np.ptp(joints[:, 1])
    assert (whole == masked).all(-1).sum() > 0.1 * np.ptp(joints[:, 1]) ** 2
