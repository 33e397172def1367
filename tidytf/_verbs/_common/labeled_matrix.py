"""Sparse matrices with row and column labels."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tidytf._kernels.similarity import Matrix
from tidytf._pandas import columns as frame_columns
from tidytf._pandas import construction
from tidytf._utils.typing import Ints


class Cast(NamedTuple):
    """A sparse matrix with its labels.

    `matrix` is a SciPy CSR array, and `rows` and `columns` are pandas indexes. `shape` is the
    shape of `matrix`.

    See Also
    --------
    cast_dtm : Create a `Cast` from a table.
    tidy_matrix : Convert a `Cast` to a table.

    Examples
    --------
    >>> words = pd.DataFrame({"doc": [1, 2], "word": ["tax", "bus"]})
    >>> matrix, docs, terms = words.tidytf.cast_dtm("doc", "word")
    >>> matrix.shape, terms.tolist()
    ((2, 2), ['tax', 'bus'])
    """

    matrix: Matrix
    rows: pd.Index
    columns: pd.Index

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return len(self.rows), len(self.columns)


class TermsByDocuments(Cast):
    """A cast with terms as its rows."""

    __slots__ = ()


# A pickle records these paths, so they must not depend on the layout of the package.
Cast.__module__ = TermsByDocuments.__module__ = "tidytf"
Cast.TermsByDocuments = TermsByDocuments  # type: ignore[attr-defined]
TermsByDocuments.__qualname__ = "Cast.TermsByDocuments"


def to_index_dtype(labels: pd.Series) -> pd.Series:
    """Convert `labels` to a dtype that `pd.Index` supports."""
    labels = frame_columns.decode_dictionary(labels)
    return labels.astype(np.float32) if labels.dtype == np.float16 else labels


def to_index(labels: Iterable[Any], argument: str) -> pd.Index:
    """Copy list-like `labels` to a new Index. `argument` is the parameter name for errors."""
    if not pd.api.types.is_list_like(labels, allow_sets=False):
        raise TypeError(
            f"{argument} must be a list or Index of labels, not {type(labels).__name__}."
        )
    if not isinstance(labels, pd.Index):
        labels = pd.Index(to_index_dtype(labels) if isinstance(labels, pd.Series) else list(labels))
    return construction.copy_index(labels)


def split_levels(labels: pd.Index, names: Sequence[Hashable]) -> list[pd.Series]:
    """Return the levels of `labels` as Series named `names`."""
    values = (labels.get_level_values(i) for i in range(labels.nlevels))
    return [
        construction.build_series(level, name) for level, name in zip(values, names, strict=True)
    ]


def take_labels(labels: pd.Index, indices: Ints, name: Hashable) -> list[pd.Series]:
    """Return the labels at `indices`: one Series called `name`, or one per MultiIndex level."""
    if labels.nlevels > 1:
        return [construction.take(level, indices) for level in split_levels(labels, labels.names)]
    column = construction.build_series(labels, name)
    if column.dtype == object and (strings := frame_columns.try_to_strings(column)) is not None:
        column = construction.build_strings(strings, name)
    return [construction.take(column, indices)]


def to_cast(matrix: Any, rows: Iterable[Any] | None, columns: Iterable[Any] | None) -> Cast:
    """Convert a `Cast`, DataFrame or 2-D array to a `Cast`.

    `rows` and `columns` default to the labels of `matrix`, or to positions if it has none.
    """
    from scipy import sparse

    if isinstance(matrix, Cast):
        matrix, default_rows, default_columns = matrix
    elif isinstance(matrix, pd.DataFrame):
        matrix, default_rows, default_columns = matrix.to_numpy(), matrix.index, matrix.columns
    elif (sparse.issparse(matrix) or isinstance(matrix, np.ndarray)) and matrix.ndim == 2:
        default_rows, default_columns = map(pd.RangeIndex, matrix.shape)
    else:
        raise TypeError(f"matrix must be a cast or a 2-D array, not {type(matrix).__name__}.")
    cast = Cast(
        matrix if isinstance(matrix, sparse.csr_array) else sparse.csr_array(matrix),
        default_rows if rows is None else to_index(rows, "rows"),
        default_columns if columns is None else to_index(columns, "columns"),
    )
    if (len(cast.rows), len(cast.columns)) != matrix.shape:
        raise ValueError(
            f"rows and columns have {len(cast.rows)} and {len(cast.columns)} labels, but the "
            f"matrix has the shape {matrix.shape}."
        )
    return cast
