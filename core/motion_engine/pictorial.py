"""2D pose in the plane of travel, by pictorial structures and dynamic programming (chapter 4).

Points of that plane are complex numbers, Y + iZ, so that turning a limb is a product. A *link* leads from a
joint's parent to the joint.
"""

import numpy as np

from ..base.signals import smooth
from ..model.gait_model import at_phase
from .likelihood import onto_plane_of_travel
from .maps import distance_transform, find_candidates
from .scene import FeatureView, GaitFit, per_sample

_CELL = 0.012  # body heights; each joint's grid is centred where it is expected
_HALF_SIDE = 6  # cells
_ANGLES = np.linspace(-0.36, 0.36, 9)  # radians from a link's expected angle
_FINE_ANGLES = np.linspace(-0.36, 0.36, 37)
_LINK_SIGMA_FACTOR = 0.7  # on the model's, as the walker's style is known by now
_MIN_LINK_SIGMA = 1e-3  # body heights
_ROOT_SIGMA = 0.012  # body heights
_ALPHA = 0.1  # of eq. 4.16: how much the single frames count against the model's change of angle
_ROOT_SMOOTHING_STEPS = 2
_ANGLE_SMOOTHING_STEPS = 1


def search_plane(view: FeatureView, fit: GaitFit) -> tuple[GaitFit, np.ndarray]:
    """The same fit, and better joints (samples, joints, 3) on its treadmill."""
    joints = fit.own_joints()
    parents = fit.model.figure.parents
    links = (joints - joints[:, parents])[..., 1:] @ [1, 1j]
    ticks = _CELL * np.arange(-_HALF_SIDE, _HALF_SIDE + 1)
    cells = np.stack(np.meshgrid(ticks, ticks, indexing="ij"), -1).reshape(-1, 2)
    planar = onto_plane_of_travel(view, fit)
    candidates = find_candidates(view, fit, planar, planar.positions, joints[:-1, :, 1:])
    maps = distance_transform(candidates, cells[None]).reshape(*candidates.costs.shape[:2], len(ticks), len(ticks))
    moves, deformations = _link_options(fit, links[:-1])
    root_costs, choices = best_placements(maps, parents, moves, deformations)

    root_costs = root_costs.reshape(len(maps), -1) + (cells**2).sum(1) / (2 * _ROOT_SIGMA**2)
    posterior = np.exp(root_costs.min(1, keepdims=True) - root_costs)
    root_offsets = smooth(posterior @ cells / posterior.sum(1, keepdims=True), _ROOT_SMOOTHING_STEPS)
    root_cells = np.rint(root_offsets / _CELL).astype(int) + _HALF_SIDE
    angles = _ANGLES[trace_back(root_cells, parents, moves, choices)]
    angles = smooth(coherent(angles, _FINE_ANGLES, _ALPHA), _ANGLE_SMOOTHING_STEPS)

    links = links * np.exp(1j * per_sample(angles))
    joints[:, 0, 1:] += per_sample(root_offsets)
    for joint, parent in enumerate(parents[1:], 1):
        joints[:, joint, 1:] = joints[:, parent, 1:] + np.c_[links[:, joint].real, links[:, joint].imag]
    return fit, joints


def _link_options(fit: GaitFit, links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For links (steps, joints) at each of `_ANGLES`: the `moves` and `deformations` of `best_placements`."""
    displacements = links[:, :, None] * (np.exp(1j * _ANGLES) - 1) / _CELL
    moves = np.rint(np.stack([displacements.real, displacements.imag], -1)).astype(int)
    sigmas = _LINK_SIGMA_FACTOR * np.linalg.norm(at_phase(fit.model.link_sigmas, fit.phases[:-1])[..., 1:], axis=-1)
    kappas = (abs(links) / (sigmas + _MIN_LINK_SIGMA))[..., None] ** 2 + 1
    return moves, kappas * (1 - np.cos(_ANGLES))  # von Mises, eq. 4.11


def best_placements(
    maps: np.ndarray, parents: np.ndarray, moves: np.ndarray, deformations: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Eqs. 4.6 to 4.10: the least cost for each of the root's cells, and each joint's best option for its parent's.

    `maps` are costs (steps, joints, side, side). An option puts a joint `moves` (steps, joints, options, 2) cells from
    its parent's cell, at the cost of `deformations` (steps, joints, options).
    """
    totals = maps.copy()
    choices = np.zeros(maps.shape, np.uint8)
    side = maps.shape[-1]
    margin = abs(moves).max()
    steps = np.arange(len(maps))[:, None]
    for joint in range(len(parents) - 1, 0, -1):
        padded = np.pad(totals[:, joint], [(0, 0), (margin, margin), (margin, margin)], constant_values=np.inf)
        shifted = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (1, 2))  # type: ignore[call-overload]
        options = shifted[steps, margin + moves[:, joint, :, 0], margin + moves[:, joint, :, 1]]
        options += deformations[:, joint, :, None, None]
        choices[:, joint] = options.argmin(1)
        totals[:, parents[joint]] += options.min(1)
    return totals[:, 0], choices


def trace_back(root: np.ndarray, parents: np.ndarray, moves: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """Each joint's option (steps, joints), given the root's cell (steps, 2) and what `best_placements` chose."""
    steps = np.arange(len(root))
    cells = [root]
    options = np.zeros(choices.shape[:2], int)
    for joint, parent in enumerate(parents[1:], 1):
        options[:, joint] = choices[steps, joint, cells[parent][:, 0], cells[parent][:, 1]]
        cells.append(cells[parent] + moves[steps, joint, options[:, joint]])
    return options


def coherent(measured: np.ndarray, states: np.ndarray, alpha: float) -> np.ndarray:
    """Section 4.5: angles (steps, joints) out of `states` that stay near those measured, and change as the model's.

    All count from the model's own angle at each phase, so the change to expect is none.
    """
    observed = alpha * (1 - np.cos(measured[..., None] - states))  # eq. 4.16
    changes = 1 - np.cos(states[:, None] - states)  # eq. 4.15
    best = observed[0]
    sources = []
    for costs in observed[1:]:
        options = best[:, None] + changes
        sources.append(options.argmin(-1))
        best = options.min(-1) + costs
    path = [best.argmin(-1)]
    for source in reversed(sources):
        path.append(source[np.arange(len(source)), path[-1]])
    return states[np.array(path[::-1])]
