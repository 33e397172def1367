"""Token ids of a complete corpus, for the verbs that compare texts."""

import pyarrow as pa

from tidytf._arrow import buffers, sorting
from tidytf._nlp.language import Normalizer
from tidytf._nlp.segmentation import LocatedTokens, locate_tokens
from tidytf._utils import parallel
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Ints

WORD_BUDGET = MemoryBudget("words", 24, "Use fewer texts at a time, or a smaller min_words.")


def compute_token_ids(
    texts: pa.ChunkedArray, normalizer: Normalizer
) -> tuple[LocatedTokens, Ints, Ints]:
    """Return `(located, term_ids, offsets)`: the tokens, their ids, and every text's offset.

    An id is the rank of the term in the sorted vocabulary, so the row order does not affect it.
    """
    located = locate_tokens(buffers.fill_nulls(buffers.combine_chunks(texts), ""), normalizer)
    tokens = located.to_tokens()
    WORD_BUDGET.check_row_count(len(tokens.codes))
    ranks, _ = sorting.to_vocabulary(located.normalizer.strip_elisions(located.terms))
    return located, parallel.gather_values(ranks, tokens.codes), tokens.offsets
