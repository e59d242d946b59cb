"""The body as a mixture of Gaussian blobs, and which blob each feature rides on, by its position and its shift."""

from dataclasses import dataclass

import numpy as np

from ..model.gait_model import GaitModel
from .scene import FeatureView, squared_distances

SCORING_BLUR = 1.3  # at which fits are compared
_SPACING = 1.5  # radii between the blobs of one bone
_MIN_SPACING_RADIUS = 0.035  # body heights; thinner limbs get no more blobs
_AREA_POWER = 0.5  # features lie more on outlines than inside them, so a limb has them by this power of its radius
_SWELL = 1.025  # patches reach over outlines, so the walker looks this much larger
_POSITION_SIGMA = 0.7  # radii
_MIN_POSITION_SIGMA = 0.006  # body heights, on top of that
_BLUR_SIGMA = 0.03  # body heights more, for each unit of blur over 1
_MIN_SHIFT_SIGMA = 0.002  # body heights a step
_SHIFT_SIGMA = 0.2  # as a share of the limb's own shift
_OUTLIER_DENSITY = 300.0  # over position and shift, of features that ride on nothing
_LOG_DENSITY_RANGE = -30, 60  # beyond it lie denormal numbers, which are slow, and overflow

# How near blobs hide far ones.
_OCCLUDING_RADIUS = 1.2  # radii
_MIN_OCCLUDING_DEPTH = 0.04  # body heights nearer
_OPACITY = 2.5
_MIN_VISIBILITY = np.float32(0.03)


@dataclass(frozen=True)
class Blobs:
    """They are round, and lie along the bones."""

    blend: np.ndarray  # (blobs, joints) each one's position as a weighted sum of two joints
    radii: np.ndarray  # (blobs,)
    areas: np.ndarray  # (blobs,) in proportion to the features that each attracts
    joints: np.ndarray  # (blobs,) the one at which its bone ends


@dataclass(frozen=True)
class Assignment:
    """The result of an expectation step. An axis of four is a position and then a shift."""

    responsibilities: np.ndarray  # (steps, slots, blobs) the probability that a feature rides on a blob
    expected_shares: np.ndarray  # (steps, blobs) of the features, that each should have
    counts: np.ndarray  # (steps, blobs) the weight of those that it has
    residuals: np.ndarray  # (steps, blobs, 4) from the blob to their mean
    precisions: np.ndarray  # (steps, blobs, 4) the inverse variances of one feature
    scores: np.ndarray  # (steps,) the features' log likelihood, over that of all being outliers


def blobs_of(model: GaitModel) -> Blobs:
    parents = model.figure.parents
    lengths = np.linalg.norm(model.poses[:, 0] - model.poses[:, 0, parents], axis=-1).mean(0)
    blend = []
    areas = []
    joints = []
    for joint in range(1, len(parents)):
        radius = model.girths[joint]
        count = int(np.ceil(lengths[joint] / (_SPACING * max(radius, _MIN_SPACING_RADIUS))))
        for index in range(count):
            share = (index + 0.5) / count
            blend.append(np.bincount([joint, parents[joint]], [share, 1 - share], len(parents)))
            areas.append(radius**_AREA_POWER * lengths[joint] / count)
            joints.append(joint)
    return Blobs(np.array(blend, "f4"), model.girths[joints].astype("f4"), np.array(areas, "f4"), np.array(joints))


def assign_features(view: FeatureView, blobs: Blobs, joints: np.ndarray, blur: float = 1) -> Assignment:
    """`joints` (samples, joints, 3) are in the world. A `blur` over 1 widens each blob."""
    root = joints[:, :1]
    centres = root + _SWELL * (blobs.blend @ joints - root)
    (positions, next_positions), (depths, _) = (values.astype("f4") for values in view.project(centres))
    shifts = next_positions - positions
    radii = blobs.radii * (1 / (depths * view.sizes[:, None])).astype("f4")  # in the view
    own_shifts = np.linalg.norm(shifts - np.median(shifts, axis=1, keepdims=True), axis=-1)
    position_variances = (_POSITION_SIGMA * radii + _MIN_POSITION_SIGMA) ** 2 + ((blur - 1) * _BLUR_SIGMA) ** 2
    shift_variances = blur**2 * (_MIN_SHIFT_SIGMA**2 + (_SHIFT_SIGMA * own_shifts) ** 2)
    shift_variances += view.shift_sigmas[:, None].astype("f4") ** 2
    shares = np.where(view.in_picture(centres), blobs.areas * _visibility(positions, depths, radii), 0)
    shares /= shares.sum(1, keepdims=True) + 1e-9

    means = np.dstack([positions, shifts])
    precisions = 1 / np.dstack([position_variances, position_variances, shift_variances, shift_variances])
    log_peaks = np.log((shares + 1e-9) / (_OUTLIER_DENSITY * 4 * np.pi**2 * position_variances * shift_variances))
    features = np.dstack([view.positions, view.shifts])
    ones = np.ones_like(view.weights)
    # A Gaussian's logarithm is a quadratic, so one product gives every blob's at every feature.
    coefficients = np.dstack([-precisions / 2, precisions * means, log_peaks - (precisions * means**2).sum(-1) / 2])
    log_densities = np.dstack([features**2, features, ones]) @ coefficients.swapaxes(1, 2)
    log_densities.clip(*_LOG_DENSITY_RANGE, out=log_densities)  # in place, as these are the engine's largest arrays
    densities = np.exp(log_densities, out=log_densities)
    totals = 1 + densities @ np.ones(len(blobs.radii), "f4")  # the 1 is the outliers'
    responsibilities = np.divide(densities, totals[..., None], out=densities)

    sums = responsibilities.swapaxes(1, 2) @ (np.dstack([features, ones]) * view.weights[..., None])
    counts = sums[..., -1]
    return Assignment(
        responsibilities,
        expected_shares=shares,
        counts=counts,
        residuals=(sums[..., :-1] - counts[..., None] * means) / (counts[..., None] + 1e-6),
        precisions=precisions,
        scores=(view.weights * np.log(totals)).sum(1),
    )


def _visibility(positions: np.ndarray, depths: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """(steps, blobs): how much of each shows. `positions` are (steps, blobs, 2), and the others (steps, blobs)."""
    overlaps = squared_distances(positions)  # (steps, hidden, hiding), changed in place as it is large
    overlaps *= -1 / (_OCCLUDING_RADIUS * radii[:, None]) ** 2
    overlaps += 1
    overlaps.clip(0, 1, out=overlaps)
    overlaps *= depths[:, :, None] > depths[:, None] + _MIN_OCCLUDING_DEPTH
    return np.exp(-_OPACITY * (overlaps @ np.ones(radii.shape[1], "f4"))) + _MIN_VISIBILITY
