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
FLIP = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True)
class LiftInput:
    """Landmarks at `RATE` as directions from the camera, in the world's axes as far as those are known."""

    rays: np.ndarray  # (frames, LANDMARKS, 3) with gaps filled
    cues: np.ndarray  # (frames, LANDMARKS, 3)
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
    """The virtual camera."""

    turn: np.ndarray  # (frames, 3, 3) from the world into it
    size: np.ndarray  # (frames,) of the body, as the tangent of an angle

    def rotate(self, vectors: np.ndarray) -> np.ndarray:
        """World vectors (frames, n, 3) in this view's axes."""
        return vectors @ self.turn.swapaxes(-1, -2)

    def project(self, vectors: np.ndarray) -> np.ndarray:
        local = self.rotate(vectors)
        return local[..., :2] / (local[..., 2:].clip(0.05) * self.size[..., None, None])

    def unproject(self, image: np.ndarray) -> np.ndarray:
        flat = image * self.size[..., None, None]
        return unit(np.concatenate([flat, np.ones_like(flat[..., :1])], -1) @ self.turn)


def aim(sight: LiftInput) -> VirtualCamera:
    turn = looking(smooth(sight.rays[..., _TORSO, :].mean(-2), 1.5))
    limbs = VirtualCamera(turn, np.ones(turn.shape[:-2])).project(sight.rays[..., _LIMBS, :])
    return VirtualCamera(turn, np.exp(smooth(np.log((limbs**2).sum(-1).mean(-1) + 1e-12) / 2, 10)))


def features(sight: LiftInput, view: VirtualCamera, lens_error: np.ndarray | float = 1) -> np.ndarray:
    """(frames, inputs). Training passes the factor by which it pretends that the lens is misjudged."""
    image, shown = view.project(sight.rays), sight.shown[..., None]
    each_point = np.concatenate([image.clip(-4, 4), np.tanh(5 * change(image)), sight.cues * [1, 1, 3]], -1) * shown
    swing = view.rotate(change(view.turn[..., 2:, :]))[..., 0, :2] / view.size[..., None]
    motion = [np.arcsinh(10 * swing), view.rotate(sight.camera_velocity[..., None, :])[..., 0, :]]
    whole = [
        np.tanh(50 * change(np.log(view.size))),
        5 * view.size * lens_error,
        3 * view.turn[..., 2, 2] * sight.level,
        sight.level,
        sight.steady,
    ]
    parts = [each_point.reshape(*view.size.shape, -1), sight.shown, np.stack(whole, -1)]
    return np.concatenate(parts + [part * sight.steady[..., None] for part in motion], -1, dtype="f4")
