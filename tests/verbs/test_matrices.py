import numpy as np
import pandas as pd
import pytest
from helpers import get_rows
from scipy import sparse

import tidytf
from tidytf._kernels.grouping.codes import sort_keys_stably
from tidytf._pandas.construction import STRING_DTYPE

TABLE = pd.DataFrame({"doc": list("BBAB"), "word": ["tax", "bus", "bus", "tax"], "n": [1, 2, 3, 4]})


def as_lists(cast):
    return cast.matrix.toarray().tolist(), cast.rows.tolist(), cast.columns.tolist()


def test_cast_dtm_orders_labels_by_appearance_and_sums_duplicates():
    cast = TABLE.tidytf.cast_dtm("doc", "word", "n")
    assert as_lists(cast) == ([[5, 2], [0, 3]], ["B", "A"], ["tax", "bus"])
    assert cast.matrix.format == "csr"
    assert as_lists(TABLE.tidytf.cast_sparse("word", "doc"))[0] == [[1, 0], [1, 1]]


def test_cast_sparse_uses_category_order_and_drops_unused():
    frame = TABLE.astype({"doc": pd.CategoricalDtype(["A", "Z", "B"])})
    assert frame.tidytf.cast_sparse("doc", "word").rows.tolist() == ["A", "B"]


def test_cast_dtm_aligns_to_fixed_labels():
    cast = TABLE.tidytf.cast_dtm("doc", "word", "n", rows=["A", "Z", "B"], columns=["bus", "new"])
    assert as_lists(cast) == ([[3, 0], [0, 0], [2, 0]], ["A", "Z", "B"], ["bus", "new"])
    with pytest.raises(ValueError, match="distinct"):
        TABLE.tidytf.cast_dtm("doc", "word", "n", rows=["A", "A"])
    with pytest.raises(TypeError, match="can never be equal"):
        TABLE.tidytf.cast_dtm("doc", "word", "n", rows=[1, 2])


def test_cast_dtm_keeps_empty_row_for_missing_term():
    frame = pd.DataFrame({"doc": [1, 2], "word": ["a", None], "v": [2.0, np.nan]})
    assert as_lists(frame.tidytf.cast_dtm("doc", "word", "v")) == ([[2], [0]], [1, 2], ["a"])
    assert frame.head(0).tidytf.cast_dtm("doc", "word").matrix.shape == (0, 0)


def test_tidy_matrix_inverts_cast_dtm_with_composite_keys():
    frame = TABLE.assign(year=[1, 1, 1, 2])
    tidy = tidytf.tidy_matrix(frame.tidytf.cast_dtm(["year", "doc"], "word", "n"))
    assert list(tidy.columns) == ["year", "doc", "term", "count"]
    assert get_rows(tidy) == get_rows(frame[["year", "doc", "word", "n"]])


def test_tidy_matrix_validates_labels_and_shape():
    with pytest.raises(ValueError, match=r"shape \(2, 2\)"):
        tidytf.tidy_matrix(np.eye(2), rows=["only"])
    with pytest.raises(TypeError, match="2-D array"):
        tidytf.tidy_matrix([1, 2])


def test_tidy_matrix_accepts_dataframe_with_object_labels():
    labels = pd.Index(["A", "B"], dtype=object), pd.Index([("x", 1), 2], tupleize_cols=False)
    table = tidytf.tidy_matrix(pd.DataFrame([[0, 1], [2, 0]], *labels))
    assert get_rows(table) == [("A", 2, 1), ("B", ("x", 1), 2)]
    assert table["document"].dtype == STRING_DTYPE


def test_tidy_matrix_sums_duplicates_without_mutating_input():
    matrix = sparse.csr_array(([1, 0, 2, 3, 4, -4], [2, 1, 0, 2, 1, 1], [0, 4, 6]), shape=(2, 3))
    assert get_rows(tidytf.tidy_matrix(matrix)) == [(0, 0, 2), (0, 2, 4)]
    assert matrix.indices.tolist() == [2, 1, 0, 2, 1, 1]


def test_stable_order_sorts_keys_too_wide_to_pack():
    order, ascending = sort_keys_stably(np.array([2**62, 5, 2**62, 5]), 2**62 + 1)
    assert (order.tolist(), ascending.tolist()) == ([1, 3, 0, 2], [5, 5, 2**62, 2**62])
