"""Sorting of strings by code point, which in UTF-8 is the order of their bytes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._kernels.grouping import get_index_dtype, mark_run_starts
from tidytf._utils import parallel
from tidytf._utils.typing import Ints, Mask, Strings

_PRECHECK_LENGTH = 64  # a prefix of this length detects most unsorted arrays
_MIN_PREFIX_SORT_FRACTION = 1 / 128  # of a block; for fewer strings, one Arrow call is faster
_COST_PER_STRING = 8  # relative to a row of integers
# `_PREFIX_MASKS[n]` selects the first n bytes of a big-endian integer.
_PREFIX_MASKS = np.array([2**64 - (2**64 >> 8 * n) for n in range(9)], np.uint64)


def is_vocabulary(strings: Strings) -> bool:
    """Return whether `strings` are distinct, ascending and non-null."""
    if strings.null_count:
        return False
    return len(strings) < 2 or (
        _is_strictly_ascending(strings[:_PRECHECK_LENGTH]) and _is_strictly_ascending(strings)
    )


def _is_strictly_ascending(strings: Strings) -> bool:
    return bool(pc.all(pc.less(strings[:-1], strings[1:])).as_py())


def to_vocabulary(strings: Strings) -> tuple[Ints, Strings]:
    """Return each string's index in the vocabulary, and the vocabulary (sorted, null last)."""
    if len(strings) < _MIN_PREFIX_SORT_FRACTION * parallel.BLOCK_ROWS:
        order, is_new = _argsort_strings(strings)
        vocabulary = buffers.take_strings(strings, order[is_new])
    else:
        order, is_new, vocabulary = _sort_by_prefix(strings)
    ranks = np.empty(len(strings), get_index_dtype(len(strings)))
    ranks[order] = np.cumsum(is_new, dtype=ranks.dtype) - 1
    return ranks, vocabulary


def search_sorted(vocabulary: Strings, strings: Strings) -> Ints:
    """Return each string's left insertion index in the sorted `vocabulary`, or 0 for a null."""
    indices: Ints = buffers.fill_nulls(pc.search_sorted(vocabulary, strings), 0).to_numpy()
    return indices.astype(np.int64)


def find_indices(vocabulary: Strings, strings: Strings) -> Ints:
    """Return the index of each string in the sorted `vocabulary`, or -1."""
    if len(vocabulary) == 0:
        return np.full(len(strings), -1)
    indices = np.minimum(search_sorted(vocabulary, strings), len(vocabulary) - 1)
    is_match = buffers.to_mask(pc.equal(buffers.take_strings(vocabulary, indices), strings))
    return np.where(is_match, indices, -1)


def _sort_by_prefix(strings: Strings) -> tuple[Ints, Mask, Strings]:
    """Return the results of `_argsort_strings`, and the vocabulary.

    The first eight bytes are sorted as integers, and only their ties as strings, in parallel.
    """
    data, offsets = buffers.to_bytes(strings)
    prefixes = buffers.load_uint64(buffers.pad_with_newlines(data)[1:], offsets[:-1]).byteswap()
    prefixes &= _PREFIX_MASKS.take(np.diff(offsets), mode="clip")
    if strings.null_count:
        prefixes[buffers.to_mask(strings.is_null())] = _PREFIX_MASKS[-1]
    order = np.argsort(prefixes)
    prefixes = prefixes.take(order)
    is_new = mark_run_starts(prefixes)

    def break_ties(rows: slice) -> Strings:
        block_order, block_is_new = order[rows], is_new[rows]
        ties = np.flatnonzero(~(block_is_new & np.append(block_is_new[1:], [True])))
        tied = block_order[ties]
        tie_order, block_is_new[ties] = _argsort_strings(buffers.take_strings(strings, tied))
        block_order[ties] = tied[tie_order]
        return buffers.take_strings(strings, block_order[block_is_new])

    blocks = parallel.split_sorted(prefixes, _COST_PER_STRING)
    return order, is_new, pa.concat_arrays(parallel.map_blocks(break_ties, blocks))


def _argsort_strings(strings: Strings) -> tuple[Ints, Mask]:
    """Return the sort order, and a mask of the first sorted occurrence of each string."""
    order = pc.array_sort_indices(strings).to_numpy().view(np.int64)
    sorted_strings = buffers.take_strings(strings, order)
    is_new = np.ones(len(strings), bool)
    is_new[1:] = buffers.to_mask(
        pc.not_equal(sorted_strings[1:], sorted_strings[:-1]).fill_null(True)
    )
    is_new[len(strings) - strings.null_count + 1 :] = False  # all nulls count as one value
    return order, is_new
