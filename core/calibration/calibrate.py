"""Which way is up, and how long the lens is, from a person's motion and the scenery's edges.

Four cues meet: the way up that the lift sees in the body; planted feet, which share a floor; the body's travel,
which must match its change of size; and the edges.
"""

import numpy as np

from ..base.geometry import looking, rotate, unit
from ..base.signals import smooth
from ..model.camera import Camera
from ..model.evidence import RATE, Evidence
from ..model.scenery import Scenery
from ..solve.support import footprints
from . import edges

_UP_DOUBT = np.radians(4)
_FOOTPRINT_DOUBT = 0.02  # body heights
_SPREAD = 0.2  # body heights
_CLIMBING = 0.06  # body heights a second
_STRIDE = RATE // 2  # samples over which travel is compared
_MOST_FOOTPRINTS, _MOST_STRIDES, _MOST_EDGES = 16, 12, 20  # more than these add no certainty, as errors repeat
_STEPS = 8


def calibrate(
    evidence: Evidence, camera: Camera, fps: float, scenery: Scenery, lens_doubt: float, fixed_place: bool
) -> tuple[np.ndarray, float]:
    """The way up in the axes of `camera`'s world, and the factor on its focal length.

    `lens_doubt` is the spread of that factor's logarithm before any cue is heard.
    """
    turns = camera.rotations_at(evidence.times * fps)
    aim = rotate(turns, evidence.rays.directions[:, 0])
    old_view = looking(evidence.rays.directions[:, 0])
    samples, soles = footprints(evidence)
    points = evidence.from_camera()
    prints = points[samples, soles] - points[samples, 0]
    starts = np.concatenate([np.arange(span.start, span.stop - _STRIDE, _STRIDE // 2) for span in evidence.stretches()])
    climbing = abs(smooth((evidence.velocity * evidence.up).sum(1), RATE / 2))[samples] > _CLIMBING
    # Footprints tell the floor's tilt only as far as they are spread over it.
    spread = float(np.linalg.norm(points[samples, 0].std(0))) if len(samples) else 0
    worth = min(0.1 + (spread / _SPREAD) ** 2, _MOST_FOOTPRINTS)
    trust = evidence.visible**2 + 1e-6

    lines = edges.Edges(scenery, camera, fps)
    first_up = lines.upright_near(unit(trust @ evidence.up), _UP_DOUBT)
    lens, lens_doubt = lines.lens(first_up, lens_doubt)

    def misses(unknowns: np.ndarray) -> list[np.ndarray]:
        """Each cue's, in units of its doubt. Another lens swings each sample's view, and moves the body along it."""
        up, zoom = unit(np.append(unknowns[:2], 1)), np.exp(unknowns[2])
        new_aim = unit(aim * [1, 1, zoom])
        swing = looking(rotate(turns.swapaxes(1, 2), new_aim)).swapaxes(1, 2) @ old_view
        distance = evidence.rays.distance * zoom * (aim[:, 2] / new_aim[:, 2]) ** 1.3
        root = rotate(swing, evidence.rays.directions[:, 0]) * distance[:, None]
        heights = (root[samples] + rotate(swing[samples], prints)) @ up
        walked = np.cumsum(rotate(swing, evidence.velocity), 0) / RATE
        stride, seen = (path[starts + _STRIDE] - path[starts] for path in (walked, root))
        stride_doubt = 0.02 * distance[starts] + 0.1 * np.linalg.norm(stride, axis=1)
        return [
            (unit(trust @ rotate(swing, evidence.up)) - up)[:, None] / _UP_DOUBT,
            (unknowns[None, 2:3] - lens) / lens_doubt,
            (heights - unknowns[3])[:, None] / _FOOTPRINT_DOUBT,
            (seen - stride) / stride_doubt[:, None],
            lines.lean(up, zoom)[:, None] / edges.DOUBT,
        ]

    unknowns = np.array([*first_up[:2] * [1, np.exp(lens)] / max(first_up[2], 0.3), lens, 0])
    unknowns[3] = np.median(misses(unknowns)[2]) * _FOOTPRINT_DOUBT if len(samples) else 0
    for _ in range(_STEPS):
        current = misses(unknowns)
        weights = [
            np.ones(3),
            np.ones(1),
            fixed_place * _at_most(~climbing * _inliers(current[2]) / 2, worth),
            fixed_place * _at_most(_inliers(current[3]) / 2, _MOST_STRIDES),
            _at_most(lines.weights * _inliers(current[4]), _MOST_EDGES),
        ]
        here = _stacked(current, weights)
        slopes = np.array([_stacked(misses(unknowns + nudge), weights) - here for nudge in 1e-5 * np.eye(4)]) / 1e-5
        unknowns -= np.linalg.lstsq(slopes.T, here, rcond=None)[0].clip(-0.3, 0.3)
    return unit(np.append(unknowns[:2], 1)), float(np.exp(unknowns[2]))


def _stacked(misses: list[np.ndarray], weights: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([(miss * np.sqrt(weight)[:, None]).ravel() for miss, weight in zip(misses, weights)])


def _inliers(misses: np.ndarray) -> np.ndarray:
    return (1 + (misses**2).sum(1) / 6) ** -2


def _at_most(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * total / max(weights.sum(), total)
