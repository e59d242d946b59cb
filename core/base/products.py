"""Products of many small matrices."""

import numpy as np


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, for stacks of matrices (..., n, k) and (..., k, m) of some tens of numbers each.

    NumPy calls BLAS once for each pair. On many processors OpenBLAS takes a lock for each call, with which two threads
    are three times slower than one. Summing backwards keeps NumPy to its own loop, which is also quicker for 3 by 3.
    """
    return left[..., ::-1] @ right[..., ::-1, :]
