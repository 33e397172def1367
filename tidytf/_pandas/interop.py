"""Conversion of Polars DataFrames and Arrow tables to and from pandas."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import encoding_cache
from tidytf._arrow.buffers import STRING
from tidytf._pandas import construction, factorize
from tidytf._utils.r_hints import reject_uncalled_loader


def is_polars_or_arrow(value: object) -> bool:
    """Return whether `value` is an Arrow table or Polars DataFrame, without importing Polars."""
    polars = sys.modules.get("polars")
    return isinstance(value, pa.Table | (polars.DataFrame if polars else pa.Table))


def to_pandas(frame: Any) -> pd.DataFrame:
    """Convert an Arrow table or Polars DataFrame to pandas, using dtypes that round-trip."""
    if isinstance(frame, pa.Table):
        return construction.build_frame(
            map(_to_series, frame.columns, frame.column_names, strict=True)
        )
    return construction.build_frame(map(_from_polars, frame.get_columns()))


def convert_argument(argument: Any) -> Any:
    """Return `argument` with Polars and Arrow data converted to pandas, and iterators to lists."""
    reject_uncalled_loader(argument)
    if is_polars_or_arrow(argument):
        return to_pandas(argument)
    if type(argument) is dict:
        return {key: convert_argument(value) for key, value in argument.items()}
    return list(argument) if isinstance(argument, Iterator) else argument


def create_empty_like(frame: Any) -> Any:
    """Return a table without rows or shared buffers that `convert_like` treats like `frame`."""
    return pa.Table.from_batches([], frame.schema) if isinstance(frame, pa.Table) else type(frame)()


def _from_polars(column: Any) -> pd.Series:
    polars = sys.modules["polars"]
    if column.dtype == polars.Object or "Int128" in str(column.dtype):  # also within a list
        description = "Python objects" if column.dtype == polars.Object else "128-bit integers"
        raise TypeError(f"Column {column.name!r} holds {description}. Cast or drop it first.")
    if column.dtype == polars.String and column.n_chunks() == 1:
        views = column.to_arrow(compat_level=polars.CompatLevel.newest())
        if (cached := encoding_cache.get_cached_codes(pa.chunked_array([views]))) is not None:
            return construction.build_strings(encoding_cache.decode(*cached), column.name)
    converted = _to_series(column.to_frame().to_arrow().column(0), column.name)
    if isinstance(column.dtype, polars.Enum):
        return converted.cat.set_categories(_from_polars(column.dtype.categories), ordered=True)
    if column.dtype == polars.Categorical:  # sorts lexically; only Enum has a custom order
        return converted.cat.reorder_categories(converted.cat.categories.sort_values())
    return converted


def _to_series(column: pa.ChunkedArray, name: str) -> pd.Series:
    arrow_type = column.type
    if arrow_type in (pa.string(), STRING):
        return construction.build_strings(column.cast(STRING), name)
    # In NumPy a missing number would become a float, and be indistinguishable from NaN.
    is_numpy_compatible = column.null_count == 0 and (
        pa.types.is_integer(arrow_type)
        or (pa.types.is_floating(arrow_type) and not pc.any(pc.is_nan(column)).as_py())
    )
    if pa.types.is_dictionary(arrow_type) and not pa.types.is_nested(arrow_type.value_type):
        return _to_categorical(column.combine_chunks(), name)
    if is_numpy_compatible or pa.types.is_timestamp(arrow_type):
        converted: pd.Series = column.to_pandas()
        converted.name = name
        return converted
    return construction.build_series(pd.arrays.ArrowExtensionArray(column), name)


def _to_categorical(column: pa.DictionaryArray, name: str) -> pd.Series:
    # Arrow's dictionary may have duplicates and nulls, which pandas' categories may not.
    dictionary = _to_series(pa.chunked_array([column.dictionary]), name)
    distinct = factorize.encode_column(dictionary)
    order = distinct.codes.list_by_appearance()
    distinct = distinct.select_codes(order[~distinct.is_missing()[order]])
    categories = pd.Index(distinct.uniques[0]).rename(None)
    codes = np.append(distinct.codes.values, [-1])[
        column.indices.cast(pa.int32()).fill_null(-1).to_numpy()
    ]
    dtype = pd.CategoricalDtype(categories, column.type.ordered)
    return construction.build_series(pd.Categorical.from_codes(codes, dtype=dtype), name)


def convert_like(original: Any, result: pd.DataFrame) -> Any:
    """Convert `result` to the frame type of `original`. NaN in NumPy columns becomes null."""
    names = [str(name) for name in result.columns]
    arrays = [_to_arrow(column) for _, column in result.items()]
    if isinstance(original, pa.Table):
        table = pa.table(arrays, names)
        return table.cast(
            pa.schema([_restore_field_type(original, field) for field in table.schema])
        )
    columns = map(_to_polars, names, arrays, strict=True)
    return sys.modules["polars"].DataFrame(list(columns))


def _to_polars(name: str, array: pa.ChunkedArray) -> Any:
    polars = sys.modules["polars"]
    if pa.types.is_dictionary(array.type) and array.type.ordered:
        enum = polars.Enum(array.chunk(0).dictionary.to_pylist())
        return _to_polars(name, array.cast(STRING)).cast(enum)
    column = encoding_cache.to_string_views(array) if array.type == STRING else array
    return polars.from_arrow(pa.table([column], [name]), rechunk=False).to_series()


def _to_arrow(column: pd.Series) -> pa.ChunkedArray:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "f":
        # Many times faster than Arrow's NaN scan.
        has_nan = np.isnan(column.to_numpy().min(initial=0))
        array = pa.array(column, from_pandas=bool(has_nan))
    elif isinstance(column.dtype, pd.CategoricalDtype):
        codes, categories = column.cat.codes.to_numpy(), column.cat.categories.to_series()
        array = pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0),
            _to_arrow(categories).combine_chunks(),
            ordered=column.cat.ordered,
        )
    else:  # the only object column contains lists of matched terms
        array = pa.array(column, pa.list_(STRING) if column.dtype == object else None)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _restore_field_type(original: pa.Table, field: pa.Field) -> pa.Field:
    """Return `field` with its string or dictionary type in `original`, which pandas normalizes."""
    if field.name not in original.column_names:
        return field
    source = original.schema.field(field.name)
    is_text = source.type == pa.string() and field.type == STRING
    is_dictionary = pa.types.is_dictionary(source.type) and pa.types.is_dictionary(field.type)
    return field.with_type(source.type) if is_text or is_dictionary else field
