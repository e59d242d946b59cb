"""Which part of the body each feature rides on, by where it is and how it moves. Near limbs hide far ones."""

from dataclasses import dataclass

import numpy as np

from ..model.gait_model import GaitModel
from .scene import FeatureView

_SPACING, _WIDTH, _HALO = 1.5, 0.7, 0.006  # in girths, and the last in body heights
_SHIFT_NOISE, _SHIFT_SHARE = 0.002, 0.2  # body heights a step, and a share of the limb's own motion
_STRAY = 300.0  # the density, over place and shift, of features that ride on nothing
_AREA = 0.5  # features lie more on outlines than inside them, so a limb has them by this power of its girth
_OPACITY = 2.5
_SWELL = 1.025  # patches reach over outlines, so the walker looks this much larger


@dataclass(frozen=True)
class Flesh:
    """The body as round blobs along its bones."""

    mix: np.ndarray  # (blobs, joints) each blob's place as a blend of two joints
    girths: np.ndarray  # (blobs,)
    areas: np.ndarray  # (blobs,)
    joints: np.ndarray  # (blobs,) the one at which its bone ends


@dataclass(frozen=True)
class Match:
    """Arrays are (steps, blobs, ...). The last axis of four is a place and then a shift."""

    claims: np.ndarray  # (steps, slots, blobs) the chance that a feature rides on a blob
    expected: np.ndarray  # (steps, blobs) the share of the features that each should have
    counts: np.ndarray  # (steps, blobs) the weight of those that it has
    misses: np.ndarray  # (steps, blobs, 4) from the blob to their mean
    precisions: np.ndarray  # (steps, blobs, 4) of one feature
    scores: np.ndarray  # (steps,) the logarithm of the features' likelihood, against that of all being stray


def flesh_of(model: GaitModel) -> Flesh:
    parents, rows = model.figure.parents, []
    lengths = np.linalg.norm(model.poses[:, 0] - model.poses[:, 0, parents], axis=-1).mean(0)
    for joint in range(1, len(parents)):
        girth = model.girths[joint]
        count = int(np.ceil(lengths[joint] / (_SPACING * max(girth, 0.035))))
        for share in (np.arange(count) + 0.5) / max(count, 1):
            mix = np.bincount([joint, parents[joint]], [share, 1 - share], len(parents))
            rows.append((mix, girth, girth**_AREA * lengths[joint] / count, joint))
    mix, girths, areas, joints = (np.array(column, "f4") for column in zip(*rows))
    return Flesh(mix, girths, areas, joints.astype(int))


def match(sight: FeatureView, flesh: Flesh, joints: np.ndarray, blur: float = 1) -> Match:
    """`joints` (samples, joints, 3) are in the world. A `blur` over 1 widens each blob's reach."""
    blobs = joints[:, :1] + _SWELL * (flesh.mix @ joints - joints[:, :1])
    (places, after), depths = (values.astype("f4") for values in sight.project(blobs))
    shifts, scales = after - places, (1 / (depths[0] * sight.sizes[:, None])).astype("f4")
    radii = flesh.girths * scales
    own_shifts = np.linalg.norm(shifts - np.median(shifts, axis=1, keepdims=True), axis=-1)
    widths = (_WIDTH * radii + _HALO) ** 2 + ((blur - 1) * 0.03) ** 2
    doubts = blur**2 * (_SHIFT_NOISE**2 + (_SHIFT_SHARE * own_shifts) ** 2) + sight.noise[:, None].astype("f4") ** 2

    inside = (sight.borders @ (blobs - sight.cameras[:, None])[:-1].swapaxes(1, 2)).min(1) > 0
    expected = flesh.areas * _uncovered(places, depths[0], radii) * inside
    expected /= expected.sum(1, keepdims=True) + 1e-9
    means, precisions = np.dstack([places, shifts]), 1 / np.dstack([widths, widths, doubts, doubts])
    seen = np.dstack([sight.places, sight.shifts])
    peaks = np.log((expected + 1e-9) / (_STRAY * 4 * np.pi**2 * widths * doubts))
    factors = np.dstack([-precisions / 2, precisions * means, peaks - (precisions * means**2).sum(-1) / 2])
    claims = np.dstack([seen**2, seen, np.ones_like(sight.weights)]) @ factors.swapaxes(1, 2)
    claims = np.exp(claims.clip(-30, out=claims), out=claims)
    totals = 1 + claims @ np.ones(claims.shape[-1], "f4")
    claims /= totals[..., None]
    sums = claims.swapaxes(1, 2) @ (np.dstack([seen, np.ones_like(totals)]) * sight.weights[..., None])
    counts = sums[..., -1]
    misses = (sums[..., :-1] - counts[..., None] * means) / (counts[..., None] + 1e-6)
    return Match(claims, expected, counts, misses, precisions, (sight.weights * np.log(totals)).sum(1))


def _uncovered(places: np.ndarray, depths: np.ndarray, radii: np.ndarray) -> np.ndarray:
    squares = (places**2).sum(-1)
    apart = squares[:, :, None] + squares[:, None] - 2 * places @ places.swapaxes(1, 2)
    covering = (1 - apart / (1.2 * radii[:, None]) ** 2).clip(0) * (depths[:, :, None] > depths[:, None] + 0.04)
    return np.exp(-_OPACITY * covering.sum(-1)) + np.float32(0.03)
