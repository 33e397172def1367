"""A word-level trie of patterns."""

from itertools import chain, pairwise, product

import numpy as np

from tidytf._kernels.grouping import MultiMap, compute_offsets
from tidytf._nlp.language import Normalizer
from tidytf._nlp.matching.acronyms import is_dotted_acronym
from tidytf._nlp.matching.pattern_parser import (
    Pattern,
    PatternDictionary,
    is_word_separator,
    parse_and_validate,
    split_at_wildcards,
)
from tidytf._nlp.matching.wildcard_expansion import ARTICLE, POSSESSIVE
from tidytf._utils.typing import Ints, Mask

WORD_SEPARATOR, OPTIONAL_SEPARATOR = " ", " ?"
OPTIONAL_PERIOD = "?."
"""The separator spec after a pattern's final acronym, such as "F.B.I."."""
_MAX_FRAGMENTS = 4  # on each side of a wildcard, that may belong to its word


class PatternTrie:
    """A trie whose edges are slots. Node 0 is the root. Each pattern must have a word.

    A slot is a distinct pair of a pattern word and its allowed affixes: a phrase may have an elided
    article only at its start, and 's only at its end.
    """

    def __init__(
        self,
        patterns: list[Pattern],
        label_indices: Ints,
        list_indices: Ints | None = None,
        *,
        matches_acronyms: bool = False,
    ) -> None:
        self.matches_acronyms = matches_acronyms
        segmentations = [_list_segmentations(pattern) for pattern in patterns]
        patterns = [*chain(*segmentations)]
        label_indices = label_indices.repeat([*map(len, segmentations)])
        self.list_indices = list_indices if label_indices.min(initial=0) < 0 else None
        """The dictionary's `list_indices` if it has exceptions, otherwise None."""
        slots: dict[tuple[str, int], int] = {}
        children: dict[tuple[int, int], int] = {}  # (node, slot) -> child node
        leaves = []
        for pattern in patterns:
            node = 0
            for index, word in enumerate(pattern.words, 1):
                affix_flags = ARTICLE * (index == 1) | POSSESSIVE * (index == len(pattern.words))
                slot = slots.setdefault((word, affix_flags), len(slots))
                node = children.setdefault((node, slot), len(children) + 1)
            leaves.append(node)
        node_count = len(children) + 1
        self.slots = [word for word, _ in slots]
        self.label_indices = label_indices
        self.affix_flags = np.array([affix_flags for _, affix_flags in slots], np.int64)
        parents, edge_slots = np.array(list(children), np.int64).reshape(-1, 2).T
        self._children = np.argsort(parents * len(slots) + edge_slots) + 1
        self._edge_keys = (parents * len(slots) + edge_slots)[self._children - 1]
        self.non_initial_slots = edge_slots[parents > 0]
        self.has_children = np.bincount(parents, minlength=node_count) > 0
        self.patterns_by_node = MultiMap.from_pairs(
            np.array(leaves, np.int64), np.arange(len(patterns)), node_count
        )
        """The patterns that end at each node."""

        spec_codes: dict[str, int] = {"": 0}
        specs = [
            _get_separator_spec(p, index) for p in patterns for index in range(len(p.separators))
        ]
        is_final = [index == len(p.words) for p in patterns for index in range(len(p.separators))]
        self.is_acronym = np.array(
            [matches_acronyms and is_dotted_acronym(w) for p in patterns for w in (*p.words, "")],
            bool,
        )
        """For each separator, whether the next word is an acronym with periods."""
        for index in (np.flatnonzero(self.is_acronym) + 1).tolist():
            specs[index] = _make_period_optional(specs[index], is_final=is_final[index])
        self.separator_codes = np.array(
            [spec_codes.setdefault(spec, len(spec_codes)) for spec in specs], np.int64
        )
        self.separator_specs = list(spec_codes)
        self.separator_offsets = compute_offsets(
            np.array([len(p.separators) for p in patterns], np.int64)
        )

    @classmethod
    def from_dictionary(
        cls, dictionary: PatternDictionary, argument: str, normalizer: Normalizer
    ) -> PatternTrie:
        """Build the trie of `dictionary`.

        An invalid pattern raises a ValueError that names `argument`.
        """
        patterns = parse_and_validate(argument, dictionary.raw_patterns, normalizer)
        return cls(
            patterns, dictionary.label_indices, dictionary.list_indices, matches_acronyms=True
        )

    @classmethod
    def from_patterns(cls, patterns: list[Pattern]) -> PatternTrie:
        """Build the trie of the patterns that have a word, each labeled with its index."""
        indices = np.array([index for index, p in enumerate(patterns) if p.words], np.int64)
        return cls([patterns[index] for index in indices], indices, matches_acronyms=True)

    def find_children(self, nodes: Ints, slots: Ints) -> tuple[Mask, Ints]:
        """Return whether each (node, slot) edge exists, and the children of the existing edges."""
        keys = nodes * len(self.slots) + slots
        edges = np.minimum(np.searchsorted(self._edge_keys, keys), len(self._edge_keys) - 1)
        exists = self._edge_keys[edges] == keys
        return exists, self._children[edges[exists]]


def _list_segmentations(pattern: Pattern) -> list[Pattern]:
    """Return `pattern`, and its variants in which a word with a wildcard includes its neighbours.

    In a script without spaces, ICU splits an incomplete word into fragments, as in "オリ|ン*".
    Only the first and last wildcard have variants, which bounds their number.
    """
    words, separators = pattern
    if all(separators[1:-1]):
        return [pattern]
    wildcard_indices = [i for i, word in enumerate(words) if len(split_at_wildcards(word)) > 1]

    def list_removable_boundaries(index: int) -> list[range]:
        lengths = range(_MAX_FRAGMENTS + 1)
        return [
            range(index - left + 1, index + right + 1)
            for left, right in product(lengths, lengths)
            if left <= index < len(words) - right
            and not any(separators[index - left + 1 : index + right + 1])
        ]

    variants, outer_indices = [], sorted({*wildcard_indices[:1], *wildcard_indices[-1:]})
    for ranges in product(*map(list_removable_boundaries, outer_indices)):
        bounds = sorted({*range(len(separators))}.difference(*ranges))
        merged = tuple("".join(words[start:stop]) for start, stop in pairwise(bounds))
        variants.append(Pattern(merged, tuple(separators[bound] for bound in bounds)))
    return [*dict.fromkeys(variants)]


def _make_period_optional(spec: str, *, is_final: bool) -> str:
    """Return the separator `spec` that follows an acronym, with its final period optional."""
    if is_final:
        return OPTIONAL_PERIOD if spec == "=." else spec
    return WORD_SEPARATOR if spec.startswith("=.") and is_word_separator(spec[2:]) else spec


def _get_separator_spec(pattern: Pattern, index: int) -> str:
    """Return the spec that the separator at `index` of `pattern` must match.

    The spec is empty, `WORD_SEPARATOR`, `OPTIONAL_SEPARATOR`, or "=" and the required symbols.
    """
    separator = pattern.separators[index]
    if not 0 < index < len(pattern.words):
        return separator and f"={separator}"
    if separator and not is_word_separator(separator):
        return f"={separator}"
    # Chinese and Thai text has no spaces between words, even if the pattern has them.
    is_ascii = pattern.words[index - 1].isascii() and pattern.words[index].isascii()
    return WORD_SEPARATOR if is_ascii else OPTIONAL_SEPARATOR
