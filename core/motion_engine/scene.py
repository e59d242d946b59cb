"""What the engine works on: features in a view that follows the walker, and a gait model that is fitted to them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy
from scipy.spatial.transform import Rotation

from ..base.geometry import facing, looking, unit
from ..base.signals import change, smooth
from ..model.anatomy import GRAVITY
from ..model.camera import Camera
from ..model.evidence import RATE
from ..model.features import Features
from ..model.gait_model import PHASES, GaitModel, cyclic
from ..model.humanoid import DEFAULT_HEIGHT

_GRAVITY = round(GRAVITY / DEFAULT_HEIGHT, 1)  # body heights a second squared, as exactly as a height is known
_MAX_LEAN = 0.3  # radians
_LEAN_SMOOTHING_STEPS = RATE / 2
_AIM_SMOOTHING_STEPS = 2
_ZOOM_SMOOTHING_STEPS = 8
_MIN_DEPTH = 0.2  # body heights
_MIN_RAY_COSINE = 0.05  # to the view's axis
_BOX_MARGIN = 0.3  # around the walker's box, within which features count
_CROWD_RADIUS = 0.05  # within which features share their weight
_RESTING_WEIGHT = 0.3  # of a feature that has moved, and now rests


@dataclass(frozen=True)
class FeatureView:
    """A virtual camera at the real one's position. It is level, aims at the walker, and shows them about 1 tall."""

    camera_positions: np.ndarray  # (samples, 3)
    rotations: np.ndarray  # (steps, 3, 3) from the world into the view
    sizes: np.ndarray  # (steps,) the tangent of the angle that is 1 in the view
    frustum: np.ndarray  # (steps, 4, 3) inward normals of the planes through the real picture's edges
    ends: np.ndarray  # (steps, 2, 3) rays to the walker's top and bottom
    positions: np.ndarray  # (steps, slots, 2) of the features in the view
    shifts: np.ndarray  # (steps, slots, 2)
    weights: np.ndarray  # (steps, slots) 0 for an empty slot or a feature far from the walker
    continued: np.ndarray  # (steps, slots) it is the feature of the step before
    shift_sigmas: np.ndarray  # (steps,) the tracker's noise

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points (samples, n, 3) at both ends of each step: positions (2, steps, n, 2) and depths (2, steps, n)."""
        from_camera = points - self.camera_positions[:, None]
        local = np.stack([from_camera[:-1], from_camera[1:]]) @ self.rotations.swapaxes(1, 2)
        depths = local[..., 2].clip(_MIN_DEPTH)
        return local[..., :2] / (depths * self.sizes[:, None])[..., None], depths

    def in_picture(self, points: np.ndarray) -> np.ndarray:
        """(steps, n): whether the real picture shows points (samples, n, 3) at the start of each step."""
        from_camera = points - self.camera_positions[:, None]
        return (self.frustum @ from_camera[:-1].swapaxes(1, 2)).min(1) > 0


@dataclass(frozen=True)
class GaitFit:
    """Where a walker goes, and in what manner."""

    model: GaitModel
    path: np.ndarray  # (samples, 2) on the ground
    headings: np.ndarray  # (samples,) radians from facing -Y
    phases: np.ndarray  # (samples,) in cycles, counting on
    swings: np.ndarray  # (samples,) the factor on the limbs' motion and the stride
    style: np.ndarray  # (styles,) how much of each of the model's styles
    floor: float  # its z in the camera's world
    travels: bool  # the strides carry the walker through that world, as they do not on a treadmill

    @property
    def mode_weights(self) -> np.ndarray:
        """(1 + styles,) on the model's mean and on each of its styles."""
        return np.r_[1, self.style]

    @property
    def stride(self) -> float:
        return float(self.model.strides @ self.mode_weights)

    def origins(self) -> np.ndarray:
        """(samples, 3) of the treadmill in the world."""
        return np.c_[self.path, np.full(len(self.path), self.floor)]

    def rotations(self) -> np.ndarray:
        """(samples, 3, 3) from the treadmill into the world: facing along the path, and leaning into its bends."""
        speeds = self.swings * self.stride * change(self.phases) if self.travels else np.zeros(len(self.phases))
        accelerations = smooth(speeds * change(self.headings), _LEAN_SMOOTHING_STEPS) * RATE**2  # centripetal
        leans = (accelerations / _GRAVITY).clip(-_MAX_LEAN, _MAX_LEAN)
        return facing(self.headings) @ Rotation.from_rotvec(np.outer(leans, [0, 1, 0])).as_matrix()

    def own_joints(self, phases: np.ndarray | None = None) -> np.ndarray:
        """(samples, joints, 3) on the treadmill, at its own phases or at these (samples,)."""
        cycle = np.tensordot(self.model.poses, self.mode_weights, (1, 0))
        moving = np.tensordot(spline_weights(self.phases if phases is None else phases), cycle, 1)
        still = np.tensordot(self.mode_weights, self.model.still, 1)
        return still + self.swings[:, None, None] * (moving - still)

    def in_the_world(self, points: np.ndarray) -> np.ndarray:
        """Points (samples, n, 3) of the treadmill."""
        return points @ self.rotations().swapaxes(1, 2) + self.origins()[:, None]

    def world_joints(self) -> np.ndarray:
        """(samples, joints, 3)"""
        return self.in_the_world(self.own_joints())


def feature_view(
    features: Features, ends: np.ndarray, camera: Camera, fps: float, height: float, aspect: float
) -> FeatureView:
    """`ends` (steps, 2, 2) and `aspect` are as in `follow_walker`. `height` is the walker's in the camera's world."""
    frames = features.times * fps
    end_rays = camera.rays(ends, frames[:, 0])
    rotations = looking(smooth(end_rays.mean(1), _AIM_SMOOTHING_STEPS))
    sizes = smooth(np.linalg.norm(end_rays[:, 0] - end_rays[:, 1], axis=1), _ZOOM_SMOOTHING_STEPS) + 1e-4

    pixels = np.nan_to_num(features.pixels)
    rays = np.stack([camera.rays(pixels[:, :, end], frames[:, end]) for end in (0, 1)]) @ rotations.swapaxes(1, 2)
    positions = (rays[..., :2] / (rays[..., 2:].clip(_MIN_RAY_COSINE) * sizes[:, None, None])).astype("f4")
    near_the_walker = (abs(positions[0]) < np.array([aspect, 1]) / 2 + _BOX_MARGIN).all(-1)
    used = np.isfinite(features.pixels[:, :, 0, 0]) & near_the_walker
    before, after = np.where(used[..., None], positions, 0)

    neighbours = _neighbour_counts(before, used)
    weights = np.where(features.moving, 1, _RESTING_WEIGHT) / np.sqrt(neighbours.clip(1))
    continued = np.zeros_like(used)
    continued[1:] = used[:-1] & (features.births[1:] == features.births[:-1])
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [camera.width, camera.height] - 0.5
    corner_rays = camera.rays(np.tile(corners, (len(frames), 1, 1)), frames[:, 0])
    return FeatureView(
        camera_positions=camera.positions_at(np.r_[frames[:, 0], frames[-1, 1]]) / height,
        rotations=rotations,
        sizes=sizes,
        frustum=unit(np.cross(corner_rays, np.roll(corner_rays, -1, 1))),
        ends=end_rays,
        positions=before,
        shifts=after - before,
        weights=np.where(used, weights, 0).astype("f4"),
        continued=continued,
        shift_sigmas=features.noise / camera.intrinsics[0, 0, 0] / sizes,
    )


def _neighbour_counts(positions: np.ndarray, used: np.ndarray) -> np.ndarray:
    """(steps, slots): how many of the `used` features (steps, slots) crowd around each position (steps, slots, 2)."""
    counts = np.zeros(used.shape, "f4")
    for step, (points, weights) in enumerate(zip(positions, used.astype("f4"))):  # one at a time fits the cache
        counts[step] = (squared_distances(points[None])[0] < _CROWD_RADIUS**2) @ weights
    return counts


def spline_weights(phases: np.ndarray, derivative: int = 0) -> np.ndarray:
    """(n, PHASES): how much each of a model's stored poses counts at these phases (n,). Splines are linear in them."""
    return _unit_splines()(phases, derivative)


@cache
def _unit_splines() -> "scipy.interpolate.CubicSpline":
    return cyclic(np.eye(PHASES))


def squared_distances(points: np.ndarray) -> np.ndarray:
    """(steps, n, n) between the points (steps, n, 2) of each step."""
    squares = (points**2).sum(-1, keepdims=True)
    ones = np.ones_like(squares)
    return np.dstack([-2 * points, squares, ones]) @ np.dstack([points, ones, squares]).swapaxes(1, 2)  # multiplied out


def per_sample(values: np.ndarray) -> np.ndarray:
    """Values (steps, ...) as (samples, ...). The last sample starts no step, so it repeats the one before."""
    return np.r_[values, values[-1:]]
