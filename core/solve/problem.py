"""What one solve is asked: the evidence, and the weights of the terms that are built from it."""

from dataclasses import dataclass, replace

import numpy as np

from ..model.evidence import Evidence
from ..model.skeleton import HUMAN
from ..settings import Settings
from . import posture, terms
from .collisions import collisions
from .costs import Term, weighted
from .parameters import Parameters
from .support import Support

_STIFF_SMOOTHING = 2  # above which smoothness so outweighs the other terms that single precision would blur them


@dataclass(frozen=True)
class Weights:
    """Each is given as a sigma: the error at which its term costs 1. Infinity switches a term off."""

    # Factors on the sigmas that the engine expects.
    reprojection: float = 0.7
    distance: float = 1.0
    lifted_pose: float = 0.9
    lifted_velocity: float = 1.0
    # Radians.
    lifted_rotations: float = 0.2
    joint_limits: float = 0.02
    straight_knees: float = 0.08
    # Body heights; for slip, a sample; for shake and flight, a sample squared.
    on_floor: float = 0.0025
    under_floor: float = 0.001
    slip: float = 0.00044
    root_shake: float = 0.002
    limb_shake: float = 0.006
    flight: float = 0.0002
    upright_trunk: float = 0.015
    hanging_arms: float = 0.025
    balance: float = 0.015
    hands_together: float = 0.015
    collisions: float = 0.005


@dataclass(frozen=True)
class Problem:
    """One unbroken stretch. Lengths are in body heights, and the floor is at z = 0."""

    parameters: Parameters
    evidence: Evidence
    origins: np.ndarray  # (samples, views, 3) where the cameras are
    support: Support
    gravity: float  # in body heights a second squared
    settings: Settings
    weights: Weights
    smoothing: np.ndarray | None = None  # (samples, points) in place of the setting

    def __getitem__(self, samples: slice) -> "Problem":
        return replace(
            self,
            evidence=self.evidence[samples],
            origins=self.origins[samples],
            support=self.support[samples],
            smoothing=None if self.smoothing is None else self.smoothing[samples],
        )

    @property
    def dtype(self) -> type:
        """The quickest precision in which its steps can be found."""
        smoothing = self.settings.smoothing if self.smoothing is None else self.smoothing.max()
        return np.float64 if smoothing > _STIFF_SMOOTHING else np.float32

    def lifted_rotations(self) -> np.ndarray:
        """(samples, bones, 3, 3): the evidence's, local, and with hinges that only flex."""
        return self.parameters.on_hinges(self.parameters.skeleton.to_local(self.evidence.rotations))

    def terms(self) -> list[Term]:
        evidence, weights, skeleton = self.evidence, self.weights, self.parameters.skeleton
        touching = skeleton.indices(evidence.contact_names)
        built = terms.each_view(evidence.views, self.origins, weights.reprojection, weights.distance)
        lifted = self.lifted_rotations()
        smoothing = self.settings.smoothing if self.smoothing is None else self.smoothing[1:-1]
        if skeleton.kind == HUMAN:
            depth_guesses = [
                posture.upright_trunk(evidence, weights.upright_trunk),
                posture.hanging_arms(evidence, weights.hanging_arms),
                posture.hands_together(evidence, weights.hands_together),
                posture.balance(evidence, self.support, weights.balance),
            ]
            built += [
                *(weighted(term, evidence.depth_guessed()) for term in depth_guesses),
                posture.straight_knees(self.parameters, lifted, evidence, self.support, weights.straight_knees),
                collisions(skeleton, weights.collisions),
            ]
        return [
            *built,
            terms.lifted_pose(evidence, weights.lifted_pose),
            terms.lifted_rotations(lifted, weights.lifted_rotations),
            terms.lifted_velocity(evidence, weights.lifted_velocity),
            terms.smoothness(smoothing, weights.root_shake, weights.limb_shake),
            terms.contact(touching, self.settings.foot_lock * self.support.planted, weights.slip),
            terms.floor(skeleton, touching, self.support, weights.on_floor, weights.under_floor),
            terms.flight(skeleton, self.support.flying, self.gravity, weights.flight),
            terms.joint_limits(self.parameters, weights.joint_limits),
        ]
