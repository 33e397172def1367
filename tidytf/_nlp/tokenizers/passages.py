"""Tokenization into lines, paragraphs and fixed-size chunks of words."""

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._kernels.grouping import compute_offsets, concat_ranges
from tidytf._nlp.language import Normalizer
from tidytf._nlp.segmentation import (
    WHITESPACE,
    Tokens,
    find_raw_words,
    normalize_whitespace,
    tokenize_in_blocks,
)
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._utils.typing import Strings
from tidytf._utils.validation import check_integer, check_string


@register_tokenizer("lines", is_passage=True)
def tokenize_lines(texts: Strings, normalizer: Normalizer) -> Tokens:
    """Split `texts` into non-empty lines."""

    def tokenize_block(block: Strings) -> Tokens:
        block = pc.replace_substring_regex(block, r"[\v-\r\x85\x{2028}\x{2029}]", "\n")
        return Tokens.from_lists(pc.split_pattern(normalizer.lower_strings(block), "\n"))

    return tokenize_in_blocks(tokenize_block, texts)


@register_tokenizer("paragraphs", is_passage=True)
def tokenize_paragraphs(
    texts: Strings, normalizer: Normalizer, *, paragraph_break: str = "\n\n"
) -> Tokens:
    """Split `texts` at `paragraph_break`, and replace other whitespace with spaces."""
    check_string("paragraph_break", paragraph_break)

    def tokenize_block(block: Strings) -> Tokens:
        if (buffers.to_bytes(block)[0] == ord("\r")).any():
            block = pc.replace_substring(block, "\r\n", "\n")
        tokens = Tokens.from_lists(pc.split_pattern(block, paragraph_break.replace("\r\n", "\n")))
        return tokens.replace_strings(
            normalizer.lower_strings(normalize_whitespace(tokens.strings))
        )

    return tokenize_in_blocks(tokenize_block, texts)


@register_tokenizer("chunks", is_passage=True)
def tokenize_chunks(texts: Strings, normalizer: Normalizer, *, size: int = 100) -> Tokens:
    """Split the raw `texts` into chunks of `size` words. The last chunk has the remainder."""
    check_integer("size", size, minimum=1)

    def tokenize_block(block: Strings) -> Tokens:
        data, text_starts = buffers.to_lines(block)
        starts, ends = find_raw_words(data)
        offsets, step = np.searchsorted(starts, text_starts), min(size, len(starts) + 1)
        counts = (np.diff(offsets) + step - 1) // step
        chunk_indices = concat_ranges(np.zeros_like(counts), counts)
        first_words = offsets[:-1].repeat(counts) + chunk_indices * step
        # An opening quote or bracket belongs to the chunk of the next word.
        separators = buffers.from_spans(
            data, np.append([0], ends)[first_words], starts[first_words]
        )
        opening = pc.replace_substring_regex(
            separators, f"(?s)^(?:.*[{WHITESPACE}]|[^{WHITESPACE}]*$)", "", max_replacements=1
        )
        chunk_starts = np.where(
            chunk_indices > 0,
            starts[first_words] - buffers.get_byte_lengths(opening),
            text_starts[:-1].repeat(counts),
        )
        chunk_ends = np.minimum(
            np.append(chunk_starts, [len(data)])[1:], text_starts[1:].repeat(counts)
        )
        parts = pc.utf8_trim_whitespace(buffers.from_spans(data, chunk_starts, chunk_ends))
        return Tokens.from_strings(parts, compute_offsets(counts))

    return tokenize_in_blocks(tokenize_block, texts)
