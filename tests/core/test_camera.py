import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.spatial.transform import Rotation

from footfall.core.base.errors import FootfallError
from footfall.core.base.geometry import unit
from footfall.core.formats.camera_json import read_camera, write_camera
from footfall.core.model.camera import Camera, centred_intrinsics
from footfall.core.model.clip import Clip
from support import SAMPLE_CAMERA, generators

FIELDS = json.loads(SAMPLE_CAMERA.read_text())
ANY_JSON = strategies.recursive(
    strategies.none() | strategies.floats() | strategies.integers() | strategies.text(max_size=3),
    lambda inner: strategies.lists(inner, max_size=5) | strategies.dictionaries(strategies.text(max_size=1), inner),
)


def random_camera(rng, frames=3):
    lens, turns = centred_intrinsics(640, 360, rng.uniform(500, 900)), Rotation.random(frames, rng).as_matrix()
    return Camera(640, 360, lens[None], rng.normal(0, 0.01, 5), turns, rng.normal(size=(frames, 3)))


@given(generators)
def test_rays_and_projection_are_inverse(rng):
    camera, frames, pixels = random_camera(rng), np.arange(3), rng.uniform(0, 360, (3, 5, 2))
    points = camera.positions[:, None] + camera.rays(pixels, frames) * rng.uniform(1, 9, (3, 5, 1))
    np.testing.assert_allclose(camera.project(points, frames), pixels, atol=1e-3)


@given(rng=generators)
def test_the_file_follows_opencv_and_reads_back(tmp_path_factory, rng):
    camera, path = random_camera(rng), tmp_path_factory.mktemp("camera") / "camera.json"
    write_camera(camera, path)
    stored = {key: np.array(value) for key, value in json.loads(path.read_text()).items()}
    point = camera.positions[1] + 3 * unit(camera.rotations[1, 2] + rng.normal(0, 0.1, 3))
    turn = cv2.Rodrigues(stored["R"][1])[0]
    expected = cv2.projectPoints(point[None], turn, stored["t"][1], stored["K"], stored["distortion"])[0]
    np.testing.assert_allclose(read_camera(path).project(point[None, None], np.ones(1)), expected, atol=1e-4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "camera.json").write_text(json.dumps(FIELDS, indent=2), encoding=encoding, newline="\r\n")
    np.testing.assert_array_equal(read_camera(tmp_path / "camera.json").positions, read_camera(SAMPLE_CAMERA).positions)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"K": [[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]]}, "in pixels"),
        ({"K": np.transpose(FIELDS["K"]).tolist()}, '"K" must be'),
        ({"R": [np.diag([1, 1, -1]).tolist()]}, "not a rotation"),
        ({"t": [[0, 0]]}, '"t" must be 3 numbers'),
        ({"R": FIELDS["R"] * 2, "t": FIELDS["t"] * 3}, "1, 2 and 3 entries"),
        ({"dist": [0.1, 0, 0, 0, 0]}, "spelled"),
        ({"version": 2}, "newer Footfall"),
    ],
)
def test_a_faulty_file_names_its_fault(tmp_path, change, cause):
    (tmp_path / "camera.json").write_text(json.dumps(FIELDS | change))
    with pytest.raises(FootfallError, match=f"camera.json.*{cause}"):
        read_camera(tmp_path / "camera.json")


@given(key=strategies.sampled_from(sorted(FIELDS)), value=ANY_JSON)
def test_any_value_is_refused_or_usable(tmp_path_factory, key, value):
    path = tmp_path_factory.mktemp("camera") / "camera.json"
    path.write_text(json.dumps(FIELDS | {key: value}))
    try:
        assert np.isfinite(read_camera(path).rays(np.zeros((1, 1, 2)), np.zeros(1))).all()
    except FootfallError as error:
        assert "camera.json" in str(error)


def test_a_camera_fits_another_resolution_but_not_another_shape_or_length():
    camera, clip = random_camera(np.random.default_rng(0), 10), Clip(Path("a.mp4"), 1280, 720, 30, 10)
    np.testing.assert_allclose(
        camera.fitted_to(clip).intrinsics[0], centred_intrinsics(1280, 720, 2 * camera.intrinsics[0, 0, 0])
    )
    with pytest.raises(FootfallError, match="640x360.*720x1280"):
        camera.fitted_to(replace(clip, width=720, height=1280))
    with pytest.raises(FootfallError, match="10 frames.*50"):
        camera.fitted_to(replace(clip, frame_count=50))
