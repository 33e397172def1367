"""Construction of the Series and DataFrames that verbs return."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cache, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._kernels.grouping import get_row_indices, repeat_per_row
from tidytf._pandas import columns
from tidytf._utils import parallel
from tidytf._utils.memory import check_result_size
from tidytf._utils.typing import Array, Ints, Mask, Strings

STRING_DTYPE = pd.StringDtype("pyarrow", na_value=np.nan)
"""pandas' Arrow-backed `str`."""
_BYTES_PER_NUMBER = 8


def build_strings(
    strings: Strings | pa.ChunkedArray, name: Hashable, dtype: Any = None
) -> pd.Series:
    """Wrap Arrow strings in a Series without copying. `dtype` defaults to `STRING_DTYPE`."""
    dtype = STRING_DTYPE if dtype is None else dtype
    if not isinstance(strings, pa.ChunkedArray):
        strings = pa.chunked_array([strings])
    if isinstance(dtype, pd.ArrowDtype):
        return build_series(pd.arrays.ArrowExtensionArray(strings.cast(dtype.pyarrow_dtype)), name)
    return build_series(dtype.__from_arrow__(strings), name)


def build_strings_like(strings: Strings, template: pd.Series) -> pd.Series:
    """Wrap Arrow strings in a Series with the name and dtype of `template`."""
    if template.dtype == object:
        return build_series(strings.to_numpy(zero_copy_only=False), template.name)
    return build_strings(strings, template.name, template.dtype)


def build_series(values: Any, name: Hashable) -> pd.Series:
    """Wrap an array in a Series without copying or dtype inference."""
    return pd.Series(values, name=name, dtype=values.dtype, copy=False)


def build_frame(series_list: Iterable[pd.Series]) -> pd.DataFrame:
    """Build a frame from Series that have a default index. Duplicate names are allowed."""
    series_list = list(series_list)
    return _assemble_frame(
        series_list, pd.Index([column.name for column in series_list], tupleize_cols=False)
    )


def _assemble_frame(
    series_list: list[pd.Series], labels: pd.Index, index: pd.Index | None = None
) -> pd.DataFrame:
    # Passing arrays skips index alignment, but pandas would infer a dtype for an object array.
    arrays = {
        i: column if column.dtype == object else column.array
        for i, column in enumerate(series_list)
    }
    frame = pd.DataFrame(arrays, copy=False)
    frame.columns = labels
    if index is not None:
        frame.index = index
    return frame


def copy_index(index: pd.Index) -> pd.Index:
    """Return a deep copy of `index`, which even `DataFrame.copy(deep=True)` would share."""
    return index.copy(deep=True)


def take(column: pd.Series, rows: Ints) -> pd.Series:
    """Return the values of `column` at the positions `rows`, with a default index."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return build_series(parallel.gather_values(column.to_numpy(), rows), column.name)
    if (strings := columns.get_arrow_strings(column)) is not None:
        return build_strings(dictionary_encoding.take_rows(strings, rows), column.name, dtype)
    try:
        return build_series(column.array.take(rows), column.name)
    except pa.ArrowNotImplementedError:  # no take kernel, e.g. for run-end encoding
        values = pa.array(columns.to_objects(column)[rows].tolist(), pa.array(column.array).type)
        return build_series(pd.arrays.ArrowExtensionArray(values), column.name)


def repeat_rows(series_list: list[pd.Series], offsets: Ints) -> list[pd.Series]:
    """Repeat row i of every Series `offsets[i + 1] - offsets[i]` times."""

    @cache
    def get_source_rows() -> Ints:
        return get_row_indices(offsets)

    return [
        build_series(repeat_per_row(column.to_numpy(), offsets), column.name)
        if isinstance(column.dtype, np.dtype)
        else take(column, get_source_rows())
        for column in series_list
    ]


def filter_rows(frame: pd.DataFrame, mask: Mask) -> pd.DataFrame:
    """Return the rows where `mask` is True, preserving their index labels."""
    return take_rows(frame, np.flatnonzero(mask))


def take_rows(frame: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """Return the rows at the positions `rows`, preserving their index labels."""
    series_list = [take(column, rows) for _, column in frame.items()]
    return _assemble_frame(
        series_list, copy_index(frame.columns), copy_index(frame.index.take(rows))
    )


def assign_columns(frame: pd.DataFrame, assigned: Mapping[Any, Array | pd.Series]) -> pd.DataFrame:
    """Return a copy of `frame` with the columns in `assigned` added or replaced."""
    series_list = [
        build_series(assigned[name], name) if name in assigned else _copy_column(c)
        for name, c in frame.items()
    ]
    added = [name for name in assigned if name not in frame.columns.tolist()]
    series_list += [build_series(assigned[name], name) for name in added]
    if frame.columns.nlevels > 1:
        labels = reduce(lambda index, name: index.insert(len(index), name), added, frame.columns)
    else:
        labels = pd.Index(
            [column.name for column in series_list], name=frame.columns.name, tupleize_cols=False
        )
    return _assemble_frame(series_list, labels.copy(), copy_index(frame.index))


def _copy_column(column: pd.Series) -> pd.Series:
    """Deep-copy `column`: despite copy-on-write, writes to `.array` affect shallow copies."""
    if not isinstance(column.dtype, np.dtype):
        return build_series(column.array.copy(), column.name)
    return build_series(parallel.copy_array(column.to_numpy()), column.name)


def estimate_row_bytes(column: pd.Series) -> Array:
    """Return the estimated size in bytes of a copy of every value."""
    strings = columns.get_arrow_strings(column)
    if strings is None:
        return np.broadcast_to(_BYTES_PER_NUMBER, len(column))
    return buffers.STRING_OVERHEAD_BYTES + buffers.get_byte_lengths(strings)


def take_with_memory_check(
    series_list: list[pd.Series], rows: Ints, description: str
) -> list[pd.Series]:
    """Apply `take` to every Series, after checking that the result fits in memory.

    Repeated positions in `rows` duplicate long strings. `description` names the result in the
    error.
    """
    for column in series_list:
        remedy = f"Most of it is column {column.name!r}. Drop it first, and merge it back later."
        check_result_size(float(estimate_row_bytes(column)[rows].sum()), description, remedy)
    return [take(column, rows) for column in series_list]
