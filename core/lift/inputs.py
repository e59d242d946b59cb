"""What the lift sees, the same in training and in use.

It sees the body through a virtual camera that stands where the real one does, is aimed at the torso and is level.
Sizes in that view are divided by the body's own. Arrays have time first, and may have a batch axis after it.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base.geometry import looking, unit
from ..base.signals import change, smooth
from ..model.humanoid import LIMB_JOINTS
from ..model.network_specs import LANDMARKS
from ..model.skeleton import mirror_order

_TORSO = [LANDMARKS.index(name) for name in ("LeftArm", "RightArm", "LeftUpLeg", "RightUpLeg")]
_LIMBS = [LANDMARKS.index(name) for name in LIMB_JOINTS]
_MIRROR = mirror_order(LANDMARKS)
_AIM_SMOOTHING = 1.5  # samples; the sigma of a Gaussian
_SIZE_SMOOTHING = 10
_NEAREST = 0.05  # the least forward part of a unit ray; anything further aside is projected as if it had this
# Factors that bring each input to about unit size. The weights were trained with them.
_CUE_GAINS = 1, 1, 3
_POINT_SPEED_GAIN = 5
_SWING_GAIN = 10
_GROWTH_GAIN = 50
_SIZE_GAIN = 5
_PITCH_GAIN = 3
_FARTHEST_POINT = 4  # from the middle, in the body's sizes
FLIP = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True)
class LiftInput:
    """Landmarks at `RATE` as directions from the camera, in the world's axes as far as those are known."""

    rays: np.ndarray  # (frames, LANDMARKS, 3) with gaps filled
    cues: np.ndarray  # (frames, LANDMARKS, 3) visibility, sharpness and depth
    shown: np.ndarray  # (frames, LANDMARKS) 1 in the picture; 0 outside it or in a gap
    camera_velocity: np.ndarray  # (frames, 3) in body heights a second
    level: np.ndarray  # (frames,) 1 if the world's Z is really up
    steady: np.ndarray  # (frames,) 1 if the camera's own motion is known

    def mirrored(self) -> "LiftInput":
        return replace(
            self,
            rays=self.rays[..., _MIRROR, :] * FLIP,
            cues=self.cues[..., _MIRROR, :],
            shown=self.shown[..., _MIRROR],
            camera_velocity=self.camera_velocity * FLIP,
        )


@dataclass(frozen=True)
class VirtualCamera:
    """It is aimed at the torso, and zoomed so that the body keeps its size."""

    rotation: np.ndarray  # (frames, 3, 3) from the world into it
    size: np.ndarray  # (frames,) of the body, as the tangent of an angle

    def rotate(self, vectors: np.ndarray) -> np.ndarray:
        """World vectors (frames, n, 3) in this view's axes."""
        return vectors @ self.rotation.swapaxes(-1, -2)

    def project(self, vectors: np.ndarray) -> np.ndarray:
        """World vectors (frames, n, 3) as points (frames, n, 2) of its image."""
        local = self.rotate(vectors)
        return local[..., :2] / (local[..., 2:].clip(_NEAREST) * self.size[..., None, None])

    def unproject(self, image: np.ndarray) -> np.ndarray:
        """Unit directions (frames, n, 3) in the world, through points (frames, n, 2) of its image."""
        flat = image * self.size[..., None, None]
        return unit(np.concatenate([flat, np.ones_like(flat[..., :1])], -1) @ self.rotation)


def aim(inputs: LiftInput) -> VirtualCamera:
    turn = looking(smooth(inputs.rays[..., _TORSO, :].mean(-2), _AIM_SMOOTHING))
    limbs = VirtualCamera(turn, np.ones(turn.shape[:-2])).project(inputs.rays[..., _LIMBS, :])
    log_size = np.log((limbs**2).sum(-1).mean(-1) + 1e-12) / 2
    return VirtualCamera(turn, np.exp(smooth(log_size, _SIZE_SMOOTHING)))


def features(inputs: LiftInput, view: VirtualCamera, focal_error: np.ndarray | float = 1) -> np.ndarray:
    """(frames, numbers). Training passes the factor by which it pretends that the focal length is misjudged."""
    image = view.project(inputs.rays)
    of_each_point = [
        image.clip(-_FARTHEST_POINT, _FARTHEST_POINT),
        np.tanh(_POINT_SPEED_GAIN * change(image)),
        inputs.cues * _CUE_GAINS,
    ]
    points = np.concatenate(of_each_point, -1) * inputs.shown[..., None]
    of_the_view = [
        np.tanh(_GROWTH_GAIN * change(np.log(view.size))),
        _SIZE_GAIN * view.size * focal_error,
        _PITCH_GAIN * view.rotation[..., 2, 2] * inputs.level,
        inputs.level,
        inputs.steady,
    ]
    swing = view.rotate(change(view.rotation[..., 2:, :]))[..., 0, :2] / view.size[..., None]
    camera_velocity = view.rotate(inputs.camera_velocity[..., None, :])[..., 0, :]
    camera_motion = np.concatenate([np.arcsinh(_SWING_GAIN * swing), camera_velocity], -1) * inputs.steady[..., None]
    parts = [points.reshape(*view.size.shape, -1), inputs.shown, np.stack(of_the_view, -1), camera_motion]
    return np.concatenate(parts, -1, dtype="f4")
