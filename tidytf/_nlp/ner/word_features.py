"""Corpus and dictionary features of each distinct word, for named-entity recognition."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from tidytf._arrow import buffers, interning
from tidytf._kernels.grouping import Codes
from tidytf._nlp.ner import token_tags
from tidytf._nlp.segmentation import LocatedTokens
from tidytf._utils.typing import Bytes, Ints, Mask

_CASELESS_LANGUAGES = """am ar bn bo dv dz fa gu he hi ja ka km kn ko lo ml mr my ne or pa ps sd si
    ta te th ti ug ur yi zh""".split()
_GERMAN_WORDS, _MIN_GERMAN_FRACTION = "und nicht ist der das".split(), 0.04
_MIN_WORD_COUNT = 1000  # from this corpus size, the absence of a lowercase form is evidence
_MAX_ACRONYM_LENGTH = 4  # in letters, for an acronym that is also a dictionary word
_MODEL_REMEDY = "Pass model=, such as a spaCy pipeline for the language."


@dataclass(frozen=True)
class WordFeatures:
    """Feature arrays with one value per distinct raw word of `located`."""

    located: LocatedTokens
    """The tokens without underscores, elided articles and 's."""
    prefix_lengths: Ints
    suffix_lengths: Ints
    """The number of bytes stripped from the start and from the end of each word."""
    term_codes: Codes
    lowercase_counts: Ints
    """The number of lowercase occurrences of each term."""
    word_tags: Bytes
    name_tags: Bytes
    has_capital: Mask
    is_acronym: Mask
    is_all_caps: Mask
    is_likely_name: Mask
    """Never lowercase in the corpus, and either not a dictionary word or exclusively a noun."""
    may_be_first_name: Mask
    may_start_name: Mask
    """Whether a sentence-initial occurrence probably belongs to the name that follows it."""
    is_possessive: Mask
    includes_period: Mask

    @classmethod
    def from_tokens(cls, unstripped: LocatedTokens) -> WordFeatures:
        """Compute the features. Raise ValueError if capitalization cannot identify names."""
        located, prefix_lengths, suffix_lengths = _strip_affixes(unstripped)
        raw_words, is_english = located.raw_words, located.normalizer.language_code == "en"
        codes, terms = interning.intern_strings(located.terms)
        term_codes = Codes(codes, len(terms))
        counts = Codes(located.to_tokens().codes, len(raw_words)).sum_by_code()
        is_lower = buffers.match_regex(raw_words, r"^\p{Ll}\P{Lu}*$")
        has_capital = buffers.match_regex(raw_words, r"^\p{Ll}?\p{Lu}[\pL\pM\d.'’]*$")
        _check_script(located, counts, counts[is_lower].any() and counts[has_capital].any())
        lower_counts, upper_counts = (
            term_codes.sum_by_code(counts * mask) for mask in (is_lower, has_capital)
        )
        name_tags = token_tags.tag_name_parts(
            raw_words, located.terms, (lower_counts > upper_counts)[codes], located.normalizer
        )
        is_proper = name_tags == ord("N")
        is_acronym = buffers.match_regex(raw_words, r"^\p{Lu}\P{Ll}+$")

        is_word, is_noun, is_only_noun = dictionary_masks = np.zeros((3, len(raw_words)), bool)
        if is_english:
            dictionary_masks[:, has_capital] = token_tags.lookup_english_words(
                located.terms.filter(has_capital)
            )
        is_never_lower = is_proper & (lower_counts[codes] == 0)
        is_unknown = is_never_lower & ~is_word
        is_first_name = buffers.is_in(raw_words, buffers.from_python(token_tags.FIRST_NAMES))
        is_long = buffers.get_byte_lengths(raw_words) > _MAX_ACRONYM_LENGTH
        has_evidence = counts.sum() >= _MIN_WORD_COUNT
        is_short = buffers.get_byte_lengths(raw_words) < 3
        is_suffix = (name_tags == ord("S")) & ~is_acronym
        return cls(
            located, prefix_lengths, suffix_lengths, term_codes, lower_counts,
            token_tags.tag_non_names(raw_words, located.normalizer), name_tags,
            has_capital, is_acronym,
            is_all_caps=is_acronym
            & (is_word & is_long | ~is_proper & (lower_counts[codes] > counts)),
            is_likely_name=(is_unknown | is_only_noun & is_never_lower & has_evidence) & is_english,
            may_be_first_name=(is_noun | is_first_name | is_short | ~is_word) & ~is_acronym,
            may_start_name=is_unknown | is_noun & is_never_lower | is_first_name,
            is_possessive=buffers.match_regex(unstripped.raw_words, "['’][sS]$"),
            includes_period=located.is_abbreviation | is_suffix,
        )  # fmt: skip


def _strip_affixes(located: LocatedTokens) -> tuple[LocatedTokens, Ints, Ints]:
    """Strip underscores, elided articles and 's from each word.

    Return the stripped tokens, and the byte lengths of the removed prefixes and suffixes.
    """
    unelided_lengths = buffers.get_byte_lengths(located.normalizer.strip_elisions(located.terms))
    without_prefix = buffers.transform_where(
        pc.utf8_ltrim(located.raw_words, "_"),
        unelided_lengths < buffers.get_byte_lengths(located.terms),
        lambda subset: pc.replace_substring_regex(subset, "^.*?['’]", ""),
    )
    stripped = buffers.transform_where(
        without_prefix,
        buffers.match_regex(without_prefix, "['’_]"),
        lambda subset: pc.replace_substring_regex(subset, "(?:['’][sS])?_*$", ""),
    )
    raw_lengths, unprefixed_lengths, stripped_lengths = map(
        buffers.get_byte_lengths, (located.raw_words, without_prefix, stripped)
    )
    stripped_tokens = replace(
        located, raw_words=stripped, terms=located.normalizer.fold_strings(stripped)
    )
    return stripped_tokens, raw_lengths - unprefixed_lengths, unprefixed_lengths - stripped_lengths


def _check_script(located: LocatedTokens, counts: Ints, has_both_cases: bool | np.bool_) -> None:
    """Raise ValueError for German, a caseless script, or texts in a single letter case."""
    language_code = located.normalizer.language_code
    word_count = counts[buffers.match_regex(located.raw_words, r"^\pL")].sum()
    german_count = counts[
        buffers.is_in(located.raw_words, buffers.from_python(_GERMAN_WORDS))
    ].sum()
    if language_code in ("de", "lb") or (
        language_code == "en" and german_count > _MIN_GERMAN_FRACTION * max(int(word_count), 100)
    ):
        raise ValueError(
            f"language={language_code!r}: the texts are in a language that capitalizes all "
            f"nouns, such as German, so capitalization cannot identify names. {_MODEL_REMEDY}"
        )
    if (
        language_code in _CASELESS_LANGUAGES
        or 2 * counts[buffers.match_regex(located.raw_words, r"^\p{Lo}")].sum() > word_count
    ):
        raise ValueError(
            f"language={language_code!r}: the script of the texts has no capitals, so "
            f"capitalization cannot identify names. {_MODEL_REMEDY}"
        )
    if word_count >= _MIN_WORD_COUNT and not has_both_cases:
        raise ValueError(
            f"All {word_count:,} words are in one letter case, so capitalization cannot identify "
            "names. Pass the raw texts, with to_lower=False in any earlier step, or pass model=."
        )
