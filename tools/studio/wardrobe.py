"""Dresses a body: clothes, shoes, hair and relaxed hands, as a skinned mesh that is ready to draw."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from footfall.core.model.humanoid import BONES, SIDES

from . import textures
from .body import Body
from .gestures import gesturing
from .makehuman import base_mesh, group_vertices, joint, skin_weights

_LONG_HAIR = "helper-hair"  # MakeHuman's groups of triangles
_SKIRT = "helper-skirt"
_DARK_SKIN = np.array([0.3, 0.18, 0.12])
_PALE_SKIN = np.array([0.93, 0.73, 0.62])
_MOUTH_BELOW_EYES = 0.04  # body heights
_SMOOTHING_ROUNDS = 4


@dataclass(frozen=True)
class Figure:
    triangles: np.ndarray  # (triangles, 3)
    skinning: np.ndarray  # (vertices, 2, bones * 4): times the bones' stacked transforms, gives place and normal
    paint: np.ndarray  # (vertices, 7): place in the mesh's own pose; how far inside shirt, trousers, shoes and hair
    colours: dict[str, tuple[float, ...]]  # and the places of the eye and the mouth, by the shader's names
    fabrics: tuple[np.ndarray, np.ndarray]  # shirt, trousers

    def posed(self, heads: np.ndarray, world: np.ndarray) -> np.ndarray:
        """(vertices, 2, 3) places and normals, for bone heads (bones, 3) and rotations (bones, 3, 3)."""
        transforms = np.concatenate([world.swapaxes(1, 2), heads[:, None]], 1).reshape(-1, 3).astype("f4")
        return (self.skinning.reshape(-1, len(transforms)) @ transforms).reshape(-1, 2, 3)


def dress(body: Body, height: float, rng: np.random.Generator, grain: float = 0.001, hands: str = "") -> Figure:
    """Vertices closer than `grain` body heights are merged: coarse figures draw faster."""
    triangles = _worn_triangles(body, rng)
    eye = joint(body.vertices, "l-eye")
    cover = _cover(body, eye, rng)
    bare = gesturing(body, hands) if hands else _with_curled_fingers(body, curvature=rng.uniform(4, 40))
    vertices = _draped(bare, triangles, cover, rng)
    kept, triangles = _merged(vertices, triangles, grain)

    paleness = rng.beta(1.6, 1.1)
    colours = {
        "skin": (1 - paleness) * _DARK_SKIN + paleness * _PALE_SKIN,
        "hair": rng.beta(0.8, 2.2) * np.array([0.75, 0.58, rng.uniform(0.3, 0.55)]) + 0.04,
        "shoes": textures.colour(rng),
        "eye": eye,
        "mouth": eye * [0, 1, 1] - [0, 0, _MOUTH_BELOW_EYES],
    }
    return Figure(
        triangles,
        skinning=_skinning(body, height, vertices[kept], _normals(vertices[kept], triangles), skin_weights()[kept]),
        paint=np.c_[vertices[kept], cover[kept]],
        colours={name: tuple(value) for name, value in colours.items()},
        fabrics=(textures.fabric(rng), textures.fabric(rng)),
    )


def _worn_triangles(body: Body, rng: np.random.Generator) -> np.ndarray:
    """(triangles, 3) of the body, and by chance of long hair and a skirt."""
    groups = ["body", "helper-l-eye", "helper-r-eye"]
    if rng.random() < (0.55 if body.female else 0.08):
        groups.append(_LONG_HAIR)
    if body.female and rng.random() < 0.15:
        groups.append(_SKIRT)
    return np.concatenate([base_mesh()[1][name] for name in groups])


def _merged(vertices: np.ndarray, triangles: np.ndarray, grain: float) -> tuple[np.ndarray, np.ndarray]:
    """The indices of the vertices that are kept, one in each cell of a grid, and the triangles between those."""
    used = np.unique(triangles)
    _, first, cells = np.unique(np.rint(vertices[used] / grain), axis=0, return_index=True, return_inverse=True)
    triangles = cells.ravel()[np.searchsorted(used, triangles)]
    has_area = (triangles != np.roll(triangles, 1, 1)).all(1)
    return used[first], triangles[has_area]


def _skinning(body: Body, height: float, vertices: np.ndarray, normals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`Figure.skinning`, for vertices and normals (vertices, 3) with weights (vertices, bones)."""
    skinning = np.zeros((len(vertices), 2, len(BONES), 4), "f4")
    skinning[:, 0, :, :3] = height * np.einsum("bij,vbj->vbi", body.to_rest, vertices[:, None] - body.heads)
    skinning[:, 0, :, 3] = 1
    skinning[:, 1, :, :3] = np.einsum("bij,vj->vbi", body.to_rest, normals)
    skinning *= weights[:, None, :, None]
    return skinning.reshape(len(vertices), 2, -1)


def _weight_of(*endings: str) -> np.ndarray:
    """(vertices,): of all bones whose names end so."""
    return skin_weights()[:, [index for index, name in enumerate(BONES) if name.endswith(endings)]].sum(1)


def _cover(body: Body, eye: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(vertices, 4): positive under the shirt, trousers, shoes and hair."""
    x, y, z = body.vertices.T
    joints = dict(zip(BONES, body.heads))
    on_an_arm = _weight_of("Arm", "Hand") > 0.3
    down_the_arm = np.where(on_an_arm, np.linalg.norm(np.c_[abs(x), y, z] - joints["LeftArm"], axis=1), 0)

    sleeve = rng.choice([0.02, rng.uniform(0.06, 0.12), rng.uniform(0.2, 0.27)], p=[0.15, 0.45, 0.4])  # none to long
    waist = joints["Hips"][2] + rng.uniform(0, 0.06)
    hem = waist + rng.choice([-rng.uniform(0.005, 0.06), 0.1, 1], p=[0.82, 0.09, 0.09])  # a shirt, a top, or neither
    cuff = rng.choice([rng.uniform(0.04, 0.08), rng.uniform(0.2, 0.46)], p=[0.6, 0.4])  # trousers or shorts
    collar = joints["Neck"][2] - rng.uniform(-0.005, 0.02) + 0.5 * (y - joints["Neck"][1]) + 0.3 * abs(x)
    shirt = np.min([sleeve - down_the_arm, np.where(on_an_arm & (hem < 1), 1, z - hem), collar - z], 0)
    trousers = np.where(on_an_arm, -1, np.minimum(waist - z, z - cuff))
    shoes = rng.choice([rng.uniform(0.04, 0.07), -1], p=[0.85, 0.15]) - z  # or bare feet
    hairline = eye[2] + rng.uniform(0.025, 0.04) - rng.uniform(0.6, 1) * np.maximum(y - eye[1] - 0.015, 0)
    hair = np.where(_weight_of("Head") > 0.5, z - hairline, -0.02)

    cover = np.c_[shirt, trousers, shoes, hair].clip(-0.05, 0.05)
    cover[group_vertices(_LONG_HAIR)] = -1, -1, -1, 1
    cover[group_vertices(_SKIRT)] = -1, 1, -1, -1
    return cover


def _with_curled_fingers(body: Body, curvature: float) -> np.ndarray:
    """The vertices (vertices, 3), with all beyond the knuckles bent along a circle."""
    vertices = body.vertices.copy()
    for side, outward in zip(SIDES, (1, -1)):
        to_rest = body.to_rest[BONES.index(f"{side}Hand")]
        knuckle = joint(body.vertices, f"{side[0].lower()}-finger-3-1")
        local = (vertices - knuckle) @ to_rest.T
        fingers = (_weight_of(f"{side}Hand") > 0.5) & (outward * local[:, 0] > 0)
        angle = curvature * outward * local[fingers, 0]
        radius = 1 / curvature + local[fingers, 2]
        local[fingers, 0] = outward * radius * np.sin(angle)
        local[fingers, 2] = radius * np.cos(angle) - 1 / curvature
        vertices[fingers] = local[fingers] @ to_rest + knuckle
    return vertices


def _draped(vertices: np.ndarray, triangles: np.ndarray, cover: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The vertices (vertices, 3), smoothed where they are clothed, and lifted off the skin where they are covered."""
    edges = triangles.ravel(), np.roll(triangles, 1, 1).ravel()
    adjacency = sparse.csr_array((np.ones(triangles.size), edges), shape=(len(vertices),) * 2)
    neighbours = adjacency.sum(1).clip(1)[:, None]
    clothed = (cover[:, :3] > 0).any(1)[:, None]
    for _ in range(_SMOOTHING_ROUNDS):
        vertices = np.where(clothed, adjacency @ vertices / neighbours, vertices)
    slack = [0.004 + 0.016 * rng.random() ** 2, 0.003 + 0.016 * rng.random() ** 2, 0.005, rng.uniform(0.002, 0.012)]
    thickness = np.where(cover > 0, slack, 0).max(1, keepdims=True)
    return vertices + thickness * _normals(vertices, triangles)


def _normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """(vertices, 3)"""
    a, b, c = vertices[triangles.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
