"""Matching of acronyms with and without periods, such as `FBI` and `F.B.I.`."""

import re
from functools import cache

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers
from tidytf._nlp.language import get_default_stopwords, has_stopwords, load_tidytext_stopwords
from tidytf._nlp.matching.wildcard_expansion import WordFormIndex
from tidytf._nlp.segmentation import LocatedTokens, TokenBlock
from tidytf._utils.typing import Ints, Mask

_DOTTED_WORD = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]")
_WITH_CLITICS = r"^(?:\pL+['’])?{}(?:['’][sS])?$"
_DOTTED_CAPITALS = _WITH_CLITICS.format(r"(?:\p{Lu}\.)+\p{Lu}")
_UNDOTTED_CAPITALS = _WITH_CLITICS.format(r"\p{Lu}{2,}")


def is_dotted_acronym(word: str) -> bool:
    """Return whether `word` consists of single letters with periods between them."""
    return "." in word and bool(_DOTTED_WORD.fullmatch(word))


@cache
def get_common_words(language_code: str) -> frozenset[str]:
    """Return the stop words, which can coincide with an acronym, as "us" does with "U.S."."""
    words = get_default_stopwords(language_code).to_pylist() if has_stopwords(language_code) else []
    return frozenset(
        words + (load_tidytext_stopwords().to_pylist() if language_code == "en" else [])
    )


def match_acronyms(
    located: LocatedTokens, slots: list[str], affix_flags: Ints, *, is_lowercased: bool
) -> tuple[Ints, Ints]:
    """Return `(term_indices, slot_indices)` of the pairs that differ only in their periods.

    The term must be in capitals, unless it has periods and the texts are lowercased. A slot that
    is a stop word matches no term with periods.
    """
    common_words = get_common_words(located.normalizer.language_code)
    dotted_slots = [index for index, word in enumerate(slots) if is_dotted_acronym(word)]
    undotted_slots = [
        i for i, word in enumerate(slots) if word.isalpha() and word not in common_words
    ]
    term_indices, slot_indices = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for indices, term_regex in [
        (dotted_slots, _UNDOTTED_CAPITALS),
        (undotted_slots, "(?i)" * is_lowercased + _DOTTED_CAPITALS),
    ]:
        if (
            not indices
            or not (is_candidate := buffers.match_regex(located.raw_words, term_regex)).any()
        ):
            continue
        candidates = np.flatnonzero(is_candidate)
        form_index = WordFormIndex(
            pc.replace_substring(buffers.take_strings(located.terms, candidates), ".", "")
        )
        matches = form_index.match_words(
            [slots[index].replace(".", "") for index in indices], affix_flags[indices]
        )
        terms, matched_slots = matches.lookup_values(np.arange(len(candidates)))
        term_indices.append(candidates[terms])
        slot_indices.append(np.array(indices)[matched_slots])
    return np.concatenate(term_indices), np.concatenate(slot_indices)


def is_uppercase_stopword(located: LocatedTokens, block: TokenBlock, positions: Ints) -> Mask:
    """Return whether each word is a stop word next to a word in capitals, as in "JOIN US"."""
    common_words = buffers.from_python(get_common_words(located.normalizer.language_code))
    terms = pc.utf8_lower(buffers.take_strings(located.terms, block.codes[positions]))
    is_stopword = buffers.is_in(pc.replace_substring_regex(terms, "'s$", ""), common_words)
    is_first, has_uppercase_neighbor = block.mark_first_words(), np.zeros(len(positions), bool)
    for neighbors, boundaries in [(positions - 1, positions), (positions + 1, positions + 1)]:
        raw = buffers.take_strings(located.raw_words, block.codes.take(neighbors, mode="clip"))
        has_uppercase_neighbor |= buffers.to_mask(pc.utf8_is_upper(raw)) & ~is_first[boundaries]
    return is_stopword & has_uppercase_neighbor
