"""Varied human bodies from MakeHuman's mesh, rigged on Footfall's skeleton. Lengths are in body heights."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from footfall.core.model.humanoid import BONES, POINTS, SIDES, humanoid
from footfall.core.model.skeleton import Skeleton

from .makehuman import base_mesh, group_vertices, joint, shape_target

# MakeHuman's joint cube for each of our points.
_TRUNK_JOINTS = dict(Hips="pelvis", Spine="spine-4", Spine1="spine-2", Spine2="spine-1", Neck="neck", Head="head")
_ARM_JOINTS = dict(Shoulder="clavicle", Arm="shoulder", ForeArm="elbow", Hand="hand")
_LEG_JOINTS = dict(UpLeg="upper-leg", Leg="knee", Foot="ankle", ToeBase="toe-3-1", Heel="ankle")
_JOINTS = _TRUNK_JOINTS | {
    side + point: f"{side[0].lower()}-{cube}" for point, cube in (_ARM_JOINTS | _LEG_JOINTS).items() for side in SIDES
}

SHIN_OVER_THIGH = 0.83, 1.04  # the range over people; MakeHuman's own is about 1.08
# By how much the bone that ends at each point is stretched. MakeHuman's arms are on the short side, and its upper arm
# is no longer than its forearm, as people's is.
_EVEN_ARMS = {"ForeArm": (0.98, 1.1), "Hand": (0.98, 1.1)}
_PEOPLES_ARMS = {"ForeArm": (1.02, 1.2), "Hand": (0.94, 1.08)}
_CHILD_CHANCE = 0.12
_CHILD_SHARE = 0.5, 1.0  # of the way from a young adult to a ten-year-old
_MOST_STATURE = 0.3  # of the way to MakeHuman's tallest or shortest
_MOST_STATURE_VARIED = 0.7
_CROTCH_BELOW_HIPS = 0.08  # the mesh above it keeps its shape when the knees move
_HEEL_BEHIND_ANKLE = 0.02


@dataclass(frozen=True)
class Body:
    """A person of height 1. The mesh stands in MakeHuman's A pose."""

    skeleton: Skeleton
    vertices: np.ndarray  # (vertices, 3)
    heads: np.ndarray  # (bones, 3) in the mesh
    to_rest: np.ndarray  # (bones, 3, 3) turns each bone from the mesh's pose to the T pose
    female: bool


def random_body(rng: np.random.Generator) -> Body:
    """An adult in MakeHuman's own proportions."""
    vertices, female = _random_shape(rng, child=0, most_stature=_MOST_STATURE)
    return _rigged(vertices, _joint_positions(vertices, rng), female, _EVEN_ARMS, rng)


def varied_body(rng: np.random.Generator) -> Body:
    """A child or an adult, tall or short, with limbs in the proportions that people have."""
    child = rng.uniform(*_CHILD_SHARE) if rng.random() < _CHILD_CHANCE else 0
    vertices, female = _random_shape(rng, child, _MOST_STATURE_VARIED)
    points = _joint_positions(vertices, rng)
    hip, knee, ankle = (points[POINTS.index(f"Left{name}"), 2] for name in ("UpLeg", "Leg", "Foot"))
    ratio = rng.uniform(*SHIN_OVER_THIGH)
    new_knee = ankle + (hip - ankle) * ratio / (1 + ratio)
    for positions in (vertices, points):
        positions[:, 2] += np.interp(positions[:, 2], [ankle, knee, hip - _CROTCH_BELOW_HIPS], [0, new_knee - knee, 0])
    return _rigged(vertices, points, female, _PEOPLES_ARMS, rng)


def _random_shape(rng: np.random.Generator, child: float, most_stature: float) -> tuple[np.ndarray, bool]:
    """The vertices (vertices, 3) of a mesh of height 1, and whether it is female."""
    sex = rng.choice(["female", "male"])
    old = (1 - child) * rng.uniform(0, 0.6) ** 2
    ages = {"young": 1 - old - child, "old": old, "child": child}
    vertices = base_mesh()[0].copy()
    for origin, share in zip(("african", "asian", "caucasian"), rng.dirichlet([0.6] * 3)):
        vertices += share * sum(amount * shape_target(f"{origin}-{sex}-{age}") for age, amount in ages.items())

    muscle, weight, stature = rng.choice(["min", "max"], 3)
    average = f"{sex}-young-averagemuscle-averageweight"
    adult = 1 - child
    vertices += adult * rng.uniform(0, 0.8) * shape_target(f"universal-{sex}-young-{muscle}muscle-averageweight")
    vertices += adult * rng.uniform(0, 1) * shape_target(f"universal-{sex}-young-averagemuscle-{weight}weight")
    vertices += adult * rng.uniform(0, most_stature) * shape_target(f"height/{average}-{stature}height")
    amount = adult * rng.uniform(0, 0.8)
    vertices += amount * shape_target(f"proportions/{average}-{rng.choice(['ideal', 'uncommon'])}proportions")

    heights = vertices[group_vertices("body"), 2]
    return (vertices - [0, 0, heights.min()]) / np.ptp(heights), sex == "female"


def _joint_positions(vertices: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(POINTS, 3) in the mesh."""
    points = np.array([joint(vertices, _JOINTS[name]) for name in POINTS])
    # In people, hip joints lie closer together than in MakeHuman, and further from the shoulders.
    hips = [POINTS.index(f"{side}UpLeg") for side in SIDES]
    shoulders = [POINTS.index(f"{side}Arm") for side in SIDES]
    points[hips, 0] *= rng.uniform(0.8, 1)
    points[[0, *hips], 2] -= rng.uniform(0, 0.016)
    points[shoulders, 2] += rng.uniform(0, 0.008)
    for side in SIDES:
        heel = points[POINTS.index(f"{side}Heel")]
        heel[1] += _HEEL_BEHIND_ANKLE
        heel[2] = points[POINTS.index(f"{side}ToeBase"), 2]
    return points


def _rigged(
    vertices: np.ndarray,
    points: np.ndarray,
    female: bool,
    arms: dict[str, tuple[float, float]],
    rng: np.random.Generator,
) -> Body:
    to_rest = _to_rest(vertices, dict(zip(POINTS, points)))
    parents = humanoid(points).parents
    offsets = np.einsum("pij,pj->pi", to_rest[parents], points - points[parents])
    for name, stretch in arms.items():
        offsets[[POINTS.index(side + name) for side in SIDES]] *= rng.uniform(*stretch)
    root_to_ankle = sum(offsets[POINTS.index(f"Left{name}"), 2] for name in ("UpLeg", "Leg", "Foot"))
    offsets[0] = 0, 0, points[POINTS.index("LeftFoot"), 2] - root_to_ankle
    return Body(humanoid(offsets), vertices, heads=points[: len(BONES)], to_rest=to_rest, female=female)


def _to_rest(vertices: np.ndarray, points: dict[str, np.ndarray]) -> np.ndarray:
    """(bones, 3, 3)"""
    rotations = np.tile(np.eye(3), (len(BONES), 1, 1))

    def aim(bone: str, along: np.ndarray, goal: list[float], across: np.ndarray, across_goal: list[float]) -> None:
        """Turn `along` exactly to its goal, and `across` as near to its own as can be."""
        rotation = Rotation.align_vectors([goal, across_goal], [along, across], weights=[np.inf, 1])[0]
        rotations[BONES.index(bone)] = rotation.as_matrix()

    for side, outward in zip(SIDES, (1, -1)):
        upper_arm = points[f"{side}ForeArm"] - points[f"{side}Arm"]
        forearm = points[f"{side}Hand"] - points[f"{side}ForeArm"]
        hinge = np.cross(upper_arm, forearm)
        index, middle, pinky = (joint(vertices, f"{side[0].lower()}-finger-{finger}-1") for finger in (2, 3, 5))
        aim(f"{side}Arm", upper_arm, [outward, 0, 0], hinge, [0, 0, -outward])
        aim(f"{side}ForeArm", forearm, [outward, 0, 0], hinge, [0, 0, -outward])
        aim(f"{side}Hand", middle - points[f"{side}Hand"], [outward, 0, 0], index - pinky, [0, -1, 0])
        for bone, child in (("UpLeg", "Leg"), ("Leg", "Foot")):
            aim(side + bone, points[side + child] - points[side + bone], [0, 0, -1], np.array([1, 0, 0]), [1, 0, 0])
    return rotations
