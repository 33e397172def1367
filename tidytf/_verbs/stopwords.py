"""`remove_stopwords`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tidytf._arrow import buffers, dictionary_encoding
from tidytf._nlp.language import (
    Normalizer,
    build_stemmer,
    compile_word_list,
    get_default_stopwords,
    has_wildcard,
    normalize_word_list,
    read_word_list,
)
from tidytf._pandas import columns as frame_columns
from tidytf._pandas import construction
from tidytf._utils import parallel
from tidytf._utils.typing import Ints, Labels, Mask, Strings
from tidytf._utils.validation import RowError, check_flags

_MAX_NGRAM_WORDS = 20  # a longer term is treated as an untokenized text, not an n-gram


def remove_stopwords(
    frame: pd.DataFrame,
    columns: Labels,
    words: Iterable[str] | pd.DataFrame | Any | None = None,
    *,
    keep: Iterable[str] | None = None,
    stems: bool = False,
    strip_accents: bool = False,
    language: str = "en",
) -> pd.DataFrame:
    """Drop the rows of stop words, ignoring case and apostrophe variants.

    An n-gram is dropped if its first or last word is a stop word, so "cost of living" is retained.
    To retain a phrase such as "the times", pass it in `keep`.

    Parameters
    ----------
    frame : DataFrame
    columns : label or list
        The columns of words or n-grams. A row is dropped if any of them has a stop word.
    words : list, Series or DataFrame, optional
        The stop words, or a table with a `word` column. A `*` is any part of a word. By default the
        language's list from `get_stopwords`, with some corrections.
    keep : list, optional
        Words to exclude from the list, or complete terms to retain. A `*` is any part of a word.
    stems : bool
        The column holds stems, so stem the list too.
    strip_accents : bool
        Drop the marks on Latin and Greek letters, so that "état" and "etat" are one word.
    language : str
        An ISO 639-1 code, such as "fr", or Snowball's name, such as "french".

    Returns
    -------
    DataFrame
        The other rows, with their index.

    See Also
    --------
    get_stopwords : The lists.
    anti_join : Matches exactly, as in R.

    Examples
    --------
    >>> terms = pd.DataFrame({"term": ["The", "cost of", "late train"]})
    >>> terms.tidytf.remove_stopwords("term")
             term
    2  late train
    """
    check_flags(stems=stems)
    normalizer = Normalizer(language=language, strip_accents=strip_accents)

    def stem_entries(entries: Strings) -> Strings:
        return buffers.from_python(build_stemmer(normalizer)(entries.to_pylist()))

    def compile_entries(entries: Strings) -> Callable[[Strings], Mask]:
        if stems:  # the stemmer needs the accents
            entries = normalize_word_list(entries, Normalizer(language=language))
            entries = buffers.transform_where(entries, ~has_wildcard(entries), stem_entries)
        return compile_word_list(entries, normalizer)

    match_exceptions = compile_entries(read_word_list("keep", () if keep is None else keep))
    match_word_list = compile_entries(
        get_default_stopwords(normalizer.language_code)
        if words is None
        else read_word_list("words", words)
    )

    def match_stopwords(tokens: Strings) -> Mask:
        return match_word_list(tokens) & ~match_exceptions(tokens)

    def match_terms(terms: Strings) -> Mask:
        terms = normalizer.fold_strings(terms)
        is_match = match_word_list(terms) | match_stopwords(normalizer.strip_elisions(terms))
        data, offsets = buffers.to_bytes(terms)
        if (is_ngram := buffers.has_masked_byte(offsets, data == ord(" "))).any():
            is_match[is_ngram] |= _match_edge_words(terms.filter(is_ngram), match_stopwords)
        return is_match & ~match_exceptions(terms)

    is_retained = np.ones(len(frame), bool)
    for column in frame_columns.require_columns(frame, columns, "columns"):
        codes, terms = dictionary_encoding.factorize(frame_columns.to_strings(column, "columns"))
        terms = terms.fill_null("")
        _reject_untokenized_texts(column, codes, terms)
        block_masks = parallel.map_blocks(match_terms, buffers.split_texts(terms))
        is_retained &= parallel.gather_values(~np.concatenate(block_masks), codes)
    return construction.filter_rows(frame, is_retained)


def _reject_untokenized_texts(column: pd.Series, codes: Ints, terms: Strings) -> None:
    """Raise an error if a term in `column` has more than `_MAX_NGRAM_WORDS` words.

    Most texts start or end with a stop word, so their rows would be dropped.
    """
    long_indices = np.flatnonzero(buffers.get_byte_lengths(terms) > 2 * _MAX_NGRAM_WORDS)
    if len(long_indices) == 0:
        return
    is_text = np.zeros(len(terms), bool)
    long_text_pattern = rf"^\s*(?:\S+\s+){{{_MAX_NGRAM_WORDS}}}\S"
    is_text[long_indices] = buffers.match_regex(
        buffers.take_strings(terms, long_indices), long_text_pattern
    )
    if (rows := np.flatnonzero(is_text[codes])).size:
        with frame_columns.locate_row_errors(column, "columns"):
            raise RowError(
                int(rows[0]),
                f"this is a whole text, of over {_MAX_NGRAM_WORDS} words, and remove_stopwords "
                "drops whole rows. Split it into words with unnest_tokens first.",
            )


def _match_edge_words(terms: Strings, match_words: Callable[[Strings], Mask]) -> Mask:
    """Return whether `match_words` is true for the first or the last word of each term."""
    words = pc.split_pattern(pc.utf8_trim(terms, " "), " ")
    offsets, is_stopword = words.offsets.to_numpy(), match_words(words.flatten())
    is_match: Mask = is_stopword[offsets[:-1]] | is_stopword[offsets[1:] - 1]
    return is_match
