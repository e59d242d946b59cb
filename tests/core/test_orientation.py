"""Sideways and upside-down footage comes out upright, and people who really lie or stand on their hands stay so."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.spatial.transform import Rotation

from footfall.core.capture import capture
from footfall.core.cli.main import main
from footfall.core.footage import open_clip
from footfall.core.footage.way_up import guess_rotation
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import read_take
from footfall.core.model.camera import Camera
from footfall.core.model.clip import Turn
from footfall.core.model.turned_cameras import turned_camera
from support import SAMPLE_CAMERA, generators, pose_error, sample_pictures, truth, write_video

FRAMES = 45


@pytest.fixture(scope="module")
def turned(tmp_path_factory):
    """The start of the sample, by the degrees clockwise that bring it upright again."""
    folder = tmp_path_factory.mktemp("turned")
    return {
        degrees: write_video(
            folder / f"{degrees}.mp4", [np.rot90(rgb, degrees // 90) for rgb in sample_pictures()[:FRAMES]]
        )
        for degrees in (90, 180, 270)
    }


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_footage_comes_out_upright(turned, degrees):
    take = capture(turned[degrees])
    assert (take.clip.rotate, take.clip.height) == (degrees, len(sample_pictures()[0]))
    assert pose_error(take.motion.points(), truth()["joints"][:FRAMES], align=True) < 0.04
    assert any(f"turned {degrees} degrees" in remark for remark in take.remarks())


def test_the_option_overrules_the_guess(turned, blind_take):
    assert blind_take.clip.rotate == 0
    assert capture(turned[90], rotate=0, frames=(1, 20)).clip.rotate == 0
    assert capture(turned[90], rotate=270, frames=(1, 20)).clip.rotate == 270


@pytest.mark.parametrize(("degrees", "rotate", "as_shown"), [(90, None, True), (180, 180, True), (90, 90, False)])
def test_a_given_camera_keeps_its_world(turned, degrees, rotate, as_shown):
    camera = read_camera(SAMPLE_CAMERA)
    camera = turned_camera(camera, Turn.clockwise(degrees).inverse()) if as_shown else camera
    take = capture(turned[degrees], camera, rotate=rotate)
    assert take.clip.rotate == (rotate or 0)
    assert pose_error(take.motion.points(), truth()["joints"][:FRAMES]) < 0.04


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_turned_takes_camera_file_serves_the_next_capture(turned, degrees, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["capture", str(turned[degrees]), f"--rotate={degrees}", "--frames=1-10", "--quality=fast"]
    assert main([*command, "-oa.take", "-oa.camera.json"]) == 0
    assert main([*command, "-ob.take", "--camera=a.camera.json"]) == 0
    first, second = read_take("a.take").camera, read_take("b.take").camera
    np.testing.assert_allclose(second.rotations[0], first.rotations[0], atol=1e-4)
    np.testing.assert_allclose(second.intrinsics[0], first.intrinsics[0], atol=0.01)


def test_a_camera_of_the_turned_shape_is_refused_by_name_unless_the_footage_is_turned(turned, tmp_path, capfd):
    command = ["capture", str(turned[90]), f"--camera={SAMPLE_CAMERA}", "--frames=1-10", f"-o{tmp_path}/a.take"]
    assert main(command) == 1
    assert "walk.camera.json: it is for 960x540" in capfd.readouterr().err
    assert main([*command, "--rotate=90"]) == 0


def standing_still(take):
    """The sample's walker, frozen where the feet are closest."""
    body = take.observations.view.body
    feet = body.pixels[:, body.indices(["LeftFoot", "RightFoot"]), 0]
    row = np.ptp(feet, axis=1).argmin()
    return body.mapped(lambda values: values[[row] * len(values)])


def moved(body, turn, old_middle, new_middle):
    return replace(body, pixels=(body.pixels - old_middle) @ turn.matrix.T + new_middle)


@pytest.mark.parametrize("degrees", [90, 270])
def test_the_ground_tells_standing_still_from_lying(take, turned, degrees):
    body, turn = standing_still(take), Turn.clockwise(degrees).inverse()
    sideways = open_clip(turned[degrees])
    assert guess_rotation(sideways, [moved(body, turn, take.clip.size / 2, sideways.size / 2)]) == degrees
    ankle = body.pixels[0, body.names.index("LeftFoot")]
    assert guess_rotation(take.clip, [moved(body, turn, ankle, [take.clip.width / 2, ankle[1]])]) == 0


def test_a_handstand_stays_one(take):
    body, middle = standing_still(take), take.clip.size / 2
    assert guess_rotation(take.clip, [moved(body, Turn(2), middle, middle)]) == 180
    raised = body.pixels.copy()
    raised[:, body.indices(["LeftHand", "RightHand"]), 1] = body.pixels[0, :, 1].min() - 30
    assert guess_rotation(take.clip, [moved(replace(body, pixels=raised), Turn(2), middle, middle)]) == 0


def test_somebody_upright_beside_them_keeps_the_footage_as_it_is(take):
    body, middle = take.observations.view.body, take.clip.size / 2
    assert guess_rotation(take.clip, [moved(body, Turn(2), middle, middle), body.during(0, 1)]) == 0


@given(rng=generators, quarters=strategies.integers(0, 3), flipped=strategies.booleans())
def test_a_turned_camera_projects_into_the_turned_picture(rng, quarters, flipped):
    turn, frames = Turn(quarters, flipped), np.zeros(1)
    intrinsics = np.array([[[900, 0, 600], [0, 950, 380], [0, 0, 1.0]]])
    rotation = Rotation.from_rotvec(rng.normal(size=(1, 3))).as_matrix()
    camera = Camera(1280, 720, intrinsics, rng.normal(0, 0.02, 5), rotation, np.zeros((1, 3)))
    other = turned_camera(camera, turn)
    local = rng.uniform(-1, 1, (1, 9, 3)) + [0, 0, 4]
    expected = (camera.project(local @ rotation, frames) - [639.5, 359.5]) @ turn.matrix.T
    if flipped:  # its rotations mirror, so the points are given in its own axes
        local, other = local @ rotation @ other.rotations[0].T, replace(other, rotations=np.eye(3)[None])
    found = other.project(local if flipped else local @ rotation, frames)
    np.testing.assert_allclose(found - [(other.width - 1) / 2, (other.height - 1) / 2], expected, atol=1e-6)
