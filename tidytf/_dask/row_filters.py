"""Row-wise verbs, row filters and filtering joins on Dask."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import pandas as pd
from dask.dataframe.utils import has_known_categories, make_meta, meta_nonempty

from tidytf._dask import shuffle
from tidytf._dask.aligned import build_aligned_collection
from tidytf._dask.shuffle import select_distinct_rows
from tidytf._dask.task_graph import DaskFrame, Partitions, build_collection, map_partitions
from tidytf._pandas import columns, factorize, type_compatibility
from tidytf._pandas.bound_call import BoundCall
from tidytf._pandas.validation import is_dask
from tidytf._verbs._common.join_keys import resolve_join_labels


def apply_rowwise(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Apply a verb that needs no data from other partitions, and assign a unique index."""
    return build_collection(partial(map_partitions, call), call(make_meta(frame)), frame)


def apply_aligned(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Apply a verb that selects rows or adds columns within each partition, and keep the index."""
    return build_aligned_collection(partial(map_partitions, call), call(make_meta(frame)), frame)


def apply_filtering_join(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Apply `anti_join` or `semi_join`. If `other` is on Dask, look up each partition's keys."""
    if not is_dask(other := call["other"]):
        return apply_aligned(frame, call)
    call = call.replace_kwargs(other=make_meta(other))
    meta = call(make_meta(frame))
    left_on, right_on = resolve_join_labels(make_meta(frame), make_meta(other), call["on"])
    check_key_dtypes(frame, left_on, other, right_on)

    def select_right_keys(partition: pd.DataFrame) -> pd.DataFrame:
        return select_distinct_rows(partition, right_on).set_axis(left_on, axis=1)

    def match_keys(left_keys: pd.DataFrame, right_keys: pd.DataFrame) -> pd.DataFrame:
        indices = factorize.find_matching_rows(
            *(columns.require_columns(keys, left_on, "on") for keys in (left_keys, right_keys))
        )
        return pd.DataFrame({"is_match": indices >= 0})

    def filter_partition(
        partition: pd.DataFrame, left_keys: pd.DataFrame, matches: pd.DataFrame
    ) -> Any:
        return call(partition, other=left_keys[matches["is_match"].to_numpy()], on=left_on)

    def build_plan(frame: Partitions, other: Partitions) -> Partitions:
        left_keys = map_partitions(partial(select_distinct_rows, labels=left_on), frame)
        matches = shuffle.lookup_by_key(
            left_keys, left_on, match_keys, map_partitions(select_right_keys, other)
        )
        return map_partitions(filter_partition, frame, left_keys, matches)

    return build_aligned_collection(build_plan, meta, frame, other)


def check_key_dtypes(
    frame: DaskFrame, left_on: list[Hashable], other: DaskFrame, right_on: list[Hashable]
) -> None:
    """Raise `TypeError` if the dtypes of `left_on` and `right_on` are incomparable.

    A per-partition check could miss this, because such keys may hash to different partitions.
    """
    for left_label, right_label in zip(left_on, right_on, strict=True):
        left = columns.get_column(meta_nonempty(make_meta(frame)), left_label, "on")
        right = columns.get_column(meta_nonempty(make_meta(other)), right_label, "on")
        if not {left.dtype.name, right.dtype.name} & {"object", "category"}:
            type_compatibility.check_comparable(left, right)


def slice_max(frame: DaskFrame, call: BoundCall) -> DaskFrame:
    """Select the top-k rows per partition, then the top-k of those candidates per group."""
    meta = call(make_meta(frame))
    column = columns.get_column(make_meta(frame), call["order_by"], "order_by")
    if isinstance(column.dtype, pd.CategoricalDtype) and not has_known_categories(column):
        raise ValueError(
            f"order_by={column.name!r} has unknown categories, so their order is undefined. "
            "List them with .astype(pd.CategoricalDtype([...])), or convert it to their dtype."
        )

    def build_plan(frame: Partitions) -> Partitions:
        candidates = shuffle.shuffle_by_key(
            map_partitions(call, frame), columns.to_labels(call["by"])
        )
        return map_partitions(call, candidates)

    return build_collection(build_plan, meta, frame)
