"""Tokenizing and counting on Dask."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from dask.dataframe.utils import make_meta

from tidytf._dask import shuffle
from tidytf._dask.colocation import KeySplit
from tidytf._dask.hashing import hash_rows
from tidytf._dask.row_filters import apply_rowwise
from tidytf._dask.shuffle import ORIGIN, RoutedRows
from tidytf._dask.task_graph import DaskFrame, Partitions, build_collection, map_partitions
from tidytf._kernels.grouping import mark_run_starts
from tidytf._pandas import columns, construction, factorize
from tidytf._pandas.bound_call import BoundCall
from tidytf._utils.typing import Floats, Ints
from tidytf._verbs import count as counting
from tidytf._verbs._common.group_periods import encode_group_periods
from tidytf._verbs._common.match_sums import build_match_frame, compute_match_sums
from tidytf._verbs._common.text_column import read_text_rows

_RUN_ID = "_tidytf_run"
_SUM_COLUMNS = [f"_tidytf_{name}" for name in ("matches", "words", "texts", "rows")]
_SAMPLE_SIZE = 100  # sort keys sampled per partition, to choose the splitters


def unnest_tokens(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Apply `unnest_tokens`, or one of its wrappers, to each partition."""
    return apply_rowwise(_collapse_rows(frame, call), call.replace_kwargs(collapse=None))


def count(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Apply `count` to each partition, then sum the partial counts."""
    return _count_by_group(frame, call, columns.to_labels(*call.args)[:-1])


def count_tokens(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Apply `count_tokens` to each partition, then sum the partial counts."""
    return _count_by_group(
        _collapse_rows(frame, call),
        call.replace_kwargs(collapse=None),
        columns.to_labels(call["by"]),
    )


def count_matches(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Apply `count_matches` to each partition, then sum the partial counts."""
    meta, labels = call(make_meta(frame)), columns.to_labels(call["by"], call["output"])
    time = None if call["time"] is None else "time"

    def count_partition(partition: pd.DataFrame) -> pd.DataFrame:
        key_columns, sums = compute_match_sums(partition, **call.kwargs)
        return construction.build_frame(
            [*key_columns, *map(construction.build_series, sums, _SUM_COLUMNS, strict=True)]
        )

    def sum_counts(partition: pd.DataFrame) -> pd.DataFrame:
        group_periods = encode_group_periods(partition, labels, time, call["freq"], 1)
        sums = np.array(
            [group_periods.codes.sum_by_code(partition[name].to_numpy()) for name in _SUM_COLUMNS]
        )
        return build_match_frame(group_periods.uniques, sums).reindex(columns=meta.columns)

    def build_plan(frame: Partitions) -> Partitions:
        return map_partitions(
            sum_counts, shuffle.shuffle_by_key(map_partitions(count_partition, frame), labels)
        )

    return build_collection(build_plan, meta, frame)


def _count_by_group(frame: DaskFrame, call: BoundCall, by: list[Hashable]) -> DaskFrame:
    """Count per partition, then shuffle and sum only the `by` groups that span partitions."""
    meta, count_partition = call(make_meta(frame)), call.replace_kwargs(sort=False)

    def build_plan(frame: Partitions) -> Partitions:
        if not by:
            return _sum_partial_counts(map_partitions(count_partition, frame))
        split = KeySplit.from_partitions(frame, by, preprocess=count_partition)
        split = replace(split, shared_rows=_sum_partial_counts(split.shared_rows))
        return replace(split.map_partitions(_get_counts), key_split=split)

    counts = build_collection(build_plan, meta, frame)
    if not call["sort"]:
        return counts
    return build_collection(
        partial(_sort_descending, is_unweighted=call.kwargs.get("wt") is None), meta, counts
    )


def _get_counts(partition: pd.DataFrame) -> pd.DataFrame:
    return partition


def _sum_partial_counts(counts: Partitions) -> Partitions:
    *labels, name = counts.meta.columns

    def sum_counts(partition: pd.DataFrame) -> pd.DataFrame:
        return (
            counting.count(partition, labels, wt=name, name=name) if len(partition) else partition
        )

    return map_partitions(sum_counts, shuffle.shuffle_by_key(counts, labels))


def _sort_descending(counts: Partitions, *, is_unweighted: bool) -> Partitions:
    """Sort `counts` by the last column, in descending order across partitions (sample sort).

    Dask's sort is not lazy, and puts all rows with a count of 1 in one partition.
    """
    (*labels, name), partition_count = counts.meta.columns, len(counts)

    def compute_sort_keys(partition: pd.DataFrame) -> Floats:
        # A hash in [0, 0.5) distributes equal integer counts over several partitions.
        tie_breaker = hash_rows(partition, labels) / 2.0**65 if is_unweighted else 0
        return np.asarray(-partition[name].to_numpy(np.float64) - tie_breaker)

    def sample_sort_keys(partition: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {"rank": np.sort(compute_sort_keys(partition))[:: len(partition) // _SAMPLE_SIZE + 1]}
        )

    def route_by_range(partition: pd.DataFrame, samples: pd.DataFrame) -> RoutedRows:
        sorted_samples = np.sort(samples["rank"].to_numpy())
        splitters = sorted_samples[
            np.arange(1, partition_count if len(sorted_samples) else 0)
            * len(sorted_samples)
            // partition_count
        ]
        return partition, np.searchsorted(splitters, compute_sort_keys(partition))

    samples = shuffle.gather_partitions(map_partitions(sample_sort_keys, counts))
    shuffled = shuffle.shuffle_rows(route_by_range, partition_count, counts, samples)
    return map_partitions(
        lambda partition: partition.sort_values(name, ascending=False, kind="stable"), shuffled
    )


def _collapse_rows(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Join the texts of consecutive rows with equal `collapse` keys, also across partitions."""
    input, collapse = call["input"], call.kwargs.get("collapse")
    if collapse is None:
        return frame
    labels = columns.to_labels(collapse)

    def join_within_partition(partition: pd.DataFrame) -> pd.DataFrame:
        return read_text_rows(partition, input, collapse).frame

    def join_across_partitions(partition: pd.DataFrame) -> pd.DataFrame:
        return read_text_rows(partition, input, [*labels, _RUN_ID]).frame.drop(columns=_RUN_ID)

    def build_plan(frame: Partitions) -> Partitions:
        runs = shuffle.record_origin(map_partitions(join_within_partition, frame))
        boundary_runs = shuffle.gather_partitions(
            map_partitions(partial(_select_boundary_runs, input=input), runs)
        )
        numbered = map_partitions(
            _assign_run_ids,
            runs,
            map_partitions(partial(_compute_start_run_ids, labels=labels), boundary_runs),
        )
        return map_partitions(join_across_partitions, shuffle.shuffle_by_key(numbered, [_RUN_ID]))

    return build_collection(build_plan, join_within_partition(make_meta(frame)), frame)


def _select_boundary_runs(runs: pd.DataFrame, input: Hashable) -> pd.DataFrame:
    boundary_runs = runs.drop(columns=[input]).assign(**{_RUN_ID: np.arange(len(runs))})
    return boundary_runs.iloc[[0, -1] if len(runs) else []]


def _compute_start_run_ids(boundary_runs: pd.DataFrame, labels: list[Hashable]) -> pd.DataFrame:
    """Return the id of each partition's first run, which may continue the previous partition's."""
    codes = factorize.encode_columns(
        columns.get_columns(boundary_runs, labels, "collapse"), len(boundary_runs)
    ).codes.values
    is_new, later_runs = mark_run_starts(codes)[::2], boundary_runs[_RUN_ID].to_numpy()[1::2]
    start_ids: Ints = np.cumsum(is_new + later_runs) - later_runs
    return construction.build_frame(
        [
            construction.build_series(boundary_runs[ORIGIN].to_numpy()[::2], ORIGIN),
            construction.build_series(start_ids, _RUN_ID),
        ]
    )


def _assign_run_ids(runs: pd.DataFrame, start_ids: pd.DataFrame) -> pd.DataFrame:
    start_id = start_ids.loc[start_ids[ORIGIN].isin(runs[ORIGIN].head(1)), _RUN_ID].sum()
    return runs.assign(**{_RUN_ID: start_id + np.arange(len(runs))})
