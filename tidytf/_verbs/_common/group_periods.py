"""Encoding of (group, period) aggregation keys."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from tidytf._kernels.grouping import (
    Codes,
    Pairs,
    compute_offsets,
    concat_ranges,
    find_run_offsets,
    get_index_dtype,
)
from tidytf._pandas import columns, factorize
from tidytf._pandas.factorize import Keys
from tidytf._pandas.periods import bin_into_periods, encode_times
from tidytf._utils import parallel
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Ints, Labels

_ROW_BUDGET = MemoryBudget("rows", 64, "Use fewer groups, a longer freq, or fewer labels.")


def encode_group_periods(
    frame: pd.DataFrame, by: Labels | None, time: Hashable, freq: str | int | None, label_count: int
) -> Keys:
    """Return sorted keys for every row's (group, period) bin.

    With `freq`, a group has a bin for every period from its first to its last. Raise if a result
    with `label_count` rows per bin would exceed the memory limit.
    """
    groups = factorize.encode_columns(
        columns.get_columns(frame, by, "by"), len(frame), ordered=True
    )
    if time is None:
        if freq is not None:
            raise ValueError(f"freq={freq!r} needs time=, the column of dates or years.")
        groups = groups.drop_unused()
        _ROW_BUDGET.check_row_count(groups.codes.size * label_count)
        return groups
    times = encode_times(columns.get_column(frame, time, "time"))
    periods = times if freq is None else bin_into_periods(times, freq)
    bins, pairs = factorize.combine_keys(groups, periods)
    used = np.flatnonzero(bins.codes.mark_used())
    pairs = Pairs(pairs.first[used], pairs.second[used])
    lengths = (
        np.ones(len(used), np.int64) if freq is None else _compute_period_spans(pairs, periods)
    )
    _ROW_BUDGET.check_row_count((size := int(lengths.sum())) * label_count)

    bin_indices = np.zeros(bins.codes.size, get_index_dtype(size))
    bin_indices[used] = compute_offsets(lengths)[:-1]
    start = periods.decode(concat_ranges(pairs.second, lengths))[0].rename("time")
    return Keys(
        Codes(parallel.gather_values(bin_indices, bins.codes.values), size),
        [*groups.decode(pairs.first.repeat(lengths)), start],
    )


def _compute_period_spans(pairs: Pairs, periods: Keys) -> Ints:
    """Return, per (group, period) pair, the number of periods until the group's next pair."""
    lengths: Ints = np.roll(pairs.second, -1) - pairs.second
    lengths[find_run_offsets(pairs.first)[1:] - 1] = 1
    lengths[np.roll(periods.is_missing()[pairs.second], -1)] = 1
    return lengths
