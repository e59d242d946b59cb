"""Making a pretrained network quicker and more exact, from a survey of what flows through its layers.

`tools/survey_networks.py` makes the surveys, on our own renders.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .layers import Block, Layer, Node, blocks_of, constant, layers_of, sole_user
from .openvino_api import ops

SURVEYS = Path(__file__).parent / "surveys"
_CONSTANT = 1e-3  # a channel whose reach is under this never changes; those that do reach hundreds of times as far
_VECTOR = 16  # channels that the processor works on at once
_RELU6 = 6
_EARLY_BLOCKS = 3  # they would lose more in 8 bits, and gain no time


class Channels(NamedTuple):
    """What was seen to flow into a pointwise layer."""

    mean: np.ndarray  # (channels,)
    reach: np.ndarray  # (channels,) the furthest that each strayed from its mean


def survey_file(network: Path) -> Path:
    """It holds a `Channels` for each pointwise layer in turn."""
    return SURVEYS / f"{network.stem}.npz"


def slim(model: Any, network: Path, in_8_bits: bool) -> None:
    """Change the `model` that was read from the file `network`. In f32 its results stay the same.

    `in_8_bits` is only for processors with VNNI instructions: the sums of others overflow.
    """
    layers = layers_of(model)
    pointwise = [layer for layer in layers if layer.is_pointwise]
    # In double precision, so that the new biases do not depend on the order in which a machine's BLAS sums.
    with np.load(survey_file(network)) as stored:
        survey = {layer: Channels(*seen.astype("f8")) for layer, seen in zip(pointwise, stored.values(), strict=True)}
    blocks = blocks_of(layers)
    _centre_bottlenecks(survey)
    for block in blocks:
        _drop_constant_channels(block, survey[block.projection])
    for layer in layers:
        layer.store()
    model.validate_nodes_and_infer_types()
    if in_8_bits:
        for block in blocks[_EARLY_BLOCKS:]:
            _quantise(block, survey[block.expansion].reach.max())


def _drop_constant_channels(block: Block, seen: Channels) -> None:
    """Training has left up to half of a block's wide channels constant. They become part of the projection's bias."""
    count = _VECTOR * np.ceil((seen.reach > _CONSTANT).sum() / _VECTOR)
    kept = np.argsort(np.argsort(-seen.reach, kind="stable")) < count
    projection = block.projection
    projection.bias = projection.bias + projection.weights[:, ~kept, 0, 0] @ seen.mean[~kept]
    projection.weights = projection.weights[:, kept]
    for layer in (block.expansion, block.depthwise):
        layer.weights = layer.weights[kept]
        layer.bias = layer.bias[kept]


def _centre_bottlenecks(survey: dict[Layer, Channels]) -> None:
    """The narrow channels between blocks vary little about large means, which would use up bf16's or a byte's digits.

    So each projection leaves the mean out, and the layers that take its output add it back.
    """
    by_name = {layer.convolution.name: layer for layer in survey}
    left_out: dict[str, np.ndarray] = {}  # by the name of the node whose output lacks it
    for projection in (layer for layer in survey if layer.is_linear):
        residual_sum = sole_user(projection.addition, "Add")
        bottleneck = residual_sum or projection.addition
        targets = list(bottleneck.output(0).get_target_inputs())
        takers = [by_name[name] for target in targets if (name := target.get_node().name) in by_name]
        if not takers:
            continue
        mean = survey[takers[0]].mean
        shortcuts = [source.get_node().name for source in residual_sum.input_values()] if residual_sum else []
        projection.bias = projection.bias - mean + sum(left_out.get(name, 0) for name in shortcuts)
        left_out[bottleneck.name] = mean

        for taker in takers:
            taker.bias = taker.bias + taker.weights[:, :, 0, 0] @ mean
        restored = ops.add(bottleneck, constant(mean[None, :, None, None]))
        for target in targets:
            user = target.get_node()
            if user.name not in by_name and not _is_centred_sum(user, by_name):
                target.replace_source_output(restored.output(0))


def _is_centred_sum(node: Node, pointwise: dict[str, Layer]) -> bool:
    """Whether it is the end of a block's shortcut, and the next bottleneck."""
    users = (target.get_node() for target in node.output(0).get_target_inputs())
    return node.get_type_name() == "Add" and any(user.name in pointwise for user in users)


def _quantise(block: Block, reach: float) -> None:
    """Mark the block's inputs and weights, so that OpenVINO runs it on bytes. `reach` is that of its centred input."""
    ranges = (-reach * 128 / 127, reach), (0, _RELU6), (0, _RELU6)
    for layer, (least, most) in zip(block, ranges):
        before = layer.convolution.input_value(0).get_node()
        target = (before if before.get_type_name() == "Pad" else layer.convolution).input(0)
        target.replace_source_output(_in_steps(target.get_source_output(), least, most, levels=256))
        largest = abs(layer.weights).max(tuple(range(1, layer.weights.ndim)), keepdims=True) + 1e-9
        weights = layer.convolution.input(1)
        weights.replace_source_output(_in_steps(weights.get_source_output(), -largest, largest, levels=255))


def _in_steps(source: Any, least: Any, most: Any, levels: int) -> Any:
    limits = [constant(limit) for limit in (least, most, least, most)]
    return ops.fake_quantize(source, *limits, levels).output(0)
