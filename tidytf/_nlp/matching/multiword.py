"""Tokenization that preserves multi-word expressions as single tokens."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._nlp.language import Normalizer
from tidytf._nlp.matching.matcher import Matcher
from tidytf._nlp.matching.pattern_parser import (
    Patterns,
    has_labels,
    parse_patterns,
    read_dictionary,
    split_at_wildcards,
)
from tidytf._nlp.matching.trie import PatternTrie
from tidytf._nlp.segmentation import (
    HYPHEN,
    SPACE,
    SPACE_OR_HYPHEN,
    TokenBlock,
    Tokens,
    locate_tokens,
)
from tidytf._utils.typing import Ints, Mask, Strings


class KeepMatches(NamedTuple):
    """The matches of `keep`: each has a code into `terms`, a row, and a byte span in the batch."""

    terms: Strings
    codes: Ints
    rows: Ints
    starts: Ints
    ends: Ints


def find_keep_matches(texts: Strings, normalizer: Normalizer, keep: Patterns) -> KeepMatches:
    """Return the non-overlapping matches of `keep`, in order.

    A match's term is its label or pattern, or its own words if an unlabeled pattern has a wildcard.
    """
    lowercaser = replace(normalizer, to_lower=True, normalize=True)
    dictionary, located = read_dictionary("keep", keep), locate_tokens(texts, lowercaser)
    matcher = Matcher(PatternTrie.from_dictionary(dictionary, "keep", lowercaser), located)
    data, offsets = buffers.to_bytes(texts)

    def find_spans(block: TokenBlock) -> tuple[Ints, Ints, Ints, Ints]:
        matches = matcher.find_matches(block).drop_overlaps()
        text_indices = block.get_text_indices(matches.first_word)
        shifts = offsets[block.first_row + text_indices] - block.text_starts[text_indices]
        return (
            matches.label,
            block.first_row + text_indices,
            matches.starts + shifts,
            matches.ends + shifts,
        )

    labels, rows, starts, ends = map(
        np.concatenate, zip(*located.map_blocks(find_spans), strict=True)
    )
    terms = dictionary.labels
    if not has_labels(keep) and (is_wildcard := _mark_wildcards(terms, lowercaser)[labels]).any():
        matched_texts = _normalize_matches(
            buffers.from_spans(data, starts[is_wildcard], ends[is_wildcard]),
            buffers.match_regex(terms, HYPHEN)[labels[is_wildcard]],
            normalizer,
        )
        codes, distinct = interning.intern_strings(matched_texts)
        labels = labels.astype(np.int64)
        labels[is_wildcard] = len(terms) + codes
        terms = pa.concat_arrays([terms, distinct])
    return KeepMatches(terms, labels, rows, starts, ends)


def _mark_wildcards(patterns: Strings, normalizer: Normalizer) -> Mask:
    """Return whether each pattern has a wildcard. Those of "f**k" and "why?" are literal."""
    has_wildcard = buffers.match_regex(patterns, r"[*?]")
    has_wildcard[has_wildcard.copy()] = [
        any(len(split_at_wildcards(word)) > 1 for word in pattern.words)
        for pattern in parse_patterns(patterns.filter(has_wildcard), normalizer)
    ]
    return has_wildcard


def _normalize_matches(matches: Strings, keeps_hyphens: Mask, normalizer: Normalizer) -> Strings:
    """Fold `matches`, and separate their words by a space, or a hyphen where `keeps_hyphens`."""
    matches = normalizer.strip_elisions(normalizer.fold_strings(matches))
    hyphenated = pc.replace_substring_regex(matches, f"{HYPHEN}{SPACE}|{HYPHEN}", "-")
    return pc.if_else(
        keeps_hyphens,
        pc.replace_substring_regex(hyphenated, SPACE, " "),
        pc.replace_substring_regex(matches, SPACE_OR_HYPHEN, " "),
    )


def tokenize_with_phrases(
    texts: Strings, normalizer: Normalizer, keep: Patterns, tokenize: Callable[[Strings], Tokens]
) -> Tokens:
    """Tokenize `texts`, emitting the term of each match of `keep` as a single token.

    `tokenize` is applied to the segments between the matches.
    """
    terms, codes, rows, starts, ends = find_keep_matches(texts, normalizer, keep)
    data, offsets = buffers.to_bytes(texts)
    # Each match adds two segments to its text: the match, then the text after it.
    segments = buffers.from_bytes(data, np.sort(np.concatenate([offsets, starts, ends])))
    order = np.arange(len(segments))
    order[rows + 2 * np.arange(len(rows)) + 1] = len(segments) + codes
    segment_tokens = Tokens.concatenate([tokenize(segments), Tokens.from_single_tokens(terms)])
    text_boundaries = np.arange(len(offsets))
    return segment_tokens.take_texts(order).merge_texts(
        text_boundaries + 2 * np.searchsorted(rows, text_boundaries)
    )
