"""Ragged arrays: rows of unequal length, stored as concatenated entries and row offsets."""

from typing import Any

import numpy as np

from tidytf._utils.typing import Array, Ints, Mask


def get_index_dtype(size: int) -> type[np.signedinteger[Any]]:
    """Return the narrower of int32 and int64 that can index `size` elements."""
    return np.int32 if size < 2**31 else np.int64


def compute_offsets(lengths: Array) -> Ints:
    """Return the start offset of each row, followed by the end offset of the last row."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def concat_ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return the concatenation of `range(start, start + length)` for each row."""
    offsets = compute_offsets(lengths)
    dtype = np.promote_types(starts.dtype, get_index_dtype(offsets[-1]))
    shifts = (starts - offsets[:-1]).astype(dtype, copy=False)  # output index to value
    positions: Ints = np.repeat(shifts, lengths)
    positions += np.arange(len(positions), dtype=dtype)
    return positions


def repeat_per_row(values: Array, offsets: Ints) -> Array:
    """Repeat each row's value once per entry of the row."""
    return np.repeat(values, np.diff(offsets))


def get_row_indices(offsets: Ints) -> Ints:
    """Return the row index of every entry."""
    row_count = len(offsets) - 1
    return repeat_per_row(np.arange(row_count, dtype=get_index_dtype(row_count)), offsets)


def find_row_indices(offsets: Ints, positions: Array) -> Ints:
    """Return the index of the row that contains each of `positions`."""
    return np.searchsorted(offsets, positions, "right") - 1


def count_per_row(mask: Mask, offsets: Ints) -> Ints:
    """Return the number of true entries of `mask` in each row."""
    sums, is_nonempty = np.zeros(len(offsets) - 1, np.int64), offsets[1:] > offsets[:-1]
    sums[is_nonempty] = np.add.reduceat(mask, offsets[:-1][is_nonempty], dtype=np.int64)
    return sums


def is_ascending(values: Array) -> bool:
    """Return whether `values` is non-decreasing."""
    return not (values[1:] < values[:-1]).any()


def mark_run_starts(values: Array) -> Mask:
    """Return a mask of the first element of each run of equal values."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def find_run_offsets(values: Array) -> Ints:
    """Return the offsets of the runs of equal values."""
    return np.append(np.flatnonzero(mark_run_starts(values)), len(values))
