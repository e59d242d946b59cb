"""Fitting one build and one gait to all of an animal's outlines, with a position and a phase for each."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ...model.quadruped import BONES, NECK, TAIL
from .body import BUILD_SIGMAS, SIDE_SIGNS, Build, node_positions, node_radii, rest_offsets
from .figure import Figure
from .gaits import GAITS, Gait, gait_sigmas, leg_phases, posed
from .least_squares import DriftPrior, newton_step
from .outlines import Outlines, misfit
from .search import Guess

_TIMINGS = "fore_lag", "hind_gap", "fore_gap"  # of a `Gait`, which differ from stride to stride
# A *placement* has these unknowns. For each: the sigma of a picture's against the first guess, that of its change over
# a cycle, and that of the part that all pictures share.
_PLACEMENT = {
    "along": (0.1, 0.2, 0.5),
    "up": (0.1, 0.15, 0.5),
    "log_scale": (0.1, 0.02, 0.3),
    "slope": (0.06, 0.02, 0.05),  # radians, of the ground in the picture
    "phase": (0.12, 0.1, 0.3),
    **dict.fromkeys(_TIMINGS, (0.035, 0.05, 0.001)),
    "rearing": (0.08, 0.12, 0.01),  # radians, as are the next two
    "neck": (0.2, 0.3, 0.01),
    "tail": (0.5, 1.0, 0.01),
}
_PLACEMENT_SIGMAS, _PLACEMENT_DRIFTS, _OFFSET_SIGMAS = np.array([*_PLACEMENT.values()]).T
_PICTURES_PER_CYCLE = 16  # more add nothing new
_PICTURES_PER_PRIOR = 2.5  # outlines err alike in all pictures, so the prior is counted anew for each so many
_STRIDE_SIGMA = 0.05  # as a share
_UNDERGROUND = 0.04  # the depth from which an outline is a shadow's or a reflection's
_PERTURBATION = 1e-4  # for derivatives by finite differences
_STEP_LENGTHS = 1.6, 0.8, 0.3  # tried in turn. Matching to the nearest point understates a step
NECKS = [{"neck_angle": angle, "neck": length} for angle, length in product((-0.6, -0.2, 0.3, 0.7, 1.1), (-0.4, 0.1))]
TAILS = [
    {"tail_angle": angle, "tail": length, "tail_radius": radius, "tail_curl": 0}
    for angle, (length, radius) in product((-1.2, -0.6, 0, 0.6, 1.2), ((-0.7, 0), (0.2, 0), (0.4, 1)))
]
_BUILD = np.s_[len(_OFFSET_SIGMAS) : len(_OFFSET_SIGMAS) + len(Build())]
_GAIT = np.s_[_BUILD.stop :]


@dataclass(frozen=True)
class AnimalFit:
    """`shared` holds a placement, a `Build` and a `Gait`. Both arrays of unknowns may have leading axes."""

    name: str  # of the gait that it started from
    size: float  # pixels for one unit, as first guessed
    first_ground: np.ndarray  # (pictures,)
    first_phases: np.ndarray  # (pictures,)
    shared: np.ndarray  # (..., unknowns)
    own: np.ndarray  # (..., pictures, placement) each picture's placement
    stride: float | None  # pixels of ground that pass in a cycle, if that can be seen

    @classmethod
    def from_guess(cls, guess: Guess, stride: float | None) -> "AnimalFit":
        shared = np.r_[np.zeros(len(_OFFSET_SIGMAS)), guess.build, GAITS[guess.gait]]
        own = np.zeros((len(guess.phases), len(_OFFSET_SIGMAS)))
        return cls(guess.gait, guess.size, guess.ground, guess.phases, shared, own, stride)

    def __getitem__(self, pictures: np.ndarray) -> "AnimalFit":
        ground = self.first_ground[pictures]
        return replace(self, first_ground=ground, first_phases=self.first_phases[pictures], own=self.own[pictures])

    @property
    def build(self) -> Build:
        return Build(*np.moveaxis(self.shared[..., None, _BUILD], -1, 0))

    @property
    def gait(self) -> Gait:
        return Gait(*np.moveaxis(self.shared[..., None, _GAIT], -1, 0))

    @property
    def ground(self) -> np.ndarray:
        """(..., pictures): the position under the animal's middle."""
        return self.first_ground + self.size * (self._placement("along") + 1j * self._placement("up"))

    @property
    def forward(self) -> np.ndarray:
        """(..., pictures): one unit along the ground, in pixels."""
        return self.size * np.exp(self._placement("log_scale") + 1j * self._placement("slope"))

    @property
    def height(self) -> float:
        """Pixels, of the back."""
        return float(abs(self.forward).mean())

    @property
    def phases(self) -> np.ndarray:
        return self.first_phases + self._placement("phase")

    def pose(self) -> tuple[np.ndarray, np.ndarray]:
        """As `posed` gives it."""
        root, angles = posed(rest_offsets(self.build), self._timed_gait(), self.phases, self._placement("rearing"))
        for name, chain in (("neck", NECK), ("tail", TAIL)):
            angles[..., [BONES.index(bone) for bone in chain]] += self._placement(name)[..., None]
        return root, angles

    def figure(self, pose: tuple[np.ndarray, np.ndarray] | None = None) -> Figure:
        """In the gait's own pose, or in another."""
        build = self.build
        splay = 1j * SIDE_SIGNS * build.splay[..., None]
        positions = node_positions(rest_offsets(build), *(pose or self.pose())) + splay
        forward = self.forward[..., None]
        radii = np.broadcast_to(node_radii(build) * abs(forward), positions.shape)
        return Figure(self.ground[..., None] + forward * positions, radii)

    def floor(self, outlines: Outlines) -> np.ndarray:
        """(pictures, points): the height in the picture under which each point of the outlines is in the ground."""
        ground = self.ground[:, None]
        forward = self.forward[:, None]
        return ground.imag + (outlines.edges - ground).real * np.tan(np.angle(forward)) - _UNDERGROUND * abs(forward)

    def drift_prior(self, sigmas: np.ndarray, drifts: np.ndarray) -> DriftPrior:
        """For unknowns (pictures, n) with these sigmas (n,) and drifts (n,). Crowded pictures count for less."""
        steps = abs(np.diff(self.first_phases))
        steps = steps.clip(steps.mean() / 2)
        return DriftPrior(sigmas, drifts, steps, (_PICTURES_PER_CYCLE * np.r_[steps[0], steps]).clip(max=1))

    def contacts(self) -> np.ndarray:
        """(pictures, legs): whether each foot is down."""
        return (leg_phases(self._timed_gait(), self.phases) < self.gait.stance).T

    def _timed_gait(self) -> Gait:
        gait = self.gait
        return gait._replace(**{name: getattr(gait, name) + self._placement(name) for name in _TIMINGS})

    def _placement(self, name: str) -> np.ndarray:
        index = [*_PLACEMENT].index(name)
        return self.shared[..., None, index] + self.own[..., index]


def fit_gait(fit: AnimalFit, outlines: Outlines, tolerances: tuple[float, ...]) -> AnimalFit:
    """One Gauss-Newton step at each of the `tolerances` of `misfit`."""
    drift_prior = fit.drift_prior(_PLACEMENT_SIGMAS, _PLACEMENT_DRIFTS)
    count = fit.own.shape[1]
    for tolerance in tolerances:
        figure = fit.figure()
        now = misfit(outlines, figure, fit.floor(outlines), tolerance)
        perturbed_fit = replace(fit, shared=perturbed(fit.shared))
        hessians, gradients = now.normal_equations(derivatives_of(figure, perturbed_fit.figure()))
        order = np.r_[:count, : len(fit.shared)]  # a picture's own placement acts as the shared one does
        hessians = hessians.take(order, 1).take(order, 2)
        gradients = gradients[:, order]
        own_step, shared_step = newton_step(hessians, gradients, drift_prior, fit.own, *shared_prior(fit, drift_prior))
        cost = _total(fit, now.costs)
        for length in _STEP_LENGTHS:
            tried = replace(fit, shared=fit.shared + length * shared_step, own=fit.own + length * own_step)
            if cost_of(tried, outlines, tolerance) < cost:
                fit = tried
                break
    return fit


def with_best_of(changes: list[dict[str, float]], fit: AnimalFit, outlines: Outlines, tolerance: float) -> AnimalFit:
    """With the best of these changes to its build, or none. Small steps would not find where neck and tail point."""
    options = [fit]
    for change in changes:
        shared = fit.shared.copy()
        shared[_BUILD] = Build(*shared[_BUILD])._replace(**change)
        options.append(replace(fit, shared=shared))
    return min(options, key=lambda option: cost_of(option, outlines, tolerance))


def cost_of(fit: AnimalFit, outlines: Outlines, tolerance: float) -> float:
    """The mean over the pictures, with the priors."""
    return _total(fit, misfit(outlines, fit.figure(), fit.floor(outlines), tolerance).costs)


def perturbed(unknowns: np.ndarray) -> np.ndarray:
    """(unknowns, unknowns): copies, each with a tiny change to one of them."""
    return unknowns + _PERTURBATION * np.eye(len(unknowns))


def derivatives_of(figure: Figure, *others: Figure) -> Figure:
    """Its derivatives (unknowns, pictures, nodes), from the figures of `perturbed` unknowns."""
    positions = np.concatenate([other.positions for other in others])
    radii = np.concatenate([other.radii for other in others])
    return Figure((positions - figure.positions) / _PERTURBATION, (radii - figure.radii) / _PERTURBATION)


def shared_prior(fit: AnimalFit, drift_prior: DriftPrior) -> tuple[np.ndarray, np.ndarray]:
    """Residuals (k,) against a usual animal and against the stride that the ground shows, and their Jacobian."""
    gait = GAITS[fit.name]
    weight = np.sqrt(drift_prior.weights.sum() / _PICTURES_PER_PRIOR)
    sigmas = np.r_[_OFFSET_SIGMAS, BUILD_SIGMAS, gait_sigmas(gait)]
    residuals = (fit.shared - np.r_[np.zeros(len(_OFFSET_SIGMAS)), Build(), gait]) / sigmas
    jacobian = np.diag(1 / sigmas)
    if fit.stride is not None:
        error = _stride_error(fit)
        perturbed_errors = _stride_error(replace(fit, shared=perturbed(fit.shared)))
        residuals = np.r_[residuals, error]
        jacobian = np.r_[jacobian, (perturbed_errors - error).T / _PERTURBATION]
    return weight * residuals, weight * jacobian


def _stride_error(fit: AnimalFit) -> np.ndarray:
    """(..., 1) in sigmas."""
    stride = fit.gait.sweep / fit.gait.stance * abs(fit.forward).mean(-1, keepdims=True)
    return (stride / fit.stride - 1) / _STRIDE_SIGMA


def _total(fit: AnimalFit, costs: np.ndarray) -> float:
    """The mean of the pictures' costs (pictures,), with the priors."""
    drift_prior = fit.drift_prior(_PLACEMENT_SIGMAS, _PLACEMENT_DRIFTS)
    residuals, _ = shared_prior(fit, drift_prior)
    total = drift_prior.weights @ costs + drift_prior.cost(fit.own) + residuals @ residuals
    return float(total / drift_prior.weights.sum())
