"""The optimisation of the lift's weights, which can be saved and resumed."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.optim.lr_scheduler import LambdaLR

from footfall.core.base.files import replacing

from .batches import Batch
from .model import losses, pose_error_mm, predict

_BLOCK_RATE = 3e-3  # Muon's, for the blocks' matrices
_BLOCK_DECAY = 0.03
_OTHER_RATE = 2e-3  # AdamW's, for the first and last layers and the biases
_WARM_UP = 100  # steps
_LARGEST_GRADIENT = 0.5


class Trainer:
    def __init__(self, weights: torch.nn.ParameterDict, steps: int, rate: float) -> None:
        """`rate` scales the learning rates, which fall in a straight line over the steps."""
        self.weights = weights
        in_blocks = sorted(name for name in weights if name[-1].isdigit())
        blocks = [weights[name] for name in in_blocks]
        others = [weights[name] for name in weights if name not in in_blocks]
        self._optimisers = [
            torch.optim.Muon(blocks, lr=_BLOCK_RATE, weight_decay=_BLOCK_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, lr=_OTHER_RATE, betas=(0.9, 0.98), weight_decay=0),
        ]
        self._schedules = [
            LambdaLR(optimiser, lambda step: rate * min((step + 1) / _WARM_UP, 1.005 - step / steps))
            for optimiser in self._optimisers
        ]

    @property
    def steps_done(self) -> int:
        return self._schedules[0].last_epoch

    def step(self, batch: Batch) -> None:
        inputs, targets = _tensors(batch)
        self.weights.zero_grad()
        torch.stack([*losses(predict(self.weights, inputs), targets).values()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(self.weights.parameters(), _LARGEST_GRADIENT)
        for optimiser, schedule in zip(self._optimisers, self._schedules):
            optimiser.step()
            schedule.step()

    @torch.no_grad()
    def report(self, batch: Batch) -> str:
        inputs, targets = _tensors(batch)
        outputs = predict(self.weights, inputs)
        terms = " ".join(f"{name} {loss:.4f}" for name, loss in losses(outputs, targets).items())
        return f"{pose_error_mm(outputs, targets):.1f} mm ({terms})"

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: values.detach().numpy() for name, values in self.weights.items()}

    def save(self, checkpoint: Path) -> None:
        with replacing(checkpoint) as scratch:
            torch.save([part.state_dict() for part in self._stateful()], scratch)

    def resume(self, checkpoint: Path) -> None:
        for part, state in zip(self._stateful(), torch.load(checkpoint)):
            part.load_state_dict(state)

    def _stateful(self) -> list[Any]:
        return [self.weights, *self._optimisers, *self._schedules]


def _tensors(batch: Batch) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
    inputs, targets = batch
    return torch.from_numpy(inputs), {name: torch.from_numpy(values) for name, values in targets.items()}
