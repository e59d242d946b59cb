"""The lift network's forward pass. It runs on numpy arrays in use, and on torch tensors in training."""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any

from ..model.humanoid import BONES, CONTACTS, POINTS

DILATIONS = (1, 2, 4, 8, 16, 1, 3, 9)

# Each output's shape and typical size. Lengths are in body heights, axes the virtual camera's, sigmas logarithms.
OUTPUTS: dict[str, tuple[tuple[int, ...], float]] = {
    "pose": ((len(POINTS), 3), 0.15),  # from the hips
    "pose_sigma": ((len(POINTS),), 1),
    "image": ((len(POINTS), 2), 0.6),  # where the true joints project
    "image_sigma": ((len(POINTS),), 1),
    "axes": ((len(BONES), 2, 3), 0.5),  # each bone's X and Z
    "distance": ((), 0.3),  # the logarithm of the hips' distance times the view's size
    "distance_sigma": ((), 1),
    "velocity": ((3,), 0.5),  # of the hips, a second, over the step that ends at this sample
    "velocity_sigma": ((), 1),
    "contacts": ((len(CONTACTS),), 3),  # logits
    "up": ((3,), 0.3),
    "offsets": ((len(POINTS), 3), 0.02),  # of the skeleton at rest
}


def forward(weights: Mapping[str, Any], inputs: Any, linear: Callable, context: Callable) -> dict[str, Any]:
    """Residual blocks of dilated convolutions over inputs (frames, ..., inputs).

    `linear(x, weight, bias)` is a dense layer, which may round. `context(x, d)` normalises each sample to a mean
    square of 1, and joins it with the ones d before and d after, which are zero past the ends.
    """
    state = dense(inputs, weights["enter"], weights["enter_bias"])
    for block, dilation in enumerate(DILATIONS):
        hidden = linear(context(state, dilation), weights[f"mix{block}"], weights[f"mix{block}_bias"])
        state = state + linear(hidden.clip(0), weights[f"back{block}"], weights[f"back{block}_bias"])
    flat = dense(state, weights["leave"], weights["leave_bias"])
    outputs = {}
    start = 0
    for name, (shape, size) in OUTPUTS.items():
        outputs[name] = size * flat[..., start : start + prod(shape)].reshape((*flat.shape[:-1], *shape))
        start += prod(shape)
    return outputs


def dense(x: Any, weight: Any, bias: Any) -> Any:
    return (x.reshape(-1, x.shape[-1]) @ weight.T + bias).reshape((*x.shape[:-1], -1))
