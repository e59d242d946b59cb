"""What the fused method compares. Each cue is a few harmonics, over the cycle, of something that a walk measures.

A walk's *values* are a list with a complex vector for each of `CUES`.
"""

from dataclasses import dataclass

import numpy as np

from .walk import LENGTH, ROWS, WalkSample

_ORDERS = np.array([0, 1, 2, 3, 4, 5, 6, 8, 10])  # times a cycle
_MEAN = (0,)
_ODD = 1, 3, 5  # these tell the near limbs from the far ones
_EVEN = 2, 4, 6
_QUICK = 8, 10  # as when a heel strikes
_RIDGE = 0.06  # on the harmonics' amplitudes, for each picture

_ALL = slice(None)
_LEGS = slice(11 * ROWS // 40)  # bands
_THIGHS = slice(11 * ROWS // 40, ROWS // 2)  # where coats swing
_TRUNK = slice(ROWS // 2, None)
_CHEST = slice(ROWS // 2, 4 * ROWS // 5)
_HEAD = slice(4 * ROWS // 5, None)

_SPOTS = np.array([(x, y) for y in np.arange(0.03, 1, 0.06) for x in np.linspace(-0.16, 0.16, 5)])  # on the body
_SPOT_SIGMA = np.array([0.05, 0.04])  # body heights
_SPOT_PRIOR = 2  # curves' worth of weight that pulls a spot's mean curve to zero
_LOWEST_RAISED_ORDER = 3  # a curve's harmonics are multiplied by their order, or by this if that is more
_LOW = _SPOTS[:, 1] < 0.5
_HIGH = ~_LOW

Values = list[np.ndarray]


@dataclass(frozen=True)
class Cue:
    source: str  # a measurement, as `measure` names them
    part: slice | np.ndarray  # an index into its first axis
    orders: tuple[int, ...]  # of the harmonics: all odd, or all even
    weight: float
    usual: float  # the distance between strangers, once the nuisance is damped
    any_view: bool = False  # it compares a side view with one from ahead or behind

    @property
    def is_odd(self) -> bool:
        """Whether it changes its sign when the cycle starts a step later."""
        return self.orders[0] % 2 == 1


CUES = (
    Cue("edges", _TRUNK, _MEAN, 1.5, 0.0061),
    Cue("edges", _THIGHS, _EVEN, 0.4, 0.0059),
    Cue("edges", _LEGS, _MEAN, 1.6, 0.0046),
    Cue("edges", _LEGS, _ODD, 1.4, 0.01),
    Cue("edges", _LEGS, _EVEN, 2.4, 0.01),
    Cue("edges", _LEGS, _QUICK, 0.6, 0.005),
    Cue("velocities", _TRUNK, _ODD, 0.5, 0.023),
    Cue("velocities", _HEAD, _EVEN, 2.0, 0.013),
    Cue("velocities", _CHEST, _EVEN, 0.8, 0.031),
    Cue("rises", _TRUNK, _EVEN, 0.9, 0.026),
    Cue("velocities", _THIGHS, _EVEN, 0.4, 0.057),
    Cue("velocities", _LEGS, _MEAN, 1.6, 0.022),
    Cue("velocities", _LEGS, _ODD, 1.5, 0.064),
    Cue("velocities", _LEGS, _EVEN, 3.2, 0.076),
    Cue("velocities", _LEGS, _QUICK, 0.9, 0.042),
    Cue("curves", _HIGH, _EVEN, 1.5, 0.0051),
    Cue("curves", _LOW, (1, 3), 0.5, 0.017),
    Cue("curves", _LOW, (4, 6), 1.2, 0.0075),
    Cue("joints", _ALL, _MEAN, 0.5, 0.0032),
    Cue("joints", _ALL, _EVEN, 0.6, 0.005),
    Cue("skeleton", _ALL, _MEAN, 0.5, 0.0037, any_view=True),
    Cue("skeleton", _ALL, (1,), 0.2, 0.0047, any_view=True),
    Cue("skeleton", _ALL, (2, 4), 0.3, 0.0023, any_view=True),
    Cue("period", _ALL, _MEAN, 0.3, 0.057, any_view=True),
)


def measure(walk: WalkSample) -> Values:
    """Each source is (orders, parts, ...), and a cue takes some of its orders and parts."""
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
    values = []
    for cue in CUES:
        harmonics = sources[cue.source][np.searchsorted(_ORDERS, cue.orders)]
        values.append(harmonics[:, cue.part].ravel().astype("c8"))
    return values


def noise_of(walk: WalkSample) -> float:
    """Body heights by which the legs' edges differ from their harmonics."""
    legs = walk.edges[:, _LEGS]
    waves = np.exp(2j * np.pi * np.outer(walk.phases, _ORDERS))
    return float(abs(legs - np.tensordot(waves, _harmonics(walk.phases, legs), 1).real).mean())


def in_step(values: Values, reference: Values) -> Values:
    """A cycle may start at either step. This starts it at the one that agrees with the reference."""
    agreement = sum(
        cue.weight * np.vdot(own, other).real / (np.linalg.norm(own) * np.linalg.norm(other) + 1e-9)
        for cue, own, other in zip(CUES, values, reference)
        if cue.is_odd
    )
    return values if agreement >= 0 else [-own if cue.is_odd else own for cue, own in zip(CUES, values)]


def mean_of(walks: list[Values]) -> Values:
    """Each is brought into step with the first."""
    return [np.mean(parts, 0) for parts in zip(*(in_step(values, walks[0]) for values in walks))]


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
    spectra = np.fft.rfft(curves, axis=1)[:, _ORDERS] * np.maximum(_ORDERS, _LOWEST_RAISED_ORDER)[:, None] * 2 / LENGTH
    return np.tensordot(nearness / (nearness.sum(1, keepdims=True) + _SPOT_PRIOR), spectra, 1).swapaxes(0, 1)
