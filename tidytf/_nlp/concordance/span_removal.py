"""Removal of word spans from the raw text."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._kernels.grouping import find_row_indices, repeat_per_row
from tidytf._nlp.segmentation import TokenBlock
from tidytf._utils.typing import Ints, Mask, Spans, Strings

# Symbols between a removed span and the adjacent word are removed if they are on the span's line.
# If the span and the word share a line, only the symbols adjacent to the span are removed.
_LEFT_BOUNDARY = re.compile(r"(?s).*\n|.*\s|[^(\[<“«¿¡]*")
_RIGHT_BOUNDARY = re.compile(r"[^\n]*\n|\S*")
_SENTENCE_BREAK = (
    r"[.!?:|\n\x{2026}\x{3002}\x{ff01}\x{ff1f}\x{61f}\x{964}]|--|[\x{2013}\x{2014}]| - "
)


def mark_quoted_words(block: TokenBlock) -> Mask:
    """Return whether each word is on a line that starts with ">", as in an email reply."""
    starts = np.flatnonzero(block.data == ord("\n"))
    is_quoted = buffers.match_regex(buffers.from_bytes(block.data, starts), r"^\n[\s\w|:]{0,4}>")
    return repeat_per_row(is_quoted, np.searchsorted(block.starts, starts))


def remove_spans(
    block: TokenBlock, is_marked: Mask, is_removable_inline: Mask
) -> tuple[Strings, Strings]:
    """Remove the runs of `is_marked` words, and return `(retained, removed)` strings per text.

    A run is removed only if it starts and ends at a sentence or line break, or contains a word with
    `is_removable_inline`. The segments of a text are joined with a blank line.
    """
    is_first = block.mark_first_words()
    continues_span = (
        np.concatenate([[False], is_marked[:-1] & is_marked[1:], [False]])[: len(is_first)]
        & ~is_first
    )
    first_words = np.flatnonzero(is_marked & ~continues_span[:-1])
    last_words = np.flatnonzero(is_marked & ~continues_span[1:])
    text_indices = block.get_text_indices(first_words)
    left_separators = (
        np.maximum(block.get_ends(first_words - 1), block.text_starts[text_indices] - 1),
        block.starts[first_words],
    )
    right_separators = (
        block.ends[last_words],
        np.minimum(block.get_starts(last_words + 1), block.text_starts[text_indices + 1]),
    )
    (starts, starts_at_break) = _find_split_offsets(block, left_separators, _LEFT_BOUNDARY.match)
    (ends, ends_at_break) = _find_split_offsets(block, right_separators, _RIGHT_BOUNDARY.match)
    inline_counts = np.append([0], np.cumsum(is_removable_inline))
    is_removed = (starts_at_break & ends_at_break) | (
        inline_counts[last_words + 1] > inline_counts[first_words]
    )

    # Split the texts into alternating retained and removed segments.
    text_bounds = np.sort(np.concatenate([block.text_starts, block.text_starts[1:] - 1]))
    ends = np.minimum(ends, block.text_starts[text_indices + 1] - 1)
    text_indices, starts, ends = text_indices[is_removed], starts[is_removed], ends[is_removed]
    bounds = np.sort(np.concatenate([text_bounds[:-1], starts, ends]))
    retained = buffers.from_spans(block.data, bounds[::2], bounds[1::2])
    rows = find_row_indices(block.text_starts, bounds[::2])
    has_removal = np.bincount(text_indices, minlength=(row_count := len(block.offsets) - 1)) > 0
    retained = buffers.transform_where(retained, has_removal[rows], pc.utf8_trim_whitespace)
    removed = pc.utf8_trim_whitespace(buffers.from_spans(block.data, starts, ends))
    return _join_by_row(retained, rows, row_count), _join_by_row(removed, text_indices, row_count)


def _find_split_offsets(
    block: TokenBlock, separator_spans: Spans, match_prefix: Callable[[str], re.Match[str] | None]
) -> tuple[Ints, Mask]:
    """Return the byte offset at which to split each separator, and whether it is a break."""
    codes, separators = block.encode_spans(separator_spans)
    byte_lengths = [
        len(prefix[0].encode()) if (prefix := match_prefix(separator)) else 0
        for separator in separators.to_pylist()
    ]
    return separator_spans[0] + np.array(byte_lengths, np.int64)[codes], buffers.match_regex(
        separators, _SENTENCE_BREAK
    )[codes]


def _join_by_row(segments: Strings, rows: Ints, row_count: int) -> Strings:
    """Join the non-empty `segments` of each row with a blank line. `rows` must be sorted."""
    is_non_empty = buffers.get_byte_lengths(segments) > 0
    offsets = np.searchsorted(rows[is_non_empty], np.arange(row_count + 1))
    lists = pa.LargeListArray.from_arrays(offsets, segments.filter(is_non_empty))
    return pc.binary_join(lists, buffers.to_scalar("\n\n"))
