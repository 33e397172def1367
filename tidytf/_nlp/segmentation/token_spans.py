"""Word tokens with their byte offsets in the raw text, and the separators between them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import (
    compute_offsets,
    concat_ranges,
    find_row_indices,
    get_index_dtype,
    mark_run_starts,
)
from tidytf._nlp.language import Normalizer, find_url_spans, is_abbreviation
from tidytf._nlp.segmentation import scanner
from tidytf._nlp.segmentation.tokens import Tokens
from tidytf._utils import parallel
from tidytf._utils.typing import Bytes, Ints, Mask, Spans, Strings

# RE2 patterns for the separators between two words.
BLANK = r"[\t\r\p{Zs}]"
SPACE = rf"(?:{BLANK}+\n?|\n){BLANK}*"
"""Whitespace without a blank line."""
HYPHEN = r"[-\x{2010}\x{2011}]"
SPACE_OR_HYPHEN = rf"(?:{SPACE}|{HYPHEN}(?:{BLANK}*\n{BLANK}*)?)"

# Some quote characters are classified as letters, so they are part of a word until normalized.
_OUTER_QUOTES = r"""^['"]+|([^\p{Hebrew}])'+$|"+$"""


class TokenBlock(NamedTuple):
    """A block of texts as newline-delimited bytes, with the spans and codes of their words."""

    first_row: int
    data: Bytes
    text_starts: Ints
    offsets: Ints
    """The index of the first word of each text."""
    starts: Ints
    ends: Ints
    codes: Ints

    def get_text_indices(self, word_indices: Ints) -> Ints:
        """Return the index of the text that contains each word."""
        return find_row_indices(self.offsets, word_indices)

    def get_starts(self, word_indices: Ints) -> Ints:
        """Return the start offset of each word. An out-of-range index maps to 0 or `len(data)`."""
        return self._take_byte_offsets(self.starts, word_indices)

    def get_ends(self, word_indices: Ints) -> Ints:
        """Return the end offset of each word. An out-of-range index maps to 0 or `len(data)`."""
        return self._take_byte_offsets(self.ends, word_indices)

    def _take_byte_offsets(self, byte_offsets: Ints, word_indices: Ints) -> Ints:
        result = np.where(word_indices < 0, 0, len(self.data))
        exists = (word_indices >= 0) & (word_indices < len(byte_offsets))
        result[exists] = byte_offsets[word_indices[exists]]
        return result

    def mark_first_words(self) -> Mask:
        """Return whether each word index, including the one past the end, starts a text."""
        is_first = np.zeros(len(self.starts) + 1, bool)
        is_first[self.offsets] = True
        return is_first

    def get_separators_before(self, word_indices: Ints, normalizer: Normalizer) -> EncodedStrings:
        """Return the folded separator before each word. `word_indices` must be ascending."""
        starts = np.where(word_indices > 0, self.ends.take(word_indices - 1, mode="clip"), 0)
        codes, separators = self.encode_spans((starts, self.starts[word_indices]))
        return EncodedStrings(codes, normalizer.fold_strings(separators))

    def encode_spans(self, spans: Spans) -> EncodedStrings:
        """Return the raw text of the ascending `spans`, dictionary-encoded."""
        interned = interning.intern_spans(self.data, *spans)
        return EncodedStrings(interned.codes, interning.merge_blocks([interned])[1])


@dataclass(frozen=True)
class LocatedTokens:
    """The words of a batch of texts. The codes of all blocks index `raw_words` and `terms`."""

    blocks: list[TokenBlock]
    raw_words: Strings
    terms: Strings
    """The words as `tokenize_words` normalizes them, but with elided articles retained."""
    normalizer: Normalizer

    @cached_property
    def is_abbreviation(self) -> Mask:
        """Whether a period after each term is part of the term."""
        return is_abbreviation(self.terms, self.normalizer.language_code)

    def map_blocks[R](self, function: Callable[[TokenBlock], R]) -> list[R]:
        """Apply `function` to each block in parallel, and return the results."""
        return parallel.map_blocks(function, self.blocks)

    def to_tokens(self) -> Tokens:
        """Return the terms of each text."""
        lengths = np.concatenate([np.diff(block.offsets) for block in self.blocks])
        codes = parallel.concatenate_arrays([block.codes for block in self.blocks])
        return Tokens(self.terms, codes, compute_offsets(lengths))

    def get_line_offsets(self) -> Ints:
        """Return the token offsets of the lines that contain a word."""
        bounds = compute_offsets(np.array([len(block.codes) for block in self.blocks]))
        block_offsets = self.map_blocks(
            lambda block: np.searchsorted(block.starts, np.flatnonzero(block.data == ord("\n")))
        )
        line_offsets = np.concatenate(
            [offsets + base for offsets, base in zip(block_offsets, bounds, strict=False)]
        )
        return line_offsets[mark_run_starts(line_offsets)]

    def get_raw_text(self, start_indices: Ints, end_indices: Ints) -> pa.ChunkedArray:
        """Return the raw text of each inclusive range of token indices.

        The ranges must be ascending.
        """
        bounds = compute_offsets(np.array([len(block.codes) for block in self.blocks]))
        block_bounds = np.searchsorted(start_indices, bounds)

        def extract_block_text(block_index: int) -> Strings:
            block = self.blocks[block_index]
            selection = slice(block_bounds[block_index], block_bounds[block_index + 1])
            starts = block.starts[start_indices[selection] - bounds[block_index]]
            ends = block.ends[end_indices[selection] - bounds[block_index]]
            return buffers.from_spans(block.data, starts, ends)

        return pa.chunked_array(parallel.map_blocks(extract_block_text, range(len(self.blocks))))


def find_raw_words(data: Bytes) -> Spans:
    """Return the word spans in newline-delimited `data` that has not been normalized."""
    if data.max(initial=0) >= 0xE2 and ((data[:-1] == 0x80) & (data[1:] == 0xAF)).any():
        # U+202F, which ends in these bytes, is the only character whose normalization moves a
        # boundary. Replacing it with three spaces preserves the offsets.
        data = np.frombuffer(data.tobytes().replace("\u202f".encode(), b"   "), np.uint8)
    return scanner.find_words(data)


def locate_tokens(
    texts: Strings, normalizer: Normalizer, *, join_hyphens: bool = False
) -> LocatedTokens:
    """Return the words of `texts` with their spans.

    With `join_hyphens`, "long-term" is one word.
    """

    def scan_rows(rows: slice) -> tuple[TokenBlock, interning.InternedBlock]:
        block = _scan_block(texts, rows, normalizer, join_hyphens)
        interned = interning.intern_spans(block.data, block.starts, block.ends)
        index_dtype = get_index_dtype(len(block.data))
        starts, ends = block.starts.astype(index_dtype), block.ends.astype(index_dtype)
        return block._replace(starts=starts, ends=ends, codes=interned.codes), interned

    blocks, interned = zip(
        *parallel.map_blocks(scan_rows, buffers.split_text_rows(texts)), strict=True
    )
    code_maps, raw_words = interning.merge_blocks(interned)
    terms = _normalize_terms(raw_words, normalizer)
    is_word = buffers.get_byte_lengths(terms) > 0  # a single tatweel normalizes to ""
    has_empty_terms = (is_word != (buffers.get_byte_lengths(raw_words) > 0)).any()

    def remap_codes(block_index: int) -> TokenBlock:
        block = blocks[block_index]._replace(
            codes=code_maps[block_index].take(blocks[block_index].codes)
        )
        return (
            _select_words(block, np.flatnonzero(is_word[block.codes])) if has_empty_terms else block
        )

    return LocatedTokens(
        parallel.map_blocks(remap_codes, range(len(blocks))), raw_words, terms, normalizer
    )


def locate_without_codes(texts: Strings, normalizer: Normalizer) -> list[TokenBlock]:
    """Return the blocks of `locate_tokens` with spans but no codes, in about half the time."""

    def scan_rows(rows: slice) -> TokenBlock:
        block = _scan_block(texts, rows, normalizer, join_hyphens=False)
        if buffers.is_ascii(block.data):
            return block
        is_word = block.data[block.starts] < 0x80
        codes, raw_words = block.encode_spans((block.starts[~is_word], block.ends[~is_word]))
        is_word[~is_word] = (buffers.get_byte_lengths(_normalize_terms(raw_words, normalizer)) > 0)[
            codes
        ]
        return block if is_word.all() else _select_words(block, np.flatnonzero(is_word))

    return parallel.map_blocks(scan_rows, buffers.split_text_rows(texts))


def _scan_block(
    texts: Strings, rows: slice, normalizer: Normalizer, join_hyphens: bool
) -> TokenBlock:
    """Return the block for `texts[rows]`, with code 0 for every word."""
    data, text_starts = buffers.to_lines(texts[rows])
    starts, ends = find_raw_words(_mask_urls(data, text_starts) if normalizer.strip_url else data)
    if join_hyphens:
        starts, ends = merge_spans(starts, ends, _is_hyphen(data, ends[:-1], starts[1:]))
    offsets, codes = np.searchsorted(starts, text_starts), np.broadcast_to(0, len(starts))
    return TokenBlock(rows.start, data, text_starts, offsets, starts, ends, codes)


def _mask_urls(data: Bytes, text_starts: Ints) -> Bytes:
    """Return `data` with each URL overwritten by spaces, so that all offsets are unchanged."""
    starts, ends = find_url_spans(buffers.from_bytes(data, text_starts))
    if len(starts) == 0:
        return data
    masked = data.copy()
    masked[concat_ranges(starts + text_starts[0], ends - starts)] = ord(" ")
    return masked


def locate_in_batches(
    texts: pa.ChunkedArray, normalizer: Normalizer
) -> Iterator[tuple[slice, LocatedTokens]]:
    """Yield `(rows, located)` for successive batches of `texts`, to bound the working set."""
    for rows, batch in buffers.iter_text_batches(texts):
        yield rows, locate_tokens(batch, normalizer)


def merge_spans(starts: Ints, ends: Ints, joins_next: Mask) -> Spans:
    """Return the spans after merging each with its successor where `joins_next` is True."""
    if len(starts) == 0:
        return starts, ends
    return starts[np.append(True, ~joins_next)], ends[np.append(~joins_next, True)]


def _is_hyphen(data: Bytes, starts: Ints, ends: Ints) -> Mask:
    is_hyphen: Mask = (data[starts] == ord("-")) & (ends - starts == 1)
    multibyte = np.flatnonzero((data[starts] >= 0x80) & (ends - starts == len("\u2010".encode())))
    is_hyphen[multibyte] = buffers.match_regex(
        buffers.from_spans(data, starts[multibyte], ends[multibyte]), HYPHEN
    )
    return is_hyphen


def _normalize_terms(raw_words: Strings, normalizer: Normalizer) -> Strings:
    terms = normalizer.fold_strings(raw_words)
    data, offsets = buffers.to_bytes(terms)
    has_quote = buffers.has_masked_byte(offsets, (data == ord("'")) | (data == ord('"')))
    trim = partial(pc.replace_substring_regex, pattern=_OUTER_QUOTES, replacement=r"\1")
    return buffers.transform_where(terms, has_quote & buffers.has_non_ascii(raw_words), trim)


def _select_words(block: TokenBlock, word_indices: Ints) -> TokenBlock:
    return block._replace(
        offsets=np.searchsorted(word_indices, block.offsets),
        starts=block.starts[word_indices],
        ends=block.ends[word_indices],
        codes=block.codes[word_indices],
    )
