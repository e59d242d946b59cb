"""3D pose from probability volumes, with the path estimated again in turn, coarse to fine (sections 5.4 and 5.5.3)."""

from dataclasses import replace

import numpy as np

from ..base.signals import smooth
from ..model.evidence import RATE
from ..model.gait_model import at_phase
from .likelihood import onto_plane_of_travel
from .maps import distance_transform, gather_clues
from .scene import Course, FeatureView

_HALF_SIZE = np.array([0.04, 0.06, 0.03])  # of each joint's volume, in body heights
_GRIDS = (3, 5, 3), (5, 7, 5)
_CONTRAST = 0.4  # gamma of eq. 5.15
_LOOSENESS, _ROOT_SPREAD = 0.7, np.array([0.01, 0.01, 0.004])  # a factor on the links' spreads; body heights


def search_volumes(sight: FeatureView, course: Course) -> tuple[Course, np.ndarray]:
    """The course with a better path, and the joints (samples, joints, 3) on its treadmill."""
    own = course.own_joints()
    for grid in _GRIDS:
        moves = _search(sight, course, own, grid)
        drift = smooth(moves[:, :1], RATE / 4) * [1, 1, 0]
        course = replace(course, places=course.in_the_world(drift)[:, 0, :2])
    return course, own + smooth(moves - drift, 1)


def _search(sight: FeatureView, course: Course, own: np.ndarray, grid: tuple[int, int, int]) -> np.ndarray:
    ticks = [np.linspace(-half, half, count, dtype="f4") for half, count in zip(_HALF_SIZE, grid)]
    cells = np.stack(np.meshgrid(*ticks, indexing="ij"), -1).reshape(-1, 3)
    (expected, _), (depths, _) = sight.project(course.in_the_world(own))
    clues = gather_clues(sight, course, onto_plane_of_travel(sight, course), sight.places, expected)
    # A feature is a ray through the volume, so a cell's distance from it is their distance in the view.
    into_view = sight.turns[:, :2] @ course.turns()[:-1] / (depths[:, 0] * sight.sizes)[:, None, None]
    costs = distance_transform(clues, cells @ into_view.swapaxes(1, 2))
    volumes = np.exp(_CONTRAST * (costs.min(-1, keepdims=True) - costs)).reshape(*costs.shape[:2], *grid)
    spreads = _LOOSENESS * at_phase(course.model.link_spreads, course.phases[:-1]) + 0.002
    spreads[:, 0] = _ROOT_SPREAD
    moves = expected_places(volumes, course.model.figure.parents, spreads.astype("f4"), ticks)
    return np.r_[moves, moves[-1:]]


def expected_places(
    volumes: np.ndarray, parents: np.ndarray, spreads: np.ndarray, ticks: list[np.ndarray]
) -> np.ndarray:
    """(steps, joints, 3): the root's expectation, then each joint's given its parent's (eqs. 5.12 and 5.13)."""
    beliefs, places = pass_messages(volumes, parents, spreads, ticks), np.zeros((*volumes.shape[:2], 3), "f4")
    for joint, parent in enumerate(parents):
        centre = places[:, parent] * (parent >= 0)
        x, y, z = (_gaussian(ticks[axis] - centre[:, axis, None], spreads[:, joint, axis, None]) for axis in range(3))
        chances = beliefs[:, joint] * x[:, :, None, None] * y[:, None, :, None] * z[:, None, None] + 1e-30
        for axis, others in enumerate(((2, 3), (1, 3), (1, 2))):
            places[:, joint, axis] = chances.sum(others) @ ticks[axis] / chances.sum((1, 2, 3))
    return places


def pass_messages(volumes: np.ndarray, parents: np.ndarray, spreads: np.ndarray, ticks: list[np.ndarray]) -> np.ndarray:
    """Each joint's volume (steps, joints, x, y, z) times its children's messages, which are convolutions (eq. 5.14)."""
    beliefs = volumes.copy()
    for joint in range(len(parents) - 1, 0, -1):
        message = beliefs[:, joint]
        for axis, along in enumerate(ticks):
            kernel = _gaussian(along[:, None] - along, spreads[:, joint, axis, None, None])
            flat = message.reshape(len(message), len(along), -1).swapaxes(1, 2)
            message = flat @ (kernel / kernel.sum(1, keepdims=True))  # this axis ends up last
        message = message.reshape(volumes[:, joint].shape)
        beliefs[:, parents[joint]] *= message / message.max((1, 2, 3), keepdims=True)
    return beliefs


def _gaussian(offsets: np.ndarray, spread: np.ndarray) -> np.ndarray:
    costs = (offsets / spread) ** 2 / 2
    return np.exp((costs.min(-1, keepdims=True) - costs).clip(-20))
