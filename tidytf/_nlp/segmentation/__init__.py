"""Word segmentation, and the arrays that store tokens."""

from tidytf._nlp.segmentation import code_points, icu, scanner
from tidytf._nlp.segmentation.pretokenize import (
    split_long_texts,
    to_partly_lowered_lines,
    tokenize_pre_tokens,
)
from tidytf._nlp.segmentation.token_spans import (
    BLANK,
    HYPHEN,
    SPACE,
    SPACE_OR_HYPHEN,
    LocatedTokens,
    TokenBlock,
    find_raw_words,
    locate_in_batches,
    locate_tokens,
    locate_without_codes,
    merge_spans,
)
from tidytf._nlp.segmentation.tokens import (
    Tokens,
    tokenize_in_blocks,
    tokenize_per_text,
    tokenize_where,
)
from tidytf._nlp.segmentation.url_removal import remove_urls, tokenize_between_urls
from tidytf._nlp.segmentation.whitespace import (
    WHITESPACE,
    normalize_whitespace,
    tokenize_between_spaces,
)
from tidytf._nlp.segmentation.word_runs import find_word_runs
