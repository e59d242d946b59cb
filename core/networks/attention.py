"""The three operators of the face network that OpenVINO lacks, written in ones that it has.

The network finds a rough mesh, cuts the lips and each eye out of its own feature maps, and refines them there.
"""

from typing import Any

import numpy as np

from .layers import constant
from .openvino_api import ops, ov

# The mesh's numbers of the points that each cut-out holds, in the order in which the network refines them.
# The file has these lists too, but OpenVINO cannot read lists from it.
# fmt: off
LIPS = (
    61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 185, 40, 39, 37, 0, 267, 269, 270, 409,
    78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 191, 80, 81, 82, 13, 312, 311, 310, 415,
    76, 77, 90, 180, 85, 16, 315, 404, 320, 307, 306, 184, 74, 73, 72, 11, 302, 303, 304, 408,
    62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292, 183, 42, 41, 38, 12, 268, 271, 272, 407,
)
RIGHT_EYE = (
    33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173, 130, 25, 110, 24, 23, 22, 26, 112,
    243, 247, 30, 29, 27, 28, 56, 190, 226, 31, 228, 229, 230, 231, 232, 233, 244, 113, 225, 224, 223, 222, 221, 189,
    35, 124, 46, 53, 52, 65, 143, 111, 117, 118, 119, 120, 121, 128, 245, 156, 70, 63, 105, 66, 107, 55, 193,
)
LEFT_EYE = (
    263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398, 359, 255, 339, 254, 253, 252, 256,
    341, 463, 467, 260, 259, 257, 258, 286, 414, 446, 261, 448, 449, 450, 451, 452, 453, 464, 342, 445, 444, 443, 442,
    441, 413, 265, 353, 276, 283, 282, 295, 372, 340, 346, 347, 348, 349, 350, 357, 465, 383, 300, 293, 334, 296, 336,
    285, 417,
)
# fmt: on
_CUT_OUT_SIDE = 16  # cells
_CUT_OUT_MARGIN = 1.5  # its size, over that of the box around its points
_QUARTER_TURN = np.array([[0, 1], [-1, 0]], "f4")  # of row vectors, from x to y


def extensions() -> list[Any]:
    """What OpenVINO needs to read the network."""
    converters = {
        "Landmarks2TransformMatrix": _cut_out_map,
        "TransformTensorBilinear": _cut_out,
        "TransformLandmarks": _points_from_cut_out,
    }
    return [ov.frontend.ConversionExtension(name, converter) for name, converter in converters.items()]


def _cut_out_map(node: Any) -> list[Any]:
    """From the mesh (1, points, 3), the matrix (1, 4, 4) that takes a cut-out's (x, y, 0, 1) to the mesh's plane.

    The cut-out lies along the line between two corners, of the mouth or of an eye.
    """
    mesh = ops.gather(ops.squeeze(node.get_input(0), 0), [0, 1], 1)
    first, second = (node.get_attribute(f"{side}_rotation_idx") for side in ("left", "right"))
    numbers = next(numbers for numbers in (LIPS, RIGHT_EYE, LEFT_EYE) if first in numbers)
    along = ops.normalize_l2(ops.gather(mesh, [second], 0) - ops.gather(mesh, [first], 0), [1], 1e-12, "add")
    axes = ops.concat([along, _product(along, _QUARTER_TURN)], 0)
    local = ops.matmul(ops.gather(mesh, list(numbers), 0), axes, False, True)
    least = ops.reduce_min(local, [0], True)
    size = ops.reduce_max(local, [0], True) - least
    corner = least - size * constant((_CUT_OUT_MARGIN - 1) / 2)
    cell = ops.transpose(size, [1, 0]) * constant(_CUT_OUT_MARGIN / _CUT_OUT_SIDE)
    columns = ops.concat([cell * axes, constant([[0, 0]]), _product(corner, axes)], 0)
    matrix = ops.concat([ops.transpose(columns, [1, 0]), constant(np.eye(4)[2:])], 0)
    return ops.unsqueeze(matrix, 0).outputs()


def _cut_out(node: Any) -> list[Any]:
    """Feature maps (1, side, side, channels), sampled on a cut-out's cells."""
    maps = node.get_input(0)
    cells = np.mgrid[:_CUT_OUT_SIDE, :_CUT_OUT_SIDE].T[None]
    places = _mapped(constant(cells), node.get_input(1))
    from_minus_one_to_one = places * constant(2 / (maps.shape[1] - 1)) - constant(1)
    options = {"align_corners": True, "mode": "bilinear", "padding_mode": "zeros"}
    sampled = ops.grid_sample(ops.transpose(maps, [0, 3, 1, 2]), from_minus_one_to_one, options)
    return ops.transpose(sampled, [0, 2, 3, 1]).outputs()


def _points_from_cut_out(node: Any) -> list[Any]:
    return _mapped(node.get_input(0), node.get_input(1)).outputs()


def _mapped(points: Any, matrix: Any) -> Any:
    """`points` (..., 2) through a `matrix` (1, 4, 4)."""
    rows = ops.gather(ops.squeeze(matrix, 0), [0, 1], 0)
    return ops.matmul(points, ops.gather(rows, [0, 1], 1), False, True) + ops.gather(rows, 3, 1)


def _product(left: Any, right: Any) -> Any:
    return ops.matmul(left, right, False, False)
