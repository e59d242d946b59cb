"""The fused method's maths, on invented values."""

import numpy as np
import pytest
from hypothesis import given, settings

from footfall.core.identify import nuisance
from footfall.core.identify.cues import CUES, in_step, mean_of, measure
from footfall.core.identify.gallery import read_gallery
from footfall.core.identify.traits import Cohort, Traits, likeness
from support import DATA, generators

SIZE = 40


def random_values(rng, scale=1.0):
    return [(scale * cue.usual * rng.normal(size=2 * SIZE)).astype("f4").view("c8") for cue in CUES]


def added(*values):
    return [sum(parts) for parts in zip(*values)]


def times(factor, values):
    return [np.float32(factor) * part for part in values]


def a_step_later(values):
    return [-part if cue.is_odd else part for cue, part in zip(CUES, values)]


def views(values):
    return (Traits(True, 1, 0.02, np.concatenate(values), np.full(len(CUES), SIZE)),)


def test_a_cues_harmonics_are_all_odd_or_all_even():
    assert all(order % 2 == cue.is_odd for cue in CUES for order in cue.orders)


def test_the_shipped_nuisance_fits_the_cues():
    values = measure(read_gallery(DATA / "format-1.gallery").people[0].walks[0])
    assert [axes.shape[1] for axes in nuisance.shipped_nuisance()] == [2 * len(part) for part in values]


@settings(max_examples=10)
@given(rng=generators)
def test_the_step_at_which_a_cycle_starts_does_not_matter(rng):
    values = random_values(rng)
    for same in (in_step(a_step_later(values), values), mean_of([values, a_step_later(values)])):
        np.testing.assert_allclose(np.concatenate(same), np.concatenate(values), atol=1e-6)


@settings(max_examples=5)
@given(rng=generators)
def test_what_changes_within_people_is_damped_and_what_parts_them_is_not(rng):
    view = random_values(rng, 0.3)
    bodies = [random_values(rng) for _ in range(12)]
    people = [[added(body, times(rng.normal(), view), random_values(rng, 0.02)) for _ in range(5)] for body in bodies]
    learned = nuisance.learn_nuisance(people)

    def kept(values):
        return np.array(
            [np.linalg.norm(a) / np.linalg.norm(b) for a, b in zip(nuisance.damped(values, learned), values)]
        )

    assert kept(view).max() < 0.3 and kept(random_values(rng)).min() > 0.75


def test_a_cohort_tells_people_apart_though_the_broadest_difference_misleads():
    rng = np.random.default_rng(0)
    common, stride = random_values(rng, 3), random_values(rng)
    details = [random_values(rng, 0.5) for _ in range(12)]
    people = [views(added(common, times(length, stride), own)) for length, own in zip(np.linspace(-3, 3, 12), details)]
    probe = views(added(common, times(-1.2, stride), details[0]))  # the first, with the stride of the fourth
    likenesses = [likeness(person, probe) for person in people]
    scores = Cohort(people).scores(probe)
    assert np.argmax(likenesses) != 0 and np.argmax(scores) == 0
    assert np.mean(scores) == pytest.approx(np.mean(likenesses))
