"""Telling an animal from the scenery, by its motion and by the colours that this teaches. Pictures are YCrCb."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from ...base.signals import fill_gaps, sigmoid
from .background import (
    Drift,
    differences_from_plate,
    differences_from_row,
    differences_from_vacant,
    differences_over_time,
    drift_of,
    is_still,
)
from .colours import by_row, colour_bins, histogram, row_histograms, row_levels
from .masks import distances_to, followed_blob, surroundings, trunks_of
from .stacks import per_picture

_FEW = np.s_[::3]  # the pictures from which colours are learned
_COAT_LOG_ODDS = -0.5  # before anything is known of a pixel
_COLOUR_LOG_ODDS = -8, 5  # the least and most
_MAX_PLATE_LOG_ODDS = 4
_BLUR_PIXELS = 0.6
_PLATE_LEVELS = np.array([0, 5, 9, 15, 24, 38, 60])  # colour distances from the scenery behind

# Before there is a mask.
_LAGS = 3, 9, 27  # pictures
_MARGIN_SHARE = 0.1  # of the width, at the left and the right: it mostly shows scenery
_CHANGE_LEVELS = 10, 30  # the colour distances at which a pixel starts to count as changed, and counts in full
_CHANGE_LOG_ODDS = -1.4, 0.6  # at those two
_SCENERY_ODDS = 3  # that a changed pixel shows scenery all the same
_MIN_CROSSING = 0.3  # of the width, that an animal must go for a camera at rest to see what lies behind it
_PATH_QUANTILES = 0.1, 0.9  # of its columns, between which that is measured
_MIN_CHANGE = 0.25  # as a share of the amount in a busy picture: with less, the animal's column is interpolated
_BUSY_QUANTILE = 0.8
_SEED_ROUNDS = 2

# With rough masks.
_TRUNK_SHARE = 0.7  # of the coat's colours; the rest of a rough mask may be somebody else
_ODD_COLOUR_SHARE = 0.03  # of the coat, which may have the colours of anything around it
_CORE_SHARE = 0.8  # of the time, for which the trunk covers its core
_MIN_CORE_RATIO = 0.15  # how common a coat's colour is there, against the whole of a rough mask
_EDGE_PIXELS = 2.5  # around a mask, in which coat and scenery mix

# With a fitted body. Distances from it are in heights of its back.
_BESIDE = 0.06, 0.5  # between which the scenery is learned
_GAP_LOG_ODDS = (0, 1), (0.04, 0.5), (0.15, 0), (0.5, -2)  # distances, each with the log odds of the coat there
_COMPANION_GAP = 0.08
_MIN_COMPANION = 0.05  # its area, as a share of the trunk's, at which half of it is ruled out
_TRUNK_PRECEDENCE = 4  # for a colour that both have
_STRAY_SHARE = 3e-4  # of the trunk's area: so few pixels of one colour rule nothing out
_COMPANION_LOG_ODDS = -14


def first_masks(pictures: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): the thing that moves against the scenery, which shifts by so much.

    Where a camera follows it, a plain coat hardly changes, and is told by the colours that the margins lack.
    """
    changed = _changed(differences_over_time(pictures, drift_of(shifts), _LAGS))
    columns = _middle_columns(changed)
    if is_still(pictures) and np.ptp(np.quantile(columns, _PATH_QUANTILES)) > _MIN_CROSSING * pictures.shape[2]:
        changed = _changed(differences_from_vacant(pictures, columns))
        return followed_blob(per_picture(lambda one: cv2.blur(one, (3, 3)), changed), changed)
    bins = colour_bins(pictures)
    in_margin = abs(np.linspace(-0.5, 0.5, pictures.shape[2])) > 0.5 - _MARGIN_SHARE
    scenery = row_histograms(bins[_FEW], in_margin & (changed[_FEW] < 1))
    coat = histogram(bins[_FEW].ravel(), changed[_FEW].ravel())
    for _ in range(_SEED_ROUNDS):
        weights = changed[_FEW] * by_row(coat / (coat + _SCENERY_ODDS * scenery), bins[_FEW])
        coat = histogram(bins[_FEW].ravel(), weights.ravel())
    by_colour = np.log(coat / scenery).astype("f4")

    def belief(own_bins: np.ndarray, change: np.ndarray) -> np.ndarray:
        by_change = _CHANGE_LOG_ODDS[0] + change * (_CHANGE_LOG_ODDS[1] - _CHANGE_LOG_ODDS[0])
        return sigmoid(by_row(by_colour, own_bins) + by_change + _COAT_LOG_ODDS)

    return followed_blob(per_picture(belief, bins, changed), changed)


@dataclass(frozen=True)
class Scene:
    """Pictures of an animal. All arrays are (pictures, rows, columns)."""

    bins: np.ndarray  # of the colours
    changes: np.ndarray  # bins of the distance from the scenery behind; 0 where that was never seen
    around_animal: np.ndarray  # the boxes in which the scenery may be hidden

    @classmethod
    def around(cls, pictures: np.ndarray, drift: Drift, masks: np.ndarray, still_camera: bool) -> "Scene":
        """The animal is roughly at these masks."""
        hidden = per_picture(surroundings, masks)
        to_level = np.digitize(np.arange(-1, 256), _PLATE_LEVELS).astype(np.uint8)
        distances = differences_from_plate(pictures, drift, hidden)
        if not still_camera:
            along_rows = differences_from_row(pictures, masks)
            distances = np.where((distances < 0) | (along_rows < distances), along_rows, distances)
        return cls(colour_bins(pictures), per_picture(lambda own: to_level.take(own + 1), distances), hidden)

    def rough_beliefs(self, masks: np.ndarray) -> np.ndarray:
        """Whatever is unlike the scenery. That has legs of any colour, but also a person who walks beside."""
        bins, hidden, masks = (values[_FEW] for values in (self.bins, self.around_animal, masks))
        beside = hidden & (per_picture(distances_to, masks) > _EDGE_PIXELS)
        scenery = (row_histograms(bins, ~hidden) + row_histograms(bins, beside)) / 2
        coat = _TRUNK_SHARE * histogram(bins[trunks_of(masks)]) + (1 - _TRUNK_SHARE) * histogram(bins[masks])
        coat = (1 - _ODD_COLOUR_SHARE) * coat + _ODD_COLOUR_SHARE * histogram(bins[hidden])
        log_odds = self._log_odds(_colour_log_odds(coat, scenery), masks, beside)
        return per_picture(lambda index: _belief(log_odds(index)), range(len(self.bins)))

    def strict_beliefs(self, trunks: np.ndarray, rough: np.ndarray) -> np.ndarray:
        """Those of the `rough` beliefs that have the colours of the trunk's core, in close-ups that follow it."""
        bins = self.bins[_FEW]
        trunks = trunks[_FEW]
        usual = trunks.mean(0)
        cores = trunks & (distances_to(usual < _CORE_SHARE * usual.max()) > _EDGE_PIXELS)
        is_coat = histogram(bins[cores]) > _MIN_CORE_RATIO * histogram(bins[rough[_FEW] > 0.5])
        return per_picture(lambda belief, own_bins: belief * is_coat.take(own_bins), rough, self.bins)

    def beliefs_near(
        self, bodies: np.ndarray, trunks: np.ndarray, size: float, rough: np.ndarray, coat_beliefs: np.ndarray
    ) -> np.ndarray:
        """From the masks of a fitted body and of its trunk. Its back is `size` pixels high.

        Whatever keeps beside the body, such as a shadow or a reflection, now counts as scenery. Each row has its own
        coat, as legs often have another colour than the back. What the `rough` beliefs have above the body is a person,
        whose colours are ruled out between the legs too.
        """
        gaps = per_picture(lambda body: distances_to(body) / np.float32(size), bodies)
        bins, few_gaps, trunks = self.bins[_FEW], gaps[_FEW], trunks[_FEW]
        believed = coat_beliefs[_FEW] > 0.5
        on_coat = bodies[_FEW] & believed
        coat = (row_histograms(bins, on_coat) + histogram(bins[on_coat])) / 2

        beside = (few_gaps > _BESIDE[0]) & (few_gaps < _BESIDE[1])
        over_belly = _down_to_the_last(trunks.max(2))[..., None]
        over_ground = _down_to_the_last(bodies.max((0, 2)))[:, None]
        companion = (rough[_FEW] > 0.5) & beside & over_belly & (few_gaps > _COMPANION_GAP)
        beside &= ~(believed & over_ground & ~over_belly)  # those may be legs that the body misses

        by_colour = _colour_log_odds(coat, row_histograms(bins, beside))
        by_colour += _COMPANION_LOG_ODDS * _companion_probabilities(bins, companion, trunks, size)
        log_odds = self._log_odds(by_colour, on_coat, beside)
        return per_picture(lambda gap, index: _belief(log_odds(index) + _gap_log_odds(gap)), gaps, range(len(gaps)))

    def _log_odds(
        self, by_colour: np.ndarray, on_coat: np.ndarray, on_scenery: np.ndarray
    ) -> Callable[[int], np.ndarray]:
        """A function from a picture's index to the log odds (rows, columns) of the coat, by colour and by the plate.

        `by_colour` is (rows, bins). How well the plate tells coat from scenery depends on the camera and the row, so
        that is learned, from the masks `on_coat` and `on_scenery` of a few pictures.
        """
        coat, scenery = (row_levels(self.changes[_FEW], one, len(_PLATE_LEVELS)) for one in (on_coat, on_scenery))
        by_change = np.log(coat / scenery).clip(-_MAX_PLATE_LOG_ODDS, _MAX_PLATE_LOG_ODDS)
        by_change = np.pad(by_change, [(0, 0), (1, 0)]).astype("f4")
        by_colour = by_colour.astype("f4")
        return lambda index: by_row(by_colour, self.bins[index]) + by_row(by_change, self.changes[index])


def _belief(log_odds: np.ndarray) -> np.ndarray:
    return sigmoid(cv2.GaussianBlur(log_odds, None, _BLUR_PIXELS) + _COAT_LOG_ODDS)


def _gap_log_odds(gaps: np.ndarray) -> np.ndarray:
    """For distances from a fitted body. It is `np.interp` as a sum of ramps, which is many times quicker."""
    total = np.full_like(gaps, _GAP_LOG_ODDS[0][1])
    for (near, near_odds), (far, far_odds) in pairwise(_GAP_LOG_ODDS):
        total += (gaps.clip(near, far) - near) * ((far_odds - near_odds) / (far - near))
    return total


def _companion_probabilities(bins: np.ndarray, companion: np.ndarray, trunks: np.ndarray, size: float) -> np.ndarray:
    """(bins,): whether each colour is of the person in the masks `companion`, and not of an animal of this `size`."""
    clothes = histogram(bins[companion])
    area = companion.sum() / max(trunks.sum(), 1)
    cores = per_picture(distances_to, ~trunks) > _COMPANION_GAP * size
    against = _MIN_COMPANION * clothes + _TRUNK_PRECEDENCE * histogram(bins[cores]) + _STRAY_SHARE
    return area * clothes / (area * clothes + against)


def _down_to_the_last(rows: np.ndarray) -> np.ndarray:
    """Flags (..., rows) for the last row that is true, and for all above it."""
    return np.logical_or.accumulate(rows[..., ::-1], -1)[..., ::-1]


def _changed(distances: np.ndarray) -> np.ndarray:
    """Colour distances as shares from 0 to 1."""
    return ((distances.astype("f4") - _CHANGE_LEVELS[0]) / (_CHANGE_LEVELS[1] - _CHANGE_LEVELS[0])).clip(0, 1)


def _middle_columns(changed: np.ndarray) -> np.ndarray:
    """(pictures,) of what changes (pictures, rows, columns). Where little does, it is taken from before and after."""
    by_column = changed.sum(1) + 1e-6
    amounts = by_column.sum(1)
    middles = by_column @ np.arange(by_column.shape[1]) / amounts
    return fill_gaps(np.arange(len(middles)), middles, amounts >= _MIN_CHANGE * np.quantile(amounts, _BUSY_QUANTILE))


def _colour_log_odds(coat: np.ndarray, scenery: np.ndarray) -> np.ndarray:
    """(rows, bins), of two histograms."""
    return np.log(coat / scenery).clip(*_COLOUR_LOG_ODDS)
