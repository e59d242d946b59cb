"""`-o OUT.camera.json`: through it, the BVH lies on the footage."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from footfall.core.cli.main import main
from footfall.core.formats.bvhreader import read_bvh
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import write_take
from footfall.core.model.cuts import Cut
from footfall.core.model.humanoid import LIMB_JOINTS
from support import LIMBS, SAMPLE_CAMERA, distance, truth


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def projected(stem):
    """The limb joints' pixels, by the documented conventions alone."""
    animation = read_bvh(Path(f"{stem}.bvh"))
    joints = animation.heads[:, animation.skeleton.indices(LIMB_JOINTS)][..., [0, 2, 1]] * [0.01, -0.01, 0.01]
    camera = json.loads(Path(f"{stem}.camera.json").read_text())
    local = joints @ np.swapaxes(camera["R"], -1, -2) + np.array(camera["t"])[:, None]
    pixels = local @ np.swapaxes(camera["K"], -1, -2)
    return pixels[..., :2] / pixels[..., 2:]


@pytest.mark.parametrize("flags", [[], ["--in-place"], ["--mirrored"]])
def test_the_bvh_lies_on_the_person(blind_take, flags):
    """Footage that is a mirror image is flipped back first."""
    observations = blind_take.observations
    if "--mirrored" in flags:
        observations = observations.with_view(observations.view.mirrored())
    write_take(replace(blind_take, observations=observations), "in.take")
    assert main(["solve", "in.take", "-o", "a.bvh", "-o", "a.camera.json", *flags]) == 0
    joints = truth()["joints"][:, LIMBS].astype(float)
    true_pixels = read_camera(SAMPLE_CAMERA).project(joints, np.arange(len(joints)))
    assert distance(projected("a"), true_pixels).mean() < 5


def test_each_shot_gets_its_own_frames_of_a_zoom(take):
    frames = np.arange(take.clip.frame_count)
    intrinsics = take.camera.intrinsics_at(frames)
    intrinsics[:, [0, 1], [0, 1]] *= 1 + frames[:, None] / 100
    zoom = replace(take.camera, intrinsics=intrinsics)
    cut = take.observations.with_view(cuts=(Cut(2.0, False),))
    write_take(replace(take, observations=cut, cameras=(zoom,)), "in.take")
    assert main(["export", "in.take", "--split-shots", "-o", "a.bvh", "-o", "a.camera.json"]) == 0
    pixels = np.concatenate([projected("a.shot1"), projected("a.shot2")])
    assert distance(pixels, zoom.project(take.motion.points()[:, LIMBS], frames)).max() < 0.05


def test_a_loop_has_no_camera(take_file, capfd):
    assert main(["export", str(take_file), "--loop", "-o", "a.camera.json"]) == 1
    assert "no camera fits a loop" in capfd.readouterr().err
