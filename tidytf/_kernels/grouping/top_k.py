"""Grouped top-k selection."""

import math

import numpy as np

from tidytf._kernels.grouping.codes import KEY_BITS, Codes, sort_keys_stably
from tidytf._kernels.grouping.ragged import (
    compute_offsets,
    find_run_offsets,
    is_ascending,
    mark_run_starts,
    repeat_per_row,
)
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints

_SEGMENTS_PER_RESULT = 3  # more segments tighten the lower bound, but take longer to rank


def argsort_descending(values: Array) -> Ints:
    """Return the indices of a stable descending sort of `values`."""
    if len(values) == 0:
        return np.arange(0)
    if values.dtype.kind == "i":
        span = int(values.max()) - int(values.min())
        if span.bit_length() < KEY_BITS:
            return sort_keys_stably(np.subtract(values.max(), values, dtype=np.int64), span + 1)[0]
    # An unstable sort and a second one on its ranks are together faster than a stable sort.
    order = np.argsort(values)[::-1]
    ranks = np.empty(len(values), np.int64)
    ranks[order] = np.cumsum(mark_run_starts(values[order]))
    return sort_keys_stably(ranks, len(values) + 1)[0]


def select_top_rows(groups: Codes, values: Array, k: int, *, with_ties: bool = False) -> Ints:
    """Return the row indices of the `k` largest values in each group.

    They are sorted by group, descending value and row. `with_ties` adds the rows that equal the
    k-th value.
    """
    rows = _find_candidates(groups, values, k)
    if len(parallel.split_rows(len(rows))) > 1 and is_ascending(row_groups := groups.values[rows]):
        blocks = parallel.split_sorted(row_groups)
        return parallel.concatenate_arrays(
            parallel.map_blocks(
                lambda b: _rank_candidates(rows[b], groups, values, k, with_ties), blocks
            )
        )
    return _rank_candidates(rows, groups, values, k, with_ties)


def _rank_candidates(rows: Ints, groups: Codes, values: Array, k: int, with_ties: bool) -> Ints:
    rows = rows[argsort_descending(values[rows])]
    order, sorted_groups = sort_keys_stably(groups.values[rows], groups.size)
    rows = rows[order]
    runs = find_run_offsets(sorted_groups)
    last_indices = np.minimum(runs[:-1] + min(k, len(rows)), runs[1:]) - 1
    if with_ties and k:
        return rows[values[rows] >= repeat_per_row(values[rows[last_indices]], runs)]
    return rows[np.arange(len(rows)) <= repeat_per_row(last_indices, runs)]


def _find_candidates(groups: Codes, values: Array, k: int) -> Ints:
    """Return a superset of the top-k rows of each group, without sorting `values`."""
    if k == 0 or groups.size * _SEGMENTS_PER_RESULT * k >= len(values):
        return np.arange(len(values))
    order = slice(None) if is_ascending(groups.values) else sort_keys_stably(*groups)[0]
    lower_bounds = estimate_kth_largest(values[order], compute_offsets(groups.sum_by_code()), k)
    return np.flatnonzero(values >= lower_bounds.take(groups.values))


def estimate_kth_largest(
    values: Array, offsets: Ints, k: int, fill_value: float | None = None
) -> Array:
    """Return a lower bound, usually tight, on the k-th largest value of each ragged row.

    Each row is split into segments, and the bound is the k-th largest segment maximum. A row with
    fewer than `k` entries gets `fill_value`, which defaults to the minimum of `values`.
    """
    lengths = np.diff(offsets).astype(np.int64)
    segment_count = max(_SEGMENTS_PER_RESULT * k, math.isqrt(len(values) // max(len(lengths), 1)))
    starts = (
        offsets[:-1, None] + lengths[:, None] * np.arange(segment_count) // segment_count
    ).ravel()
    is_nonempty = np.diff(starts, append=len(values)) > 0
    maxima = np.full(len(starts), values.min() if fill_value is None else fill_value, values.dtype)
    maxima[is_nonempty] = np.maximum.reduceat(values, starts[is_nonempty])
    return np.partition(maxima.reshape(-1, segment_count), -k, axis=1)[:, -k]
