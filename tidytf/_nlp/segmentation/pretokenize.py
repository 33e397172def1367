"""The fast path: split text into pre-tokens, and tokenize each distinct pre-token once."""

from collections.abc import Callable

import numpy as np

from tidytf._arrow import buffers, interning
from tidytf._kernels.grouping import compute_offsets
from tidytf._nlp.language import Normalizer
from tidytf._nlp.segmentation import scanner
from tidytf._nlp.segmentation.tokens import Tokens
from tidytf._utils import parallel
from tidytf._utils.typing import Bytes, Ints, Mask, Spans, Strings

PreTokenizer = Callable[[Strings], tuple[Bytes, Ints, Spans]]
"""Maps a block of texts to `(padded_bytes, text_offsets, pre_token_spans)`."""


def tokenize_pre_tokens(
    texts: Strings, pretokenize: PreTokenizer, tokenize: Callable[[Strings], Tokens]
) -> Tokens:
    """Split `texts` with `pretokenize`, and replace each pre-token by its tokens.

    The pre-tokens are interned, so `tokenize` is called once, on the distinct values.
    """

    def intern_block(block: Strings) -> tuple[interning.InternedBlock, Ints]:
        data, offsets, (starts, ends) = pretokenize(block)
        return interning.intern_spans(data, starts, ends), np.searchsorted(starts, offsets)

    interned, offsets = zip(
        *parallel.map_blocks(intern_block, buffers.split_texts(texts)), strict=True
    )
    code_maps, pre_tokens = interning.merge_blocks(interned)
    resolved = tokenize(pre_tokens)

    def expand_block(block_index: int) -> Tokens:
        block = Tokens(pre_tokens, interned[block_index].codes, offsets[block_index])
        return block.expand_strings(resolved.take_texts(code_maps[block_index]))

    parts = parallel.map_blocks(expand_block, range(len(code_maps)))
    lengths = np.concatenate([part.lengths for part in parts])
    return Tokens(
        resolved.strings,
        parallel.concatenate_arrays([p.codes for p in parts]),
        compute_offsets(lengths),
    )


def to_partly_lowered_lines(texts: Strings, normalizer: Normalizer) -> tuple[Bytes, Ints]:
    """Return `texts` as newline-delimited bytes and offsets, lowercased in part.

    If `normalizer.to_lower` is set, this lowercases ASCII, and the texts whose lowercase form
    cannot be computed per pre-token (dotless i, final sigma).
    """
    if normalizer.has_dotless_i:
        texts = normalizer.fold_strings(texts)
    elif normalizer.to_lower:
        texts = buffers.map_where(texts, _has_possible_final_sigma(texts), normalizer.fold_text)
    data, offsets = buffers.to_lines(texts)
    if normalizer.to_lower:
        scanner.lower_ascii(data)
    return data, offsets


def _has_possible_final_sigma(texts: Strings) -> Mask:
    """Return whether each text has a capital sigma not followed by a lowercase Greek letter."""
    data, offsets = buffers.to_bytes(texts)
    if data.max(initial=0) < 0xCE:
        return np.zeros(len(texts), bool)
    is_sigma = (data[:-1] == 0xCE) & (data[1:] == 0xA3)
    indices = np.flatnonzero(is_sigma[:-2])
    following = data[indices + 2].astype(np.int32) << 8 | data[indices + 3]
    is_sigma[indices] = (following < 0xCEAC) | (following > 0xCF8E)  # ά to ώ in UTF-8
    return buffers.has_masked_byte(offsets, is_sigma)


def split_long_texts(texts: Strings) -> tuple[Strings, Ints]:
    """Split texts longer than a block before a space or newline, about twice per block.

    Return the parts, and the offsets that group them by text.
    """
    data, offsets = buffers.to_bytes(texts)
    step = parallel.BLOCK_BYTES
    split_offsets: list[int] = []
    for row in np.flatnonzero(np.diff(offsets) > step):
        for start in range(offsets[row] + step // 2, offsets[row + 1], step // 2):
            window = data[start : min(start + step // 2, offsets[row + 1])][:4096]
            split_offsets.extend(
                start + np.flatnonzero((window == ord(" ")) | (window == ord("\n")))[:1]
            )
    if not split_offsets:
        return texts, np.arange(len(texts) + 1)
    parts = buffers.from_bytes(data, np.sort(np.concatenate([offsets, split_offsets])))
    return parts, np.arange(len(offsets)) + np.searchsorted(split_offsets, offsets)
