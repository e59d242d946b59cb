"""How skeletons and gait models are stored."""

from typing import Any

import numpy as np

from ...model.anatomy import human_limits, human_masses
from ...model.gait_model import PHASES, GaitModel
from ...model.humanoid import BONES, POINTS
from ...model.skeleton import GENERIC, HUMAN, Skeleton
from ..schema import BOOL, FLOAT, TEXT, Array, Items, Key, Location, Record, Scalar, Table

_MIN_PERIOD = 0.1  # seconds
_MAX_PERIOD = 5
_MAX_PERIOD_SIGMA = 2  # of its logarithm


def _check_skeleton(skeleton: Skeleton, at: Location) -> None:
    at.require(0 < skeleton.bone_count <= len(skeleton.names), "has no bones, or more bones than points")
    earlier = np.minimum(np.arange(1, len(skeleton.names)), skeleton.bone_count)
    in_order = ((skeleton.parents[1:] >= 0) & (skeleton.parents[1:] < earlier)).all()
    at.require(skeleton.parents[0] == -1 and in_order, "has a point before its parent")
    at.require(skeleton.with_tips().length > 0, "has no height")
    if skeleton.kind == HUMAN:
        at.require(set(BONES) <= set(skeleton.bones) and set(POINTS) <= set(skeleton.names), "lacks a human's bones")
    at.require(set(skeleton.masses) <= set(skeleton.names), "has a mass for a point that it lacks")
    at.require(all(mass > 0 for mass in skeleton.masses.values()), "has a mass that is not positive")
    for bone, pairs in skeleton.limits.items():
        at.require(bone in skeleton.bones, "has limits for a bone that it lacks")
        is_hinge = skeleton.hinges[skeleton.names.index(bone)].any()
        at.require(len(pairs) == (1 if is_hinge else 3), f"has the wrong number of limits for {bone}")


def _check_gait_model(model: GaitModel, at: Location) -> None:
    plausible = _MIN_PERIOD < model.period < _MAX_PERIOD and 0 <= model.period_sigma < _MAX_PERIOD_SIGMA
    at.require(plausible, "has no gait's period")
    at.require(set(model.contact_names) <= set(model.skeleton.names), "has a contact that its skeleton lacks")
    at.require(len(model.strides), "has no mean")
    at.require_size("joints", len(model.figure.names))
    at.require_size("bones", model.skeleton.bone_count)


SKELETON = Record(
    Skeleton,
    _check_skeleton,
    names=Items(TEXT, "points"),
    parents=Array("points", kinds="i"),
    offsets=Array("points", 3),
    tails=Array("bones", 3),
    hinges=Array("bones", 3),
    kind=Scalar(str, (HUMAN, GENERIC)),
    limits=Table(Items(Items(FLOAT, 2))),
    masses=Table(FLOAT),
)
GAIT_MODEL = Record(
    GaitModel,
    _check_gait_model,
    name=TEXT,
    skeleton=SKELETON,
    side_on=BOOL,
    contact_names=Items(TEXT, "contacts"),
    period=FLOAT,
    period_spread=Key(FLOAT, attribute="period_sigma"),
    strides=Array("modes"),
    poses=Array(PHASES, "modes", "joints", 3),
    motion_covariances=Array(PHASES, "joints", 2, 2),
    link_spreads=Key(Array(PHASES, "joints", 3), attribute="link_sigmas"),
    rotations=Array(PHASES, "bones", 3, 3),
    contacts=Array(PHASES, "contacts"),
    girths=Array("joints"),
)


def add_anatomy(skeleton: dict[str, Any]) -> None:
    """Migrate a stored skeleton of take 2 or gait model 1, where only its names told whether it was a human's."""
    if tuple(skeleton["names"]) == POINTS:
        limits = {bone: [list(pair) for pair in pairs] for bone, pairs in human_limits().items()}
        skeleton |= {"kind": HUMAN, "limits": limits, "masses": human_masses()}
    else:
        skeleton |= {"kind": GENERIC, "limits": {}, "masses": {}}
