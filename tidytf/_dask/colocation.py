"""Key co-location: separate the rows whose key occurs in more than one partition.

Most documents lie within one partition, and detecting that costs far less than a shuffle.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import update_wrapper
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from tidytf._dask.compression import CompressedFrame
from tidytf._dask.shuffle import concat_partitions, lookup_by_key, select_distinct_rows
from tidytf._dask.task_graph import Partitions, assign_unique_index, map_partitions
from tidytf._pandas import columns, construction, factorize
from tidytf._utils.typing import Mask


@dataclass(frozen=True)
class KeySplit:
    """A frame split by whether a row's key (the columns `labels`) occurs in several partitions.

    `compressed` holds all the input rows, and `shared_rows` those whose key is shared.
    """

    labels: list[Hashable]
    compressed: Partitions
    shared_keys: Partitions
    """For each partition, its distinct keys that also occur in another partition."""
    shared_rows: Partitions
    is_shared_appended: bool = False
    """Whether `shared_rows` follow the unshared rows instead of keeping their input positions."""

    @classmethod
    def from_partitions(
        cls,
        partitions: Partitions,
        labels: list[Hashable],
        preprocess: Callable[..., pd.DataFrame] | None = None,
    ) -> KeySplit:
        """Split `partitions` by the key columns `labels`, or reuse their split by a subset.

        `preprocess` is applied to each partition before it is compressed.
        """
        previous = partitions.key_split
        if (
            preprocess is None
            and isinstance(previous, KeySplit)
            and {*previous.labels} <= {*labels}
        ):
            compressed, shared_keys, shared_rows = (
                replace(component, graph=partitions.graph)
                for component in (previous.compressed, previous.shared_keys, previous.shared_rows)
            )
            return cls(
                previous.labels, compressed, shared_keys, shared_rows, is_shared_appended=True
            )

        def compress(partition: pd.DataFrame) -> tuple[CompressedFrame, pd.DataFrame]:
            partition = partition if preprocess is None else preprocess(partition)
            return CompressedFrame(partition), select_distinct_rows(partition, labels)

        def flag_shared_keys(requests: pd.DataFrame) -> pd.DataFrame:
            codes = factorize.encode_columns(
                columns.get_columns(requests, labels, "by"), len(requests)
            ).codes
            return pd.DataFrame({"is_shared": codes.sum_by_code()[codes.values] > 1})

        pairs = map_partitions(compress, partitions)
        compressed, distinct_keys = (map_partitions(itemgetter(i), pairs) for i in range(2))
        shared_keys = map_partitions(
            _select_shared_keys,
            distinct_keys,
            lookup_by_key(distinct_keys, labels, flag_shared_keys),
        )
        return cls(
            labels,
            compressed,
            shared_keys,
            map_partitions(_select_shared_rows, compressed, shared_keys),
        )

    def map_partitions(self, function: Callable[..., Any], *extra_inputs: Partitions) -> Partitions:
        """Apply `function` to each partition, which is decompressed only within that task."""

        def apply_function(
            compressed: CompressedFrame,
            shared_keys: pd.DataFrame,
            shared_rows: pd.DataFrame,
            *arguments: Any,
        ) -> Any:
            return function(
                concat_partitions(
                    _drop_shared_rows(compressed.decompress(), shared_keys), shared_rows
                ),
                *arguments,
            )

        return map_partitions(
            update_wrapper(apply_function, function),
            self.compressed,
            self.shared_keys,
            self.shared_rows,
            *extra_inputs,
        )

    def map_unshared(self, function: Callable[..., Any], *extra_inputs: Partitions) -> Partitions:
        """Apply `function` to the rows of each partition that are not in `shared_rows`."""

        def apply_function(
            compressed: CompressedFrame, shared_keys: pd.DataFrame, *arguments: Any
        ) -> Any:
            return function(_drop_shared_rows(compressed.decompress(), shared_keys), *arguments)

        return map_partitions(
            update_wrapper(apply_function, function),
            self.compressed,
            self.shared_keys,
            *extra_inputs,
        )

    def attach_columns(
        self,
        function: Callable[..., pd.DataFrame],
        shared_columns: Partitions,
        *extra_inputs: Partitions,
    ) -> Partitions:
        """Return the frame, in its order and with its index, plus the float columns of `function`.

        `function` receives the unshared rows. `shared_columns` has the same columns for
        `shared_rows`.
        """
        is_shared_appended = self.is_shared_appended

        def attach_to_partition(
            compressed: CompressedFrame,
            shared_keys: pd.DataFrame,
            shared_rows: pd.DataFrame,
            shared_values: pd.DataFrame,
            *arguments: Any,
        ) -> pd.DataFrame:
            partition = compressed.decompress()
            result = function(unshared := _drop_shared_rows(partition, shared_keys), *arguments)
            if not len(shared_rows):
                return result
            if is_shared_appended:
                partition = concat_partitions(unshared, shared_rows)
                is_shared = np.arange(len(partition)) >= len(unshared)
            else:
                is_shared = _has_key(partition, shared_keys)
            new_columns = {name: np.empty(len(partition)) for name in shared_values.columns}
            for name, values in new_columns.items():
                values[is_shared], values[~is_shared] = shared_values[name], result[name]
            return construction.assign_columns(partition, new_columns)

        result = map_partitions(
            attach_to_partition,
            self.compressed,
            self.shared_keys,
            self.shared_rows,
            shared_columns,
            *extra_inputs,
        )
        return assign_unique_index(result) if is_shared_appended else result


def _drop_shared_rows(partition: pd.DataFrame, shared_keys: pd.DataFrame) -> pd.DataFrame:
    if not len(shared_keys):
        return partition
    return construction.filter_rows(partition, ~_has_key(partition, shared_keys))


def _select_shared_keys(distinct_keys: pd.DataFrame, flags: pd.DataFrame) -> pd.DataFrame:
    return construction.filter_rows(distinct_keys, flags["is_shared"].to_numpy())


def _select_shared_rows(compressed: CompressedFrame, shared_keys: pd.DataFrame) -> pd.DataFrame:
    if shared_keys.empty:
        return compressed.empty
    partition = compressed.decompress()
    return construction.filter_rows(partition, _has_key(partition, shared_keys))


def _has_key(partition: pd.DataFrame, keys: pd.DataFrame) -> Mask:
    return (
        factorize.find_matching_rows(
            columns.get_columns(partition, list(keys), "by"), columns.get_all_columns(keys)
        )
        >= 0
    )
