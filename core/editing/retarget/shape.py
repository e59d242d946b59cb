"""Finding a humanoid's limbs from its hierarchy and proportions, where names do not tell.

A *chain* is a list of bones, each the parent of the next.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...base.geometry import unit
from ...model.armature import Armature
from ...model.humanoid import SIDES
from .roles import ARM, LEG, LIMB_ROLES, Bones

Chain = list[int]

_MIN_LIMB_LENGTH = 0.2  # as a share of the armature's size
_MAX_TWIN_DIFFERENCE = 0.06  # between the lengths of a left and a right limb, as a share
_MAX_TWIN_BONE_RATIO = 2  # between their numbers of bones
_MIN_LEG_COSINE = 0.7  # of the angle between a leg and the trunk
_MIN_TOE_REACH = 0.05  # limb lengths that the toes must stick out, to show where the front is
_MAX_SEARCHED_BONES = 12  # at the start of a chain

# The cost of a choice of three joints. Shares are of the whole chain's length.
_USUAL_SEGMENT_RATIO = 1.05  # the upper over the lower
_USUAL_COLLARBONE_SHARE = 0.17
_NO_COLLARBONE_PENALTY = 0.06  # as a share: an arm that starts at once is less usual
_USUAL_HAND_SHARE = 0.18
_USUAL_FOOT_SHARE = 0.17
_RATIO_WEIGHT = 2
_BEND_WEIGHT = 2
_SHARE_WEIGHT = 5
_PELVIS_WEIGHT = 3  # on the share that comes before the thigh
_SLANT_WEIGHT = 4  # on a thigh that does not point down
_MAX_COST = 2
_MIN_COST_MARGIN = 0.25  # by which the best choice must beat the next


@dataclass(frozen=True)
class Limbs:
    bones: Bones
    doubts: set[str]  # roles


def limbs_by_shape(armature: Armature, sides: list[str]) -> Limbs:
    """The two longest pairs of chains are the limbs, and the legs branch off first. `sides` are by the bones' names."""
    pairs = _twin_chains(armature)
    if len(pairs) < 2:
        return Limbs({}, set(LIMB_ROLES))
    lengths = [_length(armature, one) for one, _ in pairs]
    depths = [len(armature.lineage(one[0])) for one, _ in pairs]
    longest_two = sorted(np.argsort(lengths)[-2:], key=lambda index: (depths[index], -lengths[index]))
    legs, arms = (pairs[index] for index in longest_two)
    up = unit(np.sum([armature.heads[arm[0]] - armature.heads[leg[0]] for arm, leg in zip(arms, legs)], 0))
    upright = all(unit(armature.heads[leg[0]] - armature.tails[leg[-1]]) @ up > _MIN_LEG_COSINE for leg in legs)
    doubts = set() if upright and len(pairs) == 2 else set(LIMB_ROLES)

    joints = {}  # for each limb, the three bones of each of its twins
    for limb, pair in ((LEG, legs), (ARM, arms)):
        indices, unambiguous = _three_joints(armature, pair[0], up if limb is LEG else None)
        joints[limb] = [[chain[index] for index in indices] for chain in pair]
        if not unambiguous:
            doubts |= {side + part for side in SIDES for part in limb}

    thighs = {sides[thigh]: thigh for thigh, _, _ in joints[LEG]}
    if set(thighs) == set(SIDES):
        left = armature.heads[thighs["Left"]] - armature.heads[thighs["Right"]]
    else:
        toes = sum(armature.tails[chain[-1]] - armature.heads[foot] for chain, (_, _, foot) in zip(legs, joints[LEG]))
        left = np.cross(up, toes)
        if np.linalg.norm(left) < _MIN_TOE_REACH * max(lengths):
            doubts = set(LIMB_ROLES)

    bones: Bones = {}
    for limb, twins in joints.items():
        left_first = sorted(twins, key=lambda twin: -armature.heads[twin[1]] @ left)
        for side, twin in zip(SIDES, left_first):
            bones |= {side + part: bone for part, bone in zip(limb, twin)}
    return Limbs(bones, doubts)


def longest_chain(armature: Armature, bone: int) -> Chain:
    """From this bone to the farthest of its descendants."""
    end = max(armature.subtree(bone), key=lambda other: _length(armature, armature.lineage(other)[::-1]))
    return armature.chain(bone, end)


def _length(armature: Armature, chain: Chain) -> float:
    points = [*armature.heads[chain], armature.tails[chain[-1]]]
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def _twin_chains(armature: Armature) -> list[tuple[Chain, Chain]]:
    """Pairs of long chains, of three bones or more, that hang from one bone and mirror each other."""
    min_length = _MIN_LIMB_LENGTH * np.ptp(armature.heads, axis=0).max()

    def may_be_a_limb(chain: Chain) -> bool:
        return len(chain) >= len(LEG) and _length(armature, chain) > min_length and bool(armature.deforms[chain].any())

    pairs = []
    for children in armature.children:
        if len(children) > 1:
            chains = filter(may_be_a_limb, (longest_chain(armature, child) for child in children))
            pairs += [(one, other) for one, other in combinations(chains, 2) if _are_twins(armature, one, other)]
    return pairs


def _are_twins(armature: Armature, one: Chain, other: Chain) -> bool:
    difference = abs(_length(armature, one) / _length(armature, other) - 1)
    fewer, more = sorted(len(armature.subtree(chain[0])) for chain in (one, other))
    return len(one) == len(other) and difference < _MAX_TWIN_DIFFERENCE and more < _MAX_TWIN_BONE_RATIO * fewer


def _three_joints(armature: Armature, chain: Chain, up: np.ndarray | None) -> tuple[tuple[int, ...], bool]:
    """The indices in the chain of a limb's joints, and whether no other choice comes close. `up` is None for an arm."""
    choices = combinations(range(min(len(chain), _MAX_SEARCHED_BONES)), 3)
    costs = {indices: _joints_cost(armature, chain, indices, up) for indices in choices}
    best, *others = sorted(costs, key=costs.__getitem__)
    return best, costs[best] < _MAX_COST and all(costs[other] > costs[best] + _MIN_COST_MARGIN for other in others)


def _joints_cost(armature: Armature, chain: Chain, indices: tuple[int, ...], up: np.ndarray | None) -> float:
    """Low if the two segments are about equally long, are in line, and make up most of the chain."""
    upper, lower = np.diff(armature.heads[chain][list(indices)], axis=0)
    upper_length, lower_length = np.linalg.norm([upper, lower], axis=1) + 1e-9
    cost = _RATIO_WEIGHT * abs(np.log(upper_length / lower_length / _USUAL_SEGMENT_RATIO))
    cost += _BEND_WEIGHT * (1 - unit(upper) @ unit(lower))

    length = _length(armature, chain)
    share_before = 1 - _length(armature, chain[indices[0] :]) / length
    share_after = _length(armature, chain[indices[2] :]) / length
    if up is None:
        cost += _SHARE_WEIGHT * min(abs(share_before - _USUAL_COLLARBONE_SHARE), share_before + _NO_COLLARBONE_PENALTY)
        cost += _SHARE_WEIGHT * abs(share_after - _USUAL_HAND_SHARE)
    else:
        cost += _PELVIS_WEIGHT * share_before
        cost += _SHARE_WEIGHT * abs(share_after - _USUAL_FOOT_SHARE)
        cost += _SLANT_WEIGHT * (1 + unit(upper) @ up)
    return cost
