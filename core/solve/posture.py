"""What bodies do without cause, as terms. The picture overrules them, so they act on depth, where it is silent.

The lift's mistakes in depth mostly last for seconds. So each term takes out only the lasting part of an effort, and
leaves the swing of a walk alone.
"""

import numpy as np

from ..base.geometry import UP, dot, length, unit
from ..base.signals import runs, smooth
from ..model.evidence import RATE, Evidence
from ..model.humanoid import SIDES
from ..model.skeleton import Skeleton
from .costs import POSITION, AngleCost, PointCost, Term, across, along
from .parameters import Parameters, Pose
from .support import Support

_LASTING = 0.4 * RATE  # samples; the sigma of the Gaussian that finds the lasting part
_HORIZONTAL = across(UP)  # projects onto the floor's plane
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
    goal = np.zeros_like(angles)
    weight = np.zeros_like(angles)
    for side in SIDES:
        knee = np.flatnonzero(parameters.bones == parameters.skeleton.names.index(f"{side}Leg"))[0]
        sole = [evidence.contact_names.index(side + part) for part in ("Heel", "ToeBase")]
        bend = angles[:, knee]
        nearly_straight = np.interp(bend, _KNEE_BEND, (1, 0))
        bearing = smooth(support.planted[:, sole].max(1), 2)
        goal[:, knee] = np.minimum(bend, _STANDING_KNEE + (1 - nearly_straight) * bend)
        weight[:, knee] = nearly_straight * bearing / sigma**2

    def cost(pose: Pose) -> AngleCost:
        return AngleCost(pose.angles - goal, weight)

    return cost


def balance(evidence: Evidence, support: Support, sigma: float) -> Term:
    """Somebody who stands, and holds on to nothing, has their centre of mass over their feet."""
    skeleton = evidence.skeleton
    soles = skeleton.are_soles(evidence.contact_names)
    feet = np.array(skeleton.indices(evidence.contact_names))[soles]
    standing = _standing_free(evidence, support, soles, feet)
    bearing = smooth(support.planted[:, soles], 3) + 1e-6  # (samples, feet): the share of the weight on each
    bearing /= bearing.sum(1, keepdims=True)
    centre = skeleton.mass_shares()
    between_feet = np.isin(np.arange(len(centre)), feet) / len(feet)
    over_the_feet = (centre - between_feet)[None]

    def cost(pose: Pose) -> PointCost:
        """The feet are planted, so the body moves over them. The further apart they are, the freer it is."""
        middle = np.einsum("sf,sfi->si", bearing, pose.points[:, feet])
        miss = (centre @ pose.points - middle) @ _HORIZONTAL
        offsets = (pose.points[:, feet] - middle[:, None]) @ _HORIZONTAL
        spread = (bearing[..., None] * offsets).swapaxes(1, 2) @ offsets
        covariance = np.eye(3) + (_SWAY / sigma) ** 2 * spread  # of the miss, over the square of `sigma`
        precision = _HORIZONTAL @ np.linalg.inv(covariance) @ _HORIZONTAL / sigma**2
        weight = standing[:, None, None] * precision
        return PointCost(over_the_feet, POSITION, miss[:, None], weight[:, None])

    return cost


def hands_together(evidence: Evidence, sigma: float) -> Term:
    """Hands that stay together in the picture are together in depth too.

    From the side, arms that merely run parallel look the same. So the shoulders must show apart at some time.
    """
    wrists = _between(evidence.skeleton, "Hand")[None]
    ray = evidence.rays.directions[:, evidence.skeleton.names.index("LeftHand")]
    firmness = smooth(_gripping(evidence, ray).astype(float), 3) ** 2 / sigma**2
    weight = firmness[:, None, None] * along(ray)

    def cost(pose: Pose) -> PointCost:
        return PointCost(wrists, POSITION, wrists @ pose.points, weight[:, None])

    return cost


def _standing_free(evidence: Evidence, support: Support, soles: np.ndarray, feet: np.ndarray) -> np.ndarray:
    """(samples,) from 0 to 1. `soles` (contacts,) flags the contacts that are the points `feet`."""
    speed = length(smooth(evidence.velocity, 3))
    calm = np.interp(speed, _CALM_SPEED, (1, 0))
    hips_over_feet = -evidence.pose[:, feet, 2].min(1, initial=0)
    not_seated = np.interp(hips_over_feet, _STANDING_HIPS, (0, 1))
    on_a_foot = support.planted[:, soles].max(1, initial=0)
    hands_free = 1 - support.planted[:, ~soles].max(1, initial=0)
    return smooth(calm * not_seated * on_a_foot * hands_free, _LASTING / 2) ** 2


def _gripping(evidence: Evidence, ray: np.ndarray) -> np.ndarray:
    """Flags (samples,) for hands that stay together, as seen along the `ray` (samples, 3) to them."""
    points = evidence.from_camera()

    def apart_in_the_picture(part: str) -> np.ndarray:
        return length(np.cross(_between(evidence.skeleton, part) @ points, ray))

    wrists = apart_in_the_picture("Hand")
    shoulders = apart_in_the_picture("Arm")
    gripping = np.zeros(len(ray), bool)
    for start, stop in runs(smooth(wrists, 2) < _HANDS_TOGETHER):
        telling = np.quantile(shoulders[start:stop] - wrists[start:stop], 0.9) > _TELLING_SHOULDERS
        gripping[start:stop] = telling and stop - start >= _SHORTEST_GRIP
    return gripping


def _plumb(evidence: Evidence, mix: np.ndarray, leans: np.ndarray, sigma: float) -> Term:
    """Segments (segments, points) that point nearly up lose the lasting part of their lean along the ray."""
    segments = mix @ evidence.pose
    lasting = smooth(segments, _LASTING)
    depth = unit(evidence.rays.directions[:, :1] @ _HORIZONTAL)
    lean = np.arccos(unit(lasting)[..., 2].clip(-1, 1))
    nearly_upright = np.interp(lean, leans, (1, 0))
    goal = segments - depth * dot(lasting, depth)[..., None]
    weight = nearly_upright[..., None, None] / sigma**2 * along(depth)

    def cost(pose: Pose) -> PointCost:
        miss = depth * dot(mix @ pose.points - goal, depth)[..., None]
        return PointCost(mix, POSITION, miss, weight)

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
