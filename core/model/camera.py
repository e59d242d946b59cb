"""A pinhole camera with distortion, in OpenCV's axes and pixels."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..base.errors import FootfallError
from ..base.geometry import nearest_rotation, rotate, unit
from ..base.signals import interpolate
from .clip import Clip

_SHAPE_TOLERANCE = 0.004  # of the aspect ratio, which rounding to whole pixels changes


@dataclass(frozen=True)
class Camera:
    """`intrinsics`, `rotations` and `positions` each hold one entry, or one for each frame of the clip."""

    width: int
    height: int
    intrinsics: np.ndarray  # (n, 3, 3) K
    distortion: np.ndarray  # (5,) k1, k2, p1, p2, k3
    rotations: np.ndarray  # (n, 3, 3) R, from the world's axes into the camera's
    positions: np.ndarray  # (n, 3) in the world
    levelled: bool = True  # its world has Z up and a floor at z = 0; a calibration's may lie any way

    @property
    def frame_count(self) -> int:
        return max(len(self.intrinsics), len(self.rotations), len(self.positions))

    @property
    def travels(self) -> bool:
        return bool(np.ptp(self.positions, axis=0).any())

    @property
    def zoom(self) -> float:
        """Its longest focal length over its shortest. A jump between two frames is a cut, and does not count."""
        steps = np.diff(np.log(self.intrinsics[:, 0, 0]), prepend=np.nan, append=np.nan)
        gradual = np.median(np.nan_to_num([steps[:-2], steps[1:-1], steps[2:]]), axis=0)
        return float(np.exp(np.ptp(np.cumsum(np.r_[0, gradual]))))

    def positions_at(self, frames: np.ndarray) -> np.ndarray:
        """`frames` count from 0, and may lie between frames."""
        return _at(self.positions, frames)

    def rotations_at(self, frames: np.ndarray) -> np.ndarray:
        if len(self.rotations) == 1:
            return _at(nearest_rotation(self.rotations), frames)
        return nearest_rotation(_at(self.rotations, frames))

    def intrinsics_at(self, frames: np.ndarray) -> np.ndarray:
        return _at(self.intrinsics, frames)

    def at(self, frames: np.ndarray) -> "Camera":
        """With one entry for each of these frames."""
        return replace(
            self,
            intrinsics=self.intrinsics_at(frames),
            rotations=self.rotations_at(frames),
            positions=self.positions_at(frames),
        )

    def scaled(self, factor: float) -> "Camera":
        """In a world that is larger by this factor."""
        return replace(self, positions=self.positions * factor)

    def moved(self, rotation: np.ndarray, shift: np.ndarray) -> "Camera":
        """In a world where what was at x is at `rotation` (3, 3) times x, plus `shift` (3,)."""
        return replace(self, rotations=self.rotations @ rotation.T, positions=self.positions @ rotation.T + shift)

    def zoomed(self, factor: float) -> "Camera":
        """With focal lengths that are longer by this factor."""
        intrinsics = self.intrinsics.copy()
        intrinsics[:, [0, 1], [0, 1]] *= factor
        return replace(self, intrinsics=intrinsics)

    def mirrored(self) -> "Camera":
        """The one that films the picture flipped from left to right, in a world that is flipped along X."""
        flip = np.diag([-1, 1, 1])
        intrinsics = self.intrinsics.copy()
        intrinsics[:, 0, 2] = self.width - 1 - intrinsics[:, 0, 2]
        return replace(
            self,
            intrinsics=intrinsics,
            distortion=self.distortion * [1, 1, 1, -1, 1],
            rotations=flip @ self.rotations @ flip,
            positions=self.positions @ flip,
        )

    def rays(self, pixels: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """Unit directions in the world (frames, n, 3) through pixels (frames, n, 2)."""
        focals, principal_points = self._pinholes_at(frames)
        normalised = (pixels - principal_points) / focals
        if self.distortion.any():
            undistorted = cv2.undistortPoints(normalised.reshape(-1, 1, 2), np.eye(3), self.distortion)
            normalised = undistorted.reshape(pixels.shape)
        return unit(np.dstack([normalised, np.ones(pixels.shape[:2])])) @ self.rotations_at(frames)

    def project(self, points: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """Pixels (frames, n, 2) of world points (frames, n, 3); NaN behind the camera."""
        local = rotate(self.rotations_at(frames)[:, None], points - self.positions_at(frames)[:, None])
        normalised, _ = cv2.projectPoints(local.reshape(-1, 3), np.zeros(3), np.zeros(3), np.eye(3), self.distortion)
        focals, principal_points = self._pinholes_at(frames)
        pixels = normalised.reshape(len(frames), -1, 2) * focals + principal_points
        return np.where(local[..., 2:] > 0, pixels, np.nan)

    def fitted_to(self, clip: Clip, name: object = "camera") -> "Camera":
        """The same camera in the clip's pixels. It may have been calibrated at another resolution, shown or stored."""
        x_scale = clip.width / self.width
        y_scale = clip.height / self.height
        stored_stretch = 1 / clip.stretch if clip.turn.quarters % 2 else clip.stretch
        if all(abs(x_scale / y_scale / stretch - 1) > _SHAPE_TOLERANCE for stretch in (1, stored_stretch)):
            raise FootfallError(
                f"{name}: it is for {self.width}x{self.height}, but {clip.path.name} is {clip.width}x{clip.height}"
            )
        if self.frame_count > 1 and abs(self.frame_count - clip.frame_count) > 1:  # decoders differ by one
            raise FootfallError(
                f"{name}: it has {self.frame_count} frames, but {clip.path.name} has {clip.frame_count}"
            )
        resize = np.array([[x_scale, 0, (x_scale - 1) / 2], [0, y_scale, (y_scale - 1) / 2], [0, 0, 1]])
        return replace(self, width=clip.width, height=clip.height, intrinsics=resize @ self.intrinsics)

    def _pinholes_at(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The focal lengths and the principal points, each (frames, 1, 2)."""
        intrinsics = self.intrinsics_at(frames)[:, None]
        return intrinsics[..., [0, 1], [0, 1]], intrinsics[..., :2, 2]


def spliced(cameras: list[Camera], starts: list[float], clip: Clip) -> Camera:
    """Each from its start in seconds on, and the first also before that."""
    shots = np.split(np.arange(clip.frame_count), np.searchsorted(clip.times, starts[1:]))

    def joined(name: str) -> np.ndarray:
        return np.concatenate([_at(getattr(camera, name), frames) for camera, frames in zip(cameras, shots)])

    return Camera(
        width=clip.width,
        height=clip.height,
        intrinsics=joined("intrinsics"),
        distortion=cameras[0].distortion,
        rotations=joined("rotations"),
        positions=joined("positions"),
    )


def ideal_camera(clip: Clip, focal: float, rotation: np.ndarray) -> Camera:
    """At rest at the origin, with `rotation` (3, 3), no distortion and a focal length in pixels."""
    intrinsics = centred_intrinsics(clip.width, clip.height, focal)
    return Camera(clip.width, clip.height, intrinsics[None], np.zeros(5), rotation[None], np.zeros((1, 3)))


def centred_intrinsics(width: int, height: int, focal: float) -> np.ndarray:
    """(3, 3), with square pixels and the principal point in the middle."""
    return np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])


def _at(values: np.ndarray, frames: np.ndarray) -> np.ndarray:
    return interpolate(frames, np.arange(len(values)), values)
