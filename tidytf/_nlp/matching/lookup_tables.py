"""The results of the matching rules for one corpus, as tables that another program can look up.

The searchable report matches a pattern with these tables, and needs no tokenizer.
"""

from functools import cache
from typing import Any

import numpy as np
import pyarrow.compute as pc
import regex

from tidytf._arrow import buffers
from tidytf._nlp.language import ELIDED_ARTICLES, Normalizer
from tidytf._nlp.matching.acronyms import is_dotted_acronym, is_uppercase_stopword, match_acronyms
from tidytf._nlp.matching.wildcard_expansion import (
    ARTICLE,
    POSSESSIVE,
    WordFormIndex,
    normalize_sigma,
)
from tidytf._nlp.segmentation import BLANK, SPACE_OR_HYPHEN, LocatedTokens
from tidytf._utils.typing import Ints, Strings

_IS_WORD_SEPARATOR, _IS_PERIOD = 1, 2  # kinds of separator
_MAX_FOLDED_CODE_POINT = 0x1D7FF  # the last mathematical letter
_FOLD_CANDIDATE = regex.compile(r"(?V1)[\p{Assigned}--[\p{Cs}\p{Co}\p{UIdeo}\uac00-\ud7a3]]")


def build_lookup_tables(located: LocatedTokens, separators: Strings) -> dict[str, Any]:
    """Return JSON-serializable tables for the words of `located` and the raw `separators`."""
    normalizer = located.normalizer
    forms, words, affix_flags = WordFormIndex(located.terms).list_forms()
    acronyms, acronym_words, acronym_flags = _list_acronym_forms(located, forms, words)
    folded = normalizer.fold_strings(separators)
    kinds = _IS_WORD_SEPARATOR * buffers.match_regex(folded, f"^{SPACE_OR_HYPHEN}$")
    kinds += _IS_PERIOD * buffers.match_regex(folded, rf"^\.{SPACE_OR_HYPHEN}$")
    return {
        "forms": [forms.to_pylist(), words.tolist(), affix_flags.tolist()],
        "acronymForms": [acronyms, acronym_words.tolist(), acronym_flags.tolist()],
        "nonAcronymPositions": _find_non_acronyms(located, acronym_words).tolist(),
        "abbreviations": np.flatnonzero(located.is_abbreviation).tolist(),
        "foldedSeparators": _collapse_spaces(folded).to_pylist(),
        "separatorKinds": kinds.tolist(),
        "foldings": _build_foldings(normalizer),
        "elidedArticles": ELIDED_ARTICLES.get(normalizer.language_code),
        "stripsAccents": normalizer.strip_accents,
        "stripsUrls": normalizer.strip_url,
    }


def _collapse_spaces(separators: Strings) -> Strings:
    """Replace each match of `SPACE` with a newline if it has one, and otherwise with a space."""
    collapsed = pc.replace_substring_regex(separators, f"{BLANK}+", " ")
    return pc.replace_substring_regex(collapsed, " ?\n ?", "\n")


def _list_acronym_forms(
    located: LocatedTokens, forms: Strings, words: Ints
) -> tuple[list[str], Ints, Ints]:
    """Return each spelling with or without periods, the word it matches, and its affix flags."""
    has_capitals = buffers.match_regex(located.raw_words, r"\p{Lu}\.?\p{Lu}")
    spellings = [
        form.replace(".", "") if is_dotted_acronym(form) else ".".join(form)
        for form in forms.filter(has_capitals[words]).unique().to_pylist()
    ]
    flag_count = (ARTICLE | POSSESSIVE) + 1
    slots = [spelling for spelling in spellings for _ in range(flag_count)]
    affix_flags = np.arange(len(slots)) % flag_count
    matched_words, matched_slots = match_acronyms(located, slots, affix_flags, is_lowercased=False)
    return [slots[slot] for slot in matched_slots], matched_words, affix_flags[matched_slots]


def _find_non_acronyms(located: LocatedTokens, acronym_words: Ints) -> Ints:
    """Return where a stop word in capitals is no acronym. Each text's end is one more position."""
    is_candidate = np.zeros(len(located.terms), bool)
    is_candidate[acronym_words] = True
    positions, word_count = [], 0
    for block in located.blocks:
        indices = np.flatnonzero(is_candidate[block.codes])
        indices = indices[is_uppercase_stopword(located, block, indices)]
        positions.append(word_count + indices + block.first_row + block.get_text_indices(indices))
        word_count += len(block.codes)
    return np.concatenate(positions)


@cache
def _build_foldings(normalizer: Normalizer) -> dict[str, str]:
    """Map each character that matching changes to its replacement."""
    characters = _FOLD_CANDIDATE.findall("".join(map(chr, range(_MAX_FOLDED_CODE_POINT + 1))))
    folded = normalize_sigma(normalizer.fold_strings(buffers.from_python(characters))).to_pylist()
    return {old: new for old, new in zip(characters, folded, strict=True) if old != new}
