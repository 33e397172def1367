"""Boilerplate detection: footers, disclaimers and stamps repeated in otherwise original texts.

A form letter is also repeated, but covers nearly all of each text. So a passage is classified by
majority vote of the texts that contain it. A text with enough unique words counts as support for
boilerplate, and a text that consists almost entirely of the passage counts against it. A form
letter counts neither for nor against its footer.
"""

from typing import NamedTuple

import numpy as np

from tidytf._kernels.grouping import (
    Codes,
    compute_offsets,
    concat_ranges,
    count_pairs,
    get_index_dtype,
    get_row_indices,
)
from tidytf._kernels.text_reuse.shingles import (
    compute_window_maxima,
    find_first_duplicates,
    find_repeated_shingles,
)
from tidytf._utils import parallel
from tidytf._utils.typing import Array, Ints, Mask

_MIN_COVERAGE = 0.8
_MIN_LINE_PROPORTION = 0.1  # of the texts must contain a line that is shorter than a shingle
_MIN_SUPPORT_RATIO = 2 / 3  # words with this fraction of a passage's support may belong to it


class _Spans(NamedTuple):
    """Shingles and short lines. Equal spans have the same `content_id`."""

    start: Ints
    length: Ints
    content_id: Ints

    def concat(self, other: _Spans) -> _Spans:
        return _Spans(*map(np.concatenate, zip(self, other, strict=True)))

    def take(self, mask: Mask) -> _Spans:
        return _Spans(*(values[mask] for values in self))

    def compute_max_support(self, support: Array, word_count: int) -> Array:
        """Return, for each word, the maximum `support` of the spans that contain it."""
        width, maxima = int(self.length.max(initial=1)), np.zeros(word_count, support.dtype)
        is_widest = self.length == width  # a shingle, unless there is none
        maxima[self.start[is_widest]] = support[is_widest]
        maxima = compute_window_maxima(maxima, width)
        lines = np.flatnonzero(~is_widest)
        positions = concat_ranges(self.start[lines], self.length[lines])
        maxima[positions] = np.maximum(maxima[positions], support[lines].repeat(self.length[lines]))
        return maxima

    def mark_covered(self, word_count: int) -> Mask:
        """Return a mask of the words that any span contains."""
        return self.compute_max_support(np.ones(len(self.start), bool), word_count)


def compute_boilerplate_support(
    words: Ints,
    offsets: Ints,
    line_offsets: Ints,
    shingle_size: int = 8,
    min_texts: int = 3,
    max_shared: float = 1,
    is_quoted: Mask | None = None,
) -> Array:
    """Return, for each word, the number of original texts that contain its boilerplate, or 0.

    Boilerplate is a shingle of `shingle_size` words, or a shorter line, that occurs in `min_texts`
    texts. `offsets` and `line_offsets` delimit the texts and lines in `words`. A text is original
    if less than `max_shared` of its words occur in other texts. Words marked by `is_quoted` add no
    support; otherwise a message would lose everything that two replies quote.
    """
    lengths, text_indices = np.diff(offsets), get_row_indices(offsets)
    min_line_texts = max(min_texts, _MIN_LINE_PROPORTION * np.count_nonzero(lengths))
    spans = _Spans.concat(
        *parallel.run_concurrently(
            lambda: _find_shared_shingles(words, offsets, text_indices, shingle_size),
            lambda: _find_shared_lines(
                words, line_offsets, text_indices, shingle_size, min_line_texts
            ),
        )
    )
    text = Codes(text_indices[spans.start], len(lengths))
    content_id = Codes(spans.content_id, len(words) + len(line_offsets))

    is_shared = spans.mark_covered(len(words))
    is_original = _is_original(is_shared, offsets, text_indices, min(max_shared, _MIN_COVERAGE))
    is_supporting = is_original[text.values] & (
        True if is_quoted is None else ~is_quoted[spans.start]
    )
    support_counts = _count_texts(text, content_id, is_supporting).astype(text_indices.dtype)
    if not (is_candidate := (2 * support_counts > min_texts)[content_id.values]).any():
        return np.zeros(len(words), support_counts.dtype)
    spans = spans.take(is_candidate)
    text = text.take(is_candidate)
    content_id = content_id.take(is_candidate)
    support, in_duplicate = support_counts[content_id.values], ~is_original[text.values]

    word_support = spans.compute_max_support(support, len(words))
    is_counted = is_shared & ~is_original[text_indices]
    text_support = _compute_support_quantile(
        Codes(text_indices[is_counted], len(lengths)), word_support[is_counted]
    )
    opposing_counts = _count_texts(
        text, content_id, in_duplicate & (text_support[text.values] >= _MIN_SUPPORT_RATIO * support)
    )
    is_boilerplate = (support_counts > opposing_counts) & (
        support_counts + _count_texts(text, content_id, in_duplicate) >= min_texts
    )
    spans = spans.take(is_boilerplate[content_id.values])
    support = support[is_boilerplate[content_id.values]]

    # Drop shingles that straddle a footer's edge ("Thank you" + its start): their support is lower.
    word_support = spans.compute_max_support(support, len(words))
    edge_support = np.maximum(
        word_support[spans.start], word_support[spans.start + spans.length - 1]
    )
    spans = spans.take(support >= _MIN_SUPPORT_RATIO * edge_support)
    text_counts: Array = word_support * spans.mark_covered(len(words))
    return text_counts


def _is_original(is_shared: Mask, offsets: Ints, text_indices: Ints, max_shared: float) -> Mask:
    """Mark the texts whose shared proportion is below `max_shared`, except signed form letters."""
    lengths, unique_positions = np.diff(offsets), np.flatnonzero(~is_shared)
    text = Codes(text_indices[unique_positions], len(lengths))
    shared_counts = lengths - text.sum_by_code()
    # Unique words before a long disclaimer are a message; after a longer text, a signature.
    has_signature = (2 * shared_counts > lengths) & (
        text.sum_by_code(unique_positions) > text.sum_by_code() * (offsets[:-1] + lengths / 2)
    )
    is_original: Mask = (shared_counts < max_shared * lengths) & ~has_signature
    return is_original


def _find_shared_shingles(
    words: Ints, offsets: Ints, text_indices: Ints, shingle_size: int
) -> _Spans:
    """Return the shingles that occur in at least two texts."""
    positions, first_positions = find_repeated_shingles(words, offsets, shingle_size)
    is_shared = Codes(
        first_positions[text_indices[positions] != text_indices[first_positions]], len(words)
    ).mark_used()
    earliest = np.flatnonzero(is_shared).astype(positions.dtype)
    is_shared_repeat = is_shared[first_positions]
    starts = np.concatenate([earliest, positions[is_shared_repeat]])
    return _Spans(
        starts,
        np.full(len(starts), shingle_size, starts.dtype),
        np.append(earliest, first_positions[is_shared_repeat]),
    )


def _find_shared_lines(
    words: Ints, line_offsets: Ints, text_indices: Ints, shingle_size: int, min_line_texts: float
) -> _Spans:
    """Return the lines shorter than `shingle_size` that at least `min_line_texts` texts contain."""
    short_lines = np.flatnonzero(np.diff(line_offsets) < shingle_size)
    starts, lengths = line_offsets[short_lines], np.diff(line_offsets)[short_lines]
    content_id = Codes(
        find_first_duplicates(words[concat_ranges(starts, lengths)], compute_offsets(lengths)),
        len(short_lines),
    )
    text_counts = _count_texts(
        Codes(text_indices[starts], len(words)), content_id, np.ones(len(short_lines), bool)
    )
    spans = _Spans(
        *np.array(
            [starts, lengths, len(words) + content_id.values], get_index_dtype(2 * len(words))
        )
    )
    return spans.take(text_counts[content_id.values] >= min_line_texts)


def _count_texts(text: Codes, content_id: Codes, mask: Mask) -> Array:
    """Return the number of distinct texts per `content_id`, among the spans that `mask` selects."""
    pairs, _ = count_pairs(text.take(mask), content_id.take(mask))
    return Codes(pairs.second, content_id.size).sum_by_code()


def _compute_support_quantile(text: Codes, support: Array) -> Array:
    """Return, for each text, the highest support that `_MIN_COVERAGE` of its words reach."""
    pairs, counts = count_pairs(text, Codes(support, int(support.max(initial=0)) + 1))
    sizes = text.sum_by_code()
    tail_counts = np.cumsum(sizes)[pairs.first] - compute_offsets(counts)[:-1]
    has_coverage = tail_counts >= _MIN_COVERAGE * sizes[pairs.first]
    quantiles = np.zeros(text.size, support.dtype)
    np.maximum.at(quantiles, pairs.first[has_coverage], pairs.second[has_coverage])
    return quantiles
