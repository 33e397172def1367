"""Detection of stemming, lemmatization, accent stripping and stop word removal in a term table.

The table does not record its preprocessing, so it is inferred from the terms.
"""

import fnmatch
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language import (
    Normalizer,
    WordReducer,
    build_lemmatizer,
    build_stemmer,
    get_default_stopwords,
    load_tidytext_stopwords,
    normalize_word_list,
)
from tidytf._nlp.matching.acronyms import get_common_words, is_dotted_acronym
from tidytf._nlp.matching.pattern_parser import split_at_wildcards
from tidytf._utils.typing import Array, Strings

_SAMPLE_SIZE = 300  # the most frequent terms, since rare terms are mostly names
# The third item is the minimum fraction of terms that the reducer leaves unchanged in its output.
# In unreduced English, the fraction is 3/4 for stems and 5/6 for lemmas.
_REDUCTIONS = (("stems", build_stemmer, 0.88), ("lemmas", build_lemmatizer, 0.93))
_MAX_STOPWORD_FRACTION = 0.05  # of all tokens; in prose it is nearly 0.5
_MIN_TOKEN_COUNT = 1000  # a smaller table may lack stop words or suffixes by chance
_SUFFIXES = ["", *"a e o y al ed en er es ing ion nt te tion ung".split()]


@dataclass(frozen=True)
class PreprocessingDetector:
    """Infers the preprocessing of a table from its distinct lowercase terms and their counts."""

    terms: Strings
    counts: Array
    normalizer: Normalizer

    def explain_undercount(self, words: tuple[str, ...], *, has_matches: bool) -> str | None:
        """Return why the table undercounts the pattern with these `words`, or None.

        `has_matches` is whether the pattern matches any term of the table.
        """
        for word in words:
            undotted = word.replace(".", "")
            is_ambiguous = is_dotted_acronym(word) and undotted in self._words
            if is_ambiguous and undotted not in get_common_words(self.normalizer.language_code):
                return f"{undotted!r} may be another word (that pattern counts both spellings)"
            prefix, *other_literals = split_at_wildcards(word)
            # A wildcard can match a few residual terms, which masks the removal of the rest.
            if has_matches and not (
                prefix and other_literals and self.counts.sum() >= _MIN_TOKEN_COUNT
            ):
                continue
            if any(fnmatch.filter(stopwords, word) for stopwords in self._removed_stopword_lists):
                return "the table has lost its stop words"
            if self._has_stripped_accents(prefix):
                return "the table has lost its accents"
            if word not in self._words and (
                reason := self._detect_reduction(prefix, has_wildcard=bool(other_literals))
            ):
                return reason
        return None

    def _has_stripped_accents(self, word: str) -> bool:
        accent_stripper = replace(self.normalizer, strip_accents=True)
        unaccented = accent_stripper.fold_text(word)
        return (
            unaccented != word
            and any(term.startswith(unaccented) for term in self._words)
            and accent_stripper.fold_strings(self.terms).equals(self.terms)
        )

    def _detect_reduction(self, word: str, has_wildcard: bool) -> str | None:
        """Return a reason if the table has a stem or lemma in place of `word`, otherwise None."""
        # "educat*" is longer than the stem of "education". Lemmas are skipped for wildcards: they
        # are slow to load and rarely shorter than the prefix.
        candidates = [word + suffix for suffix in _SUFFIXES] if has_wildcard else [word]
        for form_type, reducer, min_fraction in _REDUCTIONS[: 1 if has_wildcard else None]:
            with suppress(ValueError, ImportError):  # the reducer is unavailable, so was not used
                reduce = reducer(self.normalizer)
                forms = [
                    form
                    for form in map(self.normalizer.fold_text, reduce(candidates))
                    if form in self._words
                ]
                forms = [form for form in forms if not (has_wildcard and form.startswith(word))]
                if forms and self._compute_unchanged_fraction(reduce) >= min_fraction:
                    return f"the table holds {form_type}, such as {forms[0]!r}"
        return None

    def _compute_unchanged_fraction(self, reduce: WordReducer) -> float:
        """Return the fraction of the most frequent terms that `reduce` leaves unchanged."""
        top_terms = buffers.take_strings(
            self.terms, np.argsort(-self.counts, kind="stable")[:_SAMPLE_SIZE]
        )
        sample = [term for term in top_terms.to_pylist() if term.isalpha()]
        return sum(a == b.lower() for a, b in zip(sample, reduce(sample), strict=True)) / max(
            len(sample), 1
        )

    @cached_property
    def _words(self) -> set[str]:
        return set(pc.split_pattern(self.terms, " ").flatten().unique().to_pylist())

    @cached_property
    def _removed_stopword_lists(self) -> list[set[str]]:
        """The stop word lists (default and tidytext) whose words start almost no token."""
        stopword_lists = []
        with suppress(ValueError):
            stopword_lists.append(get_default_stopwords(self.normalizer.language_code))
        if self.normalizer.language_code == "en":
            stopword_lists.append(load_tidytext_stopwords())
        first_words = pc.list_element(pc.split_pattern(self.terms, " "), 0)
        normalized_lists = [
            normalize_word_list(stopwords, self.normalizer) for stopwords in stopword_lists
        ]
        max_count = _MAX_STOPWORD_FRACTION * self.counts.sum()
        return [
            {*stopwords.to_pylist()}
            for stopwords in normalized_lists
            if self.counts[buffers.is_in(first_words, stopwords)].sum() < max_count
        ]
