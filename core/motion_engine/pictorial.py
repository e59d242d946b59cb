"""2D pose in the plane of travel, by pictorial structures and dynamic programming (chapter 4).

Points of that plane are complex numbers, Y + iZ, so that turning a limb is a product.
"""

import numpy as np

from ..base.signals import smooth
from ..model.gait_model import at_phase
from .likelihood import onto_plane_of_travel
from .maps import distance_transform, gather_clues
from .scene import Course, FeatureView

_CELL, _HALF_SIDE = 0.012, 6  # each joint's grid is centred where it is expected: body heights, and cells
_TURNS = np.linspace(-0.36, 0.36, 9)  # radians from a limb's expected angle
_FINE_TURNS = np.linspace(-0.36, 0.36, 37)
_LOOSENESS = 0.7  # a factor on the model's spreads
_ROOT_SPREAD = 0.012
_ALPHA = 0.1  # of eq. 4.16: how much the single frames count against the model's change of angle


def search_plane(sight: FeatureView, course: Course) -> tuple[Course, np.ndarray]:
    """The course, and the joints (samples, joints, 3) on its treadmill."""
    own, parents, lifted = course.own_joints(), course.model.figure.parents, onto_plane_of_travel(sight, course)
    links = (own - own[:, parents])[..., 1:] @ [1, 1j]
    ticks = _CELL * np.arange(-_HALF_SIDE, _HALF_SIDE + 1)
    cells = np.stack(np.meshgrid(ticks, ticks, indexing="ij"), -1).reshape(-1, 2)
    clues = gather_clues(sight, course, lifted, lifted.places, own[:-1, :, 1:])
    maps = distance_transform(clues, cells[None]).reshape(*clues.costs.shape[:2], len(ticks), len(ticks))

    spreads = _LOOSENESS * np.linalg.norm(at_phase(course.model.link_spreads, course.phases[:-1])[..., 1:], axis=-1)
    kappas = (abs(links[:-1]) / (spreads + 1e-3))[..., None] ** 2 + 1
    ends = links[:-1, :, None] * (np.exp(1j * _TURNS) - 1) / _CELL
    moves = np.rint(np.stack([ends.real, ends.imag], -1)).astype(int)
    root_costs, choices = best_placements(maps, parents, moves, kappas * (1 - np.cos(_TURNS)))  # eq. 4.11

    root_costs = root_costs.reshape(len(maps), -1) + (cells**2).sum(1) / (2 * _ROOT_SPREAD**2)
    chances = np.exp(root_costs.min(1, keepdims=True) - root_costs)
    root = smooth(chances @ cells / chances.sum(1, keepdims=True), 2)  # the expectation, low-pass filtered
    turns = _TURNS[trace_back(np.rint(root / _CELL).astype(int) + _HALF_SIDE, parents, moves, choices)]
    turns = smooth(coherent(turns, _FINE_TURNS, _ALPHA), 1)

    links = links * np.exp(1j * np.r_[turns, turns[-1:]])
    own[:, 0, 1:] += np.r_[root, root[-1:]]
    for joint, parent in enumerate(parents[1:], 1):
        own[:, joint, 1:] = own[:, parent, 1:] + np.c_[links[:, joint].real, links[:, joint].imag]
    return course, own


def best_placements(
    maps: np.ndarray, parents: np.ndarray, moves: np.ndarray, deformations: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Eqs. 4.6 to 4.10: the least cost for each of the root's cells, and each joint's best option for its parent's.

    `maps` are costs (steps, joints, side, side). An option puts a joint `moves` (steps, joints, options, 2) cells from
    its parent's cell, at the cost of `deformations` (steps, joints, options).
    """
    totals, choices, side = maps.copy(), np.zeros(maps.shape, np.uint8), maps.shape[-1]
    margin, steps = abs(moves).max(), np.arange(len(maps))[:, None]
    for joint in range(len(parents) - 1, 0, -1):
        padded = np.pad(totals[:, joint], [(0, 0), (margin, margin), (margin, margin)], constant_values=np.inf)
        shifted = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (1, 2))  # type: ignore[call-overload]
        options = shifted[steps, margin + moves[:, joint, :, 0], margin + moves[:, joint, :, 1]]
        options += deformations[:, joint, :, None, None]
        choices[:, joint] = options.argmin(1)
        totals[:, parents[joint]] += options.min(1)
    return totals[:, 0], choices


def trace_back(root: np.ndarray, parents: np.ndarray, moves: np.ndarray, choices: np.ndarray) -> np.ndarray:
    """Each joint's option (steps, joints), given the root's cell (steps, 2)."""
    steps, cells, options = np.arange(len(root)), [root], np.zeros(choices.shape[:2], int)
    for joint, parent in enumerate(parents[1:], 1):
        options[:, joint] = choices[steps, joint, cells[parent][:, 0], cells[parent][:, 1]]
        cells.append(cells[parent] + moves[steps, joint, options[:, joint]])
    return options


def coherent(seen: np.ndarray, states: np.ndarray, alpha: float) -> np.ndarray:
    """Section 4.5: angles (steps, joints) that stay near those seen, and change as the model's do.

    All are measured from the model's own angle at each phase, so the change to expect is none.
    """
    observed = alpha * (1 - np.cos(seen[..., None] - states))  # eq. 4.16
    changes = 1 - np.cos(states[:, None] - states)  # eq. 4.15
    best, sources = observed[0], []
    for costs in observed[1:]:
        options = best[:, None] + changes
        sources.append(options.argmin(-1))
        best = options.min(-1) + costs
    path = [best.argmin(-1)]
    for source in reversed(sources):
        path.append(source[np.arange(len(source)), path[-1]])
    return states[np.array(path[::-1])]
