"""Sentiment lexicons, compiled for matching."""

from functools import lru_cache
from itertools import compress
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._datasets.sentiments import get_sentiments
from tidytf._kernels.grouping import Codes
from tidytf._nlp.language import Normalizer
from tidytf._nlp.matching import PatternTrie, parse_patterns
from tidytf._pandas import columns
from tidytf._pandas.validation import check_frame
from tidytf._utils.typing import Array, Strings
from tidytf._utils.validation import resolve_choice

LexiconName = Literal["bing", "afinn", "vader"]

# As in "sh*t". Only a trailing asterisk is a wildcard; otherwise this would match "shirt".
_CENSORED_PATTERN = r"\*."
_WORD_PATTERN = r"^(?:\pL|\pN.*\pL)(?:.*[\pL\pN+])?$"  # excludes emoticons and numeric slang


class Lexicon(NamedTuple):
    """Unique entries and their sentiment values: words first, then emoji and emoticons."""

    entries: Strings
    values: Array
    words: PatternTrie
    symbols: list[str]
    normalizer: Normalizer
    is_bundled: bool


def read_lexicon(
    lexicon: LexiconName | pd.DataFrame, normalizer: Normalizer, ignored: tuple[str, ...]
) -> Lexicon:
    """Compile a bundled lexicon (by name) or a DataFrame, excluding the `ignored` words."""
    if isinstance(lexicon, str):
        resolve_choice("lexicon", lexicon, dict.fromkeys(get_args(LexiconName)))
        return _load_bundled_lexicon(lexicon, normalizer, ignored)
    check_frame("lexicon", lexicon, "unnest_sentiments")
    return _compile_lexicon(lexicon, normalizer, ignored, is_bundled=False)


@lru_cache(4)  # compilation dominates the run time for small inputs
def _load_bundled_lexicon(
    name: LexiconName, normalizer: Normalizer, ignored: tuple[str, ...]
) -> Lexicon:
    return _compile_lexicon(get_sentiments(name), normalizer, ignored, is_bundled=True)


def _compile_lexicon(
    table: pd.DataFrame, normalizer: Normalizer, ignored: tuple[str, ...], *, is_bundled: bool
) -> Lexicon:
    """Normalize the entries of `table`, average duplicates' values, and build the word trie."""
    raw = columns.to_strings(columns.get_column(table, "word", "lexicon"), "lexicon")
    raw = pc.utf8_trim_whitespace(buffers.combine_chunks(raw).fill_null(""))
    codes, entries = interning.intern_strings(normalizer.fold_strings(raw))
    row_values, entry_codes = _read_sentiment_values(table), Codes(codes, len(entries))
    # Bing lists three words as both positive and negative.
    means = entry_codes.sum_by_code(row_values) / entry_codes.sum_by_code()
    values = means.astype(row_values.dtype) if (means % 1 == 0).all() else means

    patterns = parse_patterns(entries, normalizer)
    is_symbol = buffers.match_regex(entries, r"^[^\pL\pN]+$")
    is_word = np.array([bool(pattern.words) for pattern in patterns], bool) & ~is_symbol
    is_word &= ~buffers.match_regex(entries, _CENSORED_PATTERN)
    is_selected = (is_word | is_symbol) & ((means != 0) | (entry_codes.sum_by_code() == 1))
    if is_bundled:
        is_selected &= buffers.match_regex(entries, _WORD_PATTERN)
    elif not is_selected.any():
        raise ValueError("lexicon has no word that a text could match.")
    is_selected &= ~buffers.is_in(entries, normalizer.fold_strings(buffers.from_python(ignored)))
    words, symbols = is_selected & is_word, is_selected & is_symbol
    order = np.append(np.flatnonzero(words), np.flatnonzero(symbols))
    trie = PatternTrie(list(compress(patterns, words)), np.arange(words.sum()))
    return Lexicon(
        buffers.take_strings(entries, order),
        values[order],
        trie,
        entries.filter(symbols).to_pylist(),
        normalizer,
        is_bundled,
    )


def _read_sentiment_values(table: pd.DataFrame) -> Array:
    """Return the `value` column, or else `sentiment` mapped to +1 and -1."""
    if "value" in table or "sentiment" not in table:
        return columns.to_finite_numbers(
            columns.get_column(table, "value", "lexicon"), "lexicon", signed=True
        )
    signs = table["sentiment"].astype(object).map({"positive": 1, "negative": -1})
    if signs.hasnans:
        raise ValueError(
            f"lexicon has the sentiment {table['sentiment'][signs.isna()].iloc[0]!r}, which has no "
            "sign. Keep the positive and negative rows, or count the rest with count_matches."
        )
    return signs.to_numpy(np.int64)
