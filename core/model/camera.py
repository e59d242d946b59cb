"""A pinhole camera with distortion, in OpenCV's axes and pixels."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..base.errors import FootfallError
from ..base.geometry import nearest_rotation, rotate, unit
from ..base.signals import interpolate
from .clip import Clip


@dataclass(frozen=True)
class Camera:
    """`intrinsics`, `rotations` and `positions` each hold one entry, or one for each frame of the clip."""

    width: int
    height: int
    intrinsics: np.ndarray  # (n, 3, 3) K
    distortion: np.ndarray  # (5,) k1, k2, p1, p2, k3
    rotations: np.ndarray  # (n, 3, 3) R, from the world's axes into the camera's
    positions: np.ndarray  # (n, 3) in the world

    @property
    def frame_count(self) -> int:
        return max(len(self.intrinsics), len(self.rotations), len(self.positions))

    def positions_at(self, frames: np.ndarray) -> np.ndarray:
        """`frames` count from 0, and may lie between frames."""
        return _at(self.positions, frames)

    def rotations_at(self, frames: np.ndarray) -> np.ndarray:
        return nearest_rotation(_at(self.rotations, frames))

    def intrinsics_at(self, frames: np.ndarray) -> np.ndarray:
        return _at(self.intrinsics, frames)

    def scaled(self, factor: float) -> "Camera":
        """In a world that is larger by this factor."""
        return replace(self, positions=self.positions * factor)

    def rays(self, pixels: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """Unit directions in the world (frames, n, 3) through pixels (frames, n, 2)."""
        intrinsics = self.intrinsics_at(frames)
        flat = (pixels - intrinsics[:, None, :2, 2]) / intrinsics[:, None, [0, 1], [0, 1]]
        if self.distortion.any():
            flat = cv2.undistortPoints(flat.reshape(-1, 1, 2), np.eye(3), self.distortion).reshape(flat.shape)
        return unit(np.dstack([flat, np.ones(flat.shape[:2])])) @ self.rotations_at(frames)

    def project(self, points: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """Pixels (frames, n, 2) of world points (frames, n, 3); NaN behind the camera."""
        local = rotate(self.rotations_at(frames)[:, None], points - self.positions_at(frames)[:, None])
        flat = cv2.projectPoints(local.reshape(-1, 3), np.zeros(3), np.zeros(3), np.eye(3), self.distortion)[0]
        intrinsics = self.intrinsics_at(frames)
        pixels = flat.reshape(len(frames), -1, 2) * intrinsics[:, None, [0, 1], [0, 1]] + intrinsics[:, None, :2, 2]
        return np.where(local[..., 2:] > 0, pixels, np.nan)

    def fitted_to(self, clip: Clip, name: object = "camera") -> "Camera":
        """The same camera in the clip's pixels. It may have been calibrated at another resolution, shown or stored."""
        scale = np.array([clip.width / self.width, clip.height / self.height])
        stored = clip.stretch ** (-1 if clip.quarter_turns % 2 else 1)
        if min(abs(scale[0] / scale[1] / shape - 1) for shape in (1, stored)) > 0.004:
            raise FootfallError(
                f"{name}: it is for {self.width}x{self.height}, but {clip.path.name} is {clip.width}x{clip.height}"
            )
        if self.frame_count > 1 and abs(self.frame_count - clip.frame_count) > 1:  # decoders differ by one
            raise FootfallError(
                f"{name}: it has {self.frame_count} frames, but {clip.path.name} has {clip.frame_count}"
            )
        resize = np.array([[scale[0], 0, (scale[0] - 1) / 2], [0, scale[1], (scale[1] - 1) / 2], [0, 0, 1]])
        return Camera(
            clip.width, clip.height, resize @ self.intrinsics, self.distortion, self.rotations, self.positions
        )


def spliced(cameras: list[Camera], starts: list[float], clip: Clip) -> Camera:
    """Each from its start in seconds on, and the first also before that."""
    frames = np.arange(clip.frame_count)
    parts = np.split(frames, np.searchsorted(clip.times, starts[1:]))
    intrinsics, rotations, positions = (
        np.concatenate([_at(getattr(camera, name), part) for camera, part in zip(cameras, parts)])
        for name in ("intrinsics", "rotations", "positions")
    )
    return Camera(clip.width, clip.height, intrinsics, cameras[0].distortion, rotations, positions)


def ideal_camera(clip: Clip, focal: float, rotation: np.ndarray) -> Camera:
    """At rest at the origin, with `rotation` (3, 3), no distortion and a focal length in pixels."""
    intrinsics = centred_intrinsics(clip.width, clip.height, focal)
    return Camera(clip.width, clip.height, intrinsics[None], np.zeros(5), rotation[None], np.zeros((1, 3)))


def centred_intrinsics(width: int, height: int, focal: float) -> np.ndarray:
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def _at(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    return interpolate(frames, np.arange(len(values)), values)
