"""Source attribution of reused words, where text i is `words[offsets[i]:offsets[i + 1]]`."""

from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    Pairs,
    count_pairs,
    count_per_row,
    get_index_dtype,
    get_row_indices,
    mark_run_starts,
    select_top_rows,
)
from tidytf._kernels.text_reuse.shingles import find_repeated_shingles, mark_covered
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints


class ReusedShingles(NamedTuple):
    """The shingles that first occur in another document, sorted by position."""

    position: Ints
    text: Ints
    first_position: Ints
    first_text: Ints


class Passages(NamedTuple):
    """Spans of reused words, each with its source document."""

    text: Ints
    start: Ints
    word_count: Ints
    source: Ints


def find_reused_shingles(
    repeated: tuple[Ints, Ints], offsets: Ints, text_document: Ints
) -> ReusedShingles:
    """Return the shingles of `repeated` that first occur in another document.

    `repeated` is the result of `find_repeated_shingles`.
    """
    positions, first_positions = repeated
    texts = get_row_indices(offsets)
    text = parallel.gather_values(texts, positions)
    first_text = parallel.gather_values(texts, first_positions)
    reused = np.flatnonzero(text_document.take(text) != text_document.take(first_text))
    return ReusedShingles(
        *(values.take(reused) for values in (positions, text, first_positions, first_text))
    )


def find_passages(words: Ints, offsets: Ints, documents: Codes, shingle_size: int) -> Passages:
    """Merge overlapping or adjacent reused shingles into passages, unless their sources differ."""
    repeated = find_repeated_shingles(words, offsets, shingle_size)
    position, text, first_position, first_text = find_reused_shingles(
        repeated, offsets, documents.values
    )
    is_disjoint = mark_run_starts(text) | (np.diff(position, prepend=0) > shingle_size)

    # Two shingles form one span if they are also adjacent in the text where either first occurs.
    is_boundary = is_disjoint | (np.diff(position, prepend=0) > 1)
    changes = np.flatnonzero(~is_boundary & mark_run_starts(first_text))
    after, before = first_position[changes - 1] + shingle_size, first_position[changes] - 1
    extends_forward = (after < offsets[first_text[changes - 1] + 1]) & (
        words.take(after, mode="clip") == words[position[changes] + shingle_size - 1]
    )
    extends_backward = (before >= offsets[first_text[changes]]) & (
        words[before] == words[position[changes - 1]]
    )
    is_boundary[changes] = ~(extends_forward | extends_backward)

    span_starts = np.flatnonzero(is_boundary)
    span = Codes(
        np.cumsum(is_boundary, dtype=get_index_dtype(len(span_starts))) - 1, len(span_starts)
    )
    pairs, counts = _count_pair_runs(span, documents.take(first_text))
    source = pairs.second[select_top_rows(Codes(pairs.first, len(span_starts)), counts, 1)]
    is_new = is_disjoint[span_starts] | mark_run_starts(source)
    span_starts, source = span_starts[is_new], source[is_new]
    ends = position[np.append(span_starts, [len(position)])[1:] - 1] + shingle_size
    starts = np.maximum(position[span_starts], np.append([0], ends)[:-1])  # no overlap
    return Passages(text[span_starts], starts, ends - starts, source)


def count_reused_words(shingles: ReusedShingles, offsets: Ints, shingle_size: int) -> Ints:
    """Return the number of words of each text that a reused shingle covers."""
    return count_per_row(mark_covered(shingles.position, shingle_size, int(offsets[-1])), offsets)


def _count_pair_runs(groups: Codes, values: Codes) -> tuple[Pairs, Array]:
    """Return `count_pairs(groups, values)`, run-length encoding consecutive equal rows first."""
    run_starts = np.flatnonzero(mark_run_starts(groups.values) | mark_run_starts(values.values))
    lengths = np.diff(run_starts, append=len(groups.values))
    return count_pairs(groups.take(run_starts), values.take(run_starts), lengths)
