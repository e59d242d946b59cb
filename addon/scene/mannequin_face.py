"""The mannequin's head when it has a face: a skull with a flat front, on which the features are drawn as ribbons.

Lengths are in millimetres from the head's joint, on a person of the default height. Every vertex is linear in the
weights of ARKit's shapes, so shape keys give just the same face.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ...core.model.face_shapes import SHAPES
from ...core.model.humanoid import SIDES
from .mannequin_shape import Patch

Weights = dict[str, float]  # of each of `SHAPES`

# The skull's rings, from the chin up: z, the half widths of the front and of the sides, and y of the front and back.
_RINGS = np.array(
    [
        (-60, 22, 36, -86, 0),
        (-35, 44, 57, -86, 40),
        (8, 56, 68, -86, 78),
        (104, 60, 70, -86, 86),
        (130, 46, 56, -70, 70),
        (142, 22, 30, -38, 38),
    ]
)
_FRONT = -86  # y of the face
_JAW_SPAN = -35, 8  # z of the highest ring that moves with the jaw, and of the lowest that does not
_JAW_DROP = 28
_JAW_SHIFT = 10
_JAW_THRUST = 5
_EYE_CENTRE = 33, 55  # x and z of the left one
_BROW_HEIGHT = 80
_MOUTH_HEIGHT = -10
_LAYER = 0.7  # between ribbons that cover each other

# A ribbon's columns, from the figure's right to its left, lie closer together at its ends.
_ACROSS = -np.cos(np.linspace(0, np.pi, 11))
_ARCH = np.sqrt(1 - _ACROSS**2)  # 1 in the middle, and 0 at the ends
_LEFT_SHARE = np.clip(0.5 + _ACROSS, 0, 1)


def head_patches(shape: str | None = None) -> list[Patch]:
    """With this one of `SHAPES` at its full weight, or at rest. Only the vertices' places depend on it."""
    weights = {name: float(name == shape) for name in SHAPES}
    eyes = [patch for side in SIDES for patch in (*_eye(weights, side), _brow(weights, side))]
    return [_skull(weights), _nose(weights), *eyes, *_mouth(weights)]


@cache
def head_vertices(shape: str) -> np.ndarray:
    """(vertices, 3) of all `head_patches`."""
    return np.concatenate([patch.vertices for patch in head_patches(shape)])


def _skull(weights: Weights) -> Patch:
    height, front_width, side_width, front, back = _RINGS.T
    x = np.c_[front_width, side_width, side_width, front_width]
    y = np.c_[front, 0.8 * front + 0.2 * back, 0.2 * front + 0.8 * back, back]
    x, y = np.c_[x, -x[:, ::-1]], np.c_[y, y[:, ::-1]]  # (rings, 8), anticlockwise from above
    z = np.broadcast_to(height[:, None], x.shape)

    with_jaw = _jaw_share(z) * (y < 0)
    cheeks = np.isin(z, _JAW_SPAN) * (y < 0) * np.sign(x)
    x = x + with_jaw * _jaw_shift(weights) + cheeks * 9 * weights["cheekPuff"]
    y = y - with_jaw * _JAW_THRUST * weights["jawForward"]
    z = z - with_jaw * _JAW_DROP * weights["jawOpen"]

    index = np.arange(x.size).reshape(x.shape)
    walls = _quads(np.c_[index, index[:, 0]])
    caps = index[0, ::-1].tolist(), index[-1].tolist()
    return Patch("Middle", np.stack([x, y, z], -1).reshape(-1, 3), [*walls, *caps])


def _nose(weights: Weights) -> Patch:
    bridge = 0, _FRONT, 56
    tip = 0, _FRONT - 20, 22
    left = 13, _FRONT, 16 + 5 * weights["noseSneerLeft"]
    right = -13, _FRONT, 16 + 5 * weights["noseSneerRight"]
    return Patch("Middle", np.array([bridge, tip, left, right]), [[0, 1, 2], [0, 3, 1], [1, 3, 2]])


def _eye(weights: Weights, side: str) -> Iterator[Patch]:
    """The lids have the skin's colour, and hide what of the iris lies outside the opening."""
    outwards = 1 if side == "Left" else -1
    blink, squint, wide = (weights[stem + side] for stem in ("eyeBlink", "eyeSquint", "eyeWide"))
    look_up = weights["eyeLookUp" + side] - weights["eyeLookDown" + side]
    look_out = weights["eyeLookOut" + side] - weights["eyeLookIn" + side]
    middle, level = outwards * _EYE_CENTRE[0], _EYE_CENTRE[1]

    x = middle + 19 * _ACROSS
    almond = _ARCH**1.5
    upper = level + almond * (8 - 13 * blink + 5 * wide - 1.5 * squint + 3 * look_up)
    lower = level + almond * (-7 + 2 * blink + 3.5 * squint + 2.5 * weights["cheekSquint" + side] + 1.5 * look_up)
    yield _ribbon("White", 1, (x, upper), (x, lower))
    for colour, layer, radius in (("Iris", 2, 7.5), ("Front", 3, 3.5)):
        disc_x = middle + outwards * 10 * look_out + radius * _ACROSS
        disc_z = level + 7 * look_up
        yield _ribbon(colour, layer, (disc_x, disc_z + radius * _ARCH), (disc_x, disc_z - radius * _ARCH))
    yield _ribbon("Middle", 4, (x, np.full_like(x, level + 16)), (x, upper))
    yield _ribbon("Middle", 4, (x, lower), (x, np.full_like(x, level - 16)))
    yield _ribbon("Front", 5, (x, upper + 1.6), (x, upper - 0.2))


def _brow(weights: Weights, side: str) -> Patch:
    outwards = 1 if side == "Left" else -1
    outer = (1 + outwards * _ACROSS) / 2  # 0 at the nose, and 1 at the temple
    inner = 1 - outer
    lowered = weights["browDown" + side] + 0.3 * weights["noseSneer" + side]
    x = outwards * (_EYE_CENTRE[0] - 5 * inner * lowered) + 21 * _ACROSS
    raised = 15 * inner * weights["browInnerUp"] + 14 * outer * weights["browOuterUp" + side]
    z = _BROW_HEIGHT + 3 * (1 - _ACROSS**2) + raised - (4 + 8 * inner) * lowered
    return _ribbon("Front", 6, (x, z + 3 + 2 * inner), (x, z))


def _mouth(weights: Weights) -> Iterator[Patch]:
    def along(stem: str) -> np.ndarray:
        """(columns,): the weight of a pair of shapes, from the right corner to the left."""
        return _LEFT_SHARE * weights[f"{stem}Left"] + (1 - _LEFT_SHARE) * weights[f"{stem}Right"]

    smile, stretch, dimple = along("mouthSmile"), along("mouthStretch"), along("mouthDimple")
    pucker, funnel = weights["mouthPucker"], weights["mouthFunnel"]
    half_width = 25 + 9 * smile + 7 * stretch + 3 * dimple - 12 * pucker - 7 * funnel
    x = _ACROSS * half_width + 13 * (weights["mouthLeft"] - weights["mouthRight"])
    corners = 11 * smile + dimple - 8 * along("mouthFrown") - 4 * stretch
    line = _MOUTH_HEIGHT + _ACROSS**2 * corners + 3 * _ARCH * weights["mouthShrugLower"]

    # The corners go halfway with the jaw. `mouthClose` shuts the lips over a jaw that is as far open.
    upper_with_jaw, lower_with_jaw = (1 - _ARCH) / 2, (1 + _ARCH) / 2
    drop, shut = _JAW_DROP * weights["jawOpen"], _JAW_DROP * weights["mouthClose"]
    lifted = 7 * along("mouthUpperUp") + 2 * along("noseSneer") + weights["mouthShrugUpper"]
    upper_z = line - upper_with_jaw * drop + _ARCH * (0.5 + lifted + 4 * funnel - 0.3 * shut)
    lower_z = line - lower_with_jaw * drop - _ARCH * (0.5 + 7 * along("mouthLowerDown") + 4 * funnel - 0.7 * shut)
    upper = np.array([x + upper_with_jaw * _jaw_shift(weights), upper_z])
    lower = np.array([x + lower_with_jaw * _jaw_shift(weights), lower_z])

    fullness = 5.5 + 3 * pucker + 2 * funnel - 2 * along("mouthPress")
    upper_edge = upper[0], upper_z + 0.6 + _ARCH * (fullness - 1 - 3.5 * weights["mouthRollUpper"])
    lower_edge = lower[0], lower_z - 0.6 - _ARCH * (fullness - 4.5 * weights["mouthRollLower"])
    tongue_root = upper[0] / 2, np.full_like(x, lower_z.min())
    tongue_tip = tongue_root[0], tongue_root[1] - 22 * _ARCH * weights["tongueOut"]
    thrust = _JAW_THRUST * weights["jawForward"]
    yield _ribbon("Front", 3, upper, lower, thrust)
    yield _ribbon("White", 4, upper, upper + 0.25 * (lower - upper), thrust)
    yield _ribbon("Lips", 5, upper_edge, upper, thrust)
    yield _ribbon("Lips", 6, lower, lower_edge, thrust)
    yield _ribbon("Lips", 7, tongue_root, tongue_tip, thrust)


def _jaw_share(z: np.ndarray) -> np.ndarray:
    return np.interp(z, _JAW_SPAN, (1, 0))


def _jaw_shift(weights: Weights) -> float:
    return _JAW_SHIFT * (weights["jawLeft"] - weights["jawRight"])


def _ribbon(colour: str, layer: int, top: ArrayLike, bottom: ArrayLike, thrust: float = 0) -> Patch:
    """Between two curves, each x and z (2, columns). With `thrust`, it goes forward as the jaw's skin does."""
    x, z = np.concatenate([bottom, top], 1)
    y = _FRONT - layer * _LAYER - thrust * _jaw_share(z)
    return Patch(colour, np.c_[x, y, z], _quads(np.arange(len(x)).reshape(2, -1)))


def _quads(index: np.ndarray) -> list[list[int]]:
    """Of a grid of vertices (rows, columns), seen with its rows going up and its columns to the right."""
    return np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4).tolist()
