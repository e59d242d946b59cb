"""The layers in a network's OpenVINO graph, with their weights as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .openvino_api import core, ops, ov

Node = Any  # of an OpenVINO graph


@dataclass(eq=False)
class Layer:
    """A convolution, its bias, and the ReLU6 after them if there is one. `store` puts changed arrays into the graph."""

    convolution: Node
    addition: Node
    weights: np.ndarray  # (outputs, inputs, rows, columns); if depthwise, (channels, 1, 1, rows, columns)
    bias: np.ndarray  # (outputs,)

    @property
    def is_depthwise(self) -> bool:
        return bool(self.convolution.get_type_name() == "GroupConvolution")

    @property
    def is_pointwise(self) -> bool:
        return not self.is_depthwise and self.weights.shape[2:] == (1, 1)

    @property
    def last_node(self) -> Node:
        return sole_user(self.addition, "Clamp") or self.addition

    @property
    def is_linear(self) -> bool:
        return self.last_node is self.addition

    def store(self) -> None:
        self.convolution.input(1).replace_source_output(constant(self.weights).output(0))
        self.addition.input(1).replace_source_output(constant(self.bias[None, :, None, None]).output(0))


class Block(NamedTuple):
    """MobileNetV2's: it widens the channels, filters each by itself, and narrows them again."""

    expansion: Layer
    depthwise: Layer
    projection: Layer


class LastLayer(NamedTuple):
    features: Any  # the graph's output that it takes
    weights: np.ndarray  # (outputs, features)
    bias: np.ndarray  # (outputs,)


def layers_of(model: Any) -> list[Layer]:
    """In the order in which they run."""
    convolutions = [node for node in model.get_ordered_ops() if node.get_type_name().endswith("Convolution")]
    pairs = [(node, addition) for node in convolutions if (addition := sole_user(node, "Add"))]
    values = _evaluated([node.input_value(1) for pair in pairs for node in pair])
    return [Layer(*pair, weights, bias.ravel()) for pair, weights, bias in zip(pairs, values[::2], values[1::2])]


def blocks_of(layers: list[Layer]) -> list[Block]:
    by_name = {layer.convolution.name: layer for layer in layers}

    def following(layer: Layer) -> Layer | None:
        """The one layer that takes this one's ReLU6."""
        last = sole_user(layer.last_node, "Pad") or layer.last_node
        user = sole_user(last)
        return by_name.get(user.name) if user and not layer.is_linear else None

    blocks = []
    for first in layers:
        second = None if first.is_depthwise else following(first)
        third = following(second) if second and second.is_depthwise else None
        if second and third and third.is_pointwise:
            blocks.append(Block(first, second, third))
    return blocks


def last_layer(output: Any) -> LastLayer:
    """The convolution or matrix product that makes this output, before any activation.

    In bf16 it would lose more than all the others together, so the networks stop short of it, and NumPy does it in f32.
    """
    addition = output.get_node()
    while addition.get_type_name() != "Add":
        addition = addition.input_value(0).get_node()
    product = addition.input_value(0).get_node()
    weights, bias = _evaluated([product.input_value(1), addition.input_value(1)])
    return LastLayer(product.input_value(0), weights.reshape(bias.size, -1), bias.ravel())


def sole_user(node: Node, kind: str | None = None) -> Node | None:
    """The node that takes this one's output, if there is only one, and it is of that kind."""
    users = [target.get_node() for target in node.output(0).get_target_inputs()]
    return users[0] if len(users) == 1 and kind in (None, users[0].get_type_name()) else None


def constant(values: Any) -> Node:
    return ops.constant(np.array(values, "f4"))


def _evaluated(outputs: Sequence[Any]) -> list[np.ndarray]:
    """Of parts of a graph that depend on no input, such as weights that are unpacked and transposed."""
    compiled = core().compile_model(ov.Model(list(outputs), []), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return list(compiled.create_infer_request().infer().to_tuple())
