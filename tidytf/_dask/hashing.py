"""Key hashes that are equal across partitions, regardless of each partition's dtype."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets, concat_ranges
from tidytf._pandas import columns, factorize
from tidytf._pandas.type_compatibility import classify_value
from tidytf._utils.typing import Array, Strings


def hash_rows(partition: pd.DataFrame, labels: list[Hashable]) -> Array:
    """Return a uint64 hash of each row's values in the columns `labels`. Nulls hash to 0."""
    hashes = np.zeros(len(partition), np.uint64)
    for column in columns.get_columns(partition, labels, "by"):
        hashes *= np.uint64(1_000_003)
        if (strings := columns.get_arrow_strings(column)) is not None:
            hashes += _hash_strings(buffers.fill_nulls(buffers.combine_chunks(strings), ""))
            continue
        encoded = factorize.encode_column(column)
        is_present = ~encoded.is_missing()
        hash_by_code = np.zeros(encoded.codes.size, np.uint64)
        hash_by_code[is_present] = _hash_values(encoded.uniques[0][is_present])
        hashes += hash_by_code.take(encoded.codes.values)
    return hashes


def _hash_values(values: pd.Series) -> Array:
    values = columns.decode_dictionary(values)
    if pd.api.types.is_numeric_dtype(values.dtype):
        return _hash_numbers(values.to_numpy(np.float64))
    if isinstance(values.dtype, np.dtype) and values.dtype.kind == "M":
        return _hash_numbers(values.to_numpy("M8[s]").view(np.int64))
    canonical = [_canonicalize_value(value) for value in values.to_numpy(object)]
    serialized = [str(value).encode(errors="surrogatepass") for value in canonical]
    hashes = _hash_strings(pa.array(serialized, pa.large_binary()))
    is_number = np.array([isinstance(value, float) for value in canonical], bool)
    hashes[is_number] = _hash_numbers(np.array(canonical, object)[is_number])
    return hashes


def _canonicalize_value(value: Any) -> float | str:
    """Return a float or string that is identical for equal values, such as 1 and 1.0."""
    match classify_value(value):
        case "numbers":
            return float(value.real) + 0.0
        case "times" | "times with a zone":
            return float(pd.Timestamp(value).asm8.astype("M8[s]").view(np.int64))
        case "durations":
            return float(pd.Timedelta(value).total_seconds())
        case "tuples":
            return str([_canonicalize_value(item) for item in value])
        case _:
            return str(value)


def _hash_numbers(values: Array) -> Array:
    return pd.util.hash_array(values.astype(np.float64) + 0.0)  # + 0.0 normalizes -0.0 to 0.0


def _hash_strings(strings: Strings) -> Array:
    """Return the sum of the hashes of each string's 8-byte chunks, or 0 for an empty string."""
    data, offsets = buffers.to_bytes(strings)
    lengths = np.diff(offsets)
    chunk_counts = (lengths + 7) // 8
    chunk_index = concat_ranges(np.zeros_like(chunk_counts), chunk_counts)
    chunks = buffers.load_uint64(
        buffers.pad_with_newlines(data)[1:], offsets[:-1].repeat(chunk_counts) + 8 * chunk_index
    )
    chunks <<= (8 * np.maximum(8 * chunk_index + 8 - lengths.repeat(chunk_counts), 0)).astype(
        np.uint64
    )
    sums = np.append(
        np.uint64(0), pd.util.hash_array(chunks + chunk_index.astype(np.uint64)).cumsum()
    )
    hashes: Array = np.diff(sums[compute_offsets(chunk_counts)])
    return hashes
