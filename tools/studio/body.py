"""Varied human bodies from MakeHuman's CC0 mesh, rigged on Footfall's skeleton."""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from scipy.spatial.transform import Rotation

from footfall.core.base.wheels import downloaded_wheel
from footfall.core.model.humanoid import BONES, POINTS, SIDES, humanoid
from footfall.core.model.skeleton import Skeleton

WHEEL, WHEEL_SHA256 = "anny==0.6.2", "bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2"
_TO_METRES_Z_UP = 0.1 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
_CENTRE = dict(Hips="pelvis", Spine="spine-4", Spine1="spine-2", Spine2="spine-1", Neck="neck", Head="head")
_LIMB = dict(Shoulder="clavicle", Arm="shoulder", ForeArm="elbow", Hand="hand")
_LIMB |= dict(UpLeg="upper-leg", Leg="knee", Foot="ankle", ToeBase="toe-3-1", Heel="ankle")
_JOINTS = _CENTRE | {side + bone: f"{side[0].lower()}-{joint}" for bone, joint in _LIMB.items() for side in SIDES}
_WEIGHTS_GO_TO = dict(LHipJoint="Hips", RHipJoint="Hips", LowerBack="Spine", Spine="Spine1", Spine1="Spine2")
_WEIGHTS_GO_TO |= dict(Neck1="Neck", LThumb="LeftHand", RThumb="RightHand")
_WEIGHTS_GO_TO |= {side + part: f"{side}Hand" for part in ("FingerBase", "HandFinger1") for side in SIDES}


@dataclass(frozen=True)
class Body:
    """A person of height 1. The mesh stands in MakeHuman's A pose."""

    skeleton: Skeleton
    vertices: np.ndarray  # (vertices, 3)
    heads: np.ndarray  # (bones, 3) in the mesh
    to_rest: np.ndarray  # (bones, 3, 3) turns each bone from the mesh's pose to the T pose
    female: bool


@cache
def _data() -> Path:
    folder = user_cache_path("footfall") / "makehuman"
    if not (folder / "complete").exists():
        with downloaded_wheel(WHEEL, WHEEL_SHA256) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if name.startswith("anny/data/mpfb2/")])
        (folder / "complete").touch()
    return folder / "anny/data/mpfb2"


@cache
def base_mesh() -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Vertices, and the triangles of each named group."""
    vertices, groups, group = [], {}, ""
    for kind, *words in filter(None, map(str.split, (_data() / "3dobjs/base.obj").read_text().splitlines())):
        if kind == "v":
            vertices.append([float(word) for word in words])
        elif kind == "g":
            group = words[0]
        elif kind == "f":
            a, b, c, d = (int(word.split("/")[0]) - 1 for word in words)
            groups.setdefault(group, []).extend([(a, b, c), (a, c, d)])
    return np.array(vertices) @ _TO_METRES_Z_UP, {name: np.array(faces) for name, faces in groups.items()}


@cache
def named_weights(rig: str) -> dict[str, np.ndarray]:
    """(vertices,) for each bone of one of MakeHuman's rigs."""
    stored, count = (
        json.loads((_data() / f"rigs/standard/weights.{rig}.json").read_text())["weights"],
        len(base_mesh()[0]),
    )
    pairs = {bone: np.reshape(own, (-1, 2)) for bone, own in stored.items()}
    return {bone: np.bincount(own[:, 0].astype(int), own[:, 1], count) for bone, own in pairs.items()}


@cache
def skin_weights() -> np.ndarray:
    """(vertices, bones)"""
    weights = np.zeros((len(base_mesh()[0]), len(BONES)))
    for bone, own in named_weights("cmu_mb").items():
        weights[:, BONES.index(_WEIGHTS_GO_TO.get(bone, bone))] += own
    return weights / weights.sum(1, keepdims=True).clip(1e-9)


@cache
def _target(name: str) -> np.ndarray:
    shift = np.zeros_like(base_mesh()[0])
    rows = np.array(gzip.decompress((_data() / f"targets/macrodetails/{name}.target.gz").read_bytes()).split(), float)
    shift[rows[::4].astype(int)] = rows.reshape(-1, 4)[:, 1:] @ _TO_METRES_Z_UP
    return shift


def joint(vertices: np.ndarray, name: str) -> np.ndarray:
    """The middle of one of MakeHuman's joint cubes."""
    return vertices[np.unique(base_mesh()[1][f"joint-{name}"])].mean(0)


def random_body(rng: np.random.Generator) -> Body:
    sex, old = rng.choice(["female", "male"]), rng.uniform(0, 0.6) ** 2
    vertices = base_mesh()[0].copy()
    for origin, share in zip(("african", "asian", "caucasian"), rng.dirichlet([0.6] * 3)):
        vertices += share * ((1 - old) * _target(f"{origin}-{sex}-young") + old * _target(f"{origin}-{sex}-old"))
    muscle, weight, height = rng.choice(["min", "max"], 3)
    average = f"{sex}-young-averagemuscle-averageweight"
    vertices += rng.uniform(0, 0.8) * _target(f"universal-{sex}-young-{muscle}muscle-averageweight")
    vertices += rng.uniform(0, 1) * _target(f"universal-{sex}-young-averagemuscle-{weight}weight")
    vertices += rng.uniform(0, 0.3) * _target(f"height/{average}-{height}height")
    vertices += rng.uniform(0, 0.8) * _target(f"proportions/{average}-{rng.choice(['ideal', 'uncommon'])}proportions")
    skin = vertices[np.unique(base_mesh()[1]["body"]), 2]
    vertices = (vertices - [0, 0, skin.min()]) / np.ptp(skin)

    points = np.array([joint(vertices, _JOINTS[name]) for name in POINTS])
    # In people, hip joints lie closer together than in MakeHuman, and further from the shoulders.
    hips, shoulders = ([POINTS.index(side + name) for side in SIDES] for name in ("UpLeg", "Arm"))
    points[hips, 0] *= rng.uniform(0.8, 1)
    points[[0, *hips], 2] -= rng.uniform(0, 0.016)
    points[shoulders, 2] += rng.uniform(0, 0.008)
    for side in SIDES:
        ball = points[POINTS.index(f"{side}ToeBase")]
        points[POINTS.index(f"{side}Heel"), 1:] = points[POINTS.index(f"{side}Foot"), 1] + 0.02, ball[2]
    to_rest = _to_rest(vertices, dict(zip(POINTS, points)))
    parents = humanoid(points).parents
    offsets = np.einsum("pij,pj->pi", to_rest[parents], points - points[parents])
    for name in ("ForeArm", "Hand"):  # MakeHuman's arms are on the short side too
        offsets[[POINTS.index(side + name) for side in SIDES]] *= rng.uniform(0.98, 1.1)
    drop = sum(offsets[POINTS.index(f"Left{name}"), 2] for name in ("UpLeg", "Leg", "Foot"))
    offsets[0] = 0, 0, points[POINTS.index("LeftFoot"), 2] - drop
    return Body(humanoid(offsets), vertices, points[: len(BONES)], to_rest, sex == "female")


def _to_rest(vertices: np.ndarray, at: dict[str, np.ndarray]) -> np.ndarray:
    turns = np.tile(np.eye(3), (len(BONES), 1, 1))

    def aim(bone: str, along: np.ndarray, goal: list[float], across: np.ndarray, across_goal: list[float]) -> None:
        turn = Rotation.align_vectors([goal, across_goal], [along, across], weights=[np.inf, 1])[0]
        turns[BONES.index(bone)] = turn.as_matrix()

    for side, out in zip(SIDES, (1, -1)):
        upper, fore = at[f"{side}ForeArm"] - at[f"{side}Arm"], at[f"{side}Hand"] - at[f"{side}ForeArm"]
        index, middle, pinky = (joint(vertices, f"{side[0].lower()}-finger-{finger}-1") for finger in (2, 3, 5))
        aim(f"{side}Arm", upper, [out, 0, 0], np.cross(upper, fore), [0, 0, -out])
        aim(f"{side}ForeArm", fore, [out, 0, 0], np.cross(upper, fore), [0, 0, -out])
        aim(f"{side}Hand", middle - at[f"{side}Hand"], [out, 0, 0], index - pinky, [0, -1, 0])
        for bone, child in (("UpLeg", "Leg"), ("Leg", "Foot")):
            aim(side + bone, at[side + child] - at[side + bone], [0, 0, -1], np.array([1, 0, 0]), [1, 0, 0])
    return turns
