import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footfall.core.camera.file import read_camera
from footfall.core.capture import capture
from support import pose_error, true_skeleton, truth


@pytest.mark.render
def test_a_new_render_is_captured_as_its_truth_says(tmp_path):
    from studio.filming import Shot, film
    from studio.mocap import Trial, leg_length

    skeleton, walk = true_skeleton(), truth()
    local = Rotation.from_matrix(skeleton.to_local(walk["rotations"].astype(float))).as_quat()
    trial = Trial("16_17", walk["joints"][:, 0] / walk["height"] / leg_length(skeleton), local, walk["contacts"], True)
    film(trial, slice(20, 50), Shot(seed=36, size=(480, 360), heading=140, oversampling=1), tmp_path / "clip")
    take = capture(tmp_path / "clip.mp4", read_camera(tmp_path / "clip.camera.json"))
    assert pose_error(take.motion.points(), np.load(tmp_path / "clip.truth.npz")["joints"]) < 0.08
