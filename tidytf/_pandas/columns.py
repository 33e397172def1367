"""Column lookup by label, and conversion of columns to strings or numbers."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow.buffers import STRING
from tidytf._utils.typing import Array, Labels
from tidytf._utils.validation import RowError, format_names, suggest_name


def to_labels(*arguments: Labels | None) -> list[Hashable]:
    """Flatten `arguments` to a list of unique labels. A tuple is one label, as in pandas."""
    flattened: list[Any] = []
    for labels in arguments:
        if labels is not None:
            flattened += list(labels) if isinstance(labels, list | pd.Index) else [labels]
    if not all(isinstance(label, Hashable) for label in flattened):
        return flattened  # `get_column` raises for the unhashable label
    return [label for i, label in enumerate(flattened) if label not in flattened[:i]]


def get_level_names(frame: pd.DataFrame) -> list[Hashable]:
    """Return the names of the index levels that no column shadows."""
    return [name for name in frame.index.names if name is not None and name not in frame.columns]


def get_labels(frame: pd.DataFrame) -> list[Hashable]:
    """Return the labels of the named index levels, followed by those of the columns."""
    return [*get_level_names(frame), *frame.columns]


def get_column(frame: pd.DataFrame, label: Any, argument: str) -> pd.Series:
    """Return the column or index level `label`. `argument` is the parameter name for errors."""
    if not isinstance(label, Hashable):
        remedy = (
            " Add it with .assign() first." if isinstance(label, pd.Series | np.ndarray) else ""
        )
        raise TypeError(
            f"{argument} must name a column, and not be a {type(label).__name__}.{remedy}"
        )
    if label in frame.columns:
        column = frame[label]
        if isinstance(column, pd.Series):
            return column
        raise ValueError(
            f"{argument}={label!r} names {column.shape[1]} columns. Make the labels unique."
        )
    if label in get_level_names(frame):
        level = frame.index.get_level_values(frame.index.names.index(label))
        return pd.Series(level, index=frame.index, dtype=level.dtype, name=label)
    names = get_labels(frame)
    raise KeyError(
        f"{argument}={label!r} is not a column.{suggest_name(label, names)} "
        f"The columns are {format_names(names)}."
    )


def get_columns(frame: pd.DataFrame, labels: Labels | None, argument: str) -> list[pd.Series]:
    """Return the columns for `labels`, or an empty list for None."""
    return [get_column(frame, label, argument) for label in to_labels(labels)]


def require_columns(frame: pd.DataFrame, labels: Labels, argument: str) -> list[pd.Series]:
    """Return the columns for `labels`. Raise ValueError if `labels` is empty."""
    if not to_labels(labels):
        raise ValueError(f"{argument}={labels!r} names no column. Pass at least one.")
    return get_columns(frame, labels, argument)


def get_all_columns(frame: pd.DataFrame) -> list[pd.Series]:
    """Return the named index levels and the columns, in `reset_index` order."""
    return [
        *get_columns(frame, get_level_names(frame), "index"),
        *(column for _, column in frame.items()),
    ]


def get_passthrough(
    frame: pd.DataFrame, input: Hashable, new_labels: Sequence[Hashable]
) -> list[pd.Series]:
    """Return all columns except `input`. Raise if one collides with `new_labels`."""
    passthrough = [column for column in get_all_columns(frame) if column.name != input]
    check_no_collision(
        new_labels, [column.name for column in passthrough], "Rename that column first."
    )
    return passthrough


def check_no_collision(
    new_labels: Sequence[Hashable], existing: Sequence[Hashable], remedy: str
) -> None:
    """Raise if a label in `new_labels` is unhashable, duplicated or in `existing`."""
    # `get_column` raises for unhashable labels.
    existing = [name for name in existing if isinstance(name, Hashable)]
    for i, name in enumerate(new_labels):
        if not isinstance(name, Hashable):
            raise TypeError(f"A {type(name).__name__} cannot name a column. {remedy}")
        if name in existing or name in new_labels[:i]:
            raise ValueError(f"The result would have two columns named {name!r}. {remedy}")


def decode_dictionary(column: pd.Series) -> pd.Series:
    """Decode an Arrow dictionary column, which pandas barely supports. Return any other as is."""
    dtype = column.dtype
    if not (isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype)):
        return column
    values = pa.array(column.array).cast(dtype.pyarrow_dtype.value_type)
    return pd.Series(pd.arrays.ArrowExtensionArray(values), column.index, name=column.name)


def to_objects(column: pd.Series) -> Array:
    """Convert an Arrow-backed column to an array of Python objects."""
    return np.fromiter(pa.array(column.array).to_pylist(), object, len(column))


def get_arrow_strings(column: pd.Series) -> pa.ChunkedArray | None:
    """Return the Arrow strings that back `column`, or None if it has another storage type."""
    if not isinstance(column.array, pd.arrays.ArrowExtensionArray):
        return None
    chunks = column.array.__arrow_array__()
    if pa.types.is_dictionary(chunks.type) and not pa.types.is_nested(chunks.type.value_type):
        chunks = chunks.cast(chunks.type.value_type)
    if pa.types.is_string_view(chunks.type):
        return pa.chunked_array([pa.array(c.to_pylist(), STRING) for c in chunks.chunks], STRING)
    return chunks.cast(STRING) if chunks.type in (pa.string(), STRING) else None


def try_to_strings(column: pd.Series) -> pa.ChunkedArray | None:
    """Convert `column` to Arrow strings. Return None unless all values are valid text or null."""
    if (strings := get_arrow_strings(column)) is not None:
        return strings
    if isinstance(column.dtype, pd.CategoricalDtype):
        used = column.cat.remove_unused_categories().cat
        categories, codes = try_to_strings(used.categories.to_series()), used.codes.to_numpy()
        return None if categories is None else categories.take(pa.array(codes, mask=codes < 0))
    if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
        values = np.asarray(column.array)
        # Without this check, Arrow would accept bytes as strings.
        if pd.api.types.infer_dtype(values) == "string" or all(map(_is_text, values)):
            try:
                return pa.chunked_array([pa.array(values, STRING, from_pandas=True)])
            except UnicodeEncodeError:
                return None
    is_all_missing = column.dtype.kind not in "iub" and column.isna().all()  # as in an empty CSV
    return pa.chunked_array([pa.nulls(len(column), STRING)]) if is_all_missing else None


def to_strings(column: pd.Series, argument: str) -> pa.ChunkedArray:
    """Convert `column` to Arrow strings. Raise for the first value that is not valid text."""
    if (strings := try_to_strings(column)) is not None:
        return strings
    with locate_row_errors(column, argument):
        for row, value in enumerate(column):
            if not _is_text(value):
                remedy = ".str.decode('utf-8')" if isinstance(value, bytes) else ".astype('string')"
                reason = (
                    f"{value!r:.40} is {type(value).__name__}, not text. Convert with {remedy}."
                )
                raise RowError(row, reason, TypeError)
            if isinstance(value, str) and value != value.encode(errors="replace").decode():
                raise RowError(row, _LONE_SURROGATE_MESSAGE)
    raise TypeError(f"{argument}={column.name!r} has dtype {column.dtype}, which is not text.")


_LONE_SURROGATE_MESSAGE = (
    "the text contains a lone surrogate, so it was truncated or misdecoded. To replace it, "
    "use .str.encode('utf-8', 'replace').str.decode('utf-8')."
)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (pd.api.types.is_scalar(value) and bool(pd.isna(value)))


@contextmanager
def locate_row_errors(column: pd.Series, argument: str) -> Iterator[None]:
    """Re-raise a `RowError` with the parameter name, column name, row position and index label."""
    try:
        yield
    except RowError as error:
        (label,) = column.index[error.row : error.row + 1].tolist()
        location = f"row {error.row}" + ("" if label == error.row else f" (index {label!r})")
        raise error.error_type(f"{argument}={column.name!r}, {location}: {error.reason}") from None


def to_numbers(column: pd.Series, argument: str, *, missing: float = np.nan) -> Array:
    """Convert `column` to int64, or to float64 if its values require it.

    Nulls are replaced by `missing`; the default, NaN, makes the result float64.
    """
    column = decode_dictionary(column)
    if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
        values = [float(v) if isinstance(v, Decimal) else v for v in column.tolist()]
        column = pd.Series(pd.array(values or [0])[: len(column)], name=column.name)
    if not np.isnan(missing) and column.hasnans:
        is_valid = column.notna().to_numpy()
        valid_values = to_numbers(column[is_valid], argument)
        result = np.full(len(column), missing, valid_values.dtype)
        result[is_valid] = valid_values
        return result
    is_integer = column.dtype.kind in "iub" and (
        isinstance(column.dtype, np.dtype) or not column.hasnans
    )
    if is_integer and not (column.dtype.kind == "u" and (column >= 2.0**63).any()):
        return column.to_numpy(np.int64)
    if pd.api.types.is_numeric_dtype(column.dtype) and column.dtype.kind != "c":
        return column.to_numpy(np.float64, na_value=np.nan)
    if column.isna().all():
        return np.full(len(column), np.nan)
    raise TypeError(
        f"{argument}={column.name!r} must hold numbers, and its dtype is {column.dtype}. "
        "Convert it with pd.to_numeric."
    )


def to_finite_numbers(column: pd.Series, argument: str, *, signed: bool = False) -> Array:
    """Convert `column` to numbers. Raise for a null, infinite or (unless `signed`) negative one."""
    values = to_numbers(column, argument)
    minimum, maximum = values.min(initial=0), values.max(initial=0)
    if np.isfinite([minimum, maximum]).all() and (signed or minimum >= 0):
        return values
    row = int(np.argmax(~np.isfinite(values) | ((values < 0) & (not signed))))
    allowed = "finite numbers" if signed else "finite numbers, 0 or more"
    with locate_row_errors(column, argument):
        raise RowError(row, f"the value is {values[row]}. It must hold {allowed}: fix or drop it.")


def upcast_for_sum(values: Array) -> Array:
    """Return `values`, cast to float64 if they are integers whose sum could overflow int64."""
    if values.dtype.kind != "i":
        return values
    max_magnitude = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    if max_magnitude * len(values) < 2**63 or np.abs(values, dtype=np.float64).sum() < 2.0**63:
        return values
    return values.astype(np.float64)
