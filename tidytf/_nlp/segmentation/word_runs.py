"""Runs of words that are separated only by whitespace."""

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language import Normalizer
from tidytf._nlp.segmentation.token_spans import HYPHEN, SPACE, TokenBlock, locate_tokens
from tidytf._nlp.segmentation.tokens import Tokens
from tidytf._utils.typing import Ints, Mask, Strings


def find_word_runs(texts: Strings, normalizer: Normalizer) -> tuple[Tokens, Ints]:
    """Return the words of each run, and the offsets of each text's runs.

    Punctuation, a blank line and a stripped URL end a run. "long-term" is one word.
    """
    located = locate_tokens(texts, normalizer, join_hyphens=True)

    def mark_run_starts(block: TokenBlock) -> Mask:
        is_start = block.mark_first_words()[:-1]
        is_one_space = (block.starts[1:] - block.ends[:-1] == 1) & (
            block.data.take(block.ends[:-1]) == ord(" ")
        )
        word_indices = np.flatnonzero(~is_one_space) + 1
        codes, separators = block.get_separators_before(word_indices, normalizer)
        is_start[word_indices] |= ~buffers.match_regex(separators, f"^(?:{SPACE})?$")[codes]
        return is_start

    tokens = located.to_tokens()
    terms = buffers.transform_where(
        tokens.strings,
        buffers.has_non_ascii(tokens.strings),
        lambda subset: pc.replace_substring_regex(subset, HYPHEN, "-"),
    )
    run_offsets = np.flatnonzero(np.concatenate([*located.map_blocks(mark_run_starts), [True]]))
    return Tokens(terms, tokens.codes, run_offsets), np.searchsorted(run_offsets, tokens.offsets)
