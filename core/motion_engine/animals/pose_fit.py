"""Letting each picture's pose leave the gait: first in ways that return with every cycle, and then in any way."""

from dataclasses import replace

import numpy as np

from ...base.signals import smooth
from ...model.quadruped import BONES, LEGS, NECK, TAIL
from ...model.skeleton import split_side
from .figure import Figure
from .gait_fit import AnimalFit, derivatives_of, perturbed, shared_prior
from .least_squares import newton_step
from .outlines import Outlines, misfit

# A pose's *deviation* is a shift of the root along and up, a rotation of each bone, and of each chain as one.
_SHIFT_SIGMA = 0.02
_BONE_SIGMAS = {  # radians
    **dict.fromkeys(("Hips", "Spine", "Chest", "ForeShoulder"), 0.04),
    **dict.fromkeys(("Neck", "Neck1", "HindUpLeg", "HindLeg", "ForeUpLeg", "ForeLeg"), 0.12),
    **dict.fromkeys(("Head", "HindFoot", "ForeFoot", "HindToe", "ForeToe"), 0.22),
    **dict.fromkeys(TAIL, 0.4),
}
_CHAIN_SIGMAS = {NECK: 0.25, TAIL: 0.6, **dict.fromkeys(LEGS, 0.12)}
_SIGMAS = np.r_[
    _SHIFT_SIGMA, _SHIFT_SIGMA, [_BONE_SIGMAS[split_side(bone)[1]] for bone in BONES], list(_CHAIN_SIGMAS.values())
]
_TO_ANGLES = np.r_[np.zeros((2, len(BONES))), np.eye(len(BONES)), [np.isin(BONES, chain) for chain in _CHAIN_SIGMAS]]
_DRIFT = 2.5  # sigmas over a cycle
_HARMONICS = 4
_HARMONIC_PRIOR = 0.1  # cycles: a harmonic counts by half if it was seen for so long, times its number squared
_PERIODIC_STEPS = 6  # in which the cycle's own deviations are learned
_TOLERANCES = 0.15, 0.12, 0.1, 0.1, 0.08, 0.08, 0.06, 0.06, 0.05, 0.05
_SMOOTHING_CYCLES = 1 / 60
_STEP_LENGTH = 1.3  # matching to the nearest point understates a step


def fit_poses(fit: AnimalFit, outlines: Outlines) -> Figure:
    """In each picture's own pose."""
    _, deviations = _fitted(fit, outlines, keeps_build=True)
    cycles_per_picture = abs(np.diff(fit.phases)).mean()
    return _figure(fit, fit.pose(), smooth(deviations, _SMOOTHING_CYCLES / cycles_per_picture))


def fit_build(fit: AnimalFit, outlines: Outlines) -> np.ndarray:
    """Better shared unknowns. Legs that must keep to a gait come out too short, as they then miss by less."""
    return _fitted(fit, outlines, keeps_build=False)[0].shared


def _fitted(fit: AnimalFit, outlines: Outlines, keeps_build: bool) -> tuple[AnimalFit, np.ndarray]:
    """The fit, and the deviations (pictures, unknowns)."""
    drift_prior = fit.drift_prior(_SIGMAS, _DRIFT * _SIGMAS)
    deviations = np.zeros((len(outlines.edges), len(_SIGMAS)))
    periodic = np.zeros_like(deviations)
    for step, tolerance in enumerate(_TOLERANCES):
        pose = fit.pose()
        figure = _figure(fit, pose, deviations)
        others = [_figure(fit, pose, deviations + perturbed(np.zeros(len(_SIGMAS)))[:, None])]
        prior = np.zeros(0), np.zeros((0, 0))
        if not keeps_build:
            rebuilt = replace(fit, shared=perturbed(fit.shared))
            others.append(_figure(rebuilt, rebuilt.pose(), deviations))
            prior = shared_prior(fit, drift_prior)
        now = misfit(outlines, figure, fit.floor(outlines), tolerance)
        equations = now.normal_equations(derivatives_of(figure, *others))
        own_step, shared_step = newton_step(*equations, drift_prior, deviations - periodic, *prior)
        deviations = deviations + _STEP_LENGTH * own_step
        if not keeps_build:
            fit = replace(fit, shared=fit.shared + _STEP_LENGTH * shared_step)
        if step < _PERIODIC_STEPS:
            periodic = _periodic_part(deviations, fit.phases, with_mean=keeps_build)
    return fit, deviations


def _figure(fit: AnimalFit, pose: tuple[np.ndarray, np.ndarray], deviations: np.ndarray) -> Figure:
    root, angles = pose
    return fit.figure((root + deviations[..., 0] + 1j * deviations[..., 1], angles + deviations @ _TO_ANGLES))


def _periodic_part(values: np.ndarray, phases: np.ndarray, with_mean: bool) -> np.ndarray:
    """(pictures, n): the Fourier series in the phase that fits the values (pictures, n) best, by ridge regression."""
    numbers = np.array([number for number in range(-_HARMONICS, _HARMONICS + 1) if number or with_mean])
    waves = np.exp(2j * np.pi * phases[:, None] * numbers)
    ridge = np.diag(_HARMONIC_PRIOR * len(phases) / abs(np.diff(phases)).sum() * numbers**2)
    return (waves @ np.linalg.solve(waves.conj().T @ waves + ridge, waves.conj().T @ values)).real
