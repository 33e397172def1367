"""Syllable counts of English words, from the CMU Pronouncing Dictionary or from their spelling."""

import numpy as np
import pyarrow.compute as pc

from tidytf._nlp.language.normalization import Normalizer
from tidytf._utils.resources import read_bundled_table
from tidytf._utils.typing import Ints, Mask, Strings

# RE2 patterns. Each run of vowels is a syllable, and the other two patterns correct that count.
_VOWEL_RUN = "[aeiouy]+"
_SILENT_E = (
    "[aeiouy][^aeiouy]*(?:[^aeiouyl]e|[^aeiouylcgsxzh]e'?s|[^aeiouyltd]ed)$"
    "|[aeiouyl]le(?:'?s|d)?$|[aeiouy][^aeiouy]e(?:ly|ment|ful|less|ness)|[gq]ues?$"
)
_EXTRA_SYLLABLE = "[^cgst]i[aou]|[^gq]u[ao]|[aeiouy]ing|[aeiou]y[aeiou].|isms?$|ie(?:r|st)$|^mc"


def count_syllables(words: Strings) -> tuple[Ints, Mask]:
    """Return the syllable count of each of `words`, and whether the dictionary has that word."""
    dictionary = read_bundled_table("syllables")
    words = Normalizer(strip_accents=True).fold_strings(words)
    indices = pc.index_in(words, dictionary["word"].cast(words.type))
    is_known = indices.is_valid().to_numpy(zero_copy_only=False)
    counts = np.empty(len(words), np.int32)
    counts[is_known] = dictionary["syllables"].take(indices.drop_null()).to_numpy()
    counts[~is_known] = estimate_syllables(words.filter(~is_known))
    return counts, is_known


def estimate_syllables(words: Strings) -> Ints:
    """Return a syllable count of at least 1 for each of the lower-case `words`, by its spelling."""
    vowel_runs, silent, extra = (
        pc.count_substring_regex(words, pattern).to_numpy()
        for pattern in (_VOWEL_RUN, _SILENT_E, _EXTRA_SYLLABLE)
    )
    counts: Ints = np.maximum(vowel_runs - silent + extra, 1)
    return counts
