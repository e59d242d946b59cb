import cv2
import numpy as np
import pytest
from hypothesis import given, settings, strategies

from animals import SCALE, animal_film
from footfall.core.base.errors import FootfallError
from footfall.core.capture import capture
from footfall.core.editing.loops.repeats import find_cycles
from footfall.core.footage import Picture
from footfall.core.formats.takefile import TAKE_FILE
from footfall.core.model.quadruped import CONTACTS, POINTS
from footfall.core.model.skeleton import mirror_order
from footfall.core.motion_engine.animals.background import differences_over_time, drift_of
from footfall.core.motion_engine.animals.body import Build, node_positions, rest_offsets
from footfall.core.motion_engine.animals.gaits import GAITS, leg_phases, posed
from footfall.core.motion_engine.animals.least_squares import DriftPrior, newton_step
from footfall.core.motion_engine.animals.passages import Passage
from footfall.core.motion_engine.animals.tempo import phases_by_tempo
from footfall.core.pipeline.reconstruct import reconstruct
from footfall.core.settings import Settings
from support import distance, generators, phase_error

FEET = [POINTS.index(name) for name in CONTACTS]


@pytest.fixture(scope="module", params=[("walk", 22), ("gallop", 18)])
def filmed(request, tmp_path_factory):
    gait, period = request.param
    phases = np.arange(round(2.3 * period)) / period
    video, pixels = animal_film(tmp_path_factory.mktemp("animal") / "animal.mp4", gait, phases)
    return capture(video, settings=Settings(height=1.2), gait_model="quadruped"), GAITS[gait], phases, pixels


def seen_pixels(take):
    return take.camera.project(take.motion.points(), np.arange(take.clip.frame_count))


def test_its_joints_and_phase_are_the_filmed_ones(filmed):
    take, _, phases, pixels = filmed
    assert distance(seen_pixels(take), pixels).mean() < 0.06 * SCALE
    start = phases[(pixels[:, FEET[0], 0] - pixels[:, POINTS.index("LeftHindUpLeg"), 0]).argmax()]
    assert phase_error(take.motion.phase, phases - start) < 0.05
    assert take.motion.skeleton.length == pytest.approx(1.2)


def test_it_travels_by_its_stride_on_planted_feet_and_makes_a_loop(filmed):
    take, gait, phases, _ = filmed
    motion = take.motion
    back = motion.skeleton.rest_points()[0, 2] / 0.92
    assert np.ptp(motion.root[:, 0]) / back == pytest.approx(phases[-1] * gait.sweep / gait.stance, rel=0.15)
    feet, planted = motion.points()[:, FEET], motion.contacts[1:] & motion.contacts[:-1]
    assert np.median(distance(feet[1:], feet[:-1])[planted]) < 0.004
    assert abs(feet[motion.contacts][:, 2]).mean() < 0.01
    first, last = find_cycles(motion)[0]
    assert phases[last] - phases[first] == pytest.approx(1, abs=0.06)


def test_a_stored_take_solves_again_mirrored_and_through_its_own_camera(filmed):
    take = filmed[0]
    stored = TAKE_FILE.from_bytes(TAKE_FILE.to_bytes(take), "take").observations
    mirrored = seen_pixels(reconstruct(stored, Settings(height=1.2, mirrored=True)))[:, mirror_order(POINTS)]
    assert distance([199, 0] + [-1, 1] * mirrored, seen_pixels(take)).mean() < 0.5
    given_camera = reconstruct(stored.with_view(camera=take.camera), Settings())
    assert given_camera.motion.skeleton.length == pytest.approx(1.2, rel=0.03)
    assert distance(seen_pixels(given_camera), seen_pixels(take)).mean() < 0.5


def test_the_windows_of_a_long_clip_join_without_a_jump_at_any_speed(tmp_path, monkeypatch):
    monkeypatch.setattr("footfall.core.motion_engine.animals.watching._WINDOW", 26)
    video, pixels = animal_film(tmp_path / "long.mp4", "trot", np.arange(52) / 14)
    take = capture(video, gait_model="quadruped")
    assert distance(seen_pixels(take), pixels).mean(1).max() < 0.1 * SCALE
    assert np.ptp(np.diff(take.motion.root[:, 0])) < 0.1
    assert reconstruct(take.observations, Settings(slow_motion=0.25)).engines()["motion"] == [(0, 52)]
    with pytest.raises(FootfallError, match="slow motion"):
        reconstruct(take.observations, Settings(slow_motion=64))


def test_a_close_up_of_a_large_picture_is_cut_from_its_planes_to_the_same_effect(monkeypatch):
    noise = np.random.default_rng(0).integers(0, 256, (9, 16, 3), np.uint8)
    picture = Picture.from_rgb(cv2.resize(noise, (640, 360), interpolation=cv2.INTER_CUBIC))
    masks = np.zeros((1, 90, 150), bool)
    passage = Passage(np.zeros(1), np.array([[130.0, 70]]), np.array([0.6]), masks, masks, 0, still_camera=False)
    from_the_whole = passage.close_up(0, picture)
    monkeypatch.setattr("footfall.core.motion_engine.animals.passages._MAX_CONVERTED_AREA", 0)
    assert cv2.absdiff(passage.close_up(0, picture), from_the_whole).mean() < 0.6


def test_an_animal_that_glides_has_no_gait(tmp_path):
    video, _ = animal_film(tmp_path / "statue.mp4", "walk", np.arange(36) / 18, frozen=True)
    with pytest.raises(FootfallError, match="statue.mp4: no"):
        capture(video, gait_model="quadruped")


@settings(max_examples=25, deadline=None)
@given(strategies.sampled_from(sorted(GAITS)), strategies.floats(-0.3, 0.3), strategies.floats(-0.2, 0.2))
def test_a_gait_keeps_feet_on_the_ground_in_mid_stance_and_never_under_it(name, trunk, hock):
    gait, offsets, phases = GAITS[name], rest_offsets(Build(trunk=trunk, hock=hock)), np.arange(100) / 100
    feet = node_positions(offsets, *posed(offsets, gait, phases))[:, FEET]
    mid_stance = abs(leg_phases(gait, phases).T / gait.stance - 0.5) < 0.1
    assert feet.imag.min() > -0.01
    assert abs(feet.imag[mid_stance]).max() < 0.04
    assert np.median(np.diff(feet.real, axis=0)[mid_stance[1:]]) == pytest.approx(-gait.sweep / gait.stance / 100, 0.1)


@settings(max_examples=10, deadline=None)
@given(generators, strategies.integers(4, 60))
def test_each_picture_differs_from_its_neighbours_by_the_lower_median(rng, count):
    greys = rng.integers(0, 256, (count, 3, 4))
    pictures = (greys[..., None] * [1, 0, 0]).astype(np.uint8)
    found = differences_over_time(pictures, drift_of(np.zeros((count - 1, 3, 2))), lags=(1, 2, 3))
    for index, grey in enumerate(greys):
        others = [other for other in range(count) if 0 < abs(other - index) <= 3]
        expected = np.quantile(abs(greys[others] - grey), 0.5, axis=0, method="lower")
        np.testing.assert_array_equal(found[index], expected)


@settings(max_examples=10, deadline=None)
@given(strategies.floats(10, 50), strategies.booleans())
def test_the_phase_is_found_at_any_tempo_also_if_the_footage_turns_back(period, turns):
    frames = np.arange(150)
    phases = (75 - abs(frames - 75) if turns else frames) / period
    scores = np.cos(2 * np.pi * (np.arange(32) / 32 - phases[:, None, None]))
    merits, found = phases_by_tempo(scores + np.random.default_rng(0).normal(0, 0.3, scores.shape))
    assert phase_error(found[merits[:, 0].argmax(), 0], phases) < 0.09  # usually 0.03; chance is 0.25


@settings(max_examples=20, deadline=None)
@given(strategies.integers(0, 1000), strategies.integers(2, 6), strategies.integers(1, 3), strategies.integers(0, 3))
def test_a_newton_step_reaches_the_least_squares_minimum(seed, pictures, own_count, shared_count):
    rng = np.random.default_rng(seed)
    design, targets = rng.normal(size=(pictures, 5, own_count + shared_count)), rng.normal(size=(pictures, 5))
    drift_prior = DriftPrior(*(rng.uniform(0.5, 2, size) for size in (own_count, own_count, pictures - 1, pictures)))
    weights = rng.uniform(0.5, 2, shared_count)

    def residuals(own, shared):
        return np.einsum("prn,pn->pr", design, np.c_[own, np.tile(shared, (pictures, 1))]) - targets

    def cost(own, shared):
        return drift_prior.weights @ (residuals(own, shared) ** 2).sum(1) + drift_prior.cost(own) + weights @ shared**2

    own, shared = rng.normal(size=(pictures, own_count)), rng.normal(size=shared_count)
    gradients = np.einsum("prn,pr->pn", design, residuals(own, shared))
    prior = np.sqrt(weights) * shared, np.diag(np.sqrt(weights))
    own_step, shared_step = newton_step(design.swapaxes(1, 2) @ design, gradients, drift_prior, own, *prior)
    own, shared = own + own_step, shared + shared_step
    own_way, shared_way = rng.normal(size=own.shape), rng.normal(size=shared.shape)
    assert cost(own + own_way, shared + shared_way) == pytest.approx(cost(own - own_way, shared - shared_way))
