"""A cache of the dictionary encodings of string columns, so that chained verbs do not rehash.

Arrow arrays are immutable, so a buffer address identifies a column. NumPy arrays are mutable, so
the cache holds a private, read-only copy of the codes.
"""

from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np
import pyarrow as pa

from tidytf._arrow import buffers
from tidytf._kernels.grouping import get_index_dtype
from tidytf._utils import parallel
from tidytf._utils.typing import Ints, Strings


@dataclass
class _CacheEntry:
    """The encoding of one chunk. It owns the chunk's offsets or views, and shares its lifetime."""

    row_buffer: pa.Buffer
    data: pa.Buffer | None  # referenced so that no other array can reuse its address
    codes: Ints
    strings: Strings
    first_row: int


_entries: WeakValueDictionary[int, _CacheEntry] = WeakValueDictionary()


def decode(codes: Ints, strings: Strings) -> pa.ChunkedArray:
    """Return the column `strings[codes]`, and cache its encoding while its buffers are alive."""
    blocks = parallel.split_rows(len(codes))
    if not 0 < len(strings) <= 2 * len(codes):  # a short column must not keep many strings alive
        chunks = parallel.map_blocks(
            lambda rows: buffers.take_strings(strings, codes[rows]), blocks
        )
        return pa.chunked_array(chunks, buffers.STRING)
    cached_codes = parallel.allocate_array(len(codes), get_index_dtype(len(strings)))

    def decode_block(rows: slice) -> Strings:
        cached_codes[rows] = codes[rows]
        chunk = buffers.take_strings(strings, cached_codes[rows])
        validity, offsets, data = chunk.buffers()
        tracked_buffer = _register_entry(
            _CacheEntry(offsets, data, cached_codes, strings, rows.start)
        )
        return pa.Array.from_buffers(chunk.type, len(chunk), [validity, tracked_buffer, data])

    chunks = parallel.map_blocks(decode_block, blocks)
    cached_codes.flags.writeable = False
    return pa.chunked_array(chunks, buffers.STRING)


def to_string_views(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.StringViewArray:
    """Convert a cached `column` to string views (Polars' layout), keeping its encoding cached.

    An uncached column is returned unchanged.
    """
    if (cached := get_cached_codes(column)) is None:
        return column
    codes, strings = cached
    if strings.null_count or strings.nbytes >= 2**31:  # a view's offset has 32 bits
        return column
    _, views, *data = pa.concat_arrays([strings]).cast(pa.string_view()).buffers()
    # A view is 16 bytes: an inline short string, or the location of a long one.
    taken = parallel.gather_values(np.frombuffer(views, "V16", len(strings)), codes)
    tracked_buffer = _register_entry(
        _CacheEntry(pa.py_buffer(taken.view(np.uint8)), None, codes, strings, 0)
    )
    return pa.Array.from_buffers(pa.string_view(), len(codes), [None, tracked_buffer, *data])


def _register_entry(entry: _CacheEntry) -> pa.Buffer:
    _entries[entry.row_buffer.address] = entry
    return pa.foreign_buffer(entry.row_buffer.address, entry.row_buffer.size, base=entry)


def get_cached_codes(column: pa.ChunkedArray) -> tuple[Ints, Strings] | None:
    """Return `(codes, strings)` for a column from `decode` or a slice of one, otherwise None."""
    first_entry, start, stop = None, 0, 0
    for chunk in filter(len, column.chunks):
        _, row_buffer, *data = chunk.buffers()
        if (entry := _entries.get(row_buffer.address)) is None:
            return None
        if entry.data is not None and (data[0] is None or data[0].address != entry.data.address):
            return None  # Arrow reuses the offsets for other text, as in `ascii_upper`
        if first_entry is None:
            first_entry = entry
            start = stop = entry.first_row + chunk.offset
        if entry.codes is not first_entry.codes or entry.first_row + chunk.offset != stop:
            return None
        stop += len(chunk)
    if first_entry is None:
        return None
    codes = first_entry.codes[start:stop]
    # Arrow can set rows to null with a new validity bitmap over the same data buffer.
    if column.null_count and not _has_null_mask(column, first_entry.strings.is_null().take(codes)):
        return None
    return codes, first_entry.strings


def _has_null_mask(column: pa.ChunkedArray, null_mask: pa.BooleanArray) -> bool:
    return bool(buffers.combine_chunks(column.is_null()).equals(null_mask))
