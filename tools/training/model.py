"""The lift's weights and losses in torch."""

from math import prod

import torch
from torch import Tensor, nn
from torch.nn import functional

from footfall.core.lift.network import DILATIONS, OUTPUTS, forward
from footfall.core.model.humanoid import LIMB_JOINTS, POINTS

WIDTH, HIDDEN = 256, 320
LIMBS = [POINTS.index(name) for name in LIMB_JOINTS]
_IMPORTANCE = torch.tensor([1.4 if name in LIMB_JOINTS else 0.6 for name in POINTS])


def new_weights(inputs: int) -> nn.ParameterDict:
    layers = {"enter": (WIDTH, inputs, 1), "leave": (sum(prod(shape) for shape, _ in OUTPUTS.values()), WIDTH, 0.1)}
    for block in range(len(DILATIONS)):
        layers |= {f"mix{block}": (HIDDEN, 3 * WIDTH, 1), f"back{block}": (WIDTH, HIDDEN, 0.2)}
    weights = nn.ParameterDict()
    for name, (rows, columns, gain) in layers.items():
        weights[name] = torch.randn(rows, columns) * gain / columns**0.5
        weights[f"{name}_bias"] = torch.zeros(rows)
    return weights


def predict(weights: nn.ParameterDict, inputs: Tensor) -> dict[str, Tensor]:
    return forward(weights, inputs, _linear, _context)


def _linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.linear(x, weight.bfloat16(), bias.bfloat16())


def _context(x: Tensor, dilation: int) -> Tensor:
    x = (x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-6)).bfloat16()
    blank = x.new_zeros(dilation, *x.shape[1:])
    return torch.cat([torch.cat([blank, x[:-dilation]]), x, torch.cat([x[dilation:], blank])], -1)


def _length(vectors: Tensor) -> Tensor:
    return ((vectors * vectors).sum(-1) + 1e-8).sqrt()


def losses(out: dict[str, Tensor], truth: dict[str, Tensor]) -> dict[str, Tensor]:
    timed = 0.2 + 0.8 * truth["well_timed"]
    miss = {
        name: out[name] - truth[name] for name in ("pose", "image", "axes", "distance", "velocity", "up", "offsets")
    }
    errors = {name: _length(miss[name]) for name in ("pose", "image", "velocity")} | {
        "distance": miss["distance"].abs()
    }
    contacts = functional.binary_cross_entropy_with_logits(out["contacts"], truth["contacts"], reduction="none")
    spreads = [
        (error.detach() + 1e-3) / out[f"{name}_spread"].exp() + out[f"{name}_spread"] for name, error in errors.items()
    ]
    return {
        "pose": (errors["pose"] * _IMPORTANCE).mean(),
        "pose_change": 1.5 * (_length(miss["pose"].diff(dim=0)).mean(-1) * timed).mean(),
        "image": 0.1 * errors["image"].mean(),
        "axes": 0.04 * _length(miss["axes"]).mean(),
        "distance": 0.08 * errors["distance"].mean(),
        "velocity": 0.05 * (errors["velocity"] * timed).mean(),
        "contacts": 0.03 * (contacts.mean(-1) * timed).mean(),
        "up": 0.04 * _length(miss["up"]).mean(),
        "offsets": 0.3 * _length(miss["offsets"]).mean(),
        "spreads": 0.001 * sum(spread.mean() for spread in spreads),
    }
