"""What the engine works on: features in a view that follows the walker, and a guess at how the walker moves."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ..base.geometry import facing, looking, unit
from ..base.signals import change, smooth
from ..model.camera import Camera
from ..model.evidence import RATE
from ..model.features import Features
from ..model.gait_model import GaitModel

_CROWD = 0.05  # the radius within which features share their weight
_GRAVITY = 5.7  # body heights a second squared
_REST = 0.3  # the weight of a feature that has moved, and now rests


@dataclass(frozen=True)
class FeatureView:
    """Samples at `RATE`, and the steps between them. The view is level, and the walker is about 1 tall in it."""

    cameras: np.ndarray  # (samples, 3) in body heights
    turns: np.ndarray  # (steps, 3, 3) from the world into the view
    sizes: np.ndarray  # (steps,) the tangent of the angle that is 1 in the view
    borders: np.ndarray  # (steps, 4, 3) normals of the picture's edges, pointing in
    ends: np.ndarray  # (steps, 2, 3) rays to the walker's top and bottom
    places: np.ndarray  # (steps, slots, 2) of the features in the view
    shifts: np.ndarray  # (steps, slots, 2) over the step
    weights: np.ndarray  # (steps, slots) 0 for an empty slot or a feature far from the walker
    continued: np.ndarray  # (steps, slots) it is the feature of the step before
    noise: np.ndarray  # (steps,) of a shift

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points (samples, n, 3) at both ends of each step: their places (2, steps, n, 2), and their depths."""
        towards = points - self.cameras[:, None]
        local = np.stack([towards[:-1], towards[1:]]) @ self.turns.swapaxes(1, 2)
        depths = local[..., 2].clip(0.2)
        return local[..., :2] / (depths * self.sizes[:, None])[..., None], depths


@dataclass(frozen=True)
class Course:
    """A walker's way, and their manner of walking it."""

    model: GaitModel
    places: np.ndarray  # (samples, 2) on the ground
    headings: np.ndarray  # (samples,) radians from facing -Y
    phases: np.ndarray  # (samples,) in cycles, counting on
    swings: np.ndarray  # (samples,) the factor on the limbs' motion and the stride
    style: np.ndarray  # (styles,)
    floor: float  # its z in the cameras' world
    travels: bool  # the strides carry the walker through that world, as they do not on a treadmill

    @property
    def stride(self) -> float:
        return float(self.model.strides @ np.r_[1, self.style])

    def origins(self) -> np.ndarray:
        return np.c_[self.places, np.full(len(self.places), self.floor)]

    def own_joints(self, phases: np.ndarray | None = None) -> np.ndarray:
        """(samples, joints, 3) as on the treadmill."""
        mix = np.r_[1, self.style]
        moving = np.tensordot(self.model.poses_at(self.phases if phases is None else phases), mix, (1, 0))
        still = np.tensordot(mix, self.model.still, 1)
        return still + self.swings[:, None, None] * (moving - still)

    def in_the_world(self, own: np.ndarray) -> np.ndarray:
        return own @ self.turns().swapaxes(1, 2) + self.origins()[:, None]

    def turns(self) -> np.ndarray:
        """(samples, 3, 3) from the treadmill into the world: facing the way, and leaning into its bends."""
        speeds = self.travels * self.swings * self.stride * change(self.phases)
        leans = smooth(speeds * change(self.headings), RATE / 2) * RATE**2 / _GRAVITY
        return facing(self.headings) @ Rotation.from_rotvec(np.outer(leans.clip(-0.3, 0.3), [0, 1, 0])).as_matrix()


def sight_of(
    features: Features, ends: np.ndarray, camera: Camera, fps: float, size: float, aspect: float
) -> FeatureView:
    """`ends` are from `follow_walker`, and `size` is the walker's in the camera's world."""
    frames = features.times * fps
    ends = camera.rays(ends, frames[:, 0])
    turns = looking(smooth(ends.mean(1), 2))
    sizes = smooth(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), 8) + 1e-4
    pixels = np.nan_to_num(features.pixels)
    local = np.stack([camera.rays(pixels[:, :, end], frames[:, end]) for end in (0, 1)]) @ turns.swapaxes(1, 2)
    before, after = (local[..., :2] / (local[..., 2:].clip(0.05) * sizes[:, None, None])).astype("f4")
    known = np.isfinite(features.pixels[:, :, 0, 0]) & (abs(before) < [aspect / 2 + 0.3, 0.8]).all(-1)
    before, after = before * known[..., None], after * known[..., None]

    squares = (before**2).sum(-1)
    crowded = squares[:, :, None] + squares[:, None] - 2 * before @ before.swapaxes(1, 2) < _CROWD**2
    weights = known * np.where(features.moving, 1, _REST) / np.sqrt((crowded & known[:, None]).sum(-1).clip(1))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * [camera.width, camera.height] - 0.5
    corners = camera.rays(np.tile(corners, (len(frames), 1, 1)), frames[:, 0])
    same = np.r_[known[:1] & False, known[:-1] & (features.births[1:] == features.births[:-1])]
    return FeatureView(
        camera.positions_at(np.r_[frames[:, 0], frames[-1, 1]]) / size,
        turns,
        sizes,
        unit(np.cross(corners, np.roll(corners, -1, 1))),
        ends,
        before,
        after - before,
        weights.astype("f4"),
        same,
        features.noise / camera.intrinsics[0, 0, 0] / sizes,
    )
