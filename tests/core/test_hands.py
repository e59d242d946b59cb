import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from scipy.spatial.transform import Rotation

from following import read_on
from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.fingers import FINGER_BONES
from footfall.core.model.hand_keypoints import HandKeypoints
from footfall.core.model.skeleton import mirror_order
from footfall.core.networks import downloads as models
from footfall.core.networks.loading import hand_network
from footfall.core.pipeline import fingers as solve
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.settings import Settings
from footfall.core.tracking.hands import HandReader
from support import DATA, generators

POINTING = DATA / "pointing.mp4"


@pytest.fixture(scope="module")
def pointing():
    return capture(POINTING, read_camera(DATA / "pointing.camera.json"))


def bends(take):
    """Degrees (frames, sides, fingers)."""
    return np.degrees(Rotation.from_quat(take.fingers).magnitude()).reshape(-1, 2, 5, 3).sum(-1)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_pointing_hand_points(pointing, mirrored):
    take = (
        reconstruct(
            pointing.observations.with_view(camera=None, scenery=capture(POINTING).observations.view.scenery),
            Settings(mirrored=True),
        )
        if mirrored
        else pointing
    )
    found = bends(take)[:, int(mirrored)]
    assert (found[:, 1] < 80).mean() > 0.9 and (found[:, 2:] > 120).mean() > 0.9
    assert (
        np.degrees(
            (Rotation.from_quat(take.fingers[1:]) * Rotation.from_quat(take.fingers[:-1]).inv()).magnitude()
        ).max()
        < 20
    )


def test_hands_are_read_alike_alone_and_in_company(pointing):
    whole = pointing.observations.view.body
    part = whole.during(0.15, 0.6)

    def hands_of(*bodies):
        return read_on(bodies, pointing.clip, partial(HandReader, partial(hand_network, None)))

    early, throughout = hands_of(part, whole)
    (alone,) = hands_of(part)
    assert throughout.times[0] < 0.15 <= early.times[0] and early.times[-1] < throughout.times[-1]
    np.testing.assert_array_equal(early.points, alone.points)

    # Each hand goes to the arm that it was found on, whichever side that turns out to be.
    turned_round = whole.mapped(lambda values: values[:, mirror_order(whole.names)])
    np.testing.assert_array_equal(throughout.on(turned_round).points, throughout.on(whole).points[:, ::-1])


def test_small_hands_are_not_read_and_stay_relaxed(take):
    assert take.observations.view.hands is None and len(take.fingers) == 1 and 40 < bends(take)[0, :, 1:].min() < 80
    whole = take.whole_motion()
    assert whole.skeleton.bones[22:] == FINGER_BONES
    np.testing.assert_allclose(whole.points()[:, :22], take.motion.points()[:, :22])
    assert reconstruct(take.observations, Settings(fingers=False)).whole_motion().skeleton.bone_count == 22


@given(rng=generators)
def test_nonsense_stays_within_the_joints_limits(take, rng):
    hands = HandKeypoints(np.arange(20) / 15, rng.normal(300, 30, (20, 2, 21, 3)), rng.random((20, 2)))
    motion, fingers = solve.solve_hands(take.motion, [replace(take.observations.view, hands=hands, camera=take.camera)])
    assert np.degrees(Rotation.from_quat(fingers).magnitude()).max() < 111 and np.isfinite(motion.rotations).all()
    np.testing.assert_allclose(fingers[-1], take.fingers[0], atol=1e-5)


def test_a_folder_without_the_hand_network_still_captures(tmp_path):
    for name in (models.DETECTOR, models.LANDMARKER):
        shutil.copy(models.find_models() / name, tmp_path)
    assert "fingers are left relaxed" in capture(POINTING, models=tmp_path).remarks()[0]
