"""Accuracy on our own renders, held to the figures in `data/accuracy.json`.

A figure that gets worse fails. So does one that gets clearly better, so that the snapshot never grows slack:
record it with FOOTFALL_UPDATE_SNAPSHOTS=1.
"""

import json
import os

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from footfall.core.capture import capture
from footfall.core.formats.camera_json import read_camera
from footfall.core.settings import Settings
from support import ANKLES, DATA, LIMBS, SAMPLE, distance, pose_error, truth

SNAPSHOT = DATA / "accuracy.json"
# Processors with and without bf16 differ by less than this share of a figure, plus this much in its own unit.
SHARE = 0.08
MARGINS = {"pose_mm": 1, "path_mm": 6, "picture_px": 0.2, "slide_mm": 0.15, "bones_deg": 0.2, "worst_bone_deg": 1}
CLIPS = {"walk": SAMPLE} | {name: DATA / f"{name}.mp4" for name in ("jump", "stairs", "pan", "follow")}


def measure(take, true):
    points, frames = take.motion.points(), np.arange(take.clip.frame_count)
    pixels, true_pixels = (take.camera.project(joints[:, LIMBS], frames) for joints in (points, true["joints"]))
    turns = Rotation.from_matrix(take.motion.world_rotations().swapaxes(-1, -2) @ true["rotations"].astype(float))
    flat = true["contacts"][:, :2] & true["contacts"][:, 2:4]
    steps = np.linalg.norm(np.diff(points[:, ANKLES], axis=0), axis=-1)
    return {
        "pose_mm": 1000 * pose_error(points, true["joints"]),
        "path_mm": 1000 * distance(points[:, 0], true["joints"][:, 0]).mean(),
        "picture_px": distance(pixels, true_pixels).mean(),
        "slide_mm": 1000 * np.median(steps[flat[1:] & flat[:-1]]),
        "bones_deg": np.degrees(turns.magnitude().mean()),
        "worst_bone_deg": np.degrees(turns.magnitude().mean(0).max()),
    }


def assert_as_recorded(name, figures):
    recorded = json.loads(SNAPSHOT.read_text())
    if os.environ.get("FOOTFALL_UPDATE_SNAPSHOTS"):
        recorded[name] = {key: round(float(value), 1) for key, value in figures.items()}
        SNAPSHOT.write_text(json.dumps(recorded, indent=2, sort_keys=True) + "\n")
    for key, value in figures.items():
        margin = SHARE * recorded[name][key] + MARGINS[key]
        assert -2 * margin < value - recorded[name][key] < margin, (
            f"{key} is {value:.1f}, and was {recorded[name][key]}"
        )


@pytest.mark.parametrize("name", CLIPS)
def test_with_the_camera_given(name):
    video = CLIPS[name]
    take = capture(video, read_camera(video.with_suffix(".camera.json")), Settings(float(truth(video)["height"])))
    assert_as_recorded(name, measure(take, truth(video)))


def test_without_a_camera(blind_take):
    error = pose_error(blind_take.motion.points(), truth()["joints"], align=True)
    assert_as_recorded("walk, blind", {"pose_mm": 1000 * error})
