"""3D pose from probability volumes, with the path estimated again in turn, coarse to fine (sections 5.4 and 5.5.3)."""

from dataclasses import replace

import numpy as np

from ..base.signals import smooth
from ..model.evidence import RATE
from ..model.gait_model import at_phase
from .likelihood import onto_plane_of_travel
from .maps import distance_transform, find_candidates
from .scene import FeatureView, GaitFit, per_sample

_HALF_SIZE = np.array([0.04, 0.06, 0.03])  # of each joint's volume, in body heights
_GRIDS = (3, 5, 3), (5, 7, 5)  # cells along X, Y and Z, in each round
_GAMMA = 0.4  # of eq. 5.15
_LINK_SIGMA_FACTOR = 0.7  # on the model's, as the walker's style is known by now
_MIN_LINK_SIGMA = 0.002  # body heights
_ROOT_SIGMAS = np.array([0.01, 0.01, 0.004])  # body heights
_PATH_SMOOTHING_STEPS = RATE / 4
_JOINT_SMOOTHING_STEPS = 1
_MIN_LOG_GAUSSIAN = -20


def search_volumes(view: FeatureView, fit: GaitFit) -> tuple[GaitFit, np.ndarray]:
    """The fit with a better path, and better joints (samples, joints, 3) on its treadmill."""
    joints = fit.own_joints()
    for grid in _GRIDS:
        offsets = _search(view, fit, joints, grid)
        path_offsets = smooth(offsets[:, :1], _PATH_SMOOTHING_STEPS) * [1, 1, 0]
        fit = replace(fit, path=fit.in_the_world(path_offsets)[:, 0, :2])
    return fit, joints + smooth(offsets - path_offsets, _JOINT_SMOOTHING_STEPS)


def _search(view: FeatureView, fit: GaitFit, joints: np.ndarray, grid: tuple[int, int, int]) -> np.ndarray:
    """(samples, joints, 3): from the joints on the treadmill to where the features put them."""
    ticks = [np.linspace(-half, half, count, dtype="f4") for half, count in zip(_HALF_SIZE, grid)]
    cells = np.stack(np.meshgrid(*ticks, indexing="ij"), -1).reshape(-1, 3)
    (expected, _), (depths, _) = view.project(fit.in_the_world(joints))
    candidates = find_candidates(view, fit, onto_plane_of_travel(view, fit), view.positions, expected)
    # A feature is a ray through the volume, so a cell's distance from it is their distance in the view.
    into_view = view.rotations[:, :2] @ fit.rotations()[:-1] / (depths[:, 0] * view.sizes)[:, None, None]
    costs = distance_transform(candidates, cells @ into_view.swapaxes(1, 2))
    volumes = np.exp(_GAMMA * (costs.min(-1, keepdims=True) - costs)).reshape(*costs.shape[:2], *grid)
    sigmas = _LINK_SIGMA_FACTOR * at_phase(fit.model.link_sigmas, fit.phases[:-1]) + _MIN_LINK_SIGMA
    sigmas[:, 0] = _ROOT_SIGMAS
    return per_sample(expected_offsets(volumes, fit.model.figure.parents, sigmas.astype("f4"), ticks))


def expected_offsets(
    volumes: np.ndarray, parents: np.ndarray, sigmas: np.ndarray, ticks: list[np.ndarray]
) -> np.ndarray:
    """(steps, joints, 3): the root's expectation, then each joint's given its parent's (eqs. 5.12 and 5.13).

    `volumes` (steps, joints, x, y, z) are likelihoods, whose cells lie at `ticks` along each axis. `sigmas`
    (steps, joints, 3) are of a joint's offset from its parent's.
    """
    beliefs = pass_messages(volumes, parents, sigmas, ticks)
    offsets = np.zeros((*volumes.shape[:2], 3), "f4")
    for joint, parent in enumerate(parents):
        centre = offsets[:, parent] if parent >= 0 else np.zeros_like(offsets[:, 0])
        x, y, z = (_gaussian(ticks[axis] - centre[:, axis, None], sigmas[:, joint, axis, None]) for axis in range(3))
        posterior = beliefs[:, joint] * x[:, :, None, None] * y[:, None, :, None] * z[:, None, None] + 1e-30
        for axis, other_axes in enumerate(((2, 3), (1, 3), (1, 2))):
            offsets[:, joint, axis] = posterior.sum(other_axes) @ ticks[axis] / posterior.sum((1, 2, 3))
    return offsets


def pass_messages(volumes: np.ndarray, parents: np.ndarray, sigmas: np.ndarray, ticks: list[np.ndarray]) -> np.ndarray:
    """Each joint's volume (steps, joints, x, y, z) times its children's messages, which are convolutions (eq. 5.14)."""
    beliefs = volumes.copy()
    for joint in range(len(parents) - 1, 0, -1):
        message = beliefs[:, joint]
        for axis, along in enumerate(ticks):
            kernel = _gaussian(along[:, None] - along, sigmas[:, joint, axis, None, None])
            flat = message.reshape(len(message), len(along), -1).swapaxes(1, 2)
            message = flat @ (kernel / kernel.sum(1, keepdims=True))  # this axis ends up last
        message = message.reshape(volumes[:, joint].shape)
        beliefs[:, parents[joint]] *= message / message.max((1, 2, 3), keepdims=True)
    return beliefs


def _gaussian(offsets: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """Scaled so that its largest value along the last axis is 1."""
    costs = (offsets / sigma) ** 2 / 2
    return np.exp((costs.min(-1, keepdims=True) - costs).clip(_MIN_LOG_GAUSSIAN))
