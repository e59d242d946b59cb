"""Cycles from joints that are marked on the near side of a walker, in side-on footage (sections 3.1.3 and 4.6).

Points of the picture are complex numbers, Y + iZ.
"""

from dataclasses import replace

import numpy as np
from scipy.signal import detrend
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial.transform import Rotation

from ...base.signals import fill_gaps, smooth
from ...model.gait_model import PHASES
from ...model.skeleton import Skeleton
from .cycles import Cycle, Exemplar, cut_cycles

_MIN_JOINTS = 3
_MIN_FRAMES = 4  # that have every joint
_MIN_HEIGHT = 1.0  # pixels
_SMOOTHING_SECONDS = 1 / 60
_MIN_LIMB_SWING = 0.15  # as a share of the widest swing: such a joint is on a limb, and has a twin on the far side
_LENGTH_WEIGHT = 0.03  # of a bone's length in its cost, against 1 for the standard deviation of that length
_ROOT_LENGTH = 0.05  # body heights
_HALF_WIDTH = 0.07  # body heights
_FLOOR_QUANTILE = 0.3  # of the lowest joint's heights


def marked_cycles(marks: dict[str, np.ndarray], fps: float) -> list[Cycle]:
    """`marks` are pixels (frames, 2), with y down and NaN for none. Joints that keep their distance share a bone."""
    known = np.array([np.isfinite(pixels).all(1) for pixels in marks.values()])
    complete = np.flatnonzero(known.all(0))
    if len(marks) < _MIN_JOINTS or len(complete) < _MIN_FRAMES:
        return []
    filled = np.stack([fill_gaps(np.arange(len(own)), pixels, own) for pixels, own in zip(marks.values(), known)], 1)
    points = smooth(filled[complete[0] : complete[-1] + 1], _SMOOTHING_SECONDS * fps) @ [-1, -1j]
    if np.ptp(points.imag, axis=1).min() < _MIN_HEIGHT:
        return []

    steadiest = np.diff(points, 2, axis=0).var(0).argmin()
    swings = (points - points[:, [steadiest]]).real.std(0)
    on_limbs = swings > _MIN_LIMB_SWING * swings.max()
    from_the_middle = abs(points.mean(0) - points.mean())
    root = int(np.where(on_limbs, np.inf, from_the_middle).argmin())
    distances = abs(points[:, :, None] - points[:, None])
    tree = minimum_spanning_tree(distances.std(0) + _LENGTH_WEIGHT * distances.mean(0))
    order, parents = breadth_first_order(tree, root, directed=False)
    if len(order) < len(marks):  # two marks coincide
        return []
    for joint in order[1:]:
        on_limbs[joint] |= on_limbs[parents[joint]]

    names = tuple(list(marks)[joint] for joint in order)
    parents = np.r_[-1, np.argsort(order)[parents[order[1:]]]]
    points = points[:, order]
    cycles = cut_cycles(_in_place(names, parents, points, fps))
    walks_to_the_left = cycles and cycles[0].world[0, 0, 1, 1] < 0  # its root was turned round to face -Y
    if walks_to_the_left:
        cycles = cut_cycles(_in_place(names, parents, -points.conj(), fps))
    return [_with_far_side(cycle, on_limbs[order]) for cycle in cycles]


def _in_place(names: tuple[str, ...], parents: np.ndarray, points: np.ndarray, fps: float) -> Exemplar:
    """A bone leads to each of the points (frames, joints) from its parent. The root's own points up."""
    links = points - points[:, parents]
    links[:, 0] = 1j * _ROOT_LENGTH * np.ptp(points.imag)
    rest = abs(links).mean(0) * np.exp(1j * np.angle(links.mean(0)))
    tails = np.c_[np.zeros(len(rest)), rest.real, rest.imag]
    offsets = np.where(parents[:, None] > 0, tails[parents], 0)  # the root's children start at its head
    skeleton = Skeleton(names, parents, offsets, tails, hinges=np.zeros_like(tails))
    root = np.c_[np.zeros((len(points), 2)), detrend(points[:, 0].imag)]
    rotations = Rotation.from_rotvec(np.angle(links * rest.conj())[..., None] * [1, 0, 0]).as_matrix()
    return Exemplar(skeleton.standing(), fps, root, rotations)


def _with_far_side(cycle: Cycle, on_limbs: np.ndarray) -> Cycle:
    """Each bone that is on a limb (bones,) gets a twin that does the same half a cycle later."""
    near = cycle.skeleton
    count = len(on_limbs)
    originals = np.r_[np.arange(count), np.flatnonzero(on_limbs)]  # for each bone, the near one that it copies
    is_far = np.arange(len(originals)) >= count
    far_twins = count + np.cumsum(on_limbs) - 1
    near_parents = near.parents[originals]
    parents = np.where(is_far & on_limbs[near_parents], far_twins[near_parents], near_parents)
    starts_a_limb = on_limbs[originals] & ~on_limbs[near_parents]
    offsets = near.offsets[originals]
    offsets[:, 0] = np.where(starts_a_limb, np.where(is_far, _HALF_WIDTH, -_HALF_WIDTH), 0)
    sides = np.where(is_far, "Left", np.where(on_limbs[originals], "Right", "")).tolist()
    names = tuple(side + near.names[bone] for side, bone in zip(sides, originals))
    skeleton = Skeleton(names, parents, offsets, near.tails[originals], near.hinges[originals])

    rotations = cycle.world[:, originals]
    rotations[:, is_far] = np.roll(rotations[:, is_far], PHASES // 2, 0)
    joints = skeleton.with_tips().points(cycle.joints[:, 0], rotations)
    joints[..., 2] -= np.quantile(joints[..., 2].min(1), _FLOOR_QUANTILE)
    return replace(cycle, skeleton=skeleton, joints=joints, world=rotations)
