"""Negation scope detection for English."""

from functools import cache
from itertools import product

import numpy as np

from tidytf._arrow import buffers
from tidytf._arrow.dictionary_encoding import EncodedStrings
from tidytf._kernels.grouping import concat_ranges
from tidytf._nlp.language import Normalizer
from tidytf._nlp.matching import (
    Matcher,
    PatternTrie,
    WordFormIndex,
    parse_patterns,
    read_dictionary,
)
from tidytf._nlp.segmentation import HYPHEN, SPACE_OR_HYPHEN, LocatedTokens, TokenBlock
from tidytf._utils.typing import Ints, Mask

_NEGATORS = """no not never without none nobody nothing nowhere neither nor cannot hardly barely
    scarcely aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent
    wont wouldnt""".split()

# In these idioms the negator negates nothing. The words of a filler also have no sentiment.
_FILLERS = "no doubt, no wonder, no question, no matter, without doubt, without a doubt"
_EMPHASES = """not only, *n't only, not just, no less, no fewer, none the less, nothing short of,
    no greater, no higher, no finer, no better way, no better example, no better place, oh no,
    never been so, never felt so"""
_CANNOT = "can't, cannot, can not, cant, couldn't, could not, couldnt"
_BE = "be, have been, feel, agree, ask for, ask for a, have asked for, have asked for a"
_COMPARATIVES = """more, better, worse, *ier, nicer, prouder, greater, safer, kinder, cleaner,
    clearer, faster, stronger, weaker, brighter, simpler, finer, richer, higher, lower"""
_PRAISE = "praise, recommend, thank, commend, applaud, admire, love, stress, say, speak"


@cache
def _build_idiom_trie() -> PatternTrie:
    """Return the trie of idioms, with label 0 for fillers and 1 for emphatic idioms."""

    def expand_product(*phrase_lists: str) -> list[str]:
        choices = (
            [part.strip() for part in phrase_list.split(",")] for phrase_list in phrase_lists
        )
        return [" ".join(parts) for parts in product(*choices)]

    emphatic_idioms = [
        *expand_product(_EMPHASES),
        *expand_product(_CANNOT, _BE, _COMPARATIVES),
        *expand_product(
            "never been, never felt, nothing, nothing is, nothing was, nothing could be",
            _COMPARATIVES,
        ),
        *expand_product(_CANNOT, "stop, help, wait"),
        *expand_product(
            _CANNOT, _PRAISE, "enough, * enough, * * enough, * * * enough, * * * * enough"
        ),
    ]
    idioms = {"filler": expand_product(_FILLERS), "stress": emphatic_idioms}
    dictionary = read_dictionary("idioms", idioms)
    return PatternTrie(
        parse_patterns(dictionary.raw_patterns, Normalizer()), dictionary.label_indices
    )


class NegationDetector:
    """Finds the negators in a `LocatedTokens` that has the default normalizer."""

    def __init__(self, located: LocatedTokens, form_index: WordFormIndex) -> None:
        self._idiom_matcher = Matcher(_build_idiom_trie(), located, form_index)
        self._is_negator = buffers.match_regex(
            located.terms, f"^_*(?:{'|'.join(_NEGATORS)}|.*n't)_*$"
        )
        self._is_but = buffers.match_regex(located.terms, "^but$")
        self._has_capital = buffers.match_regex(located.raw_words, r"^\p{Lu}")

    def find_negators(
        self, block: TokenBlock, separators: EncodedStrings, positions: Ints
    ) -> tuple[Ints, Mask]:
        """Return `(distances, is_neutral)` for the words at `positions`.

        A distance is the number of words back to the nearest negator in the clause, or 0 if there
        is none. A word is neutral if it is a negator or part of a filler.
        """

        def match_separators(pattern: str) -> Mask:
            return buffers.match_regex(separators.strings, pattern)[separators.codes]

        is_negator, idioms = self._is_negator[block.codes], self._idiom_matcher.find_matches(block)
        lengths = idioms.last_word - idioms.first_word + 1
        idiom_positions = concat_ranges(idioms.first_word, lengths)
        is_inactive, is_neutral = (
            np.roll(match_separators(HYPHEN), -1),
            is_negator.copy(),
        )  # as in no-nonsense
        is_inactive[idiom_positions] = True
        is_neutral[idiom_positions[idioms.label.repeat(lengths) == 0]] = True

        starts_clause = block.mark_first_words()[:-1] | ~match_separators(f"^{SPACE_OR_HYPHEN}$")
        starts_clause |= (
            self._is_but[block.codes] | match_separators(r"\n") & self._has_capital[block.codes]
        )
        starts_clause[1:] |= (is_negator & is_inactive)[:-1]
        clause_starts = np.maximum.accumulate(np.arange(len(block.codes)) * starts_clause)[
            positions
        ]
        negators = np.append(-1, np.flatnonzero(is_negator))
        nearest = negators[np.searchsorted(negators, positions) - 1]
        return np.where(nearest >= clause_starts, positions - nearest, 0), is_neutral[positions]
