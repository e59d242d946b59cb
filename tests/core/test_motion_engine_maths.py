"""The motion engine's searches against brute force, and its small estimators against known answers."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import multivariate_normal

from footfall.core.model.evidence import RATE
from footfall.core.model.features import Features
from footfall.core.model.gait_model import PHASES, cyclic
from footfall.core.motion_engine import maps
from footfall.core.motion_engine.bordered import solve_bordered
from footfall.core.motion_engine.ground import smooth_fit, unscented
from footfall.core.motion_engine.likelihood import MEMORY, along_tracks, motion_costs
from footfall.core.motion_engine.phase import viterbi
from footfall.core.motion_engine.pictorial import best_placements, coherent, trace_back
from footfall.core.motion_engine.scene import spline_weights
from footfall.core.motion_engine.volumes import expected_offsets, pass_messages
from support import generators

TREE = np.array([-1, 0, 1, 1])


@given(generators)
def test_viterbi_finds_the_best_cyclic_path(rng):
    scores, transitions = rng.normal(size=(5, 4)), rng.normal(size=3)

    def total(path):
        return scores[np.arange(5), path % 4].sum() + transitions[np.diff(path)].sum()

    paths = (start + np.cumsum([0, *moves]) for start in range(4) for moves in product(range(3), repeat=4))
    assert total(viterbi(scores, transitions)) == pytest.approx(max(map(total, paths)))


@given(generators)
def test_dynamic_programming_finds_the_best_pictorial_structure(rng):
    costs, moves, bends = rng.random((1, 4, 3, 3)), rng.integers(-1, 2, (1, 4, 3, 2)), rng.random((1, 4, 3))
    moves[:, :, 0] = 0

    def total(root, options):
        cells = [np.array(root)]
        for joint in (1, 2, 3):
            cells.append(cells[TREE[joint]] + moves[0, joint, options[joint]])
        if np.min(cells) < 0 or np.max(cells) > 2:
            return np.inf
        return sum(costs[0, j, *cell] + (j > 0) * bends[0, j, options[j]] for j, cell in enumerate(cells))

    root_costs, choices = best_placements(costs, TREE, moves, bends)
    for root in product(range(3), repeat=2):
        best = min(total(root, (0, *options)) for options in product(range(3), repeat=3))
        assert root_costs[0, *root] == pytest.approx(best)
        assert total(root, trace_back(np.array([root]), TREE, moves, choices)[0]) == pytest.approx(best)


@given(generators)
def test_the_temporal_search_finds_the_best_angles(rng):
    seen, states = rng.normal(size=(4, 1)), np.linspace(-1, 1, 4)

    def total(angles):
        return 0.7 * (1 - np.cos(angles - seen[:, 0])).sum() + (1 - np.cos(np.diff(angles))).sum()

    best = min(total(np.array(angles)) for angles in product(states, repeat=4))
    assert total(coherent(seen, states, 0.7)[:, 0]) == pytest.approx(best)


@given(generators)
def test_messages_give_the_roots_exact_posterior(rng):
    ticks = [np.linspace(-1, 1, count) for count in (2, 3, 2)]
    volumes, sigmas = rng.random((1, 4, 2, 3, 2)) + 0.1, rng.uniform(0.6, 2, (1, 4, 3))
    cells = np.array(list(product(*ticks)))
    links = np.exp(-(((cells[:, None] - cells) / sigmas[0, :, None, None]) ** 2).sum(-1) / 2)
    links /= links.sum(2, keepdims=True)
    everything = np.einsum("a,b,c,d,ab,bc,bd->abcd", *volumes.reshape(4, -1), *links[1:])
    posterior, beliefs = everything.sum((1, 2, 3)), pass_messages(volumes, TREE, sigmas, ticks)[0, 0].ravel()
    assert beliefs / beliefs.sum() == pytest.approx(posterior / posterior.sum())
    posterior *= np.exp(-((cells / sigmas[0, 0]) ** 2).sum(1) / 2)
    root = expected_offsets(volumes, TREE, sigmas, ticks)[0, 0]
    assert root == pytest.approx(posterior @ cells / posterior.sum(), abs=1e-5)


@given(generators)
def test_the_distance_transform_is_the_least_cost_over_all_features(rng):
    candidates, cells = (
        maps.Candidates(rng.normal(0, 0.03, (1, 1, 5, 2)), rng.random((1, 1, 5))),
        rng.normal(0, 0.03, (1, 9, 2)),
    )
    each = candidates.costs[0, 0] + ((cells[0, :, None] - candidates.offsets[0, 0]) ** 2).sum(-1) / (
        2 * maps.DISTANCE_SIGMA**2
    )
    expected = np.minimum(each.min(1), candidates.costs.min() + maps.MAX_EXTRA_COST)
    assert maps.distance_transform(candidates, cells)[0, 0] == pytest.approx(expected, abs=1e-4)


@given(generators)
def test_motion_costs_are_gaussian_with_the_trackers_noise_added(rng):
    shifts, velocities, roots = rng.normal(0, 0.003, (1, 4, 2)), rng.normal(0, 0.1, (3, 2)), rng.normal(size=(3, 2, 2))
    covariances, noise = 0.05 * roots @ roots.swapaxes(1, 2), 5e-5 * np.eye(2)[None]
    gaussians = [multivariate_normal(v / RATE, c / RATE**2 + noise[0]) for v, c in zip(velocities, covariances)]
    difference = motion_costs(shifts, noise, velocities, covariances)[0].T + [g.logpdf(shifts[0]) for g in gaussians]
    assert np.ptp(difference) < 1e-3


def test_a_tracks_cost_remembers_the_phase_before_and_a_new_track_does_not():
    costs = np.tile(np.array([[3.0, 0, 0], [0, 0, 0]])[:, None], (1, 2, 1))
    remembered = along_tracks(costs, np.array([[False, False], [True, False]]), 1)[1]
    assert remembered == pytest.approx(np.array([[0, 3 - 3 / MEMORY, 0], [0, 0, 0]]))


@given(generators)
def test_the_unscented_transform_is_exact_for_a_linear_map(rng):
    matrix, means, sigmas = rng.normal(size=(3, 2)), rng.normal(size=(1, 3)), rng.random((1, 3))
    mean, covariance = unscented(lambda points: points @ matrix, means, sigmas)
    assert mean == pytest.approx(means @ matrix)
    assert covariance[0] == pytest.approx(matrix.T @ np.diag(sigmas[0] ** 2) @ matrix)


@given(generators)
def test_a_band_with_a_border_is_solved_as_the_whole_matrix_is(rng):
    own, diagonals = 9, 3
    roots = rng.normal(size=(own + 2, own + 2))
    matrix = roots + roots.T + 20 * np.eye(own + 2)
    matrix[:own, :own] = np.triu(np.tril(matrix[:own, :own], diagonals - 1), 1 - diagonals)
    band = np.array([np.pad(np.diagonal(matrix[:own, :own], -below), (0, below)) for below in range(diagonals)])
    side = rng.normal(size=own + 2)
    parts = solve_bordered(band, matrix[:own, own:], matrix[own:, own:], side[:own], side[own:])
    assert np.concatenate(parts) == pytest.approx(np.linalg.solve(matrix, side))


@given(generators)
def test_weighing_stored_poses_gives_their_spline_and_its_derivative(rng):
    poses = rng.normal(size=(PHASES, 3))
    phases = rng.uniform(-2, 5, 7)
    for derivative in (0, 1):
        assert spline_weights(phases, derivative) @ poses == pytest.approx(cyclic(poses)(phases, derivative))


def test_the_weighted_fit_ignores_an_unsure_place_and_follows_a_long_turning_path():
    angles = np.linspace(0, 6 * np.pi, 900)
    path = 2 * np.c_[np.cos(angles), np.sin(angles)]
    seen, covariances = path.copy(), np.tile(1e-3 * np.eye(2), (900, 1, 1))
    seen[400], covariances[400] = 50, 1e4 * np.eye(2)
    assert abs(smooth_fit(seen, covariances, 0.003) - path).max() < 0.02


def test_features_are_resampled_only_within_their_own_tracks():
    times = np.c_[np.arange(4.0), np.arange(1.0, 5)]
    pixels = np.tile(10 * times[:, None, :, None], (1, 2, 1, 2))
    features = Features(times, pixels, np.array([[0, 0], [0, 0], [0, 2], [0, 2]]), np.ones((4, 2), bool), np.ones(4))
    resampled = features.between(np.array([1.5, 3.5]), np.array([2.5, 4.5])).pixels[..., 0]
    np.testing.assert_array_equal(resampled, [[[15, 25], [np.nan] * 2], [[np.nan] * 2] * 2])
