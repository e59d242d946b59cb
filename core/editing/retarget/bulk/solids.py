"""A part of a body as a grid of signed distances, made from meshes that may overlap and have holes."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ....base.geometry import unit

_CELLS = 52  # along a solid's longest side
_PADDING = 4  # cells around it
_SAMPLES_PER_CELL = 5  # on a surface, for each cell's face of its area
_MAX_SAMPLES = 300_000  # of one mesh, however much hair or fur it has
_THIN = 2  # cells; a cape, a brim or a horn of twice this thickness or less is no part of the bulk
_SMOOTHING = 0.8  # cells
_MARGIN = 0.4  # cells by which the solid is swollen, as the grid and the smoothing round its edges off
_SURFACE_POINTS = 500
_SHARE_SMOOTHING = 1.5  # cells


@dataclass(frozen=True)
class Surface:
    triangles: np.ndarray  # (triangles, 3, 3) at rest
    weights: np.ndarray  # (triangles, 3, bones) by which the solid's bones move each corner


@dataclass(frozen=True)
class Solid:
    """At rest. Distances are in the armature's units, and negative inside."""

    bones: list[int]  # that move it
    origin: np.ndarray  # (3,) the first cell's centre
    axes: np.ndarray  # (3, 3) columns
    cell: float  # its side
    field: np.ndarray  # (x, y, z, 4): the distance, and its gradient along the grid's axes
    shares: np.ndarray  # (bones, x, y, z): how much each bone moves the nearest surface

    @property
    def centre(self) -> np.ndarray:
        """(3,)"""
        return self.origin + self.axes @ np.argwhere(self.field[..., 0] <= 0).mean(0) * self.cell

    def surface_points(self) -> tuple[np.ndarray, np.ndarray]:
        """Some points (n, 3) all over it, and the bone (n,) that moves each the most."""
        cells = np.argwhere(abs(self.field[..., 0] + _MARGIN * self.cell) < self.cell / 2)
        cells = cells[:: len(cells) // _SURFACE_POINTS + 1]
        bones = np.array(self.bones)[self.shares.argmax(0)[tuple(cells.T)]]
        return self.origin + self.cell * cells @ self.axes.T, bones

    def to_grid(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 3) of the rest pose, in cells."""
        return (points - self.origin) @ self.axes / self.cell

    def cells_at(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest cell (..., 3) to places (..., 3) in cells, and its flat index (...)."""
        _, rows, columns = sizes = self.field.shape[:3]
        cells = np.rint(places, order="C")
        np.maximum(cells, 0, out=cells)
        flat = cells.reshape(-1, 3)
        for axis, size in enumerate(sizes):  # far quicker than broadcasting over rows of three
            np.minimum(flat[:, axis], size - 1, out=flat[:, axis])
        indices = flat @ np.array([rows * columns, columns, 1], places.dtype)
        return cells, indices.astype(int).reshape(places.shape[:-1])

    def look_up(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distances (...), their gradients (..., 3), and the cells' flat indices (...) at places (..., 3) in cells.

        Outside the grid, the distance goes on along the gradient at its edge.
        """
        cells, indices = self.cells_at(places)
        values = self.field.reshape(-1, 4).take(indices, 0)
        gradients = values[..., 1:]
        return values[..., 0] + self.cell * np.einsum("...i,...i", gradients, places - cells), gradients, indices

    def surface_along(self, starts: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """(n, 3): where rays of the rest pose (n, 3) last leave it. One that never is inside stays at its start."""
        lengths = self.cell * np.arange(_CELLS + _PADDING)
        distances, _, _ = self.look_up(self.to_grid(starts[:, None] + lengths[:, None] * directions[:, None]))
        last = np.where(distances <= 0, np.arange(len(lengths)), 0).max(1)
        depths = -distances[np.arange(len(last)), last].clip(-self.cell, 0)
        return starts + (lengths[last] + depths)[:, None] * directions


def make_solid(surfaces: list[Surface], bones: list[int], axes: np.ndarray) -> Solid | None:
    """What the surfaces enclose, on a grid along `axes` (3, 3). None if they enclose nothing."""
    corners = np.concatenate([np.zeros((0, 3)), *(surface.triangles.reshape(-1, 3) for surface in surfaces)]) @ axes
    if not len(corners) or not np.ptp(corners, axis=0).all():
        return None
    cell = float(np.ptp(corners, axis=0).max()) / _CELLS
    low = corners.min(0) - _PADDING * cell
    shape = tuple(np.ceil((corners.max(0) - low) / cell).astype(int) + _PADDING + 1)

    inside = np.zeros(shape, bool)
    weights = np.zeros((*shape, len(bones)), "f4")  # of a sample in each cell that a surface passes through
    for surface in surfaces:
        points, point_weights = _samples(surface, cell)
        cells = tuple(np.rint((points @ axes - low) / cell).astype(int).T)
        shell = np.zeros(shape, bool)
        shell[cells] = True
        weights[cells] = point_weights
        inside |= _enclosed(shell)
    cores = ndimage.binary_erosion(inside, iterations=_THIN)
    inside &= ndimage.binary_dilation(cores, iterations=3 * _THIN)
    if not inside.any():
        return None

    # The surface runs through the centres of the outermost cells.
    distances = np.where(inside, 1 - ndimage.distance_transform_edt(inside), ndimage.distance_transform_edt(~inside))
    distances = ndimage.gaussian_filter(distances, _SMOOTHING, mode="nearest") - _MARGIN
    gradients = np.stack([np.gradient(distances, axis=axis) for axis in range(3)], -1)
    field = np.concatenate([cell * distances[..., None], unit(gradients)], -1)
    return Solid(bones, axes @ low, axes, cell, field.astype("f4"), _shares(weights))


def _samples(surface: Surface, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """Points (n, 3) all over it, and their weights (n, bones). They are the same each time."""
    first, second, third = surface.triangles.swapaxes(0, 1)
    areas = np.cumsum(np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2)
    count = min(int(_SAMPLES_PER_CELL * areas[-1] / cell**2), _MAX_SAMPLES)
    triangles = np.searchsorted(areas, np.linspace(0, areas[-1], count))
    mixes = np.random.default_rng(0).dirichlet(np.ones(3), count)[:, None]
    return (mixes @ surface.triangles[triangles])[:, 0], (mixes @ surface.weights[triangles])[:, 0]


def _enclosed(shell: np.ndarray) -> np.ndarray:
    """The cells that have some of the shell on both sides, along at least two axes. The third may go through a hole."""
    votes = np.zeros(shell.shape, "u1")
    for axis in range(3):
        before = np.maximum.accumulate(shell, axis)
        after = np.flip(np.maximum.accumulate(np.flip(shell, axis), axis), axis)
        votes += before & after
    return votes >= 2


def _shares(weights: np.ndarray) -> np.ndarray:
    """(bones, x, y, z), from weights (x, y, z, bones) that are zero away from the surface."""
    if weights.shape[-1] == 1:
        return np.ones((1, *weights.shape[:3]), "f4")
    nearest = ndimage.distance_transform_edt(weights.max(-1) == 0, return_distances=False, return_indices=True)
    shares = np.moveaxis(weights[tuple(nearest)], -1, 0)
    return ndimage.gaussian_filter(shares / shares.sum(0), _SHARE_SMOOTHING, axes=(1, 2, 3))
