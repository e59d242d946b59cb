"""What bodies do without cause, as terms. The picture overrules them, so they act on depth, where it is silent.

The lift's mistakes in depth mostly last for seconds. So each term takes out only the lasting part of an effort, and
leaves the swing of a walk alone.
"""

import numpy as np

from ..base.geometry import UP, unit
from ..base.signals import runs, smooth
from ..model.evidence import RATE, Evidence
from ..model.humanoid import SIDES
from ..model.skeleton import Skeleton
from .costs import POSITION, AngleCost, PointCost, Term
from .parameters import Parameters, Pose
from .support import Support

_LASTING = 0.4 * RATE  # samples; the sigma of the Gaussian that finds the lasting part
_HORIZONTAL = np.eye(3) - np.outer(UP, UP)  # projects onto the floor's plane
_TRUNK_LEAN = np.radians([12, 30])  # up to which a lean is taken for a mistake, and from which it is meant
_ARM_LEAN = np.radians([15, 40])
_KNEE_BEND = np.radians([20, 40])
_STANDING_KNEE = np.radians(6)
_CALM_SPEED = 0.1, 0.3  # body heights a second: up to which the body stands, and from which it travels
_STANDING_HIPS = 0.36, 0.42  # body heights over the feet: below which somebody may sit, and from which they do not
_SWAY = 0.3  # of the centre of mass, as a share of how far the bearing points lie from their middle
_HANDS_TOGETHER = 0.09  # body heights between the wrists, across the ray
_SHORTEST_GRIP = 0.5 * RATE  # samples
_TELLING_SHOULDERS = 0.1  # body heights by which the shoulders are further apart in the picture than the wrists


def upright_trunk(evidence: Evidence, sigma: float) -> Term:
    """A trunk that is nearly upright is upright."""
    mix = _mean_of(evidence.skeleton, "Arm") - _mean_of(evidence.skeleton, "UpLeg")
    return _plumb(evidence, mix[None], _TRUNK_LEAN, sigma)


def hanging_arms(evidence: Evidence, sigma: float) -> Term:
    """An upper arm that nearly hangs does hang."""
    mix = _left_and_right(evidence.skeleton, "Arm") - _left_and_right(evidence.skeleton, "ForeArm")
    return _plumb(evidence, mix, _ARM_LEAN, sigma)


def straight_knees(
    parameters: Parameters, lifted: np.ndarray, evidence: Evidence, support: Support, sigma: float
) -> Term:
    """A knee that bears weight and is nearly straight is straight. `lifted` are local rotations."""
    angles = parameters.angles(lifted)
    goal, weight = np.zeros_like(angles), np.zeros_like(angles)
    for side in SIDES:
        knee = np.flatnonzero(parameters.bones == parameters.skeleton.names.index(f"{side}Leg"))[0]
        sole = [evidence.contact_names.index(side + part) for part in ("Heel", "ToeBase")]
        nearly_straight = np.interp(angles[:, knee], _KNEE_BEND, (1, 0))
        goal[:, knee] = np.minimum(angles[:, knee], _STANDING_KNEE + (1 - nearly_straight) * angles[:, knee])
        weight[:, knee] = nearly_straight * smooth(support.planted[:, sole].max(1), 2) / sigma**2

    def cost(pose: Pose) -> AngleCost:
        return AngleCost(pose.angles - goal, weight)

    return cost


def balance(evidence: Evidence, support: Support, sigma: float) -> Term:
    """Somebody who stands, and holds on to nothing, has their centre of mass over their feet."""
    skeleton = evidence.skeleton
    contacts = skeleton.indices(evidence.contact_names)
    soles = skeleton.are_soles(evidence.contact_names)
    feet = np.array(contacts)[soles]
    centre = skeleton.mass_shares()
    speed = np.linalg.norm(smooth(evidence.velocity, 3), axis=1)
    hips = -evidence.pose[:, feet, 2].min(1, initial=0)
    standing = np.interp(speed, _CALM_SPEED, (1, 0)) * np.interp(hips, _STANDING_HIPS, (0, 1))
    standing *= support.planted[:, soles].max(1, initial=0) * (1 - support.planted[:, ~soles].max(1, initial=0))
    standing = smooth(standing, _LASTING / 2) ** 2
    bearing = smooth(support.planted[:, soles], 3) + 1e-6
    bearing /= bearing.sum(1, keepdims=True)

    def cost(pose: Pose) -> PointCost:
        """The feet are planted, so the body moves over them. The further apart they are, the freer it is."""
        middle = np.einsum("sf,sfi->si", bearing, pose.points[:, feet])
        offsets = (pose.points[:, feet] - middle[:, None]) @ _HORIZONTAL
        area = np.einsum("sf,sfi,sfj->sij", bearing, offsets, offsets)
        miss = (centre @ pose.points - middle)[:, None] @ _HORIZONTAL
        weight = _HORIZONTAL @ np.linalg.inv(np.eye(3) + _SWAY**2 * area / sigma**2) @ _HORIZONTAL / sigma**2
        mix = centre - np.isin(np.arange(len(centre)), feet) / len(feet)
        return PointCost(mix[None], POSITION, miss, standing[:, None, None, None] * weight[:, None])

    return cost


def hands_together(evidence: Evidence, sigma: float) -> Term:
    """Hands that stay together in the picture are together in depth too.

    From the side, arms that merely run parallel look the same. So the shoulders must show apart at some time.
    """
    wrists, shoulders = (_between(evidence.skeleton, part) for part in ("Hand", "Arm"))
    ray = evidence.rays.directions[:, evidence.skeleton.names.index("LeftHand")]
    points = evidence.from_camera()
    apart, wide = (np.linalg.norm(np.cross(mix @ points, ray), axis=1) for mix in (wrists, shoulders))
    together = np.zeros(len(ray))
    for start, stop in runs(smooth(apart, 2) < _HANDS_TOGETHER):
        telling = np.quantile(wide[start:stop] - apart[start:stop], 0.9) > _TELLING_SHOULDERS
        together[start:stop] = stop - start >= _SHORTEST_GRIP and telling
    weight = (smooth(together, 3) ** 2 / sigma**2)[:, None, None, None] * (ray[:, :, None] * ray[:, None])[:, None]

    def cost(pose: Pose) -> PointCost:
        return PointCost(wrists[None], POSITION, wrists[None] @ pose.points, weight)

    return cost


def _plumb(evidence: Evidence, mix: np.ndarray, leans: np.ndarray, sigma: float) -> Term:
    """Segments (segments, points) that point nearly up lose the lasting part of their lean along the ray."""
    segments = mix @ evidence.pose
    lasting = smooth(segments, _LASTING)
    depth = unit(evidence.rays.directions[:, :1] @ _HORIZONTAL)
    lean = np.arccos(unit(lasting)[..., 2].clip(-1, 1))
    nearly_upright = np.interp(lean, leans, (1, 0))
    goal = segments - depth * (lasting * depth).sum(-1, keepdims=True)
    weight = nearly_upright / sigma**2

    def cost(pose: Pose) -> PointCost:
        miss = depth * ((mix @ pose.points - goal) * depth).sum(-1, keepdims=True)
        return PointCost(mix, POSITION, miss, weight[..., None, None] * depth[..., None] * depth[..., None, :])

    return cost


def _left_and_right(skeleton: Skeleton, part: str) -> np.ndarray:
    """(2, points): the mixes that pick a left point and its right twin."""
    return np.eye(len(skeleton.names))[skeleton.indices(side + part for side in SIDES)]


def _mean_of(skeleton: Skeleton, part: str) -> np.ndarray:
    """(points,): the mix that gives the middle of a left and a right point."""
    return _left_and_right(skeleton, part).mean(0)


def _between(skeleton: Skeleton, part: str) -> np.ndarray:
    """(points,): the mix that gives the way from a right point to its left twin."""
    left, right = _left_and_right(skeleton, part)
    return left - right
