"""Cycles from joints that are marked on the near side of a walker, in side-on footage (sections 3.1.3 and 4.6)."""

from dataclasses import replace

import numpy as np
from scipy.signal import detrend
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.spatial.transform import Rotation

from ...base.signals import fill_gaps, smooth
from ...model.gait_model import PHASES
from ...model.skeleton import Skeleton
from .cycles import Cycle, Exemplar, cut_cycles

_SWINGING = 0.15  # as a share of the widest swing: such a joint is on a limb, and has a twin on the far side
_HALF_WIDTH = 0.07  # body heights
_LEAST_HEIGHT = 1.0  # pixels


def marked_cycles(marks: dict[str, np.ndarray], fps: float) -> list[Cycle]:
    """`marks` are pixels (frames, 2), with y down and NaN for none. Joints that keep their distance share a bone."""
    known = np.array([np.isfinite(pixels).all(1) for pixels in marks.values()])
    whole = np.flatnonzero(known.all(0))
    if len(marks) < 3 or len(whole) < 4:
        return []
    filled = [fill_gaps(np.arange(len(own)), pixels, own) for pixels, own in zip(marks.values(), known)]
    points = smooth(np.stack(filled, 1)[whole[0] : whole[-1] + 1], fps / 60) @ [-1, -1j]  # as Y + iZ
    if np.ptp(points.imag, axis=1).min() < _LEAST_HEIGHT:
        return []
    steadiest = points[:, np.diff(points, 2, axis=0).var(0).argmin(), None]
    swings = (points - steadiest).real.std(0)
    limbs = swings > _SWINGING * swings.max()
    root = int(np.where(limbs, np.inf, abs(points.mean(0) - points.mean())).argmin())
    apart = abs(points[:, :, None] - points[:, None])
    order, parents = breadth_first_order(minimum_spanning_tree(apart.std(0) + 0.03 * apart.mean(0)), root, False)
    if len(order) < len(marks):
        return []
    for joint in order[1:]:
        limbs[joint] |= limbs[parents[joint]]

    names = tuple(np.array(list(marks))[order].tolist())
    parents = np.r_[-1, np.argsort(order)[parents[order[1:]]]]
    cycles = cut_cycles(_in_place(names, parents, points[:, order], fps))
    if cycles and cycles[0].world[0, 0, 1, 1] < 0:  # it walks to the left
        cycles = cut_cycles(_in_place(names, parents, -points[:, order].conj(), fps))
    return [_with_far_side(cycle, limbs[order]) for cycle in cycles]


def _in_place(names: tuple[str, ...], parents: np.ndarray, points: np.ndarray, fps: float) -> Exemplar:
    """A bone leads to each joint from its parent. The root's own points up."""
    links = points - points[:, parents]
    links[:, 0] = 0.05j * np.ptp(points.imag)
    rest = abs(links).mean(0) * np.exp(1j * np.angle(links.mean(0)))
    tails = np.c_[np.zeros(len(rest)), rest.real, rest.imag]
    skeleton = Skeleton(names, parents, tails[parents] * (parents > 0)[:, None], tails, 0 * tails)
    root = np.c_[np.zeros((len(points), 2)), detrend(points[:, 0].imag)]
    world = Rotation.from_rotvec(np.angle(links * rest.conj())[..., None] * [1, 0, 0]).as_matrix()
    return Exemplar(skeleton.standing(), fps, root, world)


def _with_far_side(cycle: Cycle, limbs: np.ndarray) -> Cycle:
    """Each limb gets a twin that does the same half a cycle later."""
    near, count = cycle.skeleton, len(limbs)
    copied = np.r_[np.arange(count), np.flatnonzero(limbs)]
    far = np.arange(len(copied)) >= count
    parents = near.parents[copied]
    parents = np.where(far & limbs[parents], count + np.cumsum(limbs)[parents] - 1, parents)
    offsets = near.offsets[copied]
    offsets[:, 0] = np.where(far, _HALF_WIDTH, -_HALF_WIDTH) * (limbs[copied] & ~limbs[near.parents[copied]])
    names = tuple(
        ("Left" if twin else "Right") * int(limbs[bone]) + near.names[bone] for bone, twin in zip(copied, far)
    )
    skeleton = Skeleton(names, parents, offsets, near.tails[copied], near.hinges[copied])
    world = np.where(far[:, None, None], np.roll(cycle.world, PHASES // 2, 0)[:, copied], cycle.world[:, copied])
    joints = skeleton.with_tips().points(cycle.joints[:, 0], world)
    joints[..., 2] -= np.quantile(joints[..., 2].min(1), 0.3)
    return replace(cycle, skeleton=skeleton, joints=joints, world=world)
