"""A cheap stand-in for rendering a person and running the pose network.

A small net learns, from the recordings, where the network puts each landmark on a pose, and by how much it errs.
The errors themselves are replayed from the recordings, so they keep their bursts and their ties between joints.
"""

import numpy as np
import torch
from torch import nn

from footfall.core.base.geometry import looking
from footfall.core.base.signals import change
from footfall.core.lift.inputs import VirtualCamera
from footfall.core.model.humanoid import BONES, POINTS
from footfall.core.model.network_specs import LANDMARKS
from footfall.core.model.skeleton import split_side

from .recordings import Recording, chances

# A reading is x and y from the landmark's joint in body heights, then visibility, sharpness and depth.
_XY = slice(0, 2)
_CUES = slice(2, 5)
_SHARPNESS = 3
_TYPICAL = np.array([0.03, 0.03, 0.3, 0.3, 0.1], "f4")  # the size of each

_HIDDEN = 256
_STEPS = 2500
_BATCH = 512
_INPUT_NOISE = 0.04

_ERROR_SCALES = 0.6, 1.1
# The network reads filmed people better than rendered ones. In this share of the clips, sharp landmarks err less.
_FILM_LIKE_CHANCE = 0.55
_FILM_LIKE_SCALES = 0.3, 0.75
_VAGUE, _SHARP = 0.35, 0.7  # sharpness

_RIDES_ON = {"Nose": "Head", "Eye": "Head", "Ear": "Head", "Pinky": "Hand", "Index": "Hand", "Toe": "ToeBase"}
_LIMB_END = {"Pinky": "Hand", "Index": "Hand", "Heel": "Foot", "Toe": "Foot"}
_TURNING = [index for index, name in enumerate(BONES) if name.endswith(("Hips", "Spine2", "Head", "Hand", "Foot"))]


def _joint_of(landmark: str) -> int:
    side, part = split_side(landmark)
    joint = _RIDES_ON.get(part, part)
    return POINTS.index(joint if joint == "Head" else side + joint)


_JOINTS = [_joint_of(name) for name in LANDMARKS]
# For each landmark, the one whose bias it shares; and whether that is an elbow, a wrist, a knee or an ankle.
_LEADERS = [LANDMARKS.index(side + _LIMB_END.get(part, part)) for side, part in map(split_side, LANDMARKS)]
_ON_A_LIMB = np.array([split_side(LANDMARKS[leader])[1] in ("ForeArm", "Hand", "Leg", "Foot") for leader in _LEADERS])


def _describe(
    points: np.ndarray, world: np.ndarray, camera: np.ndarray
) -> tuple[VirtualCamera, np.ndarray, torch.Tensor]:
    """A view at the hips in which a body height is 1, the landmarks' joints in it, and the net's input.

    `points` are (..., POINTS, 3), `world` (..., bones, 3, 3) and `camera` (..., 3).
    """
    towards = points - camera[..., None, :]
    view = VirtualCamera(looking(towards[..., 0, :]), 1 / np.linalg.norm(towards[..., 0, :], axis=-1))
    image = view.project(towards)
    depth = view.rotate(points - points[..., :1, :])[..., 2]
    speed = np.linalg.norm(change(image), axis=-1)
    axes = view.rotation[..., None, :, :] @ world[..., _TURNING, :, :][..., ::2]
    parts = [4 * image, 4 * depth, np.tanh(30 * speed), axes]  # each of about unit size
    inputs = np.concatenate([part.reshape(*view.size.shape, -1) for part in parts], -1, dtype="f4")
    return view, image[..., _JOINTS, :], torch.from_numpy(inputs)


class Mimic:
    def __init__(self, recordings: list[Recording], steps: int = _STEPS) -> None:
        """It draws on torch's global generator."""
        recordings = [clip for clip in recordings if clip.shown.mean() > 0.9]
        recordings += [clip.mirrored() for clip in recordings]
        self._chances = chances(recordings)
        described = []
        read = []
        for clip in recordings:
            view, joints, inputs = _describe(clip.performance.points, clip.performance.world, clip.camera)
            described.append(inputs)
            read.append(np.concatenate([view.project(clip.rays) - joints, clip.cues], -1, dtype="f4") / _TYPICAL)
        inputs = torch.stack(described)
        readings = np.stack(read)  # (clips, frames, LANDMARKS, 5)
        self._net = _fitted(inputs.flatten(0, 1), torch.from_numpy(readings).flatten(0, 1), steps)
        median, sigma = self._predict(inputs)
        self._residuals = (readings - median) / sigma

    def read(
        self, points: np.ndarray, world: np.ndarray, camera: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rays and cues, each (frames, batch, LANDMARKS, 3), for performances and cameras (frames, batch, ...)."""
        view, joints, inputs = _describe(points, world, camera)
        median, sigma = self._predict(inputs)
        frames, batch = view.size.shape
        errors = sigma * self._replayed(frames, batch, rng) * rng.uniform(*_ERROR_SCALES, (batch, 1, 1)).astype("f4")
        readings = (median + errors) * _TYPICAL

        film_like = rng.random((batch, 1)) < _FILM_LIKE_CHANCE
        scale = np.where(film_like, rng.uniform(*_FILM_LIKE_SCALES, (batch, 1)), 1)
        sharp = np.clip((readings[..., _SHARPNESS] - _VAGUE) / (_SHARP - _VAGUE), 0, 1)
        # The head's and the torso's landmarks lie beside their joints on film too, so they keep their bias.
        bias = np.where(_ON_A_LIMB[:, None], median[..., _LEADERS, _XY], 0)
        spared = ((1 - scale) * sharp)[..., None] * (bias + errors[..., _XY]) * _TYPICAL[_XY]
        rays = view.unproject(joints + readings[..., _XY] - spared)
        return rays, readings[..., _CUES].clip([0, 0, -1], 1)

    def _replayed(self, frames: int, batch: int, rng: np.random.Generator) -> np.ndarray:
        """Residuals (frames, batch, LANDMARKS, 5), played there and back for as long as is needed."""
        residuals = self._residuals[rng.choice(len(self._residuals), batch, p=self._chances)].swapaxes(0, 1)
        forward = np.arange(len(residuals))
        there_and_back = np.r_[forward, forward[::-1]]
        return residuals[there_and_back.take(rng.integers(len(there_and_back)) + np.arange(frames), mode="wrap")]

    @torch.no_grad()
    def _predict(self, inputs: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
        median, log_sigma = self._net(inputs).unbind(-3)
        return median.numpy(), log_sigma.exp().numpy()


def _fitted(inputs: torch.Tensor, readings: torch.Tensor, steps: int) -> nn.Module:
    """A net from inputs (rows, n) to the median and the log sigma (rows, 2, LANDMARKS, 5) of a Laplace distribution."""
    net = nn.Sequential(
        nn.Linear(inputs.shape[1], _HIDDEN),
        nn.SiLU(),
        nn.Linear(_HIDDEN, _HIDDEN),
        nn.SiLU(),
        nn.Linear(_HIDDEN, 2 * readings[0].numel()),
        nn.Unflatten(-1, (2, *readings[0].shape)),
    )
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
    for _ in range(steps):
        rows = torch.randint(len(inputs), (_BATCH,))
        median, log_sigma = net(inputs[rows] + _INPUT_NOISE * torch.randn_like(inputs[rows])).unbind(-3)
        error = (readings[rows] - median).abs()
        likelihood = (error.detach() + 0.02) / log_sigma.exp() + log_sigma
        optimiser.zero_grad()
        (error + 0.3 * likelihood).mean().backward()
        optimiser.step()
        schedule.step()
    return net
