"""A cheap stand-in for rendering a person and running the pose network.

A small net learns, from the recordings, where the network puts each landmark on a pose and how far it strays.
The straying itself is replayed from other recordings, so it keeps its bursts and its ties between joints.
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

_RIDES_ON = {"Nose": "Head", "Eye": "Head", "Ear": "Head", "Pinky": "Hand", "Index": "Hand", "Toe": "ToeBase"}
_TURNING = [index for index, name in enumerate(BONES) if name.endswith(("Hips", "Spine2", "Head", "Hand", "Foot"))]
_TYPICAL = np.array([0.03, 0.03, 0.3, 0.3, 0.1], "f4")  # x and y in body heights, then the three cues


def _anchor(name: str) -> int:
    side, part = split_side(name)
    joint = _RIDES_ON.get(part, part)
    return POINTS.index(joint if joint == "Head" else side + joint)


_ANCHORS = [_anchor(name) for name in LANDMARKS]


def _describe(
    points: np.ndarray, world: np.ndarray, places: np.ndarray
) -> tuple[VirtualCamera, np.ndarray, torch.Tensor]:
    """A view at the hips in which a body height is 1, the landmarks' nearest joints in it, and the net's input."""
    towards = points - places[..., None, :]
    view = VirtualCamera(looking(towards[..., 0, :]), 1 / np.linalg.norm(towards[..., 0, :], axis=-1))
    image = view.project(towards)
    depth = view.rotate(points - points[..., :1, :])[..., 2]
    axes = view.turn[..., None, :, :] @ world[..., _TURNING, :, :][..., ::2]
    parts = [4 * image, 4 * depth, np.tanh(30 * np.linalg.norm(change(image), axis=-1)), axes]
    inputs = np.concatenate([part.reshape(*view.size.shape, -1) for part in parts], -1, dtype="f4")
    return view, image[..., _ANCHORS, :], torch.from_numpy(inputs)


class Mimic:
    def __init__(self, recordings: list[Recording], steps: int = 4000) -> None:
        recordings = [clip for clip in recordings if clip.shown.mean() > 0.9]
        inputs, targets, self._chances = [], [], chances(recordings)
        for clip in recordings:
            view, anchors, described = _describe(clip.performance.points, clip.performance.world, clip.places)
            inputs.append(described)
            targets.append(np.concatenate([view.project(clip.rays) - anchors, clip.cues], -1) / _TYPICAL)
        x, y = torch.cat(inputs), torch.from_numpy(np.concatenate(targets, dtype="f4"))
        layers = [
            nn.Linear(x.shape[1], 256),
            nn.SiLU(),
            nn.Linear(256, 256),
            nn.SiLU(),
            nn.Linear(256, 2 * y[0].numel()),
        ]
        self._net = nn.Sequential(*layers, nn.Unflatten(-1, (2, *y[0].shape)))
        optimiser = torch.optim.AdamW(self._net.parameters(), weight_decay=0.1)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps)
        for _ in range(steps):
            rows = torch.randint(len(x), (512,))
            middle, log_spread = self._net(x[rows] + 0.03 * torch.randn_like(x[rows])).unbind(-3)
            error = (y[rows] - middle).abs()
            optimiser.zero_grad()
            (error + 0.3 * ((error.detach() + 0.02) / log_spread.exp() + log_spread)).mean().backward()
            optimiser.step()
            schedule.step()
        middle, spread = self._predict(x)
        self._strays = ((y.numpy() - middle) / spread).reshape(len(inputs), -1, *y[0].shape)

    def see(
        self, points: np.ndarray, world: np.ndarray, places: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rays and cues for a batch of performances, (frames, batch, ...)."""
        view, anchors, inputs = _describe(points, world, places)
        middle, spread = self._predict(inputs)
        frames, batch = view.size.shape
        strays = self._strays[rng.choice(len(self._strays), batch, p=self._chances)].swapaxes(0, 1)
        there_and_back = np.r_[: len(strays), len(strays) - 1 : -1 : -1]
        strays = strays[there_and_back.take(rng.integers(len(there_and_back)) + np.arange(frames), mode="wrap")]
        # Filmed people are often easier for the network than rendered ones.
        seen = (middle + spread * strays * rng.uniform(0.45, 1.1, (batch, 1, 1)).astype("f4")) * _TYPICAL
        return view.unproject(anchors + seen[..., :2]), seen[..., 2:].clip([0, 0, -1], 1)

    @torch.no_grad()
    def _predict(self, inputs: torch.Tensor) -> tuple[np.ndarray, np.ndarray]:
        middle, log_spread = self._net(inputs).unbind(-3)
        return middle.numpy(), log_spread.exp().numpy()
