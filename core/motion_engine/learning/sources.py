"""Cycles to learn from, out of a user's rig or BVH file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...base.errors import FootfallError
from ...formats.bvhreader import read_bvh
from ...formats.marks import read_marks
from ...model.gait_model import GaitModel
from ...model.skeleton import BoneAnimation, Skeleton
from .cycles import Cycle, Exemplar, cut_cycles
from .learn import learn_gait
from .marks import marked_cycles

_Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_BODY_SHARE, _TWIG = 0.7, 0.045  # of all bones' length; of the skeleton's size
_MOST_BONES = 120


def learn_from_files(name: str, paths: list[Path]) -> GaitModel:
    """From BVH files, or from JSON files of marked joints."""
    kinds = {path.suffix.lower() for path in paths}
    if kinds == {".json"}:
        return learned(name, {path: marked_cycles(*read_marks(path)) for path in paths}, side_on=True)
    if kinds == {".bvh"}:
        rigs = {path: _upright(read_bvh(path)) for path in paths}
        body = body_bones(rigs[paths[0]].skeleton)
        for path, rig in rigs.items():
            if rig.skeleton.names != rigs[paths[0]].skeleton.names:
                raise FootfallError(f"{path}: its skeleton is not that of {paths[0]}")
        return learned(name, {path: rig_cycles(rig, body) for path, rig in rigs.items()})
    raise FootfallError(f"{paths[0]}: learn from .bvh files, or from .json files of marked joints, or from one .blend")


def learned(name: str, sources: dict[object, list[Cycle]], side_on: bool = False) -> GaitModel:
    """Refuses, by its name, a source that does not show a gait of the first one's skeleton."""
    cycles = [cycle for own in sources.values() for cycle in own]
    for source, own in sources.items():
        if not own:
            raise FootfallError(
                f"{source}: no whole cycle of a gait found; it needs a loop, or two strides of one foot"
            )
        if (own[0].skeleton.names, *own[0].skeleton.parents) != (cycles[0].skeleton.names, *cycles[0].skeleton.parents):
            raise FootfallError(f"{source}: its skeleton is not that of {next(iter(sources))}")
        if own[0].skeleton.bone_count > _MOST_BONES:
            raise FootfallError(
                f"{source}: it has {own[0].skeleton.bone_count} large bones; the limit is {_MOST_BONES}"
            )
    model = learn_gait(name, cycles, side_on, variety=max(len(cycles) ** -0.2, 0.4))
    if not model.contact_names:
        raise FootfallError(f"{next(iter(sources))}: no foot ever rests on the floor, so it is no gait")
    return model


def body_bones(skeleton: Skeleton) -> np.ndarray:
    """All but a root bone above the hips, whatever else hangs from that, and twigs such as fingers."""
    lengths, rest = np.linalg.norm(skeleton.tails, axis=1), skeleton.rest_points()
    family = skeleton.carried() | np.eye(skeleton.bone_count, dtype=bool)
    branches = np.bincount(skeleton.parents[1:], minlength=skeleton.bone_count) > 1
    root = np.flatnonzero(np.r_[True, (branches & (lengths @ family > _BODY_SHARE * lengths.sum()))[1:]])[-1]
    reach = (family * np.linalg.norm((rest + skeleton.tails)[:, None] - rest, axis=-1)).max(0)
    size = np.ptp(rest[family[:, root]], axis=0).max()
    return np.flatnonzero(family[:, root] & ~(family & (reach <= _TWIG * size)).any(1))


def rig_cycles(rig: BoneAnimation, kept: np.ndarray) -> list[Cycle]:
    """Of these bones of a rig with Z up."""
    skeleton = rig.skeleton
    if len(kept) < 2 or not (size := np.ptp(skeleton.rest_points()[kept], axis=0).max()):
        return []
    lengths = np.linalg.norm(skeleton.tails, axis=1)
    parents = np.r_[-1, np.searchsorted(kept, skeleton.parents[kept[1:]])]
    tails = np.where(lengths[kept, None] > 1e-3 * size, skeleton.tails[kept], [0, 0, 0.02 * size])
    body = Skeleton(tuple(skeleton.names[bone] for bone in kept), parents, skeleton.offsets[kept], tails, 0 * tails)
    return cut_cycles(Exemplar(body.standing(), rig.fps, rig.heads[:, kept[0]], rig.world[:, kept]))


def _upright(bvh: BoneAnimation) -> BoneAnimation:
    """Y is up, unless what swings most hangs along Z, as in the files that Blender writes."""
    own = bvh.heads - bvh.heads[:, :1]
    hanging = -np.diff(own, axis=0, prepend=own[:1]).var(0).sum(1) @ (own - own.mean(1, keepdims=True)).mean(0)
    turn = np.eye(3) if hanging[2] > hanging[1] else _Y_UP_TO_Z_UP
    skeleton = replace(bvh.skeleton, offsets=bvh.skeleton.offsets @ turn.T, tails=bvh.skeleton.tails @ turn.T)
    return BoneAnimation(skeleton, bvh.fps, bvh.heads @ turn.T, turn @ bvh.world @ turn.T)
