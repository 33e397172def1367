"""Tokenization into Unicode grapheme clusters."""

import numpy as np
from icu4py.breakers import CharacterBreaker

from tidytf._arrow import buffers
from tidytf._nlp.language import Normalizer
from tidytf._nlp.segmentation import Tokens, code_points, icu, tokenize_pre_tokens
from tidytf._nlp.tokenizers.registry import register_tokenizer
from tidytf._utils.typing import Array, Bytes, Ints, Mask, Spans, Strings

_NOT_ALPHANUMERIC, _MAY_JOIN = 1, 2
_CLASSES = code_points.PropertyTable(
    {
        _NOT_ALPHANUMERIC: r"\p{P}\p{White_Space}",
        _MAY_JOIN: r"\r\p{Cn}[^\p{GCB=Other}\p{GCB=Control}\p{GCB=LF}\p{GCB=LV}\p{GCB=LVT}]",
    }
)


@register_tokenizer("characters", has_high_fanout=True)
def tokenize_characters(
    texts: Strings, normalizer: Normalizer, *, strip_non_alphanum: bool = True
) -> Tokens:
    """Split `texts` into grapheme clusters.

    As in R, `strip_non_alphanum` removes punctuation and whitespace.
    """

    def pretokenize_block(block: Strings) -> tuple[Bytes, Ints, Spans]:
        points, offsets = code_points.from_strings(normalizer.fold_strings(block))
        classes = _CLASSES[points]
        if strip_non_alphanum:
            retained = np.flatnonzero(classes & _NOT_ALPHANUMERIC == 0)
            points = points[retained]
            classes = classes[retained]
            offsets = np.searchsorted(retained, offsets)
        is_boundary = _mark_boundaries(points, classes & _MAY_JOIN != 0, offsets)
        data = buffers.pad_with_newlines(
            np.frombuffer(code_points.to_text(points).encode(), np.uint8)
        )
        byte_offsets = code_points.find_byte_offsets(data)[1 : len(points) + 2]
        edges = byte_offsets[is_boundary]
        return data, byte_offsets[offsets], (edges[:-1], edges[1:])

    return tokenize_pre_tokens(
        texts,
        pretokenize_block,
        lambda pre_tokens: Tokens.from_single_tokens(pre_tokens).with_vocabulary(),
    )


def _mark_boundaries(points: Array, may_join: Mask, offsets: Ints) -> Mask:
    """Return whether a grapheme cluster starts at each code point, plus True for the end."""
    is_boundary = np.ones(len(points) + 1, bool)
    if not may_join.any():
        return is_boundary
    # Pass ICU only the code points that may join, and their neighbours. NUL separates the texts.
    needs_icu = may_join.copy()
    needs_icu[1:] |= may_join[:-1]
    needs_icu[:-1] |= may_join[1:]
    indices = np.flatnonzero(needs_icu)
    text_starts = np.unique(np.searchsorted(indices, offsets))
    text = code_points.to_text(np.insert(points[indices], text_starts, 0))
    is_boundary[indices] = False
    starts = icu.find_boundaries(CharacterBreaker, text)[:-1]
    is_boundary[np.insert(indices, text_starts, len(points))[starts]] = True
    return is_boundary
