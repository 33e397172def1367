"""Context windows around matches in the raw text."""

import numpy as np

from tidytf._kernels.grouping import find_row_indices, mark_run_starts
from tidytf._nlp.matching import Matches
from tidytf._nlp.regex import Occurrences
from tidytf._nlp.segmentation import TokenBlock
from tidytf._utils.typing import Ints, Spans


def expand_to_words(occurrences: Occurrences, block: TokenBlock, label: int) -> Matches:
    """Return the `occurrences` in `block` as matches of `label`, expanded to word boundaries."""
    end_row = block.first_row + len(block.text_starts) - 1
    block_slice = slice(*np.searchsorted(occurrences.rows, [block.first_row, end_row]))
    shifts = block.text_starts[occurrences.rows[block_slice] - block.first_row]
    starts, ends = occurrences.starts[block_slice] + shifts, occurrences.ends[block_slice] + shifts
    first_words = np.searchsorted(block.ends, starts, "right")
    end_words = np.searchsorted(block.starts, ends)
    starts = np.minimum(starts, block.get_starts(first_words))
    ends = np.maximum(ends, block.get_ends(end_words - 1))
    is_new = mark_run_starts(starts) | mark_run_starts(ends)  # a word may contain several matches
    return Matches(np.full(len(starts), label), first_words, end_words - 1, starts, ends).take(
        is_new
    )


def get_context_spans(block: TokenBlock, matches: Matches, window: int) -> tuple[Ints, list[Spans]]:
    """Return each match's text index, and the byte spans of left context, match and right context.

    `window` is the number of context words on each side.
    """
    starts, ends, window = matches.starts, matches.ends, min(window, len(block.data))
    text_indices = find_row_indices(block.text_starts, starts)
    # With fewer than `window` words, the context extends to the text boundary.
    left = np.maximum(
        block.get_starts(matches.first_word - window), block.text_starts[text_indices]
    )
    right = np.minimum(
        block.get_ends(matches.last_word + window), block.text_starts[text_indices + 1] - 1
    )
    left, right = (left, right) if window else (starts, ends)
    return text_indices, [(left, starts), (starts, ends), (ends, right)]
