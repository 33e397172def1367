"""`Tokens`, the return type of all tokenizers, and helpers that apply a tokenizer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from tidytf._arrow import buffers
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import compute_offsets, concat_ranges, get_index_dtype
from tidytf._utils import parallel
from tidytf._utils.progress import track_progress
from tidytf._utils.typing import Ints, Mask, Strings

_SAMPLE_SIZE = 1000  # tokens sampled to estimate the mean length


@dataclass(frozen=True)
class Tokens:
    """The tokens of text i are `strings[codes[offsets[i]:offsets[i + 1]]]`.

    `strings` may contain duplicates and unused entries. After `with_vocabulary` it is unique and
    sorted in ascending order.
    """

    strings: Strings
    codes: Ints
    offsets: Ints

    @classmethod
    def from_strings(cls, strings: Strings, offsets: Ints) -> Tokens:
        """Build tokens from one string per token, and the token `offsets` of the texts."""
        return cls(strings, np.arange(len(strings), dtype=get_index_dtype(len(strings))), offsets)

    @classmethod
    def from_single_tokens(cls, strings: Strings) -> Tokens:
        """Build tokens in which each of `strings` is the only token of a text."""
        return cls.from_strings(strings, np.arange(len(strings) + 1))

    @classmethod
    def from_lists(cls, lists: pa.Array) -> Tokens:
        """Build tokens from an Arrow array of string lists, dropping empty and null strings."""
        offsets = lists.offsets.to_numpy().astype(np.int64)
        return cls.from_strings(lists.flatten(), offsets - offsets[0]).drop_empty()

    @classmethod
    def concatenate(cls, parts: Sequence[Tokens]) -> Tokens:
        """Concatenate the texts of all `parts`, in order."""
        if len(parts) == 1:
            return parts[0]
        *code_offsets, size = compute_offsets(
            np.array([len(part.strings) for part in parts])
        ).tolist()
        codes = [
            np.add(part.codes, code_offset, dtype=get_index_dtype(size))
            for part, code_offset in zip(parts, code_offsets, strict=True)
        ]
        return cls(
            pa.concat_arrays([part.strings for part in parts]),
            parallel.concatenate_arrays(codes),
            compute_offsets(np.concatenate([part.lengths for part in parts])),
        )

    @property
    def lengths(self) -> Ints:
        """The number of tokens in each text."""
        return np.diff(self.offsets)

    @property
    def column(self) -> EncodedStrings:
        """The tokens of all texts as one dictionary-encoded array."""
        return EncodedStrings(self.codes, self.strings)

    def estimate_decoded_bytes(self) -> float:
        """Estimate the size in bytes of the tokens as a decoded string column."""
        sample = self.codes[:: len(self.codes) // _SAMPLE_SIZE + 1]
        lengths = buffers.get_byte_lengths(self.strings)[sample]
        return float(
            (buffers.STRING_OVERHEAD_BYTES + lengths.sum() / max(len(sample), 1)) * len(self.codes)
        )

    def with_vocabulary(self) -> Tokens:
        """Return the same tokens with unique, sorted `strings`, so codes compare like strings."""
        codes, vocabulary = self.column.sort_dictionary()
        return Tokens(vocabulary, codes, self.offsets)

    def replace_strings(self, strings: Strings) -> Tokens:
        """Return tokens with the same codes and offsets, and the dictionary `strings`."""
        return Tokens(strings, self.codes, self.offsets)

    def drop_strings(self, is_excluded: Mask) -> Tokens:
        """Drop the tokens whose entry in `strings` is marked by `is_excluded`."""
        if not is_excluded.any():
            return self
        retained = np.flatnonzero(parallel.gather_values(~is_excluded, self.codes))
        offsets = np.searchsorted(retained, self.offsets)
        return Tokens(self.strings, parallel.gather_values(self.codes, retained), offsets)

    def drop_empty(self) -> Tokens:
        """Drop empty and null tokens."""
        return self.drop_strings(buffers.get_byte_lengths(self.strings) == 0)

    def merge_texts(self, bounds: Ints) -> Tokens:
        """Merge the texts in each range `bounds[i]:bounds[i + 1]` into one text."""
        return Tokens(self.strings, self.codes, self.offsets[bounds])

    def take_texts(self, text_indices: Ints) -> Tokens:
        """Return the tokens of the texts at `text_indices`, which may contain duplicates."""
        starts = self.offsets.take(text_indices)
        lengths = self.offsets[1:].take(text_indices) - starts
        return Tokens(
            self.strings, self.codes.take(concat_ranges(starts, lengths)), compute_offsets(lengths)
        )

    def expand_strings(self, parts: Tokens) -> Tokens:
        """Replace each occurrence of `strings[i]` by the tokens of text i of `parts`."""
        # Most strings map to exactly one token, which needs one lookup. Splice in the remainder.
        is_single = parts.lengths == 1
        single_codes = np.full(len(is_single), -1, parts.codes.dtype)
        single_codes[is_single] = parts.codes[parts.offsets[:-1][is_single]]
        codes = single_codes.take(self.codes)
        splice_indices = np.flatnonzero(codes < 0)
        if len(splice_indices) == 0:
            return Tokens(parts.strings, codes, self.offsets)
        spliced = parts.take_texts(self.codes[splice_indices])
        removed = np.arange(len(splice_indices) + 1)
        indices = np.repeat(splice_indices - removed[:-1], spliced.lengths)
        codes = np.delete(codes, splice_indices)
        codes = np.insert(codes, indices, spliced.codes) if len(indices) else codes
        growth = (spliced.offsets - removed)[np.searchsorted(splice_indices, self.offsets)]
        return Tokens(parts.strings, codes, self.offsets + growth)

    def pad_empty_texts(self) -> Tokens:
        """Insert one null token for each text that has no tokens."""
        lengths = self.lengths
        if lengths.all():
            return self
        codes = np.insert(self.codes, self.offsets[:-1][lengths == 0], len(self.strings))
        strings = pa.concat_arrays([self.strings, buffers.from_python([None])])
        return Tokens(strings, codes, compute_offsets(np.maximum(lengths, 1)))


def tokenize_in_blocks(tokenize: Callable[[Strings], Tokens], texts: Strings) -> Tokens:
    """Apply `tokenize`, which should release the GIL, to blocks of `texts` in parallel."""
    return Tokens.concatenate(parallel.map_blocks(tokenize, buffers.split_texts(texts)))


def tokenize_where(
    pre_tokens: Strings,
    mask: Mask,
    tokenize: Callable[[Strings], Tokens],
    transform: Callable[[Strings], Strings] = lambda pre_tokens: pre_tokens,
) -> Tokens:
    """Tokenize the `pre_tokens` where `mask` is True.

    Each remaining pre-token becomes one token, after `transform`.
    """
    if not mask.any():
        return Tokens.from_single_tokens(transform(pre_tokens))
    unsplit = transform(pre_tokens.filter(~mask))
    combined = Tokens.concatenate(
        [Tokens.from_single_tokens(unsplit), tokenize(pre_tokens.filter(mask))]
    )
    return combined.take_texts(np.where(mask, len(unsplit) + np.cumsum(mask), np.cumsum(~mask)) - 1)


def tokenize_per_text(tokenize: Callable[[str], Iterable[str]], texts: Strings) -> Tokens:
    """Call `tokenize` on each text, converting only one block to Python objects at a time."""
    blocks = buffers.split_texts(texts)
    list_type = pa.large_list(buffers.STRING)
    return Tokens.concatenate(
        [
            Tokens.from_lists(pa.array([tokenize(text) for text in block.to_pylist()], list_type))
            for block in track_progress(blocks, len(blocks))
        ]
    )
