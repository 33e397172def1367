import numpy as np
import pytest
from helpers import import_or_skip, use_small_blocks
from scipy import sparse

from tidytf._kernels.similarity import factorization


@pytest.mark.parametrize("threads", [1, 16])
def test_update_factors_and_solve_document_topics_equal_sklearn(monkeypatch, threads):
    monkeypatch.setattr(factorization, "_BLOCK_CELLS", 100)
    generator = np.random.default_rng(0)
    dense = generator.random((40, 30)) * (generator.random((40, 30)) < 0.3)
    dense[7], dense[:, 11] = 0, 0
    weights = sparse.csr_array(dense)
    left, right = generator.random((40, 4)), generator.random((4, 30))
    model = import_or_skip("sklearn.decomposition").NMF(
        4, init="custom", solver="mu", beta_loss="kullback-leibler", max_iter=10, tol=0
    )
    expected_left = model.fit_transform(weights, W=left.copy(), H=right.copy())
    with use_small_blocks(threads=threads):
        actual_left, actual_right, loss = factorization.update_factors(weights, left, right, 10)
        solved = factorization.solve_document_topics(weights, actual_right, 10)
    np.testing.assert_allclose(actual_left, expected_left, atol=1e-9)
    np.testing.assert_allclose(actual_right, model.components_, atol=1e-9)
    np.testing.assert_allclose(np.sqrt(2 * loss), model.reconstruction_err_)
    np.testing.assert_allclose(solved, model.transform(weights), atol=1e-9)


def test_solve_document_topics_is_independent_of_other_rows():
    generator = np.random.default_rng(0)
    dense = generator.random((60, 300)) * (generator.random((60, 300)) < generator.random((60, 1)))
    weights, right = sparse.csr_array(dense.astype("f4")), generator.random((5, 300), "f4")
    separate = [factorization.solve_document_topics(weights[[i]], right, 5) for i in range(60)]
    batched = factorization.solve_document_topics(weights, right, 5)
    np.testing.assert_array_equal(np.vstack(separate), batched)
