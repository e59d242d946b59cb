"""First guesses at an animal's position, gait and phase, by matching templates to its masks."""

import logging
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from ...base.parallel import in_threads
from ...base.signals import smooth
from .body import Build
from .figure import to_positions
from .gaits import GAITS
from .masks import trunk_centres_and_sizes
from .stacks import per_picture
from .templates import CELL, HALF_TRUNK, Placement, likelihoods, motion_matches
from .tempo import phases_by_tempo

logger = logging.getLogger(__name__)

_TRUNK_DEPTH = 0.9  # as a share of its deepest place in a mask
_USUAL_DEPTH = 0.43
_HEIGHTS = np.geomspace(1.5, 3.8, 11)  # of the back, in depths of the trunk
_KNOWN_HEIGHTS = np.array([0.92, 1, 1.08])  # as factors on one that was fitted
_HALF_TRUNKS = np.geomspace(0.7, 1.5, 6) * HALF_TRUNK  # in heights of the back
_SHIFTS = np.linspace(-0.24, 0.24, 13)  # as shares of the length of a mask's trunk, which may have neck and tail in it
_TRUNK_ENDS = 0.1  # heights of the back, by which it reaches past the legs at least
_FINALISTS = 2  # placements for each gait whose legs sweep where the masks move, and as many whose poses match best
_PLACING_PICTURES = 8
_SEARCH_SHARE = 0.35  # of the trunk's depth, by which its centre may be off
_ALIGNING_STEP = 2  # pixels
_ALIGNED_SIZE = np.array([1.4, 1.8])  # the patch that is aligned, in the trunk's length and in its depth
_CENTRE_SMOOTHING = 0.7  # pictures
_MIN_TRIED_SHARE = 0.02  # of the placements, even if all reach past the mask's trunk
_GUESSES_PER_GAIT = 2
_OTHER_TEMPO = 1.3  # the factor by which their tempos differ at least
_STUB_TAIL = -1.2  # as in `Build`. A long one would take a hind leg's place, before the legs have found theirs


@dataclass(frozen=True)
class Guess:
    gait: str
    score: float
    phases: np.ndarray  # (pictures,) cycles
    ground: np.ndarray  # (pictures,) the position under the animal's middle
    size: float  # pixels: the height of its back
    build: Build

    @property
    def cycles(self) -> float:
        return float(abs(np.diff(self.phases)).sum())


def guess_gaits(beliefs: np.ndarray, trunks: np.ndarray, shown: np.ndarray, size: float | None = None) -> list[Guess]:
    """Two for each gait, the best first, of an animal that faces right. All three are (pictures, rows, columns).

    `size` is the height of its back in pixels, if that is known.
    """
    length = max(np.median(trunks.any(1).sum(1)), 1)
    depth = max(_TRUNK_DEPTH * np.median(trunks.sum(1).max(1)), 1)
    soft = per_picture(lambda belief: cv2.GaussianBlur((belief > 0.5).astype("f4"), None, depth * CELL), beliefs)
    backs = to_positions(_aligned(soft, shown, trunk_centres_and_sizes(trunks)[0], length, depth)) + 0.5j * depth
    back = backs.mean()
    soft = per_picture(_shifted, soft, backs - back)

    finalists = _finalists(soft, back, size * _KNOWN_HEIGHTS if size else depth * _HEIGHTS, length)
    distinct = list({one for own in finalists for one in own})
    scores = dict(zip(distinct, in_threads(lambda one: likelihoods(one.cells(soft, back), one), distinct)))
    # Divided by their size, large templates gain nothing from a reflection that they overlap by chance.
    candidates = [scores[one][:, gait] / one.size for gait, own in enumerate(finalists) for one in own]
    totals, phases = phases_by_tempo(np.stack(candidates, 1))

    guesses = []
    for name, own, indices in zip(GAITS, finalists, np.split(np.arange(len(candidates)), len(GAITS))):
        remaining = totals[:, indices]  # (tempos, placements)
        paths = phases[:, indices]
        cycles = abs(np.diff(paths)).sum(-1) + 1e-9
        for _ in range(_GUESSES_PER_GAIT):
            best = np.unravel_index(remaining.argmax(), remaining.shape)
            placement = own[best[1]]
            build = _build(placement, depth)
            guesses.append(Guess(name, remaining[best], paths[best], placement.ground(backs), placement.size, build))
            remaining[abs(np.log(cycles / cycles[best])) < np.log(_OTHER_TEMPO)] = -np.inf
    guesses.sort(key=lambda guess: -guess.score)
    logger.debug("the best guess is a %s, with a score of %.2f", guesses[0].gait, guesses[0].score)
    return guesses


def spread_out(total: int, count: int) -> np.ndarray:
    """The indices of about so many pictures. Steps by the golden ratio cannot keep in time with a gait."""
    shares = np.arange(count) * (np.sqrt(5) - 1) / 2 % 1
    return np.unique((shares * total).astype(int))


def _finalists(soft: np.ndarray, back: complex, sizes: np.ndarray, length: float) -> list[list[Placement]]:
    """For each gait, the placements that are worth following through all the masks (pictures, rows, columns)."""
    placements = [
        Placement(shift, size, half_trunk * size)
        for shift, size, half_trunk in product(_SHIFTS * length, sizes, _HALF_TRUNKS)
    ]
    overhangs = np.array([abs(one.shift) + one.half_trunk + _TRUNK_ENDS * one.size - length / 2 for one in placements])
    allowed = max(np.quantile(overhangs, _MIN_TRIED_SHARE), 0)
    placements = [one for one, overhang in zip(placements, overhangs) if overhang <= allowed]
    sigmas = soft.std(0)
    matches = np.array([motion_matches(one.cells(sigmas, back)) for one in placements])
    some = soft[spread_out(len(soft), _PLACING_PICTURES)]
    fits = per_picture(lambda one: likelihoods(one.cells(some, back), one).max(2).mean(0), placements)
    best = np.concatenate([np.argsort(scores, 0)[-_FINALISTS:] for scores in (matches, fits)])
    return [[placements[index] for index in own] for own in best.T]


def _shifted(image: np.ndarray, offset: complex) -> np.ndarray:
    """The image (rows, columns), with what was at this offset from a position now at that position."""
    to_image = np.array([[1, 0, offset.real], [0, 1, -offset.imag]])
    return cv2.warpAffine(image, to_image, image.shape[::-1], flags=cv2.WARP_INVERSE_MAP)


def _build(placement: Placement, depth: float) -> Build:
    girth = np.log(depth / placement.size / _USUAL_DEPTH)
    trunk = np.log(placement.half_trunk / placement.size / HALF_TRUNK)
    return Build(trunk=trunk, trunk_depth=girth, shank_radius=girth, tail=_STUB_TAIL, tail_angle=0)


def _aligned(soft: np.ndarray, shown: np.ndarray, centres: np.ndarray, length: float, depth: float) -> np.ndarray:
    """Better centres (pictures, 2), at which the upper body lies alike in all pictures, whatever the neck does."""
    reach = round(_SEARCH_SHARE * depth / _ALIGNING_STEP) + 1
    size = np.rint(_ALIGNED_SIZE * [length, depth] / _ALIGNING_STEP).astype(int) + 2 * reach + 1

    def patch_at(image: np.ndarray, known: np.ndarray, centre: np.ndarray) -> np.ndarray:
        to_image = np.c_[_ALIGNING_STEP * np.eye(2), centre - _ALIGNING_STEP * size / 2]
        return cv2.warpAffine((image - 0.5) * known, to_image, size.tolist(), flags=cv2.WARP_INVERSE_MAP)

    patches = per_picture(patch_at, soft, shown, centres)
    usual = np.mean(patches, 0)[reach:-reach, reach:-reach]
    matches = per_picture(lambda patch: cv2.matchTemplate(patch, usual, cv2.TM_CCORR), patches)
    peaks = np.array([cv2.minMaxLoc(match)[3] for match in matches])
    return smooth(centres + _ALIGNING_STEP * (peaks - reach), _CENTRE_SMOOTHING)
