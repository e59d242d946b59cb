"""Who walks: a ranking of a gallery's people, and a match only if the best stands out."""

from dataclasses import dataclass

import numpy as np

from ..base.errors import FootfallError
from ..base.parallel import in_threads, single_threaded_blas
from .gallery import Gallery
from .methods import METHODS
from .mixture import CurveModel, Probe, own_score
from .traits import traits_of
from .walk import WalkSample

_PRIOR_PEOPLE = 3  # the strangers' usual score counts as much as this many other people of the gallery
_GALLERY_SIZES = 1, 2, 3, 5, 10, 20  # people; the more there are, the better they show what a stranger scores
_DESCRIBED = 5  # people of a ranking


@dataclass(frozen=True)
class Threshold:
    strangers: float  # their usual score
    leads: tuple[float, ...]  # that a match needs over a rival, at each of those sizes
    margin: float  # that it needs over the second best


_THRESHOLDS = {
    "fused": Threshold(strangers=0, leads=(7.5, 6, 5, 4.2, 3.25, 2.8), margin=1.2),
    "curves": Threshold(strangers=-26, leads=(9.5, 8.5, 7.8, 7, 6.2, 6), margin=2),
}


@dataclass(frozen=True)
class Verdict:
    match: str | None  # None for a stranger
    ranking: list[tuple[str, float]]  # names and scores, best first

    def describe(self) -> str:
        scores = ", ".join(f"{name} {score:.1f}" for name, score in self.ranking[:_DESCRIBED])
        return f"{self.match or 'unknown'} ({scores})"


@single_threaded_blas
def identify(gallery: Gallery, walks: list[WalkSample], method: str = "fused") -> Verdict:
    """The walks are one person's. All people are equally likely beforehand, so the best score is the MAP (eq. 5)."""
    check_method(method)
    if not gallery.people:
        return Verdict(None, [])
    scores = gallery.cohort.scores(traits_of(tuple(walks))) if method == "fused" else _curve_scores(gallery, walks)
    ranking = sorted(zip((person.name for person in gallery.people), scores), key=lambda row: -row[1])
    return Verdict(ranking[0][0] if stands_out(scores, _THRESHOLDS[method]) else None, ranking)


def _curve_scores(gallery: Gallery, walks: list[WalkSample]) -> list[float]:
    """Each person's score, less what the walks score against themselves, and less that model's bias."""
    probes = [Probe(walk.curves) for walk in walks]
    own = np.mean([own_score(walk.curves) for walk in walks])

    def score(model: CurveModel) -> float:
        return float(np.mean([probe.against(model)[0] for probe in probes]) - own)

    return (in_threads(score, gallery.curve_models) - gallery.curve_impostor_biases).tolist()


def check_method(method: str) -> None:
    if method not in METHODS:
        raise FootfallError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")


def stands_out(scores: list[float], threshold: Threshold) -> bool:
    """Some footage scores high or low against everybody. The others show that, as far as there are any."""
    best, *others = sorted(scores, reverse=True)
    strangers = (sum(others) + _PRIOR_PEOPLE * threshold.strangers) / (len(others) + _PRIOR_PEOPLE)
    second = max(others, default=strangers)
    rival = (strangers + second) / 2
    lead = np.interp(len(scores), _GALLERY_SIZES, threshold.leads)
    return bool(best > rival + lead and best > second + threshold.margin)
