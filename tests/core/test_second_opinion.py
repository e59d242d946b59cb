"""The heavy network, and the consensus of several readings."""

import shutil
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture, capture_people
from footfall.core.formats.camera_json import read_camera
from footfall.core.formats.takefile import TAKE_FILE
from footfall.core.model.humanoid import LIMB_JOINTS
from footfall.core.model.keypoints import Keypoints
from footfall.core.model.network_specs import BLAZEPOSE_FULL, LANDMARKS
from footfall.core.model.skeleton import mirror_order
from footfall.core.networks.downloads import DETECTOR, HAND, HEAVY, LANDMARKER, find_models
from footfall.core.networks.loading import heavy_network, pose_network
from footfall.core.pipeline.observing import observe, parts
from footfall.core.tracking.consensus import consensus
from support import DATA, LIMBS, SAMPLE, distance, generators, pose_error, truth

BOTH = ("blazepose_full", "blazepose_heavy")
MIRROR = list(mirror_order(LANDMARKS))
FRAMES = 1, 60


def quick_network_that(change):
    """The real one, whose readings pass through `change`."""
    network = pose_network(None)

    class Changed:
        spec = network.spec
        detect = network.detect

        def read(self, picture, focus):
            return change(network.read(picture, focus))

    return lambda models: Changed()


def backwards(reading):
    """Front and back confused, steadily, and only a little less sharp."""
    return replace(reading.select(MIRROR), depth=-reading.depth[MIRROR], sharpness=reading.sharpness.clip(max=0.77))


def vague(reading):
    return replace(reading, sharpness=reading.sharpness.clip(max=0.65))


def error(take):
    return pose_error(take.motion.points()[:60], truth()["joints"][:60], align=True)


@pytest.fixture
def heavy_reads(monkeypatch):
    """Grows by one with each reading. Every third takes longer, which shuffles the order in which threads finish."""
    network = heavy_network(None)
    reads = []

    class Counted:
        spec = network.spec

        def read(self, picture, focus):
            reads.append(focus)
            time.sleep(0.03 * (len(reads) % 3 == 0))
            return network.read(picture, focus)

    monkeypatch.setattr(parts, "heavy_network", lambda models: Counted())
    return reads


def test_clear_footage_costs_no_heavy_reading_unless_the_best_is_asked_for(heavy_reads):
    normal = capture(SAMPLE, frames=(1, 20))
    assert normal.provenance.networks == BOTH[:1] and not heavy_reads

    done = []
    best = capture(SAMPLE, frames=(1, 20), quality="best", progress=lambda count, total: done.append(count))
    np.testing.assert_allclose(best.observations.view.body.times, np.arange(20) / 30, atol=1e-6)
    assert len(normal.observations.view.body.times) < 15 and len(heavy_reads) == 40
    assert done == sorted(done) and done[-1] == 20
    stored = TAKE_FILE.from_bytes(TAKE_FILE.to_bytes(best), "take")
    assert stored.provenance.networks == stored.observations.view.body.networks == BOTH


def test_a_steady_confusion_of_front_and_back_is_found_and_mended(monkeypatch):
    monkeypatch.setattr(observe, "pose_network", quick_network_that(backwards))
    fast = capture(SAMPLE, frames=FRAMES, quality="fast")
    assert fast.provenance.networks == BOTH[:1] and error(fast) > 0.06
    assert error(capture(SAMPLE, frames=FRAMES)) < 0.035


def test_the_result_does_not_depend_on_how_long_readings_take(monkeypatch, heavy_reads):
    monkeypatch.setattr(observe, "pose_network", quick_network_that(backwards))
    uneven = capture(SAMPLE, frames=(1, 30)).observations.view.body
    monkeypatch.setattr(parts, "heavy_network", heavy_network)
    assert len(heavy_reads) > 6
    np.testing.assert_array_equal(capture(SAMPLE, frames=(1, 30)).observations.view.body.pixels, uneven.pixels)


def test_a_folder_without_the_heavy_network_works_with_a_remark(tmp_path, monkeypatch):
    for name in (DETECTOR, LANDMARKER, HAND):
        shutil.copy(find_models(None, (name,)) / name, tmp_path)
    monkeypatch.setattr(observe, "pose_network", quick_network_that(vague))
    take = capture(SAMPLE, frames=(1, 20), models=tmp_path)
    assert take.provenance.networks == BOTH[:1] and any(HEAVY in line for line in take.remarks())


def test_a_network_that_is_not_to_be_had_is_asked_for_once(monkeypatch):
    attempts = []

    def offline(models):
        attempts.append(models)
        raise FootfallError("no connection")

    monkeypatch.setattr(parts, "heavy_network", offline)
    takes = capture_people(DATA / "crossing.mp4", frames=(18, 55), quality="best")
    assert len(takes) == 2 and len(attempts) == 1
    assert all(any("no connection" in line for line in take.remarks()) for take in takes)


def test_the_heavy_network_stays_with_each_of_two_who_cross():
    takes = capture_people(DATA / "crossing.mp4", frames=(18, 55), quality="best")
    bodies = [take.observations.view.body for take in takes]
    camera = read_camera(DATA / "crossing.camera.json")
    both = [truth(DATA / "crossing.mp4")["joints"], *truth(DATA / "crossing.mp4")["others"]]
    assert len(bodies) == 2
    for body in bodies:
        frames = np.rint(body.times * 30).astype(int)
        pixels = body.pixels[:, body.indices(LIMB_JOINTS)]
        errors = [distance(pixels, camera.project(joints[frames][:, LIMBS], frames)).mean(1) for joints in both]
        assert min(own.max() for own in errors) < 25


def swaying(rng):
    """An opinion on a body whose radius is 1."""
    times = np.arange(40) / 30
    sides = np.array([0] + [1, -1] * (len(LANDMARKS) // 2))
    pose = np.stack([0.3 * sides, np.linspace(-1, 1, len(LANDMARKS))], -1)
    pixels = pose + 0.1 * np.sin(rng.uniform(2, 5) * times)[:, None, None]
    ones = np.ones(pixels.shape[:2])
    return Keypoints(BLAZEPOSE_FULL.name, LANDMARKS, times, pixels, ones, 0.8 * ones, 0 * ones, np.zeros(0))


def with_sides_swapped(body, rows):
    sources = np.tile(np.arange(len(LANDMARKS)), (len(body.times), 1))
    sources[rows] = MIRROR
    return body.relabelled(sources)


@given(generators)
def test_a_stray_reading_is_outvoted_and_one_without_weight_has_no_say(rng):
    true = swaying(rng)
    stray = replace(true, pixels=true.pixels + rng.uniform(0.5, 1, 2))
    for opinions, weights in (([stray, true, true], [1, 1, 1]), ([stray, stray, true], [0, 0, 0.5])):
        agreed = consensus(opinions, np.outer(weights, np.ones(40)), np.ones(40))
        np.testing.assert_allclose(agreed.pixels, true.pixels, atol=1e-3)


@given(generators)
def test_sides_are_settled_over_the_shot_even_where_every_opinion_is_wrong(rng):
    true = swaying(rng)
    start = rng.integers(3, 34)
    quick = with_sides_swapped(true, slice(0, start + 2))
    heavy = with_sides_swapped(true, slice(start, start + 2))
    agreed = consensus([quick, heavy], np.outer([0.5, 1], np.ones(40)), np.ones(40))
    np.testing.assert_allclose(agreed.pixels, true.pixels, atol=1e-3)
