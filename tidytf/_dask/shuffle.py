"""Shuffle, gather and key lookup: the operations that move rows between partitions.

No task reads rows from more than `_FAN_IN` tasks, so task size is independent of corpus size.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from dask.dataframe.dispatch import concat
from dask.dataframe.utils import strip_unknown_categories

from tidytf._dask.hashing import hash_rows
from tidytf._dask.task_graph import Partitions, map_partitions
from tidytf._pandas import columns, construction, factorize
from tidytf._utils.typing import Ints

ORIGIN, _POSITION = "_tidytf_partition", "_tidytf_position"
_FAN_IN = 4

RoutedRows = tuple[pd.DataFrame, Ints]
"""Rows, and the index of each row's destination partition."""


def shuffle_rows(
    route: Callable[..., RoutedRows],
    partition_count: int,
    partitions: Partitions,
    *extra_inputs: Partitions,
) -> Partitions:
    """Move the rows that `route` returns to their destination partitions, preserving row order.

    This is a multi-stage radix shuffle. Each stage merges `_FAN_IN` blocks of partitions, and
    splits their rows by one more digit of the destination. Partition i of a block of `width`
    partitions holds the rows with `destination % width == i`.
    """
    routed = map_partitions(route, partitions, *extra_inputs)
    meta = strip_unknown_categories(routed.meta[0])
    blocks, width = [[key] for key in routed.keys], 1
    while len(blocks) > 1 or width < partition_count:
        width = min(width * _FAN_IN, partition_count) if len(blocks) > _FAN_IN else partition_count
        tasks = (
            (
                partial(_select_by_remainder, remainder=i, width=width),
                *(block[i % len(block)] for block in batch),
            )
            for batch in _iter_batches(blocks)
            for i in range(width)
        )
        routed = partitions.add_tasks(tasks, "shuffle", None)
        blocks = [routed.keys[i : i + width] for i in range(0, len(routed), width)]
    return map_partitions(itemgetter(0), routed, meta=meta)


def _iter_batches(items: list[Any]) -> Iterator[list[Any]]:
    return (items[start : start + _FAN_IN] for start in range(0, len(items), _FAN_IN))


def _select_by_remainder(*inputs: RoutedRows, remainder: int, width: int) -> RoutedRows:
    """Concatenate the rows of `inputs` whose `destination % width` equals `remainder`."""
    row_indices = [np.flatnonzero(destinations % width == remainder) for _, destinations in inputs]
    selected = [
        (*routed, indices)
        for routed, indices in zip(inputs, row_indices, strict=True)
        if len(indices)
    ]
    if not selected:
        rows, destinations = inputs[0]
        return rows.take([]) if len(rows) else rows, destinations[:0].copy()
    return (
        concat_partitions(
            *(construction.take_rows(rows, indices) for rows, _, indices in selected)
        ),
        np.concatenate([destinations[indices] for _, destinations, indices in selected]),
    )


def concat_partitions(*partitions: pd.DataFrame) -> pd.DataFrame:
    """Concatenate `partitions`, taking the union of their categories."""
    non_empty = [partition for partition in partitions if len(partition)] or [partitions[0]]
    result: pd.DataFrame = concat(non_empty) if len(non_empty) > 1 else non_empty[0]
    return result


def _merge_batches(partitions: Partitions) -> Partitions:
    return partitions.add_tasks(
        ((concat_partitions, *batch) for batch in _iter_batches(partitions.keys)),
        "merge",
        partitions.meta,
    )


def gather_partitions(partitions: Partitions) -> Partitions:
    """Concatenate all partitions into one by tree reduction. Use it only for small partitions."""
    return partitions if len(partitions) == 1 else gather_partitions(_merge_batches(partitions))


def shuffle_by_key(
    partitions: Partitions, labels: list[Hashable], partition_count: int | None = None
) -> Partitions:
    """Hash-partition the rows, so that equal values in the columns `labels` share a partition."""
    output_count = partition_count or len(partitions)

    def route_by_hash(partition: pd.DataFrame) -> RoutedRows:
        return partition, (hash_rows(partition, labels) % np.uint64(output_count)).astype(np.int32)

    return shuffle_rows(route_by_hash, output_count, partitions)


def record_origin(partitions: Partitions) -> Partitions:
    """Add the column `ORIGIN`, which holds each row's partition index."""

    def add_origin(partition: pd.DataFrame, index: int) -> pd.DataFrame:
        return partition.assign(**{ORIGIN: np.int32(index)})

    tasks = ((partial(add_origin, index=index), key) for index, key in enumerate(partitions.keys))
    return partitions.add_tasks(tasks, "origin", add_origin(partitions.meta, 0))


def record_positions(partitions: Partitions) -> Partitions:
    """Add each row's partition index and position as columns, for `return_to_origin`."""

    def add_position(partition: pd.DataFrame) -> pd.DataFrame:
        return partition.assign(**{_POSITION: np.arange(len(partition))})

    return map_partitions(add_position, record_origin(partitions))


def return_to_origin(values: Partitions, positions: Partitions) -> Partitions:
    """Move each row of `values` to the position that the same row of `positions` records."""

    def route_to_origin(partition: pd.DataFrame, recorded: pd.DataFrame) -> RoutedRows:
        rows = partition.assign(**{_POSITION: recorded[_POSITION].to_numpy()})
        return rows, recorded[ORIGIN].to_numpy()

    def restore_order(partition: pd.DataFrame) -> pd.DataFrame:
        return partition.sort_values(_POSITION).drop(columns=_POSITION)

    return map_partitions(
        restore_order, shuffle_rows(route_to_origin, len(values), values, positions)
    )


def drop_positions(partition: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns that `record_positions` added."""
    return partition.drop(columns=[ORIGIN, _POSITION])


def lookup_by_key(
    requests: Partitions,
    labels: list[Hashable],
    resolver: Callable[..., pd.DataFrame],
    *tables: Partitions,
) -> Partitions:
    """Return one response row per row of `requests`, in the same partition and order.

    `requests` and `tables` are shuffled by the columns `labels`. `resolver` receives one shuffled
    partition of each, and returns a row per request. A partition requests each distinct key once,
    so a frequent key causes no partition skew.
    """

    def batch_requests(*partitions: pd.DataFrame, start: int) -> pd.DataFrame:
        batched = concat_partitions(*partitions)
        lengths = [len(partition) for partition in partitions]
        origins = np.arange(start, start + len(partitions), dtype=np.int32).repeat(lengths)
        return batched.assign(
            **{ORIGIN: origins, _POSITION: np.arange(len(batched), dtype=np.int32)}
        )

    def resolve_batch(*partitions: pd.DataFrame) -> RoutedRows:
        batched, *lookup_tables = (partition.reset_index(drop=True) for partition in partitions)
        responses = resolver(batched, *lookup_tables).assign(
            **{name: batched[name] for name in (ORIGIN, _POSITION)}
        )
        return responses, batched[ORIGIN].to_numpy() // _FAN_IN

    def select_responses(responses: pd.DataFrame, index: int) -> pd.DataFrame:
        rows = np.flatnonzero(responses[ORIGIN].to_numpy() == index)
        rows = rows[np.argsort(responses[_POSITION].to_numpy()[rows], kind="stable")]
        return construction.take_rows(responses.drop(columns=[ORIGIN, _POSITION]), rows)

    batches = enumerate(_iter_batches(requests.keys))
    tasks = ((partial(batch_requests, start=_FAN_IN * i), *batch) for i, batch in batches)
    batched = requests.add_tasks(tasks, "request", batch_requests(requests.meta, start=0))
    merged = [batched, *map(_merge_batches, tables)]
    shuffled = [shuffle_by_key(partitions, labels, max(map(len, merged))) for partitions in merged]
    responses = shuffle_rows(resolve_batch, len(batched), *shuffled)
    tasks = (
        (partial(select_responses, index=i), responses.keys[i // _FAN_IN])
        for i in range(len(requests))
    )
    return requests.add_tasks(tasks, "response", select_responses(responses.meta, 0))


def select_distinct_rows(partition: pd.DataFrame, labels: list[Hashable]) -> pd.DataFrame:
    """Return the distinct combinations of values in the columns `labels`."""
    encoded = factorize.encode_columns(columns.get_columns(partition, labels, "on"), len(partition))
    return construction.build_frame(encoded.decode(np.flatnonzero(encoded.codes.mark_used())))
