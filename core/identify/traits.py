"""The fused method. A cue's evidence is the logarithm of how much nearer two walkers are in it than strangers are."""

from dataclasses import dataclass, replace

import numpy as np

from .cues import CUES, Values, in_step, mean_of, measure, noise_of
from .nuisance import damped, deviations, shipped_nuisance, widest_axes
from .walk import WalkSample

_MIN_DISTANCE = 0.3  # as a share of the usual one: no cue alone proves anything
_USUAL_NOISE = 0.0147  # body heights; in cleaner footage than this, even strangers are nearer
_NOISE_POWER = 0.55  # their distances shrink with this power of the noise
_MAX_CLEANNESS = 3  # times less noise than usual that is allowed for
_USUAL_COUNTS = 1 / 1 + 1 / 4  # the usual distances are between one walk and the mean of four
_COUNT_POWER = 0.25  # means of few walks lie further apart, by this power of their variance
_TYPICALITY_WEIGHT = 0.3  # of a person's nearness to the average of all, which is taken off their score
_PEOPLE_PER_AXIS = 3  # of a cohort, for each axis along which it is damped
_MAX_COHORT_AXES = 4


@dataclass(frozen=True)
class Traits:
    """The mean of some walks that were seen from one kind of view."""

    side_on: bool
    count: int  # of the walks
    noise: float  # body heights by which the legs' edges differ from their harmonics
    values: np.ndarray  # (values,) complex, cue after cue
    sizes: np.ndarray  # (CUES,) how many each has

    def by_cue(self) -> Values:
        return np.split(self.values.astype("c8", copy=False), np.cumsum(self.sizes)[:-1])


TraitsByView = tuple[Traits, ...]  # one person's, for each kind of view


def traits_of(walks: tuple[WalkSample, ...]) -> TraitsByView:
    values = [damped(measure(walk), shipped_nuisance()) for walk in walks]
    return _merged([_packed(own, walk.side_on, count=1, noise=noise_of(walk)) for own, walk in zip(values, walks)])


class Cohort:
    """The people of a gallery, who also show what tells walkers apart.

    People differ most in a few broad things, such as the length of the stride, and a stranger easily shares those with
    one of them. So these are damped, in favour of finer ones. And somebody with a plain walk is rather like everybody,
    so it takes more to be taken for them.
    """

    def __init__(self, people: list[TraitsByView]) -> None:
        self._people = people
        side_views = [traits.by_cue() for views in people for traits in views if traits.side_on]
        count = min(len(side_views) // _PEOPLE_PER_AXIS, _MAX_COHORT_AXES)
        self._broad = widest_axes(deviations(side_views), count) if count else None
        self._finer = [self._fine(views) for views in people]
        average = _merged([traits for views in self._finer for traits in views])
        self._typicality = np.array([_nearness(views, average) for views in self._finer])

    def scores(self, probe: TraitsByView) -> list[float]:
        """Each person's score. The cohort changes only how the scores differ: their mean is that of `likeness`."""
        level = np.mean([likeness(views, probe) for views in self._people])
        fine_probe = self._fine(probe)
        nearness = np.array([_nearness(views, fine_probe) for views in self._finer])
        scores = nearness - _TYPICALITY_WEIGHT * self._typicality
        return (scores - scores.mean() + level).tolist()

    def _fine(self, views: TraitsByView) -> TraitsByView:
        if self._broad is None:
            return views
        return tuple(replace(one, values=np.concatenate(damped(one.by_cue(), self._broad))) for one in views)


def likeness(one: TraitsByView, other: TraitsByView) -> float:
    """About 0 for strangers, in footage of any quality, and more the more alike they walk."""
    return max(_evidence(a, b, _NOISE_POWER * _cleanness(a, b)) for a in one for b in other)


def _nearness(one: TraitsByView, other: TraitsByView) -> float:
    """`likeness` with no allowance for clean footage. That would tell against whoever has the clearest outline."""
    return max(_evidence(a, b, allowance=0) for a in one for b in other)


def distances(one: Traits, other: Traits) -> np.ndarray:
    """(CUES,). A mean without squares lets a few wild values, such as a bag's, count little."""
    own = one.by_cue()
    means = np.array([abs(a - b).mean() for a, b in zip(own, in_step(other.by_cue(), own))])
    sampling = ((1 / one.count + 1 / other.count) / _USUAL_COUNTS) ** _COUNT_POWER
    return means / sampling


def _evidence(one: Traits, other: Traits, allowance: float) -> float:
    """Of all cues together, with the allowance taken off each."""
    weights = [cue.weight if cue.any_view or one.side_on == other.side_on else 0 for cue in CUES]
    evidence = -np.log((distances(one, other) / [cue.usual for cue in CUES]).clip(_MIN_DISTANCE))
    return float((evidence - allowance) @ weights)


def _cleanness(one: Traits, other: Traits) -> float:
    """The logarithm of how many times less noise they have than usual."""
    return float(np.log(np.clip(2 * _USUAL_NOISE / (one.noise + other.noise + 1e-9), 1, _MAX_CLEANNESS)))


def _merged(traits: list[Traits]) -> TraitsByView:
    """Their mean for each kind of view."""
    views = []
    for side_on in sorted({one.side_on for one in traits}):
        own = [one for one in traits if one.side_on == side_on]
        noise = float(np.mean([one.noise for one in own]))
        views.append(_packed(mean_of([one.by_cue() for one in own]), side_on, len(own), noise))
    return tuple(views)


def _packed(values: Values, side_on: bool, count: int, noise: float) -> Traits:
    sizes = np.array([len(part) for part in values])
    return Traits(side_on=side_on, count=count, noise=noise, values=np.concatenate(values), sizes=sizes)
