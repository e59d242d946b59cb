"""A symmetric system of equations whose blocks lie in a band along the diagonal, solved by LAPACK."""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy import LowLevelCallable
from scipy.linalg import cython_lapack

_ROUTINES = {"float32": "spbsv", "float64": "dpbsv"}
_ARGUMENTS = 9  # of those


class BandedMatrix:
    """It starts as zeros. `blocks` and `diagonal` are views of LAPACK's storage, so nothing is copied to solve it."""

    def __init__(self, count: int, size: int, width: int, dtype: np.dtype, reach: int | None = None) -> None:
        """It has `count` blocks on the diagonal, each of `size` rows, and `width` blocks in a row from that one on.

        If only `reach` diagonals beside the main one hold anything, saying so makes the solve quicker.
        """
        # LAPACK keeps each row from the diagonal on. What a block has to the left of the diagonal lands in the padding
        # at the end of the row before, which is not read.
        self._rows = np.zeros((count, size, (width + 1) * size), dtype)
        spanned = min(width, count) * size - 1
        self._reach = spanned if reach is None else min(reach, spanned)
        by_block, by_row, by_column = self._rows.strides
        strides = size * by_column, by_block, by_row - by_column, by_column
        self.blocks = as_strided(self._rows, (width, count, size, size), strides)  # (steps to the right, count, ...)
        self.diagonal = self._rows[..., 0]  # (count, size)

    def solve(self, right_side: np.ndarray) -> np.ndarray:
        """For a right side (count, size). The matrix must be positive definite, and is used up."""
        solution = right_side.astype(self._rows.dtype, order="C")
        order = ctypes.byref(ctypes.c_int(solution.size))
        reach = ctypes.byref(ctypes.c_int(self._reach))
        right_sides = ctypes.byref(ctypes.c_int(1))
        row_length = ctypes.byref(ctypes.c_int(self._rows.shape[-1]))
        status = ctypes.c_int()
        routine = _lapack(_ROUTINES[solution.dtype.name])
        rows = self._rows.ctypes
        routine(b"L", order, reach, right_sides, rows, row_length, solution.ctypes, order, ctypes.byref(status))
        if status.value:
            raise np.linalg.LinAlgError("the equations are not positive definite")
        return solution


@cache
def _lapack(name: str) -> Callable[..., None]:
    """SciPy's own routine, called through ctypes. `solveh_banded` would hold the GIL, and stop all other threads."""
    exported = LowLevelCallable.from_cython(cython_lapack, name)
    address_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = address_in(("PyCapsule_GetPointer", ctypes.pythonapi))(exported.function, exported.signature.encode())
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * _ARGUMENTS)(address)
