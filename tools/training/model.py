"""The lift's weights and losses in torch. `core/lift/network.py` has the forward pass and the outputs' shapes."""

from math import prod

import torch
from torch import Tensor, nn
from torch.nn import functional

from footfall.core.lift.network import DILATIONS, OUTPUTS, forward
from footfall.core.model.humanoid import DEFAULT_HEIGHT, LIMB_JOINTS, POINTS

WIDTH = 256
HIDDEN = 320
_LIMBS = [POINTS.index(name) for name in LIMB_JOINTS]
_POINT_WEIGHTS = torch.tensor([1.4 if name in LIMB_JOINTS else 0.6 for name in POINTS])
_ILL_TIMED_WEIGHT = 0.2  # of velocities and contacts from a trial that is not well timed
_LOSS_WEIGHTS = {
    "pose": 1,
    "pose_change": 1.5,
    "image": 0.1,
    "axes": 0.04,
    "distance": 0.08,
    "velocity": 0.05,
    "contacts": 0.03,
    "up": 0.04,
    "offsets": 0.3,
    "sigmas": 0.001,
}


def new_weights(inputs: int) -> nn.ParameterDict:
    """Random ones, from torch's global generator."""
    outputs = sum(prod(shape) for shape, _ in OUTPUTS.values())
    layers = {"enter": (WIDTH, inputs, 1), "leave": (outputs, WIDTH, 0.1)}  # rows, columns and gain
    for block in range(len(DILATIONS)):
        layers |= {f"mix{block}": (HIDDEN, 3 * WIDTH, 1), f"back{block}": (WIDTH, HIDDEN, 0.2)}
    weights = nn.ParameterDict()
    for name, (rows, columns, gain) in layers.items():
        weights[name] = torch.randn(rows, columns) * gain / columns**0.5
        weights[f"{name}_bias"] = torch.zeros(rows)
    return weights


def predict(weights: nn.ParameterDict, inputs: Tensor) -> dict[str, Tensor]:
    """From inputs (frames, clips, n). The blocks run in bf16."""
    return forward(dict(weights), inputs, _linear, _context)


def _linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.linear(x, weight.bfloat16(), bias.bfloat16())


def _context(x: Tensor, dilation: int) -> Tensor:
    x = (x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-6)).bfloat16()
    blank = x.new_zeros(dilation, *x.shape[1:])
    return torch.cat([torch.cat([blank, x[:-dilation]]), x, torch.cat([x[dilation:], blank])], -1)


def _length(vectors: Tensor) -> Tensor:
    """With a gradient at zero."""
    return ((vectors * vectors).sum(-1) + 1e-8).sqrt()


def losses(outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """Weighted, so that their sum is what training lowers."""
    timing = _ILL_TIMED_WEIGHT + (1 - _ILL_TIMED_WEIGHT) * targets["well_timed"]
    errors = {name: _length(outputs[name] - targets[name]) for name in ("pose", "image", "velocity")}
    errors["distance"] = (outputs["distance"] - targets["distance"]).abs()
    pose_change = _length((outputs["pose"] - targets["pose"]).diff(dim=0))
    contacts = functional.binary_cross_entropy_with_logits(outputs["contacts"], targets["contacts"], reduction="none")

    # Each sigma is fitted as a Laplace distribution's, without pulling at the output that it judges.
    sigmas = []
    for name, error in errors.items():
        log_sigma = outputs[f"{name}_sigma"]
        sigmas.append(((error.detach() + 1e-3) / log_sigma.exp() + log_sigma).mean())

    terms = {
        "pose": errors["pose"] * _POINT_WEIGHTS,
        "pose_change": pose_change.mean(-1) * timing,
        "image": errors["image"],
        "distance": errors["distance"],
        "velocity": errors["velocity"] * timing,
        "contacts": contacts.mean(-1) * timing,
        "sigmas": torch.stack(sigmas).sum(),
        **{name: _length(outputs[name] - targets[name]) for name in ("axes", "up", "offsets")},
    }
    return {name: weight * terms[name].mean() for name, weight in _LOSS_WEIGHTS.items()}


def pose_error_mm(outputs: dict[str, Tensor], targets: dict[str, Tensor]) -> float:
    """Of the limbs' joints, for a person of ordinary height."""
    return 1000 * DEFAULT_HEIGHT * (outputs["pose"] - targets["pose"])[:, :, _LIMBS].norm(dim=-1).mean().item()
