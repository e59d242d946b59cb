"""Products of many small matrices.

For `@`, NumPy calls BLAS once for each pair. On many processors OpenBLAS takes a lock for each call, with which two
threads are three times slower than one.
"""

import numpy as np

_COPIES_FOR_BLAS = np.lib.NumpyVersion(np.__version__) >= "2.3.0"  # whatever the strides are


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right` without BLAS, for stacks of matrices (..., n, k) and (..., k, m) of some tens of numbers each."""
    if _COPIES_FOR_BLAS:  # with the stack as the innermost axis, einsum is vectorised along it
        return np.einsum("...ij,...jk->...ik", np.asfortranarray(left), np.asfortranarray(right))
    return left[..., ::-1] @ right[..., ::-1, :]  # NumPy's own loop is quicker still, and negative strides choose it
