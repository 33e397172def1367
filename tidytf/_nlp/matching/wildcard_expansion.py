"""Expansion of pattern words, which may have wildcards, to the terms of a vocabulary."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, sorting
from tidytf._kernels.grouping import Codes, MultiMap, concat_ranges, count_pairs
from tidytf._nlp.language import ELIDED_ARTICLES, strip_articles
from tidytf._nlp.matching.pattern_parser import ONE_LETTER, WILDCARD, split_at_wildcards
from tidytf._utils.typing import Ints, Spans, Strings

ARTICLE, POSSESSIVE = 1, 2  # bit flags for the affixes that a term may have
_MAX_PREFILTER_WORDS = 20  # up to this count, a regex prefilter is faster than sorting all terms
_MAX_CODE_POINT = "\U0010ffff"


class WordFormIndex:
    """A sorted index of terms for prefix and suffix search.

    Each term is also indexed without underscores, an elided article and 's. If `query_words` is
    short, terms that contain the longest literal of none of them are omitted. `aliases` has an
    alternative form for each term.
    """

    def __init__(
        self, terms: Strings, query_words: Sequence[str] = (), aliases: Strings | None = None
    ) -> None:
        self._term_count = len(terms)
        term_indices = np.arange(len(terms))
        if aliases is not None:
            has_alias = buffers.to_mask(pc.not_equal(terms, aliases))
            term_indices = np.append(term_indices, term_indices[has_alias])
            terms = pa.concat_arrays([terms, aliases.filter(has_alias)])
        terms = normalize_sigma(terms)
        if 0 < len(query_words) <= _MAX_PREFILTER_WORDS:
            literals = buffers.from_python(
                [max(split_at_wildcards(word), key=len) for word in query_words]
            )
            prefilter = "|".join(map(buffers.escape_regex, normalize_sigma(literals).to_pylist()))
            candidates = np.flatnonzero(buffers.match_regex(terms, prefilter))
            terms, term_indices = buffers.take_strings(terms, candidates), term_indices[candidates]
        data, offsets = buffers.to_bytes(terms)
        affixed_indices = np.flatnonzero(
            buffers.has_masked_byte(offsets, (data == ord("'")) | (data == ord("_")))
        )
        trimmed = pc.utf8_trim(buffers.take_strings(terms, affixed_indices), "_")
        forms = [trimmed, strip_articles(trimmed, "|".join(ELIDED_ARTICLES.values()))]
        forms += [pc.replace_substring_regex(form, "_*'[sS]$", "") for form in forms]
        self._term_indices = np.concatenate(
            [term_indices, np.tile(term_indices[affixed_indices], len(forms))]
        )
        self._affix_flags = np.append(
            np.zeros_like(term_indices), np.arange(len(forms)).repeat(len(affixed_indices))
        )
        ranks, self._vocabulary = sorting.to_vocabulary(pa.concat_arrays([terms, *forms]))
        self._forms_by_rank = MultiMap.from_pairs(
            ranks, np.arange(len(ranks)), len(self._vocabulary)
        )

    def list_forms(self) -> tuple[Strings, Ints, Ints]:
        """Return each indexed form, its term's index, and the flags of its removed affixes."""
        ranks, indices = self._forms_by_rank.lookup_values(np.arange(len(self._vocabulary)))
        forms = buffers.take_strings(self._vocabulary, ranks)
        return forms, self._term_indices[indices], self._affix_flags[indices]

    def match_words(
        self, words: list[str], affix_flags: Ints | int = ARTICLE | POSSESSIVE
    ) -> MultiMap:
        """Return a multimap from each term to the indices of the `words` that match it.

        `affix_flags` has the affixes that a matching term may have, per word or for all words.
        """
        words = normalize_sigma(buffers.from_python(words)).to_pylist()
        prefixes = [split_at_wildcards(word)[0] for word in words]
        upper_bounds = [
            word + "\0" if word == prefix else prefix + _MAX_CODE_POINT
            for word, prefix in zip(words, prefixes, strict=True)
        ]
        starts, stops = _find_ranges(self._vocabulary, prefixes, upper_bounds)
        inner_wildcard_indices = [
            i for i, word in enumerate(words) if word.rstrip(WILDCARD) != prefixes[i]
        ]
        inner_matches = [
            self._match_inner_wildcards(
                words[i], np.arange(starts[i], stops[i]) if prefixes[i] else None
            )
            for i in inner_wildcard_indices
        ]
        stops[inner_wildcard_indices] = starts[inner_wildcard_indices]

        word = np.arange(len(words)).repeat(stops - starts)
        word = np.append(
            word, np.array(inner_wildcard_indices, np.int64).repeat([*map(len, inner_matches)])
        )
        source_indices, form_indices = self._forms_by_rank.lookup_values(
            np.concatenate([concat_ranges(starts, stops - starts), *inner_matches])
        )
        word = word[source_indices]
        is_allowed = (
            self._affix_flags[form_indices] & ~np.broadcast_to(affix_flags, len(words))[word] == 0
        )
        # Deduplicate, since two forms of one term can match the same word.
        pairs, _ = count_pairs(
            Codes(self._term_indices[form_indices[is_allowed]], self._term_count),
            Codes(word[is_allowed], len(words)),
        )
        return MultiMap.from_pairs(pairs.first, pairs.second.astype(np.int64), self._term_count)

    def _match_inner_wildcards(self, word: str, candidates: Ints | None) -> Ints:
        """Return the vocabulary indices that match `word`, which has a non-trailing wildcard.

        `candidates` restricts the search. If it is None, the suffix index is used where possible.
        """
        literals = split_at_wildcards(word)
        if candidates is None and literals[-1]:
            order, reversed_forms = self._suffix_index
            reversed_suffix = literals[-1][::-1]
            (start,), (stop,) = _find_ranges(
                reversed_forms, [reversed_suffix], [reversed_suffix + _MAX_CODE_POINT]
            )
            candidates = order[start:stop]
        elif candidates is None:
            candidates = np.arange(len(self._vocabulary))
        wildcards = {WILDCARD: ".*", ONE_LETTER: r"\pL\pM*"}
        pattern = f"(?s)^{''.join(wildcards.get(c) or buffers.escape_regex(c) for c in word)}$"
        matching_indices: Ints = candidates[
            buffers.match_regex(buffers.take_strings(self._vocabulary, candidates), pattern)
        ]
        return matching_indices

    @cached_property
    def _suffix_index(self) -> tuple[Ints, Strings]:
        """The vocabulary indices in suffix order, and the reversed forms in that order."""
        ranks, reversed_forms = sorting.to_vocabulary(pc.utf8_reverse(self._vocabulary))
        return np.argsort(ranks), reversed_forms


def _find_ranges(vocabulary: Strings, lower_bounds: list[str], upper_bounds: list[str]) -> Spans:
    """Return the index range in the sorted `vocabulary` for each pair of bounds."""
    indices = sorting.search_sorted(vocabulary, buffers.from_python(lower_bounds + upper_bounds))
    return indices[: len(lower_bounds)], indices[len(lower_bounds) :]


def normalize_sigma(words: Strings) -> Strings:
    """Replace final sigma with medial sigma, since a wildcard may or may not extend the word."""
    data, offsets = buffers.to_bytes(words)
    is_final = (data[:-1] == 0xCF) & (data[1:] == 0x82)
    if not is_final.any():
        return words
    data = data.copy()
    data[1:] += is_final  # medial sigma is the next code point
    return buffers.from_bytes(data, offsets)
