"""Factorization of columns of any dtype into integer codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow import dictionary_encoding
from tidytf._kernels.grouping import (
    Codes,
    Pairs,
    factorize_pairs,
    find_run_offsets,
    get_index_dtype,
    mark_run_starts,
    repeat_per_row,
)
from tidytf._pandas import columns, construction, type_compatibility
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints, Mask

_MIN_MEAN_RUN_LENGTH = 4  # rows; below this, run-length encoding costs more than it saves


@dataclass(frozen=True)
class Keys:
    """Factorized key columns: a code per row, and per column the value of every code.

    A missing value has a regular code. Codes may be unused.
    """

    codes: Codes
    uniques: list[pd.Series]

    def decode(self, codes: Ints) -> list[pd.Series]:
        """Return the key columns' values for `codes`."""
        return [construction.take(uniques, codes) for uniques in self.uniques]

    def is_missing(self) -> Mask:
        """Return, per code, whether its value in the last key column is missing."""
        return np.asarray(self.uniques[-1].array.isna())

    def get_display_order(self) -> Ints:
        """Return the used codes in category order if all categorical, else by first appearance."""
        if all(isinstance(uniques.dtype, pd.CategoricalDtype) for uniques in self.uniques):
            return np.flatnonzero(self.codes.mark_used())
        return self.codes.list_by_appearance()

    def select_codes(self, order: Ints) -> Keys:
        """Return the keys renumbered by position in `order`. Unselected rows get code -1."""
        return Keys(self.codes.renumber(order), self.decode(order))

    def drop_unused(self) -> Keys:
        """Return the keys without unused codes, preserving their order."""
        return self.select_codes(np.flatnonzero(self.codes.mark_used()))


def encode_columns(
    key_columns: Sequence[pd.Series], row_count: int, *, ordered: bool = False
) -> Keys:
    """Factorize the value combinations of `key_columns`. Without columns, all codes are 0.

    If `ordered`, the codes sort as dplyr sorts the values, with a missing value last.
    """
    if not key_columns:
        return Keys(Codes(np.zeros(row_count, np.int32), 1), [])
    encoded = [encode_column(column, ordered=ordered) for column in key_columns]
    return reduce(lambda outer, inner: combine_keys(outer, inner)[0], encoded)


def combine_keys(outer: Keys, inner: Keys) -> tuple[Keys, Pairs]:
    """Return keys for the observed (outer, inner) pairs, and the two codes of every pair."""
    if not outer.uniques:
        size = inner.codes.size
        return inner, Pairs(np.zeros(size, np.int32), np.arange(size))
    codes, pairs = _factorize_pair_runs(outer.codes, inner.codes)
    return Keys(codes, outer.decode(pairs.first) + inner.decode(pairs.second)), pairs


def _factorize_pair_runs(outer: Codes, inner: Codes) -> tuple[Codes, Pairs]:
    """Factorize code pairs once per run, since token tables repeat document keys in long runs."""
    is_run_start = mark_run_starts(inner.values) | mark_run_starts(outer.values)
    if _MIN_MEAN_RUN_LENGTH * np.count_nonzero(is_run_start) > len(is_run_start):
        return factorize_pairs(outer, inner)
    starts = np.flatnonzero(is_run_start)
    codes, pairs = factorize_pairs(outer.take(starts), inner.take(starts))
    return Codes(
        repeat_per_row(codes.values, np.append(starts, [len(is_run_start)])), codes.size
    ), pairs


def encode_column(column: pd.Series, *, ordered: bool = False) -> Keys:
    """Factorize one column. If `ordered`, the codes sort as the values do."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes, uniques = _encode_categories(column.cat.codes.to_numpy(), dtype)
    elif isinstance(dtype, np.dtype) and dtype.kind in "iu" and dtype != np.uint64 and len(column):
        codes, uniques = _encode_integers(column.to_numpy())
    elif (strings := _get_strings(column)) is not None:
        factorized = dictionary_encoding.factorize(strings)
        codes, strings = factorized.sort_dictionary() if ordered else factorized
        return Keys(Codes(codes, len(strings)), [construction.build_strings_like(strings, column)])
    elif (decoded := columns.decode_dictionary(column)) is not column:
        encoded = encode_column(decoded)
        values = pa.array(encoded.uniques[0].array).dictionary_encode()
        codes = encoded.codes.values
        uniques = pd.arrays.ArrowExtensionArray(values.cast(pa.array(column.array[:0]).type))
    elif dtype == np.dtype(object) or isinstance(dtype, pd.StringDtype):
        codes, uniques = _encode_objects(column)
    else:
        codes, uniques = _encode_generic(column)
    return Keys(Codes(codes, len(uniques)), [construction.build_series(uniques, column.name)])


def _get_strings(column: pd.Series) -> pa.ChunkedArray | None:
    is_object_or_string = column.dtype == object or isinstance(column.dtype, pd.StringDtype)
    return (
        columns.try_to_strings(column) if is_object_or_string else columns.get_arrow_strings(column)
    )


def _encode_categories(codes: Array, dtype: pd.CategoricalDtype) -> tuple[Ints, Any]:
    category_codes = np.arange(len(dtype.categories))
    codes = codes.astype(np.int32)
    if codes.min(initial=0) < 0:
        codes[codes < 0] = len(category_codes)
        category_codes = np.append(category_codes, [-1])
    return codes, pd.Categorical.from_codes(category_codes, dtype=dtype)


def _encode_integers(values: Array) -> tuple[Ints, Array]:
    """Return `(codes, uniques)`. In a dense range the codes are offsets, which avoids hashing."""
    minimum, maximum = int(values.min()), int(values.max())
    if values.dtype == np.int64 and 0 <= minimum <= maximum < len(values):
        return values, np.arange(maximum + 1)
    size = maximum - minimum + 1
    if size > len(values):
        return _encode_runs(values)
    codes = np.subtract(values, minimum, dtype=np.int64)
    return codes, (minimum + np.arange(size)).astype(values.dtype)


def _encode_runs(values: Array) -> tuple[Ints, Array]:
    """Return `(codes, uniques)`, hashing only the first value of every run of equal values."""
    runs = find_run_offsets(values)
    codes, uniques = pd.factorize(values[runs[:-1]], sort=True)
    return repeat_per_row(codes.astype(get_index_dtype(len(uniques))), runs), uniques


def _encode_generic(column: pd.Series) -> tuple[Ints, Any]:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "mM" and not column.hasnans:
        codes, ticks = _encode_runs(column.to_numpy().view(np.int64))
        return codes, ticks.view(column.dtype)
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind == "f":
        # Arrow would distinguish -0.0 from 0.0, and NaN from missing.
        codes, uniques = _encode_generic(pd.Series(columns.to_numbers(column, "by")))
        uniques = pa.array(uniques, from_pandas=True).cast(column.dtype.pyarrow_dtype)
        return codes, pd.arrays.ArrowExtensionArray(uniques)
    values = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
    try:
        codes, uniques = pd.factorize(values, sort=True, use_na_sentinel=False)
    except NotImplementedError:  # Arrow cannot hash or sort all its types
        codes, distinct = _encode_objects(
            construction.build_series(columns.to_objects(column), column.name)
        )
        first_rows = Codes(codes, len(distinct)).find_first_rows()
        return codes, construction.take(column, first_rows[first_rows < len(column)]).array
    return codes, uniques


def _encode_objects(column: pd.Series) -> tuple[Ints, Any]:
    # A None among the values prevents pandas from encoding them all as C strings.
    values = np.concatenate([np.asarray(column.array), np.array([None])])
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:
        raise _build_unhashable_error(column) from None
    order = np.array(_argsort_objects(distinct), np.intp)
    uniques = construction.build_series(distinct[order], None).astype(column.dtype)
    return Codes(codes[:-1], len(distinct)).renumber(order).values, uniques


def _argsort_objects(values: Array) -> list[int]:
    """Return indices that sort `values` ascending, with missing values last.

    If the values are not comparable, numbers sort first, and the remainder by type name and `str`.
    """
    is_missing = pd.isna(values)
    indices = np.flatnonzero(~is_missing).tolist()

    def get_sort_key(i: int) -> tuple[str, Any]:
        value = values[i]
        is_number = isinstance(value, int | float | np.number)
        return ("", value) if is_number else (type(value).__name__, str(value))

    try:
        indices = sorted(indices, key=values.__getitem__)
    except TypeError:
        indices = sorted(indices, key=get_sort_key)
    return [*indices, *np.flatnonzero(is_missing).tolist()]


def _build_unhashable_error(column: pd.Series) -> TypeError:
    return TypeError(
        f"Column {column.name!r} holds lists or other unhashable values, so it cannot be a key. "
        "Use .explode() for one row per item, or .map(tuple)."
    )


def find_matching_rows(left: Sequence[pd.Series], right: Sequence[pd.Series]) -> Ints:
    """Return, per row of `left`, the index of the first equal row of `right`, or -1.

    The dtypes may differ, and missing values match. Raise TypeError for columns whose values can
    never be equal.
    """
    if len(left) == 1:
        left_values = columns.get_arrow_strings(left[0])
        right_values = columns.get_arrow_strings(right[0])
        if left_values is not None and right_values is not None:
            return dictionary_encoding.find_indices(left_values, right_values)
    left_keys, right_keys = encode_columns(left, len(left[0])), encode_columns(right, len(right[0]))
    for left_values, right_values in zip(left_keys.uniques, right_keys.uniques, strict=True):
        type_compatibility.check_comparable(left_values, right_values)
    left_size = left_keys.codes.size
    stacked = [
        _concat_columns(a, b) for a, b in zip(left_keys.uniques, right_keys.uniques, strict=True)
    ]
    joint_codes = encode_columns(stacked, len(stacked[0])).codes
    first_rows = Codes(
        joint_codes.values[left_size:].take(right_keys.codes.values), joint_codes.size
    ).find_first_rows()
    first_rows[first_rows == len(right[0])] = -1
    matches = first_rows[joint_codes.values[:left_size]].astype(get_index_dtype(len(right[0])))
    return parallel.gather_values(matches, left_keys.codes.values)


def _concat_columns(top: pd.Series, bottom: pd.Series) -> pd.Series:
    """Concatenate two columns in a dtype that represents both losslessly."""
    top, bottom = columns.decode_dictionary(top), columns.decode_dictionary(bottom)
    if top.dtype != bottom.dtype:
        top_strings, bottom_strings = columns.try_to_strings(top), columns.try_to_strings(bottom)
        if top_strings is not None and bottom_strings is not None:
            top, bottom = (
                construction.build_strings(top_strings, top.name),
                construction.build_strings(bottom_strings, top.name),
            )
        else:
            top, bottom = top.astype(object), bottom.astype(object)
    return pd.concat([top, bottom], ignore_index=True)
