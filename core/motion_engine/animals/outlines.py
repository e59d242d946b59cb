"""How far a figure is from an animal's outline: its flesh must lie inside, and must reach the outline everywhere."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import csr_array

from .body import CAPSULES, NODES, TRUNK, capsules_of
from .figure import Figure, to_positions
from .masks import distances_to
from .stacks import per_picture

_EDGE_POINTS = 200  # on each outline
_HALF_PIXEL = 0.5  # a contour runs through the centres of the pixels inside
_MIN_CONTOUR = 14  # pixels around a speck or a hole that counts
_SIGMA = 0.05  # of a residual, in units of `Outlines.size`. Neighbours err together, so it is more than their error
_POSSIBLE = 0.06  # the probability from which a pixel may show the animal
_UNSURE_GAP = 0.035  # what flesh on such a pixel counts as, in the same unit
_THIN_SIDE = 0.12  # of the square around an edge point
_THIN_WEIGHTS = (0.15, 0.4), (2.5, 1)  # by the share of that square that the animal covers
_TAIL_WEIGHT = 3  # of its flesh. It is so free that it would else reach for any clutter
_CLEAR_EDGE = 0.75  # the step in probability, at which an edge counts in full
_USUAL_SPACING = 0.04  # the length of outline that one point stands for
_LARGEST_SPACING = 0.05

# Where the flesh is sampled.
_TRUNK_SAMPLES = 5  # along each side of a capsule
_LIMB_SAMPLES = 3
_TIP_ANGLES = -0.8, 0, 0.8  # radians from the axis, around the end of a chain
_RUMP_ANGLES = -1, -0.5, 0, 0.5


def _surface() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Samples of the flesh: their capsule, their share of its length, and their direction against its axis."""
    samples: list[tuple[int, float, complex]] = []
    for index, (start, end) in enumerate(CAPSULES):
        count = _TRUNK_SAMPLES if TRUNK[index] else _LIMB_SAMPLES
        samples += [(index, (step + 0.5) / count, side) for step in range(count) for side in (1j, -1j)]
        if end not in CAPSULES[:, 0]:
            samples += [(index, 1, np.exp(1j * angle)) for angle in _TIP_ANGLES]
        if NODES[start] == "Rump":
            samples += [(index, 0, -np.exp(1j * angle)) for angle in _RUMP_ANGLES]
    capsules, shares, directions = map(np.array, zip(*samples))
    return capsules, shares, directions


_SURFACE_CAPSULES, _SURFACE_SHARES, _SURFACE_DIRECTIONS = _surface()
_SURFACE_WEIGHTS = np.where(capsules_of("Tail"), _TAIL_WEIGHT, 1)[_SURFACE_CAPSULES]


@dataclass(frozen=True)
class Outlines:
    size: float  # pixels: about the height of the back
    gaps: np.ndarray  # (pictures, rows, columns) pixels outside the animal; negative on it
    edges: np.ndarray  # (pictures, points) positions on its outline
    weights: np.ndarray  # (pictures, points)

    def __getitem__(self, pictures: slice | np.ndarray) -> "Outlines":
        return Outlines(self.size, self.gaps[pictures], self.edges[pictures], self.weights[pictures])


@dataclass(frozen=True)
class Misfit:
    """Each residual is a distance in sigmas, between the outline and a spot on one capsule."""

    costs: np.ndarray  # (pictures,)
    residuals: np.ndarray  # (pictures, residuals)
    weights: np.ndarray  # (pictures, residuals) of reweighted least squares
    capsules: np.ndarray  # (pictures, residuals)
    shares: np.ndarray  # (pictures, residuals) of the capsule's length
    by_position: np.ndarray  # (pictures, residuals) the gradient by the position of the axis there
    by_radius: np.ndarray  # (pictures, residuals)

    def normal_equations(self, derivatives: Figure) -> tuple[np.ndarray, np.ndarray]:
        """For each picture, the Hessian (pictures, n, n) and the gradient (pictures, n) by n unknowns.

        `derivatives` (n, pictures, nodes) are the figure's derivatives by them.
        """
        count, pictures, nodes = derivatives.positions.shape
        root_weights = np.sqrt(self.weights)
        # A sparse matrix takes the x, y and radius of every picture's nodes to the residuals. Each has two nodes.
        by_end = np.stack([1 - self.shares, self.shares], -1) * root_weights[..., None]
        by_axis = np.stack([self.by_position.real, self.by_position.imag, self.by_radius], -1)
        values = (by_end[..., None] * by_axis[:, :, None]).astype("f4")  # (pictures, residuals, 2, 3)
        end_nodes = np.arange(pictures)[:, None, None] * nodes + CAPSULES[self.capsules]
        columns = 3 * end_nodes[..., None] + np.arange(3)
        row_starts = np.arange(0, values.size + 1, values[0, 0].size)
        by_node = csr_array((values.ravel(), columns.ravel(), row_starts), (root_weights.size, 3 * pictures * nodes))
        by_node.eliminate_zeros()

        positions = derivatives.positions
        by_unknown = np.stack([positions.real, positions.imag, derivatives.radii], -1, dtype="f4")
        jacobian = (by_node @ np.ascontiguousarray(by_unknown.reshape(count, -1).T)).reshape(pictures, -1, count)
        gradient = (root_weights * self.residuals).astype("f4")[:, None] @ jacobian
        return (jacobian.swapaxes(1, 2) @ jacobian).astype(float), gradient[:, 0].astype(float)


def trace(beliefs: np.ndarray, shown: np.ndarray, size: float) -> Outlines:
    """Of the probabilities (pictures, rows, columns) that pixels show the animal.

    Flesh may lie where they are unsure, as on a blurred foot, and where nothing is `shown`.
    """
    usual = beliefs.mean(0)
    gaps = per_picture(lambda belief, known: _gaps(belief, known, size), beliefs, shown)
    points = per_picture(lambda belief, known: _edge_points(belief, usual, known, size), beliefs, shown)
    return Outlines(size, gaps, edges=to_positions(points[..., :2]), weights=points[..., 2])


def misfit(outlines: Outlines, figure: Figure, floor: np.ndarray, tolerance: float) -> Misfit:
    """Of figures (pictures, nodes). A distance past the `tolerance`, in sizes, is put down to a wrong outline.

    Nothing below the `floor` (pictures, points), a height in the picture, pulls: it is a shadow or a reflection.
    """
    parts = zip(_flesh_outside(outlines, figure), _edges_unreached(outlines, figure))
    distances, capsules, shares, by_position, by_radius = (np.concatenate(pair, 1) for pair in parts)
    on_flesh = distances[:, : len(_SURFACE_CAPSULES)]
    weights = np.c_[np.broadcast_to(_SURFACE_WEIGHTS, on_flesh.shape), outlines.weights]
    pulls = np.c_[on_flesh > 0, outlines.edges.imag > floor]
    sigma = _SIGMA * outlines.size
    residuals = distances / sigma
    damping = 1 / (1 + (distances / (tolerance * outlines.size)) ** 2)  # Geman and McClure's loss
    costs = (weights * residuals**2 * damping).sum(1)
    reweighted = weights * pulls * damping**2
    return Misfit(costs, residuals, reweighted, capsules, shares, by_position / sigma, by_radius / sigma)


def overlaps(outlines: Outlines, figure: Figure, tolerance: float) -> np.ndarray:
    """(pictures, nodes): the share of the flesh at each node that is within the `tolerance` of the animal."""
    within = _flesh_outside(outlines, figure)[0] < tolerance * outlines.size
    touches = (CAPSULES[_SURFACE_CAPSULES, :, None] == np.arange(len(NODES))).any(1)  # (samples, nodes)
    return 1 - (~within).astype(float) @ touches / touches.sum(0).clip(1)


def _gaps(belief: np.ndarray, shown: np.ndarray, size: float) -> np.ndarray:
    """(rows, columns), as in `Outlines`."""
    from_unsure = distances_to((belief > _POSSIBLE) | ~shown) + _UNSURE_GAP * size
    return np.minimum(distances_to(belief > 0.5), from_unsure).clip(0, size) - _HALF_PIXEL


def _edge_points(belief: np.ndarray, usual: np.ndarray, shown: np.ndarray, size: float) -> np.ndarray:
    """(points, 3): the column, row and weight of points along a picture's outline. Zeros if it has none."""
    contours, _ = cv2.findContours((belief > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    long_ones = [contour[:, 0] for contour in contours if len(contour) >= _MIN_CONTOUR]
    if not long_ones:
        return np.zeros((_EDGE_POINTS, 3))
    pixels = np.concatenate(long_ones)
    spacing = min(len(pixels) / _EDGE_POINTS / size, _LARGEST_SPACING)
    pixels = pixels[np.linspace(0, len(pixels) - 1, _EDGE_POINTS).astype(int)]
    return np.c_[pixels, spacing / _USUAL_SPACING * _edge_weights(belief, usual, shown, pixels, size)].astype(float)


def _edge_weights(
    belief: np.ndarray, usual: np.ndarray, shown: np.ndarray, pixels: np.ndarray, size: float
) -> np.ndarray:
    """(points,) of edge pixels (points, 2). Clear ones count most, and those of legs, which are thin or not `usual`."""
    at_edges = pixels[:, 1], pixels[:, 0]
    steps = cv2.morphologyEx(belief, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))[at_edges]
    side = int(_THIN_SIDE * size) | 1
    by_thinness = np.interp(cv2.blur(np.minimum(belief, usual), (side, side))[at_edges], *_THIN_WEIGHTS)
    off_the_border = cv2.erode(shown.view(np.uint8), np.ones((3, 3), np.uint8))[at_edges]
    return (steps / _CLEAR_EDGE).clip(max=1) ** 2 * by_thinness * off_the_border


def _flesh_outside(outlines: Outlines, figure: Figure) -> tuple[np.ndarray, ...]:
    """For each sample of the flesh: pixels outside the animal, and the next four fields of `Misfit`."""
    start, end = CAPSULES[_SURFACE_CAPSULES].T
    axes = figure.positions[:, end] - figure.positions[:, start]
    outward = _SURFACE_DIRECTIONS * axes / abs(axes)
    radii = figure.radii[:, start] + _SURFACE_SHARES * (figure.radii[:, end] - figure.radii[:, start])
    samples = figure.positions[:, start] + _SURFACE_SHARES * axes + radii * outward
    gaps, gradients = _sampled(outlines.gaps, samples)
    capsules, shares = (np.broadcast_to(values, gaps.shape) for values in (_SURFACE_CAPSULES, _SURFACE_SHARES))
    return gaps.clip(0), capsules, shares, gradients, (gradients * outward.conj()).real


def _edges_unreached(outlines: Outlines, figure: Figure) -> tuple[np.ndarray, ...]:
    """For each point of the outline: pixels outside the nearest capsule, and the next four fields of `Misfit`."""
    starts, ends = np.moveaxis(figure.positions[:, None, CAPSULES].astype("c8"), -1, 0)  # (pictures, 1, capsules)
    first_radii, last_radii = np.moveaxis(figure.radii[:, None, CAPSULES].astype("f4"), -1, 0)
    from_starts = outlines.edges[..., None].astype("c8") - starts
    shares = (from_starts * (1 / (ends - starts))).real.clip(0, 1)
    from_axes = from_starts - shares * (ends - starts)
    distances = abs(from_axes) - first_radii - shares * (last_radii - first_radii)
    nearest = distances.argmin(-1)[..., None]
    distance, share, away = (np.take_along_axis(one, nearest, -1)[..., 0] for one in (distances, shares, from_axes))
    return distance + _HALF_PIXEL, nearest[..., 0], share, -away / (abs(away) + 1e-6), np.full(distance.shape, -1.0)


def _sampled(images: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bilinear values of images (pictures, rows, columns) at positions (pictures, n), and their gradients."""
    count, rows, columns = images.shape
    x = positions.real.clip(0, columns - 1.001)
    y = (-positions.imag).clip(0, rows - 1.001)
    corners = (np.arange(count)[:, None] * rows + y.astype(int)) * columns + x.astype(int)
    top_left, top_right, low_left, low_right = (images.take(corners + step) for step in (0, 1, columns, columns + 1))
    across = x % 1
    down = y % 1
    top = top_left + across * (top_right - top_left)
    low = low_left + across * (low_right - low_left)
    rightward = (1 - down) * (top_right - top_left) + down * (low_right - low_left)
    return top + down * (low - top), rightward + 1j * (top - low)
