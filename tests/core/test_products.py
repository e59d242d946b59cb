import numpy as np
import pytest

from footfall.core.base import products


@pytest.mark.parametrize("by_einsum", [False, True])
@pytest.mark.parametrize("shapes", [((5, 3, 3), (3, 3)), ((7, 4), (5, 4, 3)), ((5, 2, 10, 6), (5, 1, 6, 10))])
def test_a_product_is_numpys_own(monkeypatch, by_einsum, shapes):
    monkeypatch.setattr(products, "_COPIES_FOR_BLAS", by_einsum)
    left, right = map(np.random.default_rng(0).random, shapes)
    np.testing.assert_allclose(products.product(left, right), left @ right)
