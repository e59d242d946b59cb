"""A gait of any skeleton, as it looks on a treadmill: facing -Y, over the origin, in body heights."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from .skeleton import Skeleton

PHASES = 32  # stored for each cycle, which starts as the leading foot is furthest forward
_TEMPO_STEP = 0.3  # in the period's logarithm: as much as the search for the phase bridges
_TEMPO_SIGMAS = 2  # to each side, that are searched
_MAX_ASYMMETRY = 0.025  # body heights between a symmetric gait and its mirror image
_LOW_JOINT = 0.3  # body heights; a joint that gets lower than this is drawn down when the walker stands still


@dataclass(frozen=True)
class GaitModel:
    """Its *joints* are the points of `skeleton.with_tips()`. A *style* is one standard deviation between walkers."""

    name: str
    skeleton: Skeleton  # of height 1
    side_on: bool  # it knows the gait only as seen from the side
    contact_names: tuple[str, ...]
    period: float  # seconds
    period_sigma: float  # of its logarithm, between walkers
    strides: np.ndarray  # (1 + styles,) the travel in a cycle: the mean, then each style's change
    poses: np.ndarray  # (PHASES, 1 + styles, joints, 3) likewise
    motion_covariances: np.ndarray  # (PHASES, joints, 2, 2) of velocity along Y and Z, in body heights a second
    link_sigmas: np.ndarray  # (PHASES, joints, 3) of a joint's position from its parent's
    rotations: np.ndarray  # (PHASES, bones, 3, 3) in the world
    contacts: np.ndarray  # (PHASES, contact_names) probabilities
    girths: np.ndarray  # (joints,) the radius of the limb that ends at each

    @cached_property
    def figure(self) -> Skeleton:
        """The skeleton whose points are the joints."""
        return self.skeleton.with_tips()

    @cached_property
    def poses_at(self) -> "scipy.interpolate.CubicSpline":
        """`poses` as a function of the phase."""
        return cyclic(self.poses)

    @cached_property
    def still(self) -> np.ndarray:
        """(1 + styles, joints, 3): the pose that is left when the limbs stop swinging, with the feet down."""
        still = self.poses.mean(0)
        lowest = self.poses[:, 0, :, 2].min(0)
        still[0, :, 2] += (lowest - still[0, :, 2]) * np.clip(1 - lowest / _LOW_JOINT, 0, 1)
        return still

    @cached_property
    def twins(self) -> np.ndarray:
        """(joints,) as in `find_twins`."""
        return find_twins(self.poses[:, 0])[0]

    def at_tempos(self) -> list["GaitModel"]:
        """Copies over the range of periods."""
        count = int(_TEMPO_SIGMAS * self.period_sigma / _TEMPO_STEP)
        factors = np.exp(_TEMPO_STEP * np.arange(-count, count + 1)).tolist()
        return [replace(self, period=self.period * factor) for factor in factors]

    @property
    def extent(self) -> np.ndarray:
        """(2,): the length and height of the box that the walker usually fills."""
        mean = self.poses[:, 0]
        radii = self.girths.copy()
        radii[self.skeleton.bone_count :] = 0  # tips and markers are on the surface
        return np.array([np.ptp(mean[..., 1]), (mean[..., 2] + radii).max(1).mean()])


def other_foot_first(joints: np.ndarray) -> np.ndarray:
    """Cycles (..., PHASES, joints, 3) in a mirror, and half a cycle later."""
    return np.roll(joints, PHASES // 2, -3) * [-1, 1, 1]


def find_twins(cycle: np.ndarray) -> tuple[np.ndarray, bool]:
    """For each joint of a cycle (PHASES, joints, 3), the one that mirrors it half a cycle later; and if all have one.

    In a gallop they do not, and each joint is then its own twin.
    """
    distances = np.linalg.norm(cycle[:, :, None] - other_foot_first(cycle)[:, None], axis=-1).mean(0)
    ties_to_itself = 1e-6 * (1 - np.eye(len(distances)))
    joints, twins = scipy.optimize.linear_sum_assignment(distances + ties_to_itself)
    if distances[joints, twins].mean() < _MAX_ASYMMETRY:
        return twins, True
    return joints, False


def cyclic(values: np.ndarray) -> "scipy.interpolate.CubicSpline":
    """Values (phases, ...) as a smooth function of the phase, which counts cycles."""
    return scipy.interpolate.CubicSpline(
        np.linspace(0, 1, len(values) + 1), np.concatenate([values, values[:1]]), bc_type="periodic"
    )


def at_phase(values: np.ndarray, phase: np.ndarray) -> np.ndarray:
    """(n, ...): for each phase (n,), the nearest of the stored values (PHASES, ...)."""
    return values[np.rint(phase * PHASES).astype(int) % PHASES]
