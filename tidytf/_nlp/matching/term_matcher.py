"""Matching of patterns against the complete terms of a token table."""

from functools import cache, partial

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._kernels.grouping import MultiMap
from tidytf._nlp.language import Normalizer
from tidytf._nlp.matching.matcher import Matcher, Matches
from tidytf._nlp.matching.pattern_parser import (
    WILDCARD,
    Pattern,
    PatternDictionary,
    is_word_separator,
    parse_patterns,
    validate_patterns,
)
from tidytf._nlp.matching.preprocessing_detection import PreprocessingDetector
from tidytf._nlp.matching.trie import PatternTrie
from tidytf._nlp.matching.wildcard_expansion import WordFormIndex
from tidytf._nlp.segmentation import LocatedTokens, TokenBlock, locate_tokens
from tidytf._utils.typing import Array, Ints, Mask, Strings
from tidytf._utils.validation import format_names, warn_user

_SENTENCE_PATTERN = r"\S[,.;:!?]\s+\S|\s.*[.!?]$|(?:\S+\s+){8}\S"
_MAX_SENTENCE_FRACTION = 0.1  # of all terms; a phrase such as "Mr. Darcy" can contain a period


def match_term_labels(
    terms: Strings, counts: Array, dictionary: PatternDictionary, normalizer: Normalizer
) -> MultiMap:
    """Return a multimap from each of `terms` to the labels of `dictionary` that match it.

    `counts` is the frequency of each term. A pattern that matches no term raises ValueError if the
    table's preprocessing explains it, and otherwise warns.
    """
    validate_patterns("terms", dictionary.raw_patterns, normalizer)
    located = locate_tokens(terms, normalizer)
    patterns = parse_patterns(dictionary.raw_patterns, normalizer)
    form_index = WordFormIndex(normalizer.strip_elisions(located.terms))
    patterns = [p._replace(words=_strip_elisions(p.words, normalizer)) for p in patterns]
    # The tokenizer drops the final period of "U.S.". A term with no word only matches exactly.
    patterns = [
        p._replace(separators=(*p.separators[:-1], p.separators[-1].removesuffix(".")))
        for p in patterns
    ]
    term_indices, pattern_indices, is_full_match = _match_terms(patterns, located, form_index)
    has_partial_match = not is_full_match.all()
    term_indices = term_indices[is_full_match]
    pattern_indices = pattern_indices[is_full_match]
    folded_terms = normalizer.fold_strings(terms)
    folded_patterns = normalizer.fold_strings(dictionary.raw_patterns)
    exact_terms = np.flatnonzero(buffers.is_in(folded_terms, folded_patterns))
    equal_patterns = MultiMap.from_pairs(
        _find_indices(folded_patterns, folded_patterns),
        np.arange(len(folded_patterns)),
        len(folded_patterns),
    )
    source_indices, exact_patterns = equal_patterns.lookup_values(
        _find_indices(buffers.take_strings(folded_terms, exact_terms), folded_patterns)
    )
    # A term with an asterisk is a `count_matches` label, whose count already includes all matches.
    label_patterns = exact_patterns[
        buffers.match_regex(buffers.take_strings(folded_patterns, exact_patterns), r"\*")
    ]
    is_retained = ~np.isin(pattern_indices, label_patterns)
    term_indices = np.append(term_indices[is_retained], exact_terms[source_indices])
    pattern_indices = np.append(pattern_indices[is_retained], exact_patterns)

    unmatched = np.setdiff1d(np.arange(len(patterns) if len(terms) else 0), pattern_indices)
    if (has_partial_match or len(unmatched)) and buffers.match_regex(
        terms, _SENTENCE_PATTERN
    ).mean() > _MAX_SENTENCE_FRACTION:
        raise ValueError(
            "term contains whole texts, but term_trends matches complete terms. Tokenize the "
            "texts with unnest_tokens first, or use count_matches."
        )
    has_shape = cache(
        partial(_has_terms_with_shape, terms=terms, located=located, form_index=form_index)
    )
    detector = PreprocessingDetector(folded_terms, counts, normalizer)
    for index, has_matches in enumerate(~np.isin(np.arange(len(patterns)), unmatched)):
        reason = (
            None
            if index in label_patterns
            else detector.explain_undercount(patterns[index].words, has_matches=bool(has_matches))
        )
        if not has_matches and not has_shape(_get_pattern_shape(patterns[index])):
            reason = "it has other symbols or another number of words"
        elif not has_matches and _has_separate_words(patterns[index], located, form_index):
            reason = reason or "the table has each of its words as a separate term"
        if reason:
            raise ValueError(
                f"terms: this table cannot count {dictionary.raw_patterns[index].as_py()!r}, since "
                f"{reason}. Count it in the texts with count_matches."
            )
    if len(unmatched := unmatched[dictionary.label_indices[unmatched] >= 0]):
        unmatched_listing = format_names(
            buffers.take_strings(dictionary.raw_patterns, unmatched).to_pylist(), max_count=5
        )
        warn_user(f"terms: no term of this table matches {unmatched_listing}.")

    # Represent term i as the byte span [i, i + 1) to reuse the interval operations of `Matches`.
    matches = Matches(
        dictionary.label_indices[pattern_indices],
        term_indices,
        term_indices,
        term_indices,
        term_indices + 1,
    )
    matches = matches.apply_exceptions(dictionary.list_indices).merge_overlaps()
    return MultiMap.from_pairs(matches.first_word, matches.label, len(terms))


def _strip_elisions(words: tuple[str, ...], normalizer: Normalizer) -> tuple[str, ...]:
    """Strip the elided article from every word, as the tokenizer does in an n-gram."""
    if not any("'" in word for word in words):
        return words
    return tuple(normalizer.strip_elisions(buffers.from_python(words)).to_pylist())


def _find_indices(strings: Strings, value_set: Strings) -> Ints:
    indices: Ints = pc.index_in(strings, value_set).to_numpy()
    return indices


def _match_terms(
    patterns: list[Pattern], located: LocatedTokens, form_index: WordFormIndex
) -> tuple[Ints, Ints, Mask]:
    """Return `(term_indices, pattern_indices, is_full_match)` for all matches within terms."""
    matcher = Matcher(PatternTrie.from_patterns(patterns), located, form_index, is_lowercased=True)

    def match_block(block: TokenBlock) -> tuple[Ints, Ints, Mask]:
        matches = matcher.find_matches(block)
        term_indices = block.get_text_indices(matches.first_word)
        starts, ends = block.text_starts[term_indices], block.text_starts[term_indices + 1] - 1
        return (
            block.first_row + term_indices,
            matches.label,
            (matches.starts == starts) & (matches.ends == ends),
        )

    term_indices, pattern_indices, is_full_match = map(
        np.concatenate, zip(*located.map_blocks(match_block), strict=True)
    )
    return term_indices, pattern_indices, is_full_match


def _get_pattern_shape(pattern: Pattern) -> Pattern:
    """Return `pattern` with each word replaced by a wildcard."""
    inner = [
        " " if is_word_separator(separator) or not separator else separator
        for separator in pattern.separators[1:-1]
    ]
    separators = (pattern.separators[0], *inner, pattern.separators[-1]) if pattern.words else ("",)
    return Pattern((WILDCARD,) * len(pattern.words), separators)


def _has_terms_with_shape(
    shape: Pattern, terms: Strings, located: LocatedTokens, form_index: WordFormIndex
) -> bool:
    """Return whether any term matches `shape`, in which case a count of 0 is meaningful."""
    if not shape.words:
        return not located.to_tokens().lengths.all()
    return bool(_match_terms([shape], located, form_index)[2].any())


def _has_separate_words(
    pattern: Pattern, located: LocatedTokens, form_index: WordFormIndex
) -> bool:
    """Return whether each word of a phrase is a term, so that the texts may have the phrase."""
    if len(pattern.words) < 2:
        return False
    unigrams = [Pattern((word,), ("", "")) for word in pattern.words]
    _, word_indices, is_full_match = _match_terms(unigrams, located, form_index)
    return len(np.unique(word_indices[is_full_match])) == len(unigrams)
