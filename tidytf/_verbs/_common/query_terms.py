"""Conversion of search queries to index terms."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers, sorting
from tidytf._kernels.grouping import count_per_row, get_row_indices, repeat_per_row
from tidytf._nlp.language import (
    Normalizer,
    build_stemmer,
    get_default_stopwords,
    has_stemmer,
    has_stopwords,
)
from tidytf._nlp.segmentation import Tokens
from tidytf._nlp.tokenizers import Token, Tokenizer
from tidytf._utils.typing import Array, Ints, Mask, Strings

_STEM_COMPATIBLE_OPTIONS = {
    "format",
    "to_lower",
    "normalize",
    "strip_accents",
    "strip_url",
    "language",
    "stopwords",
}

type AccentVariants = Mapping[str, Mapping[int, str]]
"""From a word or stem without accents to the index terms of its accented forms, with each form."""


class QueryTerms(NamedTuple):
    """The query terms that are in the index, as parallel arrays in query order."""

    query: Ints
    term: Ints
    word: Array
    """The display form of every term."""

    def take(self, indices: Ints | Mask) -> QueryTerms:
        """Return the entries selected by an index array or mask."""
        return QueryTerms(*(values[indices] for values in self))

    def merge_terms(self, extra: QueryTerms) -> QueryTerms:
        """Append to every query the unique terms of `extra` that it does not contain."""
        merged = QueryTerms(*map(np.concatenate, zip(self, extra, strict=True)))
        merged = merged.take(
            merged._is_first_occurrence() | (np.arange(len(merged.term)) < len(self.term))
        )
        return merged.take(np.argsort(merged.query, kind="stable"))

    def drop_duplicates(self) -> QueryTerms:
        """Return the first occurrence of every (query, term) pair."""
        return self.take(self._is_first_occurrence())

    def _is_first_occurrence(self) -> Mask:
        keys = self.query * (np.int64(self.term.max(initial=0)) + 1) + self.term
        is_first = np.zeros(len(keys), bool)
        is_first[np.unique(keys, return_index=True)[1]] = True
        return is_first


def choose_default_token(options: dict[str, Any]) -> Token:
    """Return "word_stems", or "words" if there is no stemmer or an option precludes stemming."""
    normalizer = Normalizer(options.get("to_lower", True), language=options.get("language", "en"))
    can_stem = (
        has_stemmer(normalizer) and normalizer.to_lower and {*options} <= _STEM_COMPATIBLE_OPTIONS
    )
    return "word_stems" if can_stem else "words"


def remove_accents(words: Strings) -> Strings:
    """Return the words without the marks on Latin and Greek letters."""
    return Normalizer(to_lower=False, normalize=False, strip_accents=True).fold_strings(words)


def has_accents(words: Strings) -> Mask:
    """Return whether each word has a mark on a Latin or Greek letter."""
    return buffers.to_mask(pc.not_equal(words, remove_accents(words)))


def build_accent_variants(words: Strings, stems: Strings, vocabulary: Strings) -> AccentVariants:
    """Index accented `words` by their unaccented form, and by that of their `stems`."""
    variants: dict[str, dict[int, str]] = {}
    terms, forms = sorting.find_indices(vocabulary, stems).tolist(), words.to_pylist()
    for keys in (words, stems):
        for key, term, form in zip(remove_accents(keys).to_pylist(), terms, forms, strict=True):
            if term >= 0:
                variants.setdefault(key, {}).setdefault(term, form)
    return variants


def create_word_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    """Return the tokenizer of the words that the default `tokenizer` stems."""
    normalizer = replace(tokenizer.normalizer, strip_accents=False)  # the stemmer needs the accents
    return Tokenizer("words", **asdict(normalizer), **tokenizer.options)


def stem_words(words: Strings, tokenizer: Tokenizer) -> Strings:
    """Return the term of each word in the default `tokenizer`."""
    if tokenizer.spec.needs_stopwords_option:
        words = buffers.from_python(build_stemmer(tokenizer.normalizer)(words.to_pylist()))
    return tokenizer.normalizer.lower_strings(words)


def extract_token_terms(
    queries: Strings, tokenizer: Tokenizer, vocabulary: Strings, variants: AccentVariants
) -> QueryTerms:
    """Return the index terms of all tokens in `queries`."""
    tokens = tokenizer.tokenize_texts(queries)
    is_scored = np.ones(len(tokens.codes), bool)
    return _find_index_terms(tokens, tokens.strings, is_scored, vocabulary, variants)


def extract_word_terms(
    queries: Strings,
    tokenizer: Tokenizer,
    vocabulary: Strings,
    variants: AccentVariants,
    has_operator_terms: Mask | None,
) -> QueryTerms:
    """Split `queries` into words, and return their index terms under the default `tokenizer`.

    Stop words are removed from a query that has a non-stop word, or for which `has_operator_terms`
    is True. If `has_operator_terms` is None, no stop words are removed.
    """
    word_tokenizer = create_word_tokenizer(tokenizer)
    tokens = word_tokenizer.tokenize_texts(queries)
    is_scored = np.ones(len(tokens.codes), bool)
    if has_operator_terms is not None:
        stopwords = _load_stopwords(word_tokenizer.normalizer)
        is_stopword = np.array(
            [word.lower() in stopwords for word in tokens.strings.to_pylist()], bool
        )
        has_content = has_operator_terms | (
            count_per_row(~is_stopword[tokens.codes], tokens.offsets) > 0
        )
        is_scored = ~(is_stopword[tokens.codes] & repeat_per_row(has_content, tokens.offsets))
    stems = stem_words(tokens.strings, tokenizer)
    return _find_index_terms(tokens, stems, is_scored, vocabulary, variants)


def _find_index_terms(
    tokens: Tokens, stems: Strings, is_scored: Mask, vocabulary: Strings, variants: AccentVariants
) -> QueryTerms:
    """Return the index terms of the scored tokens, and then those of their accented forms."""
    queries, codes = get_row_indices(tokens.offsets)[is_scored], tokens.codes[is_scored]
    terms = sorting.find_indices(vocabulary, stems)[codes]
    words = tokens.strings.to_numpy(zero_copy_only=False)[codes]
    query_terms = QueryTerms(queries, terms, words).take(terms >= 0)
    if not variants:
        return query_terms
    keys = zip(queries.tolist(), words, buffers.take_strings(stems, codes).to_pylist(), strict=True)
    accented = [
        (query, term, form)
        for query, word, stem in keys
        for key in (word, stem)
        for term, form in variants.get(key, {}).items()
    ]
    if not accented:
        return query_terms
    query_indices, term_indices, forms = zip(*accented, strict=True)
    return query_terms.merge_terms(
        QueryTerms(np.array(query_indices), np.array(term_indices), np.array(forms, object))
    )


@cache
def _load_stopwords(normalizer: Normalizer) -> frozenset[str]:
    if not has_stopwords(normalizer.language_code):
        return frozenset()
    return frozenset(
        normalizer.fold_strings(get_default_stopwords(normalizer.language_code)).to_pylist()
    )
