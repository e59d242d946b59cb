from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footfall.core.base.geometry import unit
from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.humanoid import POINTS
from footfall.core.model.network_specs import LANDMARKS
from support import pose_error, true_skeleton, truth


@pytest.fixture
def trial():
    from studio.mocap import Trial, leg_length

    skeleton, walk = true_skeleton(), truth()
    local = Rotation.from_matrix(skeleton.to_local(walk["rotations"].astype(float))).as_quat()
    return Trial("16_17", walk["joints"][:, 0] / walk["height"] / leg_length(skeleton), local, walk["contacts"], True)


@pytest.mark.render
def test_the_pose_networks_mistakes_are_recorded_for_training(trial, tmp_path, monkeypatch):
    import record_mistakes

    from training.recordings import load_recordings

    monkeypatch.setattr(record_mistakes, "load_trials", lambda _: [trial, replace(trial, name="17_17")])
    monkeypatch.setattr("sys.argv", ["record_mistakes", "mocap", str(tmp_path), "--clips", "1", "4"])
    record_mistakes.main()
    clip = load_recordings(tmp_path, "train")[0]
    knee = unit(clip.performance.points[:, POINTS.index("LeftLeg")] - clip.places)
    assert np.median(np.linalg.norm(clip.rays[:, LANDMARKS.index("LeftLeg")] - knee, axis=1)) < 0.05


@pytest.mark.render
def test_a_new_render_is_captured_as_its_truth_says(trial, tmp_path):
    from studio.filming import Shot, film

    film(trial, slice(20, 50), Shot(seed=36, size=(480, 360), heading=140, oversampling=1), tmp_path / "clip")
    take = capture(tmp_path / "clip.mp4", read_camera(tmp_path / "clip.camera.json"))
    assert pose_error(take.motion.points(), np.load(tmp_path / "clip.truth.npz")["joints"]) < 0.08
