"""Unicode whitespace, which differs slightly from that of Python and RE2."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.segmentation import scanner
from tidytf._nlp.segmentation.pretokenize import tokenize_pre_tokens
from tidytf._nlp.segmentation.tokens import Tokens
from tidytf._utils.typing import Bytes, Ints, Spans, Strings

_NON_ASCII_WHITESPACE = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_PENULTIMATE_BYTES, _FINAL_BYTES = (
    bytes(c.encode()[index] for c in _NON_ASCII_WHITESPACE) for index in (-2, -1)
)
WHITESPACE = rf"\t-\r {_NON_ASCII_WHITESPACE}"
"""The members of an RE2 character class."""


def normalize_whitespace(texts: Strings) -> Strings:
    """Replace each whitespace character in `texts` with an ASCII space."""
    data, offsets = buffers.to_bytes(texts)
    spaced = buffers.from_bytes(
        np.maximum(data, scanner.is_space(data).view(np.uint8) * np.uint8(0x20)), offsets
    )
    if buffers.is_ascii(data):
        return spaced
    may_end_space = scanner.is_in_set(data[:-1], _PENULTIMATE_BYTES) & scanner.is_in_set(
        data[1:], _FINAL_BYTES
    )
    replace = partial(
        pc.replace_substring_regex, pattern=f"[{_NON_ASCII_WHITESPACE}]", replacement=" "
    )
    return buffers.transform_where(spaced, buffers.has_masked_byte(offsets, may_end_space), replace)


def tokenize_between_spaces(
    texts: Strings,
    tokenize: Callable[[Strings], Tokens],
    prepare: Callable[[Strings], Strings] = lambda block: block,
) -> Tokens:
    """Apply `prepare` to each block, split on whitespace, and `tokenize` distinct pre-tokens."""

    def pretokenize_block(block: Strings) -> tuple[Bytes, Ints, Spans]:
        data, offsets = buffers.to_lines(normalize_whitespace(prepare(block)))
        return data, offsets, scanner.find_runs(~scanner.is_space(data))

    return tokenize_pre_tokens(texts, pretokenize_block, tokenize)
