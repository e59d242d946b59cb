"""Picking the animal, and its trunk, out of masks (rows, columns) that have other things in them too."""

from itertools import pairwise

import cv2
import numpy as np

from ...base.signals import fill_gaps
from .stacks import per_picture

_USUAL_RANK = 0.7  # among the pictures, by the size of their blob
_NEWCOMER_WEIGHT = 0.05  # of a changed pixel, against one that the blob covered before
_ANIMAL_ASPECT = 1.1  # width over height, under which a blob is ever more likely to be a person
_SURROUNDINGS = 0.12  # of the animal's length, around its box
_WIDEST_STRAP = 0.08  # heights of the back
_WIDEST_HOLE = 0.3
_WIDEST_LEGS = 0.35
_KNEE_DEPTH = 0.2  # under the belly
_SHADOW_BELIEF = np.float32(0.4)
_MIN_PLACED_AREA = 0.25  # as a share of the usual one: a smaller trunk's centre is interpolated
_TRUNK_DEPTH = 0.55  # as a share of the thickest place: what is thinner is a leg, a neck or a tail
_TRUNK_ASPECT = 1.6  # distances along the body count for this much less


def followed_blob(beliefs: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): the blob that changes most, followed both ways so that it stays one animal."""
    masks = next_masks(beliefs, changed)
    start = int(masks.sum((1, 2)).argsort()[int(_USUAL_RANK * len(masks))])
    for order in (range(start, len(masks)), range(start, -1, -1)):
        for before, index in pairwise(order):
            masks[index] = _best_blob(beliefs[index], masks[before] + _NEWCOMER_WEIGHT * changed[index])
    return masks


def next_masks(beliefs: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): in each picture's beliefs, the blob that overlaps most with its earlier mask."""
    return per_picture(_best_blob, beliefs, masks)


def trunks_of(masks: np.ndarray) -> np.ndarray:
    """(pictures, rows, columns): the thickest part of each, without legs, tail and whoever walks beside.

    Of several thick parts, it is the one that overlaps most with the trunk of the picture before.
    """
    rows, columns = masks.shape[1:]
    narrowed = round(columns / _TRUNK_ASPECT), rows
    trunks = np.empty_like(masks)
    weight: np.ndarray | float = 1
    for mask, trunk in zip(masks, trunks):
        outside = np.pad(_resized(mask, narrowed) == 0, 1, constant_values=True)
        depths = distances_to(outside)[1:-1, 1:-1]
        radius = _TRUNK_DEPTH * depths.max()
        core = _best_blob(depths > radius, weight)
        trunk[:] = mask & (_resized(distances_to(core) <= radius, (columns, rows)) > 0)
        weight = _resized(trunk, narrowed) + _NEWCOMER_WEIGHT
    return trunks


def trunk_centres_and_sizes(trunks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre (pictures, 2) of each trunk, and its *size* (pictures,), which is the square root of its area."""
    moments = [cv2.moments(trunk.view(np.uint8), True) for trunk in trunks]
    areas = np.array([one["m00"] for one in moments])
    centres = np.array([[one["m10"], one["m01"]] for one in moments]) / areas.clip(1)[:, None]
    placed = areas >= _MIN_PLACED_AREA * np.median(areas)
    return fill_gaps(np.arange(len(areas)), centres, placed), np.sqrt(areas)


def without_straps(belief: np.ndarray, trunk: np.ndarray, size: float) -> np.ndarray:
    """A belief (rows, columns) in which no collar, girth or post cuts through a body `size` pixels high."""
    closed = cv2.morphologyEx(belief, cv2.MORPH_CLOSE, np.ones((1, _odd(_WIDEST_STRAP * size)), np.uint8))
    from_the_rump_on = np.logical_or.accumulate(trunk, 1)  # it faces right, and its tail may hang close behind
    return np.where(from_the_rump_on, closed, belief)


def without_holes(belief: np.ndarray, trunk: np.ndarray, size: float) -> np.ndarray:
    """A belief (rows, columns) in which spots and stripes of the scenery's colour belong to the body."""
    crack = np.ones((_odd(_WIDEST_STRAP * size),) * 2, np.uint8)
    hole = np.ones((_odd(_WIDEST_HOLE * size),) * 2, np.uint8)
    mask = (belief > 0.5).view(np.uint8)
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, crack)
    contours, hierarchy = cv2.findContours(closed, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return belief
    inner = [contour for contour, (*_, parent) in zip(contours, hierarchy[0]) if parent >= 0]
    holes = cv2.dilate(cv2.drawContours(np.zeros_like(mask), inner, -1, (1,), cv2.FILLED), crack)
    holes &= cv2.morphologyEx(mask, cv2.MORPH_CLOSE, hole)
    return np.where(holes.view(bool) & trunk.any(1, keepdims=True), 1, belief)


def without_shadows(belief: np.ndarray, trunk: np.ndarray, size: float) -> np.ndarray:
    """A belief (rows, columns) that is unsure of whatever lies low and is wider than legs are."""
    legs = np.ones((1, _odd(_WIDEST_LEGS * size)), np.uint8)
    wide = cv2.morphologyEx((belief > 0.5).view(np.uint8), cv2.MORPH_OPEN, legs).view(bool)
    belly_row = len(trunk) - trunk.max(1)[::-1].argmax()
    low = np.arange(len(trunk)) > belly_row + _KNEE_DEPTH * size
    return np.where(wide & low[:, None], _SHADOW_BELIEF, belief)


def distances_to(mask: np.ndarray) -> np.ndarray:
    """(rows, columns): the distance in pixels to the nearest pixel of the mask."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)


def surroundings(mask: np.ndarray) -> np.ndarray:
    """A box around a mask, in which the parts of the animal lie that the mask has missed. Most often those are legs."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    margin = int(_SURROUNDINGS * width)
    box = np.zeros_like(mask)
    box[max(top - margin, 0) : top + height + 2 * margin, max(left - margin, 0) : left + width + margin] = True
    return box


def _best_blob(belief: np.ndarray, weight: np.ndarray | float) -> np.ndarray:
    """The connected region of believed pixels that has most weight, with cracks filled."""
    believed = cv2.morphologyEx((belief > 0.5).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(believed)
    if count <= 2:
        return labels > 0
    aspects = boxes[1:, cv2.CC_STAT_WIDTH] / boxes[1:, cv2.CC_STAT_HEIGHT]
    inside = believed.view(bool)
    scores = np.bincount(labels[inside], (belief * weight)[inside])[1:]
    return labels == 1 + (scores * aspects.clip(max=_ANIMAL_ASPECT) ** 2).argmax()


def _odd(pixels: float) -> int:
    """The side of a kernel, which needs a middle."""
    return int(pixels) | 1


def _resized(mask: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Bytes of 0 and 1, at this width and height."""
    return cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
