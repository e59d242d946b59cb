"""Finding a humanoid's limbs from its hierarchy and proportions, where names do not tell."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...base.geometry import unit
from ...model.armature import Armature
from ...model.humanoid import SIDES
from .roles import ARM, LEG

_LIMB, _TWINS = 0.2, 0.06  # a limb's least length as a share of the rig's size, and by what share twins may differ
_CLEAR = 0.25  # by which the best choice of a limb's joints must beat the next


@dataclass(frozen=True)
class Limbs:
    bones: dict[str, int]
    doubts: set[str]


def limbs_by_shape(rig: Armature, sides: list[str]) -> Limbs:
    """`sides` are what the bones' names say."""
    everything = {side + part for side in SIDES for part in (*ARM, *LEG)}
    pairs = _twin_chains(rig)
    if len(pairs) < 2:
        return Limbs({}, everything)
    lengths = [_length(rig, pair[0]) for pair in pairs]
    depths = [len(rig.lineage(pair[0][0])) for pair in pairs]
    legs, arms = (pairs[index] for index in sorted(np.argsort(lengths)[-2:], key=lambda i: (depths[i], -lengths[i])))
    up = unit(np.sum([rig.heads[arm[0]] - rig.heads[leg[0]] for arm, leg in zip(arms, legs)], 0))
    upright = all(unit(rig.heads[leg[0]] - rig.tails[leg[-1]]) @ up > 0.7 for leg in legs)
    doubts = everything if len(pairs) > 2 or not upright else set()

    joints = {}
    for limb, pair in ((LEG, legs), (ARM, arms)):
        picks, sure = _three_joints(rig, pair[0], up if limb is LEG else None)
        joints[limb] = [[chain[pick] for pick in picks] for chain in pair]
        doubts = doubts if sure else doubts | {side + part for side in SIDES for part in limb}
    toes = sum(rig.tails[chain[-1]] - rig.heads[own[2]] for chain, own in zip(legs, joints[LEG]))
    left = np.cross(up, toes)
    if len({sides[own[0]] for own in joints[LEG]} - {""}) == 2:
        left = np.sum([(1 if sides[own[0]] == "Left" else -1) * rig.heads[own[0]] for own in joints[LEG]], 0)
    elif np.linalg.norm(left) < 0.05 * max(lengths):  # nothing shows which way it faces
        doubts = everything
    bones: dict[str, int] = {}
    for limb, pair in joints.items():
        for side, own in zip(SIDES, sorted(pair, key=lambda own: -rig.heads[own[1]] @ left)):
            bones |= {side + part: bone for part, bone in zip(limb, own)}
    return Limbs(bones, doubts)


def longest_chain(rig: Armature, bone: int) -> list[int]:
    """From this bone to the farthest of those under it."""
    end = max(rig.family(bone), key=lambda other: _length(rig, rig.lineage(other)[::-1]))
    line = rig.lineage(end)
    return line[: line.index(bone) + 1][::-1]


def _length(rig: Armature, chain: list[int]) -> float:
    return float(np.linalg.norm(np.diff([*rig.heads[chain], rig.tails[chain[-1]]], axis=0), axis=1).sum())


def _twin_chains(rig: Armature) -> list[tuple[list[int], list[int]]]:
    """Long chains of three bones or more that hang from one bone and mirror each other, the innermost only."""
    size, pairs = np.ptp(rig.heads, axis=0).max(), []
    for children in (own for own in rig.children if len(own) > 1):
        chains = [chain for child in children if len(chain := longest_chain(rig, child)) >= 3]
        chains = [chain for chain in chains if _length(rig, chain) > _LIMB * size and rig.deforms[chain].any()]
        for one, other in combinations(chains, 2):
            alike = len(one) == len(other) and abs(_length(rig, one) / _length(rig, other) - 1) < _TWINS
            if alike and len(rig.family(one[0])) * 2 > len(rig.family(other[0])) > len(rig.family(one[0])) / 2:
                pairs.append((one, other))
    return pairs


def _three_joints(rig: Armature, chain: list[int], up: np.ndarray | None) -> tuple[tuple[int, ...], bool]:
    """The two segments are about equally long and make up most of the chain. A leg's end near the floor."""
    heads, whole, costs = rig.heads[chain], _length(rig, chain), {}
    for picks in combinations(range(min(len(chain), 12)), 3):
        upper, lower = np.diff(heads[list(picks)], axis=0)
        a, b = np.linalg.norm(upper) + 1e-9, np.linalg.norm(lower) + 1e-9
        before, after = (
            (_length(rig, chain) - _length(rig, chain[picks[0] :])) / whole,
            _length(rig, chain[picks[2] :]) / whole,
        )
        cost = 2 * abs(np.log(a / b / 1.05)) + 2 * (1 - upper @ lower / (a * b))
        if up is None:
            cost += 5 * min(abs(before - 0.17), before + 0.06) + 5 * abs(after - 0.18)
        else:
            cost += 3 * before + 5 * abs(after - 0.17) + 4 * (1 + upper @ up / a)
        costs[picks] = cost
    best, *others = sorted(costs, key=costs.__getitem__)
    return best, costs[best] < 2 and all(costs[other] > costs[best] + _CLEAR for other in others)
