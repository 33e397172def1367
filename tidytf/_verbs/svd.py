"""`widely_svd`."""

import numpy as np
import pandas as pd

from tidytf._kernels.similarity import Matrix
from tidytf._pandas import columns, construction
from tidytf._utils.memory import check_result_size
from tidytf._utils.typing import Floats, Label, Labels
from tidytf._utils.validation import check_flags, check_integer
from tidytf._verbs._common.item_matrix import read_items

_MAX_SPARSE_RANK_RATIO = 1 / 4  # above this proportion of the dimensions, dense SVD is faster
_BYTES_PER_CELL = 32


def widely_svd(
    frame: pd.DataFrame,
    item: Label,
    feature: Labels,
    value: Label | None = None,
    nv: int | None = None,
    weight_d: bool = False,
) -> pd.DataFrame:
    """Embed each item in a low-dimensional space, by singular value decomposition.

    Parameters
    ----------
    {items}
    {value}
    nv : int, optional
        The number of dimensions. By default all of them.
    weight_d : bool
        Multiply each dimension by its singular value.

    Returns
    -------
    DataFrame
        `item`, `dimension` from 1, and `value`. A dimension's sign is arbitrary; its largest value
        is made positive.

    See Also
    --------
    pairwise_pmi : Values from which this makes word vectors.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": list("AAB"), "word": list("xyx"), "n": [4, 4, 1]})
    >>> counts.tidytf.widely_svd("doc", "word", "n", nv=1).round(2)
      doc  dimension  value
    0   A          1   0.99
    1   B          1   0.13
    """
    check_flags(weight_d=weight_d)
    if nv is not None:
        check_integer("nv", nv, minimum=1)
    items, item_keys = read_items(frame, item, feature, value, None, infer_counts=True)
    columns.check_no_collision(["dimension", "value"], [item], "Rename that column first.")
    matrix = items.matrix[:, np.unique(items.matrix.indices)] if items.matrix.nnz else items.matrix
    vectors, singular_values = _compute_truncated_svd(matrix, nv or min(matrix.shape))
    if vectors.size:  # a vector's sign is arbitrary, so make its largest component positive
        vectors *= np.sign(
            vectors[np.abs(vectors).round(12).argmax(axis=0), np.arange(len(singular_values))]
        )
    dimension, row = np.indices(vectors.T.shape).reshape(2, -1)
    values = (vectors * singular_values if weight_d else vectors).T.ravel()
    return construction.build_frame(
        [
            *item_keys.decode(row),
            construction.build_series(dimension + 1, "dimension"),
            construction.build_series(values, "value"),
        ]
    )


def _compute_truncated_svd(matrix: Matrix, dimensions: int) -> tuple[Floats, Floats]:
    """Return the top `dimensions` left singular vectors of `matrix`, and their singular values."""
    from scipy.sparse.linalg import svds

    row_count, column_count = matrix.shape
    if 0 < dimensions < _MAX_SPARSE_RANK_RATIO * min(row_count, column_count) and matrix.nnz:
        check_result_size(
            _BYTES_PER_CELL * dimensions * (row_count + column_count),
            "These dimensions",
            "Use a smaller nv.",
        )
        initial_vector = np.random.default_rng(0).random(min(row_count, column_count))
        vectors, singular_values, _ = svds(
            matrix, dimensions, v0=initial_vector, return_singular_vectors="u"
        )
    else:
        check_result_size(
            _BYTES_PER_CELL * row_count * column_count,
            "All these dimensions",
            "Ask for a few with nv=.",
        )
        vectors, singular_values, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    order = np.argsort(-singular_values, kind="stable")[:dimensions]
    return vectors[:, order], singular_values[order]
