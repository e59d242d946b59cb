"""Dresses a body: clothes, shoes, hair and relaxed hands, as a skinned mesh that is ready to draw."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from footfall.core.model.humanoid import BONES, SIDES

from . import textures
from .body import Body, base_mesh, joint, skin_weights
from .gestures import gesturing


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
    groups, weights = base_mesh()[1], skin_weights()
    worn = ["body", "helper-l-eye", "helper-r-eye"]
    worn += ["helper-hair"] * (rng.random() < (0.55 if body.female else 0.08))
    worn += ["helper-skirt"] * (body.female and rng.random() < 0.15)
    triangles = np.concatenate([groups[name] for name in worn])
    eye = joint(body.vertices, "l-eye")
    cover = _cover(body, eye, rng)
    cover[np.unique(groups["helper-hair"])] = -1, -1, -1, 1
    cover[np.unique(groups["helper-skirt"])] = -1, 1, -1, -1
    vertices = _drape(
        gesturing(body, hands) if hands else _curl_fingers(body, rng.uniform(4, 40)), triangles, cover, rng
    )

    used = np.unique(triangles)
    _, first, merged = np.unique(np.rint(vertices[used] / grain), axis=0, return_index=True, return_inverse=True)
    triangles = merged.ravel()[np.searchsorted(used, triangles)]
    triangles = triangles[(triangles != np.roll(triangles, 1, 1)).all(1)]
    vertices, weights, cover = vertices[used[first]], weights[used[first]], cover[used[first]]

    skinning = np.zeros((len(vertices), 2, len(BONES), 4), "f4")
    skinning[:, 0, :, :3] = height * np.einsum("bij,vbj->vbi", body.to_rest, vertices[:, None] - body.heads)
    skinning[:, 0, :, 3] = 1
    skinning[:, 1, :, :3] = np.einsum("bij,vj->vbi", body.to_rest, _normals(vertices, triangles))
    skinning *= weights[:, None, :, None]
    tone = rng.beta(1.6, 1.1)
    colours = {
        "skin": (1 - tone) * np.array([0.3, 0.18, 0.12]) + tone * np.array([0.93, 0.73, 0.62]),
        "hair": rng.beta(0.8, 2.2) * np.array([0.75, 0.58, rng.uniform(0.3, 0.55)]) + 0.04,
        "shoes": textures.colour(rng),
        "eye": eye,
        "mouth": eye * [0, 1, 1] - [0, 0, 0.04],
    }
    return Figure(
        triangles,
        skinning.reshape(len(vertices), 2, -1),
        np.c_[vertices, cover],
        {name: tuple(value) for name, value in colours.items()},
        (textures.fabric(rng), textures.fabric(rng)),
    )


def _share(*bones: str) -> np.ndarray:
    return skin_weights()[:, [index for index, name in enumerate(BONES) if name.endswith(bones)]].sum(1)


def _cover(body: Body, eye: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(vertices, 4): positive under the shirt, trousers, shoes and hair."""
    x, y, z = body.vertices.T
    head = dict(zip(BONES, body.heads))
    arm = _share("Arm", "Hand") > 0.3
    down_arm = arm * np.linalg.norm(np.c_[abs(x), y, z] - head["LeftArm"], axis=1)
    sleeve = rng.choice([0.02, rng.uniform(0.06, 0.12), rng.uniform(0.2, 0.27)], p=[0.15, 0.45, 0.4])
    waist = head["Hips"][2] + rng.uniform(0, 0.06)
    hem = waist + rng.choice([-rng.uniform(0.005, 0.06), 0.1, 1], p=[0.82, 0.09, 0.09])
    cuff = rng.choice([rng.uniform(0.04, 0.08), rng.uniform(0.2, 0.46)], p=[0.6, 0.4])
    collar = head["Neck"][2] - rng.uniform(-0.005, 0.02) + 0.5 * (y - head["Neck"][1]) + 0.3 * abs(x)
    shirt = np.min([sleeve - down_arm, np.where(arm & (hem < 1), 1, z - hem), collar - z], 0)
    trousers = np.where(arm, -1, np.minimum(waist - z, z - cuff))
    shoes = rng.choice([rng.uniform(0.04, 0.07), -1], p=[0.85, 0.15]) - z
    hairline = eye[2] + rng.uniform(0.025, 0.04) - rng.uniform(0.6, 1) * np.maximum(y - eye[1] - 0.015, 0)
    return np.c_[shirt, trousers, shoes, np.where(_share("Head") > 0.5, z - hairline, -0.02)].clip(-0.05, 0.05)


def _curl_fingers(body: Body, curvature: float) -> np.ndarray:
    vertices = body.vertices.copy()
    for side, out in zip(SIDES, (1, -1)):
        bone = BONES.index(f"{side}Hand")
        knuckle = joint(body.vertices, f"{side[0].lower()}-finger-3-1")
        local = (vertices - knuckle) @ body.to_rest[bone].T
        fingers = (_share(f"{side}Hand") > 0.5) & (out * local[:, 0] > 0)
        angle, radius = curvature * out * local[fingers, 0], 1 / curvature + local[fingers, 2]
        local[fingers, 0], local[fingers, 2] = out * radius * np.sin(angle), radius * np.cos(angle) - 1 / curvature
        vertices[fingers] = local[fingers] @ body.to_rest[bone] + knuckle
    return vertices


def _drape(vertices: np.ndarray, triangles: np.ndarray, cover: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Smooth the body where it is covered, and lift the cover off the skin."""
    ends = triangles.ravel(), np.roll(triangles, 1, 1).ravel()
    links = sparse.csr_array((np.ones(triangles.size), ends), shape=(len(vertices),) * 2)
    covered, neighbours = (cover[:, :3] > 0).any(1)[:, None], links.sum(1).clip(1)[:, None]
    for _ in range(4):
        vertices = np.where(covered, links @ vertices / neighbours, vertices)
    slack = [0.004 + 0.016 * rng.random() ** 2, 0.003 + 0.016 * rng.random() ** 2, 0.005, rng.uniform(0.002, 0.012)]
    thickness = ((cover > 0) * slack).max(1, keepdims=True)
    return vertices + thickness * _normals(vertices, triangles)


def _normals(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    a, b, c = vertices[triangles.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
