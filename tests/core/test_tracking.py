import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import replace

import cv2
import numpy as np
import pytest

from following import cast_in, people_in
from footfall.core.base import wheels
from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.model.humanoid import LIMB_JOINTS
from footfall.core.model.network_specs import Thresholds
from footfall.core.networks import downloads as models
from footfall.core.networks.blazepose import BlazePose
from footfall.core.pipeline.observing import observe
from footfall.core.pipeline.reconstruct import reconstruct
from support import DATA, LIMBS, SAMPLE, SAMPLE_CAMERA, distance, sample_pictures, truth, video_pictures


@pytest.fixture(scope="module")
def network():
    return BlazePose(models.find_models())


def tracked(rgbs, network):
    return next(iter(people_in(rgbs, network)), None)


def pixel_error(track, shift=0):
    frames = np.rint(track.times * 30).astype(int)
    true = read_camera(SAMPLE_CAMERA).project(truth()["joints"][frames][:, LIMBS], frames) + shift
    return np.median(distance(track.pixels[:, [track.names.index(name) for name in LIMB_JOINTS]], true))


def test_the_person_is_found_again_after_a_loss(network):
    rgbs = [0 * rgb if 10 <= index < 45 else rgb for index, rgb in enumerate(sample_pictures()[:60])]
    track = tracked(rgbs, network)
    assert set(np.rint(track.missed * 30)) <= set(range(10, 45)) and not set(np.rint(track.times * 30)) & set(
        range(10, 45)
    )
    assert np.diff(track.times).max() < 38 / 30 and len(track.times) > 15 and pixel_error(track) < 12


def test_a_person_who_is_small_in_the_picture_is_found(network):
    rgbs = [np.pad(rgb, [(900, 0), (1600, 0), (0, 0)], constant_values=128) for rgb in sample_pictures()[:8]]
    track = tracked(rgbs, network)
    assert np.ptp(track.times) == 7 / 30 and pixel_error(track, [1600, 900]) < 12


def test_what_never_looks_clearly_human_is_nobody(network):
    class Vague:
        spec, detect = network.spec, network.detect

        def read(self, picture, focus):
            reading = network.read(picture, focus)
            return replace(reading, sharpness=reading.sharpness.clip(max=0.47))

    assert tracked(sample_pictures()[:10], Vague()) is None


def test_one_muddled_reading_does_not_spoil_every_other_picture_after_it(network):
    class Muddled:
        """Sees one body upside down, and keeps it so wherever it is asked for it that way."""

        spec, detect = network.spec, network.detect

        def read(self, picture, focus):
            upside_down = focus[1, 1] > focus[0, 1]
            flip = np.array([[1, 0], [2, -1]])
            reading = network.read(picture, flip @ focus if upside_down else focus)
            if not upside_down and picture.rgb()[0, 0].any():
                return reading
            vague = reading.sharpness.clip(max=0.35)
            return replace(reading, focus=flip @ reading.focus, pixels=2 * focus[0] - reading.pixels, sharpness=vague)

    rgbs = [rgb.copy() for rgb in sample_pictures()[:45]]
    for index, rgb in enumerate(rgbs):
        rgb[:16, :16] = 0 if index in (12, 13, 14) else 255
    track = tracked(rgbs, Muddled())
    assert track.times[-1] == 44 / 30 and track.sharpness[track.times > 0.8].mean(1).min() > 0.5


def test_full_precision_sees_the_same(network, monkeypatch):
    monkeypatch.setenv("FOOTFALL_PRECISION", "f32")
    exact, default = (tracked(sample_pictures()[:10], net) for net in (BlazePose(models.find_models()), network))
    _, own, others = np.intersect1d(exact.times, default.times, return_indices=True)
    assert len(own) > 4 and np.median(distance(exact.pixels[own], default.pixels[others])) < 2
    assert abs(exact.depth[own] - default.depth[others]).mean() < 0.04


def test_a_capture_loads_no_telemetry_and_no_blender_and_opens_no_socket():
    script = f"""
import sys
events = []
sys.addaudithook(lambda event, _: events.append(event) if event.startswith("socket.") else None)
from footfall.core.capture import capture
capture({str(SAMPLE)!r}, frames=(1, 5))
print(events, [name for name in sys.modules if "telemetry" in name or name == "bpy"], "openvino" in sys.modules)
"""
    models.find_models()
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[] [] True"


def test_a_named_folder_must_hold_the_very_files(tmp_path):
    for name in models.SHA256:
        (tmp_path / name).write_bytes((models.find_models() / name).read_bytes())
    assert models.find_models(tmp_path) == tmp_path
    (tmp_path / models.LANDMARKER).write_bytes(b"something else")
    with pytest.raises(FootfallError, match=models.LANDMARKER):
        models.find_models(tmp_path)


@contextmanager
def pip_offering_only(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PIP_NO_INDEX", "1")
        patch.setenv("PIP_FIND_LINKS", str(folder))
        yield


def test_a_failed_download_says_what_to_do(tmp_path):
    with pip_offering_only(tmp_path), pytest.raises(FootfallError, match="could not be fetched.*--models"):
        models.download_models(tmp_path / "models")
    assert not list((tmp_path / "models").iterdir())


def test_a_wheel_with_other_content_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        wheel.writestr(
            "mediapipe-0.10.21.dist-info/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
        wheel.writestr("mediapipe-0.10.21.dist-info/WHEEL", "Wheel-Version: 1.0")
    download = wheels.downloaded_wheel(models.WHEEL, models.WHEEL_SHA256)
    with pip_offering_only(tmp_path), pytest.raises(FootfallError, match="SHA-256"), download:
        pass


def test_a_network_with_its_landmarks_in_another_order_gives_the_same_take(network, monkeypatch):
    order = np.random.default_rng(0).permutation(len(network.spec.landmarks))

    class Shuffled:
        spec = replace(network.spec, landmarks=tuple(network.spec.landmarks[index] for index in order))
        detect = network.detect

        def read(self, picture, focus):
            return network.read(picture, focus).select(order)

    usual = capture(SAMPLE, frames=(1, 30), quality="fast")
    monkeypatch.setattr(observe, "pose_network", lambda models: Shuffled())
    shuffled = capture(SAMPLE, frames=(1, 30), quality="fast")
    np.testing.assert_allclose(shuffled.motion.points(), usual.motion.points(), atol=1e-9)

    body = usual.observations.view.body
    stored_shuffled = usual.observations.with_view(body=body.select(Shuffled.spec.landmarks))
    np.testing.assert_allclose(
        reconstruct(stored_shuffled, usual.settings).motion.points(), usual.motion.points(), atol=1e-9
    )


def test_the_thresholds_are_the_networks_own(network):
    thresholds = Thresholds(**{name: value / 4 for name, value in vars(network.spec.thresholds).items()})

    class OnAnotherScale:
        spec = replace(network.spec, thresholds=thresholds)
        detect = network.detect

        def read(self, picture, focus):
            reading = network.read(picture, focus)
            return replace(reading, sharpness=reading.sharpness / 4)

    assert pixel_error(tracked(sample_pictures()[:10], OnAnotherScale())) < 12


def test_a_close_up_is_read_less_often():
    assert np.median(np.diff(cast_in(video_pictures(DATA / "face.mp4")[:90]).read_times)) > 0.15
    assert np.median(np.diff(cast_in(sample_pictures()[:45]).read_times)) < 0.11


def test_a_small_bystander_is_read_less_often_and_is_not_taken_for_missed():
    walk = sample_pictures()
    swaying = [cv2.resize(walk[abs(index // 6 - 5)], None, fx=0.5, fy=0.5) for index in range(60)]
    rgbs = [np.hstack([rgb, np.pad(small, [(270, 0), (0, 0), (0, 0)], "edge")]) for rgb, small in zip(walk, swaying)]
    walker, bystander = people_in(rgbs)
    assert (bystander.times > 1).sum() < 0.4 * (walker.times > 1).sum() and np.ptp(bystander.times) > 1.9
    assert not len(bystander.missed)
