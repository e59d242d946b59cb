"""Whether there is a gait at all (after section 3.4.1): a fit can always be made, so it has to prove itself."""

from dataclasses import replace

import numpy as np

from ..base.signals import runs, smooth
from ..model.evidence import RATE
from .flesh import flesh_of, match
from .scene import Course, FeatureView

_LEAST_SHARE, _LEAST_SWING = 0.45, 0.4
_LEAST_GAIN = 0.6  # for a walker who is taller than long; on a long body, fewer of the features are on limbs
_CADENCES = 0.55, 1.7  # as factors on the model's
_FEWEST_CYCLES = 0.9


def gait_measures(sight: FeatureView, course: Course) -> np.ndarray:
    """(steps, 4), each over about a cycle: the share of features on the body, not counting the excess of overfull
    parts; how much better they fit than they would a quarter of a cycle off; the swing; and the cadence."""
    flesh = flesh_of(course.model)
    right, wrong = (
        match(sight, flesh, course.in_the_world(replace(course, phases=course.phases + off).own_joints()), 1.3)
        for off in (0, 0.25)
    )
    cadence = np.diff(course.phases) * RATE * course.model.period
    totals = sight.weights.sum(1, keepdims=True)
    covered = np.minimum(smooth(right.counts, RATE / 3), 2 * smooth(right.expected * totals, RATE / 3)).sum(1)
    parts = covered, right.scores - wrong.scores, sight.weights.sum(1), course.swings[:-1], cadence
    claimed, gain, weight, swing, cadence = smooth(np.stack(parts, 1), RATE / 3).T
    return np.c_[claimed / (weight + 1), gain / (weight + 1), swing, cadence]


def gait_seen(sight: FeatureView, course: Course) -> np.ndarray:
    """(steps,)"""
    share, gain, swing, cadence = gait_measures(sight, course).T
    plausible = (share > _LEAST_SHARE) & (swing > _LEAST_SWING) & (cadence > _CADENCES[0]) & (cadence < _CADENCES[1])
    seen = np.zeros(len(share), bool)
    for start, stop in runs(plausible):
        long_enough = course.phases[stop] - course.phases[start] > _FEWEST_CYCLES
        seen[start:stop] = long_enough and gain[start:stop].mean() > _LEAST_GAIN / max(
            np.divide(*course.model.extent), 1
        )
    return seen
