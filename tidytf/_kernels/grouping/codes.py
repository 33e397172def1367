"""Sort-based factorization and counting of integer keys and key pairs."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tidytf._kernels.grouping.ragged import (
    compute_offsets,
    find_run_offsets,
    get_index_dtype,
    is_ascending,
    mark_run_starts,
)
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints, Mask

KEY_BITS = 63  # value bits of a non-negative int64
_PROBE_ROW_COUNT = 1000  # a table with one row per token repeats a pair within these rows
_SAMPLE_SIZE = 1000  # rows sampled to split a code range into balanced partitions
_MIN_SCANS, _MAX_SCANS = 4, 8  # fewer partitions exceed the CPU cache; more rescan too often


class Codes(NamedTuple):
    """An integer code in `range(size)` for each row. Codes may be unused."""

    values: Ints
    size: int

    def take(self, rows: Ints | Mask | slice) -> Codes:
        """Return the codes of `rows`."""
        return Codes(self.values[rows], self.size)

    def sum_by_code(self, weights: Array | None = None) -> Array:
        """Return the row count per code, or the sum of `weights` per code."""
        if weights is not None:
            sums = np.zeros(self.size, weights.dtype)
            np.add.at(sums, self.values, weights)  # unlike bincount, exact for integers
            return sums
        block_counts = parallel.stream_blocks(
            lambda rows: np.bincount(self.values[rows], minlength=self.size),
            parallel.split_rows(len(self.values), table_size=self.size),
        )
        return reduce(np.add, block_counts)

    def mark_used(self) -> Mask:
        """Return a mask of the codes that occur."""
        is_used = np.zeros(self.size, bool)
        is_used[self.values] = True
        return is_used

    def find_first_rows(self) -> Ints:
        """Return the first row index of each code, or the row count for an unused code."""
        row_count = len(self.values)
        first_indices = np.full(self.size, row_count)
        np.minimum.at(first_indices, self.values, np.arange(row_count))
        return first_indices

    def list_by_appearance(self) -> Ints:
        """Return the distinct codes in order of first appearance."""
        first_indices = self.find_first_rows()
        return self.values[np.sort(first_indices[first_indices < len(self.values)])]

    def renumber(self, order: Ints) -> Codes:
        """Return codes in which `order[i]` is mapped to i and every other code to -1."""
        new_codes = np.full(self.size, -1, get_index_dtype(len(order)))
        new_codes[order] = np.arange(len(order))
        return Codes(parallel.gather_values(new_codes, self.values), len(order))


class Pairs(NamedTuple):
    """Distinct pairs of codes, in ascending order."""

    first: Ints
    second: Ints


def sort_keys_stably(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """Return `(order, sorted_keys)` for a stable sort of `keys`, which are in `range(bound)`."""
    row_bits = len(keys).bit_length()
    if bound.bit_length() + row_bits > KEY_BITS:
        order: Ints = np.argsort(keys, kind="stable")
        return order, keys[order]
    # Sorting values is several times faster than argsort, so pack the row index into the low bits
    # of each key, sort, and unpack.
    packed = np.left_shift(keys, row_bits, dtype=np.int64)
    packed |= np.arange(len(keys))
    packed.sort()
    order = _get_low_bits(packed, row_bits)
    packed >>= row_bits
    return order, packed


def _factorize_keys(keys: Ints, bound: int) -> tuple[Ints, Ints]:
    """Return the dense rank of each key, and the distinct keys in ascending order."""
    order, sorted_keys = sort_keys_stably(keys, bound)
    is_new = mark_run_starts(sorted_keys)
    codes = np.empty(len(keys), get_index_dtype(len(keys)))
    codes[order] = np.cumsum(is_new, dtype=codes.dtype) - 1
    return codes, sorted_keys[is_new]


def factorize_pairs(first: Codes, second: Codes) -> tuple[Codes, Pairs]:
    """Return a code for each row's `(first, second)` pair, and the pair that each code maps to."""
    if _fits_dense_table(first, second):
        all_rows = _PackedBlock(first, second, slice(None))
        pair_codes = Codes(all_rows.keys, all_rows.bound)
        used_keys = np.flatnonzero(pair_codes.mark_used())
        return pair_codes.renumber(used_keys), Pairs(*all_rows.unpack_keys(used_keys))

    def factorize_block(block: _PackedBlock) -> tuple[Ints | slice, Ints, Ints, Ints]:
        block_codes, unique_keys = _factorize_keys(block.keys, block.bound)
        return block.rows, block_codes, *block.unpack_keys(unique_keys)

    rows, block_codes, first_codes, second_codes = zip(
        *_map_packed_blocks(factorize_block, first, second), strict=True
    )
    pairs = Pairs(
        parallel.concatenate_arrays(first_codes), parallel.concatenate_arrays(second_codes)
    )
    if len(block_codes) == 1:
        return Codes(block_codes[0], len(pairs.first)), pairs
    starts = compute_offsets(np.array([len(block) for block in first_codes])).tolist()
    codes = parallel.allocate_array(len(first.values), get_index_dtype(len(first.values)))

    def scatter_block(i: int) -> None:
        codes[rows[i]] = np.add(block_codes[i], starts[i], dtype=codes.dtype)

    parallel.map_blocks(scatter_block, range(len(rows)))
    return Codes(codes, len(pairs.first)), pairs


def count_pairs(first: Codes, second: Codes, weights: Array | None = None) -> tuple[Pairs, Array]:
    """Return the distinct pairs, and the row count or the sum of `weights` of each."""
    if weights is not None and _fits_dense_table(first, second):
        pair_codes, pairs = factorize_pairs(first, second)
        return pairs, pair_codes.sum_by_code(weights)

    def count_block(block: _PackedBlock) -> tuple[Ints, Ints, Array]:
        if weights is None:
            block.keys.sort()
            runs = find_run_offsets(block.keys)
            return *block.unpack_keys(block.keys.take(runs[:-1])), np.diff(runs)
        order, keys = sort_keys_stably(block.keys, block.bound)
        starts = np.flatnonzero(mark_run_starts(keys))
        sums = weights[block.rows].take(order)
        if len(starts) < len(keys):
            keys, sums = keys.take(starts), np.add.reduceat(sums, starts)
        return *block.unpack_keys(keys), sums

    first_codes, second_codes, counts = zip(
        *_map_packed_blocks(count_block, first, second), strict=True
    )
    return Pairs(
        parallel.concatenate_arrays(first_codes), parallel.concatenate_arrays(second_codes)
    ), parallel.concatenate_arrays(counts)


def _fits_dense_table(first: Codes, second: Codes) -> bool:
    """Return whether a dense table of all possible pairs is cheaper than sorting the rows."""
    return 0 < first.size * second.size <= 2 * len(first.values)


def has_repeated_pair(first: Codes, second: Codes) -> bool:
    """Return whether two rows have the same `(first, second)` pair."""

    def has_duplicate_key(block: _PackedBlock) -> bool:
        keys = block.keys
        if (keys[1:] > keys[:-1]).all():  # already sorted and unique, like the output of `count`
            return False
        keys.sort()
        return bool((keys[1:] == keys[:-1]).any())

    return has_duplicate_key(_PackedBlock(first, second, slice(_PROBE_ROW_COUNT))) or any(
        _map_packed_blocks(has_duplicate_key, first, second)
    )


class _PackedBlock:
    """A block of rows whose two codes are packed into one key that sorts as the pair does.

    The low bits of a key hold the second code, and the high bits the first.
    """

    def __init__(self, first: Codes, second: Codes, rows: Ints | slice) -> None:
        values = first.values[rows]
        self.rows = rows
        self._dtypes = get_index_dtype(first.size), get_index_dtype(second.size)
        self._shift = second.size.bit_length()
        max_code = int(values.max(initial=0))
        self._min_code = int(values.min(initial=max_code))
        self.bound = (max_code - self._min_code + 1) << self._shift
        # Narrow keys sort faster.
        self.keys = (values - self._min_code).astype(get_index_dtype(self.bound), copy=False)
        self.keys <<= self._shift
        self.keys |= second.values[rows]

    def unpack_keys(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return the first and second codes packed in `keys`."""
        first = (keys >> self._shift).astype(self._dtypes[0], copy=False)
        first += self._min_code
        second = _get_low_bits(keys, self._shift).astype(self._dtypes[1], copy=False)
        return first, second


def _get_low_bits(values: Ints, bit_count: int) -> Ints:
    return values & ((1 << bit_count) - 1)


def _map_packed_blocks[R](
    function: Callable[[_PackedBlock], R], first: Codes, second: Codes
) -> list[R]:
    """Apply `function` to blocks of rows, range-partitioned by `first`, in ascending order."""
    values, slices = first.values, parallel.split_rows(len(first.values))
    if len(slices) == 1:
        return [function(_PackedBlock(first, second, slices[0]))]
    if is_ascending(values):
        slices = parallel.split_sorted(values)
        return parallel.map_blocks(lambda rows: function(_PackedBlock(first, second, rows)), slices)

    # The rows are unsorted, so each partition scans all of them: limit the partition count.
    def process_range(bounds: tuple[int, int]) -> R:
        rows = np.flatnonzero((values >= bounds[0]) & (values < bounds[1]))
        return function(_PackedBlock(first, second, rows))

    sample = np.sort(values[:: len(values) // _SAMPLE_SIZE + 1])
    partition_count = min(max(pa.cpu_count(), _MIN_SCANS), _MAX_SCANS, len(slices))
    boundaries = sample[len(sample) * np.arange(1, partition_count) // partition_count]
    return parallel.map_blocks(process_range, list(pairwise([0, *boundaries.tolist(), first.size])))
