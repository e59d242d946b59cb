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
_MAX_BONES = 120
_MIN_BODY_SHARE = 0.7  # of all bones' length, which the hips carry
# As shares of the skeleton's size.
_MAX_TWIG_LENGTH = 0.045
_MIN_BONE_LENGTH = 1e-3
_STAND_IN_LENGTH = 0.02  # for a shorter bone
# The fewer the cycles, the more variety is invented.
_VARIETY_POWER = -0.2
_MIN_VARIETY = 0.4


def learn_from_files(name: str, paths: list[Path]) -> GaitModel:
    """From BVH files, or from JSON files of marked joints."""
    kinds = {path.suffix.lower() for path in paths}
    if kinds == {".json"}:
        return learned(name, {path: marked_cycles(*read_marks(path)) for path in paths}, side_on=True)
    if kinds == {".bvh"}:
        animations = {path: _with_z_up(read_bvh(path)) for path in paths}
        skeleton = animations[paths[0]].skeleton
        for path, animation in animations.items():
            if animation.skeleton.names != skeleton.names:
                raise FootfallError(f"{path}: its skeleton is not that of {paths[0]}")
        body = body_bones(skeleton)
        return learned(name, {path: rig_cycles(animation, body) for path, animation in animations.items()})
    raise FootfallError(f"{paths[0]}: learn from .bvh files, or from .json files of marked joints, or from one .blend")


def learned(name: str, sources: dict[object, list[Cycle]], side_on: bool = False) -> GaitModel:
    """Refuses, by its name, a source that does not show a gait of the first one's skeleton."""
    cycles = [cycle for own in sources.values() for cycle in own]
    for source, own in sources.items():
        if not own:
            raise FootfallError(
                f"{source}: no whole cycle of a gait found; it needs a loop, or two strides of one foot"
            )
        skeleton = own[0].skeleton
        first = cycles[0].skeleton
        if skeleton.names != first.names or (skeleton.parents != first.parents).any():
            raise FootfallError(f"{source}: its skeleton is not that of {next(iter(sources))}")
        if skeleton.bone_count > _MAX_BONES:
            raise FootfallError(f"{source}: it has {skeleton.bone_count} large bones; the limit is {_MAX_BONES}")
    model = learn_gait(name, cycles, side_on, variety=max(len(cycles) ** _VARIETY_POWER, _MIN_VARIETY))
    if not model.contact_names:
        raise FootfallError(f"{next(iter(sources))}: no foot ever rests on the floor, so it is no gait")
    return model


def body_bones(skeleton: Skeleton) -> np.ndarray:
    """The indices of all but a root bone above the hips, whatever else hangs from that, and twigs such as fingers."""
    lengths = np.linalg.norm(skeleton.tails, axis=1)
    heads = skeleton.rest_points()
    in_subtree = skeleton.carried() | np.eye(skeleton.bone_count, dtype=bool)  # (members, the subtree's top)
    branches = np.bincount(skeleton.parents[1:], minlength=skeleton.bone_count) > 1
    carries_the_body = lengths @ in_subtree > _MIN_BODY_SHARE * lengths.sum()
    hips = max(np.flatnonzero(branches & carries_the_body), default=0)
    tail_distances = np.linalg.norm((heads + skeleton.tails)[:, None] - heads, axis=-1)
    subtree_sizes = np.where(in_subtree, tail_distances, 0).max(0)
    size = np.ptp(heads[in_subtree[:, hips]], axis=0).max()
    in_a_twig = (in_subtree & (subtree_sizes <= _MAX_TWIG_LENGTH * size)).any(1)
    return np.flatnonzero(in_subtree[:, hips] & ~in_a_twig)


def rig_cycles(animation: BoneAnimation, kept: np.ndarray) -> list[Cycle]:
    """Of the bones with the indices `kept`, in an animation with Z up."""
    skeleton = animation.skeleton
    if len(kept) < 2 or not (size := np.ptp(skeleton.rest_points()[kept], axis=0).max()):
        return []
    tails = skeleton.tails[kept]
    has_length = np.linalg.norm(tails, axis=1, keepdims=True) > _MIN_BONE_LENGTH * size
    body = Skeleton(
        names=tuple(skeleton.names[bone] for bone in kept),
        parents=np.r_[-1, np.searchsorted(kept, skeleton.parents[kept[1:]])],
        offsets=skeleton.offsets[kept],
        tails=np.where(has_length, tails, [0, 0, _STAND_IN_LENGTH * size]),
        hinges=np.zeros_like(tails),
    )
    return cut_cycles(Exemplar(body.standing(), animation.fps, animation.heads[:, kept[0]], animation.world[:, kept]))


def _with_z_up(bvh: BoneAnimation) -> BoneAnimation:
    """Y is up in a BVH file, unless what swings most hangs along Z, as in the files that Blender writes."""
    poses = bvh.heads - bvh.heads[:, :1]
    swings = np.diff(poses, axis=0, prepend=poses[:1]).var(0).sum(1)
    from_the_middle = (poses - poses.mean(1, keepdims=True)).mean(0)
    up = -swings @ from_the_middle
    rotation = np.eye(3) if up[2] > up[1] else _Y_UP_TO_Z_UP
    skeleton = replace(bvh.skeleton, offsets=bvh.skeleton.offsets @ rotation.T, tails=bvh.skeleton.tails @ rotation.T)
    return BoneAnimation(skeleton, bvh.fps, bvh.heads @ rotation.T, rotation @ bvh.world @ rotation.T)
