"""Conversions between Arrow string arrays and NumPy byte buffers, and operations on them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._kernels.grouping import compute_offsets, find_row_indices
from tidytf._utils import parallel
from tidytf._utils.progress import track_progress
from tidytf._utils.typing import Array, Bytes, Ints, Mask, Strings

STRING = pa.large_string()
STRING_OVERHEAD_BYTES = 12
"""The per-string overhead of a column in bytes: an offset and a cached code."""
PADDING = 8
"""Bytes after a buffer's last string, so that a 64-bit load at any offset is in bounds."""
_MIN_PARALLEL_BYTES = 1 << 20
_MIN_CLEARED_FRACTION = 0.2


def from_python(strings: Iterable[str | None]) -> Strings:
    """Convert Python strings to an Arrow string array."""
    return pa.array(strings, STRING)


def to_scalar(string: str) -> pa.Scalar:
    """Return `string` as an Arrow scalar of the same type as `Strings`."""
    return pa.scalar(string, STRING)


def combine_chunks(strings: Strings | pa.ChunkedArray) -> Strings:
    """Return `strings` as one contiguous array, copying only if there are several chunks."""
    if not isinstance(strings, pa.ChunkedArray):
        return strings
    return strings.chunk(0) if strings.num_chunks == 1 else strings.combine_chunks()


def fill_nulls(values: pa.Array, fill_value: object) -> pa.Array:
    """Replace nulls with `fill_value`. Unlike Arrow's `fill_null`, copy only if there are any."""
    return values.fill_null(fill_value) if values.null_count else values


def to_bytes(strings: Strings) -> tuple[Bytes, Ints]:
    """Return a zero-copy view of the bytes of `strings`, and the string offsets into it."""
    if len(strings) == 0:
        return np.zeros(0, np.uint8), np.zeros(1, np.int64)
    _, offset_buffer, data = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(strings) + 1, strings.offset * 8)
    start, end = offsets[0], offsets[-1]
    sliced_data = np.frombuffer(data or b"", np.uint8)[start:end]  # a slice shares a larger buffer
    return sliced_data, (offsets - start if start else offsets)


def from_bytes(data: Bytes, offsets: Ints) -> Strings:
    """Return a zero-copy string array of the `data` between consecutive `offsets`."""
    buffers = [None, pa.py_buffer(np.ascontiguousarray(offsets, np.int64)), pa.py_buffer(data)]
    return pa.Array.from_buffers(STRING, len(offsets) - 1, buffers)


def from_spans(data: Bytes, starts: Ints, ends: Ints) -> Strings:
    """Return the strings `data[start:end]`. `starts` must be ascending."""
    # Treat the separators between the spans as strings too, and take the even indices.
    offsets = np.full(2 * len(starts) + 1, len(data), np.int64)
    offsets[:-1:2], offsets[1::2] = starts, ends
    return take_strings(from_bytes(data, offsets), np.arange(0, 2 * len(starts), 2))


def take_strings(strings: Strings, indices: Ints) -> Strings:
    """Return `strings[indices]`, without bounds checking."""
    return pc.take(strings, indices, boundscheck=False)


def to_lines(strings: Strings) -> tuple[Bytes, Ints]:
    """Return a padded, newline-delimited copy of the bytes, and each string's start offset."""
    data, offsets = to_bytes(pc.binary_join_element_wise(strings, to_scalar(""), to_scalar("\n")))
    return pad_with_newlines(data), offsets + 1


def to_text(strings: Strings) -> str:
    """Return one Python string, with a newline after each of `strings`."""
    return str(to_lines(strings)[0][1:-PADDING].data, "utf-8")


def pad_with_newlines(data: Bytes) -> Bytes:
    """Return a copy of `data` with one leading newline and `PADDING` trailing newlines."""
    padded = np.full(1 + len(data) + PADDING, ord("\n"), np.uint8)
    padded[1:-PADDING] = data
    return padded


def load_uint64(data: Bytes, starts: Ints) -> Array:
    """Return the eight bytes at each of `starts` in padded `data`, as little-endian uint64."""
    overlapping = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # one-byte stride
    loaded: Array = overlapping[starts]
    return loaded


def get_byte_lengths(strings: Strings | pa.ChunkedArray) -> Ints:
    """Return the length of each string in bytes, 0 for a null."""
    lengths: Ints = fill_nulls(pc.binary_length(strings), 0).to_numpy()
    return lengths


def to_mask(flags: pa.BooleanArray) -> Mask:
    """Convert an Arrow boolean array to a NumPy mask."""
    mask: Mask = flags.to_numpy(zero_copy_only=False)
    return mask


def map_chunks(function: Callable[[Strings], pa.Array], strings: Strings) -> pa.Array:
    """Apply the element-wise Arrow `function` to `strings`, in parallel if they are large."""
    if len(strings) < 2 or strings.nbytes < _MIN_PARALLEL_BYTES:
        return function(strings)
    return pa.concat_arrays(parallel.map_blocks(function, split_texts(combine_chunks(strings))))


def match_regex(strings: Strings, pattern: str) -> Mask:
    """Return a mask of the strings that contain a match of the RE2 `pattern`."""
    return to_mask(map_chunks(partial(pc.match_substring_regex, pattern=pattern), strings))


def replace_regex(strings: Strings, pattern: str, replacement: str) -> Strings:
    """Replace each match of the RE2 `pattern` in `strings`."""
    return map_chunks(
        lambda block: pc.replace_substring_regex(block, pattern, replacement), strings
    )


def escape_regex(text: str) -> str:
    """Return an RE2 pattern that matches `text` literally."""
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def is_in(strings: Strings, value_set: Strings) -> Mask:
    """Return a mask of the strings that are in `value_set`."""
    return to_mask(pc.is_in(strings, value_set))


def is_ascii(data: Bytes) -> bool:
    """Return whether all bytes of `data` are ASCII."""
    return bool(data.max(initial=0) < 0x80)


def has_non_ascii(strings: Strings) -> Mask:
    """Return a mask of the strings that contain a non-ASCII character."""
    return ~to_mask(pc.string_is_ascii(strings))


def has_masked_byte(offsets: Ints, byte_mask: Mask) -> Mask:
    """Return a mask of the strings that contain a byte selected by the sparse `byte_mask`."""
    row_mask = np.zeros(len(offsets) - 1, bool)
    rows = find_row_indices(offsets, np.flatnonzero(byte_mask))
    row_mask[rows] = True
    return row_mask


def clear_where(strings: Strings, mask: Mask) -> Strings:
    """Return `strings` with those selected by `mask` replaced by the empty string."""
    if not mask.any():
        return strings
    data, offsets = to_bytes(strings.filter(~mask))
    return from_bytes(data, offsets[compute_offsets(~mask)])


def clear_if_frequent(strings: Strings, mask: Mask) -> Strings:
    """Apply `clear_where` only if `mask` selects enough strings to repay the copy."""
    return clear_where(strings, mask) if mask.sum() > _MIN_CLEARED_FRACTION * len(mask) else strings


def transform_where(
    strings: Strings, mask: Mask, transform: Callable[[Strings], Strings]
) -> Strings:
    """Return `strings` with the expensive `transform` applied only where `mask` is true."""
    if not mask.any():
        return strings
    if mask.all():
        return transform(strings)
    arrow_mask = pa.array(mask)
    return pc.replace_with_mask(strings, arrow_mask, transform(strings.filter(arrow_mask)))


def map_where(strings: Strings, mask: Mask, transform: Callable[[str], str]) -> Strings:
    """Apply `transform`, a function of one Python string, to the strings selected by `mask`."""
    return transform_where(
        strings, mask, lambda subset: from_python([*map(transform, subset.to_pylist())])
    )


def split_text_rows(texts: Strings, blocks_per_slice: int = 1) -> list[slice]:
    """Return row slices of `texts`, each of about `blocks_per_slice * BLOCK_BYTES` bytes."""
    data, offsets = to_bytes(texts)
    slice_count = parallel.compute_block_count(
        len(data) + STRING_OVERHEAD_BYTES * len(texts), blocks_per_slice * parallel.BLOCK_BYTES
    )
    return parallel.split_evenly(offsets, slice_count)


def split_texts(texts: Strings) -> list[Strings]:
    """Split `texts` into arrays of about `BLOCK_BYTES` bytes."""
    return [texts[rows] for rows in split_text_rows(texts)]


def iter_text_batches(
    texts: pa.ChunkedArray, size: int | None = None
) -> Iterator[tuple[slice, Strings]]:
    """Yield `(rows, texts)` batches of about `size` or `BATCH_BYTES` bytes. Nulls become ""."""
    offsets = compute_offsets(get_byte_lengths(texts) + STRING_OVERHEAD_BYTES)
    batches = parallel.split_evenly(offsets, int(offsets[-1]) // (size or parallel.BATCH_BYTES) + 1)
    for rows in track_progress(batches, len(batches)):
        yield rows, fill_nulls(combine_chunks(texts[rows]), "")
