"""Which way is up, and how long the lens is, from a person's motion and the scenery's edges.

Four cues meet: the way up that the lift sees in the body; planted feet, which share a floor; the body's travel,
which must match its change of size; and edges that are nearly upright, which mostly are upright.
"""

import numpy as np

from ..evidence import RATE, Evidence
from ..geometry import looking, rotate, unit
from ..solve.support import footprints
from .model import Camera
from .scenery import Scenery

_UP_DOUBT, _EDGE_DOUBT = np.radians(2.5), np.radians(0.5)
_FOOTPRINT_DOUBT = 0.02  # body heights
_STRIDE = RATE // 2  # samples over which travel is compared
_MOST_FOOTPRINTS, _MOST_STRIDES, _MOST_EDGES = 16, 12, 20  # more than these add no certainty, as errors repeat


def calibrate(
    evidence: Evidence, camera: Camera, fps: float, scenery: Scenery, lens_doubt: float, fixed_place: bool
) -> tuple[np.ndarray, float]:
    """The way up in the axes of `camera`'s world, and the factor on its focal length.

    `lens_doubt` is the spread of that factor's logarithm before any cue is heard.
    """
    turns = camera.turns_at(evidence.times * fps)
    aim = rotate(turns, evidence.rays[:, 0])
    from_root = evidence.from_camera() - evidence.from_camera()[:, :1]
    samples, soles = footprints(evidence)
    starts = np.concatenate([np.arange(span.start, span.stop - _STRIDE, _STRIDE // 2) for span in evidence.stretches()])
    edge_turns = camera.turns_at(scenery.edge_times * fps)
    edge_rays = camera.rays(scenery.edges, scenery.edge_times * fps) @ edge_turns.swapaxes(1, 2)
    edge_weights = np.linalg.norm(edge_rays[:, 0] - edge_rays[:, 1], axis=1).clip(max=0.15) / 0.15

    def misses(unknowns: np.ndarray) -> list[np.ndarray]:
        """Each cue's, in units of its doubt."""
        up, zoom = unit(np.append(unknowns[:2], 1)), np.exp(unknowns[2])
        new_aim = unit(aim * [1, 1, zoom])
        downward = np.array([0, -1.0, 0])
        swing = turns.swapaxes(1, 2) @ looking(new_aim, downward).swapaxes(1, 2) @ looking(aim, downward) @ turns
        farther = zoom * (aim[:, 2] / new_aim[:, 2]) ** 1.3
        root = rotate(swing, evidence.rays[:, 0]) * (evidence.distance * farther)[:, None]
        heights = (root[samples] + rotate(swing[samples], from_root[samples, soles])) @ up
        walked = np.cumsum(rotate(swing, evidence.velocity), 0) / RATE
        stride, seen = (path[starts + _STRIDE] - path[starts] for path in (walked, root))
        stride_doubt = 0.02 + 0.01 * evidence.distance[starts] + 0.1 * np.linalg.norm(stride, axis=1)
        ends = unit(edge_rays * [1, 1, zoom]) @ edge_turns
        lean = unit(np.cross(ends[:, 0], ends[:, 1])) @ up / np.linalg.norm(np.cross(ends[:, 0], up), axis=1)
        return [
            (unit(rotate(swing, evidence.up).T @ (evidence.seen**2 + 1e-6)) - up)[:, None] / _UP_DOUBT,
            unknowns[None, 2:3] / lens_doubt,
            (heights - unknowns[3])[:, None] / _FOOTPRINT_DOUBT,
            (seen - stride) / stride_doubt[:, None],
            lean[:, None] / _EDGE_DOUBT,
        ]

    up = unit(evidence.up.mean(0))
    floor = np.median(evidence.from_camera()[samples, soles] @ up) if len(samples) else 0
    unknowns = np.array([*up[:2] / max(up[2], 0.3), 0, floor])
    # Edges join late, and their net is drawn in slowly, so that they settle on the upright nearest to the body's.
    for net in (0, 0, 0, 8, 6, 4, 3, 2, 1.5, 1.5, 1.5):
        current = misses(unknowns)
        weights = [
            np.ones(3),
            np.ones(1),
            fixed_place * _at_most(_inliers(current[2], 1.5), _MOST_FOOTPRINTS),
            fixed_place * _at_most(_inliers(current[3], 2) / 2, _MOST_STRIDES),
            _at_most(edge_weights * _inliers(current[4], net), _MOST_EDGES) / net**2 if net else 0 * edge_weights,
        ]

        def stacked(parts: list[np.ndarray], weights: list[np.ndarray] = weights) -> np.ndarray:
            return np.concatenate([(part * np.sqrt(weight)[:, None]).ravel() for part, weight in zip(parts, weights)])

        slopes = np.array([stacked(misses(unknowns + nudge)) - stacked(current) for nudge in 1e-5 * np.eye(4)]) / 1e-5
        unknowns -= np.linalg.lstsq(slopes.T, stacked(current), rcond=None)[0].clip(-0.3, 0.3)
    return unit(np.append(unknowns[:2], 1)), float(np.exp(unknowns[2]))


def _inliers(misses: np.ndarray, net: float) -> np.ndarray:
    return (1 + (misses**2).sum(1) / (2 * net**2)) ** -2


def _at_most(weights: np.ndarray, total: float) -> np.ndarray:
    return weights * total / max(weights.sum(), total)
