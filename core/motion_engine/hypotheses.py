"""Choosing among gaits, directions and leading feet by a rough fit of each, and fitting the best finely."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.geometry import facing, unit
from ..base.parallel import in_threads
from ..base.signals import change, runs, smooth
from ..model.evidence import RATE
from ..model.gait_model import GaitModel
from .blobs import SCORING_BLUR, assign_features, blobs_of
from .fit import FloorPrior, refit
from .ground import floor_under, ground_path
from .phase import find_phases
from .scene import FeatureView, GaitFit

logger = logging.getLogger(__name__)

_MIN_TRAVEL_SPEED = 0.2  # body heights a second
_ENOUGH_TRAVEL = 0.8  # body heights, however long that takes
_KNOWN_FLOOR_SIGMA = 0.001  # body heights
_ESTIMATED_FLOOR_SIGMA = 0.3
_MAX_FLOOR_ERROR = 0.25  # as a share of the camera's height, within which a known floor is believed
_BODY_QUANTILES = 0.05, 0.95  # of the joints along Y: the front and back of the walker's box
_HEADING_SMOOTHING_STEPS = 3
_MIN_ABOUT_TURN = 2.3  # radians
_HALF_TURN_SAMPLES = 2 * RATE // 3  # before and after the middle of such a turn
_LEADING_FOOT_DELAYS = 0, 0.5  # cycles: either foot may lead
_ROUGH_BLURS = 2.5, 2, 1.6
_FINE_BLURS = 1.6, 1.4, 1.2, 1, 1, 1


def best_fit(view: FeatureView, models: tuple[GaitModel, ...], floor_known: bool, steady: bool) -> GaitFit:
    """`floor_known`: it should be at z = 0. `steady`: the camera's motion is known."""
    floors = {model.name: _floor_prior(view, model, floor_known) for model in models}
    guesses = [guess for model in models for guess in _first_guesses(view, model, floors[model.name].z, steady)]
    guesses = in_threads(lambda guess: _with_phases(view, guess), guesses)
    starts = [replace(guess, phases=guess.phases + delay) for guess in guesses for delay in _LEADING_FOOT_DELAYS]

    def best_of(rivals: list[GaitFit]) -> GaitFit:
        scored = in_threads(lambda rival: _rough_fit(view, rival, floors[rival.model.name]), rivals)
        score, fit = max(scored, key=lambda pair: pair[0])
        logger.debug("a %s scores best of %d hypotheses, with %.0f", fit.model.name, len(rivals), score)
        return fit

    fit = best_of(starts)
    for middle in _about_turns(fit.headings):
        fit = best_of([fit, _other_way_round(fit, middle)])
    return refit(view, blobs_of(fit.model), fit, floors[fit.model.name], _FINE_BLURS)


def _floor_prior(view: FeatureView, model: GaitModel, floor_known: bool) -> FloorPrior:
    estimate = floor_under(view, model)
    if floor_known and abs(estimate) < _MAX_FLOOR_ERROR * np.median(view.camera_positions[:, 2]):
        return FloorPrior(0, _KNOWN_FLOOR_SIGMA)
    return FloorPrior(estimate, _ESTIMATED_FLOOR_SIGMA)


def _first_guesses(view: FeatureView, model: GaitModel, floor: float, steady: bool) -> Iterator[GaitFit]:
    """Facing along the path if there is one. Facing to either side if it may be a treadmill's, or the camera's."""
    box_path = ground_path(view, model, floor)
    samples = len(box_path)
    forward = unit(view.rotations[:, 2, :2].mean(0))
    right = forward[::-1] * [1, -1]
    min_travel = min(_MIN_TRAVEL_SPEED * samples / RATE, _ENOUGH_TRAVEL)
    crosses = steady and np.ptp(box_path @ right) > min_travel
    recedes = steady and np.ptp(box_path @ forward) > min_travel
    box_middle = np.array([0, np.quantile(model.poses[:, 0, :, 1], _BODY_QUANTILES).mean(), 0])

    def guess(path: np.ndarray, headings: np.ndarray, travels: bool) -> GaitFit:
        return GaitFit(
            model,
            path=path - (facing(headings) @ box_middle)[:, :2],
            headings=headings,
            phases=np.zeros(samples),
            swings=np.ones(samples),
            style=np.zeros(len(model.strides) - 1),
            floor=floor,
            travels=travels,
        )

    if crosses or recedes:
        velocities = smooth(change(box_path), _HEADING_SMOOTHING_STEPS)
        yield guess(box_path, np.unwrap(np.arctan2(velocities[:, 0], -velocities[:, 1])), travels=True)
    if not crosses:
        at_one_depth = box_path - np.outer((box_path - box_path.mean(0)) @ forward, forward)
        to_the_right = np.arctan2(forward[1], forward[0])
        for heading in (to_the_right, to_the_right + np.pi):
            yield guess(at_one_depth, np.full(samples, heading), travels=False)


def _with_phases(view: FeatureView, fit: GaitFit) -> GaitFit:
    """At whichever tempo explains the features best."""
    scored = []
    for model in fit.model.at_tempos():
        phases, score = find_phases(view, replace(fit, model=model))
        scored.append((score, replace(fit, model=model, phases=phases)))
    return max(scored, key=lambda pair: pair[0])[1]


def _about_turns(headings: np.ndarray) -> list[int]:
    """The middle sample of each. The path is too uncertain in depth to tell which way round so tight a turn goes."""
    padded = np.pad(headings, _HALF_TURN_SAMPLES, "edge")
    turned = abs(padded[2 * _HALF_TURN_SAMPLES :] - padded[: -2 * _HALF_TURN_SAMPLES])
    return [start + int(turned[start:stop].argmax()) for start, stop in runs(turned > _MIN_ABOUT_TURN)]


def _other_way_round(fit: GaitFit, middle: int) -> GaitFit:
    during = np.arange(len(fit.headings)).clip(middle - _HALF_TURN_SAMPLES, middle + _HALF_TURN_SAMPLES)
    turned = fit.headings[during] - fit.headings[during[0]]
    return replace(fit, headings=fit.headings - 2 * np.pi * turned / abs(turned[-1]))


def _rough_fit(view: FeatureView, start: GaitFit, floor: FloorPrior) -> tuple[float, GaitFit]:
    """The features' log likelihood after a few rounds, and that fit."""
    blobs = blobs_of(start.model)
    fit = refit(view, blobs, start, floor, _ROUGH_BLURS)
    return float(assign_features(view, blobs, fit.world_joints(), SCORING_BLUR).scores.sum()), fit
