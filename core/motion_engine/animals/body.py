"""An animal's build: its bones at rest, and the flesh around them as tapered capsules."""

from typing import Any, NamedTuple

import numpy as np

from ...model.humanoid import SIDES
from ...model.quadruped import BONES, PARENTS, POINTS
from ...model.skeleton import split_side

Number = Any  # a float, or an array of them for many bodies at once


class Build(NamedTuple):
    """Lengths and radii are natural logarithms of the factor on a usual animal's. Angles are radians."""

    trunk: Number = 0.0
    rump_rise: Number = 0.0  # by which the hind legs are longer, and the forelegs shorter
    hock: Number = 0.0  # its height
    wrist: Number = 0.0
    toe: Number = 0.0
    toe_angle: Number = -0.8  # a hoof stands steeper than a paw
    crouch: Number = 0.0  # how far the hind leg zigzags
    neck: Number = 0.0
    head: Number = 0.0
    tail: Number = 0.0
    neck_angle: Number = 0.3
    head_angle: Number = -0.7
    tail_angle: Number = 0.6  # positive hangs
    tail_curl: Number = 0.0
    trunk_depth: Number = 0.0
    rump_radius: Number = 0.0
    belly_radius: Number = 0.0
    thigh_radius: Number = 0.0
    arm_radius: Number = 0.0
    shank_radius: Number = 0.0
    neck_radius: Number = 0.0
    head_radius: Number = 0.0
    tail_radius: Number = 0.0
    splay: Number = 0.0  # a length, by which a view from above shows the left legs higher than the middle


BUILD_SIGMAS = Build(
    trunk=0.17,
    rump_rise=0.05,
    hock=0.18,
    wrist=0.22,
    toe=0.1,
    toe_angle=0.2,
    crouch=0.2,
    neck=0.3,
    head=0.2,
    tail=0.35,
    neck_angle=0.6,
    head_angle=0.35,
    tail_angle=1.0,
    tail_curl=0.25,
    trunk_depth=0.17,
    rump_radius=0.1,
    belly_radius=0.15,
    thigh_radius=0.15,
    arm_radius=0.15,
    shank_radius=0.3,
    neck_radius=0.25,
    head_radius=0.2,
    tail_radius=0.7,
    splay=0.01,
)

# A *node* is a point of the skeleton, or the centre of a part of the trunk, which hangs below the spine.
_TRUNK_CENTRES = {"Rump": "Hips", "Belly": "Spine", "Ribs": "Chest"}
NODES = *POINTS, *_TRUNK_CENTRES
_NODE_PARENTS = np.r_[PARENTS, [BONES.index(bone) for bone in _TRUNK_CENTRES.values()]]
_PARTS = [split_side(name)[1] for name in NODES]
_SPINE_DEPTH = 0.08  # under the line of the back

_HIND_FLESH = "HindUpLeg", "HindLeg", "HindFoot", "HindToe", "HindToeEnd"
_FORE_FLESH = "ForeUpLeg", "ForeLeg", "ForeFoot", "ForeToe", "ForeToeEnd"
_FLESH = [
    ("Rump", "Belly", "Ribs"),
    ("Neck", "Neck1", "Head", "HeadEnd"),
    ("Tail", "Tail1", "Tail2", "Tail2End"),
    *([side + part for part in leg] for leg in (_HIND_FLESH, _FORE_FLESH) for side in SIDES),
]
CAPSULES = np.array([[NODES.index(name) for name in pair] for chain in _FLESH for pair in zip(chain, chain[1:])])
SIDE_SIGNS = np.array([name.startswith("Left") - name.startswith("Right") for name in NODES])


def _ancestry() -> np.ndarray:
    """(nodes, nodes): whether the row's offset is part of the column's position."""
    ancestry = np.eye(len(NODES))
    for node, parent in enumerate(_NODE_PARENTS[1:], 1):
        ancestry[:, node] += ancestry[:, parent]
    return ancestry


_ANCESTRY = _ancestry()


def capsules_of(*words: str) -> np.ndarray:
    """(capsules,): whether each starts at a node whose name has one of these words."""
    return np.array([any(word in NODES[start] for word in words) for start, _ in CAPSULES])


TRUNK = capsules_of("Rump", "Belly")


def rest_offsets(build: Build) -> np.ndarray:
    """(..., nodes): each from its parent in a standing animal. The root's is from the ground under its middle."""
    radii = _radii(build)
    half_trunk = 0.37 * np.exp(build.trunk)
    neck = 0.22 * np.exp(build.neck + 1j * build.neck_angle)
    tail = -0.16 * np.exp(build.tail + 1j * build.tail_angle)
    hind = np.exp(build.rump_rise)
    fore = np.exp(-build.rump_rise)
    hips = -half_trunk + 1j * (1 - _SPINE_DEPTH) * hind
    chest = half_trunk + 1j * (1 - _SPINE_DEPTH) * fore
    toe = 0.11 * np.exp(build.toe + 1j * build.toe_angle)
    crouch = np.exp(build.crouch)
    # Heights of joints. The elbow is about level with the bottom of the chest.
    hock = 0.31 * np.exp(build.hock)
    shoulder = 0.72 * fore * np.exp(-0.25 * build.trunk_depth)
    elbow = 0.56 * fore * np.exp(-0.6 * build.trunk_depth)
    wrist = 0.45 * elbow * np.exp(build.wrist)
    thigh = 0.12 * crouch - 0.5j * (0.8 * hind - hock)
    offsets = {
        "Hips": hips,
        "Spine": (chest - hips) / 2,
        "Chest": (chest - hips) / 2,
        "Neck": 0.1 - 1j * (radii["Neck"] - 0.6 * _SPINE_DEPTH),
        "Neck1": neck,
        "Head": neck,
        "HeadEnd": 0.25 * np.exp(build.head + 1j * build.head_angle),
        "Tail": -0.11 + 1j * (0.045 - 0.7 * radii["Tail1"]),
        "Tail1": tail,
        "Tail2": tail * np.exp(1j * build.tail_curl),
        "Tail2End": tail * np.exp(2j * build.tail_curl),
        "HindUpLeg": 1j * (0.8 * hind - hips.imag),
        "HindLeg": thigh,
        "HindFoot": -0.2 * crouch + 1j * thigh.imag,
        "HindToe": 0.02 - 1j * (hock + toe.imag),
        "HindToeEnd": toe,
        "ForeShoulder": 0j,
        "ForeUpLeg": 0.12 + 1j * (shoulder - chest.imag),
        "ForeLeg": -0.12 + 1j * (elbow - shoulder),
        "ForeFoot": 1j * (wrist - elbow),
        "ForeToe": -1j * (wrist + toe.imag),
        "ForeToeEnd": toe,
    }
    for name, along in (("Rump", 0.04), ("Belly", 0), ("Ribs", -0.03)):
        offsets[name] = along - 1j * (radii[name] - _SPINE_DEPTH)
    return _by_node(offsets)


def node_radii(build: Build) -> np.ndarray:
    """(..., nodes)"""
    return _by_node(_radii(build))


def node_positions(offsets: np.ndarray, root: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """(..., nodes), from the root's position (...) and each bone's angle from rest in the world (..., bones)."""
    steps = offsets * np.exp(1j * angles)[..., _NODE_PARENTS]
    steps[..., 0] = root
    return steps.real @ _ANCESTRY + 1j * (steps.imag @ _ANCESTRY)


def _radii(build: Build) -> dict[str, Number]:
    """By node, without its side. Those with no flesh of their own have none."""
    ribs = 0.22 * np.exp(build.trunk_depth)
    thigh, arm, shank = np.exp(build.thigh_radius), np.exp(build.arm_radius), np.exp(build.shank_radius)
    neck, head, tail = np.exp(build.neck_radius), np.exp(build.head_radius), np.exp(build.tail_radius)
    return {
        "Rump": 0.78 * ribs * np.exp(build.rump_radius),
        "Belly": 0.92 * ribs * np.exp(build.belly_radius),
        "Ribs": ribs,
        "Neck": 0.15 * neck,
        "Neck1": 0.11 * neck,
        "Head": 0.1 * head,
        "HeadEnd": 0.045 * head,
        "Tail": 0.03 * tail**0.8,
        "Tail1": 0.035 * tail,
        "Tail2": 0.035 * tail,
        "Tail2End": 0.02 * tail,
        "HindUpLeg": 0.13 * thigh,
        "HindLeg": 0.09 * thigh,
        "HindFoot": 0.034 * shank,
        "HindToe": 0.026 * shank,
        "HindToeEnd": 0.015 * shank,
        "ForeUpLeg": 0.08 * arm,
        "ForeLeg": 0.06 * arm,
        "ForeFoot": 0.03 * shank,
        "ForeToe": 0.026 * shank,
        "ForeToeEnd": 0.015 * shank,
    }


def _by_node(values: dict[str, Number]) -> np.ndarray:
    """(..., nodes), with the same value on both sides."""
    table = np.stack(np.broadcast_arrays(*values.values(), 0.0), -1)
    columns = {name: column for column, name in enumerate(values)}
    return table[..., [columns.get(part, -1) for part in _PARTS]]
