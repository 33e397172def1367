"""Conversion between token tables and sparse matrices."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import Codes, has_repeated_pair
from tidytf._kernels.similarity import sparse_matmul
from tidytf._pandas import columns as frame_columns
from tidytf._pandas import construction, count_inference, factorize
from tidytf._utils.typing import Label, Labels, Mask
from tidytf._verbs._common.labeled_matrix import (
    Cast,
    TermsByDocuments,
    split_levels,
    take_labels,
    to_cast,
    to_index,
    to_index_dtype,
)


def cast_sparse(
    frame: pd.DataFrame,
    row: Labels,
    column: Labels,
    value: Label | None = None,
    *,
    rows: Iterable[Any] | None = None,
    columns: Iterable[Any] | None = None,
) -> Cast:
    """Make a sparse matrix of a table.

    Parameters
    ----------
    frame : DataFrame
    row : label or list
        The column or columns whose values label the matrix rows.
    column : label or list
        The column or columns whose values label the matrix columns.
    value : label, optional
        The column of values; duplicates are summed. By default each distinct pair is 1, unless its
        `n` is 0.
    {labels}

    {cast}

    See Also
    --------
    cast_dtm : The same for documents and terms.
    tidy_matrix : The inverse conversion.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "bus", "bus"], "n": [3, 1, 2]})
    >>> matrix, docs, words = counts.tidytf.cast_sparse("doc", "word", "n")
    >>> matrix.toarray().tolist(), docs.tolist(), words.tolist()
    ([[3, 1], [0, 2]], [1, 2], ['tax', 'bus'])
    """
    return _cast_to_matrix(frame, {"row": row, "column": column}, value, rows, columns)


def cast_dtm(
    frame: pd.DataFrame,
    document: Labels,
    term: Label,
    value: Label | None = None,
    *,
    rows: Iterable[Any] | None = None,
    columns: Iterable[Any] | None = None,
) -> Cast:
    """Make a sparse matrix with documents as rows and terms as columns.

    Parameters
    ----------
    frame : DataFrame
    document : label or list
        The column or columns that identify a document.
    term : label
        The column of terms. A missing term gets no column.
    {value}
    {labels}

    {cast}

    See Also
    --------
    cast_tdm : The transpose.
    tidy_matrix : The inverse conversion.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "bus", "bus"], "n": [3, 1, 2]})
    >>> counts.tidytf.cast_dtm("doc", "word").matrix.toarray().tolist()
    [[3, 1], [0, 2]]
    """
    return _cast_to_matrix(frame, {"document": document, "term": term}, value, rows, columns)


def cast_tdm(
    frame: pd.DataFrame,
    term: Label,
    document: Labels,
    value: Label | None = None,
    *,
    rows: Iterable[Any] | None = None,
    columns: Iterable[Any] | None = None,
) -> Cast:
    """Make a sparse matrix with terms as rows and documents as columns.

    Parameters
    ----------
    frame : DataFrame
    term : label
        The column of terms. A missing term gets no row.
    document : label or list
        The column or columns that identify a document.
    {value}
    {labels}

    {cast}

    See Also
    --------
    cast_dtm : The transpose.
    tidy_matrix : The inverse conversion.

    Examples
    --------
    >>> counts = pd.DataFrame({"doc": [1, 1, 2], "word": ["tax", "bus", "bus"], "n": [3, 1, 2]})
    >>> counts.tidytf.cast_tdm("word", "doc").rows.tolist()
    ['tax', 'bus']
    """
    cast = _cast_to_matrix(frame, {"term": term, "document": document}, value, rows, columns)
    return TermsByDocuments(*cast)


def _cast_to_matrix(
    frame: pd.DataFrame,
    axes: dict[str, Labels],
    value: Hashable | None,
    rows: Iterable[Any] | None,
    columns: Iterable[Any] | None,
) -> Cast:
    """Build a labeled CSR matrix. `axes` maps two parameter names to their column labels."""
    axis_columns = {
        name: frame_columns.require_columns(frame, labels, name) for name, labels in axes.items()
    }
    row_axis, column_axis = axis_columns
    row_codes, row_labels = _encode_axis(axis_columns[row_axis], row_axis == "term", rows, "rows")
    column_codes, column_labels = _encode_axis(
        axis_columns[column_axis], column_axis == "term", columns, "columns"
    )
    value_column = _get_value_column(frame, axis_columns, value)
    selected_rows: Mask | slice = slice(None)
    if min(row_codes.values.min(initial=0), column_codes.values.min(initial=0)) < 0:
        selected_rows = (row_codes.values >= 0) & (column_codes.values >= 0)
    row_codes, column_codes = row_codes.take(selected_rows), column_codes.take(selected_rows)
    if value is None and "term" not in axis_columns:
        is_present = count_inference.find_nonzero_rows(
            frame, frame_columns.to_labels(*axes.values())
        )
        matrix = sparse_matmul.build_incidence_matrix(
            row_codes, column_codes, None if is_present is None else is_present[selected_rows]
        )
    else:
        values = count_inference.read_counts(
            None if value_column is None else value_column.iloc[selected_rows], "value", signed=True
        )
        if values is None:
            values = np.ones(len(row_codes.values), np.int64)
        matrix = sparse_matmul.build_csr(row_codes, column_codes, values)
    return Cast(matrix, row_labels, column_labels)


def _get_value_column(
    frame: pd.DataFrame, axis_columns: dict[str, list[pd.Series]], value: Hashable | None
) -> pd.Series | None:
    """Return the column of matrix values, or None. Counts are inferred only for a term table."""
    if value is not None or "term" not in axis_columns:
        return (
            None
            if value is None or value is False
            else frame_columns.get_column(frame, value, "value")
        )
    document, term = (
        factorize.encode_columns(axis_columns[name], len(frame)).codes
        for name in ("document", "term")
    )
    names = [column.name for column in (*axis_columns["term"], *axis_columns["document"])]
    has_duplicates = partial(has_repeated_pair, document, term)
    return count_inference.resolve_column(
        frame, "value", value, names, document, term, has_duplicates
    )


def _encode_axis(
    key_columns: list[pd.Series],
    is_term: bool,
    fixed_labels: Iterable[Any] | None,
    parameter_name: str,
) -> tuple[Codes, pd.Index]:
    """Return each row's index on a matrix axis (-1 if excluded), and the axis labels."""
    if fixed_labels is not None:
        labels = to_index(fixed_labels, parameter_name)
        if len(key_columns) == 1:
            labels = labels.to_flat_index()  # its labels may be tuples
        elif labels.empty:
            labels = pd.MultiIndex.from_arrays(
                [to_index_dtype(key_column.head(0)) for key_column in key_columns]
            )
        if labels.nlevels != len(key_columns) or labels.has_duplicates:
            raise ValueError(
                f"{parameter_name} must hold distinct labels, of {len(key_columns)} part(s) each."
            )
        indices = factorize.find_matching_rows(
            key_columns, split_levels(labels, [key_column.name for key_column in key_columns])
        )
        return Codes(indices, len(labels)), labels
    keys = factorize.encode_columns(key_columns, len(key_columns[0]))
    order = keys.get_display_order()
    keys = keys.select_codes(order[~keys.is_missing()[order]] if is_term else order)
    if len(key_columns) > 1:
        return keys.codes, pd.MultiIndex.from_arrays([*map(to_index_dtype, keys.uniques)])
    level = to_index_dtype(keys.uniques[0])
    return keys.codes, pd.Index(level, dtype=level.dtype, tupleize_cols=False)


def tidy_matrix(
    matrix: Any,
    rows: Iterable[Any] | None = None,
    columns: Iterable[Any] | None = None,
    *,
    names: Sequence[Hashable] | None = None,
) -> pd.DataFrame:
    """Turn a matrix into a table, with one row for each value that is not 0.

    Parameters
    ----------
    matrix : Cast, DataFrame, or sparse or dense array
    rows : list or Index, optional
        The labels of the rows. By default the labels of `matrix`, or else the positions.
    columns : list or Index, optional
        The same for the columns.
    names : three labels, optional
        The columns for row, column and value. By default `document, term, count`, or `term,
        document, count` for the result of `cast_tdm`.

    Returns
    -------
    DataFrame
        The row's label, the column's label and the value.

    See Also
    --------
    cast_dtm : The inverse conversion.

    Examples
    --------
    >>> tidytf.tidy_matrix(np.array([[3, 0], [0, 2]]), ["A", "B"], ["tax", "bus"])
      document term  count
    0        A  tax      3
    1        B  bus      2
    """
    if names is None:
        is_transposed = isinstance(matrix, TermsByDocuments)
        names = ("term", "document", "count") if is_transposed else ("document", "term", "count")
    if isinstance(names, str) or len(set(names)) != 3 or len(names) != 3:
        raise ValueError(f"names={names!r} must be three different labels: row, column and value.")
    cast = to_cast(matrix, rows, columns)
    row, column, values = sparse_matmul.get_entries(sparse_matmul.to_canonical_csr(cast.matrix))
    return construction.build_frame(
        [
            *take_labels(cast.rows, row, names[0]),
            *take_labels(cast.columns, column, names[1]),
            construction.build_series(values.copy(), names[2]),
        ]
    )
