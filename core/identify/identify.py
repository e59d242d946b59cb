"""Who walks: a ranking of a gallery's people, and a match only if the best stands out."""

from dataclasses import dataclass

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import in_threads, single_threaded_blas
from .gallery import Gallery
from .methods import METHODS
from .mixture import Probe, own_score
from .traits import likeness, traits_of
from .walk import WalkSample

_COHORT = 3  # with this many others enrolled, how a walk scores against them counts half
_CAUTION = 2  # the more that a match must lead by when there are no others to tell


@dataclass(frozen=True)
class Threshold:
    strangers: float  # their usual score
    lead: float  # over the strangers' score, which a match needs
    margin: float  # and over the second best


_THRESHOLDS = {"fused": Threshold(0, 6.5, 1.5), "curves": Threshold(-23, 7.5, 2)}


@dataclass(frozen=True)
class Verdict:
    match: str | None  # None for a stranger
    ranking: list[tuple[str, float]]  # names and scores, best first

    def describe(self) -> str:
        return f"{self.match or 'unknown'} ({', '.join(f'{name} {score:.1f}' for name, score in self.ranking[:5])})"


@single_threaded_blas
def identify(gallery: Gallery, walks: list[WalkSample], method: str = "fused") -> Verdict:
    """The walks are one person's. All people are equally likely beforehand, so the best score is the MAP (eq. 5)."""
    check_method(method)
    if method == "fused":
        traits = traits_of(tuple(walks))
        scores = [likeness(person.traits, traits) for person in gallery.people]
    else:
        probes, own = [Probe(walk.curves) for walk in walks], np.mean([own_score(walk.curves) for walk in walks])
        scores = in_threads(
            lambda one: float(np.mean([probe.against(one.curve_model)[0] for probe in probes]) - own), gallery.people
        )
    ranking = sorted(zip((person.name for person in gallery.people), scores), key=lambda row: -row[1])
    return Verdict(ranking[0][0] if ranking and stands_out(scores, _THRESHOLDS[method]) else None, ranking)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise FootfallError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")


def stands_out(scores: list[float], threshold: Threshold) -> bool:
    """Some footage scores high or low against everybody. The others show that, as far as there are any."""
    best, *others = sorted(scores, reverse=True)
    strangers = (sum(others) + _COHORT * threshold.strangers) / (len(others) + _COHORT)
    lead = threshold.lead + _CAUTION * _COHORT / (len(others) + _COHORT)
    return best > strangers + lead and best > max(others, default=-np.inf) + threshold.margin
