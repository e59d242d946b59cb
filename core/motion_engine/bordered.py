"""Solving normal equations in which each moment's unknowns make a band, and those that all share make its border."""

import numpy as np
from scipy.linalg import solve_banded


def solve_bordered(
    band: np.ndarray, border: np.ndarray, corner: np.ndarray, own_side: np.ndarray, shared_side: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """x (n,) and y (m,) with A x + border y = own_side, and border' x + corner y = shared_side.

    `band` (diagonals, n) holds the diagonal of A and then each one below it. `border` is (n, m) and `corner` (m, m).
    A is symmetric. It is eliminated first, by LU: Hessians that were summed in single precision may fail Cholesky's.
    """
    width = len(band) - 1
    above = [np.roll(band[offset], offset) for offset in range(width, 0, -1)]
    solved = solve_banded((width, width), np.vstack([*above, band]), np.c_[own_side, border])
    without_shared = solved[:, 0]
    by_shared = solved[:, 1:]
    shared = np.linalg.solve(corner - border.T @ by_shared, shared_side - border.T @ without_shared)
    return without_shared - by_shared @ shared, shared
