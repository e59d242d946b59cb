"""The fused method: each cue is a few harmonics of something that a walk measures, over its cycle.

A cue's evidence is the logarithm of how much nearer two walkers are in it than strangers usually are.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .curves import LENGTH
from .walk import ROWS, WalkSample

_ORDERS = np.array([0, 1, 2, 3, 4, 6])  # times a cycle
_MEAN = (0,)
_ODD = 1, 3  # these tell the near limbs from the far ones
_EVEN = 2, 4, 6
_LEGS = slice(11 * ROWS // 40)  # bands
_TRUNK = slice(ROWS // 2, None)  # between the two, coats swing
_SPOTS = np.array([(x, y) for y in np.arange(0.03, 1, 0.06) for x in np.linspace(-0.16, 0.16, 5)])  # on the body
_SPOT_SIGMA = np.array([0.05, 0.04])  # body heights
_SPOT_PRIOR = 2  # curves' worth of weight that pulls a spot's mean curve to zero
_LOW = _SPOTS[:, 1] < 0.5
_HIGH = ~_LOW
_RIDGE = 0.06  # on the harmonics' amplitudes, for each picture
_SHIFTS = np.array([late + half for half in (0, 0.5) for late in (-0.02, 0, 0.02)])  # of the phase, in cycles


@dataclass(frozen=True)
class Cue:
    source: str  # a measurement, as `_traits` names them
    part: object  # an index into its first axis
    orders: tuple[int, ...]  # of the harmonics
    weight: float
    usual: float  # the distance between strangers
    any_view: bool = False  # it compares a side view with one from ahead or behind


CUES = (
    Cue("edges", _TRUNK, _MEAN, 1.5, 0.02),
    Cue("edges", _LEGS, _MEAN, 1.2, 0.018),
    Cue("edges", _LEGS, _ODD, 1.4, 0.013),
    Cue("edges", _LEGS, _EVEN, 2.1, 0.01),
    Cue("velocities", _TRUNK, _ODD, 0.6, 0.026),
    Cue("velocities", _TRUNK, _EVEN, 2.0, 0.027),
    Cue("rises", _TRUNK, _EVEN, 1.2, 0.035),
    Cue("velocities", _LEGS, _MEAN, 2.3, 0.058),
    Cue("velocities", _LEGS, _ODD, 1.6, 0.077),
    Cue("velocities", _LEGS, _EVEN, 3.0, 0.1),
    Cue("curves", _HIGH, (2,), 1.1, 0.013),
    Cue("curves", _HIGH, (4, 6), 1.4, 0.0026),
    Cue("curves", _LOW, _ODD, 0.5, 0.017),
    Cue("curves", _LOW, (4, 6), 1.2, 0.0094),
    Cue("joints", slice(None), _EVEN, 0.6, 0.0056),
    Cue("skeleton", slice(None), _MEAN, 0.6, 0.014, any_view=True),
    Cue("skeleton", slice(None), (1, 2), 0.4, 0.0061, any_view=True),
    Cue("period", slice(None), _MEAN, 0.6, 0.043, any_view=True),
)
_LEAST_DISTANCE = 0.3  # as a share of the usual one: no cue alone proves anything
_USUAL_NOISE = 0.0165  # body heights; in cleaner footage than this, even strangers are nearer
_NOISE_POWER = 0.45  # their distances shrink with this power of the noise
_MOST_CLEANNESS = 3  # times less noise than usual that is allowed for
_USUAL_COUNTS = 1 / 1 + 1 / 4  # the usual distances are between one walk and the mean of four


@dataclass(frozen=True)
class Traits:
    """The mean of some walks that were seen from one kind of view."""

    side_on: bool
    count: int  # of the walks
    noise: float  # body heights by which the legs' edges differ from their harmonics
    values: np.ndarray  # (values,) complex, cue after cue
    sizes: np.ndarray  # (CUES,) how many each has


def traits_of(walks: tuple[WalkSample, ...]) -> tuple[Traits, ...]:
    """One for each kind of view among them."""
    found = []
    for side_on in sorted({walk.side_on for walk in walks}):
        first, *others = (_traits(walk) for walk in walks if walk.side_on == side_on)
        factors = _phase_factors(*first.sizes)
        aligned = [other.values * factors[_evidence(first, other).argmax()] for other in others]
        noise = float(np.mean([one.noise for one in (first, *others)]))
        values = np.mean([first.values, *aligned], 0)
        found.append(Traits(side_on=side_on, count=1 + len(others), noise=noise, values=values, sizes=first.sizes))
    return tuple(found)


def likeness(one: tuple[Traits, ...], other: tuple[Traits, ...]) -> float:
    """About 0 for strangers, and more the more alike they walk."""
    return max(float(_evidence(a, b).max()) for a in one for b in other)


def distances(one: Traits, other: Traits) -> np.ndarray:
    """(shifts, CUES). The mean of roots lets a few wild values, such as a bag's, count little."""
    roots = np.sqrt(abs(one.values - other.values * _phase_factors(*one.sizes)))
    starts = np.cumsum(one.sizes) - one.sizes
    mean_roots = np.add.reduceat(roots, starts, 1) / one.sizes
    sampling = ((1 / one.count + 1 / other.count) / _USUAL_COUNTS) ** 0.25  # means of few walks lie further apart
    return mean_roots**2 / sampling


def _evidence(one: Traits, other: Traits) -> np.ndarray:
    """(shifts,): of all cues together, at each shift of the other's phase."""
    weights = [cue.weight if cue.any_view or one.side_on == other.side_on else 0 for cue in CUES]
    cleanness = np.log(np.clip(2 * _USUAL_NOISE / (one.noise + other.noise + 1e-9), 1, _MOST_CLEANNESS))
    nearness = -np.log((distances(one, other) / [cue.usual for cue in CUES]).clip(_LEAST_DISTANCE))
    return (nearness - _NOISE_POWER * cleanness) @ weights


@cache
def _phase_factors(*sizes: int) -> np.ndarray:
    """(shifts, values): by which a shift of the phase multiplies each."""
    orders = np.concatenate([np.repeat(cue.orders, size // len(cue.orders)) for cue, size in zip(CUES, sizes)])
    return np.exp(2j * np.pi * np.outer(_SHIFTS, orders)).astype("c8")


def _traits(walk: WalkSample) -> Traits:
    velocities = _harmonics((walk.phases[1:] + walk.phases[:-1]) / 2, walk.velocities) * walk.period
    sources = {
        "edges": _harmonics(walk.phases, walk.edges),
        "velocities": velocities,
        "rises": velocities[..., 1],
        "curves": _curves_at_spots(walk.curves.astype("f4")),
        "joints": _harmonics(walk.phases, (walk.joints[:, 1::2] + walk.joints[:, 2::2]) / 2),  # left and right as one
        "skeleton": _harmonics(walk.phases, walk.skeleton),
        "period": np.log([[walk.period]]),
    }
    parts = [sources[cue.source][np.searchsorted(_ORDERS, cue.orders)][:, cue.part].ravel() for cue in CUES]
    waves = np.exp(2j * np.pi * np.outer(walk.phases, _ORDERS))
    residuals = walk.edges[:, _LEGS] - np.tensordot(waves, sources["edges"][:, _LEGS], 1).real
    return Traits(
        side_on=walk.side_on,
        count=1,
        noise=float(abs(residuals).mean()),
        values=np.concatenate(parts).astype("c8"),
        sizes=np.array([len(part) for part in parts]),
    )


def _harmonics(phases: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(orders, ...) complex amplitudes of `values` (pictures, ...) over `phases` (pictures,), by least squares."""
    angles = 2 * np.pi * np.outer(phases, _ORDERS[1:])
    waves = np.c_[np.ones(len(phases)), np.cos(angles), np.sin(angles)]
    ridge = _RIDGE * len(phases) * np.diag(np.arange(waves.shape[1]) > 0)
    mean, *others = np.tensordot(np.linalg.solve(waves.T @ waves + ridge, waves.T), values.astype("f4"), 1)
    cosines, sines = np.split(np.array(others), 2)
    return np.concatenate([mean[None], cosines - 1j * sines])


def _curves_at_spots(curves: np.ndarray) -> np.ndarray:
    """(orders, spots, 2): the mean curve around each of some places on the body, with quick harmonics raised."""
    nearness = np.exp(-(((curves.mean(1) - _SPOTS[:, None]) / _SPOT_SIGMA) ** 2).sum(-1) / 2)
    spectra = np.fft.rfft(curves, axis=1)[:, _ORDERS] * np.maximum(_ORDERS, 3)[:, None] * 2 / LENGTH
    return np.tensordot(nearness / (nearness.sum(1, keepdims=True) + _SPOT_PRIOR), spectra, 1).swapaxes(0, 1)
