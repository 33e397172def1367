"""Dictionary encoding and decoding of string columns."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, encoding_cache, interning, sorting
from tidytf._kernels.grouping import compute_offsets
from tidytf._utils import parallel
from tidytf._utils.typing import Ints, Strings

_MAX_SPARSE_TAKE_FRACTION = 1 / 8  # of a column; sorting more row indices is slower than a copy
_MIN_INTERN_BLOCK_FRACTION = 1 / 16  # below this, one `dictionary_encode` call is faster


class EncodedStrings(NamedTuple):
    """A dictionary-encoded column, whose values are `strings[codes]`."""

    codes: Ints
    strings: Strings

    def sort_dictionary(self) -> EncodedStrings:
        """Return the column re-encoded with distinct, ascending `strings`, and null last."""
        if sorting.is_vocabulary(self.strings):
            return self
        ranks, vocabulary = sorting.to_vocabulary(self.strings)
        return EncodedStrings(parallel.gather_values(ranks, self.codes), vocabulary)


def decode(column: EncodedStrings) -> pa.ChunkedArray:
    """Return `column` as Arrow strings, and cache its encoding."""
    return encoding_cache.decode(*column)


def get_cached_encoding(column: pa.ChunkedArray) -> EncodedStrings | None:
    """Return the cached encoding from which `column` was decoded, or None."""
    cached = encoding_cache.get_cached_codes(column)
    return None if cached is None else EncodedStrings(*cached)


def take_rows(column: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    """Return the strings of `column` at the indices `rows`."""
    if (cached := get_cached_encoding(column)) is not None:
        return decode(EncodedStrings(parallel.gather_values(cached.codes, rows), cached.strings))
    if column.num_chunks < 2 or len(rows) > _MAX_SPARSE_TAKE_FRACTION * len(column):
        return decode(EncodedStrings(rows, buffers.combine_chunks(column)))
    # Arrow's `take` would first concatenate all the chunks.
    unique_rows, inverse = np.unique(rows, return_inverse=True)
    chunk_offsets = compute_offsets(np.array([len(chunk) for chunk in column.chunks]))
    rows_by_chunk = np.split(unique_rows, np.searchsorted(unique_rows, chunk_offsets[1:-1]))
    taken = [
        buffers.take_strings(chunk, rows_by_chunk[i] - chunk_offsets[i])
        for i, chunk in enumerate(column.chunks)
    ]
    return decode(EncodedStrings(inverse, pa.concat_arrays(taken)))


def factorize(column: pa.ChunkedArray) -> EncodedStrings:
    """Encode `column` as codes into distinct strings, which may be unordered or unused."""
    if (cached := get_cached_encoding(column)) is not None:
        return cached.sort_dictionary()
    blocks = parallel.split_rows(len(column))
    if len(column) < _MIN_INTERN_BLOCK_FRACTION * parallel.BLOCK_ROWS or column.null_count:
        parts = parallel.map_blocks(
            lambda rows: EncodedStrings(
                *interning.intern_strings(buffers.combine_chunks(column[rows]))
            ),
            blocks,
        )
        return parts[0] if len(parts) == 1 else concatenate_columns(parts)

    def intern_block(rows: slice) -> interning.InternedBlock:
        data, offsets = buffers.to_bytes(buffers.combine_chunks(column[rows]))
        return interning.intern_spans(
            buffers.pad_with_newlines(data)[1:], offsets[:-1], offsets[1:]
        )

    interned = parallel.map_blocks(intern_block, blocks)
    code_maps, strings = interning.merge_blocks(interned)
    return EncodedStrings(_remap_codes(code_maps, [block.codes for block in interned]), strings)


def find_indices(column: pa.ChunkedArray, value_set: pa.ChunkedArray) -> Ints:
    """Return the index of each string's first occurrence in `value_set`, or -1."""

    def lookup_strings(strings: Strings | pa.ChunkedArray) -> Ints:
        blocks = parallel.split_rows(len(strings), table_size=len(value_set))
        block_indices = parallel.map_blocks(
            lambda rows: pc.index_in(strings[rows], value_set).fill_null(-1).to_numpy(), blocks
        )
        return parallel.concatenate_arrays(block_indices)

    if (cached := get_cached_encoding(column)) is not None:
        return parallel.gather_values(lookup_strings(cached.strings), cached.codes)
    return lookup_strings(column)


def concatenate_columns(parts: list[EncodedStrings]) -> EncodedStrings:
    """Concatenate encoded columns, merging their dictionaries (distinct, in any order)."""
    code_maps, strings = interning.merge_strings([part.strings for part in parts])
    return EncodedStrings(_remap_codes(code_maps, [part.codes for part in parts]), strings)


def _remap_codes(code_maps: list[Ints], codes: list[Ints]) -> Ints:
    return parallel.concatenate_arrays(
        parallel.map_blocks(lambda i: code_maps[i].take(codes[i]), range(len(codes)))
    )
