"""From close-ups of an animal to its joints: outlines and a fitted body improve each other in turn."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from ...base.parallel import in_threads
from ...base.signals import smooth
from ...model.quadruped import CONTACTS, POINTS, AnimalTrack
from .background import flows_of
from .body import TRUNK, rest_offsets
from .detection import leg_shares, shows_gait
from .figure import Figure, flipped_positions, to_pixels
from .gait_fit import NECKS, TAILS, AnimalFit, cost_of, fit_gait, with_best_of
from .masks import next_masks, trunk_centres_and_sizes, trunks_of, without_holes, without_shadows, without_straps
from .outlines import Outlines, overlaps, trace
from .passages import Passage
from .pose_fit import fit_build, fit_poses
from .search import Guess, guess_gaits, spread_out
from .separation import Scene
from .sides import legs_to_swap
from .stacks import per_picture

logger = logging.getLogger(__name__)

_CLEAR_TRAVEL = 2  # trunk sizes against the scenery, from which the animal surely faces that way
_BACK_HEIGHT = 1.5  # trunk sizes, about
_MIN_SIZE = 12  # pixels of that height
_MIN_SCORE = 0.006  # of a guess, for each of those pixels. With less, no legs move
_RIVALS = 4  # guesses that are fitted
_FIRST_RIVALS = 2  # likewise, to the first outlines
_MIN_RIVAL_SCORE = 0.55  # as a share of the best one's
_FEW_PICTURES = 30  # from which the build and the gait are mostly found
_ROUGH_TOLERANCES = 0.18, 0.15, 0.12, 0.1, 0.1  # as in `misfit`, for each step
_NECK_AND_TAIL_TOLERANCE = 0.12
_JUDGING_TOLERANCE = 0.05  # small, so that a leg that lies on a shadow by chance gains little
_FINE_TOLERANCES = 0.1, 0.07
_SPEED_SMOOTHING = 0.1  # cycles
_SPEED_QUANTILES = 0.2, 0.5, 0.8  # of slow, usual and quick moments
_MIN_STRIDE = 0.3  # heights of the back
_MAX_SPEED_RANGE = 1.5  # the factor between quick and slow moments, past which the ground is not followed well
_GROUND_SMOOTHING = 0.15  # cycles
_FEWEST_FEET = 0.02  # with so few down, the fit's own ground counts by half
_ON_OUTLINE = 0.04  # heights of the back


@dataclass(frozen=True)
class _Subject:
    """An animal in close-ups that may be flipped, so that it faces right. Arrays are (pictures, rows, columns)."""

    scene: Scene
    rough: np.ndarray  # beliefs in whatever is unlike the scenery
    strict: np.ndarray  # those of them that have the trunk's colours
    masks: np.ndarray  # as in `Passage`
    shown: np.ndarray
    slides: np.ndarray  # (pictures - 1, rows) pixels by which the scenery moves to the right
    size: float  # pixels: about the height of its back
    is_flipped: bool = False

    def flipped(self) -> "_Subject":
        scene = Scene(*map(_flipped, vars(self.scene).values()))
        rough, strict, masks, shown = map(_flipped, (self.rough, self.strict, self.masks, self.shown))
        return _Subject(scene, rough, strict, masks, shown, -self.slides, self.size, not self.is_flipped)

    def guesses(self, beliefs: np.ndarray, size: float | None = None) -> list[Guess]:
        return guess_gaits(beliefs, trunks_of(next_masks(beliefs, self.masks)), self.shown, size)

    def stride(self, guess: Guess) -> float | None:
        """Pixels of ground that pass under it in a cycle. None if it is too plain to tell, or is a treadmill."""
        period = len(self.slides) / guess.cycles
        rows = np.rint(-guess.ground.imag[:-1]).astype(int).clip(0, self.slides.shape[1] - 1)
        speeds = np.diff(guess.ground.real) - self.slides[np.arange(len(rows)), rows]
        slow, usual, fast = period * np.quantile(abs(smooth(speeds, _SPEED_SMOOTHING * period)), _SPEED_QUANTILES)
        return float(usual) if slow > _MIN_STRIDE * guess.size and fast < _MAX_SPEED_RANGE * slow else None

    def outlines(self, beliefs: np.ndarray) -> Outlines:
        return trace(beliefs, self.shown, self.size)

    def beliefs_near(self, fit: AnimalFit, beliefs: np.ndarray) -> np.ndarray:
        """Better ones, now that a body has been fitted to these."""
        figure = fit.figure()
        size = fit.height
        bodies = figure.drawn(self.shown.shape[1:])
        trunks = figure.drawn(self.shown.shape[1:], TRUNK)

        def cleaned(belief: np.ndarray, trunk: np.ndarray, shown: np.ndarray) -> np.ndarray:
            return shown * _solid(without_straps(belief, trunk, size), trunk, size)

        better = self.scene.beliefs_near(bodies, trunks, size, self.rough, beliefs)
        return per_picture(cleaned, better, trunks, self.shown)


def fit_animal(passage: Passage, closeups: np.ndarray) -> AnimalTrack | None:
    """Its joints, in those of its close-ups (pictures, rows, columns, 3) that show a gait."""
    flows = flows_of(closeups)
    as_filmed = _separated(passage, closeups, flows)
    if as_filmed is None:
        return None
    subject, beliefs, guesses = _clearest_start(as_filmed, passage.travel)
    if guesses[0].score < _MIN_SCORE * subject.size:
        return None

    fit = _best_rival(guesses[:_FIRST_RIVALS], subject, beliefs)
    beliefs = subject.beliefs_near(fit, beliefs)
    fit = _best_rival(subject.guesses(beliefs, fit.height)[:_RIVALS], subject, beliefs)
    beliefs = subject.beliefs_near(fit, beliefs)
    outlines = subject.outlines(beliefs)
    is_gait = shows_gait(fit, beliefs)
    if not is_gait.any():
        return None

    few = spread_out(len(outlines.edges), _FEW_PICTURES)
    fit = replace(fit, shared=fit_build(fit[few], outlines[few]))
    figure = fit_poses(fit, outlines)
    filmed_figure = figure.flipped(closeups.shape[2]) if subject.is_flipped else figure
    hind, fore = legs_to_swap(closeups[..., 0], flows, filmed_figure, fit.gait)
    track = _track(passage, subject.is_flipped, fit, figure, outlines)
    return track.with_swapped_legs(hind != subject.is_flipped, fore != subject.is_flipped)[is_gait]


def _separated(passage: Passage, closeups: np.ndarray, flows: np.ndarray) -> _Subject | None:
    """None if the animal is too small."""
    drift = passage.drift(closeups, flows)
    scene = Scene.around(closeups, drift, passage.masks, passage.still_camera)
    rough = passage.shown * scene.rough_beliefs(passage.masks)
    trunks = trunks_of(next_masks(rough, passage.masks))
    size = _BACK_HEIGHT * float(np.median(trunk_centres_and_sizes(trunks)[1]))
    if size < _MIN_SIZE:
        return None
    rough = per_picture(lambda belief, trunk: _solid(belief, trunk, size), rough, trunks)
    strict = scene.strict_beliefs(trunks, rough)
    return _Subject(scene, rough, strict, passage.masks, passage.shown, np.diff(drift.across, axis=0), size)


def _solid(belief: np.ndarray, trunk: np.ndarray, size: float) -> np.ndarray:
    return without_shadows(without_holes(belief, trunk, size), trunk, size)


def _clearest_start(subject: _Subject, travel: float) -> tuple[_Subject, np.ndarray, list[Guess]]:
    """The way to face, and the kind of beliefs, in which a gait shows most clearly."""
    ways = []
    if travel >= -_CLEAR_TRAVEL:
        ways.append(subject)
    if travel <= _CLEAR_TRAVEL:
        ways.append(subject.flipped())
    options = [(way, beliefs) for way in ways for beliefs in (way.rough, way.strict)]
    guesses = in_threads(lambda option: _Subject.guesses(*option), options)
    starts = [(way, beliefs, own) for (way, beliefs), own in zip(options, guesses)]
    return max(starts, key=lambda start: start[2][0].score)


def _best_rival(guesses: list[Guess], subject: _Subject, beliefs: np.ndarray) -> AnimalFit:
    """The guess that fits a few of the outlines best, fitted to all. The guesses have the likeliest first.

    Legs that hide in the body or the tail cost nothing, so a rival also gains by legs that follow the animal's.
    """
    outlines = subject.outlines(beliefs)
    few = spread_out(len(outlines.edges), _FEW_PICTURES)
    some = outlines[few]

    def fitted(guess: Guess) -> tuple[float, Guess, AnimalFit]:
        fit = AnimalFit.from_guess(guess, subject.stride(guess))[few]
        fit = with_best_of(NECKS, fit, some, _NECK_AND_TAIL_TOLERANCE)
        fit = fit_gait(fit, some, _ROUGH_TOLERANCES)
        fit = with_best_of(TAILS, fit, some, _NECK_AND_TAIL_TOLERANCE)
        fit = fit_gait(fit, some, _FINE_TOLERANCES)
        right, wrong = leg_shares(fit, beliefs[few])
        cost = cost_of(fit, some, _JUDGING_TOLERANCE) * (1 - (right - wrong).mean())
        logger.debug("a %s of %.1f cycles, %.0f pixels high, costs %.0f", guess.gait, guess.cycles, fit.height, cost)
        return cost, guess, fit

    best, *others = guesses
    rivals = [best, *(other for other in others if other.score > _MIN_RIVAL_SCORE * best.score)]
    _, guess, fit = min(in_threads(fitted, rivals), key=lambda result: result[0])
    shared = fit_gait(fit, some, _ROUGH_TOLERANCES + _FINE_TOLERANCES).shared
    return fit_gait(replace(AnimalFit.from_guess(guess, fit.stride), shared=shared), outlines, _FINE_TOLERANCES)


def _track(passage: Passage, is_flipped: bool, fit: AnimalFit, figure: Figure, outlines: Outlines) -> AnimalTrack:
    def in_footage(positions: np.ndarray) -> np.ndarray:
        if is_flipped:
            positions = flipped_positions(positions, passage.masks.shape[2])
        return passage.to_footage(to_pixels(positions))

    under_feet = _ground_under_feet(fit, figure)
    ground, ahead = in_footage(np.c_[under_feet, under_feet + fit.forward]).swapaxes(0, 1)
    rest = rest_offsets(fit.build)[:, : len(POINTS)].repeat(len(ground), 0)
    return AnimalTrack(
        times=passage.times,
        pixels=in_footage(figure.positions[:, : len(POINTS)]),
        overlaps=overlaps(outlines, figure, _ON_OUTLINE)[:, : len(POINTS)].clip(0, 1),
        rest=np.stack([rest.real, rest.imag], -1),
        forward=ahead - ground,
        ground=ground,
        contacts=fit.contacts(),
        phases=fit.phases,
        still_camera=np.full(len(ground), passage.still_camera),
    )


def _ground_under_feet(fit: AnimalFit, figure: Figure) -> np.ndarray:
    """(pictures,): the fit's ground, at the level of the feet that are down in each picture's own pose."""
    feet = figure.positions[:, [POINTS.index(name) for name in CONTACTS]]
    heights = ((feet - fit.ground[:, None]) / fit.forward[:, None]).imag
    contacts = fit.contacts()
    sigma = _GROUND_SMOOTHING / abs(np.diff(fit.phases)).mean()
    sums, counts = smooth(np.c_[(heights * contacts).sum(1), contacts.sum(1)], sigma).T
    return fit.ground + 1j * fit.forward * sums / (counts + _FEWEST_FEET)


def _flipped(images: np.ndarray) -> np.ndarray:
    return per_picture(np.fliplr, images)
