"""Vectorized multi-pattern matching on the term codes of a block.

All start positions traverse the pattern trie in parallel, one word per step. Separators are checked
last, and only for candidates whose words all match.
"""

import re
from itertools import count
from typing import NamedTuple

import numpy as np

from tidytf._arrow import buffers
from tidytf._kernels.grouping import MultiMap
from tidytf._nlp.matching.acronyms import is_uppercase_stopword, match_acronyms
from tidytf._nlp.matching.pattern_parser import is_word_separator
from tidytf._nlp.matching.trie import (
    OPTIONAL_PERIOD,
    OPTIONAL_SEPARATOR,
    WORD_SEPARATOR,
    PatternTrie,
)
from tidytf._nlp.matching.wildcard_expansion import WordFormIndex
from tidytf._nlp.segmentation import SPACE, SPACE_OR_HYPHEN, LocatedTokens, TokenBlock
from tidytf._utils.memory import MemoryBudget
from tidytf._utils.typing import Bytes, Ints, Mask

_IS_FULL_PATTERN, _STARTS_PHRASE, _CONTINUES_PHRASE = 1, 2, 4  # bit flags
_MAX_DROPPED_CHARACTERS = 16  # removed by normalization from a pattern's edge symbols
_CANDIDATE_BUDGET = MemoryBudget(  # several blocks are processed concurrently
    "candidate pattern matches", 400, "Use fewer patterns with wildcards at a time."
)


class Matches(NamedTuple):
    """Pattern matches in a block: label index, first and last word index, and byte span."""

    label: Ints
    first_word: Ints
    last_word: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def concatenate(cls, parts: list[Matches]) -> Matches:
        """Return the concatenation of `parts`."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, selection: Ints | Mask) -> Matches:
        """Return the matches that `selection`, an index array or a mask, selects."""
        return Matches(*(values[selection] for values in self))

    def merge_overlaps(self) -> Matches:
        """Merge overlapping matches with the same label, and sort by label and position."""
        if len(self.label) == 0:
            return self
        # Offset each label into a disjoint range, so that one cumulative maximum suffices.
        shift = self.label.astype(np.int64) * (int(self.ends.max()) + 1)
        order = np.argsort(shift + self.starts)
        ordered, shift = self.take(order), shift[order]
        max_ends = np.maximum.accumulate(shift + ordered.ends)
        run_starts = np.flatnonzero(np.append(True, (shift + ordered.starts)[1:] >= max_ends[:-1]))
        return ordered.take(run_starts)._replace(
            last_word=np.maximum.reduceat(ordered.last_word, run_starts),
            ends=np.maximum.reduceat(ordered.ends, run_starts),
        )

    def apply_exceptions(self, list_indices: Ints) -> Matches:
        """Drop the exceptions, and each match contained in an exception from the same list.

        `list_indices` maps each label to its pattern list. Exceptions have negative labels.
        """
        matches, exceptions = self.take(self.label >= 0), self.take(self.label < 0)
        stride = np.int64(self.ends.max(initial=0)) + 1
        shift, exception_shift = list_indices[matches.label] * stride, ~exceptions.label * stride
        order = np.argsort(starts := exception_shift + exceptions.starts)
        max_ends = np.maximum.accumulate(np.append([0], (exception_shift + exceptions.ends)[order]))
        preceding_counts = np.searchsorted(starts[order], shift + matches.starts, "right")
        return matches.take(max_ends[preceding_counts] < shift + matches.ends)

    def drop_overlaps(self) -> Matches:
        """Return non-overlapping matches in text order, using the leftmost-longest rule."""
        ordered = self.take(np.lexsort((self.label, -self.ends, self.starts)))
        max_ends = np.maximum.accumulate(np.append([0], ordered.ends))[:-1]
        is_selected = ordered.starts >= max_ends
        # Rare case: select a match that overlaps only rejected matches.
        selected_max_ends = np.maximum.accumulate(ordered.ends * is_selected)
        end = 0
        for index in np.flatnonzero(~is_selected & (ordered.starts >= selected_max_ends)).tolist():
            if ordered.starts[index] >= end:
                is_selected[index], end = True, ordered.ends[index]
        return ordered.take(is_selected)


class Matcher:
    """A pattern trie bound to the vocabulary of one `LocatedTokens`."""

    def __init__(
        self,
        trie: PatternTrie,
        located: LocatedTokens,
        form_index: WordFormIndex | None = None,
        *,
        is_lowercased: bool = False,
    ) -> None:
        self._trie, self._located = trie, located
        self._slots_by_term = (form_index or WordFormIndex(located.terms, trie.slots)).match_words(
            trie.slots, trie.affix_flags
        )
        terms = np.arange(len(located.terms))
        if trie.matches_acronyms:
            acronyms = match_acronyms(
                located, trie.slots, trie.affix_flags, is_lowercased=is_lowercased
            )
            if len(acronyms[0]):
                pairs = zip(self._slots_by_term.lookup_values(terms), acronyms, strict=True)
                term_indices, slot_indices = map(np.concatenate, pairs)
                self._slots_by_term = MultiMap.from_pairs(term_indices, slot_indices, len(terms))
        self._root_children = MultiMap.from_pairs(
            *self._find_child_nodes(np.zeros_like(terms), terms), len(terms)
        )
        self._term_flags = self._compute_term_flags(terms)

    def _compute_term_flags(self, terms: Ints) -> Bytes:
        """Return bit flags per term: is a full pattern, starts a phrase, continues a phrase."""
        flags = np.zeros(len(terms), np.uint8)
        term, node = self._root_children.lookup_values(terms)
        flags[term[np.diff(self._trie.patterns_by_node.offsets)[node] > 0]] |= _IS_FULL_PATTERN
        flags[term[self._trie.has_children[node]]] |= _STARTS_PHRASE
        term, slot = self._slots_by_term.lookup_values(terms)
        flags[term[np.isin(slot, self._trie.non_initial_slots)]] |= _CONTINUES_PHRASE
        return flags

    def find_matches(self, block: TokenBlock) -> Matches:
        """Return all matches of all patterns in `block`, in unspecified order."""
        flags = self._term_flags.take(block.codes)
        is_candidate = flags & _IS_FULL_PATTERN != 0
        is_candidate[:-1] |= (flags[:-1] & _STARTS_PHRASE != 0) & (
            flags[1:] & _CONTINUES_PHRASE != 0
        )
        first_words = np.flatnonzero(is_candidate)
        source_indices, nodes = _lookup_within_budget(self._root_children, block.codes[first_words])
        first_words = first_words[source_indices]
        is_first = block.mark_first_words()
        matches_by_length = []
        for length in count(1):
            source_indices, patterns = _lookup_within_budget(self._trie.patterns_by_node, nodes)
            matches_by_length.append(
                self._verify_candidates(block, patterns, first_words[source_indices], length)
            )
            is_active = self._trie.has_children[nodes] & ~is_first[first_words + length]
            if not is_active.any():
                break
            first_words = first_words[is_active]
            source_indices, nodes = self._find_child_nodes(
                nodes[is_active], block.codes[first_words + length]
            )
            first_words = first_words[source_indices]
        matches, list_indices = Matches.concatenate(matches_by_length), self._trie.list_indices
        return matches if list_indices is None else matches.apply_exceptions(list_indices)

    def _find_child_nodes(self, nodes: Ints, terms: Ints) -> tuple[Ints, Ints]:
        """Follow the trie edge for each (node, term) pair. Return `(pair_indices, children)`."""
        source_indices, slots = _lookup_within_budget(self._slots_by_term, terms)
        exists, children = self._trie.find_children(nodes[source_indices], slots)
        return source_indices[exists], children

    def _verify_candidates(
        self, block: TokenBlock, patterns: Ints, first_words: Ints, length: int
    ) -> Matches:
        """Return the candidates of `length` words that pass the acronym and separator checks.

        Each candidate is an index in `patterns` and a word index in `first_words`. Byte spans are
        extended over the pattern's leading and trailing symbols.
        """
        last_words = first_words + length - 1
        matches = Matches(
            patterns, first_words, last_words, block.starts[first_words], block.ends[last_words]
        )
        for index in range(length) if self._trie.is_acronym.any() and len(patterns) else ():
            is_rejected = self._trie.is_acronym[self._trie.separator_offsets[matches.label] + index]
            positions = matches.first_word[is_rejected] + index
            is_rejected[is_rejected.copy()] = is_uppercase_stopword(self._located, block, positions)
            matches = matches.take(~is_rejected)
        for position in (
            range(length + 1) if len(self._trie.separator_specs) > 1 and len(patterns) else ()
        ):
            spec_codes = self._trie.separator_codes[
                self._trie.separator_offsets[matches.label] + position
            ]
            is_match = np.ones(len(spec_codes), bool)
            for spec_code in np.unique(spec_codes[spec_codes > 0]):
                selected = np.flatnonzero(spec_codes == spec_code)
                spec = self._trie.separator_specs[spec_code]
                if 0 < position < length:
                    is_match[selected] = self._match_inner_separator(
                        block, matches.first_word[selected] + position, spec
                    )
                    continue
                byte_lengths = self._measure_edge_symbols(
                    block, matches.take(selected), spec, is_end=position > 0
                )
                if spec == OPTIONAL_PERIOD:  # after "FBI", a period ends the sentence
                    byte_lengths *= self._located.is_abbreviation[
                        block.codes[matches.last_word[selected]]
                    ]
                else:
                    is_match[selected] = byte_lengths > 0
                (matches.ends if position else matches.starts)[selected] += (
                    byte_lengths if position else -byte_lengths
                )
            matches = matches.take(is_match)
        return matches._replace(label=self._trie.label_indices[matches.label])

    def _match_inner_separator(self, block: TokenBlock, positions: Ints, spec: str) -> Mask:
        """Return whether the separator before each word in `positions` matches `spec`."""
        codes, separators = block.get_separators_before(positions, self._located.normalizer)
        if spec not in (WORD_SEPARATOR, OPTIONAL_SEPARATOR):
            symbols = SPACE.join(map(buffers.escape_regex, re.split(r"\s+", spec[1:])))
            if spec[1] == "." and is_word_separator(spec[2:]):  # as in "U.S.-led"
                symbols = rf"\.{SPACE_OR_HYPHEN}"
            return buffers.match_regex(separators, f"^{symbols}$")[codes]
        is_match = buffers.match_regex(separators, f"^{SPACE_OR_HYPHEN}{spec[1:]}$")[codes]
        period_indices = np.flatnonzero(
            buffers.match_regex(separators, rf"^\.{SPACE_OR_HYPHEN}$")[codes]
        )
        if len(period_indices):
            is_match[period_indices] = self._located.is_abbreviation[
                block.codes[positions[period_indices] - 1]
            ]
        return is_match

    def _measure_edge_symbols(
        self, block: TokenBlock, matches: Matches, spec: str, *, is_end: bool
    ) -> Ints:
        """Return the byte length of the symbols of `spec` next to each match, or 0 if absent."""
        text_indices = block.get_text_indices(matches.first_word)
        if is_end:
            following = block.get_starts(matches.last_word + 1)
            spans = matches.ends, np.minimum(following, block.text_starts[text_indices + 1] - 1)
        else:
            preceding = block.get_ends(matches.first_word - 1)
            spans = np.maximum(preceding, block.text_starts[text_indices]), matches.starts
        symbols = re.compile(r"[^\S\n]+".join(map(re.escape, re.split(r"\s+", spec[1:]))))

        def measure_symbols(separator: str) -> int:
            for length in range(1, min(len(separator), len(spec) + _MAX_DROPPED_CHARACTERS) + 1):
                edge = separator[:length] if is_end else separator[-length:]
                if symbols.fullmatch(self._located.normalizer.fold_text(edge)):
                    return len(edge.encode())
            return 0

        codes, separators = block.encode_spans(spans)
        byte_lengths: Ints = np.array(
            [*map(measure_symbols, separators.to_pylist())], matches.starts.dtype
        )[codes]
        return byte_lengths


def _lookup_within_budget(multimap: MultiMap, keys: Ints) -> tuple[Ints, Ints]:
    _CANDIDATE_BUDGET.check_row_count(
        int((multimap.offsets[1:].take(keys) - multimap.offsets.take(keys)).sum())
    )
    return multimap.lookup_values(keys)
